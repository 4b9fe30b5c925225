// Real processes that share a ledger, or are killed while they write it.

import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { copyFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { seeded } from '../../bench/random.js'
import { verifyLedger } from '../../index.js'
import { readLines } from '../rig/files.js'
import { until } from '../rig/wait.js'
import { inChild } from '../support/child.js'
import { BIN, Context, Home } from '../support/context.js'
import { sessionIdHash } from '../support/reference.js'

const run = promisify(execFile)
const KILLS = Number(process.env.KILLS ?? 25)

async function writeTurns({ Context, Session, home, input, until }) {
  const { readFileSync } = await import('node:fs')
  const { setTimeout } = await import('node:timers/promises')
  const ctx = await Context.mount(home, { evidence: { segmentBytes: 100_000 } })
  console.log('started')
  const session = new Session(ctx, input.id)
  while (session.turn < input.turns) {
    for (let count = 0; count < input.burst; count++) session.wholeTurn()
    await setTimeout(input.pause)
  }
  // Disposal waits only 3 s, in which eight writers on a busy machine may not catch up.
  const lastRow = `"sessionIdHash":"${input.hash}","turn":${input.turns},`
  await until('the last row', () => readFileSync(home.receipts).includes(lastRow))
  const isLast = (it) => it.sessionIdHash === input.hash && it.turn === input.turns
  await until('the last summary', () => home.records('turn-summary').some(isLast))
  await ctx.dispose()
}

/** Two readers race to index the segments that were closed since the last call. */
async function listedTurns(home) {
  const log = () => run(process.execPath, [BIN, 'log', '--json', '--dsh-home', home.path])
  const [{ stdout }] = await Promise.all([log(), log()])
  return stdout.split('\n').filter(Boolean).map(JSON.parse)
}

test('eight processes write one chain and one receipts file while it is verified and indexed', async (t) => {
  const home = Home.create(t)
  const turns = 50
  const ids = Array.from({ length: 8 }, (_, index) => `process ${index}`)
  const writers = ids.map((id) =>
    inChild(home, writeTurns, {
      input: { id, hash: sessionIdHash(id), turns, burst: 1, pause: 30 },
    }),
  )
  await Promise.any(writers.map((writer) => writer.printed(/started/)))
  let isRunning = true
  const ended = Promise.all(writers.map((writer) => writer.output())).finally(() => {
    isRunning = false
  })
  const sizes = new Set()
  const listing = (async () => {
    for (let earlier = []; isRunning; ) {
      const listed = await listedTurns(home)
      assert.deepEqual(listed.slice(0, earlier.length), earlier)
      earlier = listed
    }
  })()
  while (isRunning) {
    const { status, fault, records } = await home.verify()
    assert.equal(status, 'intact', JSON.stringify(fault))
    sizes.add(records)
  }
  await Promise.all([ended, listing])

  assert.ok(sizes.size > 3, 'the verifier never saw the ledger grow')
  const report = await home.verify()
  assert.deepEqual([report.status, report.gaps, report.unsigned], ['intact', [], 0])
  assert.ok(report.segments > 5)
  assert.deepEqual(await listedTurns(home), home.records('turn-summary'))
  assert.ok(readdirSync(home.folder).some((name) => name.endsWith('.index')))
  assert.equal((await verifyLedger(home.receipts)).records, 8 * turns)
  const [events, rows] = [home.records('session-event'), readLines(home.receipts)]
  const upTo = (length, first) => Array.from({ length }, (_, index) => first + index)
  for (const id of ids) {
    const of = (list) => list.filter((it) => it.sessionIdHash === sessionIdHash(id))
    assert.deepEqual(
      of(events).map(({ eventSeq }) => eventSeq),
      upTo(4 * turns, 0),
    )
    assert.deepEqual(
      of(rows).map(({ turn }) => turn),
      upTo(turns, 1),
    )
  }
})

test(`after each of ${KILLS} SIGKILLs the next start succeeds and nothing signed is lost`, async (t) => {
  const home = Home.create(t)
  const random = seeded(9)
  const checkpoint = join(home.path, 'kept')
  for (let kill = 0; kill < KILLS; kill++) {
    const input = { id: `victim ${kill}`, turns: 1e9, burst: 4, pause: 1 }
    const victim = inChild(home, writeTurns, { input })
    await victim.printed(/started/)
    // The others may die before their first turn is written.
    const before = home.segments().length
    if (kill % 2 === 0) await until('a rotation', () => home.segments().length > before)
    await sleep(random() * 80)
    assert.equal((await victim.stop('SIGKILL')).exit, 'SIGKILL')

    copyFileSync(`${home.ledger}.checkpoint`, checkpoint)
    await (await Context.mount(home)).dispose()
    const { status, fault } = await home.verify({ checkpoint })
    assert.equal(status, 'intact', `kill ${kill}: ${JSON.stringify(fault)}`)
  }
  const report = await home.verify()
  assert.equal(report.unclosedInstances.length, KILLS)
  assert.ok(report.segments > 1, 'no victim lived to rotate')
  t.diagnostic(`${report.records} records, ${report.recoveries.length} recoveries`)
})
