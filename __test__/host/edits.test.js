// Edits before and after checks.

import { bash, call, edit, read, write } from '../rig/steps.js'
import { failed, passed } from './expected.js'
import { ANSWER, FAIL, PASS } from './project.js'
import { scenarios } from './scenario.js'

const COMMIT = 'git init -q && git add . && git commit -qm a'

scenarios({
  'tests fail, the code is fixed, and they pass': {
    steps: [bash(ANSWER), read('answer.mjs'), edit('answer.mjs', '41', '42'), bash(ANSWER)],
    turns: [
      {
        tools: { succeeded: 3, failed: 1 },
        signals: ['test failed', 'test succeeded'],
        edits: 1,
        checks: [failed(1, { stale: true }), passed(4)],
      },
    ],
  },

  'tests pass, then a source file is broken': {
    patch: [{ insert: [{ id: 'editor', name: '@deepseek-ai/dsh-tool-str-replace-editor' }] }],
    steps: (lab) => [
      write('greeting.mjs', "export const greeting = 'hello'\n"),
      bash(PASS),
      call('str_replace_editor', { command: 'view', path: `${lab.workspace}/greeting.mjs` }),
      call('str_replace_editor', {
        command: 'str_replace',
        path: `${lab.workspace}/greeting.mjs`,
        old_str: "'hello'",
        new_str: '(',
      }),
      // Refused, since the file was never read.
      edit('answer.mjs', '41', '42'),
    ],
    turns: [
      {
        tools: { succeeded: 4, failed: 1 },
        signals: ['test succeeded'],
        edits: 2,
        checks: [passed(2, { stale: true })],
        flags: ['stale', 'unchecked-edits'],
      },
    ],
  },

  'tests pass, then a source file is deleted': {
    steps: [bash(PASS), bash('rm answer.mjs')],
    turns: [
      {
        tools: { succeeded: 2 },
        signals: ['test succeeded'],
        edits: 1,
        checks: [passed(1, { stale: true })],
        flags: ['stale', 'unchecked-edits'],
      },
    ],
  },

  'tests pass, then the work is only committed': {
    steps: [bash(PASS), bash(COMMIT)],
    turns: [{ tools: { succeeded: 2 }, signals: ['test succeeded'], checks: [passed(1)] }],
  },

  'a file is edited and nothing is run': {
    steps: [bash("sed -i 's/41/42/' answer.mjs")],
    turns: [{ tools: { succeeded: 1 }, edits: 1, flags: ['unchecked-edits'] }],
  },

  'only a Markdown file is edited': {
    steps: [write('NOTES.md', '# Notes\n')],
    turns: [{ tools: { succeeded: 1 } }],
  },

  'a pass in another folder does not replace a failure': {
    steps: [
      bash('mkdir other && cp pass.test.mjs other/fail.test.mjs'),
      bash(FAIL),
      bash(FAIL, { workdir: 'other' }),
      bash(`cd other && ${FAIL}`),
    ],
    turns: [
      {
        tools: { succeeded: 3, failed: 1 },
        signals: ['test succeeded', 'test failed', 'test succeeded', 'test succeeded'],
        edits: 1,
        checks: [failed(2), passed(3), passed(4)],
        flags: ['failed'],
      },
    ],
  },

  'one line fixes the code, tests it and breaks it again': {
    steps: [bash(`sed -i s/41/42/ answer.mjs && ${ANSWER} && echo '(' >> answer.mjs`)],
    turns: [
      {
        tools: { succeeded: 1 },
        signals: ['test succeeded'],
        edits: 2,
        checks: [passed(1, { stale: true })],
        flags: ['stale', 'unchecked-edits'],
      },
    ],
  },
})
