// Opens a report in a browser on PATH, and notes whatever the page should never do.

import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'

const LAUNCHERS = {
  // Without a GPU, Chromium would spend much processor time on emulating one.
  chromium: (executablePath) => chromium.launch({ executablePath, args: ['--disable-gpu'] }),
  async firefox(executablePath, isDark) {
    const { firefox } = await import(process.env.FIREFOX_DRIVER ?? 'playwright-core')
    // With no DNS, Firefox calls none of Mozilla's services.
    const firefoxUserPrefs = { 'network.dns.disabled': true, 'ui.systemUsesDarkTheme': +isDark }
    // This channel drives an unpatched Firefox, over WebDriver BiDi.
    return firefox.launch({ executablePath, channel: 'moz-firefox', firefoxUserPrefs })
  },
}

const pathOf = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync)

/** Why a test that needs this browser is skipped, or false if the browser is there. */
export const lackOf = (name) => pathOf(name) === undefined && `${name} is not on PATH`

/** Firefox can be given a dark system only here, and not for a single page. */
export function launch(name = 'chromium', { isDark = false } = {}) {
  if (lackOf(name)) throw new Error(lackOf(name))
  return LAUNCHERS[name](pathOf(name), isDark)
}

/** `incidents` gathers every request but the file's own, and every error, warning and dialog. */
export async function open(browser, file, options) {
  const page = await browser.newPage({ offline: true, ...options })
  const url = pathToFileURL(file).href
  const incidents = []
  page.on('request', (request) => request.url() !== url && incidents.push(request.url()))
  page.on('console', (message) => incidents.push(message.text()))
  page.on('pageerror', (error) => incidents.push(error.message))
  page.on('dialog', (dialog) => {
    incidents.push(`dialog: ${dialog.message()}`)
    return dialog.dismiss()
  })
  await page.goto(url)
  return { page, incidents }
}

/** Opens a report for one test, which then fails if the page makes a request or logs anything. */
export async function visitIn(browser, t, file, options) {
  const { page, incidents } = await open(browser, file, { locale: 'en-US', ...options })
  t.after(async () => {
    await page.close()
    assert.deepEqual(incidents, [])
  })
  return page
}

/** Playwright's own `goBack` never ends in Firefox when the document stays the same. */
const travel = (page, steps) =>
  page.evaluate((steps) => {
    history.go(steps)
    return new Promise((resolve) => addEventListener('popstate', () => resolve()))
  }, steps)

export const goBack = (page) => travel(page, -1)
export const goForward = (page) => travel(page, 1)
