// The two profiles of DSH's Python SDK, each with several turns in one process.

import assert from 'node:assert/strict'
import { basename } from 'node:path'
import { bash, call } from '../rig/steps.js'
import { failed, passed } from './expected.js'
import { ANSWER } from './project.js'
import { scenarios } from './scenario.js'

/** The tests fail in one turn, and pass after a fix in the next. */
const failThenFix = (profile, shell, log) => ({
  profile,
  play: (lab) =>
    lab.sdk([shell(ANSWER)], [shell('sed -i s/41/42/ answer.mjs'), shell(ANSWER)]).ended,
  turns: [
    { tools: { failed: 1 }, signals: ['test failed'], checks: [failed(1)], flags: ['failed'] },
    {
      turn: 2,
      tools: { succeeded: 2 },
      signals: ['test succeeded'],
      edits: 1,
      checks: [passed(3)],
    },
  ],
  also: {
    [`reads ${log}`]: (lab) => assert.equal(basename(lab.sessions()[0].path), log),
    'closes the ledger': (lab) => assert.equal(lab.records('close').length, 1),
  },
})

scenarios({
  sdk: failThenFix('sdk', bash, 'session.v4.jsonl.zstd'),
  'sdk-minimal': failThenFix(
    'sdk-minimal',
    (command) => call('bash', { command }),
    'session.v4.jsonl',
  ),
})
