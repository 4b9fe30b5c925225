// Plays each row of a scenario table once on the real host, and holds it to the same tests.
//
// A row has:
//   steps     the script of one turn, or a function of the row's lab that returns it
//   drive     instead of steps: (lab, web, sessionId) plays any number of turns on the web profile
//   setup     a shell script that runs in the workspace first
//   preset    the web profile's agent preset, such as 'minimal'
//   bundles   optional bundles of DSH to turn on
//   host      a release of hosts.js; the main host by default
//   turns     what the plugin must record, by session and then by turn; see expected.js
//   scanned   {why, turns}, where DSH's stored log tells `scan` something else
//   also      further tests, by name, which are given the row's lab
//   skip      why the row cannot run on this machine
//
// Such rows share one DSH for each host and set of bundles, since a boot costs more than most rows.
// Each is a session in its own folder, and its lab is a `RowLab`, which shows only its own sessions.
//
// Any of these gives a row a whole `Lab`, on which its `steps` are a headless run:
//   play      instead of steps: drives the lab itself
//   profile   'headless' by default
//   env       further variables for DSH
//   patch     the user's patch layer
//   exits     how each run of DSH ends; [0] by default
//   stderr    what DSH itself prints there; nothing by default
//   alone     why it needs a DSH of its own, if no other key says so

import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { Lab } from '../rig/lab.js'
import { RowLab } from '../rig/row-lab.js'
import { CHECKOUT } from '../rig/tarball.js'
import { sessionIdHash } from '../support/reference.js'
import { expand } from './expected.js'
import { PROJECT } from './project.js'
import { scan, storedSessionTests } from './stored.js'

