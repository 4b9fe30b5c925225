// Reads what DSH and the plugin left on disk, with none of the plugin's own code.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'

/**
 * @typedef {object} StoredSession
 * @property {string} path
 * @property {any} header
 * @property {any[]} rows one per event, except that DSH packs runs of chunks into one row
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

/**
 * DSH's own logs in a home, oldest session first.
 * @param {string} home
 * @returns {StoredSession[]}
 */
export function storedSessions(home) {
  return filesUnder(join(home, 'sessions'))
    .filter((path) => path.endsWith('.jsonl.zstd'))
    .map((path) => {
      const [header, ...rows] = parseLines(decompressFrames(readFileSync(path)))
      return { path, header, rows }
    })
    .sort((a, b) => a.header.createdAt - b.header.createdAt)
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
