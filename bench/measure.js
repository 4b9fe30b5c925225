// Plays observations to a plugin, and times it.

import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { apply, verifyLedger } from '../index.js'
import { loadAddon } from '../lib/addon.js'
import { plainPlugin } from './plain.js'

/** @import { Config } from '../index.js' */
/** @import { Recorder } from '../lib/addon.js' */
/** @import { Observation } from './workload.js' */

/**
 * @typedef {(first: any, second: any) => unknown} Listener
 * @typedef {{ 'session/event': Listener, 'tools/result': Listener, dispose(): Promise<unknown> }} Subject
 * @typedef {{ hostMs: number, busyMs: number, drainedMs: number, bytes: number }} Timing
 * @typedef {(observations: Observation[]) => Promise<Timing>} Contender
 */

export const BIN = fileURLToPath(new URL('../bin/dsh-receipts.js', import.meta.url))
const REPORT_PEAK = `data:text/javascript,process.on('exit',()=>console.log(process.resourceUsage().maxRSS))`

/**
 * @template T
 * @param {(folder: string) => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'dsh-receipts-bench-'))
  try {
    return await work(folder)
  } finally {
    rmSync(folder, { recursive: true })
  }
}

/** @type {(home: string) => string} */
export const ledgerIn = (home) => join(home, 'evidence-audit', 'evidence-receipts.jsonl')

/**
 * The plugin keeps its recorder to itself, so the newest one is noted while it starts.
 * @type {Recorder}
 */
let newest
const { prototype } = loadAddon().Recorder
const { hasStarted } = prototype
prototype.hasStarted = function () {
  newest = this
  return hasStarted.call(this)
}

/**
 * Disposal waits for the writer 3 s at most, which a burst on a slow processor outlasts. Here it
 * waits to the end, and `caughtUp` waits until the queue is empty and every sample is taken.
 * @param {string} home
 * @param {Config['evidence']} [evidence]
 * @param {Config['workspace']} [workspace]
 * @returns {Promise<Subject & { caughtUp(): Promise<void>, samples: Recorder['samples'] }>}
 */
export async function mount(home, evidence, workspace) {
  /** @type {Record<string, unknown>} */
  const subject = {}
  /** @type {import('../index.js').Context} */
  const ctx = {
    on(feed, listener) {
      subject[feed] = listener
      return () => {}
    },
    effect(setup) {
      subject.dispose = setup()
    },
    get: (name) => (name === 'dshHomePath' ? () => home : undefined),
  }
  await apply(ctx, { evidence, workspace })
  const [plugin, recorder] = [/** @type {Subject} */ (subject), newest]
  return {
    ...plugin,
    samples: () => recorder.samples(),
    async caughtUp() {
      while (recorder.unwritten() || recorder.samples().isBusy) await sleep(2)
    },
    async dispose() {
      await plugin.dispose()
      while (recorder.unwritten() !== null) await sleep(2)
    },
  }
}

/**
 * A figure from a run that dropped observations would flatter the addon.
 * @param {string} home
 * @returns {Promise<number>} the number of records
 */
export async function requireWhole(home) {
  const report = await verifyLedger(ledgerIn(home), { dshHome: home })
  if (report.status !== 'intact' || report.gaps.length + report.unclosedInstances.length > 0) {
    throw new Error(`the benchmark's ledger is not whole: ${JSON.stringify(report)}`)
  }
  return report.records
}

/** @returns {number} the processor time of this thread so far */
export function threadMs() {
  const { user, system } = process.threadCpuUsage()
  return (user + system) / 1000
}

/**
 * @param {Subject} subject
 * @param {Observation[]} observations
 */
export function play(subject, observations) {
  const { 'session/event': onEvent, 'tools/result': onResult } = subject
  for (const [feed, first, second] of observations) {
    if (feed === 'session/event') onEvent(first, second)
    else onResult(first, second)
  }
}

/**
 * The host's time is all that passes in the listeners, and its processor time while they drain.
 * `busyMs` is its processor time in the listeners.
 * @param {Subject} subject
 * @param {Observation[]} observations
 * @returns {Promise<Omit<Timing, 'bytes'>>}
 */
async function time(subject, observations) {
  globalThis.gc?.()
  const [start, idle] = [performance.now(), threadMs()]
  play(subject, observations)
  const [played, busy] = [performance.now(), threadMs()]
  await subject.dispose()
  const [hostMs, busyMs] = [played - start + threadMs() - busy, busy - idle]
  return { hostMs, busyMs, drainedMs: performance.now() - start }
}

/**
 * @param {Config['evidence']} [evidence]
 * @param {Config['workspace']} [workspace]
 * @returns {Contender}
 */
export const addon = (evidence, workspace) => (observations) =>
  inFolder(async (home) => {
    const timing = await time(await mount(home, evidence, workspace), observations)
    await requireWhole(home)
    return { ...timing, bytes: bytesIn(join(home, 'evidence-audit')) }
  })

/** @type {Contender} */
export const plain = (observations) =>
  inFolder(async (folder) => {
    const timing = await time(plainPlugin(join(folder, 'chain.jsonl')), observations)
    return { ...timing, bytes: bytesIn(folder) }
  })

/** @type {Contender} */
export async function stringify(observations) {
  let bytes = 0
  /** @type {Subject} */
  const subject = {
    'session/event': (_, event) => (bytes += JSON.stringify(event).length),
    'tools/result': (exec, result) => (bytes += JSON.stringify([exec.arguments, result]).length),
    dispose: async () => {},
  }
  return { ...(await time(subject, observations)), bytes }
}

/**
 * @param {() => unknown} work
 * @returns {Promise<{ ms: number }>}
 */
export async function timed(work) {
  const start = performance.now()
  await work()
  return { ms: performance.now() - start }
}

/**
 * @param {string[]} args
 * @returns {number} the most memory that the CLI held
 */
export function peakMiB(...args) {
  // A direct child would inherit the peak of this process.
  const command = [process.execPath, '--import', REPORT_PEAK, BIN, ...args]
  const output = execFileSync('sh', ['-c', '"$@" || exit', 'sh', ...command], {
    maxBuffer: Infinity,
  })
  return Number(output.toString().trim().split('\n').at(-1)) / 1024
}

/**
 * @param {string} folder
 * @returns {number}
 */
export function bytesIn(folder) {
  return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
}

/**
 * Runs the entrants in turn, round after round, so that a change in the machine's load strikes all
 * alike. The first round warms up, and counts only if there is no other.
 * @template {string} Name
 * @template {Record<string, number>} Figures
 * @param {number} rounds
 * @param {Record<Name, () => Promise<Figures>>} entrants
 * @returns {Promise<Record<Name, Figures>>} the median of each figure
 */
export async function race(rounds, entrants) {
  const runs = Object.entries(entrants).map(([name, run]) => ({
    name,
    run: /** @type {() => Promise<Figures>} */ (run),
    results: /** @type {Figures[]} */ ([]),
  }))
  for (let round = 0; round <= rounds; round++) {
    for (const { run, results } of runs) results.push(await run())
  }
  const medians = runs.map(({ name, results }) => {
    const counted = rounds > 0 ? results.slice(1) : results
    const figures = Object.keys(counted[0]).map((key) => [
      key,
      median(counted.map((it) => it[key])),
    ])
    return [name, Object.fromEntries(figures)]
  })
  return Object.fromEntries(medians)
}

/** @type {(values: number[]) => number} */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
