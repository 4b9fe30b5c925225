// The small project that the scripted agent works on, and ways to hold it at a known point.

import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before } from 'node:test'
import { Lab } from '../rig/lab.js'
import { until } from '../rig/wait.js'

export const PASS = 'node --test pass.test.mjs'
export const FAIL = 'node --test fail.test.mjs'
/** Passes only while `answer.mjs` exports 42. It starts out as 41. */
export const ANSWER = 'node --test answer.test.mjs'
/** Runs until `release` is called, and then fails. */
export const HELD = 'node --test held.test.mjs'

/** A patch without which a subagent may start no subagent of its own. */
export const DEEP_SUBAGENTS = [{ id: 'subagent', config: { maxDepth: 2 } }]

const nodeTest = (body) => `import assert from 'node:assert'
import fs from 'node:fs'
import test from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
${body}
`

export const PROJECT = {
  'answer.mjs': 'export const answer = 41\n',
  'answer.test.mjs': nodeTest(
    "test('answer', async () => assert.equal((await import('./answer.mjs')).answer, 42))",
  ),
  'pass.test.mjs': nodeTest("test('good', () => {})"),
  'fail.test.mjs': nodeTest("test('bad', () => assert.fail())"),
  'skip.test.mjs': nodeTest("test.skip('later', () => {})"),
  'crash.test.mjs': nodeTest("process.kill(process.ppid, 'SIGKILL')"),
  // It also ends when the lab is deleted, so a killed DSH leaves no process behind.
  'held.test.mjs': nodeTest(`test('held', async () => {
  fs.writeFileSync('holding', '')
  while (fs.existsSync('holding') && !fs.existsSync('released')) await sleep(50)
  assert.fail()
})`),
  'test_pass.py': 'def test_good():\n    assert True\n',
  'test_fail.py': 'def test_bad():\n    assert False\n',
  'run-tests.sh': 'seq --format "ok %g" 100000\n',
  'rejects.spec.js': `test('good', async () => {
  Promise.reject(new Error('nobody waits for this'))
  await new Promise((resolve) => setTimeout(resolve))
})
`,
}

/** A lab with the project in its workspace, which is closed after the test. */
export async function openLab(t, options) {
  const lab = await Lab.open({ files: PROJECT, ...options })
  t.after(() => lab.close())
  return lab
}

/** Plays once for the suite that calls it, and returns a way to get the lab. */
export function played(play, { profile = 'headless', ...options } = {}) {
  let lab
  before(async () => {
    lab = await Lab.open({ files: PROJECT, ...options })
    await lab.install(profile)
    await play(lab)
  })
  after(() => lab.close())
  return () => lab
}

/** Waits until `HELD` is running. */
export function holding(lab) {
  return until('the held test to start', () => existsSync(join(lab.workspace, 'holding')))
}

/** Lets `HELD` go on to its failure. */
export function release(lab) {
  writeFileSync(join(lab.workspace, 'released'), '')
}

/** Waits until DSH has stored an event whose JSON matches. */
export function logged(lab, pattern) {
  return until(`an event that matches ${pattern}`, () =>
    lab.sessions().some(({ rows }) => rows.some((row) => pattern.test(JSON.stringify(row)))),
  )
}
