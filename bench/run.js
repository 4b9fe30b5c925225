// The benchmark. docs/figures.md has the method.
// Usage: node --expose-gc bench/run.js [--smoke] [SECTION...]
//
// A missed target is shown and does not fail the run, since a shared machine can miss any.
// A ledger that is not whole does fail it.

import { cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { growth } from './growth.js'
import { starting, verifying } from './history.js'
import { host } from './host.js'
import { peers } from './peers.js'
import { mix, paced, sizes } from './recording.js'
import { running } from './running.js'
import { trees } from './trees.js'
import { year } from './year.js'

/**
 * @typedef {object} Scale
 * @property {number} rounds how many follow the warm-up
 * @property {(size: number) => number} part how much of a full-size workload to use
 */

/** @type {Record<string, (scale: Scale) => Promise<void>>} */
const SECTIONS = {
  host,
  streaming: (scale) => mix(scale, true),
  unstreamed: (scale) => mix(scale, false),
  paced,
  sizes,
  verifying,
  starting,
  year,
  growth,
  trees,
  running,
  peers,
}

const { values, positionals } = parseArgs({
  options: { smoke: { type: 'boolean' } },
  allowPositionals: true,
})
const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name))
if (unknown) {
  console.error(`no section "${unknown}"; choose from ${Object.keys(SECTIONS).join(', ')}`)
  process.exit(2)
}

/** @type {Scale} */
const scale = values.smoke
  ? { rounds: 0, part: (size) => Math.ceil(size / 50) }
  : { rounds: 7, part: (size) => size }

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`)
if (values.smoke) console.log('A smoke run: it shows that the benchmark works, and no more.')
// Each figure of `host` takes a start of the real DSH, which is too slow for a smoke run.
const usual = Object.keys(SECTIONS).filter((name) => !values.smoke || name !== 'host')
for (const name of positionals.length > 0 ? positionals : usual) {
  await SECTIONS[name](scale)
}
