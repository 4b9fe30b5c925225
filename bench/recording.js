// What recording costs: on the two mixes, at a real pace, and for one large value.
//
// A turn has 8 steps and a header of 31 KB. A step has a shell result of 200 B to 50 KB and, where
// it is streamed, 125 chunks of one token. A recording counts only if it verifies with no gap.
//
// Without chunks the writer thread is the limit: it reads output and analyses commands, and all
// threads together need more processor time than the baseline. The fold stays on one thread,
// because a summary must know which of its records were lost.
//
// To measure without SHA instructions, set RUSTFLAGS='--cfg sha2_256_backend="soft"' and
// OPENSSL_ia32cap=':~0x20000000'.

import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { addon, inFolder, mount, plain, race, requireWhole, stringify } from './measure.js'
import { plainPlugin } from './plain.js'
import { atLeast, atMost, figure, heading, row } from './table.js'
import { Workload } from './workload.js'

/** @import { Scale } from './run.js' */

/**
 * @param {Scale} scale
 * @param {boolean} streaming
 */
export async function mix({ rounds, part }, streaming) {
  const observations = Workload.turns(part(streaming ? 100_000 : 5000), { streaming })
  const { ours, each, base, floor } = await race(rounds, {
    ours: () => addon()(observations),
    each: () => addon({ chunks: 'each', hashing: 'plain' })(observations),
    base: () => plain(observations),
    floor: () => stringify(observations),
  })
  const count = observations.length
  const chunks = observations.filter(([, , event]) => event.type === 'assistant/chunk').length
  const about = `${count} observations, ${figure((100 * chunks) / count)}% chunks`
  const [least, most] = streaming ? [atLeast, atMost] : [figure, figure]
  /** @type {(timing: { hostMs: number }) => string} */
  const perEvent = ({ hostMs }) => `${figure((1000 * hostMs) / count)} µs`
  /** @type {(timing: { drainedMs: number }) => string} */
  const rate = ({ drainedMs }) => `${figure((1000 * count) / drainedMs)}/s`
  /** @type {(timing: { bytes: number }) => string} */
  const size = ({ bytes }) => `${figure(bytes / count)} B`

  heading(`${streaming ? 'Streaming mix' : 'Mix without chunks'}: ${about}`, [
    'Measure',
    'Addon',
    'Baseline',
    'Ratio',
  ])
  const [host, rated] = ['Host thread per event', 'Events until drained']
  const hostRatio = atLeast(base.hostMs / ours.hostMs, streaming ? 8 : 4)
  row(host, perEvent(ours), `${perEvent(base)}, plain`, hostRatio)
  row(host, perEvent(ours), `${perEvent(floor)}, stringify`, most(ours.hostMs / floor.hostMs, 3))
  const faster = base.drainedMs / ours.drainedMs
  // Node does not tell whether the processor has SHA instructions, so both targets are shown.
  const drainedRatio = streaming
    ? atLeast(faster, 6)
    : `${atLeast(faster, 2)} if with SHA instructions, ${atLeast(faster, 1)} if without`
  row(rated, rate(ours), `${rate(base)}, plain`, drainedRatio)
  const eachRatio = least(base.drainedMs / each.drainedMs, 4)
  row('The same, `each` and `plain`', rate(each), `${rate(base)}, plain`, eachRatio)
  const fewer = least(base.bytes / ours.bytes, 10)
  row('Ledger per event', size(ours), `${size(base)}, a record each`, fewer)
}

/**
 * In a burst the caches are warm and the writer is awake, which a real stream does not grant.
 * @param {Scale} scale
 */
export async function paced({ rounds, part }) {
  const observations = Workload.turns(part(1000), { streaming: true })
  /** @param {import('./measure.js').Subject} subject */
  async function trickle(subject) {
    let hostMs = 0
    for (const [feed, first, second] of observations) {
      await sleep(1)
      const start = performance.now()
      subject[feed](first, second)
      hostMs += performance.now() - start
    }
    await subject.dispose()
    return { micros: (1000 * hostMs) / observations.length }
  }
  const { ours, base } = await race(rounds, {
    ours: () =>
      inFolder(async (home) => {
        const timing = await trickle(await mount(home))
        await requireWhole(home)
        return timing
      }),
    base: () => inFolder((folder) => trickle(plainPlugin(join(folder, 'chain.jsonl')))),
  })
  heading('Streaming mix, one event a millisecond', ['Measure', 'Addon', 'Plain', 'Ratio'])
  const micros = [ours, base].map((timing) => `${figure(timing.micros)} µs`)
  row('Host thread per event', ...micros, figure(base.micros / ours.micros))
}

/** @type {Record<string, (workload: Workload, length: number) => void>} */
const SHAPES = {
  'Result, ASCII': (workload, length) => workload.result('t', 'c', {}, [], workload.text(length)),
  'Result, Chinese': (workload, length) => {
    workload.result('t', 'c', {}, [], '测试全部通过了\n'.repeat(length / 22))
  },
  'Result, small objects': (workload, length) => {
    const line = (/** @type {unknown} */ _, /** @type {number} */ number) => ({
      number,
      text: workload.text(28),
    })
    workload.result('t', 'c', {}, [], Array.from({ length: length / 50 }, line))
  },
  'Event, ASCII': (workload, length) => {
    workload.event('assistant/message', { text: workload.text(length) })
  },
}

/** @param {Scale} scale */
export async function sizes({ rounds, part }) {
  const lengths = [200, 10_000, 1_000_000, 10_000_000].filter((length) => length <= part(1e7))
  heading('Host thread for one value: time of the plain plugin over that of the addon', [
    'Shape',
    ...lengths.map((length) => `${figure(length)} B`),
  ])
  for (const [shape, add] of Object.entries(SHAPES)) {
    const cells = []
    for (const length of lengths) {
      const workload = new Workload()
      const count = Math.min(part(1e7) / length, part(10_000))
      for (let made = 0; made < count; made++) add(workload, length)
      const { ours, base } = await race(rounds, {
        ours: () => addon()(workload.observations),
        base: () => plain(workload.observations),
      })
      cells.push(atLeast(base.hostMs / ours.hostMs, 1))
    }
    row(shape, ...cells)
  }
}
