// Prints, as JSON, the value of an expression over the npm exports of the package in $PACKAGE.
// Usage: node library.js EXPRESSION

import { join, relative } from 'node:path'
import { pathToFileURL } from 'node:url'
import { filesUnder, readLines } from '../rig/files.js'
import { Context, Home, Session } from '../support/context.js'

const plugin = await import(pathToFileURL(join(process.env.PACKAGE, 'index.js')))
const home = new Home(process.env.DSH_HOME)
const inHome = (name) => join(home.path, name)

/** A stored session, as the host hands it to plugins. */
function stored(id) {
  return { id, events: readLines(inHome(`sessions/project/${id}/session.jsonl`)).slice(1) }
}

/** The files that one turn adds to the home, as keys, so that a later release may add more. */
async function filesWrittenWith(config) {
  const before = filesUnder(home.path)
  const ctx = new Context(home)
  await plugin.apply(ctx, config)
  new Session(ctx).wholeTurn()
  await ctx.dispose()
  const added = filesUnder(home.path).filter((path) => !before.includes(path))
  const names = added.map((path) => relative(home.path, path).replace(/[0-9a-f]{32}/, 'LOG_ID'))
  return Object.fromEntries(names.filter((name) => !/lock$/.test(name)).map((name) => [name, true]))
}

const scope = { plugin, inHome, stored, filesWrittenWith }
const evaluate = new Function(...Object.keys(scope), `return ${process.argv[2]}`)
console.log(JSON.stringify(await evaluate(...Object.values(scope))))
