// What the report's tests share: one browser for each file, and two small sessions.

import assert from 'node:assert/strict'
import { after } from 'node:test'
import { launch, open } from './browser.js'
import { bash, edit, FAILED, PASSED, Recording } from './recording.js'

export const DAY_MS = 86_400_000

export const browser = await launch()
after(() => browser.close())

export async function record(play) {
  const recording = await Recording.start()
  after(() => recording.remove())
  play(recording)
  await recording.finish()
  return recording
}

/** Opens a report. The test then fails if the page makes a request or logs anything. */
export async function visit(t, file, options) {
  const { page, incidents } = await open(browser, file, { locale: 'en-US', ...options })
  t.after(async () => {
    await page.close()
    assert.deepEqual(incidents, [])
  })
  return page
}

/** The number of each listed turn, after the name of its project. */
export async function listed(page) {
  const projects = await page.locator('#turns .project').allInnerTexts()
  const links = await page.locator('#turns a').allInnerTexts()
  return links.map((text, place) => `${projects[place]} ${/ (\d+)/.exec(text)[1]}`)
}

/** The project of each listed session. */
export const sessionsListed = (page) => page.locator('#sessions .project').allInnerTexts()

export const work = await record((recording) => {
  const shop = recording.session('shop', 'Fix the total')
  recording.turn(shop, [edit('a.py'), bash('pytest 2>&1 | tail', FAILED)])
  recording.turn(shop, [
    bash('pytest a.py', PASSED),
    edit('a.py'),
    edit('b.py'),
    bash('ruff check'),
  ])
  recording.time += 2 * DAY_MS
  const blog = recording.session('blog', 'Add a feed')
  recording.turn(blog, [bash('tsc')])
  recording.turn(blog, [])
})
export const revealed = work.report('--reveal').file
