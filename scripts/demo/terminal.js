// Plays the story on the headless profile, and prints what the CLI makes of it.

import { readFileSync, writeFileSync } from 'node:fs'
import { lastTurn, ownCommit, turns } from './story.js'

/**
 * @param {string} story
 * @param {string} command
 * @param {string} output
 */
function show(story, command, output) {
  console.log(`\n# ${story}\n$ ${command}\n${output.trimEnd()}`)
}

/** @param {import('../../__test__/rig/lab.js').Lab} lab */
export async function inTerminal(lab) {
  /** @type {(turn: typeof lastTurn) => Promise<void>} */
  const play = async ({ story, prompt, steps }) =>
    show(story, `dsh --profile headless "${prompt}"`, await lab.headless(steps, prompt).output())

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
  const failure = /"status":"failed"(?=.*"kind":"turn-summary")/
  writeFileSync(lab.ledgerPath, ledger.replace(failure, '"status":"succeeded"'))
  const { exit, stdout } = await lab.cli('verify').ended
  show('Someone rewrites the failure in the ledger as a success.', 'dsh-receipts verify', stdout)
  if (exit !== 1) throw new Error(`verify ended with ${exit} on a changed ledger`)
  writeFileSync(lab.ledgerPath, ledger)

  await lab.run('git', ['commit', '-am', 'Tidy up']).output()
  await play(lastTurn)
  show(
    'With the ledger put back: which of the two commits holds code that passed?',
    'dsh-receipts tested main..HEAD',
    await lab.cli('tested', 'main..HEAD').output(),
  )

  await lab.run('bash', ['-c', ownCommit]).output()
  const untested = await lab.cli('tested', 'HEAD').ended
  show(
    'You raise the version yourself, and commit that.',
    'dsh-receipts tested HEAD',
    untested.stdout,
  )
  if (untested.exit !== 1) throw new Error(`tested ended with ${untested.exit} on new files`)
  const settled = await lab.cli('tested', '--run', 'HEAD').ended
  show(
    'The checks in .dsh-receipts.yml run in a fresh checkout, and settle it.',
    'dsh-receipts tested --run HEAD',
    settled.stderr + settled.stdout,
  )
  if (settled.exit !== 0) throw new Error(`tested --run ended with ${settled.exit}`)
}
