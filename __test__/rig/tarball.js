// The package as users get it, packed once per process from the addon that is already built.

import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Program } from './program.js'

export const CHECKOUT = join(import.meta.dirname, '..', '..')

/** @type {Promise<string> | undefined} */
let packed

/** @returns {Promise<string>} the tarball's path */
export function tarball() {
  packed ??= pack()
  return packed
}

/** @returns {Promise<string>} */
async function pack() {
  const folder = mkdtempSync(join(tmpdir(), 'tarball-'))
  process.on('exit', () => rmSync(folder, { recursive: true }))
  const path = join(folder, 'package.tgz')
  const args = ['pack', '--config.ignore-scripts=true', '--out', path]
  await new Program('pnpm', args, { cwd: CHECKOUT }).output()
  return path
}
