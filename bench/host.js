// What the plugin adds to the processor time of the real DSH, whose model answers at once.

import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Lab } from '../__test__/rig/lab.js'
import { bash, edit, read } from '../__test__/rig/steps.js'
import { race } from './measure.js'
import { atMost, figure, heading, row } from './table.js'
import { makeRepository } from './trees.js'

/** @import { Scale } from './run.js' */

const ROUNDS_OF_WORK = 6
const TEST = `import assert from 'node:assert'
import test from 'node:test'
import { answer } from './answer.mjs'
test('answer', () => assert.ok(answer > 0))
`

/** Five calls a round: a search, a read, two edits and a test run. */
const STEPS = Array.from({ length: ROUNDS_OF_WORK }, (_, round) => [
  bash('grep -n answer *.mjs'),
  read('answer.mjs'),
  edit('answer.mjs', `= ${2 * round}`, `= ${2 * round + 1}`),
  edit('answer.mjs', `= ${2 * round + 1}`, `= ${2 * round + 2}`),
  bash('node --test answer.test.mjs'),
]).flat()

/** The worst case, since each test run is followed by a sample. */
const ONLY_TESTS = STEPS.map(() => bash('node --test answer.test.mjs'))

/** Prints the processor time of DSH's own threads as it exits, without that of its commands. */
const REPORTER = `process.on('exit', () => {
  const { user, system } = process.cpuUsage()
  require('node:fs').appendFileSync(process.env.PROCESSOR_TIME, (user + system) / 1000 + '\\n')
})`

/** @param {Scale} scale */
export async function host({ rounds, part }) {
  heading('The real host', ['Processor time of DSH', 'With the plugin', 'Without it', 'Ratio'])
  const lab = await Lab.open({ files: { 'answer.test.mjs': TEST } })
  try {
    const [reporter, times] = ['reporter.cjs', 'times'].map((name) => join(lab.root, name))
    writeFileSync(reporter, `exports.apply = () => { ${REPORTER} }`)
    Object.assign(lab.env, { PROCESSOR_TIME: times })
    const files = part(10_000)
    await makeRepository(lab.workspace, files)
    await lab.install('headless')
    /** @type {(plugin: object, steps?: typeof STEPS) => () => Promise<{ ms: number }>} */
    const runWith =
      (plugin, steps = STEPS) =>
      async () => {
        writeFileSync(times, '')
        writeFileSync(join(lab.workspace, 'answer.mjs'), 'export const answer = 0\n')
        lab.patch([
          { id: 'dsh-receipts', ...plugin },
          { insert: [{ id: 'reporter', name: reporter }] },
        ])
        await lab.headless(steps).output()
        return { ms: Number.parseFloat(readFileSync(times, 'utf8')) }
      }
    const { on, blind, off } = await race(rounds, {
      on: runWith({}),
      blind: runWith({ config: { workspace: { enabled: false } } }),
      off: runWith({ disabled: true }),
    })
    const checks = lab.records('turn-summary').map(({ checks }) => checks.at(-1))
    if (
      checks.length !== 2 * (rounds + 1) ||
      checks.filter((it) => it.filesHash).length <= rounds
    ) {
      throw new Error(`the plugin did not record what was measured: ${JSON.stringify(checks)}`)
    }
    const [calls, without] = [
      `${STEPS.length} calls in ${figure(files)} files`,
      `${figure(off.ms)} ms`,
    ]
    row(calls, `${figure(on.ms)} ms`, without, atMost(on.ms / off.ms, 1.12))
    const worst = await race(Math.ceil(rounds / 2), {
      on: runWith({}, ONLY_TESTS),
      off: runWith({ disabled: true }, ONLY_TESTS),
    })
    row('The same with workspace off', `${figure(blind.ms)} ms`, without, figure(blind.ms / off.ms))
    const [worstOn, worstOff] = [worst.on.ms, worst.off.ms]
    row(
      `${ONLY_TESTS.length} test runs`,
      `${figure(worstOn)} ms`,
      `${figure(worstOff)} ms`,
      figure(worstOn / worstOff),
    )
  } finally {
    await lab.close()
  }
}
