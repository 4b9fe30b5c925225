// Three turns on the real DSH in a throwaway home, then what the plugin made of them.
// Only the model is scripted: the edits and the test runs are real, and no API key is needed.

import { readFileSync, writeFileSync } from 'node:fs'
import { writeFiles } from '../__test__/rig/files.js'
import { Lab } from '../__test__/rig/lab.js'
import { bash, edit, read } from '../__test__/rig/steps.js'

const files = {
  'price.mjs': 'export const total = (price, count) => price + count\n',
  'price.test.mjs': `import assert from 'node:assert/strict'
import test from 'node:test'
import { total } from './price.mjs'

test('three at 5 cost 15', () => assert.equal(total(5, 3), 15))
`,
}

const turns = [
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

const lastTurn = {
  story: 'You commit that. The agent then finishes the renaming, tests it and commits.',
  prompt: 'Finish it, test it and commit.',
  steps: [
    bash("sed -i 's/price \\*/unitPrice */' price.mjs && node --test"),
    bash('git commit -am "Fix the total"'),
    { text: 'Done. All tests pass.' },
  ],
}

/**
 * @param {string} story
 * @param {string} command
 * @param {string} output
 */
function show(story, command, output) {
  console.log(`\n# ${story}\n$ ${command}\n${output.trimEnd()}`)
}

const lab = await Lab.open({ files, workspace: 'shop' })
/** @type {(line: string) => Promise<string>} */
const sh = (line) => lab.run('bash', ['-c', line]).output()
/** @type {(turn: typeof lastTurn) => Promise<void>} */
const play = async ({ story, prompt, steps }) =>
  show(story, `dsh --profile headless "${prompt}"`, await lab.headless(steps, prompt).output())

try {
  console.log(`# Adding the packed plugin to the headless profile in ${lab.home}`)
  await lab.add('headless')
  writeFiles(lab.root, { '.gitconfig': '[user]\nname = Demo\nemail = demo@example.com\n' })
  await sh('git init -b main && git add -A && git commit -m First && git switch -c fix')

  for (const turn of turns) await play(turn)

  show('What was really checked.', 'dsh-receipts log', await lab.cli('log').output())
  show(
    'The v1 receipts. They go by keywords and exit codes, so both turns look fine here.',
    'cat $DSH_HOME/verification-receipts/v1/receipts.jsonl',
    readFileSync(lab.receiptsPath, 'utf8'),
  )
  show(
    'The ledger behind the log, checked against its signed checkpoint.',
    'dsh-receipts verify',
    await lab.cli('verify').output(),
  )

  const ledger = readFileSync(lab.ledgerPath, 'utf8')
  writeFileSync(lab.ledgerPath, ledger.replace('"status":"failed"', '"status":"succeeded"'))
  const { exit, stdout } = await lab.cli('verify').ended
  show('Someone rewrites the failure in the ledger as a success.', 'dsh-receipts verify', stdout)
  if (exit !== 1) throw new Error(`verify ended with ${exit} on a changed ledger`)
  writeFileSync(lab.ledgerPath, ledger)

  await sh('git commit -am "Tidy up"')
  await play(lastTurn)
  show(
    'With the ledger put back: which of the two commits holds code that passed?',
    'dsh-receipts tested main..HEAD',
    await lab.cli('tested', 'main..HEAD').output(),
  )
} finally {
  await lab.close()
}
