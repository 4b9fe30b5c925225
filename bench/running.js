// What `run` adds to a suite, and what `tested --run` costs when there is nothing to run.

import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { inFolder, race } from './measure.js'
import { atMost, figure, heading, row } from './table.js'
import { git, makeRepository } from './trees.js'

/** @import { Scale } from './run.js' */

const CLI = join(import.meta.dirname, '..', 'bin', 'dsh-receipts.js')
const SUITE_MS = 5000
const FILES = 2000

/** @type {(ms: number) => string} */
const suite = (ms) => `import test from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
for (let n = 0; n < 100; n++) test('case ' + n, () => sleep(${ms / 100}))
`

/** @param {Scale} scale */
export function running({ rounds, part }) {
  return inFolder(async (folder) => {
    const root = join(folder, 'app')
    await makeRepository(root, part(FILES))
    writeFileSync(join(root, 'suite.test.mjs'), suite(part(SUITE_MS)))
    writeFileSync(join(root, '.dsh-receipts.yml'), 'checks: [node --test]\n')
    git(root, 'add', '--all')
    git(root, 'commit', '--quiet', '-m', 'Second')
    const env = { PATH: process.env.PATH, HOME: folder, DSH_HOME: join(folder, 'dsh') }
    /** A command that fails ends the benchmark. @param {string[]} words */
    const timed =
      (...words) =>
      async () => {
        const start = performance.now()
        execFileSync(process.execPath, words, { cwd: root, env, stdio: 'pipe' })
        return { ms: performance.now() - start }
      }

    heading(`Running checks, in a repository of ${figure(part(FILES))} files`, [
      'Command',
      'ms',
      'Beside',
      'ms',
      'Ratio',
    ])
    const run = await race(rounds, {
      ours: timed(CLI, 'run', '--', 'node', '--test'),
      base: timed('--test'),
    })
    const answer = await race(3 * rounds, {
      ours: timed(CLI, 'tested', '--run', 'HEAD'),
      base: timed(CLI, 'tested', 'HEAD'),
    })
    /** @type {(names: [string, string], times: typeof run, target: number) => void} */
    const show = ([name, other], { ours, base }, target) =>
      row(name, figure(ours.ms), other, figure(base.ms), atMost(ours.ms / base.ms, target))
    show(['`run -- node --test`', '`node --test`'], run, 1.05)
    show(['`tested --run` on a commit that has passed', '`tested`'], answer, 1.2)
  })
}
