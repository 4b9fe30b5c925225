// Adds the tarball in dist/ to a profile of the DSH on PATH.
// Usage: node scripts/add.js [PROFILE]

import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import manifest from '../package.json' with { type: 'json' }

const [profile = 'web'] = process.argv.slice(2)
const tarball = `./dist/${manifest.name}-${manifest.version}.tgz`

/**
 * @param {string[]} args
 * @param {'inherit' | 'ignore'} stdio
 */
function plugin(args, stdio) {
  return spawnSync('dsh', ['plugin', '--profile', profile, ...args], {
    cwd: join(import.meta.dirname, '..'),
    stdio,
    // On Windows dsh is a .cmd file, which only a shell can start.
    shell: process.platform === 'win32',
  })
}

// pnpm keeps what it once installed from this path, even with --force. This fails if there is nothing.
plugin(['remove', manifest.name], 'ignore')
const dsh = plugin(['add', tarball], 'inherit')
if (dsh.error) {
  console.error(`scripts/add.js: cannot run dsh (${dsh.error.message}); put it on PATH first`)
}
process.exitCode = dsh.status ?? 1
