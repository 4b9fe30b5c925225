// Two promises, held against each release in fixtures/: a program that was written for it keeps
// working, and what it stored opens whole and goes on growing.

import assert from 'node:assert/strict'
import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, it } from 'node:test'
import { parseLines, readLines } from '../rig/files.js'
import { CHECKOUT } from '../rig/tarball.js'
import { Context, Home, Session } from '../support/context.js'
import { sessionIdHash } from '../support/reference.js'
import { ask, FIXTURES, shell, withoutNewFields } from './ask.js'
import { expected } from './breaks.js'
import { QUESTIONS } from './questions.js'

for (const release of readdirSync(FIXTURES)) {
  const stored = join(FIXTURES, release, 'home')

  describe(`release ${release}`, { concurrency: 2 }, () => {
    for (const { exit, json, ...question } of readLines(join(FIXTURES, release, 'answers.jsonl'))) {
      it(question.line.replace(/\s+/g, ' '), async () => {
        const answer = await ask(CHECKOUT, stored, question)
        const promised = expected(release, question.line, { exit, json })
        assert.deepEqual(withoutNewFields(answer, promised), promised)
      })
    }
    it('its ledger and its receipts go on growing', (t) => assertGrows(t, stored))
  })
}

async function assertGrows(t, stored) {
  const home = Home.create(t)
  cpSync(stored, home.path, { recursive: true })
  const run = async (line) => parseLines(await shell(CHECKOUT, home.path, line).output())
  const [records, rows] = [home.records(), readFileSync(home.receipts, 'utf8')]
  const turns = await run('dsh-receipts log --json')
  const [before] = await run('dsh-receipts checkpoint > kept/latest; dsh-receipts verify --json')

  const anchorDir = join(home.path, 'anchors')
  const ctx = await Context.mount(home, { evidence: { segmentBytes: 9000, anchorDir } })
  const resumed = new Session(ctx, 'keyed')
  resumed.log = readLines(join(home.path, 'sessions/project/keyed/session.jsonl')).slice(1)
  resumed.turn = 2
  for (const session of [resumed, resumed, new Session(ctx, 'new')]) session.wholeTurn()
  await ctx.dispose()

  const [after] = await run(`dsh-receipts verify --json --key "$(cat kept/public.key)" \
    --checkpoint kept/checkpoint --checkpoint kept/latest --anchor-dir anchors`)
  assert.deepEqual([after.status, after.logId, after.unsigned], ['intact', before.logId, 0])
  assert.ok(after.segments > before.segments)
  assert.deepEqual(home.records().slice(0, records.length), records)
  assert.ok(readFileSync(home.receipts, 'utf8').startsWith(rows))

  const added = [
    ['keyed', 3],
    ['keyed', 4],
    ['new', 1],
  ].map(([id, turn]) => [sessionIdHash(id), turn])
  const named = (list) => list.map((one) => [one.sessionIdHash, one.turn])
  const grown = await run('dsh-receipts log --json')
  assert.deepEqual(grown.slice(0, turns.length), turns)
  assert.deepEqual(named(grown.slice(turns.length)), added)
  assert.deepEqual(named(readLines(home.receipts).slice(parseLines(rows).length)), added)

  const [proved] = await run(`dsh-receipts prove --session keyed --turn 1 > proof &&
    dsh-receipts verify-proof --json proof --key "$(cat kept/public.key)"`)
  assert.equal(proved.checkpointSize, after.checkpointSize)
}

describe('the comparison', () => {
  const recorded = { turn: 1, checks: [{ status: 'failed', reason: null }] }
  const kept = (actual) => withoutNewFields(actual, recorded)

  it('lets a field be added at any depth', () => {
    const actual = { turn: 1, tree: 'a', checks: [{ status: 'failed', reason: null, counts: {} }] }
    assert.deepEqual(kept(actual), recorded)
  })

  it('sees a field that is renamed, a value that is changed and an item that is added', () => {
    for (const actual of [
      { number: 1, checks: recorded.checks },
      { turn: 1, checks: [{ status: 'failed', why: null }] },
      { turn: 1, checks: [{ status: 'succeeded', reason: null }] },
      { turn: 1, checks: [...recorded.checks, ...recorded.checks] },
    ]) {
      assert.notDeepEqual(kept(actual), recorded)
    }
  })
})

it('the next release will be asked about every command and flag', async () => {
  const help = (command) => shell(CHECKOUT, CHECKOUT, `dsh-receipts ${command} --help`).output()
  const commands = (await help('')).match(/(?<=^ {2})(?!help)[a-z][a-z-]+(?= {2})/gm)
  const unasked = []
  for (const command of commands) {
    const [own, common] = (await help(command)).split('Common options:')
    const asked = QUESTIONS.filter(({ line }) => line.includes(`dsh-receipts ${command} `))
    for (const [text, questions] of [
      [own, asked],
      [common, QUESTIONS],
    ]) {
      const flags = text.match(/(?<=^ {2,6}(-\w, )?)--?(?!-|help|h\b)[a-z-]+(?![a-z,-])/gm) ?? []
      const isAsked = (flag) => questions.some(({ line }) => line.split(/\s/).includes(flag))
      unasked.push(...flags.filter((flag) => !isAsked(flag)).map((flag) => `${command} ${flag}`))
    }
    if (asked.length === 0) unasked.push(command)
  }
  assert.ok(commands.includes('verify-proof'))
  assert.deepEqual(unasked, [], 'add a line to questions.js for each of these')
})
