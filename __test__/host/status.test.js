// The session's status and the line, in Chromium against one real web profile and the packed tarball.
// Each point is seen in English and light, and in Chinese and dark. `tests/workspace/status.rs` has the rules.

import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { launch } from '../report/browser.js'
import { bash, call, delegate, job } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { openLab } from './project.js'
import { BothPages } from './ui.js'

const HOSTILE = '<img src=x onerror=alert(1)>'
const HOSTILE_FILE = `${HOSTILE}.mjs`
const SUITE = 'node --test'
const LINT = 'sh lint.sh'
const FAILING = ['✕Tests still failing since turn 1', '✕测试自第 1 轮起仍然失败']
const FAILED_HERE = ['✕Tests failed on these files', '✕测试在当前文件上失败']
const PASSED = ['✓Passed on these files', '✓当前文件已通过测试']
const CHANGED = ['!Files changed since the pass', '!通过之后文件有改动']
const NO_ANSWER = [
  '!No answer from dsh-receipts · trying again',
  '!dsh-receipts 没有响应 · 正在重试',
]
const LINT_PASSED = ['✓Lint passed', '✓静态检查通过']
const HEAD_FAILED = [/✕The last commit, HEAD \w{7}, has failed/, /✕最近的提交 HEAD \w{7} 未通过/]
const HID = ['hid its exit code', '掩盖了它的退出码']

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
  'build.sh': 'true\n',
  '.gitignore': 'hold\nlinked\n',
}

const sign = (page, id) => page.locator(`[data-receipts-sign="${id}"]`)
const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color)
const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement)
const assertHas = (text, part) => assert.ok(text.includes(part), `${part} is not in ${text}`)

