// The plugin's life in a host: config, faults in what it is shown, disposal and exit.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { apply } from '../index.js'
import { IS_WINDOWS } from './platform/project.js'
import { filesUnder, readLines, writeFiles } from './rig/files.js'
import { until } from './rig/wait.js'
import { inChild } from './support/child.js'
import { Context, Home, Session } from './support/context.js'

async function assertRefused(t, home, config, pattern) {
  const printed = t.mock.method(console, 'error', () => {})
  const ctx = new Context(home)
  await assert.rejects(apply(ctx, config), pattern)
  assert.equal(printed.mock.callCount(), 1)
  assert.match(printed.mock.calls[0].arguments[1], pattern)
  assert.deepEqual(ctx.eventNames(), [])
  assert.equal(
    process.listeners('exit').some(({ name }) => name === 'drainAllNow'),
    false,
  )
}

for (const [config, pattern] of [
  [{ receipt: {} }, /config\.receipt: unknown field/],
  [{ evidence: { hashng: 'plain' } }, /config\.evidence\.hashng: unknown field/],
  [{ evidence: { hashing: 'md5' } }, /config\.evidence\.hashing: .*`keyed` or `plain`/],
  [{ evidence: { segmentBytes: 0 } }, /config\.evidence\.segmentBytes: .*above 0/],
  [{ evidence: { segmentBytes: Infinity } }, /config\.evidence\.segmentBytes/],
  [{ evidence: { anchorDir: '~/anchors' } }, /config\.evidence\.anchorDir: .*absolute/],
  [{ receipts: { enabled: 'yes' } }, /config\.receipts\.enabled: .*boolean/],
  [{ receipts: [] }, /config\.receipts: expected a mapping/],
  [{ outputPath: '/x' }, /config\.receipts\.outputPath .* config\.evidence\.outputPath/],
  [{ checks: { command: 'make ci' } }, /config\.checks: .*expected a sequence/],
  [{ checks: ['make ci'] }, /config\.checks\[0\]: expected a mapping such as/],
  [{ checks: [{ command: 'make ci' }] }, /config\.checks\[0\]: missing field `categories`/],
  [
    { checks: [{ command: 'ci', categories: ['tests'] }] },
    /config\.checks\[0\]: .*`tests`.*`test`/,
  ],
  [{ checks: [{ command: 'a && b', categories: ['test'] }] }, /config\.checks\[0\]: .*one command/],
  ['text', /config: .*expected a mapping/],
]) {
  test(`refuses the config ${pattern.source}`, async (t) => {
    const home = Home.create(t)
    await assertRefused(t, home, config, pattern)
    assert.deepEqual(filesUnder(home.path), [])
  })
}

test('refuses one file under two spellings', async (t) => {
  const home = Home.create(t)
  const outputPath = `${home.path}/other/../evidence-audit/evidence-receipts.jsonl`
  await assertRefused(t, home, { receipts: { outputPath } }, /name the same file/)
})

for (const section of ['receipts', 'evidence']) {
  test(`refuses a symbolic link as ${section}.outputPath`, async (t) => {
    const home = Home.create(t)
    const [target, outputPath] = [join(home.path, 'target'), join(home.path, 'link')]
    writeFiles(home.path, { target: '' })
    symlinkSync(target, outputPath)
    if (!existsSync(outputPath)) return t.skip('Wine makes no symbolic links')
    await assertRefused(t, home, { [section]: { outputPath } }, /link: it is a symbolic link/)
    assert.equal(readFileSync(target, 'utf8'), '')
  })

  test(`${section}.enabled: false writes only the other file`, async (t) => {
    const home = Home.create(t)
    const ctx = await Context.mount(home, { [section]: { enabled: false, outputPath: undefined } })
    new Session(ctx).wholeTurn()
    await ctx.dispose()
    const hasLedger = section === 'receipts'
    assert.equal(readLines(home.receipts).length, hasLedger ? 0 : 1)
    assert.deepEqual([existsSync(home.folder), existsSync(home.secret)], [hasLedger, hasLedger])
  })
}

