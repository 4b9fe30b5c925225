// Holds `audit` and `scan` against what a run of the real DSH left in a lab.

import assert from 'node:assert/strict'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { it } from 'node:test'
import { parseLines, writeFiles } from '../rig/files.js'
import { sessionIdHash } from '../support/reference.js'

/** `scannedOtherwise` gives the sessions whose stored logs are known to tell `scan` something else. */
export function storedSessionTests(getLab, scannedOtherwise = () => []) {
  it('audits every recorded event without an alarm', () => auditsClean(getLab()))
  it('names each altered event', () => namesAlterations(getLab()))
  it('names a removed event', () => namesRemovals(getLab()))
  it('scans to the summaries of the ledger', () => scansToTheLedger(getLab(), scannedOtherwise()))
}

export async function audit(lab, exit, ...args) {
  const ended = await lab.cli('audit', '--json', ...args).ended
  assert.equal(ended.exit, exit, ended.stdout + ended.stderr)
  return JSON.parse(ended.stdout)
}

const scans = new WeakMap()

/** The turns that `scan` finds in a lab whose sessions have all been played. It runs once. */
export async function scan(lab) {
  if (!scans.has(lab)) scans.set(lab, lab.cli('scan', '--json').output())
  return parseLines(await scans.get(lab))
}

/** The ledger's event records of one session, each with its range of seqs. */
function recorded(lab, id) {
  return lab
    .records()
    .filter((record) => record.sessionIdHash === sessionIdHash(id) && record.eventType)
    .map(({ eventType, eventSeq, firstEventSeq = eventSeq, lastEventSeq = eventSeq }) => {
      return { eventType, firstSeq: firstEventSeq, lastSeq: lastEventSeq }
    })
}

const seqsIn = ({ firstSeq, lastSeq }) =>
  Array.from({ length: lastSeq - firstSeq + 1 }, (_, offset) => firstSeq + offset)

export async function auditsClean(lab) {
  const found = await audit(lab, 0)
  assert.deepEqual([found.absent, found.unrecorded, found.unreadable], [[], [], []])
  assert.equal(found.sessions.length, lab.sessions().length)
  assert.equal(found.toolResultsOutsideComparison, lab.records('tool-result').length)
  for (const { sessionId, events } of found.sessions) {
    const seqs = new Set(recorded(lab, sessionId).flatMap(seqsIn))
    assert.ok(events.matched > 0)
    // After a resume, one seq can stand for both a lost event and a stored one.
    assert.ok(events.matched <= seqs.size && seqs.size <= events.matched + events.unconfirmed)
  }
}

/**
 * Audits copies of the lab's logs after `tamper` has had the rows of each. It returns the findings
 * that it expects, and is given a way to find the record that covers a row.
 */
async function auditTampered(lab, tamper) {
  const folder = mkdtempSync(join(lab.root, 'tampered-'))
  const expected = {}
  for (const [index, { header, rows }] of lab.sessions().entries()) {
    const records = recorded(lab, header.id)
    const recordOf = ({ seq0, seq = seq0 }) =>
      records.find(({ firstSeq, lastSeq }) => firstSeq <= seq && seq <= lastSeq)
    expected[header.id] = tamper(rows, recordOf)
    const lines = [header, ...rows].map((row) => `${JSON.stringify(row)}\n`)
    writeFiles(folder, { [`${index}.jsonl`]: lines.join('') })
  }
  const { sessions } = await audit(lab, 1, folder)
  const named = sessions.map(({ sessionId, findings }) => [sessionId, findings])
  assert.deepEqual(Object.fromEntries(named), expected)
}

/** One character of every prompt, call and result, and of the first chunk. */
function namesAlterations(lab) {
  const types = /^(user\/message|tool\/(call|result|(code|ptc)-dispatch(-start)?))$/
  return auditTampered(lab, (rows, recordOf) => {
    const chunk = rows.find((row) => row.type === 'assistant/chunk' && recordOf(row))
    const targets = rows.filter((row) => row === chunk || types.test(row.type))
    return targets.filter(recordOf).map((row) => {
      changeOneCharacter(row.data)
      return { kind: 'altered', cause: 'data', ...recordOf(row) }
    })
  })
}

/** Changes the first character of the longest string. */
function changeOneCharacter(data) {
  const strings = []
  for (const objects = [data]; objects.length > 0; ) {
    const object = objects.pop()
    for (const [key, value] of Object.entries(object)) {
      if (typeof value === 'string') strings.push({ object, key, value })
      else if (value && typeof value === 'object') objects.push(value)
    }
  }
  const [{ object, key, value }] = strings.sort((a, b) => b.value.length - a.value.length)
  object[key] = (value.startsWith('x') ? 'y' : 'x') + value.slice(1)
}

function namesRemovals(lab) {
  return auditTampered(lab, (rows, recordOf) => {
    const index = rows.findIndex((row) => row.type === 'user/message' && recordOf(row))
    if (index < 0) return []
    const [removed] = rows.splice(index, 1)
    return [{ kind: 'missing', cause: 'removed', ...recordOf(removed) }]
  })
}

async function scansToTheLedger(lab, excepted) {
  const scanned = await scan(lab)
  const hashes = excepted.map(({ header }) => sessionIdHash(header.id))
  const alike = (turns) => byTurn(turns.filter((turn) => !hashes.includes(turn.sessionIdHash)))
  assert.deepEqual(alike(scanned), alike(lab.records('turn-summary')))

  const sessions = new Map(lab.sessions().map((one) => [sessionIdHash(one.header.id), one]))
  for (const turn of scanned) {
    const { header, rows } = sessions.get(turn.sessionIdHash)
    const title = rows.findLast(({ type }) => type === 'session/title')?.data.title ?? null
    assert.deepEqual([turn.sessionId, turn.project, turn.title], [header.id, header.cwd, title])
    for (const { sessionIdHash = turn.sessionIdHash, callSeq, command } of turn.checks) {
      const given = sessions.get(sessionIdHash).rows.find(({ seq }) => seq === callSeq)
        .data.arguments
      assert.equal(command, (typeof given === 'string' ? JSON.parse(given) : given).command)
    }
  }
}

/** The last summary of each turn, less what depends on a key, a work tree or the time of disposal. */
function byTurn(summaries) {
  const comparable = (summary) => ({
    turnEndSeq: summary.turnEndSeq,
    endedAt: summary.turnEndSeq && summary.endedAt,
    outcome: summary.outcome,
    receiptHash: summary.receiptHash,
    tools: summary.tools,
    edits: summary.edits,
    openSubagents: summary.openSubagents,
    flags: summary.flags,
    checks: summary.checks.map(
      ({
        invocationHash,
        rerunHash,
        suiteHash,
        commandHash,
        variableHashes,
        covers,
        command,
        treeHash,
        filesHash,
        workTree,
        finishedAt,
        ...rest
      }) =>
        // A stored log has a job's output, and so its counts, only if the agent read it.
        rest.basis === 'job' ? { ...rest, counts: undefined } : rest,
    ),
  })
  return new Map(summaries.map((one) => [`${one.sessionIdHash} ${one.turn}`, comparable(one)]))
}
