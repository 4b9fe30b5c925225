// What must hold for any report with more than ten sessions. Each test is given a way to open it.
// `places.test.js` runs them on made-up sessions, and a host test on a home that real DSH wrote.

import assert from 'node:assert/strict'
import { goBack, goForward } from './browser.js'

const PHONE = { viewport: { width: 360, height: 640 } }

/** Where the reader is: the scroll, the focus, and how far the lists have grown. */
const placeOf = (page) =>
  page.evaluate(() => ({
    top: Math.round(scrollY),
    focus: document.activeElement.id,
    sessions: Array.from(document.querySelectorAll('#sessions .name'), (it) => it.textContent),
    turns: document.querySelectorAll('#turns article').length,
    timelines: document.querySelectorAll('.timeline > li').length,
    isTableOpen: document.querySelector('details').open,
  }))

export async function assertOpenTurnInView(page) {
  const { height } = page.viewportSize()
  const [button, turn] = await page
    .locator('[aria-expanded="true"], #opened')
    .evaluateAll((both) => both.map((it) => it.getBoundingClientRect().toJSON()))
  const fits = turn.bottom - button.top < height - 32
  const boxes = JSON.stringify({ button, turn })
  assert.ok(button.top >= 0 && (fits ? turn.bottom : turn.top + 100) <= height + 1, boxes)
}

/** Prints the page to a PDF, and counts what each selector finds on the paper. */
export async function print(page, selectors) {
  const printing = await page.evaluateHandle((selectors) => {
    const count = (selector) => document.querySelectorAll(selector).length
    const { promise, resolve } = Promise.withResolvers()
    addEventListener('beforeprint', () => {
      const counts = selectors.map(count)
      // The page turns back to the screen in a timer, which is set before this one.
      addEventListener('afterprint', () => setTimeout(resolve, 0, counts))
    })
    return { promise }
  }, selectors)
  assert.equal((await page.pdf()).subarray(0, 4).toString(), '%PDF')
  return printing.evaluate(({ promise }) => promise)
}

/** Opens the table, and lets each kind of list grow once. */
async function unfold(page) {
  await page.locator('summary').click()
  await page.locator('#sessions-more').click()
  for (const more of ['#turns-more', '[id^=timeline]:visible']) {
    if (await page.locator(more).count()) await page.locator(more).last().click()
  }
}

/** The English words that a reader sees or hears on a page, beside commands and users' own text. */
export function englishOn(page) {
  return page.evaluate(() => {
    const copy = document.body.cloneNode(true)
    for (const it of copy.querySelectorAll('script, noscript, code, bdi')) it.remove()
    for (const it of copy.querySelectorAll('[name=project] [value]:not([value=""])')) it.remove()
    const texts = [document.title]
    for (const it of copy.querySelectorAll('*')) {
      texts.push(it.ariaLabel, it.matches('p') ? '' : it.title)
      for (const node of it.childNodes) if (node instanceof Text) texts.push(node.data)
    }
    const names =
      /dsh-receipts(\/\S+| audit)?|--[a-z-]+|\b[\da-f]{8}\b|\/\S+|DSH|(package\.)?json|pytest|ruff|tsc/gi
    return [
      ...new Set(
        texts
          .join(' ')
          .replace(names, '')
          .match(/[a-z][a-z-]+/gi),
      ),
    ]
  })
}

export const TESTS = {
  'Back and Forward return to the same place and focus, in lists that have grown': async (
    visit,
  ) => {
    const page = await visit()
    await unfold(page)
    const link = page.locator('#turns a').last()
    await link.focus()
    const before = await placeOf(page)
    assert.ok(before.top > 0 && before.sessions.length > 10 && before.isTableOpen)

    await link.press('Enter')
    await assertOpenTurnInView(page)
    const after = await placeOf(page)
    assert.match(after.focus, /^turn-/)

    await goBack(page)
    await page.locator('#opened').waitFor({ state: 'detached' })
    assert.deepEqual(await placeOf(page), before)
    await goForward(page)
    await page.locator('#opened').waitFor()
    assert.deepEqual(await placeOf(page), after)
  },

  'Back from a filter returns to the lists as they had grown': async (visit) => {
    const page = await visit()
    await unfold(page)
    await page.getByRole('searchbox').focus()
    const before = await placeOf(page)
    await page.keyboard.type('zzz')
    assert.equal(await page.locator('article').count(), 0)
    await goBack(page)
    await page.locator('#turns article').first().waitFor()
    assert.deepEqual(await placeOf(page), before)
  },

  'a reload and a print leave the open turn where it was': async (visit) => {
    const page = await visit()
    await unfold(page)
    await page.locator('.timeline > li > button').last().click()
    const before = await placeOf(page)
    await page.reload()
    assert.deepEqual(await placeOf(page), before)

    const [turns] = await print(page, ['#turns article'])
    assert.match(await page.locator('#turn-count').innerText(), new RegExp(`^${turns} turns`))
    assert.deepEqual(await placeOf(page), before)
    await assertOpenTurnInView(page)
  },

  'on a phone a tapped turn opens on the screen': async (visit) => {
    const page = await visit(PHONE)
    const buttons = page.locator('.timeline > li > button')
    for (const button of [buttons.first(), buttons.last()]) {
      await button.evaluate((it) => it.scrollIntoView({ block: 'end' }))
      await button.click()
      await assertOpenTurnInView(page)
    }
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth))
  },

  'in Chinese no English is left': async (visit) => {
    const page = await visit({ locale: 'zh-CN' })
    await unfold(page)
    assert.deepEqual(await englishOn(page), [])
  },
}
