// Adds the tarball in dist/ to a profile of the DSH on PATH.
// Usage: node scripts/add.js [PROFILE]

import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import manifest from '../package.json' with { type: 'json' }

const [profile = 'web'] = process.argv.slice(2)
const tarball = `./dist/${manifest.name}-${manifest.version}.tgz`

const dsh = spawnSync('dsh', ['plugin', '--profile', profile, 'add', tarball], {
  cwd: join(import.meta.dirname, '..'),
  stdio: 'inherit',
  // On Windows dsh is a .cmd file, which only a shell can start.
  shell: process.platform === 'win32',
})
if (dsh.error) {
  console.error(`scripts/add.js: cannot run dsh (${dsh.error.message}); put it on PATH first`)
}
process.exitCode = dsh.status ?? 1
