// Installing on DSH's Plugins page, as the docs describe it, and how the line then sits in the chat.

import assert from 'node:assert/strict'
import { existsSync, mkdtempSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { launch } from '../report/browser.js'
import { bash, write } from '../rig/steps.js'
import { CHECKOUT, tarball } from '../rig/tarball.js'
import { until } from '../rig/wait.js'
import { listen } from '../rig/witness.js'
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

/** Serves the tarball as GitHub serves a release's file: behind a redirect, as plain bytes. */
async function serveRelease(t) {
  const path = '/releases/download/v0.1.0/dsh-receipts-0.1.0.tgz'
  const [asset, bytes] = ['/asset?signature=expires', readFileSync(await tarball())]
  const server = createServer(({ url }, response) => {
    const headers = { 'content-type': 'application/octet-stream', 'content-length': bytes.length }
    if (url === path) response.writeHead(302, { location: asset }).end()
    else if (url === asset) response.writeHead(200, headers).end(bytes)
    else response.writeHead(404).end()
  })
  t.after(() => server.close().closeAllConnections())
  const origin = `http://${await listen(server)}`
  return { origin, url: origin + path }
}

/** Replaces each folder of the lab's PATH that has Rust with links to its other programs. */
async function hideRust(lab) {
  const rust = ['cargo', 'rustc', 'rustup']
  const withoutRust = (folder) => {
    if (!rust.some((name) => existsSync(join(folder, name)))) return folder
    const links = mkdtempSync(join(lab.root, 'path-'))
    const others = readdirSync(folder).filter((name) => !rust.includes(name))
    for (const name of others) symlinkSync(join(folder, name), join(links, name))
    return links
  }
  lab.env.PATH = lab.env.PATH.split(delimiter).map(withoutRust).join(delimiter)
  assert.equal((await lab.run('bash', ['-c', `command -v ${rust.join(' ')}`]).ended).stdout, '')
}

async function install(page, address) {
  await button(page, 'Add plugin').click()
  await page.getByLabel('Package name or address').fill(address)
  await button(page, 'Install').click()
  await button(page, 'Enable now').click()
}

test('the Plugins page installs it by URL, with no Rust, restart or reload', async (t) => {
  const release = await serveRelease(t)
  const env = { npm_config_registry: release.origin, pnpm_config_registry: release.origin }
  const [lab, browser] = await Promise.all([openLab(t, { env }), launch()])
  t.after(() => browser.close())
  await hideRust(lab)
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
  await install(page, release.url)
  const inProfile = (name) => readFileSync(join(lab.home, 'profiles', 'web', name), 'utf8')
  const source = () => JSON.parse(inProfile('package.json')).dependencies?.['dsh-receipts']

  await t.test("the profile keeps the release's address, and not the one that expires", () => {
    assert.equal(source(), release.url)
    assert.doesNotMatch(inProfile('pnpm-lock.yaml'), /expires/)
  })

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
