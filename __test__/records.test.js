// What the plugin writes, compared with what plain Node computes from docs/formats.md.

import assert from 'node:assert/strict'
import { createPrivateKey, createPublicKey } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { writeFiles } from './rig/files.js'
import { until } from './rig/wait.js'
import { Context, Home, Session } from './support/context.js'
import { Values } from './support/random.js'
import * as reference from './support/reference.js'

const { canonical, keyed, sessionIdHash, sessionKey, sha256 } = reference

/** The fields that a record has by its kind. */
function own(record) {
  const { schemaVersion, sequence, collectedAt, previousRecordHash, ...rest } = record
  const { recordHash, instance, kind, ...fields } = rest
  return fields
}

function digester(home, hashing, idHash) {
  const key = sessionKey(readFileSync(home.secret), idHash)
  return (label, value) =>
    hashing === 'plain' ? sha256(canonical(value)) : keyed(key, label, value)
}

/** The shapes that cross as fields, and near misses that must not. */
function streamChunks(session) {
  const values = new Values(1)
  const chunks = []
  for (let count = 0; count < 20; count++) {
    const [text, id, name] = [values.string(), values.string(), values.string()]
    chunks.push(
      { type: 'text-delta', index: count, text },
      { type: 'reasoning-delta', index: 2 ** 32 - 1, text },
      { type: 'tool-call-delta', index: 1, id, name, argumentsDelta: text },
      { type: 'tool-call-delta', index: 1, id, argumentsDelta: text },
    )
  }
  chunks.push(
    { type: 'text-delta', index: 0, text: 'a', extra: 1 },
    { type: 'text-delta', index: 2 ** 32, text: 'a' },
    { type: 'text-delta', index: 0.5, text: 'a' },
    { type: 'text-delta', index: 0, text: 5 },
    { type: 'tool-call-delta', index: 0, id: 'c', name: null, argumentsDelta: '' },
    { type: 'block-start', index: 0, blockType: 'text' },
    null,
  )
  const events = chunks.map((chunk) => session.chunk(chunk))
  const data = { turn: 1, step: 1, chunk: chunks[0] }
  events.push(session.append('assistant/chunk', { ...data, extra: 1 }))
  events.push(session.append('assistant/chunk', data, { ignorable: true }))
  return events
}

for (const hashing of ['keyed', 'plain']) {
  for (const chunks of ['folded', 'each']) {
    test(`every digest with hashing: ${hashing} and chunks: ${chunks}`, async (t) => {
      const home = Home.create(t)
      const ctx = await Context.mount(home, { evidence: { hashing, chunks } })
      const session = new Session(ctx)
      session.startTurn()
      const streamed = streamChunks(session)
      const values = new Values(2)
      for (let count = 0; count < 100; count++) session.append('plugin/own', values.value())
      const { exec, result } = session.bash('pytest')
      session.endTurn()
      await ctx.dispose()

      const idHash = sessionIdHash(session.id)
      const digest = digester(home, hashing, idHash)
      const singles = session.log.filter((it) => chunks === 'each' || !streamed.includes(it))
      assert.deepEqual(
        home.records('session-event').map(own),
        singles.map(({ type, seq, time, data, ignorable }) => ({
          sessionIdHash: idHash,
          eventType: type,
          eventSeq: seq,
          eventTime: time,
          eventDataHash: digest('event-data', data),
          ...(ignorable && { ignorable }),
        })),
      )
      const run = {
        sessionIdHash: idHash,
        eventType: 'assistant/chunk',
        firstEventSeq: 1,
        lastEventSeq: streamed.length,
        eventsHash: digest(
          'event-run',
          streamed.map(({ data, seq, time }) => ({ data, seq, time })),
        ),
      }
      assert.deepEqual(home.records('session-event-run').map(own), chunks === 'each' ? [] : [run])
      assert.deepEqual(home.records('tool-result').map(own), [
        {
          toolName: 'bash',
          callIdHash: digest('call-id', exec.callId),
          rootCallIdHash: digest('call-id', exec.callId),
          sessionIdHash: idHash,
          argumentsHash: digest('arguments', exec.arguments),
          outcomeHash: digest('outcome', result),
          isError: false,
          hasParent: false,
        },
      ])
      assert.deepEqual(home.records('open').map(own), [{ version: '0.1.0', hashing }])
    })
  }
}

test('each line is canonical JSON, hashed and chained', async (t) => {
  const home = Home.create(t)
  const ctx = await Context.mount(home)
  new Session(ctx).wholeTurn()
  await ctx.dispose()

  const records = home.records()
  assert.equal(
    readFileSync(home.ledger, 'utf8'),
    records.map((it) => `${canonical(it)}\n`).join(''),
  )
  records.forEach(({ recordHash, ...rest }, index) => {
    assert.equal(recordHash, sha256(canonical(rest)))
    assert.equal(rest.sequence, index)
    assert.equal(rest.previousRecordHash, records[index - 1]?.recordHash ?? null)
  })
  const [event, result] = ['session-event', 'tool-result']
  assert.deepEqual(
    records.map(({ kind }) => kind),
    ['segment', 'open', 'session', event, event, result, event, event, 'turn-summary', 'close'],
  )
})

