// A session of a running web profile, open in Chromium.

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { Program } from '../rig/program.js'
import { CHECKOUT } from '../rig/tarball.js'
import { PATIENCE_MS, until } from '../rig/wait.js'

export class SessionPage {
  /** The payload of each request for lines, and of each other request of ours. */
  questions = []
  otherQuestions = []
  errors = []

  /** `prepare` may route requests before the page loads. The other options are the page's. */
  static async open(browser, web, sessionId, { prepare, ...options } = {}) {
    // The host's animations would cost processor time.
    const page = await browser.newPage({ locale: 'en-US', reducedMotion: 'reduce', ...options })
    page.setDefaultTimeout(PATIENCE_MS)
    const ui = new SessionPage(page, options.locale)
    await page.route(
      (url) => url.origin !== new URL(web.loginUrl).origin,
      (route) => route.abort(),
    )
    page.on('pageerror', (error) => ui.errors.push(error.message))
    page.on('request', (request) => {
      if (!request.url().endsWith('/receipts')) return
      const { payload } = request.postDataJSON()
      ui[payload.ask === 'lines' ? 'questions' : 'otherQuestions'].push(payload)
    })
    await page.addInitScript((sessionId) => {
      if (localStorage.getItem('dsh.sessions.current')) return
      localStorage.setItem('dsh.sessions.current', JSON.stringify({ sessionId }))
    }, sessionId)
    // The notice of a first run covers the page.
    const notice = page.getByRole('button', { name: /^(Continue|继续)$/ })
    await page.addLocatorHandler(notice, (button) => button.click())
    await prepare?.(page)
    // On a machine with only loopback the page would stay disconnected.
    await page.addInitScript(() => Object.defineProperty(navigator, 'onLine', { value: true }))
    await page.goto(web.loginUrl)
    await ui.composer.hover()
    return ui
  }

  constructor(page, locale) {
    this.page = page
    this.isChinese = locale === 'zh-CN'
  }

  /** The one of two expectations that is in the page's language. */
  pick(english, chinese) {
    return this.isChinese ? chinese : english
  }

  get composer() {
    return this.page.locator('[contenteditable=true], textarea').first()
  }

  openFromSidebar(title) {
    return this.page.getByRole('treeitem', { name: title }).click()
  }

  /** Routes the requests for lines through `take`, and returns the way to stop. */
  async routeLines(take) {
    const isLines = (route) => route.request().postDataJSON().payload.ask === 'lines'
    await this.page.route('**/receipts', (route) =>
      isLines(route) ? take(route) : route.fallback(),
    )
    return () => this.page.unroute('**/receipts')
  }

  /** The pixels below the view of the chat, once the host has had two frames to scroll. */
  gapToEnd() {
    return this.page.locator('[data-conversation-scroll]').evaluate(async (chat) => {
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame)
      return chat.scrollHeight - chat.clientHeight - chat.scrollTop
    })
  }

  /** Opens a session whose last line is red, and lets its lines arrive only once the chat is shown. */
  async opensAtItsEnd(title, lastTurn) {
    const chatIsShown = Promise.withResolvers()
    const stop = await this.routeLines(async (route) => {
      await chatIsShown.promise
      await route.fallback()
    })
    const earlier = this.questions.length
    await this.openFromSidebar(title)
    await until('the request for lines', () => this.questions.length > earlier)
    await until('the end of the chat', async () => (await this.gapToEnd()) < 2)
    chatIsShown.resolve()
    const red = this.line(lastTurn).getByText(this.pick('Tests failed', '测试失败'))
    await red.waitFor()
    const gap = await this.gapToEnd()
    assert.ok(gap < 2, `it stops ${gap} px short`)
    assert.ok((await this.line(1).boundingBox()).y < 0, 'the session is too short')
    const { y, height } = await red.boundingBox()
    assert.ok(y + height < (await this.composer.boundingBox()).y)
    await stop()
  }

  line(turn) {
    return this.page.locator(`[data-receipt="${turn}"]`)
  }

  /** Waits until the page has exactly these lines, by turn. */
  async shows(expected) {
    let lines
    const read = (all) => all.map((it) => [it.dataset.receipt, it.firstChild.textContent])
    const isExpected = async () => {
      lines = Object.fromEntries(await this.page.locator('[data-receipt]').evaluateAll(read))
      return JSON.stringify(lines) === JSON.stringify(expected)
    }
    await until('the lines', isExpected).catch(() => assert.deepEqual(lines, expected))
  }

  get status() {
    return this.page.locator('[data-receipts-status]')
  }

  /** What the status opens to. */
  get panel() {
    return this.page.locator('[data-receipts-status] + [popover]')
  }

  /** Waits until the open session has this status. */
  says(expected) {
    return hasText(this.status, expected)
  }

  /** Opens the status from the keyboard, and returns the text of each row. */
  async details() {
    await this.status.press('Enter')
    const rows = this.panel.getByRole('listitem')
    await rows.first().waitFor()
    return rows.allInnerTexts()
  }

  /** Opens a line from the keyboard, and returns the text of each row. */
  async rows(turn) {
    await this.line(turn).locator('summary').press('Enter')
    const rows = this.line(turn).getByRole('listitem')
    await rows.first().waitFor()
    return rows.allInnerTexts()
  }
}

/** One session in two pages: English and light, and Chinese and dark. */
export class BothPages {
  static async open(browser, web, sessionId) {
    const open = (options) => SessionPage.open(browser, web, sessionId, options)
    const [light, dark] = await Promise.all(
      [{}, { locale: 'zh-CN', colorScheme: 'dark' }].map(open),
    )
    return Object.assign(new BothPages(), { light, dark })
  }

  /** Hands `look` each page, side by side. */
  each(look) {
    return Promise.all([this.light, this.dark].map((ui) => look(ui, ui.page)))
  }

  /** Waits until the open session has this status, given in English and in Chinese. */
  says(words) {
    return this.each((ui) => ui.says(ui.pick(...words)))
  }

  /** Waits until a turn has this line, given in English and in Chinese. */
  lineSays(turn, words) {
    return this.each((ui) => hasText(ui.line(turn).locator('summary'), ui.pick(...words)))
  }
}

/** Waits until the text is exactly `expected`, which is empty for no element. */
async function hasText(locator, expected) {
  let text
  const isExpected = async () => {
    text = (await locator.allTextContents()).join()
    return text === expected
  }
  await until('the text', isExpected).catch(() => assert.equal(text, expected))
}

/** Runs `demo --web`, and hands `look` a way to open its session, and the command to try. */
export async function withDemo(browser, look) {
  const script = join(CHECKOUT, 'scripts', 'demo', 'index.js')
  const demo = new Program(process.execPath, [script, '--web'])
  try {
    const loginUrl = await demo.printed(/http:\S+(?=\s)/)
    const title = (await demo.printed(/"[^"]+"/)).slice(1, -1)
    const command = await demo.printed(/^.* tested --run .*(?=\n)/m)
    const open = async (options) => {
      const ui = await SessionPage.open(browser, { loginUrl }, undefined, options)
      await ui.openFromSidebar(title)
      return ui
    }
    await look(open, command)
  } finally {
    await demo.stop('SIGINT')
  }
  await demo.output()
}
