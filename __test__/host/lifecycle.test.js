// Turns that are interrupted, resumed, forked, pruned or caught by a reload.

import assert from 'node:assert/strict'
import { bash, together } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { failed, passed, refused, running, unclear } from './expected.js'
import { FAIL, HELD, holding, PASS } from './project.js'
import { scenarios } from './scenario.js'

const CONTEXT_OVERFLOW = {
  error: { status: 400, message: "This model's maximum context length is 1000 tokens." },
}

const passingTurn = { tools: { succeeded: 1 }, signals: ['test succeeded'], checks: [passed(1)] }
const failingTurn = {
  tools: { failed: 1 },
  signals: ['test failed'],
  checks: [failed(1)],
  flags: ['failed'],
}
const cutOffTurn = {
  outcome: 'cut-off',
  tools: { succeeded: 1, unresolved: 1 },
  checks: [passed(1), running(2)],
  flags: ['cut-off', 'unresolved'],
}
const NO_DISPOSAL = 'the plugin was given no chance to close the turn'

const signalledWhileTesting = (signal) => async (lab) => {
  const dsh = lab.headless([bash(PASS), bash(HELD)])
  await holding(lab)
  await dsh.stop(signal)
}

/** Rewrites the user's patch and waits for the ledger to show the reload. */
async function reload(lab, row, kind, count) {
  let polls = 0
  await until(`${kind} record ${count}`, () => {
    // DSH starts the turn before it watches the file, so the first write can go unnoticed.
    if (polls++ % 40 === 0) lab.patch([{ id: 'dsh-receipts', ...row }])
    return lab.records(kind).length >= count
  })
}

/** One turn on a web profile of its own. The headless profile does not watch its patch file. */
const onTheWeb = (steps) => ({
  profile: 'web',
  async play(lab) {
    const web = await lab.web()
    const session = await web.createSession()
    await web.prompt(session, steps(lab))
    await web.turnEnded(session, 1)
    await web.stop()
  },
})

const lifeRecords = (lab) =>
  lab.records().flatMap(({ kind }) => (kind === 'open' || kind === 'close' ? kind : []))

