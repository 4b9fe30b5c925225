// ML-DSA-44 cosignatures that OpenSSL made for the last checkpoint of a recorded release.
// fixtures/make-ml-dsa.py has the method.

import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { FIXTURES } from '../releases/ask.js'
import { Witness } from '../rig/witness.js'
import { Home } from '../support/context.js'
import { Ledger } from './histories.js'

const VECTOR = JSON.parse(readFileSync(join(import.meta.dirname, 'fixtures', 'ml-dsa.json')))
const [NAME] = VECTOR.key.split('+')
const SIGNED = Buffer.from(VECTOR.cosignature, 'base64')

const line = (bytes, name = NAME) => `— ${name} ${bytes.toString('base64')}\n`
const flipped = (at) => Buffer.from(SIGNED.with(at, SIGNED.at(at) ^ 1))

/** The recorded ledger, and a way to have a witness of the vector's key answer with given lines. */
async function start(t) {
  const ledger = Object.assign(new Ledger(), { home: Home.create(t) })
  cpSync(join(FIXTURES, '92fb053', 'home'), ledger.home.path, { recursive: true })
  const server = await new Witness().start()
  t.after(() => server.stop())
  const answering = (lines, key = VECTOR.key) => {
    server.answer = (_, response) => response.end(lines)
    return { url: server.url, key }
  }
  return { ledger, answering }
}

test('an ML-DSA-44 cosignature is accepted, kept and verified, for its tree alone', async (t) => {
  const { ledger, answering } = await start(t)
  const witness = answering(new Witness().cosignature(ledger.checkpoint) + line(SIGNED))
  await ledger.offer(witness, 0, /the first 84 records, by \S+ at 2026-01-01 00:00:00\n/)
  const [witnessed] = JSON.parse(await ledger.verify(witness, 0, /intact/, '--json')).witnessed
  assert.deepEqual([witnessed.witnessKey, witnessed.size], [VECTOR.key, 84])

  await ledger.grow(1)
  await ledger.offer(witness, 2, /signature does not match/)
})

test('one that was changed, has no time or is under another name is refused', async (t) => {
  const { ledger, answering } = await start(t)
  const [lastOfTime, inResponse, lastOfHints] = [11, 1000, -1]
  for (const bytes of [
    ...[lastOfTime, inResponse, lastOfHints].map(flipped),
    SIGNED.subarray(0, -1),
  ]) {
    await ledger.offer(answering(line(bytes)), 2, /signature does not match/)
  }
  await ledger.offer(answering(line(Buffer.from(VECTOR.timeless, 'base64'))), 2, /no real time/)
  await ledger.offer(answering(''), 2, /not signed by the key [^+]+\+[0-9a-f]{8}\n$/)

  const typedKey = VECTOR.key.split('+').slice(2).join('+')
  for (const name of ['witness.test/other', 'w'.repeat(256)]) {
    const hash = createHash('sha256').update(`${name}\n`).update(typedKey, 'base64')
    const id = hash.digest().subarray(0, 4)
    const renamed = line(Buffer.concat([id, SIGNED.subarray(4)]), name)
    const key = `${name}+${id.toString('hex')}+${typedKey}`
    await ledger.offer(answering(renamed, key), 2, /signature does not match/)
  }
})
