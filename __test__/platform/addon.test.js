// What a release runs on each platform: the parts of the addon that depend on the system.
// It needs nothing but Node and the built addon.

import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { analyzeCommand, hashObservedValue } from '../../index.js'
import { readLines } from '../rig/files.js'
import { until } from '../rig/wait.js'
import { Context, Home, Session } from '../support/context.js'
import { canonical, sha256 } from '../support/reference.js'

test('digests equal those of Node', () => {
  const value = { b: [1e21, '\ud800'], a: '测试'.repeat(1000) }
  assert.equal(hashObservedValue(value), sha256(canonical(value)))
})

test('both shell parsers work', () => {
  const masked = [{ category: 'test', runner: 'pytest', masked: true }]
  assert.deepEqual(analyzeCommand('pytest | tail', 'bash'), masked)
  assert.deepEqual(analyzeCommand('pytest; exit 0', 'pwsh'), masked)
})

test('two instances lock, rotate, sign and anchor one ledger, and the CLI reads it', async (t) => {
  const home = Home.create(t)
  const anchorDir = join(home.path, 'anchors')
  const mount = () => Context.mount(home, { evidence: { segmentBytes: 4096, anchorDir } })
  const turns = 20
  const hosts = [await mount(), await mount()]
  for (const [index, ctx] of hosts.entries()) {
    const session = new Session(ctx, `session-${index}`)
    while (session.turn < turns) session.wholeTurn()
  }
  await until('every row', () => readLines(home.receipts).length >= hosts.length * turns)
  await Promise.all(hosts.map((ctx) => ctx.dispose()))

  const { status, segments, unsigned, gaps } = await home.verify({ anchorDir })
  assert.deepEqual({ status, unsigned, gaps }, { status: 'intact', unsigned: 0, gaps: [] })
  assert.ok(segments > 1)
  assert.equal(readdirSync(anchorDir).filter((name) => name.endsWith('.checkpoint')).length, 1)
  assert.equal(readLines(home.receipts).length, hosts.length * turns)

  const log = home.cli('log', '--json', '--require', 'test')
  assert.equal(log.status, 0, log.stderr)
})
