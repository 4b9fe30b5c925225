// Opens a report in the Chromium on PATH, and notes whatever the page should never do.

import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'

export function launch() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'))
  const executablePath = candidates.find(existsSync)
  if (!executablePath) throw new Error('these tests need chromium on PATH')
  return chromium.launch({ executablePath })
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
