// Opens a report in a browser on PATH, and notes whatever the page should never do.

import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium, firefox } from 'playwright-core'

const LAUNCHERS = {
  chromium: (executablePath) => chromium.launch({ executablePath }),
  // This channel drives an unpatched Firefox, over WebDriver BiDi. With no DNS it calls no service.
  firefox: (executablePath) =>
    firefox.launch({
      executablePath,
      channel: 'moz-firefox',
      firefoxUserPrefs: { 'network.dns.disabled': true },
    }),
}

const pathOf = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync)

/** Why a test that needs this browser is skipped, or false if the browser is there. */
export const lackOf = (name) => pathOf(name) === undefined && `${name} is not on PATH`

export function launch(name = 'chromium') {
  if (lackOf(name)) throw new Error(lackOf(name))
  return LAUNCHERS[name](pathOf(name))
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
