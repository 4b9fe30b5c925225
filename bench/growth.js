// Whether time grows in step with the work, and what an idle session keeps.

import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { addon, race } from './measure.js'
import { atMost, figure, heading, row } from './table.js'
import { Workload } from './workload.js'

/** @import { Observation } from './workload.js' */
/** @import { Scale } from './run.js' */

/**
 * @param {(workload: Workload) => void} work
 * @returns {Observation[]}
 */
function made(work) {
  const workload = new Workload()
  work(workload)
  return workload.observations
}

/**
 * @param {number} count
 * @param {(index: number) => void} work
 */
function repeat(count, work) {
  for (let index = 0; index < count; index++) work(index)
}

const PASSED = '=== 1 passed in 0.01s ===\n'

/** @type {[string, number, (size: number) => Observation[]][]} */
const DIMENSIONS = [
  ['Events', 10_000, (count) => Workload.turns(count, { streaming: true })],
  [
    'Calls in one turn',
    1000,
    (count) =>
      made((it) => it.turn(() => repeat(count, (n) => it.bash(`pytest test_${n}.py`, PASSED)))),
  ],
  [
    'Sessions',
    1000,
    (count) =>
      made((it) =>
        repeat(count, (index) => {
          it.beginSession(`session ${index}`)
          it.turn(() => it.bash('pytest', PASSED))
        }),
      ),
  ],
  [
    'Command length',
    2000,
    (length) => {
      const command = `${'echo "step" $HOME > /dev/null && '.repeat(Math.ceil(length / 33))}pytest`
      return made((it) => it.turn(() => repeat(50, () => it.bash(command, PASSED))))
    },
  ],
]

/** @param {Scale} scale */
export async function growth({ rounds, part }) {
  heading('Ten times the work', ['Of', 'From', 'Before', 'After', 'Ratio'])
  for (const [name, size, make] of DIMENSIONS) {
    const [few, many] = [make(part(size)), make(10 * part(size))]
    const { before, after } = await race(rounds, {
      before: () => addon()(few),
      after: () => addon()(many),
    })
    const times = [before, after].map(({ drainedMs }) => `${figure(drainedMs)} ms`)
    row(name, figure(part(size)), ...times, atMost(after.drainedMs / before.drainedMs, 12))
  }
  const script = fileURLToPath(new URL('idle-sessions.js', import.meta.url))
  const bytes = execFileSync(process.execPath, ['--expose-gc', script, String(part(100_000))])
  row('Bytes kept per idle session', figure(part(100_000)), '', '', atMost(Number(bytes), 1000))
}
