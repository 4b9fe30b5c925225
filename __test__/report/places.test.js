// The reader's place on a long page: Back, a reload, a print, a phone, and links to turns.

import assert from 'node:assert/strict'
import { assertOpenTurnInView, TESTS } from './any-report.js'
import { bash, edit, FAILED, PASSED } from './recording.js'
import { DAY_MS, listed, record, revealed, sessionsListed, test, visit } from './visiting.js'

const long = await record((recording) => {
  const pass = bash('pytest', PASSED)
  const aged = recording.session('aged', 'Stale only for a turn')
  recording.turn(aged, [pass, edit('a.py')])
  recording.turn(aged, [pass])
  for (let index = 0; index < 12; index++) {
    recording.turn(recording.session('blog', `Short ${index}`), [pass])
  }
  recording.time += 30 * DAY_MS
  const shop = recording.session('shop', 'Long')
  for (let turn = 0; turn < 30; turn++) recording.turn(shop, [])
  recording.turn(shop, [bash('pytest', FAILED, 1)], 'error')
})
const { file } = long.report('--reveal')

for (const [name, run] of Object.entries(TESTS)) {
  test(name, (t) => run((options) => visit(t, file, options)))
}

test("a turn's link keeps the filters, also those that leave its session out", async (t) => {
  const page = await visit(t, file)
  await page.getByRole('combobox', { name: 'Flag' }).selectOption('stale')
  assert.deepEqual([await sessionsListed(page), await listed(page)], [[], ['aged 1']])
  await page.locator('#turns a').click()
  assert.match(new URL(page.url()).hash, /^#flag=stale&turn=/)
  assert.deepEqual([await sessionsListed(page), await listed(page)], [['aged'], ['aged 1']])
  assert.match(await page.locator('#sessions').innerText(), /filters leave this session out/)
  await assertOpenTurnInView(page)
})

test('a link to a turn that the page lacks says so', async (t) => {
  const page = await visit(t, revealed)
  const notice = page.getByRole('alert')
  assert.equal(await notice.count(), 0)
  await page.evaluate(() => location.assign('#turn=<b>gone.7'))
  assert.match(await notice.innerText(), /does not have: <b>gone turn 7\..*newer than the page/s)
  assert.equal(await page.locator(':focus').getAttribute('role'), 'alert')
  await page.locator('#turns a').first().click()
  assert.equal(await notice.count(), 0)
})

test('the chart marks a gap that it shortens, and no other', async (t) => {
  const page = await visit(t, file)
  assert.equal(await page.locator('.gap').innerText(), '29 days')
  assert.match(await page.locator('#chart').innerText(), /gap is drawn shorter/)
  const whole = await visit(t, revealed)
  assert.doesNotMatch(await whole.locator('#chart').innerText(), /gap|days/)
})
