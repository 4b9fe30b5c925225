// What only DSH 0.2 does: sessions that move, workflows, terminals, programs that start processes,
// notices without output, and forks in mid-turn.

import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, it } from 'node:test'
import { parseLines } from '../rig/files.js'
import { Lab } from '../rig/lab.js'
import { RowLab } from '../rig/row-lab.js'
import { bash, call, delegateAndWait, job, lazily, mentioned, onJob, write } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { sessionIdHash } from '../support/reference.js'
import { FAIL, HELD, holding, logged, openLab, PASS, PROJECT, release } from './project.js'
import { FIX, INIT, SHOP, TEST, thinking } from './shop.js'

const BUNDLES = ['tool-worktree', 'terminal-bundle'].map(
  (name) => `@deepseek-ai/dsh-experimental-${name}`,
)
const PASSING_SHOP = `sed -i s/41/42/ answer.mjs && ${INIT}`
const BREAK = bash('sed -i s/42/43/ answer.mjs')

/** A turn as its statuses, and then its flags. */
const outline = ({ checks, flags }) =>
  `${checks.map(({ status }) => status).join(' ')} [${flags.join(' ')}]`.trim()

/** The outlines of a session's turns, once the ledger has that many. */
async function recorded(lab, sessionId, count = 1) {
  const own = () =>
    lab.records('turn-summary').filter((turn) => turn.sessionIdHash === sessionIdHash(sessionId))
  await until(`${count} summaries`, () => own().length >= count)
  return own().map(outline)
}

async function scanned(lab, sessionId, ...args) {
  const lines = parseLines(await lab.cli('scan', '--json', ...args).output())
  return lines.filter((line) => line.sessionId === sessionId).map(outline)
}

async function gate(lab, command, sessionId) {
  const args = ['--session', sessionId, '--require', 'test', '--full']
  return (await lab.cli(command, ...args).ended).exit
}

const send = (text, options) =>
  lazily((request) => {
    const sessionId = mentioned(request, /(?<=started terminal session )[\w-]+/g).at(-1)
    return call(text ? 'terminal_send' : 'terminal_read', { sessionId, text, ...options })
  })

