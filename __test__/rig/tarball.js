// The package as users get it, packed from the addon that is already built.

import { join } from 'node:path'
import { madeOnce } from './made.js'
import { Program } from './program.js'

export const CHECKOUT = join(import.meta.dirname, '..', '..')

const NAME = 'package.tgz'

/** @returns {Promise<string>} the tarball's path */
export async function tarball() {
  const packed = await madeOnce('tarball', (folder) => {
    // Compressing the debug addon well would take most of the time.
    const args = [
      'pack',
      '--config.ignore-scripts=true',
      '--pack-gzip-level=1',
      '--out',
      join(folder, NAME),
    ]
    return new Program('pnpm', args, { cwd: CHECKOUT }).output()
  })
  return join(packed, NAME)
}
