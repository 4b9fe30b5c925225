// The page as a whole: what it says of the ledger, what it keeps out, and its size.

import assert from 'node:assert/strict'
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { englishOn } from './any-report.js'
import { open } from './browser.js'
import { bash, FAILED, PASSED } from './recording.js'
import { browser, DAY_MS, listed, record, revealed, test, visit, work } from './visiting.js'

test('integrity comes first, and a whole page does not call itself partial', async (t) => {
  const text = await (await visit(t, revealed)).locator('main').innerText()
  assert.match(text, /^intact /)
  assert.doesNotMatch(text, /only a part of|could not be found/)
})

test('with --since a session still ends failed, and the page says what it leaves out', async (t) => {
  const late = await record((recording) => {
    const shop = recording.session('shop', 'Fix')
    recording.turn(shop, [bash('pytest -x', FAILED, 1)])
    recording.time += 2 * DAY_MS
    recording.turn(shop, [])
  })
  const page = await visit(t, late.report('--since', '2026-03-03').file)
  assert.match(
    await page.getByRole('region', { name: 'only a part' }).innerText(),
    /only a part of the ledger.*1 turn from before 2026-03-03 00:00:00, 1 still failing/s,
  )
  assert.match(
    await page.locator('#sessions article').innerText(),
    /^Tests failed .*2 turns · 1 left out · ends failed.*pytest, full \(turn 1\)/s,
  )
  const named = await visit(t, late.report('--reveal', '--since', '2026-03-03').file)
  assert.equal(await named.locator('#sessions code').innerText(), 'pytest -x')
  const empty = await visit(t, late.report('--project', 'blog').file)
  assert.match(await empty.locator('main').innerText(), /other projects.*no turn to show/s)
})

test('without --reveal it shows runners, and no title, project or command', async (t) => {
  const page = await visit(t, work.report().file)
  const text = await page.locator('body').innerText()
  assert.match(text, /test failed\s+pytest, full/)
  assert.doesNotMatch(text, /shop|Fix the total|tail|Project/)
})

test('with --reveal it says why it found no text', async (t) => {
  const bare = await record((recording) => {
    recording.turn(recording.session('shop', 'Fix'), [bash('pytest', PASSED)])
  })
  rmSync(join(bare.home, 'sessions'), { recursive: true })
  const page = await visit(t, bare.report('--reveal').file)
  assert.match(
    await page.getByRole('region', { name: 'Some text could not be found' }).innerText(),
    /1 session: DSH's stored log is not in this home.*--dsh-home/,
  )
})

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
  assert.equal(await card.locator('.name').innerText(), `<b onmouseover=alert(3)> ${shown}`)
  assert.ok((await card.locator('code').innerText()).startsWith(`pytest -k '${shown}x`))
  assert.match(await card.innerText(), /2 tool calls, 0 edits, ended: \?/)
  assert.equal(await page.locator('img, b').count(), 0)
  assert.equal(await page.locator('script').count(), 2)
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= viewport.width)
})

test('the policy stops what a fault in the page might let through', async () => {
  const file = join(work.home, 'injected.html')
  const injection = '<script>document.title = "ran"</script>'
  writeFileSync(file, readFileSync(revealed, 'utf8').replace('<main>', `<main>${injection}`))
  const { page, incidents } = await open(browser, file, { locale: 'en-US' })
  assert.equal(await page.title(), 'dsh-receipts report')
  assert.match(incidents.join('\n'), /inline script.* violates the following/)
  const refusedBy = await page.evaluate(() => {
    new Image().src = 'data:image/gif,'
    return new Promise((resolve) => {
      addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective))
    })
  })
  assert.equal(refusedBy, 'img-src')
  await assert.rejects(
    page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<b>')),
    /TrustedHTML|Sink type mismatch/,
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

test('a damaged ledger shows its status and what to do, and no turn', async (t) => {
  const damaged = await record((recording) => {
    recording.turn(recording.session('shop', 'Fix'), [bash('pytest', FAILED, 1)])
  })
  const ledger = join(damaged.home, 'evidence-audit', 'evidence-receipts.jsonl')
  writeFileSync(ledger, readFileSync(ledger, 'utf8').replace('["failed"]', '[]'))
  const page = await visit(t, damaged.report('--reveal').file)
  assert.match(
    await page.locator('main').innerText(),
    /^damaged .*a record was changed.*receipts\.jsonl.*Line.*What to do.*verify\n.*scan\n.*repair$/s,
  )
  const chinese = await visit(t, damaged.report('--reveal').file, { locale: 'zh-CN' })
  assert.match(await chinese.locator('main').innerText(), /^已损坏 .*有记录被改动/s)
  assert.deepEqual(await englishOn(chinese), [])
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
  const { file } = year.report('--reveal')
  assert.ok(statSync(file).size < 4_000_000, `${statSync(file).size} bytes`)
  const page = await visit(t, file)
  assert.equal(await page.locator('#turn-count').innerText(), '10,000 turns, 0 flagged')
  const elements = await page.locator('*').count()
  assert.ok(elements < 5000, `${elements} elements`)

  await page.getByRole('button', { name: 'Show more (9,975 turns left)' }).click()
  assert.equal(await page.locator('#turns article').count(), 50)
  await page.getByRole('searchbox').fill('needle')
  assert.deepEqual(await listed(page), ['shop 7'])
  for (const _ of [50, 75, 100]) await page.getByRole('button', { name: 'Earlier turns' }).click()
  assert.equal(await page.locator('.timeline li').count(), 100)

  // Neither this session nor this turn is among those that the lists begin with.
  const link = await page.locator('#turns a').getAttribute('href')
  await page.goto('about:blank')
  await page.goto(`${pathToFileURL(file)}${link}`)
  assert.match(await page.locator('#opened').innerText(), /turn 7 .*needle\.py/s)
})