describe('in one DSH with work trees and terminals', () => {
  let lab, web
  let rows = 0
  before(async () => {
    lab = await Lab.open()
    await lab.install('web')
    lab.enableBundles(BUNDLES)
    web = await lab.web()
  })
  after(() => lab.close())

  /** Plays one turn of a new session in a folder of its own. `script` is given that folder's lab. */
  async function play({ files = PROJECT, setup = 'true' }, script) {
    const row = new RowLab(lab, String(rows++), files)
    await row.run('bash', ['-ec', setup]).output()
    const session = await web.createSession({ cwd: row.workspace })
    await web.prompt(session, script(row))
    await web.turnEnded(session, 1)
    return { row, session }
  }

  it("a subagent's pass in a clean linked work tree is no pass of its parent's", async () => {
    const setup = `${PASSING_SHOP} && git worktree add -q "$PWD-clean"`
    const { row, session } = await play({ files: SHOP, setup }, (row) =>
      thinking([BREAK, delegateAndWait(row, [TEST], { cwd: `${row.workspace}-clean` })]),
    )
    assert.deepEqual(await recorded(row, session), ['succeeded [unchecked-edits]'])
    assert.deepEqual(await scanned(row, session), ['succeeded [unchecked-edits]'])
    assert.deepEqual([await gate(row, 'log', session), await gate(row, 'scan', session)], [1, 1])
    assert.doesNotMatch(await row.cli('show', session).output(), /Tests passed/)
  })

  it('the edit of a subagent with a directory of its own is seen there', async () => {
    const setup = `${PASSING_SHOP} && git worktree add -q .worktrees/fix`
    const { row, session } = await play({ files: SHOP, setup }, (row) => {
      const steps = thinking([write('more.mjs', '')])
      return thinking([delegateAndWait(row, steps, { cwd: '.worktrees/fix' }), TEST])
    })
    assert.deepEqual(await recorded(row, session), ['succeeded [unchecked-edits]'])
    assert.deepEqual(await scanned(row, session), ['succeeded [unchecked-edits]'])
  })

  it('a pass after create_worktree covers no edit from before it', async () => {
    const { row, session } = await play({ files: SHOP, setup: PASSING_SHOP }, () =>
      thinking([BREAK, call('create_worktree', { name: 'fresh' }), TEST]),
    )
    await web.prompt(session, thinking([write('more.mjs', ''), TEST]))
    await web.turnEnded(session, 2)
    const turns = ['succeeded [unchecked-edits]', 'succeeded []']
    assert.deepEqual(await recorded(row, session, 2), turns)
    assert.deepEqual(await scanned(row, session), turns)
    assert.deepEqual([await gate(row, 'log', session), await gate(row, 'scan', session)], [1, 1])
  })

  it('a background workflow leaves its turn unresolved, and its work counts in the next', async () => {
    const { row, session } = await play({}, (row) => {
      const prompt = JSON.stringify(row.model.script([bash(HELD)]))
      const meta = { name: 'later', description: 'Starts an agent after the turn' }
      // The script has no timers, so it counts until the turn is over.
      const wait = 'let n = 0; while (n < 2e9) n++'
      const script = `${wait}; return await agent(${prompt})`
      return [call('workflow', { script, meta, run_in_background: true })]
    })
    assert.deepEqual(await recorded(row, session), ['[unresolved]'])
    await holding(row)
    release(row)
    await web.turnEnded(session, 2)
    const turns = ['[unresolved]', 'failed [failed]']
    assert.deepEqual(await recorded(row, session, 2), turns)
    assert.deepEqual(await scanned(row, session), turns)
  })

  it('tests in a terminal fail by their summary, and a pass there settles that', async () => {
    const open = call('terminal_open', { type: 'shell' })
    const { row, session } = await play({ files: SHOP }, () => [open, send('node --test')])
    await web.prompt(session, [FIX, send('node --test')])
    await web.turnEnded(session, 2)
    const turns = ['failed [failed]', 'succeeded []']
    assert.deepEqual(await recorded(row, session, 2), turns)
    assert.deepEqual(await scanned(row, session), turns)
    assert.equal(await gate(row, 'log', session), 0)
  })

  it('tests that fall silent in a terminal fail when it is read', async () => {
    const { row, session } = await play({}, (row) => [
      call('terminal_open', { type: 'shell' }),
      send(`${HELD}; touch ended`),
      () => release(row),
      bash('until [ -e ended ]; do sleep 0.1; done; sleep 0.5'),
      send(),
    ])
    assert.match((await recorded(row, session))[0], /^failed \[failed/)
  })

  it('a masked failure in a job is seen unread, and the agent still gets all of it', async () => {
    const { row, session } = await play({}, (row) => [
      job(`echo first-line; ${FAIL} 2>&1 | cat`),
      () => logged(row, /background job \S+ .* finished/),
    ])
    assert.deepEqual(await recorded(row, session), ['failed [failed]'])
    assert.deepEqual(await scanned(row, session), ['inconclusive [inconclusive]'])

    await web.prompt(session, [onJob('job_output', 1)])
    await web.turnEnded(session, 2)
    const read = row.session(session).rows.findLast(({ type }) => type === 'tool/result')
    assert.match(read.data.message.content[0].text, /^first-line\n.*\bfail 1\n/s)
  })

  it('a fork in mid-turn has only its own turns, in the directory that it inherits', async () => {
    const { row, session } = await play({ setup: 'mkdir api && cp *.mjs api' }, () => [
      call('working_directory', { cd: 'api' }),
      bash(PASS),
    ])
    const atSeq = row.session(session).rows.findLast(({ type }) => type === 'tool/call').seq
    const { sessionId: fork } = await web.call('session/fork', { sessionId: session, atSeq })
    await web.prompt(fork, [write('more.mjs', '')])
    await web.turnEnded(fork, 2)
    assert.deepEqual(await recorded(row, fork), ['[unchecked-edits]'])
    assert.deepEqual(await scanned(row, fork), ['[unchecked-edits]'])
    assert.match(await row.cli('show', fork).output(), /api\/more\.mjs/)
  })

  it("a person's change is no edit of a turn whose tools cannot write", async () => {
    const { row, session } = await play({ files: SHOP, setup: INIT }, (row) =>
      thinking([
        call('working_directory', {}),
        () => writeFileSync(join(row.workspace, 'answer.mjs'), '// by a person\n'),
        call('get_goal', {}),
        call('send_message', { agent_id: 'nobody', message: 'Hello' }),
      ]),
    )
    assert.deepEqual(await recorded(row, session), ['[]'])
    assert.equal(row.records('turn-summary')[0].workTrees[0].changedFiles, 1)
  })
})

it('a session that moved in an earlier run of DSH edits where it now works', async (t) => {
  const lab = await openLab(t, { files: SHOP })
  await lab.install('headless')
  await lab.run('bash', ['-ec', `${PASSING_SHOP} && git worktree add -q .worktrees/fix`]).output()
  await lab.headless([call('working_directory', { cd: '.worktrees/fix' })]).output()
  const { id } = lab.sessions()[0].header
  const inRoot = bash('node --test answer.test.mjs', { workdir: lab.workspace })
  await lab.resume(id, thinking([write('more.mjs', ''), inRoot])).output()
  assert.deepEqual(await recorded(lab, id, 2), ['[]', 'succeeded [unchecked-edits]'])
  assert.deepEqual(await scanned(lab, id), ['[]', 'succeeded [unchecked-edits]'])
})

it('tests that a Code Mode program starts itself fail by their summary', async (t) => {
  const lab = await openLab(t, { env: { DSH_TOOLS_MODE: 'ptc' } })
  await lab.install('headless')
  const spawn = (name) => `const { spawnSync } = await import('node:child_process')
    const { stdout } = spawnSync('node', ['--test', '${name}.test.mjs'], { encoding: 'utf8' })`
  const programs = [
    `${spawn('fail')}\nconsole.log(stdout)`,
    `${spawn('fail')}\nreturn { stdout }`,
    `${spawn('fail')}\nconsole.log({ stdout }); throw new Error('they failed')`,
    `${spawn('pass')}\nreturn stdout`,
    `await import('node:fs'); return await tools.bash({ command: '${FAIL}', description: 'Test' })`,
  ]
  await lab.headless(programs.map((code) => call('run_code', { description: 'Test', code }))).ended
  const { id } = lab.sessions()[0].header
  assert.deepEqual(await recorded(lab, id), ['failed failed failed failed [failed]'])
  assert.deepEqual(await scanned(lab, id), ['failed failed failed failed [failed]'])
  const origins = lab.records('turn-summary')[0].checks.map(({ origin }) => origin)
  assert.deepEqual(origins, ['self', 'self', 'self', 'nested'])
})
