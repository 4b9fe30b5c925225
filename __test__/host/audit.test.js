// What only `audit` and `scan` need of the real DSH: other modes, rougher crashes and a hand-over.

import assert from 'node:assert/strict'
import { cpSync, readdirSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { describe, it } from 'node:test'
import { bash, delegate, delegateAndWait } from '../rig/steps.js'
import { blocks } from '../support/docs.js'
import { sessionIdHash } from '../support/reference.js'
import { DEEP_SUBAGENTS, FAIL, HELD, holding, openLab, PASS, played } from './project.js'
import { audit, scan, storedSessionTests } from './stored.js'

describe('one ledger holds sessions with keyed and with plain digests', () => {
  const getLab = played(async (lab) => {
    for (const hashing of ['keyed', 'keyed', 'plain']) {
      lab.patch([{ id: 'dsh-receipts', config: { evidence: { hashing } } }])
      await lab.headless([bash(`${FAIL} 2>&1 | tail -n 30`)]).output()
    }
  })
  storedSessionTests(getLab)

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
    assert.equal(shown.split(`${FAIL} 2>&1 | tail -n 30`).length - 1, 3, shown)
  })

  it('lists a deleted session apart', async () => {
    const lab = getLab()
    rmSync(dirname(lab.sessions()[0].path), { recursive: true })
    const { sessions, absent } = await audit(lab, 0)
    assert.deepEqual([sessions.length, absent.length], [2, 1])
  })
})

describe('SIGKILL while a subagent works, then a resume', () => {
  const getLab = played(async (lab) => {
    const killed = lab.headless([
      delegate(lab, [bash(FAIL), bash(HELD)]),
      { text: 'Waiting', finish: 'never' },
    ])
    await holding(lab)
    await killed.stop('SIGKILL')
    await lab.resume(lab.sessions()[0].header.id, [bash(PASS)]).output()
  })
  storedSessionTests(getLab, () => getLab().sessions())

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
  lab.patch(DEEP_SUBAGENTS)
  const child = [delegateAndWait(lab, [bash(FAIL)]), bash(PASS)]
  await lab.headless(delegateAndWait(lab, child)).output()
  await lab.headless([bash(PASS)]).output()
  const ids = lab.sessions().map(({ header }) => header.id)
  assert.equal(ids.length, 4)

  const [pack, review, prove] = blocks('audit.md', 'Hand a session to a reviewer')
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
  const getLab = played((lab) => {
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
