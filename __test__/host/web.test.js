// The line under each turn, in Chromium against the real web profile and the packed tarball.

import assert from 'node:assert/strict'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { launch } from '../report/browser.js'
import { CLOSING_CLAIM } from '../rig/model.js'
import { Program } from '../rig/program.js'
import { bash, edit, read, write } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { plugin } from './installed.js'
import { ANSWER, FAIL, HELD, holding, openLab, PASS, release } from './project.js'
import { SessionPage, withDemo } from './ui.js'

const HOSTILE = '<img src=x onerror=alert(1)>'
const FAILED = '✕Tests failed (1 of 1)'
const NO_ANSWER = '!No answer from dsh-receipts · trying again'
const PASSED = '·Tests passed (1, only a part)'

let browser
before(async () => {
  browser = await launch()
})
after(() => browser.close())

/** A session, with `turn` to play one and `open` to look at it. */
async function start(t, { config, isAdded } = {}) {
  const lab = await openLab(t)
  await (isAdded ? lab.add('web') : lab.install('web'))
  if (config) lab.patch([{ id: 'dsh-receipts', config }])
  const state = { lab, web: await lab.web(), turns: 0 }
  await state.web.call('workspace/create', { path: lab.workspace })
  state.session = await state.web.createSession()
  state.turn = async (...steps) => {
    await state.web.prompt(state.session, steps)
    await state.web.turnEnded(state.session, ++state.turns)
  }
  state.open = async (options, session = state.session) => {
    const ui = await SessionPage.open(browser, state.web, session, options)
    t.after(() => ui.page.close())
    return ui
  }
  return state
}

const replies = (ui, count) =>
  until(`${count} replies`, async () => (await ui.page.getByText(CLOSING_CLAIM).count()) >= count)

test('each turn that checked or changed something has its line, now and later', async (t) => {
  const it = await start(t, { isAdded: true })
  await it.turn(read('answer.mjs'))
  const ui = await it.open()
  await it.turn(bash(`echo '${HOSTILE}'; ${FAIL} 2>&1 | tail -40`))
  await ui.shows({ 2: FAILED })
  await it.turn(bash(PASS), write('new.mjs', 'export {}\n'))
  await it.turn(bash(ANSWER), edit('answer.mjs', '41', '42'), bash(ANSWER))
  await it.turn(write('newer.mjs', 'export {}\n'))
  const lines = {
    2: FAILED,
    3: '!Tests passed (1, only a part) · code changed since',
    4: `${PASSED} · an earlier failure was fixed`,
    5: '!Code changed, nothing checked',
  }
  await ui.shows(lines)

  await t.test('it opens to the command, as text, and the output around the failure', async () => {
    const [check, flag] = await ui.rows(2)
    assert.deepEqual(check.split('\n').slice(0, 2), [
      '✕Tests: failed (1 failed, by its output, the rest of the line hid its exit code)',
      `$ echo '${HOSTILE}'; ${FAIL} 2>&1 | tail -40`,
    ])
    assert.match(check, /^✖ bad /m)
    assert.equal(flag, '✕A check failed, and no later run of it succeeded')
    assert.equal(await ui.line(2).locator('img').count(), 0)
    assert.match((await ui.rows(4))[0], /^·Tests: failed \(1 failed, passed later\)/)
    assert.match(await ui.line(2).ariaSnapshot(), /group:\n\s+- text: Tests failed \(1 of 1\)/)
  })

  await t.test('a reload costs one request', async () => {
    ui.questions.length = 0
    await ui.page.reload()
    await ui.shows(lines)
    assert.deepEqual(
      ui.questions.map(({ turns }) => turns.length),
      [5],
    )
  })

  await t.test("the host's row of files and its Branch button work", async () => {
    await ui.page
      .getByRole('button', { name: /newer\.mjs/ })
      .last()
      .waitFor()
    await ui.page
      .getByRole('button', { name: /Branch/ })
      .last()
      .click()
    await until('the fork', () => ui.questions.at(-1).sessionId !== it.session)
    await ui.shows(lines)
    await ui.says('✕Tests still failing since turn 2 · files changed since')
    const fork = ui.questions.at(-1).sessionId
    await it.turn(bash(FAIL))
    await it.web.prompt(fork, [bash(PASS)])
    await ui.shows({ ...lines, 6: PASSED })
    lines[6] = FAILED
  })

  await t.test('after a restart, in Chinese and dark', async () => {
    const colourOf = ({ page }) =>
      page.locator('[data-receipt="5"]').evaluate((line) => getComputedStyle(line).color)
    const light = await colourOf(ui)
    await ui.page.close()
    await it.web.stop()
    it.web = await it.lab.web()
    const dark = await it.open({ locale: 'zh-CN', colorScheme: 'dark' })
    await dark.line(2).getByText('测试失败（1 个中有 1 个）').waitFor()
    assert.match((await dark.rows(2))[0], /^✕测试：失败（1 个失败，依据其输出/)
    assert.equal(await dark.page.locator('[data-receipt]').count(), Object.keys(lines).length)
    assert.notEqual(await colourOf(dark), light)
    await dark.page.close()
  })

  await t.test('the session has no event of ours, and opens after removal', async () => {
    assert.deepEqual(ui.errors, [])
    await it.web.stop()
    assert.doesNotMatch(JSON.stringify(it.lab.sessions()), /dsh-receipts|Tests failed/)
    await plugin(it.lab, 'remove', 'dsh-receipts').output()
    it.web = await it.lab.web()
    const plain = await it.open()
    await replies(plain, 6)
    assert.deepEqual([plain.questions, plain.errors], [[], []])
  })
})

