// Things that are slow to make and that no test changes: the tarball, profiles that hold it and
// DSH's bytecode. Processes that are given one LAB_CACHE folder share them. Any other makes its own.

import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

/** @type {string | undefined} */
let cache = process.env.LAB_CACHE

/** @returns {string} */
export function cacheFolder() {
  if (cache === undefined) {
    const own = mkdtempSync(join(tmpdir(), 'lab-cache-'))
    process.on('exit', () => rmSync(own, { recursive: true }))
    cache = own
  }
  mkdirSync(cache, { recursive: true })
  return resolve(cache)
}

/**
 * @param {string} name
 * @param {(folder: string) => Promise<unknown>} fill
 * @returns {Promise<string>} a folder that `fill` has filled, now or earlier
 */
export async function madeOnce(name, fill) {
  const folder = join(cacheFolder(), name)
  if (existsSync(folder)) return folder

  const partial = mkdtempSync(`${folder}-`)
  await fill(partial)
  try {
    renameSync(partial, folder)
  } catch (error) {
    // Another process may have been quicker.
    if (!existsSync(folder)) throw error
  }
  return folder
}
