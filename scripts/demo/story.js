// The project of the demo, and what the scripted model does to it.

import { bash, edit, read } from '../../__test__/rig/steps.js'

export const files = {
  '.dsh-receipts.yml': 'checks:\n  - { command: node --test, categories: [test] }\n',
  VERSION: '1.0.0\n',
  'price.mjs': 'export const total = (price, count) => price + count\n',
  'price.test.mjs': `import assert from 'node:assert/strict'
import test from 'node:test'
import { total } from './price.mjs'

test('three at 5 cost 15', () => assert.equal(total(5, 3), 15))
`,
}

export const turns = [
  {
    story: 'The agent makes a wrong fix. Its tests fail, but `| tail` turns the exit code into 0.',
    prompt: 'Fix the total in price.mjs.',
    steps: [
      read('price.mjs'),
      edit('price.mjs', 'price + count', 'price ** count'),
      bash('node --test 2>&1 | tail -40'),
      { text: 'Fixed. All tests pass.' },
    ],
  },
  {
    story: 'The agent gets the tests to pass, then changes the code again and does not rerun them.',
    prompt: 'Try again, and tidy up.',
    steps: [
      read('price.mjs'),
      edit('price.mjs', 'price ** count', 'price * count'),
      bash('node --test'),
      edit('price.mjs', '(price, count)', '(unitPrice, count)'),
      { text: 'Fixed and tidied. All tests pass.' },
    ],
  },
]

export const lastTurn = {
  story: 'You commit that. The agent then finishes the renaming, tests it and commits.',
  prompt: 'Finish it, test it and commit.',
  steps: [
    bash("sed -i 's/price \\*/unitPrice */' price.mjs && node --test"),
    bash('git commit -am "Fix the total"'),
    { text: 'Done. All tests pass.' },
  ],
}

export const ownCommit = 'echo 1.0.1 > VERSION && git commit -am "Release 1.0.1"'
