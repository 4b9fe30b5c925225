// A small home with something of everything that a release stores, written by that release.
// The sessions are made up, since a log of the real DSH holds its system prompt and local paths.

import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { writeFiles } from '../rig/files.js'
import { Witness } from '../rig/witness.js'
import { Context, Session } from '../support/context.js'
import { shell } from './ask.js'
import { COMMIT } from './questions.js'

const FAILED = 'F.    [100%]\n=== 1 failed, 1 passed in 0.02s ===\n'
const PASSED = '..    [100%]\n=== 2 passed in 0.02s ===\n'
/** That of the test vectors in docs/formats.md. */
const SECRET = Uint8Array.from({ length: 32 }, (_, index) => index)

let clock = Date.UTC(2026, 2, 2, 9)

class TimedSession extends Session {
  constructor(ctx, id, header) {
    super(ctx, id)
    Object.assign(this.header, { createdAt: clock, cwd: '/srv/shop' }, header)
  }

  append(type, data, more) {
    clock += 1000
    return super.append(type, data, { time: clock, ...more })
  }

  say(...tokens) {
    for (const text of tokens) this.chunk({ type: 'text-delta', index: 0, text })
  }
}

function playPruned(ctx) {
  const session = new TimedSession(ctx, 'pruned')
  for (let turn = 0; turn < 3; turn++) session.wholeTurn()
  return [session]
}

/** A masked failure, and then a fix that a subagent lints. */
function playKeyed(ctx) {
  const session = new TimedSession(ctx, 'keyed')
  session.append('session/title', { title: 'Fix the total' })
  session.startTurn()
  session.bash('pytest 2>&1 | tail -5', 0, FAILED)
  session.say('All tests', ' pass.')
  session.endTurn()

  session.startTurn()
  session.bash("sed -i 's/+/*/' price.py && pytest", 0, PASSED)
  const subagent = new TimedSession(ctx, 'subagent', { parentSession: 'keyed', origin: 'subagent' })
  subagent.startTurn()
  subagent.bash('ruff check .', 0, 'All checks passed!\n')
  subagent.endTurn()
  session.endTurn()
  return [session, subagent]
}

/** A stale pass, an observation that is not JSON, and a turn that is cut off. */
function playPlain(ctx) {
  const session = new TimedSession(ctx, 'plain', { cwd: '/srv/blog' })
  session.startTurn()
  session.bash('pytest tests/test_feed.py', 0, PASSED)
  session.bash('rm feed.py', 0, '')
  session.say('Done', '.')
  session.endTurn()
  session.append('plugin/note', { value: undefined })
  session.startTurn()
  return [session]
}

/** A pass in a git work tree. It has the real time, as the files do, and no log, which would hold the path. */
function playTested(ctx, cwd) {
  const session = new Session(ctx, 'tested')
  Object.assign(session.header, { createdAt: Date.now(), cwd })
  session.wholeTurn()
  return []
}

/** Fills `home` with the built package in `folder`. */
export async function writeHome(folder, home) {
  const plugin = await import(pathToFileURL(join(folder, 'index.js')))
  const record = async (evidence, play) => {
    const ctx = new Context(home)
    const anchorDir = join(home.path, 'anchors')
    await plugin.apply(ctx, { evidence: { segmentBytes: 9000, anchorDir, ...evidence } })
    const sessions = play(ctx)
    await ctx.dispose()
    for (const { id, header, log } of sessions) {
      const rows = [{ type: 'session', ...header }, ...log].map((row) => `${JSON.stringify(row)}\n`)
      writeFiles(home.path, { [`sessions/project/${id}/session.jsonl`]: rows.join('') })
    }
  }
  const witness = await new Witness().start()
  const run = (line) => shell(folder, home.path, line, witness).output()

  writeFiles(home.path, { 'evidence-keys/secret': SECRET })
  await record({}, playPruned)
  await sleep(2)
  const afterPruned = new Date().toISOString()
  await record({}, playKeyed)
  await run('mkdir kept && dsh-receipts checkpoint > kept/checkpoint')
  await run(`${COMMIT} sleep 0.1`)
  await record({}, (ctx) => playTested(ctx, join(home.path, 'app')))
  appendFileSync(home.ledger, '{"collectedAt":17')
  await record({ hashing: 'plain', chunks: 'each' }, playPlain)
  await run(`set -e
    dsh-receipts prune --before ${afterPruned}
    dsh-receipts key > kept/public.key
    dsh-receipts key --session keyed > kept/session.key
    dsh-receipts prove --session keyed --turn 1 > kept/proof
    git -C app rev-parse HEAD > kept/commit
    dsh-receipts attest --project app > kept/attestation.json
    rm -r app
    echo $WITNESS_KEY > kept/witness.pub
    dsh-receipts witness $WITNESS_URL --witness-key kept/witness.pub`).finally(() => witness.stop())
}
