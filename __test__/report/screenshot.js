// Draws docs/report.png from three weeks of made-up sessions.
// Usage: node __test__/report/screenshot.js

import { join } from 'node:path'
import { launch, open } from './browser.js'
import { bash, edit, FAILED, PASSED, Recording } from './recording.js'

const TOPICS = [
  ['shop', 'Fix rounding in the cart total'],
  ['billing', 'Retry failed webhooks with backoff'],
  ['shop', 'Add coupons to checkout'],
  ['search', 'Speed up the nightly index build'],
  ['billing', 'Move invoices to the new schema'],
]
const change = edit('src/cart.py')
const pass = bash('pytest', PASSED)
const TURNS = [
  [change, pass],
  [],
  [change, bash('pytest tests/test_cart.py', FAILED, 1), change, pass],
  [change, change, bash('ruff check . && pytest', PASSED)],
  [bash('git log --oneline')],
  [change, bash('mypy src'), bash('pytest 2>&1 | tail -20', PASSED)],
  [change, pass, change],
  [change, pass],
  [change, bash('pytest 2>&1 | grep passed', PASSED)],
  [change, bash('ruff check .'), pass],
]
const MASKED_FAILURE = [change, bash('ruff check .'), bash('pytest 2>&1 | tail -20', FAILED)]

let seed = 7
function below(limit) {
  seed = (seed * 48271) % 2147483647
  return seed % limit
}

const recording = await Recording.start()
let sessions = 0
for (let day = 2; day <= 20; day++) {
  recording.time = Date.UTC(2026, 2, day, 9, below(60))
  if ([0, 6].includes(new Date(recording.time).getUTCDay())) continue
  for (let left = 1 + below(3); left > 0; left--) {
    const session = recording.session(...TOPICS[sessions++ % TOPICS.length])
    for (let turns = 2 + below(4); turns > 0; turns--)
      recording.turn(session, TURNS[below(TURNS.length)])
    if (left === 1 && [4, 9, 17, 20].includes(day)) recording.turn(session, MASKED_FAILURE)
    if (left === 1 && [4, 9, 17].includes(day)) recording.turn(session, TURNS[3])
    recording.time += 5_000_000
  }
}
await recording.finish()

const browser = await launch()
const viewport = { width: 1200, height: 1130 }
const { page } = await open(browser, recording.report('--reveal').file, {
  viewport,
  locale: 'en-US',
})
await page.screenshot({ path: join(import.meta.dirname, '..', '..', 'docs', 'report.png') })
await browser.close()
recording.remove()
