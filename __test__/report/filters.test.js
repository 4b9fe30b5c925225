// The filters, the search, and the address that holds them.

import assert from 'node:assert/strict'
import { goBack, goForward } from './browser.js'
import { bash, edit, FAILED, PASSED } from './recording.js'
import { listed, record, revealed, sessionsListed, test, visit } from './visiting.js'

const list = (page, name) => page.getByRole('combobox', { name })
const fragment = (page) => new URL(page.url()).hash

test('the chart and its table count outcomes by day, and a bar picks its day', async (t) => {
  const page = await visit(t, revealed)
  await page.getByText('As a table').click()
  await page.getByRole('table').waitFor()
  assert.deepEqual(await page.locator('tbody tr').allInnerTexts(), [
    '2026-03-02\t1\t1\t0\t0\t0\t0',
    '2026-03-04\t0\t0\t0\t1\t0\t1',
  ])
  const [chart, part] = await Promise.all(
    ['.bars', '.bar .bad'].map((selector) => page.locator(selector).boundingBox()),
  )
  assert.ok(Math.abs(part.height - chart.height / 2) < 2, `${part.height} of ${chart.height}`)

  await page.locator('.bar').last().click()
  assert.deepEqual(await listed(page), ['blog 2', 'blog 1'])
  assert.equal(await list(page, 'Day').inputValue(), '2026-03-04')
})

test('each filter narrows the turns and the sessions', async (t) => {
  const page = await visit(t, revealed)
  const choose = (name, value) => () => list(page, name).selectOption(value)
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

test('a flag finds the sessions that end with it, and no others', async (t) => {
  const mixed = await record((recording) => {
    const aged = recording.session('aged', 'Stale only at its end')
    recording.turn(aged, [bash('pytest', PASSED)])
    recording.turn(aged, [edit('a.py'), bash('ruff check')])
    const rerun = recording.session('rerun', 'Stale only for a turn')
    recording.turn(rerun, [bash('pytest', PASSED), edit('a.py')])
    recording.turn(rerun, [bash('pytest', PASSED)])
    recording.turn(recording.session('stopped', 'Error'), [], 'error')
  })
  const page = await visit(t, mixed.report('--reveal').file)
  await list(page, 'Flag').selectOption('stale')
  assert.deepEqual([await sessionsListed(page), await listed(page)], [['aged'], ['rerun 1']])
  assert.deepEqual(await page.getByRole('status').allInnerTexts(), [
    '1 of 3 sessions, 1 flagged',
    '1 of 5 turns, 1 flagged',
  ])
  await list(page, 'Flag').selectOption('any')
  assert.deepEqual(await sessionsListed(page), ['stopped', 'aged'])
  assert.deepEqual(await listed(page), ['stopped 1', 'rerun 1'])
})

test('a flag with a check means that flag on that check', async (t) => {
  const linted = await record((recording) => {
    const calls = [bash('ruff check'), bash('pytest', FAILED, 1)]
    recording.turn(recording.session('shop', 'Fix'), calls)
  })
  const page = await visit(t, linted.report('--reveal').file)
  await list(page, 'Flag').selectOption('failed')
  await list(page, 'Check').selectOption('lint')
  assert.deepEqual([await sessionsListed(page), await listed(page)], [[], []])
  await list(page, 'Check').selectOption('test')
  assert.deepEqual([await sessionsListed(page), await listed(page)], [['shop'], ['shop 1']])
})

for (const locale of ['en-US', 'zh-CN']) {
  test(`in ${locale} a search for all the words of a card finds it`, async (t) => {
    const page = await visit(t, revealed, { locale })
    for (const cards of [page.locator('#turns article'), page.locator('#sessions article')]) {
      await page.getByRole('searchbox').fill('')
      const texts = await cards.allInnerTexts()
      assert.ok(texts.length > 1)
      for (const text of texts) {
        const words = text.match(/\p{L}[\p{L}\d-]*|\d{4}-[\d-]+/gu)
        await page.getByRole('searchbox').fill(words.reverse().join(' '))
        assert.ok((await cards.allInnerTexts()).includes(text), text)
      }
    }
  })
}

test('a search needs each of its words, and keeps those in quotes together', async (t) => {
  const page = await visit(t, revealed)
  for (const [text, expected] of [
    ['ruff  SHOP', ['shop 2']],
    ['ruff blog', []],
    ['"turn 2"', ['shop 2', 'blog 2']],
  ]) {
    await page.getByRole('searchbox').fill(text)
    assert.deepEqual(await listed(page), expected, text)
  }
})

test('filters and the open turn survive a reload, Back and Forward', async (t) => {
  const page = await visit(t, revealed)
  const opened = page.locator('#opened')
  await list(page, 'Project').selectOption('shop')
  await page.getByRole('searchbox').pressSequentially('ruff')
  await page.getByRole('button', { name: /^turn 2/ }).click()
  assert.match(fragment(page), /^#text=ruff&project=shop&turn=[\da-f]{8}\.2$/)

  await page.reload()
  assert.deepEqual(await listed(page), ['shop 2'])
  assert.equal(await page.getByRole('searchbox').inputValue(), 'ruff')
  assert.match(await opened.innerText(), /ruff check/)

  await goBack(page)
  await opened.waitFor({ state: 'detached' })
  await goBack(page)
  await page.getByText('2 of 4 turns').waitFor()
  assert.equal(await page.getByRole('searchbox').inputValue(), '')
  await goBack(page)
  await page.getByText(/^4 turns/).waitFor()
  await goForward(page)
  await page.getByText('2 of 4 turns').waitFor()
  assert.equal(await list(page, 'Project').inputValue(), 'shop')
})

test("a turn's link opens it in its session", async (t) => {
  const page = await visit(t, revealed)
  for (const _ of ['a new address', 'the same again']) {
    await page.locator('#turns a').last().click()
    assert.match(await page.locator('#opened').innerText(), /^Type check passed/)
    assert.match(await page.locator('button:focus').getAttribute('aria-label'), /^turn 1, Type/)
  }
})

test('a link to a project that the page lacks shows nothing, and names it', async (t) => {
  const page = await visit(t, revealed)
  await page.evaluate(() => location.assign('#project=<b>gone'))
  await page.getByText('0 of 4 turns').waitFor()
  assert.equal(await list(page, 'Project').inputValue(), '<b>gone')
})

test('two projects with one folder name stay apart', async (t) => {
  const twins = await record((recording) => {
    for (const path of ['ann/shop', 'bob/shop', 'bob/blog']) {
      recording.turn(recording.session(path, 'Fix'), [])
    }
  })
  const page = await visit(t, twins.report('--reveal').file)
  const offered = await list(page, 'Project').locator('option').allTextContents()
  assert.deepEqual(offered, ['All', 'ann/shop', 'blog', 'bob/shop'])
  await list(page, 'Project').selectOption('bob/shop')
  assert.deepEqual(await listed(page), ['bob/shop 1'])
})
