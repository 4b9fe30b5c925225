// What a user sees when the plugin cannot start, and whether the way out that it names works.

import assert from 'node:assert/strict'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../rig/files.js'
import { OLD_HOST } from '../rig/hosts.js'
import { bash } from '../rig/steps.js'
import { openLab, PASS } from './project.js'

/** The plugin's own lines, without the stack trace in which DSH repeats the error. */
const ownLines = (stderr) => stderr.split('\n').filter((line) => line.startsWith('dsh-receipts:'))

for (const [where, folder, host] of [
  ['at its default path', undefined],
  ['at a path that needs quoting', "the user's $files"],
  ['on the npm host', undefined, OLD_HOST],
]) {
  test(`a damaged ledger ${where} is repaired by the command that is printed`, async (t) => {
    const lab = await openLab(t, { host })
    await lab.install('headless')
    const ledger = folder ? join(lab.root, folder, 'ledger.jsonl') : lab.ledgerPath
    if (folder) lab.patch([{ id: 'dsh-receipts', config: { evidence: { outputPath: ledger } } }])
    await lab.headless([bash(PASS)]).output()

    const lines = readFileSync(ledger, 'utf8').split('\n')
    const damaged = lines.findIndex((line) => line.includes('"isError":false'))
    lines[damaged] = lines[damaged].replace('"isError":false', '"isError":true')
    writeFileSync(ledger, lines.join('\n'))

    const refused = await lab.headless([]).ended
    const [message, ...more] = ownLines(refused.stderr)
    assert.deepEqual(more, [])
    assert.ok(message.includes(ledger), message)
    assert.match(message, new RegExp(`(line |:)${damaged + 1}\\b`))
    assert.equal(readFileSync(ledger, 'utf8'), lines.join('\n'))

    await lab.run('bash', ['-c', message.match(/run: (.+)$/)[1]]).output()
    await lab.headless([bash(PASS)]).output()
    const verified = await lab.cli('verify', '--json', '--ledger', ledger).ended
    assert.equal(JSON.parse(verified.stdout).status, 'restarted')
    assert.match(readFileSync(ledger, 'utf8'), /"kind":"turn-summary"/)
  })
}

test('an unknown config key is named', async (t) => {
  const lab = await openLab(t)
  await lab.install('headless')
  lab.patch([{ id: 'dsh-receipts', config: { evidence: { hashng: 'plain' } } }])

  const { stderr } = await lab.headless([]).ended
  assert.match(ownLines(stderr).join('\n'), /hashng/)
})

/** A bundle that has a community plugin's package name and does nothing. */
function standIn(lab, name) {
  const folder = join(lab.root, name)
  const manifest = { name, version: '0.1.0', type: 'module', main: 'index.js' }
  writeFiles(folder, {
    'package.json': JSON.stringify({ ...manifest, dsh: { bundle: { patch: './patch.yml' } } }),
    'patch.yml': JSON.stringify([{ insert: [{ id: 'community', name }] }]),
    'index.js': 'export function apply() {}\n',
  })
  return folder
}

for (const { name, file, first } of [
  { name: 'dsh-verification-receipt', file: 'receiptsPath', first: true },
  { name: 'qiushi-dsh-evidence-audit', file: 'ledgerPath', first: false },
]) {
  test(`${name}, added ${first ? 'before' : 'after'} this plugin, is named`, async (t) => {
    const lab = await openLab(t)
    if (!first) await lab.add('headless')
    await lab.add('headless', standIn(lab, name))
    if (first) await lab.add('headless')

    const { stderr } = await lab.headless([bash(PASS)]).ended
    assert.match(ownLines(stderr).join('\n'), new RegExp(`remove.* ${name}`, 'i'))
    assert.ok(!existsSync(lab[file]), 'the file that both plugins use was touched')

    await lab.run('dsh', ['plugin', '--profile', 'headless', 'remove', name]).output()
    await lab.headless([bash(PASS)]).output()
    assert.ok(existsSync(lab[file]))
  })
}
