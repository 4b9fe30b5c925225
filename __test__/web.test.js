// The server's side of the line in the web UI, on hosts that cannot be run here.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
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
  const ask = async (turns) => {
    const body = JSON.stringify({ rpcId: 'r', payload: { sessionId: 'session', turns } })
    const request = new Request(`http://127.0.0.1${routes[0].path}`, { method: 'POST', body })
    const { rpcId, result } = await (await routes[0].fetch(request)).json()
    assert.equal(rpcId, 'r')
    return result.value
  }
  return { ctx, ask }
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
