// Puts a question to a built package, in a throwaway copy of a home.

import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Program } from '../rig/program.js'
import { Witness } from '../rig/witness.js'

export const FIXTURES = join(import.meta.dirname, 'fixtures')

const FUNCTIONS = `dsh-receipts() { "$NODE" "$PACKAGE/bin/dsh-receipts.js" "$@"; }
library() { "$NODE" "$LIBRARY" "$@"; }
`

/** Starts a line of bash in `home`, with the CLI and the exports of the package in `folder`. */
export function shell(folder, home, line, witness) {
  const env = {
    PATH: process.env.PATH,
    TZ: 'UTC0',
    NODE: process.execPath,
    PACKAGE: folder,
    LIBRARY: join(import.meta.dirname, 'library.js'),
    DSH_HOME: home,
    WITNESS_URL: witness?.url,
    WITNESS_KEY: witness?.key,
  }
  return new Program('bash', ['-c', FUNCTIONS + line], { cwd: home, env })
}

/** The exit code, and each line of stdout as JSON. Of a `varying` field only the type is kept. */
export async function ask(folder, home, { line, varying }) {
  const copy = realpathSync(mkdtempSync(join(tmpdir(), 'release-')))
  const witness = await new Witness().start()
  try {
    cpSync(home, copy, { recursive: true })
    const { exit, stdout } = await shell(folder, copy, line, witness).ended
    const blank = (key, value) => (varying.includes(key) ? `<${typeof value}>` : value)
    const lines = stdout.replaceAll(copy, '<home>').split('\n').filter(Boolean)
    return { exit, json: lines.map((text) => JSON.parse(text, blank)) }
  } finally {
    witness.stop()
    rmSync(copy, { recursive: true })
  }
}

/** `actual` without the fields, at any depth, that `recorded` does not have. */
export function withoutNewFields(actual, recorded) {
  if (Array.isArray(actual)) return actual.map((item, at) => withoutNewFields(item, recorded?.[at]))
  if (!isObject(actual) || !isObject(recorded)) return actual
  const shared = Object.keys(actual).filter((key) => Object.hasOwn(recorded, key))
  return Object.fromEntries(
    shared.map((key) => [key, withoutNewFields(actual[key], recorded[key])]),
  )
}

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value)
