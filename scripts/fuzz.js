// Fuzzes our parsers with libFuzzer, one target after another, and stops at the first finding.
// Usage: node scripts/fuzz.js [--seconds N] [TARGET...]

import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { copyFileSync, existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'

const CARGO_FUZZ = 'cargo-fuzz@0.13.2'
const HOME = '__test__/releases/fixtures/92fb053/home'
const FLAGS = [
  '-timeout=10',
  '-rss_limit_mb=1024',
  // Long inputs are tried sooner than by default, and slow ones less often.
  '-len_control=10',
  '-entropic_scale_per_exec_time=1',
  '-print_final_stats=1',
]

/** @type {(...patterns: string[]) => string[]} */
const texts = (...patterns) => globSync(patterns).map((path) => readFileSync(path, 'utf8'))

/** @type {(...patterns: string[]) => string[]} */
const lines = (...patterns) => texts(...patterns).flatMap((text) => text.split('\n'))

/** The strings in the tests of the shell analysis, most of which are commands. */
function commands() {
  const sources = texts('tests/checks/{bash,evidence,limits,syntax,verdicts,writes}.rs')
  const literals = sources.flatMap((source) => source.match(/"([^"\\\p{Cc}]|\\["\\nrt])*"/gu) ?? [])
  return literals.map((literal) => JSON.parse(literal))
}

function notesAndKeys() {
  const { key, cosignature } = JSON.parse(texts('__test__/witness/fixtures/ml-dsa.json').join())
  const cosigned = `${texts(`${HOME}/*/*.cosigned`)}— ${key.split('+')[0]} ${cosignature}\n`
  return [key, cosigned, ...texts(`${HOME}/*/*{checkpoint,.cosigned,public.key,.pub}`)]
}

/** @type {Record<string, { seeds: () => string[], flags: string[] }>} */
const TARGETS = {
  bash: { seeds: commands, flags: ['-max_len=2048'] },
  bash_quoting: { seeds: commands, flags: ['-max_len=48'] },
  json: { seeds: () => lines(`${HOME}/**/*.jsonl`), flags: ['-max_len=10000'] },
  note: { seeds: notesAndKeys, flags: ['-max_len=8192'] },
  proof: { seeds: () => texts(`${HOME}/kept/proof`), flags: ['-max_len=4096'] },
  pack: { seeds: () => [], flags: ['-max_len=1024'] },
}

/** @type {(command: string, ...args: string[]) => void} */
function run(command, ...args) {
  const { status, error } = spawnSync(command, args, { stdio: 'inherit' })
  if (error) throw error
  if (status !== 0) process.exit(status ?? 1)
}

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      options: { seconds: { type: 'string', default: '600' } },
      allowPositionals: true,
    })
    const unknown = positionals.find((name) => !Object.hasOwn(TARGETS, name))
    if (unknown !== undefined) throw new Error(`there is no target ${unknown}`)
    // To libFuzzer, 0 seconds are no limit.
    if (!/^[1-9]\d*$/.test(values.seconds)) throw new Error('--seconds takes a number from 1 up')
    return { seconds: values.seconds, names: positionals }
  } catch (error) {
    console.error(`fuzz: ${/** @type {Error} */ (error).message}`)
    console.error(`usage: ./scripts/run fuzz [--seconds N] [${Object.keys(TARGETS).join('|')}]...`)
    process.exit(2)
  }
}

const { seconds, names } = readArguments()
process.chdir(join(import.meta.dirname, '..'))

const cargoFuzz = `.tools/${CARGO_FUZZ}/bin/cargo-fuzz`
if (!existsSync(cargoFuzz)) {
  run('cargo', 'install', '--debug', '--locked', '--root', `.tools/${CARGO_FUZZ}`, CARGO_FUZZ)
}
// The targets are built with the versions that the addon has. Cargo adds libFuzzer to the copy.
copyFileSync('Cargo.lock', 'fuzz/Cargo.lock')

for (const [name, { seeds, flags }] of Object.entries(TARGETS)) {
  if (names.length > 0 && !names.includes(name)) continue
  const corpus = `fuzz/corpus/${name}`
  mkdirSync(corpus, { recursive: true })
  for (const seed of seeds()) {
    writeFileSync(join(corpus, createHash('sha1').update(seed).digest('hex')), seed)
  }
  // Sanitizers need a nightly compiler. The dev profile has debug assertions and overflow checks.
  const build = ['--dev', '--sanitizer=none']
  process.env.FUZZ_TARGET = name
  const limits = [`-max_total_time=${seconds}`, ...FLAGS, ...flags]
  run(cargoFuzz, 'run', ...build, 'targets', corpus, '--', ...limits)
}
