import assert from 'node:assert/strict'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { analyzeCommand, createReceipt, verifyLedger } from '../index.js'
import { readLines } from './rig/files.js'
import { Context, Home, Session } from './support/context.js'

async function recordTurns(t) {
  const home = Home.create(t)
  const ctx = await Context.mount(home)
  const session = new Session(ctx)
  const first = session.wholeTurn()
  session.startTurn()
  session.bash('npm run lint', 1)
  const ends = [first, session.endTurn()]
  await ctx.dispose()
  return { home, session, ends }
}

test('createReceipt gives the rows that the plugin writes, key for key', async (t) => {
  const { home, session, ends } = await recordTurns(t)
  const rows = ends.map((end) => createReceipt({ id: session.id, events: session.log }, end))
  assert.equal(JSON.stringify(rows), JSON.stringify(readLines(home.receipts)))
  const signal = { source: 'command', category: 'lint', status: 'failed' }
  assert.deepEqual(rows[1].verificationSignals, [signal])
})

test('createReceipt names what is wrong with its arguments', () => {
  const session = new Session()
  const [start, end] = [session.startTurn(), session.endTurn()]
  assert.throws(() => createReceipt({ events: [] }, end), /string id/)
  assert.throws(() => createReceipt({ id: 's', events: [] }, start), /must be a turn\/end/)
  assert.throws(() => createReceipt({ id: 's', events: [{}] }, end), /type, seq, time and data/)
})

test('analyzeCommand reads both shells and refuses a third', () => {
  const check = { category: 'test', runner: 'pytest' }
  assert.deepEqual(analyzeCommand('pytest | tail'), [{ ...check, masked: true }])
  assert.deepEqual(analyzeCommand('& pytest', 'pwsh'), [{ ...check, masked: false }])
  assert.deepEqual(analyzeCommand('echo pytest'), [])
  assert.throws(() => analyzeCommand('pytest', 'fish'), TypeError)
  assert.throws(() => analyzeCommand(['pytest']), TypeError)
})

test('analyzeCommand takes declared checks', () => {
  const explain = (categories) =>
    analyzeCommand('./gate | tail', 'bash', [{ command: 'gate', categories }])
  const [{ category, masked }] = explain(['lint'])
  assert.deepEqual([category, masked], ['lint', true])
  assert.throws(() => explain([]), /`categories` is empty/)
})

test('verifyLedger gives what the CLI prints', async (t) => {
  const { home } = await recordTurns(t)
  const intact = await home.verify()
  assert.deepEqual([intact.status, intact.records], ['intact', home.records().length])
  assert.deepEqual(intact, JSON.parse(home.cli('verify', '--json').stdout))
  assert.equal((await home.verify({ key: intact.trustedKey.key })).trustedKey.source, 'given')
  assert.equal((await verifyLedger(home.receipts)).format, 'receipts')

  appendFileSync(home.ledger, 'junk\n')
  const damaged = await home.verify()
  assert.deepEqual([damaged.status, damaged.fault.line], ['damaged', intact.records + 1])
})

test('verifyLedger rejects bad arguments, and only those', async (t) => {
  const home = Home.create(t)
  assert.equal((await home.verify()).status, 'unverifiable')
  const missing = await home.verify({ checkpoint: join(home.path, 'missing') })
  assert.match(missing.fault.file, /missing$/)
  await assert.rejects(verifyLedger(), TypeError)
  await assert.rejects(home.verify({ chekpoint: 'x' }), /chekpoint/)
  await assert.rejects(home.verify({ key: 'x' }), /key: not a verifier key/)
})
