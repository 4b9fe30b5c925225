// What only DSH 0.1.0 does: chunks, format 0, calls that it lets through, and its place for the web
// line. streaming.test.js has the path of its tokens.

import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { describe, it } from 'node:test'
import { launch } from '../report/browser.js'
import { MAIN_HOST, OLD_HOST } from '../rig/hosts.js'
import { awaitJob, bash, call, job, read, together, write } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { check, failed, passed } from './expected.js'
import { FAIL, logged, openLab, PASS, PROJECT, played } from './project.js'
import { scenarios } from './scenario.js'
import { audit, auditsClean, storedSessionTests } from './stored.js'
import { BothPages } from './ui.js'

const host = OLD_HOST
const typed = (command) => call('bash', { command })

scenarios({
  'a call id is used twice in one reply, and arguments are no JSON': {
    host,
    steps: [
      together(bash(FAIL, {}, 'twin'), bash(PASS, {}, 'twin')),
      call('bash', `{"command": "${PASS}`),
    ],
    turns: [
      {
        tools: { succeeded: 1, failed: 2 },
        signals: ['test failed', 'test succeeded'],
        checks: [failed(1), passed(2)],
        flags: ['failed'],
      },
    ],
  },

  'jobs end with no event of their own': {
    host,
    steps: (lab) => [
      job(PASS),
      awaitJob(1),
      job(FAIL),
      () => logged(lab, /fail.test.mjs. finished/),
    ],
    turns: [
      {
        tools: { succeeded: 3 },
        signals: ['test unresolved', 'test unresolved'],
        checks: [check(1, 'succeeded', 'job'), check(3, 'failed', 'job')],
        flags: ['failed'],
      },
    ],
  },

  'a subagent runs in the foreground': {
    host,
    steps: (lab) => [
      call('subagent', {
        description: 'Delegate',
        prompt: lab.model.script([bash(FAIL)]),
        run_in_background: false,
      }),
    ],
    turns: [
      { tools: { succeeded: 1 }, checks: [failed(1, { by: 1 })], flags: ['failed'] },
      {
        session: 1,
        tools: { failed: 1 },
        signals: ['test failed'],
        checks: [failed(1)],
        flags: ['failed'],
      },
    ],
  },

  'the persistent shell prints no marker for exit code 0': {
    host,
    preset: 'minimal',
    steps: [PASS, FAIL].map(typed),
    turns: [
      {
        tools: { succeeded: 1, failed: 1 },
        signals: ['test succeeded', 'test failed'],
        // A command that waits for input has no marker either, so only the output tells.
        checks: [passed(1, { basis: 'output' }), failed(2)],
        flags: ['failed'],
      },
    ],
  },

  // The wheel's launcher refuses a blank DSH_HOME. Here it means `.dsh` in the lab's own HOME.
  'Code Mode under the event names of format 0, with a blank DSH_HOME': {
    host,
    env: { DSH_TOOLS_MODE: 'code', DSH_HOME: '' },
    steps: [
      call('run_code', {
        description: 'Test',
        code: `await tools.bash({ command: '${FAIL}', description: 'Test' })`,
      }),
    ],
    turns: [
      {
        tools: { succeeded: 1, failed: 1, nested: 1 },
        signals: ['test failed'],
        checks: [failed(2, { origin: 'nested' })],
        flags: ['failed'],
      },
    ],
    also: {
      'writes nothing into the project': (lab) => {
        assert.deepEqual(readdirSync(lab.workspace).sort(), Object.keys(PROJECT).sort())
      },
    },
  },
})

it('SIGKILL as soon as a chunk is recorded raises no alarm, nor does the resume', async (t) => {
  const lab = await openLab(t, { host })
  await lab.install('web')
  lab.patch([{ id: 'dsh-receipts', config: { evidence: { chunks: 'each' } } }])
  const killed = await lab.web()
  const session = await killed.createSession()
  await killed.prompt(session, [{ text: 'All tests', finish: 'never' }])
  await until('a chunk', () => lab.records().some((it) => it.eventType === 'assistant/chunk'))
  await killed.dsh.stop('SIGKILL')
  await audit(lab, 0)

  const restarted = await lab.web()
  await restarted.prompt(session, [bash(PASS)])
  await restarted.turnEnded(session, 2)
  await restarted.stop()
  await auditsClean(lab)
})

