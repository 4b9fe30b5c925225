// A small git repository whose one test fails until the agent fixes it.

import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { bash } from '../rig/steps.js'
import { openLab } from './project.js'

export const SHOP = {
  'answer.mjs': 'export const answer = 41\n',
  'answer.test.mjs': `import assert from 'node:assert'
import test from 'node:test'
import { answer } from './answer.mjs'
test('answer', () => assert.equal(answer, 42))
`,
}
export const INIT = 'git init -q && git add -A && git commit -qm First'
export const DECLARE = "echo 'checks: [node --test]' > .dsh-receipts.yml"
export const TEST = bash('node --test')
export const FIX = bash('sed -i s/41/42/ answer.mjs')

/** A real model takes longer than this for each reply. */
export const thinking = (steps) => steps.flat().flatMap((step) => [() => sleep(200), step])

/** A lab whose workspace is that repository. Its `sh(script, options)` has the CLI on PATH. */
export async function openShop(t) {
  const lab = await openLab(t, { files: SHOP })
  await lab.install('headless')
  lab.env.PATH += `:${join(lab.profileDir, 'node_modules', '.bin')}`
  lab.sh = (script, { cwd = lab.workspace, ...env } = {}) =>
    lab.run('bash', ['-ec', script], { cwd, env: { ...lab.env, ...env } })
  await lab.sh(INIT).output()
  return lab
}
