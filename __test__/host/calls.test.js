// Calls that are parallel, nested, refused or malformed, and turns that the provider ends.

import assert from 'node:assert/strict'
import { bash, call, read, together } from '../rig/steps.js'
import { failed, passed, refused } from './expected.js'
import { ANSWER, FAIL, PASS } from './project.js'
import { scenarios } from './scenario.js'

const withExtra = (json) => call('bash', `{"command":"${PASS}","description":"d","extra":${json}}`)

scenarios({
  'parallel calls': {
    steps: [
      together(
        bash(PASS),
        bash(FAIL),
        call('grep', { pattern: 'test' }),
        read('pass.test.mjs'),
        read('missing'),
      ),
    ],
    turns: [
      {
        tools: { succeeded: 3, failed: 2 },
        signals: ['test succeeded', 'test failed'],
        checks: [passed(1), failed(2)],
        flags: ['failed'],
      },
    ],
  },

  'a call id is used again in a later step': {
    steps: [bash(FAIL, {}, 'same'), bash('true', {}, 'same'), bash(PASS, {}, 'same')],
    turns: [
      {
        tools: { succeeded: 2, failed: 1 },
        signals: ['test failed', 'test succeeded'],
        checks: [failed(1), passed(3)],
        flags: ['failed'],
      },
    ],
  },

  'Code Mode': {
    preset: 'ptc',
    steps: [
      call('run_code', {
        description: 'Edit and test',
        code: `await tools.write({ file_path: 'new.mjs', content: '' })
          await tools.bash({ command: '${FAIL}', description: 'Test' })
          await tools.read({ file_path: 'missing' }).catch(() => {})`,
      }),
      // Refused: in this mode only run_code can be called directly.
      bash(PASS),
    ],
    turns: [
      {
        tools: { succeeded: 2, failed: 3, nested: 3 },
        signals: ['test failed', 'test failed'],
        edits: 1,
        checks: [failed(3, { origin: 'nested' }), refused(5)],
        flags: ['failed'],
      },
    ],
  },

  'Code Mode runs commands at once, with a job and with output over 50 KB': {
    preset: 'ptc',
    steps: [
      call('run_code', {
        description: 'Test',
        code: `const sh = (command, more) => tools.bash({ command, description: 'Test', ...more })
          await Promise.all([sh('seq 200000; ${FAIL}'), sh('${PASS}')])
          const { jobId } = await sh('${ANSWER}', { run_in_background: true })
          await tools.job_output({ job_id: jobId, wait: true, timeout_ms: 120000 })`,
      }),
    ],
    turns: [
      {
        tools: { succeeded: 4, failed: 1, nested: 4 },
        signals: ['test failed', 'test succeeded', 'test unresolved'],
        checks: [
          failed(2, { origin: 'nested' }),
          passed(3, { origin: 'nested' }),
          failed(4, { origin: 'nested', basis: 'job' }),
        ],
        flags: ['failed'],
      },
    ],
  },

  'an unknown tool': {
    steps: [call('run_tests', {})],
    turns: [{ tools: { failed: 1 }, signals: ['test failed tool-name'] }],
    also: {
      'hides its name': (lab) => {
        const [{ toolName, errorCode }] = lab.records('tool-result')
        assert.deepEqual({ toolName, errorCode }, { toolName: '?', errorCode: 'UNKNOWN_TOOL' })
      },
    },
  },

  'malformed arguments': {
    steps: [call('bash', ''), call('bash', { command: PASS }), withExtra('-0'), withExtra('1e999')],
    turns: [
      {
        tools: { failed: 4 },
        signals: ['test failed', 'test failed', 'test failed'],
        checks: [refused(2), refused(3), refused(4)],
        flags: ['inconclusive'],
      },
    ],
    also: {
      'has no digest for the arguments that DSH dropped': (lab) => {
        assert.deepEqual(
          lab.records('tool-result').map(({ argumentsHash }) => argumentsHash === null),
          [false, false, true, true],
        )
      },
    },
  },

  'a key is repeated, and DSH acts on the last': {
    steps: [
      bash(PASS),
      call('write', '{"file_path":"NOTES.md","content":"","file_path":"new.mjs"}'),
      call('bash', `{"command":"true","description":"d","comm\\u0061nd":"${FAIL}"}`),
    ],
    turns: [
      {
        tools: { succeeded: 2, failed: 1 },
        signals: ['test succeeded', 'test failed'],
        edits: 1,
        checks: [passed(1, { stale: true }), failed(3)],
        flags: ['failed', 'stale'],
      },
    ],
  },

  'arguments that are 300 deep, or hold a lone surrogate and __proto__': {
    steps: [
      withExtra('['.repeat(300) + ']'.repeat(300)),
      withExtra('{"escaped":"\\ud800","raw":"\ud800","__proto__":{"a":1e21}}'),
    ],
    turns: [
      {
        tools: { succeeded: 2 },
        signals: ['test succeeded', 'test succeeded'],
        checks: [passed(1), passed(2)],
      },
    ],
  },

  'the provider returns an error': {
    steps: [bash(PASS), { error: { status: 401, message: 'No such key' } }],
    turns: [
      {
        outcome: 'error',
        tools: { succeeded: 1 },
        signals: ['test succeeded'],
        checks: [passed(1)],
      },
    ],
  },

  'the reply reaches the token limit': {
    steps: [{ text: 'All tests', finish: 'length' }],
    turns: [{ outcome: 'max-tokens' }],
  },
})
