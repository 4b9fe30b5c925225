// The report in real Chromium.

import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { launch, open } from './browser.js'
import { bash, edit, FAILED, PASSED, Recording } from './recording.js'

const DAY_MS = 86_400_000

const browser = await launch()
after(() => browser.close())

async function record(play) {
  const recording = await Recording.start()
  after(() => recording.remove())
  play(recording)
  await recording.finish()
  return recording
}

/** Opens a report. The test then fails if the page makes a request or logs anything. */
async function visit(t, file, options) {
  const { page, incidents } = await open(browser, file, options)
  t.after(async () => {
    await page.close()
    assert.deepEqual(incidents, [])
  })
  return page
}

/** The number of each listed turn, after the name of its project. */
async function listed(page) {
  const cards = await page.locator('#turns article').allInnerTexts()
  return cards.map((text) => `${text.split(' ')[0]} ${/ turn (\d+)/.exec(text)[1]}`)
}

const work = await record((recording) => {
  const shop = recording.session('shop', 'Fix the total')
  recording.turn(shop, [edit('a.py'), bash('pytest 2>&1 | tail', FAILED)])
  recording.turn(shop, [bash('pytest', PASSED), edit('a.py'), edit('b.py'), bash('ruff check')])
  recording.time += 2 * DAY_MS
  const blog = recording.session('blog', 'Add a feed')
  recording.turn(blog, [bash('tsc')])
  recording.turn(blog, [])
})
const revealed = work.report('--reveal').file

test('integrity comes first, then failures, other flags and the newest turns', async (t) => {
  const page = await visit(t, revealed)
  assert.match(await page.getByRole('region', { name: 'Integrity' }).innerText(), /^intact /)
  assert.deepEqual(await listed(page), ['shop 1', 'shop 2', 'blog 2', 'blog 1'])
  assert.equal(await page.getByRole('status').innerText(), '4 turns, 2 flagged')
  assert.match(
    await page.locator('#turns article').first().innerText(),
    /test failed\s+pytest 2>&1 \| tail \(1 failed, 11 passed, by its output, the rest of the line hid its exit code\)\s+failed a check failed/,
  )
})

test('a turn that ended in an error says so on its card and in its session', async (t) => {
  const stopped = await record((recording) => {
    recording.turn(recording.session('shop', 'Fix it'), [bash('pytest', PASSED)], 'error')
  })
  const page = await visit(t, stopped.report().file)
  assert.match(await page.locator('.card.turn.doubtful').innerText(), /error the turn ended in an/)
  assert.match(await page.locator('.card.session').innerText(), /ends error/)
})

test('the chart and its table count outcomes by day, and a bar picks its day', async (t) => {
  const page = await visit(t, revealed)
  await page.getByText('As a table').click()
  await page.getByRole('table').waitFor()
  assert.deepEqual(await page.locator('tbody tr').allInnerTexts(), [
    '2026-03-02\t1\t1\t0\t0',
    '2026-03-04\t0\t0\t1\t1',
  ])
  const [chart, part] = await Promise.all(
    ['.bars', '.bar .failed'].map((selector) => page.locator(selector).boundingBox()),
  )
  assert.ok(Math.abs(part.height - chart.height / 2) < 2, `${part.height} of ${chart.height}`)

  await page.locator('.bar').last().click()
  assert.deepEqual(await listed(page), ['blog 2', 'blog 1'])
  assert.equal(await page.getByRole('combobox', { name: 'Day' }).inputValue(), '2026-03-04')
})

test('each filter narrows the turns and the sessions', async (t) => {
  const page = await visit(t, revealed)
  const choose = (name, value) => () => page.getByRole('combobox', { name }).selectOption(value)
  const cases = [
    [choose('Flag', 'any'), ['shop 1', 'shop 2']],
    [choose('Flag', 'stale'), ['shop 2']],
    [choose('Check', 'typecheck'), ['blog 1']],
    [choose('Project', 'blog'), ['blog 2', 'blog 1']],
    [() => page.getByRole('searchbox').fill('| TAIL'), ['shop 1']],
  ]
  for (const [narrow, expected] of cases) {
    await narrow()
    assert.deepEqual(await listed(page), expected)
    assert.equal(await page.locator('#sessions article').count(), 1)
    await page.getByRole('button', { name: 'Clear' }).click()
    await page.getByText('4 turns, 2 flagged').waitFor()
  }
})

test('a timeline puts the edits between the checks, and opens by keyboard', async (t) => {
  const page = await visit(t, revealed)
  const session = page.locator('#sessions article', { hasText: 'Fix the total' })
  const turn = session.getByRole('button', { name: 'Turn 2: 2 edits, 2 checks, stale' })
  assert.deepEqual(await turn.locator('span').allInnerTexts(), ['2', '✓', '✎2', '✓'])
  await turn.press('Enter')
  assert.equal(await turn.getAttribute('aria-expanded'), 'true')
  assert.match(await session.innerText(), /test succeeded\s+pytest \(12 passed, stale\)/)
  await turn.press('Enter')
  assert.doesNotMatch(await session.innerText(), /pytest/)
})

