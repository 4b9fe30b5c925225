// Runs all that CI demands, as scripts of package.json. Each line of output is led by its script's name.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'

/**
 * A stage begins when the one before it has passed. Its lists run side by side, so that a script
 * which waits for the network, a timer or a process leaves the processor to the other list.
 */
const STAGES = [
  [
    ['build:tests'],
    ['lint:style', 'typecheck', 'tools:install', 'host:install', 'host:install:old'],
  ],
  [['test:upstream'], ['test:rust', 'test:node', 'test:tarball', 'publint', 'performance:smoke']],
]

const env = {
  ...process.env,
  RUSTC_WORKSPACE_WRAPPER: join(import.meta.dirname, 'rustc-for-check'),
}

/** A line in which Node's test runner or Cargo names a failed test. */
const FAILED_TEST = /^✖ (?!failing tests:)|^test \S+ \.\.\. FAILED$/
const REPEATED_LINES = 100

/** @type {{ name: string, hasPassed: boolean, seconds: number, lines: string[] }[]} */
const results = []

/** @param {string[]} names */
async function runInTurn(names) {
  for (const name of names) {
    const start = performance.now()
    const script = spawn('pnpm', ['run', name], { env, stdio: ['ignore', 'pipe', 'pipe'] })
    /** @type {string[]} */
    const lines = []
    for (const input of [script.stdout, script.stderr]) {
      createInterface({ input }).on('line', (line) => {
        lines.push(line)
        console.log(`${name}: ${line}`)
      })
    }
    const [exit] = await once(script, 'close')
    const seconds = (performance.now() - start) / 1000
    results.push({ name, hasPassed: exit === 0, seconds, lines })
  }
}

const haveAllPassed = () => results.every(({ hasPassed }) => hasPassed)

for (const lists of STAGES) {
  if (haveAllPassed()) await Promise.all(lists.map(runInTurn))
}
// Other scripts may print thousands of lines after a failure, so each failure is repeated at the end.
const failures = results.filter(({ hasPassed }) => !hasPassed)
for (const { name, lines } of failures) {
  console.log([`\nThe end of ${name}, again:`, ...lines.slice(-REPEATED_LINES)].join('\n'))
}
for (const { name, hasPassed, seconds } of results) {
  console.log(`${hasPassed ? 'passed' : 'FAILED'}  ${seconds.toFixed().padStart(4)} s  ${name}`)
}
for (const { name, lines } of failures) {
  const named = new Set(lines.filter((line) => FAILED_TEST.test(line)))
  for (const line of named) console.log(`${name}: ${line}`)
}
process.exitCode = haveAllPassed() ? 0 : 1
