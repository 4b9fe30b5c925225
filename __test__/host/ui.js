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
    const ui = new SessionPage(page)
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
    await page.locator('[contenteditable=true], textarea').first().hover()
    return ui
  }

  constructor(page) {
    this.page = page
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
  async says(expected) {
    let status
    const isExpected = async () => {
      status = (await this.status.allTextContents()).join()
      return status === expected
    }
    await until('the status', isExpected).catch(() => assert.equal(status, expected))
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
      await ui.page.getByRole('treeitem', { name: title }).click()
      return ui
    }
    await look(open, command)
  } finally {
    await demo.stop('SIGINT')
  }
  await demo.output()
}
