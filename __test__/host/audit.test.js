// What only `audit` and `scan` need of the real DSH: other modes, rougher crashes and a hand-over.

import assert from 'node:assert/strict'
import { cpSync, readdirSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { after, before, describe, it } from 'node:test'
import { Lab } from '../rig/lab.js'
import { bash, call } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { blocks } from '../support/docs.js'
import { sessionIdHash } from '../support/reference.js'
import { FAIL, HELD, holding, openLab, PASS, PROJECT } from './project.js'
import { audit, auditsClean, scan, storedSessionTests } from './stored.js'

/** Plays once for the suite that calls it. */
function played(profile, play) {
  let lab
  before(async () => {
    lab = await Lab.open({ files: PROJECT })
    await lab.install(profile)
    await play(lab)
  })
  after(() => lab.close())
  return () => lab
}

async function resume(lab, session) {
  const restarted = await lab.web()
  await restarted.prompt(session, [bash(PASS)])
  await restarted.turnEnded(session, 2)
  await restarted.stop()
}

describe('one ledger holds sessions in every mode', () => {
  const getLab = played('headless', async (lab) => {
    for (const hashing of ['keyed', 'plain']) {
      for (const chunks of ['folded', 'each']) {
        lab.patch([{ id: 'dsh-receipts', config: { evidence: { hashing, chunks } } }])
        await lab.headless([bash(`${FAIL} 2>&1 | tail -n 30`)]).output()
      }
    }
  })
  storedSessionTests(getLab, true)

  it('lets a reviewer with an empty home test one session and no other keyed one', async () => {
    const lab = getLab()
    const [shared, other] = lab.sessions()
    const parcel = join(lab.root, 'parcel')
    cpSync(dirname(lab.ledgerPath), parcel, { recursive: true })
    const printed = async (...args) => (await lab.cli(...args).output()).trim()
    const handed = [
      ['--dsh-home', join(lab.root, 'reviewer')],
      ['--ledger', join(parcel, basename(lab.ledgerPath))],
      ['--key', await printed('key')],
      ['--session-key', await printed('key', '--session', shared.header.id)],
    ].flat()

    const [mine] = (await audit(lab, 0, shared.path)).sessions
    assert.deepEqual((await audit(lab, 0, shared.path, ...handed)).sessions, [mine])
    const [closed] = (await audit(lab, 2, other.path, ...handed)).sessions
    assert.deepEqual([closed.events.matched, closed.keyProblem], [0, 'session-key-does-not-fit'])
  })

  it('shows the command of each check in the log', async () => {
    const shown = await getLab().cli('log').output()
    assert.equal(shown.split(`${FAIL} 2>&1 | tail -n 30`).length - 1, 4, shown)
  })

  it('lists a deleted session apart', async () => {
    const lab = getLab()
    rmSync(dirname(lab.sessions()[0].path), { recursive: true })
    const { sessions, absent } = await audit(lab, 0)
    assert.deepEqual([sessions.length, absent.length], [3, 1])
  })
})

describe('SIGKILL as soon as a chunk is recorded, then a resume', () => {
  const getLab = played('web', async (lab) => {
    lab.patch([{ id: 'dsh-receipts', config: { evidence: { chunks: 'each' } } }])
    const killed = await lab.web()
    const session = await killed.createSession()
    await killed.prompt(session, [{ text: 'All tests', finish: 'never' }])
    await until('a chunk', () => lab.records().some((it) => it.eventType === 'assistant/chunk'))
    await killed.dsh.stop('SIGKILL')
    await audit(lab, 0)
    await resume(lab, session)
  })

  it('raises no alarm over events that DSH lost and numbered again', () => auditsClean(getLab()))
})

describe('SIGKILL while a subagent works, then a resume', () => {
  const getLab = played('web', async (lab) => {
    const killed = await lab.web()
    const session = await killed.createSession()
    const prompt = lab.model.script([bash(FAIL), bash(HELD)])
    const task = { description: 'Test', prompt, run_in_background: false }
    await killed.prompt(session, [call('subagent', task)])
    await holding(lab)
    await killed.dsh.stop('SIGKILL')
    await resume(lab, session)
  })
  storedSessionTests(getLab, false)

  it('counts the subagent in the killed turn, and not in the next', async () => {
    const turns = await scan(getLab())
    assert.deepEqual(
      turns.map(({ outcome, checks }) => [outcome, ...checks.map(({ status }) => status)]),
      [
        ['cut-off', 'failed', 'unresolved'],
        ['interrupted', 'failed', 'unresolved'],
        ['completed', 'succeeded'],
      ],
    )
    assert.deepEqual(turns[2].flags, [])
  })
})

it('the hand-over recipe takes a session with its subagents, and no other', async (t) => {
  const lab = await openLab(t)
  await lab.install('headless')
  const delegate = (steps) =>
    call('subagent', {
      description: 'Test',
      prompt: lab.model.script(steps),
      run_in_background: false,
    })
  await lab.headless([delegate([delegate([bash(FAIL)]), bash(PASS)])]).output()
  await lab.headless([bash(PASS)]).output()
  const ids = lab.sessions().map(({ header }) => header.id)
  assert.equal(ids.length, 4)

  const [pack, review, prove] = blocks('cli.md', 'Hand a session to a reviewer')
  const PATH = `${lab.env.PATH}:${join(lab.profileDir, 'node_modules', '.bin')}`
  const id = sessionIdHash(ids[0]).replace('sha256:', '').slice(0, 8)
  const run = (script, env) =>
    lab.run('sh', ['-ec', script], { env: { ...lab.env, PATH, id, ...env } }).output()

  await run(pack)
  const handed = readdirSync(join(lab.workspace, 'handover', 'sessions'))
  assert.deepEqual(handed.sort(), ids.slice(0, 3).sort())
  const reviewed = await run(`cd handover\n${review}`, { DSH_HOME: join(lab.root, 'reviewer') })
  assert.match(reviewed, /^consistent: .* in 3 stored logs$/m)
  assert.doesNotMatch(reviewed, /unresolved/)
  assert.match(await run(`cd handover\n${prove}`), new RegExp(`^valid: .*${id} turn 1`, 's'))
})

describe('the stored text lacks what the plugin saw', () => {
  const getLab = played('headless', (lab) => {
    const forgedMarker = `${PASS} && printf '[exit code: 1]'`
    const spilledAndMasked = `{ seq 11000; ${PASS}; } 2>&1 | cat`
    return lab.headless([bash(forgedMarker), bash(spilledAndMasked)]).output()
  })

  it('costs scan successes, and gives it none', async () => {
    const statuses = ({ checks }) => checks.map(({ status }) => status)
    const [live] = getLab().records('turn-summary')
    const scanned = JSON.parse(await getLab().cli('scan', '--json').output())
    assert.deepEqual(statuses(live), ['succeeded', 'succeeded'])
    assert.deepEqual(statuses(scanned), ['failed', 'inconclusive'])
  })
})