it('the web line is a node of the chat, which disturbs no other', async (t) => {
  const lab = await openLab(t, { host })
  await lab.install('web')
  const web = await lab.web()
  await web.call('workspace/create', { path: lab.workspace })
  const session = await web.createSession()
  for (const [index, step] of [read('answer.mjs'), bash(FAIL), write('new.mjs', '')].entries()) {
    await web.prompt(session, [step])
    await web.turnEnded(session, index + 1)
  }
  const browser = await launch()
  t.after(() => browser.close())
  const pages = await BothPages.open(browser, web, session)
  const ui = pages.light
  // This host has no place for the status, so the last line carries it.
  const standing = 'Tests still failing since turn 2 · files changed since'
  const lines = { 2: '✕Tests failed (1 of 1)', 3: `✕Code changed, nothing checked · ${standing}` }
  await ui.shows(lines)
  await pages.dark.shows({
    2: '✕测试失败（1 个中有 1 个）',
    3: '✕代码已改动，未做检查 · 测试自第 2 轮起仍然失败 · 之后文件有改动',
  })
  await pages.each(async (ui) => {
    assert.ok((await ui.rows(2))[0].includes(`$ ${FAIL}`))
    assert.ok((await ui.rows(3)).join().includes(`$ ${FAIL}`))
  })

  await t.test('a turn without a line takes no room', async () => {
    const nodes = ui.page.locator('[data-chat-flow-kind="dsh-receipts"]')
    const displays = await nodes.evaluateAll((all) => all.map((it) => getComputedStyle(it).display))
    assert.deepEqual(displays, ['none', 'block', 'block'])
  })

  await t.test("the host's row of files and its Branch button work", async () => {
    const lastButton = (name) => ui.page.getByRole('button', { name }).last()
    await lastButton(/new\.mjs/).waitFor()
    await lastButton(/Branch/).click()
    await until('the fork', () => ui.questions.at(-1).sessionId !== session)
    await ui.shows(lines)
    assert.deepEqual(ui.errors, [])
  })

  await t.test('a longer session opens at its end, though its lines arrive late', async () => {
    const long = await web.createSession()
    for (const [index, text] of ['Done.', 'Words.\n\n'.repeat(30)].entries()) {
      await web.prompt(long, [bash(FAIL), { text }], 'The long one')
      await web.turnEnded(long, index + 1)
    }
    await pages.each((ui) => ui.opensAtItsEnd('The long one', 2))
  })

  await t.test('a foreign origin gets nothing', async () => {
    const payload = { ask: 'lines', sessionId: session, turns: [] }
    const status = async (headers) =>
      (await web.post('/dsh-receipts/receipts', 'receipts', payload, headers)).status
    assert.deepEqual([await status(), await status({ origin: 'http://example.test' })], [200, 403])
  })
})

describe('a home that 0.1.0 wrote, after the upgrade to the main host', () => {
  const getLab = played(
    async (lab) => {
      await lab.headless([bash(FAIL)]).output()
      lab.use(MAIN_HOST)
      await lab.headless([bash(PASS)]).output()
    },
    { host },
  )
  storedSessionTests(getLab)

  it('goes on in the same profile and the same chain', async () => {
    const lab = getLab()
    assert.deepEqual(
      lab.sessions().map(({ path }) => basename(path)),
      ['session.jsonl.zstd', 'session.v4.jsonl.zstd'],
    )
    assert.deepEqual(
      lab.records('turn-summary').map(({ flags }) => flags),
      [['failed'], []],
    )
    const { status, records } = JSON.parse(await lab.cli('verify', '--json').output())
    assert.deepEqual([status, records], ['intact', lab.records().length])
  })

  it('shows the commands of both', async () => {
    const shown = await getLab().cli('log').output()
    assert.ok(shown.includes(FAIL) && shown.includes(PASS), shown)
  })
})
