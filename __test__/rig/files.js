// Reads what DSH and the plugin left on disk, with none of the plugin's own code.

import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'

/**
 * @typedef {object} StoredSession
 * @property {string} path
 * @property {any} header
 * @property {any[]} rows one per event, except that format 0 packs runs of chunks into one row
 */

/**
 * @param {string} text
 * @returns {any[]}
 */
export function parseLines(text) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
}

/**
 * The rows of a JSON Lines file; none if it does not exist.
 * @param {string} path
 * @returns {any[]}
 */
export function readLines(path) {
  return existsSync(path) ? parseLines(readFileSync(path, 'utf8')) : []
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
export function filesUnder(folder) {
  if (!existsSync(folder)) return []
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
}

/**
 * @param {string} folder
 * @param {Record<string, string>} files contents by relative path
 */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
}

/** @type {Map<string, { stamp: string, text: string }>} Tests poll the logs, and most never change. */
const decompressed = new Map()

/**
 * The paths of DSH's own logs in a home.
 * @param {string} home
 * @returns {string[]}
 */
export function sessionLogs(home) {
  return filesUnder(join(home, 'sessions')).filter((path) => /\.jsonl(\.zstd)?$/.test(path))
}

/**
 * @param {string} path
 * @returns {StoredSession}
 */
export function storedSession(path) {
  const [header, ...rows] = path.endsWith('.zstd') ? parseLines(textOf(path)) : readLines(path)
  return { path, header, rows }
}

/**
 * @param {string} path a compressed log
 * @returns {string}
 */
function textOf(path) {
  const { size, mtimeMs } = statSync(path)
  const stamp = `${size} ${mtimeMs}`
  let known = decompressed.get(path)
  if (known?.stamp !== stamp) {
    known = { stamp, text: decompressFrames(readFileSync(path)) }
    decompressed.set(path, known)
  }
  return known.text
}

/**
 * DSH appends one zstd frame per batch, and Node stops at the end of a frame.
 * @param {Buffer} bytes
 * @returns {string}
 */
function decompressFrames(bytes) {
  const frames = []
  for (let offset = 0; offset < bytes.length; ) {
    /** @type {any} */
    const { buffer, engine } = zstdDecompressSync(bytes.subarray(offset), { info: true })
    frames.push(buffer)
    offset += engine.bytesWritten
  }
  return Buffer.concat(frames).toString()
}
