// Work that goes on beside a turn or after it: background jobs and subagents.

import { bash, call, lazily, write } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { check, failed, passed, running, unclear } from './expected.js'
import { FAIL, HELD, holding, logged, PASS, release } from './project.js'
import { scenarios } from './scenario.js'

const JOB_IDS = 'DSH numbers jobs across sessions'

const job = (command) => bash(command, { run_in_background: true })
const jobFailed = (call) => check(call, 'failed', 'job')

const delegate = (lab, tool, steps, options) =>
  call(tool, { description: 'Delegate', prompt: lab.model.script(steps), ...options })

const WAIT = { run_in_background: false }

/** Waits until the parent has been told `count` times that its subagent has finished. */
const settled = (lab, count) =>
  until(`notice ${count} from the subagent`, () => {
    const notices = lab.sessions()[0].rows.filter(({ type }) => type === 'agent/inbox/spliced')
    return JSON.stringify(notices).match(/"subagent-settled"/g)?.length >= count
  })

const failingChild = {
  session: 1,
  tools: { failed: 1 },
  signals: ['test failed'],
  checks: [failed(1)],
  flags: ['failed'],
}

/** One web turn that leaves `HELD` running. Its failure then wakes the session for a second one. */
const outlivingTheTurn = (steps) => async (lab) => {
  const web = await lab.web()
  const session = await web.createSession()
  await web.prompt(session, [...steps(lab), () => holding(lab)])
  await web.turnEnded(session, 1)
  release(lab)
  await web.turnEnded(session, 2)
  await web.stop()
}

scenarios({
  'the agent waits for a job that fails and one that passes': {
    alone: JOB_IDS,
    steps: (lab) => [
      job(HELD),
      call('job_output', { job_id: 'bash-1' }),
      () => release(lab),
      call('job_output', { job_id: 'bash-1', wait: true, timeout_ms: 120_000 }),
      job(PASS),
      call('job_output', { job_id: 'bash-2', wait: true, timeout_ms: 120_000 }),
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
    alone: JOB_IDS,
    steps: (lab) => [
      job(FAIL),
      () => logged(lab, /job bash-1 .* finished/),
      job(HELD),
      call('job_kill', { job_id: 'bash-2' }),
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
    profile: 'web',
    play: outlivingTheTurn(() => [job(HELD)]),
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
    steps: (lab) => [delegate(lab, 'subagent', [bash(FAIL)], WAIT)],
    turns: [
      { tools: { succeeded: 1 }, checks: [failed(1, { by: 1 })], flags: ['failed'] },
      failingChild,
    ],
  },

  'a forked subagent edits after the tests of its parent passed': {
    alone: 'the web profile does not wait for a fork',
    steps: (lab) => [bash(PASS), delegate(lab, 'subagent_fork', [write('new.mjs', '')])],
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

  'the tests of a background subagent fail within the turn': {
    steps: (lab) => [delegate(lab, 'subagent', [bash(FAIL)]), () => settled(lab, 1)],
    turns: [
      { tools: { succeeded: 1 }, checks: [failed(1, { by: 1 })], flags: ['failed'] },
      failingChild,
    ],
  },

  'the tests of a background subagent fail after the turn of its parent': {
    profile: 'web',
    play: outlivingTheTurn((lab) => [delegate(lab, 'subagent', [bash(HELD)])]),
    turns: [
      { tools: { succeeded: 1 }, flags: ['unresolved'] },
      { turn: 2, checks: [failed(1, { by: 1 })], flags: ['failed'] },
      failingChild,
    ],
  },

  'a subagent is revived, and breaks what had passed': {
    steps: (lab) => [
      delegate(lab, 'subagent', [bash(PASS)]),
      () => settled(lab, 1),
      lazily(() => {
        const message = lab.model.script([write('new.mjs', '')])
        return call('send_message', { subagent_id: lab.sessions()[1].header.id, message })
      }),
      () => settled(lab, 2),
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
    steps: (lab) => [
      delegate(lab, 'subagent', [delegate(lab, 'subagent', [bash(FAIL)], WAIT)], WAIT),
    ],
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

  'a headless run ends while its subagent is still testing': {
    alone: 'DSH has to end with the turn',
    steps: (lab) => [delegate(lab, 'subagent', [bash(HELD)]), () => holding(lab)],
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
    alone: JOB_IDS,
    steps: (lab) => [
      job(`until [ -e released ]; do sleep 0.1; done; ${PASS}`),
      write('new.mjs', ''),
      () => release(lab),
      call('job_output', { job_id: 'bash-1', wait: true, timeout_ms: 120_000 }),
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
