// What the cards of turns and sessions say, and their order.

import assert from 'node:assert/strict'
import { englishOn } from './any-report.js'
import { bash, edit, FAILED, PASSED } from './recording.js'
import { listed, record, revealed, sessionsListed, test, visit } from './visiting.js'

test('failures come first, then other flags and the newest, each led by its headline', async (t) => {
  const page = await visit(t, revealed)
  assert.deepEqual(await listed(page), ['shop 1', 'shop 2', 'blog 2', 'blog 1'])
  assert.deepEqual(await sessionsListed(page), ['shop', 'blog'])
  assert.equal(await page.locator('#turn-count').innerText(), '4 turns, 2 flagged')
  assert.match(
    await page.locator('#turns article').first().innerText(),
    /^Tests failed \(1 of 12\).*test failed\s+pytest 2>&1 \| tail \(1 failed, 11 passed, by its output, the rest of the line hid its exit code\)\s+failed a check failed/s,
  )
  assert.match(
    await page.locator('#sessions article').first().innerText(),
    /^Tests failed \(1 of 12\).*ends failed.*pytest 2>&1 \| tail \(turn 1\)/s,
  )
})

test('a failure that a later run settled reads as fixed, after those that stand', async (t) => {
  const mended = await record((recording) => {
    const [fail, pass] = [bash('pytest', FAILED, 1), bash('pytest', PASSED)]
    recording.turn(recording.session('old', 'Stands'), [fail])
    const later = recording.session('later', 'Next turn')
    recording.turn(later, [fail])
    recording.turn(later, [edit('a.py'), pass])
    recording.turn(recording.session('same', 'Same turn'), [fail, edit('a.py'), pass])
  })
  const page = await visit(t, mended.report('--reveal').file)
  assert.deepEqual(await listed(page), ['old 1', 'same 1', 'later 2', 'later 1'])
  assert.equal(await page.locator('#turn-count').innerText(), '4 turns, 1 flagged')
  const [stands, same, , later] = await page.locator('#turns article').allInnerTexts()
  assert.match(stands, /✕.*no later run of it succeeded/s)
  assert.match(same, /^Tests passed \(12\) · an earlier failure was fixed.*↻.*passed later/s)
  assert.match(later, /^Fixed later: Tests failed.*↻.*passed later.*fixed a check failed/s)
  assert.doesNotMatch(same + later, /✕|no later run/)
  await page.getByRole('combobox', { name: 'Flag' }).selectOption('failed')
  assert.deepEqual(await listed(page), ['old 1'])
})

test('among many checks the failing one needs no click', async (t) => {
  const passes = (from) =>
    Array.from({ length: 25 }, (_, index) => bash(`pytest t${from + index}.py`, PASSED))
  const busy = await record((recording) => {
    const calls = [...passes(0), bash('pytest broken.py', FAILED, 1), ...passes(25)]
    recording.turn(recording.session('shop', 'Fix'), calls)
  })
  const page = await visit(t, busy.report('--reveal').file)
  assert.match(await page.locator('#turns').innerText(), /broken\.py.*31 checks left/s)
  assert.match(await page.locator('.timeline').innerText(), /✕/)
})

test('counts and changed tests are shown', async (t) => {
  const skipping = await record((recording) => {
    const skipped = bash('pytest', '===== 11 passed, 1 skipped in 0.3s =====\n')
    const calls = [bash('pytest', FAILED, 1), edit('tests/test_a.py'), skipped]
    recording.turn(recording.session('shop', 'Fix'), calls)
  })
  const page = await visit(t, skipping.report().file)
  assert.match(
    await page.locator('#turns article').innerText(),
    /^Tests passed \(11, 1 skipped\).*11 passed, 1 skipped, tests changed.*tests changed tests passed only after they were changed/s,
  )
  assert.match(await page.locator('#sessions article').innerText(), /ends tests changed.*↻\s✎1\s!/s)
})

test('a turn that ended in an error says so on its card and in its session', async (t) => {
  const stopped = await record((recording) => {
    recording.turn(recording.session('shop', 'Fix it'), [bash('pytest', PASSED)], 'error')
  })
  const page = await visit(t, stopped.report().file)
  assert.match(
    await page.locator('#turns .card.doubtful').innerText(),
    /error the turn ended in an/,
  )
  assert.match(await page.locator('#sessions article').innerText(), /ends error/)
})

test('odd results and endings are in plain words, in both languages', async (t) => {
  const odd = await record((recording) => {
    const calls = [bash('false && pytest', '', 1), bash('npm test && tsc', '', 1)]
    recording.turn(recording.session('shop', 'Fix'), calls, 'aborted')
  })
  const { file } = odd.report()
  const shown = await (await visit(t, file)).locator('body').innerText()
  assert.match(shown, /the turn was stopped.*test did not run.*a package script/s)
  assert.doesNotMatch(shown, /not-run|ambiguous|aborted|inconclusive|unresolved|npm-script/)
  assert.deepEqual(await englishOn(await visit(t, file, { locale: 'zh-CN' })), [])
})

test('a timeline puts the edits between the checks, and opens by keyboard', async (t) => {
  const page = await visit(t, revealed)
  const session = page.locator('#sessions article', { hasText: 'Fix the total' })
  const turn = session.getByRole('button', {
    name: /^turn 2, Tests passed on earlier code.*, 2 edits, stale$/,
  })
  assert.deepEqual(await turn.locator('span').allInnerTexts(), ['2', '✓', '✎2', '✓'])
  await turn.press('Enter')
  assert.equal(await turn.getAttribute('aria-expanded'), 'true')
  assert.match(await session.innerText(), /test passed\s+pytest a\.py \(12 passed, stale\)/)
  await turn.press('Enter')
  assert.doesNotMatch(await session.innerText(), /a\.py/)
})
