// DSH 0.2 goes on when the plugin fails to load. The chat and the CLI must say so.

import assert from 'node:assert/strict'
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { currentPlatform } from '../../lib/platform.js'
import { launch } from '../report/browser.js'
import { bash } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { FAIL, HELD, holding, openLab, PASS, release } from './project.js'
import { SessionPage } from './ui.js'

const NOTHING = '!Nothing is being recorded: '
const TYPO = { evidence: { hashng: 'plain' } }

test('a plugin that does not load is never silent', async (t) => {
  const [lab, browser] = await Promise.all([openLab(t), launch()])
  t.after(() => browser.close())
  await lab.install('web')
  const configure = (config) => lab.patch([{ id: 'dsh-receipts', config }])
  configure(TYPO)
  let web = await lab.web()
  await web.call('workspace/create', { path: lab.workspace })
  const session = await web.createSession()
  let turns = 0
  let chat
  const turn = async (...steps) => {
    await web.prompt(session, steps)
    await web.turnEnded(session, ++turns)
  }
  const ask = () => {
    const method = 'dsh-receipts/receipts'
    return web.post(`/api/${method}`, method, { ask: 'lines', sessionId: session, turns: [] })
  }
  /** Returns the text of the opened notice, once it stands alone under the latest turn. */
  const notice = async (headline, options) => {
    const ui = await SessionPage.open(browser, web, session, options)
    await ui.shows({ [turns]: headline })
    await ui.says(headline)
    const rows = await ui.rows(turns)
    await ui.page.close()
    return rows.join('\n')
  }
  const assertMissing = async (exitOfViews, ...options) => {
    const missing = new RegExp(`not recorded: .*\\(${session}\\): DSH stored turn ${turns} `)
    const status = await lab.cli('status', ...options).ended
    assert.match(status.stdout, missing)
    assert.equal(status.exit, 1)
    for (const view of ['show', 'log']) {
      const { exit, stderr } = await lab.cli(view, ...options).ended
      assert.match(stderr, missing)
      assert.equal(exit, exitOfViews)
    }
  }

  await t.test('a bad config is named once, and with no ledger the CLI tells too', async () => {
    await turn(bash(PASS))
    await turn(bash(FAIL))
    const text = await notice(`${NOTHING}the config of dsh-receipts has an error`)
    assert.match(text, /cordis\.patch\.yml.*config\.evidence\.hashng: unknown field/s)
    await assertMissing(2, '--ledger', lab.ledgerPath)
  })

  await t.test('a corrected config ends the notice; a running turn raises nothing', async () => {
    configure({})
    await until('the lines', async () => (await (await ask()).text()).includes('"isPending"'))
    chat = await SessionPage.open(browser, web, session)
    await turn(bash(PASS))
    await chat.shows({ 3: '·Tests passed (1, only a part)' })

    const held = turn(bash(HELD))
    await holding(lab)
    assert.match(await lab.cli('status').output(), /problems +none/)
    assert.equal((await lab.cli('show').ended).stderr, '')
    release(lab)
    await held
  })

  await t.test('web: { enabled: false } stays silent, although the load fails', async () => {
    configure({ ...TYPO, web: { enabled: false } })
    await until('the refusal', () => web.dsh.stderr.match(/^dsh-receipts: config/gm).length === 2)
    await turn()
    await chat.shows({})
    await chat.says('')
    assert.match(await (await ask()).text(), /"value":{"isOff":true}/)
    await chat.page.close()
  })

  await t.test('a missing addon is named, and `show` warns of its older answer', async () => {
    await web.stop()
    configure({})
    const folder = join(lab.profileDir, 'node_modules', 'dsh-receipts', 'native')
    const addon = join(folder, `dsh-receipts.${currentPlatform()}.node`)
    renameSync(addon, `${addon}.away`)
    web = await lab.web()
    await turn(bash(FAIL))
    const headline = '!当前未在记录：dsh-receipts 无法在这台机器上运行'
    const text = await notice(headline, { locale: 'zh-CN' })
    assert.match(text, /为这台机器构建.*cannot load the native addon/s)
    renameSync(`${addon}.away`, addon)
    await assertMissing(0)
  })

  await t.test('a damaged ledger gives a command that runs as pasted, with no Node', async () => {
    await web.stop()
    const ledger = readFileSync(lab.ledgerPath, 'utf8')
    writeFileSync(lab.ledgerPath, ledger.replace('"status":"succeeded"', '"status":"failed"'))
    web = await lab.web()
    const text = await notice(`${NOTHING}the ledger needs a repair`)
    assert.match(text, /evidence-receipts\.jsonl, line \d+: the record does not match/)
    const [, command] = text.match(/^\$ (.+)/m)
    await web.stop()
    assert.ok((await web.dsh.ended).stderr.includes(`run: ${command}\n`))

    const onlyEnv = 'env() { /usr/bin/env "$@"; }; PATH=/nowhere'
    await lab.run('sh', ['-c', `${onlyEnv}; ${command}`]).output()
    assert.equal(JSON.parse((await lab.cli('verify', '--json').ended).stdout).status, 'restarted')
  })
})