scenarios({
  SIGINT: { play: signalledWhileTesting('SIGINT'), exits: [130], turns: [cutOffTurn] },

  SIGTERM: { play: signalledWhileTesting('SIGTERM'), turns: [cutOffTurn] },

  'SIGINT while the model streams': {
    async play(lab) {
      const dsh = lab.headless([{ text: 'All tests', finish: 'never' }])
      await until('the request', () => lab.model.requests.length > 0)
      await dsh.stop('SIGINT')
    },
    exits: [130],
    turns: [{ outcome: 'cut-off', flags: ['cut-off'] }],
  },

  SIGHUP: {
    play: signalledWhileTesting('SIGHUP'),
    exits: ['SIGHUP'],
    turns: [],
    scanned: { why: NO_DISPOSAL, turns: [cutOffTurn] },
  },

  SIGKILL: {
    play: signalledWhileTesting('SIGKILL'),
    exits: ['SIGKILL'],
    turns: [],
    scanned: { why: NO_DISPOSAL, turns: [cutOffTurn] },
    also: { 'shows the crash': (lab) => assert.deepEqual(lifeRecords(lab), ['open']) },
  },

  'SIGKILL, then the session is resumed': {
    async play(lab) {
      const killed = lab.headless([bash(HELD)])
      await holding(lab)
      await killed.stop('SIGKILL')
      await lab.resume(lab.sessions()[0].header.id, [bash(PASS)]).ended
    },
    exits: ['SIGKILL', 0],
    turns: [{ ...passingTurn, turn: 2, checks: [passed(2)] }],
    scanned: {
      why: 'DSH closes the killed turn in its log without telling plugins',
      turns: [
        { outcome: 'interrupted', checks: [running(1)], flags: ['cut-off', 'unresolved'] },
        { turn: 2, checks: [passed(2)] },
      ],
    },
    also: {
      'continues the chain': (lab) => assert.deepEqual(lifeRecords(lab), ['open', 'open', 'close']),
    },
  },

  'the user cancels a turn, then forks the session': {
    async drive(lab, web, sessionId) {
      await web.prompt(sessionId, [bash(HELD)])
      await holding(lab)
      await web.call('session/cancel', { sessionId })
      await web.turnEnded(sessionId, 1)

      const fork = await web.call('session/fork', { sessionId })
      await web.prompt(fork.sessionId, [bash(FAIL)])
      await web.turnEnded(fork.sessionId, 2)
    },
    turns: [
      {
        outcome: 'aborted',
        tools: { failed: 1 },
        signals: ['test failed'],
        checks: [unclear(1, 'cancelled')],
        flags: ['inconclusive'],
      },
      { ...failingTurn, session: 1, turn: 2, checks: [failed(2)] },
    ],
  },

  'the user cancels a batch before its second call': {
    async drive(lab, web, sessionId) {
      await web.prompt(sessionId, [together(bash(HELD), bash(PASS))])
      await holding(lab)
      await web.call('session/cancel', { sessionId })
      await web.turnEnded(sessionId, 1)
    },
    turns: [
      {
        outcome: 'aborted',
        tools: { failed: 2 },
        signals: ['test failed', 'test failed'],
        checks: [unclear(1, 'cancelled'), refused(2)],
        flags: ['inconclusive'],
      },
    ],
  },

  'two DSH processes share a home, and one runs a whole turn inside that of the other': {
    async play(lab) {
      const inner = () => lab.headless([bash(FAIL)]).ended
      await lab.headless([bash(PASS), inner]).ended
    },
    exits: [0, 0],
    turns: [passingTurn, { ...failingTurn, session: 1 }],
    also: {
      'keeps one chain': (lab) => {
        assert.deepEqual(lifeRecords(lab), ['open', 'open', 'close', 'close'])
      },
    },
  },

  'results are pruned, in their own turn and in a later one': {
    async drive(_, web, session) {
      await web.prompt(session, [bash(`seq 5000; ${FAIL}`)])
      await web.turnEnded(session, 1)
      await web.prompt(session, [bash(`seq 5000; ${PASS}`), CONTEXT_OVERFLOW])
      await web.turnEnded(session, 2)
    },
    turns: [failingTurn, { ...passingTurn, turn: 2, checks: [passed(2)] }],
    also: {
      'records both pruned copies': (lab) => {
        const results = lab.records().filter(({ eventType }) => eventType === 'tool/result')
        assert.equal(results.length, 4)
      },
    },
  },

  'the config is reloaded in mid-turn': {
    ...onTheWeb((lab) => [
      bash(FAIL),
      () => reload(lab, { config: { evidence: { hashing: 'plain' } } }, 'open', 2),
      bash(PASS),
    ]),
    turns: [
      {
        tools: { succeeded: 1, failed: 1 },
        signals: ['test failed', 'test succeeded'],
        checks: [failed(1), passed(2)],
        flags: ['failed'],
      },
    ],
    also: {
      'applies the new config': (lab) => {
        assert.deepEqual(lifeRecords(lab), ['open', 'close', 'open', 'close'])
        const schemes = lab.records('tool-result').map((it) => it.argumentsHash.split(':')[0])
        assert.deepEqual(schemes, ['hmac-sha256', 'sha256'])
      },
      'shows only the summary that replaced the cut-off one': async (lab) => {
        const outcomes = lab.records('turn-summary').map(({ outcome }) => outcome)
        assert.deepEqual(outcomes, ['cut-off', 'completed'])
        assert.equal(JSON.parse(await lab.cli('log', '--json').output()).outcome, 'completed')
      },
    },
  },

  'tests fail while the plugin is switched off in mid-turn': {
    ...onTheWeb((lab) => [
      () => reload(lab, { disabled: true }, 'close', 1),
      bash(FAIL),
      () => reload(lab, { disabled: false }, 'open', 2),
    ]),
    turns: [failingTurn],
    also: {
      'does not backfill the ledger': (lab) => assert.deepEqual(lab.records('tool-result'), []),
    },
  },
})
