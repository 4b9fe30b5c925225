// Installing on DSH's Plugins page, as the docs describe it, and how the line then sits in the chat.

import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { launch } from '../report/browser.js'
import { bash, write } from '../rig/steps.js'
import { CHECKOUT, tarball } from '../rig/tarball.js'
import { until } from '../rig/wait.js'
import { FAIL, openLab } from './project.js'
import { SessionPage } from './ui.js'

const shipped = (name) => readFileSync(join(CHECKOUT, 'lib', 'web', name))
const button = (page, name) => page.getByRole('button', { name, exact: true }).first()

async function assertListed(page, language) {
  const { title, description } = JSON.parse(shipped(`locale/${language}.json`)).meta
  const card = page.locator('[data-plugin-package="dsh-receipts"]')
  await card.getByText(title, { exact: true }).waitFor()
  await card.getByText(description).waitFor()
  const drawn = (image) => image.decode().then(() => image.src)
  const source = await card.locator('img').evaluate(drawn)
  assert.equal(source, `data:image/svg+xml;base64,${shipped('icon.svg').toString('base64')}`)
}

test('the Plugins page installs it, with no restart or reload', async (t) => {
  const [lab, browser] = await Promise.all([openLab(t), launch()])
  t.after(() => browser.close())
  const web = await lab.web()
  await web.call('workspace/create', { path: lab.workspace })
  const session = await web.createSession()
  await web.prompt(session, [], 'First words')
  await web.turnEnded(session, 1)
  const refused = []
  const prepare = (page) =>
    page.on('response', (it) => it.url().includes('receipts') && !it.ok() && refused.push(it.url()))
  const ui = await SessionPage.open(browser, web, session, { prepare })
  const { page } = ui

  await button(page, 'Plugins').click()
  await button(page, 'Add plugin').click()
  await page.getByLabel('Package name or address').fill(await tarball())
  await button(page, 'Install').click()
  await button(page, 'Enable now').click()

  await t.test('it has its icon, title and description, in both languages', async () => {
    await assertListed(page, 'en')
    const chinese = await SessionPage.open(browser, web, session, { locale: 'zh-CN' })
    await button(chinese.page, '插件').click()
    await assertListed(chinese.page, 'zh')
    await chinese.page.close()
  })

  await page.getByRole('treeitem').last().click()
  await web.prompt(session, [write('new.mjs', 'export {}\n'), bash(FAIL)])
  await ui.shows({ 2: '✕Tests failed (1 of 1)' })
  await ui.says('✕Tests still failing since turn 2')

  await t.test('the line stands above the changes card', async () => {
    const card = await page.locator('[data-changed-files]').boundingBox()
    const line = await ui.line(2).boundingBox()
    assert.ok(line.y + line.height <= card.y, JSON.stringify({ line, card }))
  })

  await t.test('it follows the font size setting', async () => {
    const size = () => ui.line(2).evaluate((line) => getComputedStyle(line).fontSize)
    assert.equal(await size(), '13px')
    await button(page, 'Account menu').click()
    await page.getByText('Settings', { exact: true }).click()
    await button(page, 'Decrease font size').press('Enter')
    await until('a smaller line', async () => (await size()) === '12px')
  })

  await t.test('no request of ours is refused', () => {
    assert.ok(ui.questions.length > 0)
    assert.deepEqual([refused, ui.errors], [[], []])
  })
})