test('under Electron the repair command runs as it is printed', async (t) => {
  const home = Home.create(t)
  // As Electron does, it opens a window unless it is told to be Node.
  const [name, script] = IS_WINDOWS
    ? ['DSH Desktop.cmd', `@if defined ELECTRON_RUN_AS_NODE "${process.execPath}" %*\r\n`]
    : [
        'DSH Desktop',
        `#!/bin/sh\n[ -n "$ELECTRON_RUN_AS_NODE" ] && exec '${process.execPath}' "$@"\n`,
      ]
  const app = join(home.path, name)
  writeFiles(home.path, { [name]: script, 'evidence-audit/evidence-receipts.jsonl': '{}\n' })
  chmodSync(app, 0o700)
  const load = async ({ Context, home, input }) => {
    process.execPath = input
    process.versions.electron = '38.0.0'
    await Context.mount(home).catch(() => {})
  }
  const { stderr } = await inChild(home, load, { input: app }).ended
  const options = { env: { ...process.env, DSH_HOME: home.path }, windowsHide: true }
  execFileSync(IS_WINDOWS ? 'pwsh' : 'sh', ['-c', stderr.match(/run: (.+)/)[1]], options)
  assert.equal((await home.verify()).status, 'restarted')
})

test('new folders are 0700 and new files 0600', {
  skip: IS_WINDOWS && 'Windows has no modes',
}, async (t) => {
  const home = Home.create(t)
  const anchorDir = join(home.path, 'anchors')
  const ctx = await Context.mount(home, { evidence: { segmentBytes: 2000, anchorDir } })
  new Session(ctx).wholeTurn()
  await ctx.dispose()
  const modes = (paths) => new Set(paths.map((path) => statSync(path).mode & 0o777))
  const files = filesUnder(home.path)
  assert.deepEqual([modes(files), modes(files.map(dirname))], [new Set([0o600]), new Set([0o700])])
})

test('listens before the ledger has been checked', async (t) => {
  const home = Home.create(t)
  const ctx = new Context(home)
  const loading = apply(ctx)
  new Session(ctx).wholeTurn()
  await loading
  await until('the row, without disposal', () => readLines(home.receipts).length === 1)
  await until('the checkpoint', async () => (await home.verify()).unsigned === 0)
  await ctx.dispose()
})

test('a bad observation costs one record and its turn a success, and never throws', async (t) => {
  const home = Home.create(t)
  const { exit, stderr } = await inChild(home, async ({ Context, Session, home }) => {
    const ctx = await Context.mount(home)
    const session = new Session(ctx)
    session.startTurn()
    session.bash('pytest')
    const trap = () => {
      throw new Error('trap')
    }
    const event = { type: 'x', seq: 3, time: 1, data: {} }
    const exec = { name: 'x', callId: 'c', rootCallId: 'c', agent: { session } }
    const observations = [
      ['session/event', session, { ...event, data: { big: 1n } }],
      ['session/event', session, { ...event, time: 'noon' }],
      ['session/event', session, { ...event, seq: -1 }],
      ['session/event', session, new Proxy({}, { get: trap })],
      ['session/event', { id: 5 }, event],
      ['session/event', undefined, undefined],
      ['tools/result', exec, { isError: false, value: undefined }],
      ['tools/result', exec, 'text'],
      ['tools/result', { ...exec, callId: undefined }, { isError: false }],
      ['tools/result', null, null],
    ]
    for (const observation of observations) ctx.emit(...observation)
    session.endTurn()
    session.wholeTurn()
    await ctx.dispose()
  }).ended

  assert.equal(exit, 0, stderr)
  assert.match(stderr, /^dsh-receipts: lost \d+ observations? because [^\n]+\n$/)
  const { status, gaps } = await home.verify()
  assert.equal(status, 'intact')
  assert.equal(
    gaps.reduce((sum, gap) => sum + gap.count, 0),
    10,
  )
  assert.equal(home.records('session-event').length, 8)
  const [first, second] = home.records('turn-summary')
  assert.deepEqual([first.checks[0].status, first.receiptHash], ['inconclusive', null])
  assert.ok(first.flags.includes('incomplete'))
  assert.equal(second.checks[0].status, 'succeeded')
  assert.deepEqual(
    readLines(home.receipts).map(({ turn }) => turn),
    [2],
  )
})

test('disposal closes open turns, and later events change no file', async (t) => {
  const home = Home.create(t)
  const ctx = await Context.mount(home)
  const [listener] = ctx.listeners('session/event')
  const session = new Session(ctx)
  session.startTurn()
  await Promise.all([ctx.dispose(), ctx.dispose()])
  assert.deepEqual(ctx.eventNames(), [])
  const [summary, close] = home.records().slice(-2)
  assert.deepEqual([summary.outcome, summary.turnEndSeq, close.kind], ['cut-off', null, 'close'])

  const contents = () => filesUnder(home.path).map((path) => readFileSync(path))
  const before = contents()
  listener(session, session.endTurn())
  listener(new Session(undefined, 'new'), session.log[0])
  await new Promise((resolve) => setTimeout(resolve, 200))
  assert.deepEqual(contents(), before)
})