test('failed and cancelled turns have a line, and a job that ends later updates one', async (t) => {
  const it = await start(t)
  await it.turn(bash(PASS), { error: { status: 400, message: 'No.' } })
  const ui = await it.open()
  await it.web.prompt(it.session, [bash(FAIL), { text: 'Well', finish: 'never' }])
  await ui.page.getByText('Well').waitFor()
  await it.web.call('session/cancel', { sessionId: it.session })
  await it.web.turnEnded(it.session, ++it.turns)
  await it.turn(bash(HELD, { run_in_background: true }), () => holding(it.lab))
  const lines = { 1: '!Tests passed (1, only a part) · the turn ended in an error', 2: FAILED }
  await ui.shows({ ...lines, 3: '!Tests not finished' })
  release(it.lab)
  await ui.shows({ ...lines, 3: FAILED, 4: FAILED })
})

test('a stopped or damaged ledger is named in place of any result', async (t) => {
  const it = await start(t)
  await it.turn(bash(PASS))
  const ui = await it.open()
  await ui.shows({ 1: PASSED })
  const secret = join(it.lab.home, 'evidence-keys', 'secret')
  const kept = readFileSync(secret)
  rmSync(secret)
  await it.turn(bash(PASS))
  await ui.shows({ 2: '!Nothing is being recorded: the ledger is stopped' })
  const [, status] = (await ui.rows(2))[1].match(/^\$ (.+)/m)
  assert.match((await it.lab.run('sh', ['-c', status]).ended).stdout, /no secret here/)

  writeFileSync(secret, kept)
  const ledger = readFileSync(it.lab.ledgerPath, 'utf8')
  writeFileSync(it.lab.ledgerPath, ledger.replace('"status":"succeeded"', '"status":"failed"'))
  await ui.page.reload()
  await ui.shows({ 2: '!Nothing is being recorded: the ledger needs a repair' })
  assert.match((await ui.rows(2))[1], / repair --ledger /)
})

