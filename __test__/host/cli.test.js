// The installed CLI beside a real DSH. The npm command blocks Node's event loop while it runs.

import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { test } from 'node:test'
import { zstdCompressSync } from 'node:zlib'
import { parseLines } from '../rig/files.js'
import { bash } from '../rig/steps.js'
import { FAIL, openLab, PASS } from './project.js'

test('the installed CLI', async (t) => {
  const lab = await openLab(t)
  await lab.install('headless')
  await lab.headless([bash(PASS)]).output()

  await t.test('log --follow shows a turn when it ends, and Ctrl-C stops it', async () => {
    const follower = lab.cli('log', '--follow', '--json')
    await follower.printed(/\n/)
    await lab.headless([bash(FAIL)]).output()
    await follower.printed(/\n.*\n/)

    const { exit, stdout } = await follower.stop('SIGINT')
    assert.equal(exit, 'SIGINT')
    assert.deepEqual(
      parseLines(stdout).map(({ flags }) => flags),
      [[], ['failed']],
    )
  })

  await t.test('audit names the event whose exit code was changed in the stored log', async () => {
    const { path, header, rows } = lab.sessions()[1]
    const { seq } = rows.find(({ type }) => type === 'tool/result')
    const text = [header, ...rows].map((row) => `${JSON.stringify(row)}\n`).join('')

    writeFileSync(path, zstdCompressSync(text))
    await lab.cli('audit').output()

    writeFileSync(path, zstdCompressSync(text.replace('[exit code: 1]', '[exit code: 0]')))
    const { exit, stdout } = await lab.cli('audit').ended
    assert.equal(exit, 1)
    assert.ok(stdout.includes(header.id), stdout)
    assert.match(stdout, new RegExp(`altered.*\\b${seq}\\b`))
  })
})
