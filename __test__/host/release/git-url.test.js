// Adding the plugin from a git URL. That makes a release build, so only `test:git-url` runs it.

import assert from 'node:assert/strict'
import { appendFileSync, cpSync, existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { CHECKOUT } from '../../rig/tarball.js'
import { assertRecordsATurn, plugin } from '../installed.js'
import { openLab } from '../project.js'

const DOCUMENTED_URL = 'git+file:///path/to/dsh-receipts'
const BUILD_TIMEOUT_MS = 30 * 60_000

/** The one line that a page tells users to add to their profile. */
function allowBuildsIn(page) {
  const line = readFileSync(join(CHECKOUT, page), 'utf8').match(/allowBuilds: \{.*\}/)
  assert.ok(line, `${page} gives no allowBuilds line`)
  return `${line[0]}\n`
}

/** The working tree as a git repository, so that uncommitted changes are tested too. */
async function commitWorkingTree(lab) {
  const repository = join(lab.root, 'source.git')
  const git = (cwd, ...args) => lab.run('git', args, { cwd }).output()
  const listed = await git(CHECKOUT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  for (const name of listed.split('\0')) {
    if (name && existsSync(join(CHECKOUT, name)))
      cpSync(join(CHECKOUT, name), join(repository, name))
  }
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid']
  await git(repository, 'init')
  await git(repository, 'add', '.')
  await git(repository, ...author, 'commit', '--message', 'Snapshot')
  return `git+${pathToFileURL(repository)}`
}

test('from a git URL, once its build is allowed', async (t) => {
  const lab = await openLab(t)
  const url = await commitWorkingTree(lab)
  const refused = await plugin(lab, 'add', url).ended
  assert.notEqual(refused.exit, 0)
  assert.match(refused.stdout + refused.stderr, /allowBuilds/)

  const allowed = allowBuildsIn('docs/install.md').replace(DOCUMENTED_URL, url)
  appendFileSync(join(lab.home, 'profiles', 'web', 'pnpm-workspace.yaml'), allowed)
  // The build needs the user's toolchain and registry settings, and reuses the compiled crates.
  const env = {
    ...process.env,
    ...lab.env,
    HOME: process.env.HOME,
    CARGO_TARGET_DIR: resolve(CHECKOUT, process.env.CARGO_TARGET_DIR ?? 'target'),
  }
  await lab.add('web', url, { env, timeout: BUILD_TIMEOUT_MS })
  await assertRecordsATurn(lab)
})
