// Plays each row of a scenario table once on the real host, and holds it to the same tests.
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
//   alone     why it needs a DSH of its own, although it has only `steps` and `turns`
//
// The rows with only `steps` and `turns` share one DSH, where each is a session in its own folder.
// There a function of `steps` is given only the lab's `model`, and its own `workspace` and `sessions`.

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { after, before, describe, it } from 'node:test'
import { writeFiles } from '../rig/files.js'
import { Lab } from '../rig/lab.js'
import { CHECKOUT } from '../rig/tarball.js'
import { sessionIdHash } from '../support/reference.js'
import { expand } from './expected.js'
import { PROJECT } from './project.js'
import { scan, storedSessionTests } from './stored.js'

export function scenarios(table) {
  const sharing = []
  for (const [name, scenario] of Object.entries(table)) {
    const isPlain = Object.keys(scenario).every((key) => key === 'steps' || key === 'turns')
    if (isPlain) sharing.push([name, scenario])
    else describe(name, () => defineAlone(scenario))
  }
  if (sharing.length > 0) describe('in one DSH', () => defineTogether(sharing))
}

function defineAlone(scenario) {
  const { profile = 'headless', env, patch, also = {} } = scenario
  let lab
  before(async () => {
    lab = await Lab.open({ files: PROJECT, env })
    await lab.install(profile)
    if (patch) lab.patch(patch)
    await play(lab, scenario)
  })
  after(() => lab.close())

  homeTests(() => lab, scenario)
  turnTests(() => ({ lab, sessions: lab.sessions(), others: [] }), scenario)
  for (const [name, test] of Object.entries(also)) it(name, () => test(lab))
}

function defineTogether(rows) {
  let lab
  const folderOf = (index) => join(lab.workspace, String(index))
  const played = (index) => {
    const { sessions, others = [] } = Object.groupBy(lab.sessions(), ({ header }) =>
      header.cwd === folderOf(index) ? 'sessions' : 'others',
    )
    return { lab, sessions, others }
  }
  before(async () => {
    lab = await Lab.open()
    await lab.install('web')
    const web = await lab.web()
    for (const [index, [, { steps }]] of rows.entries()) {
      const workspace = folderOf(index)
      const own = { workspace, model: lab.model, sessions: () => played(index).sessions }
      writeFiles(workspace, PROJECT)
      const session = await web.createSession({ cwd: workspace })
      await web.prompt(session, script(own, steps))
      await web.turnEnded(session, 1)
    }
    await web.stop()
  })
  after(() => lab.close())

  homeTests(() => lab, {})
  for (const [index, [name, scenario]] of rows.entries()) {
    describe(name, () => turnTests(() => played(index), scenario))
  }
}

/** What must hold for a whole home, whichever sessions it has. */
function homeTests(getLab, { exits = [0], stderr = /^$/, scanned }) {
  it('leaves the host undisturbed', async () => {
    const lab = getLab()
    const endings = await Promise.all(lab.hosts.map((dsh) => dsh.ended))
    const printed = endings.map(({ stdout, stderr }) => stdout + stderr).join('')
    assert.deepEqual(
      endings.map(({ exit }) => exit),
      exits,
      printed,
    )
    assert.match(endings.map(({ stderr }) => stderr).join(''), stderr)
    // DSH tells the model where it is installed, which is inside this checkout.
    const seen = JSON.stringify([printed, lab.model.requests, lab.sessions()]).replaceAll(
      CHECKOUT,
      '',
    )
    assert.equal(seen.match(/.{0,80}(receipt|ledger|sha256:).{0,80}/i)?.[0], undefined)
  })

  it('leaves a ledger that verifies and agrees with the stored sessions', async () => {
    const lab = getLab()
    const verified = JSON.parse(await lab.cli('verify', '--json').output())
    assert.equal(verified.status, 'intact')
    assert.equal(verified.records, lab.records().length)
    assert.deepEqual(lab.records('gap'), [])
    await lab.cli('audit').output()
  })

  storedSessionTests(getLab, !scanned)
}

/** What must be recorded of one row. `played` gives its sessions, and those of the other rows. */
function turnTests(played, { turns, scanned }) {
  it('writes the v1 rows', () => {
    const { lab, sessions, others } = played()
    const expected = turns.flatMap((turn) => expand(sessions, turn).receipt ?? [])
    const actual = inTableOrder(sessions, others, lab.receipts())
    assert.deepEqual(actual, expected)
    assert.equal(JSON.stringify(actual), JSON.stringify(expected), 'the keys are out of order')
  })

  it('seals the turn summaries', () => {
    const { lab, sessions, others } = played()
    const latest = new Map(
      lab.records('turn-summary').map((record) => [record.sessionIdHash + record.turn, record]),
    )
    assert.deepEqual(
      inTableOrder(sessions, others, [...latest.values()]).map(comparable),
      turns.map((turn) => expand(sessions, turn).summary),
    )
  })

  it(scanned ? `scans differently: ${scanned.why}` : 'scans to the same checks', async () => {
    const { lab, sessions, others } = played()
    const findings = ({ sessionIdHash, turn, outcome, edits, checks, flags }) => {
      return { sessionIdHash, turn, outcome, edits, checks, flags }
    }
    assert.deepEqual(
      inTableOrder(sessions, others, await scan(lab))
        .map(comparable)
        .map(findings),
      (scanned?.turns ?? turns).map((turn) => findings(expand(sessions, turn).summary)),
    )
  })
}

function play(lab, { play, steps }) {
  return play ? play(lab) : lab.headless(script(lab, steps)).ended
}

function script(lab, steps) {
  return typeof steps === 'function' ? steps(lab) : steps
}

function inTableOrder(sessions, others, rows) {
  const foreign = others.map(({ header }) => sessionIdHash(header.id))
  const order = sessions.map(({ header }) => sessionIdHash(header.id))
  const position = (row) => order.indexOf(row.sessionIdHash)
  return rows
    .filter((row) => !foreign.includes(row.sessionIdHash))
    .sort((a, b) => position(a) - position(b) || a.turn - b.turn)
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
