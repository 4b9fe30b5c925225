// DSH 0.1.0 publishes each streamed token, which crosses to the addon as bare fields. That path falls
// back to JSON for a chunk of any other shape, with the same result, so only a look inside the real
// host shows that it is taken.

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { readLines, writeFiles } from '../rig/files.js'
import { OLD_HOST } from '../rig/hosts.js'
import { bash } from '../rig/steps.js'
import { openLab, PASS } from './project.js'

/** A second plugin, which notes the way by which each chunk reached the addon. */
const SPY = `import { appendFileSync } from 'node:fs'
import { loadAddon } from './node_modules/dsh-receipts/lib/addon.js'

const { prototype } = loadAddon().Recorder
const { deltaTaker } = prototype
const asFields = new Set()
prototype.deltaTaker = function () {
  const take = deltaTaker.call(this)
  return (session, seq, ...rest) => {
    asFields.add(seq)
    take(session, seq, ...rest)
  }
}

export function apply(ctx, { path }) {
  const chunks = []
  ctx.on('session/event', (_, { type, seq, data }) => {
    if (type === 'assistant/chunk') chunks.push({ seq, type: data.chunk.type })
  })
  process.on('exit', () => {
    for (const { seq, type } of chunks) {
      appendFileSync(path, JSON.stringify({ type, asFields: asFields.has(seq) }) + '\\n')
    }
  })
}
`

for (const chunks of ['folded', 'each']) {
  test(`every token takes the fast path and keeps its digest, with chunks: ${chunks}`, async (t) => {
    const lab = await openLab(t, { host: OLD_HOST })
    await lab.install('headless')
    const path = join(lab.root, 'chunks.jsonl')
    writeFiles(lab.profileDir, { 'spy.mjs': SPY })
    lab.patch([
      { id: 'dsh-receipts', config: { evidence: { chunks } } },
      { insert: [{ id: 'spy', name: join(lab.profileDir, 'spy.mjs'), config: { path } }] },
    ])
    const awkward = 'A "quote", a \\, a\nnew line, \0, 测试, 😀 and half of one: \ud83d.'
    await lab.headless([{ reasoning: awkward, text: awkward, ...bash(PASS) }]).output()

    const tokens = readLines(path).filter(({ type }) => type.endsWith('-delta'))
    assert.deepEqual(
      new Set(tokens.map(({ type }) => type)),
      new Set(['reasoning-delta', 'text-delta', 'tool-call-delta']),
    )
    assert.deepEqual(
      tokens.filter(({ asFields }) => !asFields),
      [],
    )
    // The stored log is hashed from its JSON, so this compares the two paths.
    const [{ events }] = JSON.parse(await lab.cli('audit', '--json').output()).sessions
    assert.ok(events.matched > tokens.length)
    assert.equal(events.neverObserved + events.unconfirmed + events.notCompared, 0)
  })
}
