// A disk that stops answering: strace holds the writer's thread inside one of its system calls.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { delayingFirst, inChild } from '../support/child.js'
import { Home } from '../support/context.js'

async function floodAndDispose({ Context, Session, home }) {
  const { readFileSync } = await import('node:fs')
  const { setTimeout } = await import('node:timers/promises')
  const has = (kind) => readFileSync(home.ledger, 'utf8').includes(`"kind":"${kind}"`)
  const ctx = await Context.mount(home)
  const session = new Session(ctx)
  const signed = readFileSync(`${home.ledger}.checkpoint`, 'utf8')
  // A check would be synced before the turn's summary is written.
  session.startTurn()
  session.endTurn()
  while (!has('turn-summary')) await setTimeout(5)

  // One shared string, so that the host's own memory does not grow: 250 MiB in the queue's terms.
  const message = { content: [{ type: 'text', text: 'x'.repeat(128 << 10) }] }
  const before = process.memoryUsage.rss()
  session.startTurn()
  for (let count = 0; count < 2000; count++) session.append('tool/result', { message })
  session.endTurn()
  const grownMiB = (process.memoryUsage.rss() - before) / 2 ** 20
  await ctx.dispose()
  const wasStalled = readFileSync(`${home.ledger}.checkpoint`, 'utf8') === signed

  while (!has('close')) await setTimeout(20)
  console.log(JSON.stringify({ grownMiB, wasStalled, sent: session.log.length }))
}

test('the host goes on, memory is bounded, disposal returns, and a gap follows', async (t) => {
  const home = Home.create(t)
  const through = delayingFirst('fdatasync', home.ledger, 12)
  const child = inChild(home, floodAndDispose, { through })
  const { grownMiB, wasStalled, sent } = JSON.parse(await child.output())

  assert.ok(wasStalled, 'the flood or the disposal waited for the disk')
  assert.ok(grownMiB < 80, `the process grew by ${grownMiB} MiB`)
  assert.match(child.stderr, /as on a stalled disk: \d+ queued observations/)
  const events = home.records('session-event').length
  const [gap, ...others] = home.records('gap')
  assert.deepEqual([gap.reason, gap.count, others], ['queue-full', sent - events, []])
  const [{ firstEventSeq, lastEventSeq }] = gap.ranges
  assert.equal(lastEventSeq - firstEventSeq + 1, gap.count)
  assert.ok(home.records('turn-summary').at(-1).flags.includes('incomplete'))
  t.diagnostic(`grew by ${grownMiB.toFixed(1)} MiB; ${gap.count} of ${sent} events dropped`)
})
