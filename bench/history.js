// What a long history costs: verifying it, and starting on top of it.
//
// The verified records are nearly all `session-event`, which has a fast path.

import { execFileSync } from 'node:child_process'
import { existsSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import {
  bytesIn,
  inFolder,
  ledgerIn,
  mount,
  peakMiB,
  play,
  race,
  requireWhole,
  threadMs,
  timed,
} from './measure.js'
import { plainVerify } from './plain.js'
import { atLeast, atMost, figure, heading, row } from './table.js'
import { Workload } from './workload.js'

/** @import { Scale } from './run.js' */

/** About what a record of a chunk takes. */
const RECORD_BYTES = 550

/**
 * Adds a record for each of `count` chunks, in portions that the queue holds.
 * @param {string} home
 * @param {number} segmentBytes
 * @param {number} count
 */
async function grow(home, segmentBytes, count) {
  const portion = Workload.turns(Math.min(count, 100_000), { streaming: true }).filter(
    ([, , event]) => event.type === 'assistant/chunk',
  )
  for (let left = count; left > 0; left -= portion.length) {
    const subject = await mount(home, { chunks: 'each', segmentBytes })
    play(subject, portion.slice(0, left))
    await subject.dispose()
  }
}

/** @param {Scale} scale */
export function verifying({ rounds, part }) {
  return inFolder(async (home) => {
    // One file, so that all three read the same bytes.
    await grow(home, Number.MAX_SAFE_INTEGER, part(1_000_000))
    const [file, records] = [ledgerIn(home), await requireWhole(home)]
    const { ours, base, floor } = await race(Math.min(rounds, 3), {
      ours: () => timed(() => requireWhole(home)),
      base: () => timed(() => plainVerify(file)),
      floor: () => timed(() => execFileSync('openssl', ['dgst', '-sha256', file])),
    })
    const about = `${records} records, ${figure(statSync(file).size / 1e6)} MB`
    heading(`Verify: ${about}`, ['Measure', 'Addon', 'Baseline', 'Ratio'])
    const time = `${figure(ours.ms)} ms`
    row('Time', time, `${figure(base.ms)} ms, plain`, atLeast(base.ms / ours.ms, 8))
    row('Time', time, `${figure(floor.ms)} ms, openssl`, atMost(ours.ms / floor.ms, 4))
    const [busy, idle] = [peakMiB('verify', '--dsh-home', home), peakMiB('--version')]
    const memory = [`${figure(busy)} MiB`, `${figure(idle)} MiB, idle`]
    row('Peak memory, MiB beyond idle', ...memory, atMost(busy - idle, 64))
  })
}

/**
 * Grows a ledger to at least `bytes`, and then until its active file is 97% full.
 * @param {string} home
 * @param {number} segmentBytes
 * @param {number} bytes
 */
async function fill(home, segmentBytes, bytes) {
  await grow(home, segmentBytes, Math.ceil(bytes / RECORD_BYTES))
  for (;;) {
    const active = existsSync(ledgerIn(home)) ? statSync(ledgerIn(home)).size : 0
    const share = active / segmentBytes
    if (share > 0.965 && share < 0.975) return
    const missing = ((share < 0.97 ? 0.97 : 1.5) - share) * segmentBytes
    await grow(home, segmentBytes, Math.ceil((0.5 * missing) / RECORD_BYTES))
  }
}

/** @param {Scale} scale */
export function starting({ rounds, part }) {
  const segmentBytes = part(32 << 20)
  /** @param {string} home */
  async function start(home) {
    const [began, busy] = [performance.now(), threadMs()]
    const subject = await mount(home, { segmentBytes })
    const figures = { ms: performance.now() - began, hostMs: threadMs() - busy }
    await subject.dispose()
    return figures
  }
  return inFolder((small) =>
    inFolder(async (large) => {
      await fill(small, segmentBytes, 0)
      await fill(large, segmentBytes, part(1e9))
      const { long, short } = await race(3 * rounds, {
        long: () => start(large),
        short: () => start(small),
      })
      const history = `${figure(bytesIn(dirname(ledgerIn(large))) / 1e6)} MB of history`
      heading('Start-up', ['Measure', history, 'One full segment', 'Ratio'])
      row(
        'Time',
        `${figure(long.ms)} ms`,
        `${figure(short.ms)} ms`,
        atMost(long.ms / short.ms, 1.2),
      )
      row('On the host thread', `${figure(long.hostMs)} ms`, `${figure(short.hostMs)} ms`, '')
    }),
  )
}
