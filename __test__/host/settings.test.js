// The plugin and the CLI read the same patch file, and a gate knows when the ledger is behind.

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { parseLines, writeFiles } from '../rig/files.js'
import { bash } from '../rig/steps.js'
import { FAIL, openLab, PASS, PROJECT } from './project.js'

const PATCH = `\ufeff- id: dsh-receipts
  config:
    evidence:
      outputPath: !!js dshHomePath('moved', 'ledger.jsonl')
    checks:
      - { command: node gate.mjs, categories: [lint, test] }
`.replaceAll('\n', '\r\n')

const GATE = ['log', '--final', '--require', 'lint,test', '--partial']

test("the plugin's settings", async (t) => {
  const files = { ...PROJECT, 'gate.mjs': "import './pass.test.mjs'\n" }
  const lab = await openLab(t, { files })
  await lab.add('headless')
  writeFiles(lab.profileDir, { 'cordis.patch.yml': PATCH })
  const categories = (checks) => checks.map(({ category }) => category)

  await t.test('hold for the CLI before the plugin has run', async () => {
    const explained = await lab.cli('explain', '--json', 'node gate.mjs').output()
    assert.deepEqual(categories(JSON.parse(explained)), ['lint', 'test'])
  })

  await t.test('give the plugin, log and scan the same checks', async () => {
    await lab.headless([bash(PASS), bash('timeout 60 node gate.mjs --all')]).output()
    for (const command of ['log', 'scan']) {
      const [{ checks }] = parseLines(await lab.cli(command, '--json').output())
      assert.deepEqual(categories(checks), ['test', 'lint', 'test'])
    }
    const env = { ...lab.env, DSH_HOME: '../.dsh' }
    const exec = ['plugin', '--profile', 'headless', 'exec', 'dsh-receipts']
    assert.match(await lab.run('dsh', [...exec, ...GATE], { env }).output(), /node gate\.mjs/)
  })

  await t.test('of the profile that holds the CLI win over those of another', async () => {
    const other = { insert: [{ name: 'dsh-receipts' }] }
    const profile = { 'package.json': '{}', 'cordis.patch.yml': JSON.stringify([other]) }
    writeFiles(join(lab.home, 'profiles', 'other'), profile)
    const { exit, stderr } = await lab.cli(...GATE).ended
    assert.deepEqual([exit, stderr], [0, ''])
  })

  await t.test('cannot hide a run that went to another ledger from a gate', async () => {
    lab.patch([])
    await lab.headless([bash(FAIL)]).output()
    writeFiles(lab.profileDir, { 'cordis.patch.yml': PATCH })
    const { exit, stderr } = await lab.cli(...GATE).ended
    assert.equal(exit, 2)
    assert.ok(stderr.includes(`(${lab.sessions()[1].header.id}): DSH stored turn 1`), stderr)
  })
})
