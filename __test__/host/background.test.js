// Work that goes on beside a turn or after it: background jobs and subagents.

import {
  awaitJob,
  bash,
  call,
  delegate,
  delegateAndWait,
  job,
  lazily,
  onJob,
  subagentsSettled,
  write,
} from '../rig/steps.js'
import { check, failed, passed, running, unclear } from './expected.js'
import { DEEP_SUBAGENTS, FAIL, HELD, holding, logged, PASS, release } from './project.js'
import { scenarios } from './scenario.js'

const jobFailed = (call) => check(call, 'failed', 'job')

const failingChild = {
  session: 1,
  tools: { failed: 1 },
  signals: ['test failed'],
  checks: [failed(1)],
  flags: ['failed'],
}

/** One web turn that leaves `HELD` running. Its failure then wakes the session for a second one. */
const outlivingTheTurn = (steps) => async (lab, web, session) => {
  await web.prompt(session, [...steps(lab), () => holding(lab)])
  await web.turnEnded(session, 1)
  release(lab)
  await web.turnEnded(session, 2)
}

scenarios({
  'the agent waits for a job that fails and one that passes': {
    steps: (lab) => [
      job(HELD),
      onJob('job_output', 1),
      () => release(lab),
      awaitJob(1),
      job(PASS),
      awaitJob(2),
    ],
    turns: [
      {
        tools: { succeeded: 5 },
        signals: ['test unresolved', 'test unresolved'],
        checks: [jobFailed(1), check(4, 'succeeded', 'job')],
        flags: ['failed'],
      },
    ],
  },

  'one job fails with only a notice, one is killed and one still runs': {
    steps: (lab) => [
      job(FAIL),
      () => logged(lab, /job bash-\w+ .* finished/),
      job(HELD),
      onJob('job_kill', 2),
      job(`${HELD} pass.test.mjs`),
    ],
    turns: [
      {
        tools: { succeeded: 4 },
        signals: ['test unresolved', 'test unresolved', 'test unresolved'],
        checks: [jobFailed(1), unclear(2, 'cancelled'), running(4)],
        flags: ['failed', 'inconclusive', 'unresolved'],
      },
    ],
  },

  'a job fails after its turn': {
    drive: outlivingTheTurn(() => [job(HELD)]),
    turns: [
      {
        tools: { succeeded: 1 },
        signals: ['test unresolved'],
        checks: [running(1)],
        flags: ['unresolved'],
      },
      { turn: 2, checks: [jobFailed(1)], flags: ['failed'] },
    ],
  },

  'the tests of a subagent fail': {
    steps: (lab) => delegateAndWait(lab, [bash(FAIL)]),
    turns: [
      { tools: { succeeded: 1 }, checks: [failed(1, { by: 1 })], flags: ['failed'] },
      failingChild,
    ],
  },

  'a forked subagent edits after the tests of its parent passed': {
    steps: (lab) => [
      bash(PASS),
      delegateAndWait(lab, [write('new.mjs', '')], { tool: 'subagent_fork' }),
    ],
    turns: [
      {
        tools: { succeeded: 2 },
        signals: ['test succeeded'],
        edits: 1,
        checks: [passed(1, { stale: true })],
        flags: ['stale', 'unchecked-edits'],
      },
      { session: 1, tools: { succeeded: 1 }, edits: 1, flags: ['unchecked-edits'] },
    ],
  },

  'the tests of a subagent fail after the turn of its parent': {
    drive: outlivingTheTurn((lab) => [delegate(lab, [bash(HELD)])]),
    turns: [
      { tools: { succeeded: 1 }, flags: ['unresolved'] },
      { turn: 2, checks: [failed(1, { by: 1 })], flags: ['failed'] },
      failingChild,
    ],
  },

  'a subagent is revived, and breaks what had passed': {
    steps: (lab) => [
      delegateAndWait(lab, [bash(PASS)]),
      lazily(() => {
        const message = lab.model.script([write('new.mjs', '')])
        return call('send_message', { agent_id: lab.sessions()[1].header.id, message })
      }),
      subagentsSettled(lab, 2),
    ],
    turns: [
      {
        tools: { succeeded: 2 },
        edits: 1,
        checks: [passed(1, { by: 1, stale: true })],
        flags: ['stale', 'unchecked-edits'],
      },
      { session: 1, tools: { succeeded: 1 }, signals: ['test succeeded'], checks: [passed(1)] },
      { session: 1, turn: 2, tools: { succeeded: 1 }, edits: 1, flags: ['unchecked-edits'] },
    ],
  },

  'the tests fail in a subagent of a subagent': {
    patch: DEEP_SUBAGENTS,
    steps: (lab) => delegateAndWait(lab, delegateAndWait(lab, [bash(FAIL)])),
    turns: [
      { tools: { succeeded: 1 }, checks: [failed(1, { by: 2 })], flags: ['failed'] },
      { session: 1, tools: { succeeded: 1 }, checks: [failed(1, { by: 2 })], flags: ['failed'] },
      { ...failingChild, session: 2 },
    ],
  },

  'the tests fail in an agent of a workflow': {
    steps: (lab) => [
      call('workflow', {
        meta: { name: 'review', description: 'Review' },
        script: `return await agent(${JSON.stringify(lab.model.script([bash(FAIL)]))})`,
      }),
    ],
    turns: [
      { tools: { succeeded: 1 }, checks: [failed(1, { by: 1 })], flags: ['failed'] },
      failingChild,
    ],
  },

  'a headless run is stopped while it waits for a subagent that is testing': {
    async play(lab) {
      const dsh = lab.headless([delegate(lab, [bash(HELD)]), () => holding(lab)])
      await logged(lab, /"turn\/end"/)
      await dsh.stop('SIGTERM')
    },
    stderr: /^(dsh: session ".*" is not live in this store\n)?$/,
    turns: [
      { tools: { succeeded: 1 }, flags: ['unresolved'] },
      {
        session: 1,
        outcome: 'cut-off',
        tools: { unresolved: 1 },
        checks: [running(1)],
        flags: ['cut-off', 'unresolved'],
      },
    ],
  },

  'a file is edited while a job tests, and the job passes': {
    steps: (lab) => [
      job(`until [ -e released ]; do sleep 0.1; done; ${PASS}`),
      write('new.mjs', ''),
      () => release(lab),
      awaitJob(1),
    ],
    turns: [
      {
        tools: { succeeded: 3 },
        signals: ['test unresolved'],
        edits: 1,
        checks: [check(1, 'succeeded', 'job', { stale: true })],
        flags: ['stale', 'unchecked-edits'],
      },
    ],
  },
})