/** Node prints this once when DSH runs a program of the model's. */
const NODE_WARNING = /\(node:\d+\) ExperimentalWarning: stripTypeScriptTypes .*\n\(Use .*\n/

const OWN_DSH = ['play', 'profile', 'env', 'patch', 'exits', 'stderr', 'alone']

export function scenarios(table) {
  const { alone = [], ...shared } = Object.groupBy(Object.entries(table), ([, scenario]) => {
    if (OWN_DSH.some((key) => key in scenario)) return 'alone'
    return ['in one DSH', scenario.host?.version, ...(scenario.bundles ?? [])]
      .filter(Boolean)
      .join(' ')
  })
  for (const [name, rows] of Object.entries(shared)) describe(name, () => defineTogether(rows))
  for (const [name, scenario] of alone) {
    describe(name, { skip: scenario.skip }, () => defineAlone(scenario))
  }
}

function defineAlone(scenario) {
  const { profile = 'headless', host, env, patch, bundles = [], setup, play, steps } = scenario
  let lab
  before(async () => {
    lab = await Lab.open({ files: PROJECT, env, host })
    await lab.install(profile)
    lab.enableBundles(bundles)
    if (patch) lab.patch(patch)
    if (setup) await lab.run('bash', ['-ec', setup]).output()
    await (play ? play(lab) : lab.headless(script(lab, steps)).ended)
  })
  after(() => lab.close())

  homeTests(
    () => lab,
    scenario,
    () => (scenario.scanned ? lab.sessions() : []),
  )
  rowTests(
    () => lab,
    () => lab,
    scenario,
  )
}

function defineTogether(rows) {
  const [[, { host, bundles = [] }]] = rows
  let lab
  /** The lab of each row that was played, or the error that stopped it. */
  const played = new Map()
  before(async () => {
    lab = await Lab.open({ host })
    await lab.install('web')
    lab.enableBundles(bundles)
    const web = await lab.web()
    for (const [index, [, scenario]] of rows.entries()) {
      if (scenario.skip) continue
      const row = new RowLab(lab, String(index), PROJECT)
      played.set(scenario, row)
      await driveRow(row, web, scenario).catch((error) => played.set(scenario, error))
    }
    await web.stop()
  })
  after(() => lab.close())

  const labOf = (scenario) => {
    if (played.get(scenario) instanceof Error) throw played.get(scenario)
    return played.get(scenario)
  }
  const scannedOtherwise = () =>
    [...played.keys()].filter(({ scanned }) => scanned).flatMap((it) => labOf(it).sessions())
  homeTests(() => lab, {}, scannedOtherwise)
  for (const [name, scenario] of rows) {
    describe(name, { skip: scenario.skip }, () =>
      rowTests(
        () => lab,
        () => labOf(scenario),
        scenario,
      ),
    )
  }
}

async function driveRow(row, web, { setup, preset, drive, steps }) {
  if (setup) await row.run('bash', ['-ec', setup]).output()
  const session = await web.createSession({ cwd: row.workspace, agentPreset: preset })
  if (drive) return drive(row, web, session)
  await web.prompt(session, script(row, steps))
  await web.turnEnded(session, 1)
}

/** What must hold for a whole home, whichever sessions it has. */
function homeTests(getLab, { exits = [0], stderr = /^$/ }, scannedOtherwise) {
  it('leaves the host undisturbed', async () => {
    const lab = getLab()
    const endings = await Promise.all(lab.hosts.map((dsh) => dsh.ended))
    const printed = endings.map(({ stdout, stderr }) => stdout + stderr).join('')
    assert.deepEqual(
      endings.map(({ exit }) => exit),
      exits,
      printed,
    )
    assert.match(endings.map(({ stderr }) => stderr.replace(NODE_WARNING, '')).join(''), stderr)
    // DSH tells the model where it is installed, which is inside this checkout.
    const seen = JSON.stringify([printed, lab.model.requests, lab.sessions()]).replaceAll(
      CHECKOUT,
      '',
    )
    assert.equal(seen.match(/.{0,80}(receipt|ledger|sha256:).{0,80}/i)?.[0], undefined)
  })

  it('uploads neither the log nor the list of plugins with a request', () => {
    const fields = getLab().model.requests.flatMap(Object.keys)
    assert.deepEqual(
      fields.filter((field) => field.startsWith('dsh_')),
      [],
    )
  })

  it('leaves a ledger that verifies and has no gap', async () => {
    const lab = getLab()
    const verified = JSON.parse(await lab.cli('verify', '--json').output())
    assert.equal(verified.status, 'intact')
    assert.equal(verified.records, lab.records().length)
    assert.deepEqual(lab.records('gap'), [])
  })

  storedSessionTests(getLab, scannedOtherwise)
}

/** What must be recorded of one row. Its own lab is the whole one if it has a DSH to itself. */
function rowTests(getWhole, getOwn, { turns, scanned, also = {} }) {
  /** The rows that are of no other row's sessions, as the table lists them. */
  const inTableOrder = (rows) => {
    const hashes = (lab) => lab.sessions().map(({ header }) => sessionIdHash(header.id))
    const order = hashes(getOwn())
    const foreign = hashes(getWhole()).filter((hash) => !order.includes(hash))
    const position = (row) => order.indexOf(row.sessionIdHash)
    return rows
      .filter((row) => !foreign.includes(row.sessionIdHash))
      .sort((a, b) => position(a) - position(b) || a.turn - b.turn)
  }
  const expanded = (table) => {
    const sessions = getOwn().sessions()
    return table.map((turn) => expand(sessions, turn))
  }

  it('writes the v1 rows', () => {
    const expected = expanded(turns).flatMap(({ receipt }) => receipt ?? [])
    const actual = inTableOrder(getWhole().receipts())
    assert.deepEqual(actual, expected)
    assert.equal(JSON.stringify(actual), JSON.stringify(expected), 'the keys are out of order')
  })

  it('seals the turn summaries', () => {
    const summaries = getWhole().records('turn-summary')
    const latest = new Map(summaries.map((record) => [record.sessionIdHash + record.turn, record]))
    assert.deepEqual(
      inTableOrder([...latest.values()]).map(comparable),
      expanded(turns).map(({ summary }) => summary),
    )
  })

  it(scanned ? `scans differently: ${scanned.why}` : 'scans to the same checks', async () => {
    const findings = ({ sessionIdHash, turn, outcome, edits, checks, flags }) => {
      return { sessionIdHash, turn, outcome, edits, checks, flags }
    }
    assert.deepEqual(
      inTableOrder(await scan(getWhole()))
        .map(comparable)
        .map(findings),
      expanded(scanned?.turns ?? turns).map(({ summary }) => findings(summary)),
    )
  })

  for (const [name, test] of Object.entries(also)) it(name, () => test(getOwn()))
}

function script(lab, steps) {
  return typeof steps === 'function' ? steps(lab) : steps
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
