// The packed tarball, unpacked into a folder with no node_modules near it.

import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Program } from '../rig/program.js'
import { tarball } from '../rig/tarball.js'

/** Returns the package's folder, which is deleted after the test. */
export async function unpack(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'unpacked-')))
  t.after(() => rmSync(folder, { recursive: true }))
  await new Program('tar', ['-xzf', await tarball(), '-C', folder]).output()
  return join(folder, 'package')
}

/** Runs an ES module from inside the package, where it can import the package by its name. */
export function evaluate(folder, code) {
  return new Program(process.execPath, ['--input-type=module', '--eval', code], { cwd: folder })
}

export function cli(folder, ...args) {
  return new Program(join(folder, 'bin', 'dsh-receipts.js'), args)
}