test('without --reveal it shows runners, and no title, project or command', async (t) => {
  const page = await visit(t, work.report().file)
  const text = await page.locator('body').innerText()
  assert.match(text, /test failed\s+pytest, full/)
  assert.doesNotMatch(text, /shop|Fix the total|tail|Project/)
})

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

test('markup and terminal escapes stay text, also on a narrow screen', async (t) => {
  const markup = '</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>&amp;'
  const escapes = '\u001b[2J\u001b]0;x\u0007\u202e'
  const planted = await record((recording) => {
    const session = recording.session('<b onmouseover=alert(3)>', markup + escapes)
    const unknownTool = { name: markup + escapes, input: {}, text: markup }
    const check = bash(`pytest -k '${markup}${escapes}${'x'.repeat(300)}'`, FAILED, 1)
    recording.turn(session, [unknownTool, check], markup)
  })
  const viewport = { width: 320, height: 640 }
  const page = await visit(t, planted.report('--reveal').file, { viewport })
  const shown = `${markup}\\u{1b}[2J\\u{1b}]0;x\\u{7}\\u{202e}`
  const card = page.locator('#turns article')
  assert.equal(await card.getByRole('heading').innerText(), `<b onmouseover=alert(3)> ${shown}`)
  assert.ok((await card.locator('code').innerText()).startsWith(`pytest -k '${shown}x`))
  assert.match(await card.innerText(), /2 tool calls, 0 edits, ended: \?/)
  assert.equal(await page.locator('img, b').count(), 0)
  assert.equal(await page.locator('script').count(), 2)
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width)
})

test('the policy stops what a fault in the page might let through', async () => {
  const file = join(work.home, 'injected.html')
  const injection = '<script>document.title = "ran"</script><img src="beside-the-report.png">'
  writeFileSync(file, readFileSync(revealed, 'utf8').replace('<main>', `<main>${injection}`))
  const { page, incidents } = await open(browser, file)
  assert.equal(await page.title(), 'dsh-receipts report')
  assert.match(incidents.join('\n'), /beside-the-report\.png.*Content Security Policy/)
  await assert.rejects(
    page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<b>')),
    /TrustedHTML/,
  )
  await page.close()
})

test('holes in the record stand beside the status', async (t) => {
  const holed = await record((recording) => {
    const session = recording.session('shop', 'Fix')
    recording.emit(session, 'plugin/note', { size: Number.NaN })
    recording.turn(recording.session('blog', 'Add a feed'), [])
  })
  const page = await visit(t, holed.report().file)
  const text = await page.getByRole('region', { name: 'Integrity' }).innerText()
  assert.match(text, /1 hole Whole turns may be missing.*1 observation lost/s)
})

test('a damaged ledger shows its status and nothing else', async (t) => {
  const damaged = await record((recording) => {
    recording.turn(recording.session('shop', 'Fix'), [bash('pytest', FAILED, 1)])
  })
  const ledger = join(damaged.home, 'evidence-audit', 'evidence-receipts.jsonl')
  writeFileSync(ledger, readFileSync(ledger, 'utf8').replace('["failed"]', '[]'))
  const page = await visit(t, damaged.report('--reveal').file)
  assert.match(await page.locator('main').innerText(), /^damaged .*recordHash[^\n]*$/s)
})

test('with 10,000 turns the page stays small, and every turn can be found', async (t) => {
  const year = await record((recording) => {
    for (let index = 0; index < 100; index++) {
      const session = recording.session('shop', `Task ${index}`)
      for (let turn = 1; turn <= 100; turn++) {
        const isNeedle = index === 3 && turn === 7
        recording.turn(session, [bash(isNeedle ? 'pytest needle.py' : 'pytest', PASSED)])
        recording.time += DAY_MS / 30
      }
    }
  })
  const page = await visit(t, year.report('--reveal').file)
  assert.equal(await page.getByRole('status').innerText(), '10,000 turns, 0 flagged')
  const elements = await page.locator('*').count()
  assert.ok(elements < 5000, `${elements} elements`)

  await page.getByRole('button', { name: 'Show more (9,975 turns left)' }).click()
  assert.equal(await page.locator('#turns article').count(), 50)
  await page.getByRole('searchbox').fill('needle')
  assert.deepEqual(await listed(page), ['shop 7'])
  for (const _ of [50, 75, 100]) await page.getByRole('button', { name: 'Earlier turns' }).click()
  assert.equal(await page.locator('.timeline li').count(), 100)
})
