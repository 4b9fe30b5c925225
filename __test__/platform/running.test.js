// `run` as it is installed, with each system's own shell, programs and ways to stop them.

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { until } from '../rig/wait.js'
import { BIN } from '../support/context.js'
import { BROKEN, FILES, IS_WINDOWS, Project } from './project.js'

const declaring = (line, more = '') => ({
  '.dsh-receipts.yml': `${more}checks:\n  - { command: ${JSON.stringify(line)}, categories: [test] }\n`,
})

/** A zombie process has ended but keeps its id, for ever in a container that reaps no orphans. */
function isRunning(pid) {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0)
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'))
  } catch (error) {
    assert.match(error.code, /^(ESRCH|ENOENT)$/)
    return false
  }
}

test('a commit is tested in a fresh checkout, which is removed', (t) => {
  const line = `node -e "require('./built.cjs')" && node --test`
  const prepare = `prepare: node -e "fs.writeFileSync('built.cjs', '')"\n`
  const project = new Project(t, { ...FILES, ...declaring(line, prepare) })
  project.write(BROKEN)
  assert.match(project.cli(0, ['tested', '--run', '--clean', 'HEAD']), /passed .*fresh checkout/)
  project.commit()
  project.write(FILES)
  assert.match(project.cli(1, ['tested', '--run', '--clean', 'HEAD']), /failed/)
  assert.deepEqual(readdirSync(project.temporary), [])
})

test('a declared line exits as its program does', (t) => {
  const project = new Project(t, declaring('node -e "process.exit(5)"'))
  project.cli(5, ['run'])
  assert.equal(project.summaries()[0].checks[0].status, 'failed')
})

test('a missing program is no failed test', (t) => {
  const project = new Project(t, declaring('no-such-runner --all'))
  assert.match(project.cli(127, ['run']), /not found/)
  // Under qemu, posix_spawn cannot report a missing program, and its child exits 127.
  if (process.env.QEMU_LD_PREFIX)
    t.diagnostic('skipped under qemu: a missing program with no shell')
  else assert.match(project.cli(127, ['run', '--as', 'test', '--', 'no-such-runner']), /not found/)
  assert.match(project.cli(2, ['tested', '--run', 'HEAD']), /not found/)
  const statuses = project.summaries().flatMap(({ checks }) => checks.map((it) => it.status))
  assert.deepEqual([...new Set(statuses)], ['not-run'])
})

test("a script on PATH is found, and in a fresh checkout it is the checkout's", (t) => {
  const project = new Project(t)
  const [name, script] = IS_WINDOWS
    ? ['tools/suite.cmd', '@node "%~dp0..\\answer.test.mjs" %*\r\n']
    : ['tools/suite', '#!/bin/sh\nexec node "$(dirname "$0")/../answer.test.mjs" "$@"\n']
  project.write({ [name]: script, ...BROKEN })
  chmodSync(join(project.root, name), 0o755)
  project.commit()
  project.write(FILES)

  // PATH names the work tree otherwise than the system does: in other case, or through a link.
  const spelling = IS_WINDOWS ? project.root.toLowerCase() : join(project.folder, 'link')
  if (!IS_WINDOWS) symlinkSync(project.root, spelling)
  const key = Object.keys(project.env).find((it) => it.toUpperCase() === 'PATH')
  project.env[key] = join(spelling, 'tools') + delimiter + project.env[key]
  project.cli(0, ['run', '--as', 'test', '--', 'suite', 'a b'])
  project.cli(1, ['run', '--as', 'test', '--commit', 'HEAD', '--', 'suite'])
})

test('what a command leaves running in a fresh checkout is ended', async (t) => {
  const project = new Project(t)
  // Node on Windows would end its child by itself, unless that is detached.
  const leave = `const options = { stdio: 'ignore', detached: ${IS_WINDOWS} }
    const server = child_process.spawn(process.execPath, ['-e', 'setTimeout(() => {}, 300_000)'], options)
    server.unref()
    console.log('server', server.pid)`
  const text = project.cli(0, [
    'run',
    '--as',
    'test',
    '--commit',
    'HEAD',
    '--',
    'node',
    '-e',
    leave,
  ])
  await until("the server's end", () => !isRunning(Number(/server (\d+)/.exec(text)[1])))
  assert.deepEqual(readdirSync(project.temporary), [])
})

const skip = IS_WINDOWS && 'Node cannot send Ctrl-C on Windows'
test('Ctrl-C stops the command and removes its checkout', { skip }, async (t) => {
  const { root: cwd, env, temporary } = new Project(t)
  const words = ['run', '--commit', 'HEAD', '--', 'sh', '-c', 'echo $$; exec sleep 600']
  const run = spawn(process.execPath, [BIN, ...words], { cwd, env })
  const [pid] = await once(run.stdout, 'data')
  assert.equal(readdirSync(temporary).length, 1)
  run.kill('SIGINT')

  assert.deepEqual(await once(run, 'exit'), [130, null])
  assert.deepEqual(readdirSync(temporary), [])
  assert.ok(!isRunning(Number(pid)))
})