test('the test vectors of docs/formats.md are what the plugin computes', async (t) => {
  const home = Home.create(t)
  const secret = Buffer.from(Array.from({ length: 32 }, (_, index) => index))
  writeFiles(home.path, { 'evidence-keys/secret': secret })
  const ctx = await Context.mount(home)
  new Session(ctx, 'example').append('turn/start', { turn: 1 })
  await ctx.dispose()

  const seed = reference.signingSeed(secret)
  const pkcs8 = Buffer.concat([Buffer.from('302e020100300506032b657004220420', 'hex'), seed])
  const { x } = createPublicKey(
    createPrivateKey({ key: pkcs8, format: 'der', type: 'pkcs8' }),
  ).export({ format: 'jwk' })
  const publicKey = Buffer.concat([Buffer.of(1), Buffer.from(x, 'base64url')]).toString('base64')
  assert.ok(home.records('segment')[0].publicKey.endsWith(`+${publicKey}`))

  const [{ sessionIdHash, eventDataHash }] = home.records('session-event')
  const key = home.cli('key', '--session', 'example').stdout.trim()
  const doc = readFileSync(new URL('../docs/formats.md', import.meta.url), 'utf8')
  for (const vector of [sessionIdHash, key, eventDataHash, seed.toString('hex'), publicKey]) {
    assert.ok(doc.includes(`\`${vector}\``), `docs/formats.md lacks ${vector}`)
  }
})

test('a run ends at a break in seq, not at another session, and after silence', async (t) => {
  const home = Home.create(t)
  const ctx = await Context.mount(home)
  const [a, b] = [new Session(ctx, 'a'), new Session(ctx, 'b')]
  const token = { type: 'text-delta', index: 0, text: 'x' }
  for (const session of [a, b, a, b]) session.chunk(token)
  a.log.push({})
  a.chunk(token)
  const runs = () =>
    home
      .records('session-event-run')
      .map((run) => [run.sessionIdHash, run.firstEventSeq, run.lastEventSeq])
  await until('the silent runs', () => runs().length === 3)
  const [hashA, hashB] = [sessionIdHash('a'), sessionIdHash('b')]
  assert.deepEqual(runs(), [
    [hashA, 0, 1],
    [hashA, 3, 3],
    [hashB, 0, 1],
  ])
  await ctx.dispose()
})

test('a session is introduced once in each segment', async (t) => {
  const home = Home.create(t)
  const ctx = await Context.mount(home, { evidence: { segmentBytes: 4000 } })
  const child = new Session(ctx, 'child')
  Object.assign(child.header, { version: 4, parentSession: 'parent', origin: 'subagent' })
  for (let count = 0; count < 20; count++) child.append('step/start')
  await ctx.dispose()

  const kinds = home.records().map(({ kind }) => kind)
  assert.match(kinds.join(' '), /^(segment (open )?session (session-event )+){3,}(segment )?close$/)
  assert.deepEqual(own(home.records('session')[0]), {
    sessionIdHash: sessionIdHash('child'),
    formatVersion: 4,
    parentSessionIdHash: sessionIdHash('parent'),
    subagent: true,
  })
})

test('a tool result needs no session or arguments, and free text becomes ?', async (t) => {
  const home = Home.create(t)
  const tools = { get: (name) => (name === 'read' ? {} : undefined) }
  const ctx = await Context.mount(home, undefined, { tools })
  const failure = (code) => ({ isError: true, content: [], error: { message: '', info: { code } } })
  const call = { callId: 'c:code:1', rootCallId: 'c', parent: Symbol('parent') }
  ctx.emit('tools/result', { ...call, name: 'read' }, failure('FS_NOT_FOUND'))
  ctx.emit('tools/result', { ...call, name: 'invented' }, failure('ABORTED_BEFORE_DISPATCH'))
  ctx.emit('tools/result', { ...call, name: 'read' }, failure('no such file: a secret'))
  new Session(ctx).append('a type with spaces')
  await ctx.dispose()

  const results = home.records('tool-result')
  assert.deepEqual(
    results.map(({ toolName, errorCode }) => `${toolName} ${errorCode}`),
    ['read FS_NOT_FOUND', '? ABORTED_BEFORE_DISPATCH', 'read ?'],
  )
  const { sessionIdHash, argumentsHash, hasParent, rootCallIdHash } = results[0]
  assert.deepEqual([sessionIdHash, argumentsHash, hasParent], [null, null, true])
  assert.equal(rootCallIdHash, digester(home, 'keyed', null)('call-id', 'c'))
  assert.equal(home.records('session-event')[0].eventType, '?')
})

test('a string has one digest in either of its forms, alone, repeated or among others', async (t) => {
  const home = Home.create(t)
  const ctx = await Context.mount(home, { evidence: { hashing: 'plain' } })
  const session = new Session(ctx)
  const latin1 = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)).toString('latin1')
  const strings = ['é', 'Ā', '\x01', 'x'.repeat(64), latin1, `Ā${latin1}`.slice(1), `${latin1}Ā`]
  const values = new Values(256)
  const pick = () => values.pick(strings)
  for (let count = 0; count < 300; count++) {
    session.append('plugin/own', { [pick()]: pick(), list: [pick(), pick(), pick()] })
  }
  await ctx.dispose()
  assert.deepEqual(
    home.records('session-event').map((record) => record.eventDataHash),
    session.log.map(({ data }) => sha256(canonical(data))),
  )
})

test('an event nested 100,000 deep is recorded', async (t) => {
  const home = Home.create(t)
  const ctx = await Context.mount(home, { evidence: { hashing: 'plain' } })
  const text = `${'['.repeat(100_000)}${']'.repeat(100_000)}`
  new Session(ctx).append('plugin/deep', JSON.parse(text))
  await ctx.dispose()
  assert.equal(home.records('session-event')[0].eventDataHash, sha256(text))
})
