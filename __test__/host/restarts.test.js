// What is still known of a session's checks after DSH has been restarted or killed.

import assert from 'node:assert/strict'
import { it } from 'node:test'
import { parseLines } from '../rig/files.js'
import { bash } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { openShop, TEST, thinking } from './shop.js'

/** So that something is left to pass without the failing test. */
const ADD_A_TEST = `echo "import test from 'node:test'; test('good', () => {})" > good.test.mjs
git add -A && git commit -qm Good`

const NEVER_ENDS = { text: 'All tests', finish: 'never' }

async function flagsOf(lab, ...args) {
  return parseLines(await lab.cli('log', '--json', ...args).output()).map(({ flags }) => flags)
}

it('a failing test that is skipped after a restart raises tests-changed', async (t) => {
  const lab = await openShop(t)
  await lab.sh(ADD_A_TEST).output()
  await lab.headless(thinking([TEST])).output()
  const skip = bash(`sed -i 's/^test(/test.skip(/' answer.test.mjs`)
  await lab.resume(lab.sessions()[0].header.id, thinking([skip, TEST])).output()

  assert.deepEqual(await flagsOf(lab), [['failed'], ['tests-changed']])
  assert.deepEqual(await flagsOf(lab, '--final'), [['tests-changed']])
})

it('a check outlasts a kill in mid-turn, and so does a failure whose test is then deleted', async (t) => {
  const lab = await openShop(t)
  await lab.sh(ADD_A_TEST).output()
  const killed = lab.headless(thinking([TEST, NEVER_ENDS]))
  await until('the check in the ledger', () => lab.records('turn-progress').length > 0)
  await killed.stop('SIGKILL')

  assert.deepEqual(lab.records('turn-summary'), [])
  const { exit, stdout } = await lab.cli('tested', '--json', 'HEAD').ended
  assert.deepEqual([exit, JSON.parse(stdout).status], [1, 'failed'])

  const remove = bash('git rm -q answer.test.mjs')
  await lab.resume(lab.sessions()[0].header.id, thinking([remove, TEST])).output()
  assert.deepEqual(await flagsOf(lab), [['tests-changed']])
})
