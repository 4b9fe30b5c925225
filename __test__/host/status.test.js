// The session's status, in Chromium against one real web profile and the packed tarball.
// `tests/workspace/status.rs` has the rules.

import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { launch } from '../report/browser.js'
import { bash, call, delegate, job } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { openLab } from './project.js'
import { SessionPage } from './ui.js'

const HOSTILE = '<img src=x onerror=alert(1)>'
const HOSTILE_FILE = `${HOSTILE}.mjs`
const SUITE = 'node --test'
const LINT = 'sh lint.sh'
const FAILING = '✕Tests still failing since turn 1'
const PASSED = '✓Passed on these files'
const CHANGED = '!Files changed since the pass'
const NO_ANSWER = '!No answer from dsh-receipts · trying again'

const files = {
  'answer.mjs': 'export const answer = 41\n',
  'answer.test.mjs': `import assert from 'node:assert'
import fs from 'node:fs'
import test from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { answer } from './answer.mjs'
test(${JSON.stringify(HOSTILE)}, () => assert.equal(answer, 42))
while (fs.existsSync('hold')) await sleep(50)
`,
  'other.test.mjs': "import test from 'node:test'\ntest('other', () => {})\n",
  'lint.sh': 'true\n',
  '.gitignore': 'hold\nlinked\n',
}

