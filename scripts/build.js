// Builds the addon with cargo and puts it where the loader looks.
// Usage: node scripts/build.js [--debug] [--target RUST_TARGET]

import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync, renameSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { parseArgs } from 'node:util'
import { addonPath, currentPlatform, PLATFORMS } from '../lib/platform.js'

const root = join(import.meta.dirname, '..')

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`scripts/build.js: ${message}`)
  process.exit(1)
}

/**
 * Runs cargo and returns the shared library that it built. Cargo names the file itself, so a
 * target folder that was moved by CARGO_TARGET_DIR or a config file is found too.
 * @param {string[]} flags
 * @returns {string}
 */
function compile(flags) {
  const cargo = spawnSync(
    'cargo',
    ['build', '--lib', '--locked', '--message-format=json-render-diagnostics', ...flags],
    { cwd: root, stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8', maxBuffer: Infinity },
  )
  if (cargo.error) fail(`cannot run cargo (${cargo.error.message}); the build needs Rust`)
  if (cargo.status !== 0) fail('cargo build failed')

  const library = cargo.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(
      ({ reason, target }) => reason === 'compiler-artifact' && target.name === 'dsh_receipts',
    )
    .flatMap(({ filenames }) => filenames)
    .find((file) => /\.(so|dylib|dll)$/.test(file))
  return library ?? fail('cargo built no shared library')
}

/**
 * Replaces the file by a rename: writing into an addon that a running DSH has mapped would crash it.
 * @param {string} library
 * @param {string} destination
 */
function publish(library, destination) {
  const partial = `${destination}.${process.pid}.partial`
  mkdirSync(dirname(destination), { recursive: true })
  copyFileSync(library, partial)
  renameSync(partial, destination)
}

const { debug, target } = parseArgs({
  options: { debug: { type: 'boolean' }, target: { type: 'string' } },
}).values

const platform = target === undefined ? currentPlatform() : PLATFORMS.get(target)
if (platform === undefined) {
  fail(`unknown target ${target}; choose from ${[...PLATFORMS.keys()].join(', ')}`)
}

// With `--examples` the dependencies get the features that the tests give them, and so compile once.
const profile = debug ? '--examples' : '--release'
const library = compile([profile, ...(target ? ['--target', target] : [])])
const destination = addonPath(platform)
publish(library, destination)
console.error(`built ${relative(root, destination)}`)
