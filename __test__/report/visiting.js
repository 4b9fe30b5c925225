// What the report's tests share: one browser for each file, and two small sessions.

import { after, test as nodeTest } from 'node:test'
import { lackOf, launch, visitIn } from './browser.js'
import { bash, edit, FAILED, PASSED, Recording } from './recording.js'

export const DAY_MS = 86_400_000

export const BROWSER = process.env.REPORT_BROWSER ?? 'chromium'
const skip = lackOf(BROWSER)
export const browser = skip ? undefined : await launch(BROWSER)
after(() => browser?.close())

/** A test that needs the browser. */
export const test = (name, run) => nodeTest(name, { skip }, run)

export async function record(play) {
  const recording = await Recording.start()
  after(() => recording.remove())
  play(recording)
  await recording.finish()
  return recording
}

export async function visit(t, file, options) {
  if (BROWSER !== 'firefox' || options?.colorScheme !== 'dark') {
    return visitIn(browser, t, file, options)
  }
  const dark = await launch(BROWSER, { isDark: true })
  return visitIn(dark, t, file, options).finally(() => t.after(() => dark.close()))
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
