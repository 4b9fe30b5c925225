// The server's side of the line in the web UI, on hosts that cannot be run here.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { apply } from '../index.js'
import { until } from './rig/wait.js'
import { Context, Home, Session } from './support/context.js'

async function mount(t, inject) {
  const home = Home.create(t)
  const ctx = Object.assign(new Context(home), { inject, home })
  await apply(ctx)
  return ctx
}

/** On a host that takes routes, as DSH's source has it after 0.1.0. */
async function withRoute(t) {
  const routes = []
  const connection = { fetch: { register: (route) => routes.push(route) } }
  const ctx = await mount(t, (_, use) => use({ connection }))
  const post = async (payload, signal) => {
    const body = JSON.stringify({ rpcId: 'r', payload })
    const options = { method: 'POST', body, signal }
    const request = new Request(`http://127.0.0.1${routes[0].path}`, options)
    const { rpcId, result } = await (await routes[0].fetch(request)).json()
    assert.equal(rpcId, 'r')
    return result.value ?? result.error
  }
  const ask = (turns) => post({ ask: 'lines', sessionId: 'session', turns })
  return { ctx, ask, post }
}

test('a route answers for a recorded turn, and for no other of that number', async (t) => {
  const { ctx, ask } = await withRoute(t)
  const { time: endedAt } = new Session(ctx).wholeTurn()
  await ctx.dispose()
  const { receipts } = await ask([
    { turn: 1, endedAt },
    { turn: 1, endedAt: 5 },
  ])
  const text = { en: 'Tests passed (1)', zh: '测试通过（1）' }
  assert.deepEqual(receipts, [{ tone: 'good', text }, null])
})

test('a turn that has just ended is pending, and one that stays away is said to', async (t) => {
  const { ctx, ask } = await withRoute(t)
  const turns = [{ turn: 1, endedAt: Date.now() }]
  assert.deepEqual(await ask(turns), { receipts: [null], isPending: true })
  const { text } = await until('a notice', async () => (await ask(turns)).receipts[0])
  assert.equal(text.en, 'No result: this turn is not in the ledger')
  await ctx.dispose()
})

test('a request for statuses is held until one changes, the page leaves or the plugin does', async (t) => {
  const { ctx, post } = await withRoute(t)
  const session = new Session(ctx)
  const request = { ask: 'statuses', sessionIds: ['session'], openCount: 1 }
  const before = await post(request)
  assert.deepEqual(before.statuses, [null])
  const held = post({ ...request, knownVersion: before.version })
  session.startTurn()
  session.bash('pytest', 1, '=== 1 failed in 0.01s ===\n')
  const { statuses, version } = await awake(held)
  assert.equal(statuses[0].text.en, 'Tests still failing since turn 1')

  const page = new AbortController()
  const hold = (signal) => post({ ...request, knownVersion: version }, signal)
  const [leaving, ...staying] = [hold(page.signal), hold(), hold()]
  // A browser has few connections, so a fourth page gets its answer at once.
  const first = await Promise.race([leaving, ...staying, hold().then(() => 'the fourth')])
  assert.equal(first, 'the fourth')
  page.abort()
  await awake(leaving)
  await ctx.dispose()
  await awake(Promise.all(staying))
})

test('a hundred statuses take one request, and the next reads only what is new', {
  skip: process.platform !== 'linux' && 'it counts bytes in /proc',
}, async (t) => {
  const { ctx, post } = await withRoute(t)
  const sessions = Array.from({ length: 100 }, (_, at) => new Session(ctx, `session-${at}`))
  for (const session of sessions) session.wholeTurn()
  const request = { ask: 'statuses', sessionIds: sessions.map(({ id }) => id), openCount: 1 }
  const passes = async (turn) =>
    (await post(request)).statuses.filter((it) => it?.text.en.includes(`in turn ${turn}`)).length
  await until('all statuses', async () => (await passes(1)) === 100)
  sessions[0].wholeTurn()
  await ctx.dispose()
  const bytesRead = () => Number(readFileSync('/proc/self/io', 'utf8').match(/\d+/)[0])
  const before = bytesRead()
  assert.equal(await passes(2), 1)
  assert.ok(bytesRead() - before < statSync(ctx.home.ledger).size / 10)
})

/** The pauses of a held request keep no process alive. */
async function awake(promise) {
  let isDone = false
  const result = promise.finally(() => {
    isDone = true
  })
  await until('an answer', () => isDone)
  return result
}

test('a request that names too many turns or sessions is refused', async (t) => {
  const { ctx, ask, post } = await withRoute(t)
  const turns = (length) => Array.from({ length }, (_, turn) => ({ turn, endedAt: 5 }))
  assert.equal((await ask(turns(1000))).receipts.length, 1000)
  const sessionIds = turns(1001).map(({ turn }) => String(turn))
  const refusals = [
    ask(turns(1001)),
    ask(turns(1e5)),
    post({ ask: 'statuses', sessionIds, openCount: 0 }),
  ]
  for (const refusal of refusals) assert.match((await refusal).message, /may name 1000 turns/)
  await ctx.dispose()
})

test('a host that offers no channel, or refuses it, is still recorded', async (t) => {
  const refuse = () => {
    throw new Error('refused')
  }
  const offering = (connection) => (_, use) => use({ connection })
  for (const inject of [refuse, offering({}), offering({ rpc: { handle: refuse } })]) {
    const ctx = await mount(t, inject)
    new Session(ctx).wholeTurn()
    await ctx.dispose()
    assert.equal(ctx.home.records('turn-summary').length, 1)
  }
})

test("a turn that only talks has no line for another session's edit", async (t) => {
  const { ctx, ask } = await withRoute(t)
  const cwd = join(ctx.home.path, 'app')
  execFileSync('git', ['init', '--quiet', cwd])
  const [talker, editor] = [new Session(ctx), new Session(ctx, 'editor')]
  for (const session of [talker, editor]) session.header.cwd = cwd
  talker.startTurn()
  editor.startTurn()
  editor.endTurn()
  await until('a sample', () => ctx.home.records('turn-summary').length > 0)
  editor.startTurn()
  writeFileSync(join(cwd, 'a.py'), '1\n')
  editor.bash('echo 1 > a.py')
  editor.endTurn()
  const { time: endedAt } = talker.endTurn()
  await ctx.dispose()
  assert.equal(ctx.home.records('turn-summary').at(-1).workTrees[0].changedFiles, 1)
  assert.deepEqual((await ask([{ turn: 1, endedAt }])).receipts, [null])
})