test('the status says where the session stands, wherever one looks', async (t) => {
  const [lab, browser] = await Promise.all([openLab(t, { files }), launch()])
  t.after(() => browser.close())
  const sh = (line) => lab.run('bash', ['-c', line]).output()
  const save = (name, text) => writeFileSync(join(lab.workspace, name), text)
  await Promise.all([lab.install('web'), sh('git init && git add -A && git commit -m First')])
  let web = await lab.web()
  const { workspace } = await web.call('workspace/create', { path: lab.workspace })
  const create = () => web.createSession({ cwd: undefined, workspaceId: workspace.workspaceId })
  const [session, talker] = [await create(), await create()]
  let turns = 0
  const turn = async (...steps) => {
    await web.prompt(session, steps, 'The work')
    await web.turnEnded(session, ++turns)
  }
  await web.prompt(talker, [], 'Only talk')
  await turn(bash(`echo '${HOSTILE}'; ${SUITE} 2>&1 | tail -40`))
  await turn(bash(LINT))
  const ui = await SessionPage.open(browser, web, session)
  const { page } = ui
  const composer = page.locator('[contenteditable=true]')
  const sign = (id) => page.locator(`[data-receipts-sign="${id}"]`)
  const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color)
  const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement)
  const tabToAndPress = async (name) => {
    const button = ui.panel.getByRole('button', { name })
    for (let tabs = 0; tabs < 8 && !(await hasFocus(button)); tabs++)
      await page.keyboard.press('Tab')
    await page.keyboard.press('Enter')
  }

  await t.test('a failure stays in view after a later check has passed', async () => {
    await ui.says(FAILING)
    await ui.line(2).getByText('✓').waitFor()
    assert.equal(await sign(session).getAttribute('aria-label'), FAILING.slice(1))
    assert.equal(await sign(talker).getAttribute('aria-label'), 'Tests failed on these files')
    assert.notEqual(await colourOf(sign(talker)), await colourOf(sign(session)))
  })

  await t.test('it opens to the command, the failing test and HEAD, all as text', async () => {
    const rows = await ui.details()
    assert.ok(rows[0].includes(`$ echo '${HOSTILE}'; ${SUITE} 2>&1 | tail -40\n`), rows[0])
    assert.ok(rows[0].includes(`✖ ${HOSTILE}`), rows[0])
    assert.match(rows[0], /41 == 42/)
    assert.match(rows.at(-1), /^✕The last commit, HEAD \w{7}, has failed$/)
    assert.equal(await ui.panel.locator('img').count(), 0)
    await page.keyboard.press('Escape')
    await ui.panel.waitFor({ state: 'hidden' })
    assert.ok(await hasFocus(ui.status))
  })

  await t.test('a request goes after what was typed, and is not sent', async () => {
    await composer.pressSequentially('My words.')
    await composer.press('ControlOrMeta+a')
    const sent = lab.model.requests.length
    await ui.details()
    await tabToAndPress('Draft a request')
    await composer.getByText(/^My words\. A check is still failing\..*without a pipe\.$/).waitFor()
    await until('the focus', () => hasFocus(composer))
    await composer.clear()
    assert.equal(lab.model.requests.length, sent)
  })

  await t.test('the report of the session is saved', async () => {
    await ui.details()
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      tabToAndPress('Save report'),
    ])
    assert.match(download.suggestedFilename(), /^dsh-receipts-\w{8}\.html$/)
    const html = readFileSync(await download.path(), 'utf8')
    assert.ok(html.includes(LINT) && !html.includes('Only talk'))
    assert.ok(!html.includes(HOSTILE))
    await page.keyboard.press('Escape')
  })

  await t.test('a longer session opens at its end, and leads back to the failure', async () => {
    const long = { text: 'Words.\n\n'.repeat(8) }
    for (let count = 0; count < 3; count++) await turn(bash(LINT), long)
    await sign(talker).click()
    await ui.says('✕Tests failed on these files')
    // DSH misses the chat's growth only now and then. Here it never hears of any.
    await page.evaluate(() => {
      ResizeObserver.prototype.observe = () => {}
    })
    await page.getByRole('treeitem', { name: 'The work' }).click()
    await ui.line(turns).waitFor()
    const chat = page.locator('[data-conversation-scroll]')
    const gap = () => chat.evaluate((it) => it.scrollHeight - it.clientHeight - it.scrollTop)
    assert.ok((await gap()) < 2, `it stops ${await gap()} px short`)

    await page.getByRole('tab').last().click()
    await ui.details()
    await tabToAndPress('Go to turn 1')
    await until('the focus', () => hasFocus(ui.line(1).locator('summary')))
    const { y } = await ui.line(1).boundingBox()
    assert.ok(y > 0 && y < (await composer.boundingBox()).y && (await gap()) > 200)
    await page.reload()
  })

  await t.test('it follows checks in mid-turn', async () => {
    save('answer.mjs', 'export const answer = 42\n')
    await ui.says(`${FAILING} · files changed since`)
    await turn(bash(SUITE), () => ui.says(PASSED), bash('echo // >> other.test.mjs'))
    await ui.says(CHANGED)
    await turn(bash(`${SUITE} other.test.mjs`))
    await ui.says('·Only a part has run')
    assert.match((await ui.rows(turns))[0], /^·Tests: passed \(only a part, 1 passed\)/)
  })

  await t.test('a turn loses "work was still going on" once its subagent is back', async () => {
    save('hold', '')
    await turn(delegate(lab, [bash(SUITE)]))
    const delegating = turns++
    await ui.line(delegating).getByText('work was still going on').waitFor()
    await sh('rm hold')
    await web.turnEnded(session, turns)
    await ui.says(PASSED)
    await ui.line(delegating).waitFor({ state: 'detached' })
  })

  await t.test("it follows a person's edit and commit, and names the file as text", async () => {
    await ui.details()
    await ui.panel.getByText(/HEAD \w{7}, has failed/).waitFor()
    await sh('git commit -am Second')
    await ui.panel.getByText(/HEAD \w{7}, has passed/).waitFor()
    save(HOSTILE_FILE, 'export {}\n')
    await ui.says(CHANGED)
    await ui.panel.getByText(`1 file changed since that run${HOSTILE_FILE}`).waitFor()
    assert.equal(await ui.panel.locator('img').count(), 0)
    await page.keyboard.press('Escape')
  })

  await t.test('`tested` names the script that ran', async () => {
    assert.match((await lab.cli('tested', 'HEAD~').ended).stdout, /lint: sh lint\.sh,/)
  })

  await t.test('it follows a run in a terminal', async () => {
    await lab.cli('run', '--', ...SUITE.split(' ')).output()
    await ui.says(PASSED)
    save(HOSTILE_FILE, 'export default 1\n')
    await ui.says(CHANGED)
  })

  await t.test('in Chinese and dark', async () => {
    const options = { locale: 'zh-CN', colorScheme: 'dark' }
    const dark = await SessionPage.open(browser, web, session, options)
    await dark.says('!通过之后文件有改动')
    const rows = await dark.details()
    assert.equal(rows[1], `·那次运行之后有 1 个文件有改动\n${HOSTILE_FILE}`)
    assert.notEqual(await colourOf(dark.panel), await colourOf(ui.panel))
    await dark.panel.getByRole('button', { name: '起草请求' }).press('Enter')
    await dark.page.locator('[contenteditable=true]').getByText('不要使用管道').waitFor()
    assert.deepEqual(dark.errors, [])
    await dark.page.close()
  })

  await t.test('all sessions in view share one request, which is then held', async () => {
    ui.otherQuestions.length = 0
    await page.reload()
    await until('a held request', () => ui.otherQuestions.some((it) => it.knownVersion))
    await sign(talker).waitFor()
    const held = ui.otherQuestions.at(-1)
    assert.deepEqual(held.sessionIds, [session, talker])
    // Each request that follows is one for a change: a page that polled would have sent more.
    ui.otherQuestions.length = 0
    await sh(`sleep 2; rm '${HOSTILE_FILE}'`)
    await ui.says(PASSED)
    await until('the next held request', () => ui.otherQuestions.length > 0)
    assert.equal(ui.otherQuestions.length, 1)
  })

  await t.test('a session that has moved is held against its new work tree', async () => {
    await sh('git worktree add linked && cp answer.test.mjs linked/new.test.mjs')
    await web.prompt(talker, [call('working_directory', { cd: 'linked' })])
    await web.turnEnded(talker, 2)
    await web.prompt(talker, [bash(SUITE)])
    await web.turnEnded(talker, 3)
    await page.getByRole('treeitem', { name: 'Only talk' }).click()
    await sh('rm linked/other.test.mjs')
    await ui.says(CHANGED)
    await page.getByRole('treeitem', { name: 'The work' }).click()
    await ui.says(PASSED)
    await sh('rm -r linked')
  })

  await t.test('a kill takes the tick away, and its turn and job say what happened', async () => {
    save('hold', '')
    await turn(job(SUITE))
    await ui.says('!Tests have not finished')
    const began = Promise.withResolvers()
    await web.prompt(session, [bash('true'), began.resolve, { text: 'Well', finish: 'never' }])
    await began.promise
    await page.getByText('Well').waitFor()
    await web.dsh.stop('SIGKILL')
    await sh('rm hold')
    await ui.says(NO_ANSWER)
    assert.deepEqual(ui.errors, [])
    await page.close()

    web = await lab.web()
    const after = await SessionPage.open(browser, web, session)
    await after.says('!DSH stopped before the tests finished')
    await after.line(turns).getByText('DSH stopped before the job ended').waitFor()
    await after
      .line(turns + 1)
      .getByText('DSH stopped during this turn')
      .waitFor()
  })
})