for (const ending of ['by itself', 'by process.exit', 'by an uncaught error']) {
  test(`a process that never disposes ends ${ending}, drained`, async (t) => {
    const home = Home.create(t)
    const script = async ({ Context, Session, home, input }) => {
      new Session(await Context.mount(home)).wholeTurn()
      if (input === 'by process.exit') process.exit(0)
      if (input === 'by an uncaught error') throw new Error('of the host')
    }
    const { exit } = await inChild(home, script, { input: ending }).ended
    assert.equal(exit, ending === 'by an uncaught error' ? 1 : 0)
    assert.equal(home.records().at(-1).kind, 'close')
    assert.equal(readLines(home.receipts).length, 1)
  })
}

for (const [how, history] of [
  ['events', (session, count) => ({ get: () => count(session.log) })],
  ['snapshotEvents', (session, count) => ({ value: () => count(session.log) })],
]) {
  test(`met in mid-turn, it reads ${how} once and backfills nothing`, async (t) => {
    const home = Home.create(t)
    const session = new Session()
    const count = t.mock.fn((log) => [...log])
    Object.defineProperty(session, how, history(session, count))
    session.wholeTurn()
    session.startTurn()
    session.bash('npm run lint', 1)
    const firstSeen = session.log.length
    session.ctx = await Context.mount(home)
    session.bash('pytest')
    session.endTurn()
    session.wholeTurn()
    await session.ctx.dispose()

    assert.equal(count.mock.callCount(), 1)
    assert.equal(home.records('session-event')[0].eventSeq, firstSeen)
    const [row] = readLines(home.receipts)
    const signals = row.verificationSignals.map(({ status }) => status)
    assert.deepEqual([row.turn, signals], [2, ['failed', 'succeeded']])
  })
}

test('met in mid-turn, it reads the calls before a move in the directory of their time', async (t) => {
  const home = Home.create(t)
  const session = new Session()
  session.events = session.log
  session.append('working-directory/change', { cwd: '/project/api' })
  session.startTurn()
  session.bash('pytest', 1, '')
  session.append('working-directory/change', { cwd: '/project/web' })
  session.ctx = await Context.mount(home, {}, { workingDirectory: { get: () => '/project/web' } })
  session.bash('pytest')
  session.bash('cd ../api && pytest')
  session.endTurn()
  await session.ctx.dispose()

  const [before, after, again] = home.records('turn-summary')[0].checks
  assert.notEqual(after.invocationHash, before.invocationHash)
  assert.equal(again.invocationHash, before.invocationHash)
})

test("a pass in a session's history is older than its subagent's edit that was heard first", async (t) => {
  const home = Home.create(t)
  const parent = new Session(undefined, 'parent')
  parent.events = parent.log
  parent.startTurn()
  parent.bash('pytest')
  parent.ctx = await Context.mount(home)
  const child = new Session(parent.ctx, 'child')
  Object.assign(child.header, { parentSession: 'parent', origin: 'subagent' })
  child.startTurn()
  child.bash('sed -i s/a/b/ a.py', 0, '')
  child.endTurn()
  parent.endTurn()
  await parent.ctx.dispose()
  assert.deepEqual(home.records('turn-summary').at(-1).flags, ['stale', 'unchecked-edits'])
})

test('met in mid-turn on a host with no history, the turn is incomplete', async (t) => {
  const home = Home.create(t)
  const session = new Session()
  session.startTurn()
  session.ctx = await Context.mount(home)
  session.bash('pytest')
  session.endTurn()
  await session.ctx.dispose()
  assert.ok(home.records('turn-summary')[0].flags.includes('incomplete'))
  assert.deepEqual(readLines(home.receipts), [])
})

test('two instances in one process share one chain', async (t) => {
  const home = Home.create(t)
  const contexts = await Promise.all([Context.mount(home), Context.mount(home)])
  const sessions = contexts.map((ctx, index) => new Session(ctx, `session ${index}`))
  for (let turn = 0; turn < 20; turn++) for (const session of sessions) session.wholeTurn()
  await Promise.all(contexts.map((ctx) => ctx.dispose()))
  assert.equal((await home.verify()).status, 'intact')
  assert.equal(home.records('session-event').length, 160)
  assert.equal(readLines(home.receipts).length, 40)
})