/** Opens the status, and presses one of its buttons, all by keyboard. */
async function pressInStatus(ui, ...names) {
  await ui.details()
  const button = ui.panel.getByRole('button', { name: ui.pick(...names) })
  for (let tabs = 0; !(await hasFocus(button)); tabs++) {
    assert.ok(tabs < 8, 'Tab does not reach the button')
    await ui.page.keyboard.press('Tab')
  }
  await ui.page.keyboard.press('Enter')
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
  let pages = await BothPages.open(browser, web, session)

  await t.test('a failure stays in view after a later check has passed', async () => {
    await pages.says(FAILING)
    await pages.lineSays(2, LINT_PASSED)
    const colours = await pages.each(async (ui, page) => {
      const [own, other] = [sign(page, session), sign(page, talker)]
      assert.equal(await own.getAttribute('aria-label'), ui.pick(...FAILING).slice(1))
      assert.equal(await other.getAttribute('aria-label'), ui.pick(...FAILED_HERE).slice(1))
      assert.notEqual(await colourOf(other), await colourOf(own))
      return Promise.all([ui.status, ui.panel, ui.line(2), own].map(colourOf))
    })
    for (const [at, light] of colours[0].entries()) assert.notEqual(light, colours[1][at])
  })

  await t.test('it opens to the command, the failing test and HEAD, all as text', () =>
    pages.each(async (ui, page) => {
      const rows = await ui.details()
      assert.match(rows.at(-1), ui.pick(...HEAD_FAILED))
      await page.keyboard.press('Escape')
      await ui.panel.waitFor({ state: 'hidden' })
      assert.ok(await hasFocus(ui.status))
      for (const row of [rows[0], (await ui.rows(1))[0]]) {
        assertHas(row, `$ echo '${HOSTILE}'; ${SUITE} 2>&1 | tail -40\n`)
        assertHas(row, `✖ ${HOSTILE}`)
        assertHas(row, '41 == 42')
        assertHas(row, ui.pick(...HID))
      }
      assert.equal(await page.locator('img[src=x]').count(), 0)
    }),
  )

  await t.test('a request goes after what was typed, and is not sent', async () => {
    const sent = lab.model.requests.length
    await pages.each(async (ui) => {
      await ui.composer.pressSequentially('Mine.')
      await ui.composer.press('ControlOrMeta+a')
      await pressInStatus(ui, 'Draft a request', '起草请求')
      const draft = ui.pick(
        /^Mine\. A check is still failing\..*without a pipe\.$/,
        /^Mine\. 仍有检查失败。.*不要使用管道。$/,
      )
      await ui.composer.getByText(draft).waitFor()
      await until('the focus', () => hasFocus(ui.composer))
      await ui.composer.clear()
    })
    assert.equal(lab.model.requests.length, sent)
  })

  await t.test('the report of the session is saved', () =>
    pages.each(async (ui, page) => {
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        pressInStatus(ui, 'Save report', '保存报告'),
      ])
      assert.match(download.suggestedFilename(), /^dsh-receipts-\w{8}\.html$/)
      const html = readFileSync(await download.path(), 'utf8')
      assert.ok(html.includes(LINT) && !html.includes('Only talk'))
      assert.ok(!html.includes(HOSTILE))
      await page.keyboard.press('Escape')
    }),
  )

  // This host follows the chat's growth by itself. `old-host.test.js` has the one that does not.
  await t.test('a longer session opens at its end, though its lines arrive late', async () => {
    await pages.each((ui) => ui.openFromSidebar('Only talk'))
    await pages.says(FAILED_HERE)
    const long = { text: 'Words.\n\n'.repeat(8) }
    for (const line of [LINT, LINT]) await turn(bash(line), long)
    await turn(bash(`${SUITE} answer.test.mjs`))
    await pages.each((ui) => ui.opensAtItsEnd('The work', turns))
  })

  await t.test('the status leads back to the failure, also from another tab', () =>
    pages.each(async (ui, page) => {
      await page.getByRole('tab').last().click()
      await pressInStatus(ui, 'Go to turn 1', '跳到第 1 轮')
      await until('the focus', () => hasFocus(ui.line(1).locator('summary')))
      const { y } = await ui.line(1).boundingBox()
      assert.ok(y > 0 && y < (await ui.composer.boundingBox()).y && (await ui.gapToEnd()) > 200)
    }),
  )

  await t.test('it follows checks in mid-turn, and only a whole suite gets a tick', async () => {
    save('answer.mjs', 'export const answer = 42\n')
    await pages.says([`${FAILING[0]} · files changed since`, `${FAILING[1]} · 之后文件有改动`])
    await turn(bash(`${SUITE} | tail -40`), () => pages.says(PASSED))
    await pages.lineSays(turns, ['✓Tests passed (2)', '✓测试通过（2）'])
    await pages.each(async (ui) => assert.ok(!(await ui.rows(turns))[0].includes(ui.pick(...HID))))
    const part = bash(`${SUITE} other.test.mjs`)
    await turn(bash('echo // >> other.test.mjs'), () => pages.says(CHANGED), part)
    await pages.says(['·Only a part has run', '·只运行了一部分测试'])
    await pages.lineSays(turns, ['·Tests passed (1, only a part)', '·测试通过（1，仅一部分）'])
    const row = ['·Tests: passed (only a part, 1 passed)', '·测试：通过（仅一部分，1 个通过）']
    await pages.each(async (ui) => assertHas((await ui.rows(turns))[0], ui.pick(...row)))
  })

  await t.test('a turn loses "work was still going on" once its subagent is back', async () => {
    save('hold', '')
    await turn(delegate(lab, [bash(SUITE)]))
    const delegating = turns++
    const words = ['work was still going on', '仍有工作未结束']
    await pages.each((ui) =>
      ui
        .line(delegating)
        .getByText(ui.pick(...words))
        .waitFor(),
    )
    await sh('rm hold')
    await web.turnEnded(session, turns)
    await pages.says(PASSED)
    await pages.lineSays(delegating, ['', ''])
  })

  await t.test("it follows a person's edit and commit, and names the file as text", async () => {
    const panelsHave = (...words) =>
      pages.each((ui) => ui.panel.getByText(ui.pick(...words)).waitFor())
    await pages.each((ui) => ui.details())
    await panelsHave(...HEAD_FAILED)
    await sh('git commit -am Second')
    await panelsHave(/HEAD \w{7}, has passed/, /HEAD \w{7} 已通过/)
    save(HOSTILE_FILE, 'export {}\n')
    await pages.says(CHANGED)
    await panelsHave(
      `1 file changed since that run${HOSTILE_FILE}`,
      `那次运行之后有 1 个文件有改动${HOSTILE_FILE}`,
    )
    await pages.each(async (ui, page) => {
      assert.equal(await ui.panel.locator('img').count(), 0)
      await page.keyboard.press('Escape')
    })
  })

  await t.test('`tested` names the script that ran', async () => {
    assert.match((await lab.cli('tested', 'HEAD~').ended).stdout, /lint: sh lint\.sh,/)
  })

  await t.test('it follows a run in a terminal', async () => {
    await lab.cli('run', '--', ...SUITE.split(' ')).output()
    await pages.says(PASSED)
    save(HOSTILE_FILE, 'export default 1\n')
    await pages.says(CHANGED)
  })

  await t.test('all sessions in view share one request, which is then held', async () => {
    await pages.each(async (ui) => {
      await until('a held request', () => ui.otherQuestions.at(-1).knownVersion)
      assert.deepEqual(ui.otherQuestions.at(-1).sessionIds, [session, talker])
      ui.otherQuestions.length = 0
    })
    // Each request that follows is one for a change: a page that polled would have sent more.
    await sh(`sleep 2; rm '${HOSTILE_FILE}'`)
    await pages.says(PASSED)
    await pages.each(async (ui) => {
      await until('the next held request', () => ui.otherQuestions.length > 0)
      assert.equal(ui.otherQuestions.length, 1)
    })
  })

  await t.test('a session that has moved is held against its new work tree', async () => {
    await sh('git worktree add linked && cp answer.test.mjs linked/new.test.mjs')
    await web.prompt(talker, [call('working_directory', { cd: 'linked' })])
    await web.turnEnded(talker, 2)
    await web.prompt(talker, [bash(SUITE)])
    await web.turnEnded(talker, 3)
    await pages.each((ui) => ui.openFromSidebar('Only talk'))
    await sh('rm linked/other.test.mjs')
    await pages.says(CHANGED)
    await pages.each((ui) => ui.openFromSidebar('The work'))
    await pages.says(PASSED)
    await sh('rm -r linked')
  })

  await t.test('a line says that its requests fail, and tries again', async () => {
    await pages.lineSays(2, LINT_PASSED)
    const stops = await pages.each((ui) => ui.routeLines((route) => route.abort()))
    await turn(bash('echo // >> other.test.mjs'), bash('sh build.sh'))
    await pages.each(async (ui) => assertHas((await ui.rows(2))[0], ui.pick(...NO_ANSWER)))
    await pages.lineSays(turns, NO_ANSWER)
    await Promise.all(stops.map((stop) => stop()))
    await pages.each((ui) => ui.line(2).getByText(`$ ${LINT}`).waitFor())
  })

  await t.test('a build after an edit gets no tick', () =>
    pages.lineSays(turns, [
      '·Build passed · code changed, no tests ran',
      '·构建通过 · 代码已改动，未运行测试',
    ]),
  )

  /** Begins a turn that plays `steps` and then never ends. */
  const endlessTurn = async (...steps) => {
    const text = `Well, turn ${++turns}`
    await web.prompt(session, [...steps, { text, finish: 'never' }])
    await pages.light.page.getByText(text).waitFor()
  }

  await t.test('unclear results and a stopped turn are told in plain words', async () => {
    await endlessTurn(bash(`cd missing && ${SUITE}`), bash(`${SUITE} > /dev/null; true`))
    await web.call('session/cancel', { sessionId: session })
    await pages.says(['!Tests ran, result unclear', '!测试已运行，结果不明'])
    await pages.each(async (ui) => {
      const rows = (await ui.rows(turns)).join('\n')
      const words = ui.pick(
        ['Tests: did not run', 'Tests: result unclear', 'the turn was stopped'],
        ['测试：未运行', '测试：结果不明', '本轮被停止'],
      )
      for (const part of words) assertHas(rows, part)
      assert.doesNotMatch(rows, /not-run|ambiguous|aborted|inconclusive/)
    })
  })

  await t.test('a kill takes the tick away, and its turn and job say what happened', async () => {
    save('hold', '')
    await turn(job(SUITE))
    await pages.says(['!Tests have not finished', '!测试尚未结束'])
    await endlessTurn(bash('true'))
    await web.dsh.stop('SIGKILL')
    await sh('rm hold')
    await pages.says(NO_ANSWER)
    await pages.each((ui, page) => {
      assert.deepEqual(ui.errors, [])
      return page.close()
    })

    web = await lab.web()
    pages = await BothPages.open(browser, web, session)
    await pages.says(['!DSH stopped before the tests finished', '!测试还没结束，DSH 就停止了'])
    await pages.lineSays(turns - 1, [
      '!Tests: result unclear · DSH stopped before the job ended',
      '!测试结果不明 · 后台任务结束前 DSH 已停止',
    ])
    await pages.lineSays(turns, ['!DSH stopped during this turn', '!DSH 在本轮中途停止'])
  })
})