test('no fault of ours stops the UI or blanks the transcript', async (t) => {
  const it = await start(t)
  await it.turn(bash(FAIL))
  const answering = (receipt) => (route) => {
    const { rpcId, payload } = route.request().postDataJSON()
    const all = (payload.turns ?? payload.sessionIds).map(() => receipt)
    const value = receipt && { receipts: all, statuses: all }
    return route.fulfill({ json: { type: 'server-response', rpcId, result: { ok: true, value } } })
  }
  const text = { en: 'Fine', zh: '好' }
  const faults = {
    'a failing request': (route) => route.abort(),
    'an answer that is no JSON': (route) => route.fulfill({ body: '<html>' }),
    'no answer': answering(null),
    'a text that is none': answering({ tone: 'good', text: { en: {}, zh: {} } }),
    'an unknown tone': answering({ tone: 'constructor', text }),
    'malformed rows': answering({ tone: 'good', text, rows: [null] }),
  }
  let currentFault = faults['a failing request']
  const prepare = (page) => page.route('**/receipts', (route) => currentFault(route))
  const ui = await it.open({ prepare })
  for (const [name, fault] of Object.entries(faults)) {
    await t.test(name, async () => {
      currentFault = fault
      // The end of a turn has the page ask for every line again.
      await it.turn({ text: CLOSING_CLAIM })
      const tries = () => ui.questions.filter(({ turns }) => turns.length === it.turns).length
      // The second try comes only once the first has been refused.
      await until('another try', () => tries() >= 2)
      await replies(ui, it.turns)
      await ui.shows({ [it.turns]: NO_ANSWER })
      await ui.says(NO_ANSWER)
    })
  }
  await t.test('it tries again by itself, also for a line that is opened', async () => {
    await ui.page.unroute('**/receipts')
    await ui.shows({ 1: FAILED })
    await ui.says('✕Tests still failing since turn 1')
    await ui.page.route('**/receipts', (route) => route.abort())
    assert.match((await ui.rows(1))[0], /^!No answer/)
    await ui.page.unroute('**/receipts')
    await ui.line(1).getByText(FAIL).waitFor()
  })

  await t.test('a status that throws as it loads leaves the lines', async () => {
    const body = 'throw new Error("broken")'
    await ui.page.route(/client\.status\.js/, (route) =>
      route.fulfill({ contentType: 'text/javascript', body }),
    )
    await ui.page.reload()
    await ui.shows({ 1: FAILED })
    await until('the error', () => ui.errors.length > 0)
    assert.deepEqual([...new Set(ui.errors.splice(0))], ['broken'])
  })

  // Our own script is served with the name of something that it needs changed.
  const ourScript = /dsh-receipts.*client\.js/
  const changes = {
    'a missing service': ["'connection']", "'gone']"],
    'a missing module': ["require('react')", "require('gone')"],
  }
  for (const [name, [from, to]] of Object.entries(changes)) {
    await t.test(name, async () => {
      let isChanged = false
      await ui.page.route(ourScript, async (route) => {
        const script = await (await route.fetch()).text()
        isChanged = script.includes(from)
        await route.fulfill({ contentType: 'text/javascript', body: script.replace(from, to) })
      })
      ui.questions.length = 0
      await ui.page.reload()
      await replies(ui, 1)
      assert.deepEqual([isChanged, ui.questions], [true, []])
      await ui.page.unroute(ourScript)
    })
  }
  assert.deepEqual(ui.errors, [])

  await t.test('a bad request gets an error, and a foreign origin nothing', async () => {
    const payload = { ask: 'lines', sessionId: it.session, turns: [] }
    assert.deepEqual(await ask(it.web, payload), [200, true])
    assert.deepEqual(await ask(it.web, { ...payload, turns: 'all' }), [200, false])
    assert.deepEqual(await ask(it.web, payload, { origin: 'http://example.test' }), [403, false])
  })
})

test('web: { enabled: false } leaves no line and no status', async (t) => {
  const it = await start(t, { config: { web: { enabled: false } } })
  await it.turn(bash(FAIL))
  const ui = await it.open()
  await until('both requests', () => ui.questions.length > 0 && ui.otherQuestions.length > 0)
  const method = 'dsh-receipts/receipts'
  const answer = await it.web.post(`/api/${method}`, method, ui.questions[0])
  assert.deepEqual((await answer.json()).result.value, { isOff: true })
  await replies(ui, 1)
  await ui.shows({})
  await ui.says('')
  assert.equal(it.lab.records('turn-summary').length, 1)
})

test('the demo leaves a session open in which the claim and the line differ', () =>
  withDemo(browser, async (open, command) => {
    const ui = await open()
    const stale = '!Tests passed (1) · code changed since'
    await ui.shows({ 1: FAILED, 2: stale })
    await ui.says('!Files changed since the pass')
    const env = { PATH: process.env.PATH }
    const { exit, stdout, stderr } = await new Program('sh', ['-c', command], { env }).ended
    assert.equal(exit, 1, stdout + stderr)
    await ui.says('✕Tests failed on these files')
    await ui.page.close()
  }))

/** The HTTP status, and whether the answer is a good one. */
async function ask(web, payload, headers) {
  const method = 'dsh-receipts/receipts'
  const response = await web.post(`/api/${method}`, method, payload, headers)
  return [response.status, (await response.text()).includes('"ok":true')]
}
