// The recipes for CI and pull requests, from a turn in real DSH to a job that has only the public key.

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { it } from 'node:test'
import { bash } from '../rig/steps.js'
import { blocks } from '../support/docs.js'
import { DECLARE, FIX, openShop, TEST, thinking } from './shop.js'

it('a pull request passes with the attestation of its head commit, and with no other', async (t) => {
  const lab = await openShop(t)
  const [register, post] = blocks('attestations.md', 'Pull requests')
  const [workflow] = blocks('attestations.md', 'Pull requests', 'yaml')
  const commit = 'git add -A && git commit -qm'
  await lab.headless([bash('true')]).output()
  await lab
    .sh(`${register} ${DECLARE}; ${commit} Key; git switch -qc fix`, { login: 'ada' })
    .output()
  await lab.headless(thinking([FIX, TEST, bash(`${commit} Fix`)])).output()

  const [ciJob] = blocks('running.md', 'A headless CI job')
  const afterTheTurn = ciJob.slice(ciJob.indexOf('dsh-receipts report'))
  assert.match(await lab.sh(afterTheTurn).output(), /work tree +passed .*observed in DSH\n$/)

  const comment = await lab.sh(`${post} cat ../attestation.md`).output()
  const table = await lab.sh('dsh-receipts tested --clean --markdown main..HEAD').output()
  assert.ok(comment.startsWith(table) && table.includes('**passed**'))
  const head = async () => (await lab.sh('git rev-parse HEAD').output()).trim()
  const attested = await head()

  await lab.sh('git clone -q --branch main . ../ci').output()
  const job = async (exit, words, env) => {
    const usual = { cwd: join(lab.root, 'ci'), DSH_HOME: join(lab.root, 'none'), AUTHOR: 'ada' }
    const BODY = `Fixes the total.\n\n${comment}`.replaceAll('\n', '\r\n')
    const script = workflow.split('run: |\n')[1]
    const ended = await lab.sh(script, { ...usual, BODY, COMMIT: attested, ...env }).ended
    assert.ok(ended.exit === exit && words.test(ended.stdout + ended.stderr), JSON.stringify(ended))
  }
  await job(0, /^valid: .*test: node-test, full, 1 passed, 0 skipped, run in a fresh checkout/s)
  await job(2, /not an attestation/, { BODY: table })
  await job(2, /grace\.key/, { AUTHOR: 'grace' })

  const [first] = blocks('attestations.md', 'Sign and check')
  assert.match(await lab.sh(first).output(), /^valid/)

  await lab.sh(`sed -i s/42/43/ answer.mjs; ${commit} More`).output()
  await job(1, new RegExp(`it is for the commit ${attested}`), { COMMIT: await head() })
  assert.equal((await lab.sh(post).ended).exit, 1)
})
