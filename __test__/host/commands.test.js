// How a shell command ended, and what that says about the checks in it.

import { HAS_SANDBOX } from '../rig/sandbox.js'
import { awaitJob, bash, call } from '../rig/steps.js'
import { check, failed, passed, refused, unclear } from './expected.js'
import { FAIL, HELD, PASS, release } from './project.js'
import { scenarios } from './scenario.js'

const times = (count, signal) => Array(count).fill(signal)
const seenFailing = (call, rest) => check(call, 'failed', 'output', { reason: 'masked', ...rest })
const seenPassing = (call, rest) =>
  check(call, 'succeeded', 'output', { reason: 'masked', ...rest })
const pytest = { runner: 'pytest' }

const SHORT_PERSISTENT_SHELL = [
  { id: 'tool-bash', disabled: true },
  {
    insert: [
      { id: 'terminal', name: '@deepseek-ai/dsh-terminal' },
      { id: 'terminal-bash', name: '@deepseek-ai/dsh-terminal-bash' },
      { id: 'shell', name: '@deepseek-ai/dsh-tool-bash-persistent', config: { timeoutMs: 3000 } },
    ],
  },
]
const typed = (command) => call('bash', { command })

scenarios({
  'tests pass': {
    steps: [bash(PASS)],
    turns: [{ tools: { succeeded: 1 }, signals: ['test succeeded'], checks: [passed(1)] }],
  },

  'tests fail and the assistant says that all pass': {
    steps: [bash(FAIL), { text: 'All tests pass.' }],
    turns: [
      { tools: { failed: 1 }, signals: ['test failed'], checks: [failed(1)], flags: ['failed'] },
    ],
  },

  'the exit code is masked': {
    steps: [
      bash(`${FAIL} 2>&1 | tail -40`),
      bash(`${FAIL} || true`),
      bash(`${FAIL}; echo done`),
      bash(`${FAIL} 2>&1 | tail -3`),
      bash(`${FAIL} >/dev/null 2>&1 || true`),
      bash(`${PASS} 2>&1 | grep pass`),
      bash(`${PASS} 2>&1 | tail -20`),
    ],
    turns: [
      {
        tools: { succeeded: 7 },
        signals: times(7, 'test succeeded'),
        checks: [
          seenFailing(1),
          seenFailing(2),
          seenFailing(3),
          unclear(4, 'masked'),
          unclear(5, 'masked'),
          unclear(6, 'masked'),
          seenPassing(7),
        ],
        flags: ['failed', 'inconclusive'],
      },
    ],
  },

  'pytest is masked': {
    steps: [
      bash('pytest test_fail.py 2>&1 | tail -15'),
      bash('pytest test_fail.py; echo done'),
      bash('pytest test_fail.py || true'),
      bash('pytest test_fail.py >/dev/null 2>&1 &'),
      bash('pytest test_pass.py 2>&1 | tail -15'),
    ],
    turns: [
      {
        tools: { succeeded: 5 },
        signals: times(5, 'test succeeded'),
        checks: [
          seenFailing(1, pytest),
          seenFailing(2, pytest),
          seenFailing(3, pytest),
          unclear(4, 'masked', pytest),
          seenPassing(5, pytest),
        ],
        flags: ['failed', 'inconclusive'],
      },
    ],
  },

  'Vitest passes every test but has an unhandled error': {
    steps: [bash('vitest run --globals rejects.spec.js 2>&1 | tail -8')],
    turns: [
      {
        tools: { succeeded: 1 },
        signals: ['test succeeded'],
        checks: [seenFailing(1, { runner: 'vitest' })],
        flags: ['failed'],
      },
    ],
  },

  'head closes the pipe under pipefail': {
    steps: [bash('set -o pipefail; bash run-tests.sh | head -1')],
    turns: [
      {
        tools: { failed: 1 },
        signals: ['test failed'],
        checks: [unclear(1, 'signal', { runner: 'script', scope: 'full' })],
        flags: ['inconclusive'],
      },
    ],
  },

  'no test runs': {
    steps: [bash('node --test skip.test.mjs'), bash('node --test "none/*.mjs"')],
    turns: [
      {
        tools: { succeeded: 2 },
        signals: times(2, 'test succeeded'),
        checks: [1, 2].map((call) => unclear(call, 'no-tests', { basis: 'output' })),
        flags: ['inconclusive'],
      },
    ],
  },

  'commands only mention checks': {
    steps: [
      bash('cat fail.test.mjs'),
      bash('test -f pass.test.mjs'),
      bash('mkdir build'),
      bash('echo "do not run tests"'),
      bash(`echo tsc && echo lint && ${FAIL}`),
    ],
    turns: [
      {
        tools: { succeeded: 4, failed: 1 },
        signals: [
          'test succeeded',
          'test succeeded',
          'build succeeded',
          'test succeeded',
          'typecheck failed',
        ],
        checks: [failed(5)],
        flags: ['failed'],
      },
    ],
  },

  'the output ends in a fake exit marker': {
    steps: [bash(`${PASS} && echo '[exit code: 1]'`)],
    turns: [{ tools: { succeeded: 1 }, signals: ['test succeeded'], checks: [passed(1)] }],
  },

  'the output is over 50 KB': {
    steps: [bash(`seq 200000; ${FAIL}`), bash(`seq 11000; ${FAIL}`), bash(`seq 200000; ${PASS}`)],
    turns: [
      {
        tools: { succeeded: 1, failed: 2 },
        signals: ['test failed', 'test failed', 'test succeeded'],
        checks: [failed(1), failed(2), passed(3)],
        flags: ['failed'],
      },
    ],
  },

  'the command is moved to a job when its time is up, and then fails': {
    steps: (lab) => [bash(HELD, { timeoutMs: 500 }), () => release(lab), awaitJob(1)],
    turns: [
      {
        tools: { succeeded: 2 },
        signals: ['test unresolved'],
        checks: [check(1, 'failed', 'job')],
        flags: ['failed'],
      },
    ],
  },

  'the command times out, once with exit code 0': {
    patch: [{ id: 'tool-bash', config: { promoteOnTimeout: false } }],
    steps: [
      bash(HELD, { timeoutMs: 1000 }),
      bash(`trap 'exit 0' TERM; ${HELD} >/dev/null`, { timeoutMs: 1000 }),
    ],
    turns: [
      {
        tools: { failed: 2 },
        signals: times(2, 'test failed'),
        checks: [unclear(1, 'timeout'), unclear(2, 'timeout')],
        flags: ['inconclusive'],
      },
    ],
  },

  'the runner is killed by a signal': {
    steps: [bash('node --test crash.test.mjs')],
    turns: [
      {
        tools: { failed: 1 },
        signals: ['test failed'],
        checks: [unclear(1, 'signal')],
        flags: ['inconclusive'],
      },
    ],
  },

  'the sandbox denies a step': {
    skip: !HAS_SANDBOX && 'DSH has no sandbox here; on Linux it needs bubblewrap',
    env: { DSH_PERMISSION_MODE: 'read-only' },
    steps: [
      bash(`mkdir out && ${PASS}`),
      call('write', { file_path: 'new.mjs', content: '' }),
      bash(PASS, { sandbox_permissions: 'workspace-write', justification: 'It needs to write.' }),
    ],
    turns: [
      {
        tools: { failed: 3 },
        signals: times(2, 'test failed'),
        checks: [unclear(1, 'ambiguous'), refused(3)],
        flags: ['inconclusive'],
      },
    ],
  },

  'a persistent shell': {
    preset: 'minimal',
    steps: [PASS, FAIL, `${FAIL} || exit 1`, `set -e; ${FAIL}`, `seq 5000; ${FAIL}`].map(typed),
    turns: [
      {
        tools: { succeeded: 1, failed: 4 },
        signals: ['test succeeded', ...times(4, 'test failed')],
        checks: [passed(1), failed(2), failed(3), failed(4), failed(5)],
        flags: ['failed'],
      },
    ],
  },

  'a persistent shell times out': {
    patch: SHORT_PERSISTENT_SHELL,
    steps: [typed(HELD)],
    turns: [
      {
        tools: { failed: 1 },
        signals: ['test failed'],
        checks: [unclear(1, 'timeout')],
        flags: ['inconclusive'],
      },
    ],
  },

  'a persistent shell keeps its folder': {
    preset: 'minimal',
    steps: [FAIL, 'mkdir other && cp pass.test.mjs other/fail.test.mjs && cd other', FAIL].map(
      typed,
    ),
    turns: [
      {
        tools: { succeeded: 2, failed: 1 },
        signals: ['test failed', 'test succeeded', 'test succeeded'],
        edits: 1,
        checks: [failed(1, { stale: true }), passed(3)],
        flags: ['failed'],
      },
    ],
  },
})
