// `run` as it is installed, inside Node, which has a handler of its own for Ctrl-C.

import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { it } from 'node:test'

const CLI = join(import.meta.dirname, '..', 'bin', 'dsh-receipts.js')

it('Ctrl-C stops the command and removes its checkout', async (t) => {
  const root = mkdtempSync(join(tmpdir(), 'running-'))
  t.after(() => rmSync(root, { recursive: true }))
  const [cwd, TMPDIR] = ['app', 'tmp'].map((name) => join(root, name))
  for (const folder of [cwd, TMPDIR]) mkdirSync(folder)
  const env = { PATH: process.env.PATH, HOME: root, DSH_HOME: join(root, 'dsh'), TMPDIR }
  const commit = 'git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m First'
  execFileSync('sh', ['-c', `git init -q && ${commit}`], { cwd, env })

  const words = ['run', '--commit', 'HEAD', '--', 'sh', '-c', 'echo $$; exec sleep 600']
  const run = spawn(process.execPath, [CLI, ...words], { cwd, env })
  const [pid] = await once(run.stdout, 'data')
  assert.equal(readdirSync(TMPDIR).length, 1)
  run.kill('SIGINT')

  assert.deepEqual(await once(run, 'exit'), [130, null])
  assert.deepEqual(readdirSync(TMPDIR), [])
  assert.throws(() => process.kill(Number(pid), 0), { code: 'ESRCH' })
})
