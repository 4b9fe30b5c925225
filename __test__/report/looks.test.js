// The page in each theme, in Chinese, on a phone and on paper.

import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { englishOn, print } from './any-report.js'
import { bash, FAILED, PASSED } from './recording.js'
import { BROWSER, record, revealed, test, visit, work } from './visiting.js'

/** The least WCAG contrast ratio of any text, and the lightness of the page. Runs in the page. */
function measureColours() {
  const luminance = (colour) => {
    const [red, green, blue] = colour
      .match(/[\d.]+/g)
      .map((part) => part / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
  }
  const background = (element) => {
    const colour = getComputedStyle(element).backgroundColor
    return colour.startsWith('rgba') ? background(element.parentElement) : luminance(colour)
  }
  const ratios = [...document.querySelectorAll('body *')]
    .filter((element) => element.checkVisibility() && element.firstChild instanceof Text)
    .map((element) => [luminance(getComputedStyle(element).color), background(element)])
    .map((pair) => (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05))
  return { contrast: Math.min(...ratios), isDark: background(document.body) < 0.5 }
}

for (const [colorScheme, other] of [
  ['light', 'Dark'],
  ['dark', 'Light'],
]) {
  test(`it follows a ${colorScheme} system, with a contrast of 4.5, until told otherwise`, async (t) => {
    const page = await visit(t, revealed, { colorScheme })
    const { contrast, isDark } = await page.evaluate(measureColours)
    assert.ok(contrast >= 4.5 && contrast < 21, `${contrast}`)
    assert.equal(isDark, colorScheme === 'dark')
    await page.getByLabel('Theme').selectOption({ label: other })
    assert.equal((await page.evaluate(measureColours)).isDark, !isDark)
  })
}

test('it is in Chinese for a browser that prefers Chinese', async (t) => {
  const page = await visit(t, work.report().file, { locale: 'zh-TW' })
  assert.equal(await page.locator('html').getAttribute('lang'), 'zh-CN')
  const card = await page.locator('#turns article').first().innerText()
  assert.match(card, /^测试失败（12 个中有 1 个）.*1 个失败，11 个通过/s)
  assert.deepEqual(await englishOn(page), [])

  const other = await visit(t, revealed, { locale: 'de-DE' })
  assert.equal(await other.getByRole('heading', { level: 1 }).innerText(), 'What the agent checked')
})

test('each label in the scripts has its Chinese', async (t) => {
  const page = await visit(t, revealed)
  const { chinese } = JSON.parse(await page.locator('#data').textContent())
  const labels = [...readFileSync(revealed, 'utf8').matchAll(/\bsay\(\s*'([^']+)'/g)]
  assert.ok(labels.length > 30)
  assert.deepEqual(
    labels.map(([, english]) => english).filter((english) => !(english in chinese)),
    [],
  )
})

test('on a phone commands have the width of the card, and controls fit a finger', async (t) => {
  const viewport = { width: 360, height: 740 }
  const page = await visit(t, revealed, { viewport })
  const command = await page.locator('#turns .check > :last-child').first().boundingBox()
  assert.ok(command.width > 0.75 * viewport.width, `${command.width}`)
  for (const control of await page.locator('button:visible, select, input').all()) {
    const { width, height } = await control.boundingBox()
    assert.ok(Math.min(width, height) >= 40, await control.evaluate((it) => it.outerHTML))
  }
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= viewport.width)
  await page.getByRole('button', { name: 'Skip to turns' }).click()
  assert.ok((await page.locator('#turns article').first().boundingBox()).y < viewport.height)
})

test('on paper it is light, whatever the theme', async (t) => {
  if (BROWSER === 'firefox') return t.skip('WebDriver BiDi cannot show a page in its print styles')
  const page = await visit(t, revealed, { colorScheme: 'dark' })
  await page.getByLabel('Theme').selectOption('dark')
  await page.emulateMedia({ media: 'print' })
  const { contrast, isDark } = await page.evaluate(measureColours)
  assert.ok(!isDark && contrast >= 4.5, `${contrast}`)
})

test('on paper every list is whole', async (t) => {
  const long = await record((recording) => {
    const session = recording.session('shop', 'Long')
    recording.turn(session, Array(30).fill(bash('pytest', PASSED)))
    for (let turn = 0; turn < 29; turn++) recording.turn(session, [])
    for (let index = 0; index < 11; index++) {
      recording.turn(recording.session('blog', 'Short'), [bash('pytest', FAILED, 1)])
    }
  })
  const page = await visit(t, long.report().file)
  const lists = ['#turns article', '#turns .check', '#sessions article', '.timeline li']
  assert.deepEqual(await print(page, lists), [41, 41, 12, 41])
  assert.equal(await page.locator('#turns article').count(), 25)
})
