// Each way of adding the plugin to the web profile that docs/install.md gives, and removing it.

import assert from 'node:assert/strict'
import { appendFileSync, cpSync, existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { unpack } from '../package/unpacked.js'
import { Program } from '../rig/program.js'
import { bash } from '../rig/steps.js'
import { CHECKOUT } from '../rig/tarball.js'
import { FAIL, openLab, PASS } from './project.js'

const ROW = /- id: dsh-receipts\n\s+name: dsh-receipts\n/
const DOCUMENTED_URL = 'git+file:///path/to/dsh-receipts'
const BUILD_TIMEOUT_MS = 30 * 60_000

const plugin = (lab, ...args) => lab.run('dsh', ['plugin', '--profile', 'web', ...args])
const dumpConfig = (lab) => lab.run('dsh', ['--profile', 'web', '--dump-config']).output()

/** Boots the web profile, fails a test in a new session and returns the session's id. */
async function assertRecordsATurn(lab) {
  assert.match(await dumpConfig(lab), ROW)
  const web = await lab.web()
  const session = await web.createSession()
  await web.prompt(session, [bash(FAIL)])
  await web.turnEnded(session, 1)
  await web.stop()

  assert.deepEqual(
    lab.receipts().map(({ verificationSignals }) => verificationSignals),
    [[{ source: 'command', category: 'test', status: 'failed' }]],
  )
  assert.equal(JSON.parse(await lab.cli('verify', '--json').output()).status, 'intact')
  return session
}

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

test('from the tarball', async (t) => {
  const lab = await openLab(t)
  await lab.install('web')
  const session = await assertRecordsATurn(lab)

  await t.test('dsh plugin exec runs the CLI and passes on its exit code', async () => {
    const exec = (...args) => plugin(lab, 'exec', 'dsh-receipts', ...args)
    assert.equal(JSON.parse(await exec('verify', '--json').output()).status, 'intact')
    assert.equal((await exec('log', '--fail-on', 'failed').ended).exit, 1)
  })

  await t.test('after remove, DSH boots and the recorded session goes on', async () => {
    await plugin(lab, 'remove', 'dsh-receipts').output()
    assert.doesNotMatch(await dumpConfig(lab), ROW)
    const ledger = readFileSync(lab.ledgerPath, 'utf8')

    const web = await lab.web()
    const history = await web.call('session.history', { sessionId: session })
    assert.ok(JSON.stringify(history).includes(FAIL))
    await web.prompt(session, [bash(PASS)])
    await web.turnEnded(session, 2)
    await web.stop()

    const ends = lab.sessions()[0].rows.filter(({ type }) => type === 'turn/end')
    assert.equal(ends[1].data.reason.kind, 'completed')
    assert.equal(readFileSync(lab.ledgerPath, 'utf8'), ledger)
  })
})

test('scripts/add.js replaces an earlier build of the same version', async (t) => {
  const lab = await openLab(t)
  const folder = await unpack(t)
  cpSync(join(CHECKOUT, 'scripts'), join(folder, 'scripts'), { recursive: true })
  const installed = join(lab.home, 'profiles', 'web', 'node_modules', 'dsh-receipts', 'index.js')

  for (const build of ['// first build\n', '// second build\n']) {
    appendFileSync(join(folder, 'index.js'), build)
    const pack = ['pack', '--config.ignore-scripts=true', '--pack-destination', 'dist']
    await new Program('pnpm', pack, { cwd: folder }).output()
    await lab.run('node', [join(folder, 'scripts', 'add.js')]).output()
    assert.ok(readFileSync(installed, 'utf8').endsWith(build))
    assert.match(await dumpConfig(lab), ROW)
  }
})

test('from the path of a checkout', async (t) => {
  const lab = await openLab(t)
  await lab.install('web', CHECKOUT)
  await assertRecordsATurn(lab)
})

test('from a git URL, once its build is allowed', async (t) => {
  const lab = await openLab(t)
  const url = await commitWorkingTree(lab)
  const refused = await plugin(lab, 'add', url).ended
  assert.notEqual(refused.exit, 0)
  assert.match(refused.stdout + refused.stderr, /allowBuilds/)

  const allowed = allowBuildsIn('README.md').replace(DOCUMENTED_URL, url)
  assert.equal(allowBuildsIn('docs/install.md'), allowBuildsIn('README.md'))
  appendFileSync(join(lab.home, 'profiles', 'web', 'pnpm-workspace.yaml'), allowed)
  // The build needs the user's toolchain and registry settings, and reuses the compiled crates.
  const env = {
    ...process.env,
    ...lab.env,
    HOME: process.env.HOME,
    CARGO_TARGET_DIR: resolve(CHECKOUT, process.env.CARGO_TARGET_DIR ?? 'target'),
  }
  await lab.install('web', url, { env, timeout: BUILD_TIMEOUT_MS })
  await assertRecordsATurn(lab)
})
