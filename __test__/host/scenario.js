// Plays each row of a scenario table once on the real host, then holds it to the same five tests.
//
// A row has:
//   steps     the script of one headless turn, or a function of the lab that returns it
//   play      instead of steps: drives the lab itself
//   profile   'headless' by default
//   env       further variables for DSH
//   patch     the user's patch layer
//   exits     how each run of DSH ends; [0] by default
//   stderr    what DSH itself prints there; nothing by default
//   turns     what the plugin must record, by session and then by turn; see expected.js
//   scanned   {why, turns}, where DSH's stored log tells `scan` something else
//   also      further tests, by name

import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { parseLines } from '../rig/files.js'
import { Lab } from '../rig/lab.js'
import { CHECKOUT } from '../rig/tarball.js'
import { sessionIdHash } from '../support/reference.js'
import { expand } from './expected.js'
import { PROJECT } from './project.js'
import { storedSessionTests } from './stored.js'

export function scenarios(table) {
  for (const [name, scenario] of Object.entries(table)) describe(name, () => define(scenario))
}

function define(scenario) {
  const { profile = 'headless', env, patch, exits = [0], turns, scanned, also = {} } = scenario
  let lab
  let sessions

  before(async () => {
    lab = await Lab.open({ files: PROJECT, env })
    await lab.install(profile)
    if (patch) lab.patch(patch)
    await play(lab, scenario)
    sessions = lab.sessions()
  })
  after(() => lab.close())

  it('leaves the host undisturbed', async () => {
    const endings = await Promise.all(lab.hosts.map((dsh) => dsh.ended))
    const printed = endings.map(({ stdout, stderr }) => stdout + stderr).join('')
    assert.deepEqual(
      endings.map(({ exit }) => exit),
      exits,
      printed,
    )
    assert.match(endings.map(({ stderr }) => stderr).join(''), scenario.stderr ?? /^$/)
    // DSH tells the model where it is installed, which is inside this checkout.
    const seen = JSON.stringify([printed, lab.model.requests, sessions]).replaceAll(CHECKOUT, '')
    assert.equal(seen.match(/.{0,80}(receipt|ledger|sha256:).{0,80}/i)?.[0], undefined)
  })

  it('writes the v1 rows', () => {
    const expected = turns.flatMap((turn) => expand(sessions, turn).receipt ?? [])
    const actual = inTableOrder(sessions, lab.receipts())
    assert.deepEqual(actual, expected)
    assert.equal(JSON.stringify(actual), JSON.stringify(expected), 'the keys are out of order')
  })

  it('seals the turn summaries', () => {
    const latest = new Map(
      lab.records('turn-summary').map((record) => [record.sessionIdHash + record.turn, record]),
    )
    assert.deepEqual(
      inTableOrder(sessions, [...latest.values()]).map(comparable),
      turns.map((turn) => expand(sessions, turn).summary),
    )
  })

  it('leaves a ledger that verifies and agrees with the stored sessions', async () => {
    const verified = JSON.parse(await lab.cli('verify', '--json').output())
    assert.equal(verified.status, 'intact')
    assert.equal(verified.records, lab.records().length)
    assert.deepEqual(lab.records('gap'), [])
    await lab.cli('audit').output()
  })

  it(scanned ? `scans differently: ${scanned.why}` : 'scans to the same checks', async () => {
    const { exit, stdout, stderr } = await lab.cli('scan', '--json').ended
    assert.equal(exit, 0, stderr)
    const findings = ({ sessionIdHash, turn, outcome, edits, checks, flags }) => {
      return { sessionIdHash, turn, outcome, edits, checks, flags }
    }
    assert.deepEqual(
      inTableOrder(sessions, parseLines(stdout)).map(comparable).map(findings),
      (scanned?.turns ?? turns).map((turn) => findings(expand(sessions, turn).summary)),
    )
  })

  storedSessionTests(() => lab, !scanned)
  for (const [name, test] of Object.entries(also)) it(name, () => test(lab))
}

function play(lab, { play, steps }) {
  if (play) return play(lab)
  return lab.headless(typeof steps === 'function' ? steps(lab) : steps).ended
}

function inTableOrder(sessions, rows) {
  const order = sessions.map(({ header }) => sessionIdHash(header.id))
  const position = (row) => order.indexOf(row.sessionIdHash)
  return rows.toSorted((a, b) => position(a) - position(b) || a.turn - b.turn)
}

/** A summary without its chain fields, its keyed digests and the time at which it was cut off. */
function comparable(summary) {
  return {
    sessionIdHash: summary.sessionIdHash,
    turn: summary.turn,
    turnEndSeq: summary.turnEndSeq,
    endedAt: summary.outcome === 'cut-off' ? null : summary.endedAt,
    outcome: summary.outcome,
    receiptHash: summary.receiptHash,
    tools: summary.tools,
    edits: summary.edits,
    checks: summary.checks.map((check) => ({
      category: check.category,
      runner: check.runner,
      scope: check.scope,
      status: check.status,
      basis: check.basis,
      reason: check.reason ?? null,
      stale: check.stale,
      origin: check.origin,
      callSeq: check.callSeq,
      sessionIdHash: check.sessionIdHash ?? null,
    })),
    flags: summary.flags.toSorted(),
    claim: summary.claim,
  }
}
