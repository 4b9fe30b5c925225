// What reading a work tree costs, beside `git status` on the same files.
//
// The files are committed, 1 KB each and 20 to a folder. A sample is timed on its one thread, and
// git as a process. On two cores the sampler takes turns with the host in a burst.

import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { addon, inFolder, ledgerIn, mount, play, race, requireWhole } from './measure.js'
import { atMost, figure, heading, row } from './table.js'
import { Workload } from './workload.js'

/** @import { Scale } from './run.js' */

const FILES_PER_FOLDER = 20
const FOLDERS_PER_PACKAGE = 25

/** @type {(root: string, ...args: string[]) => unknown} */
export const git = (root, ...args) =>
  execFileSync('git', ['-c', 'user.name=b', '-c', 'user.email=b@example.com', ...args], {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: root },
  })

/**
 * @param {string} root
 * @param {number} count
 */
export async function makeRepository(root, count) {
  for (let file = 0; file < count; file++) {
    const folder = Math.floor(file / FILES_PER_FOLDER)
    const path = join(root, `package-${Math.floor(folder / FOLDERS_PER_PACKAGE)}`, `src-${folder}`)
    if (file % FILES_PER_FOLDER === 0) mkdirSync(path, { recursive: true })
    writeFileSync(join(path, `module-${file}.ts`), `export const n = ${file % 100}\n`.repeat(50))
  }
  writeFileSync(join(root, '.gitignore'), 'node_modules/\ndist/\n*.log\n.env\n')
  // Git reads a file again for as long as it is from the same second as the index.
  await sleep(1100)
  git(root, 'init', '--quiet')
  git(root, 'add', '--all')
  git(root, '-c', 'gc.auto=0', '-c', 'maintenance.auto=false', 'commit', '--quiet', '-m', 'First')
}

/**
 * @param {number} rounds
 * @param {string} root
 */
function sampling(rounds, root) {
  return inFolder(async (home) => {
    const [subject, workload] = [await mount(home), new Workload()]
    workload.beginSession('reader', root)
    /** Plays a turn that only reads, with time for a sample after each of its events. */
    async function turn() {
      const before = subject.samples()
      workload.turn(() => workload.bash('git log --oneline | head', 'a1b2c3d First\n'))
      for (const observation of workload.observations.splice(0)) {
        play(subject, [observation])
        await subject.caughtUp()
      }
      const after = subject.samples()
      return { samples: after.count - before.count, total: after.ms - before.ms }
    }
    const first = await turn()
    const { ours, base } = await race(rounds, {
      async ours() {
        const { samples, total } = await turn()
        return { samples, ms: total / samples }
      },
      async base() {
        const start = performance.now()
        git(root, 'status', '--porcelain')
        return { samples: 0, ms: performance.now() - start }
      },
    })
    await subject.dispose()
    await requireWhole(home)
    return { ...ours, gitMs: base.ms, firstMs: first.total - ours.ms }
  })
}

/**
 * @param {Scale} scale
 * @param {string} root
 */
async function hostThread({ rounds, part }, root) {
  const observations = Workload.turns(part(100_000), { streaming: true, cwd: root })
  const { on, off } = await race(rounds, {
    on: () => addon()(observations),
    off: () => addon({}, { enabled: false })(observations),
  })
  /** @type {(ms: number) => string} */
  const perEvent = (ms) => `${figure((1000 * ms) / observations.length)} µs`
  /** @type {(measure: string, key: 'hostMs' | 'busyMs') => void} */
  const compare = (measure, key) =>
    row(
      measure,
      perEvent(on[key]),
      `${perEvent(off[key])}, workspace off`,
      figure(on[key] / off[key]),
    )
  compare('Host thread per event', 'hostMs')
  compare('Its processor time alone', 'busyMs')
}

/**
 * Each turn adds a file to one large folder and runs a test, with 100 ms for each call and reply.
 * @param {Scale} scale
 * @param {string} home
 */
async function largeFolder({ part }, home) {
  const [files, turns, root] = [part(30_000), part(100), join(home, 'app')]
  mkdirSync(join(root, 'many'), { recursive: true })
  for (let file = 0; file < files; file++) writeFileSync(join(root, 'many', `${file}.json`), '1')
  await makeRepository(root, 0)
  const [subject, workload] = [await mount(home), new Workload()]
  workload.beginSession('adder', root)
  const megabytes = []
  for (let turn = 0; turn < turns; turn++) {
    const path = `many/new-${turn}.json`
    workload.turn(() => {
      workload.bash(`echo 1 > ${path}`, '')
      workload.bash('pytest', '=== 1 passed in 0.01s ===')
    })
    for (const observation of workload.observations.splice(0)) {
      play(subject, [observation])
      const { data } = observation[2]
      if (data?.arguments?.includes(path)) writeFileSync(join(root, path), '1')
      if (observation[0] === 'session/event') await sleep(100)
    }
    megabytes.push(process.memoryUsage.rss() / 1e6)
  }
  await subject.dispose()
  await requireWhole(home)
  const records = readFileSync(ledgerIn(home), 'utf8').trimEnd().split('\n')
  const summaries = records
    .map((line) => JSON.parse(line))
    .filter((it) => it.kind === 'turn-summary')
  const hashed = summaries.filter((it) => it.checks[0].filesHash).length
  const [first, last] = [megabytes[0], megabytes[turns - 1]]
  const measure = `Memory after ${turns} turns in one folder of ${figure(files)} files`
  row(measure, `${figure(last)} MB`, `${figure(first)} MB, after one`, figure(last / first))
  row('Their checks with a filesHash', `${hashed}`, `${turns}`, figure(hashed / turns))
}

/** @param {Scale} scale */
export async function trees(scale) {
  heading('Work trees', ['Measure', 'Addon', 'Baseline', 'Ratio'])
  await inFolder((home) => largeFolder(scale, home))
  /** @type {(count: number, withHost: boolean) => Promise<number>} */
  const measure = (count, withHost) =>
    inFolder(async (root) => {
      await makeRepository(root, count)
      const { ms, gitMs, firstMs, samples } = await sampling(scale.rounds, root)
      const [files, status] = [`${figure(count)} files`, `${figure(gitMs)} ms, git status`]
      row(`First sample, ${files}`, `${figure(firstMs)} ms`, status, atMost(firstMs / gitMs, 2))
      row(`Repeated sample, ${files}`, `${figure(ms)} ms`, status, atMost(ms / gitMs, 1.5))
      row('Samples in a turn that only reads', '', '', atMost(samples, 2))
      if (withHost) await hostThread(scale, root)
      return ms
    })
  const small = await measure(scale.part(10_000), true)
  const large = await measure(scale.part(100_000), false)
  row(
    'Ten times the files',
    `${figure(large)} ms`,
    `${figure(small)} ms`,
    atMost(large / small, 12),
  )
}
