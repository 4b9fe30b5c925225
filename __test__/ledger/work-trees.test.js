// A repository that tries to have programs run, and work trees on a slow disk or a busy machine.

import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { getPriority } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { filesUnder, readLines, writeFiles } from '../rig/files.js'
import { until } from '../rig/wait.js'
import { delayingFirst, inChild } from '../support/child.js'
import { BIN, Context, Home, Session } from '../support/context.js'

function repository(home, name, line = ':') {
  const root = join(home.path, name)
  writeFiles(root, { 'a.py': 'one\n' })
  const script = `git() { command git -c user.name=a -c user.email=a@example.com "$@"; }
    git init -q; git add -A; git commit -qm First; ${line}`
  execFileSync('bash', ['-ec', script], { cwd: root, stdio: 'pipe' })
  return root
}

/**
 * Plays a passing turn in each folder, one after the other, and prints what followed each at once.
 * The folders of an inner list have their turns at the same time.
 */
async function passIn({ Context, Session, home, input: folders }) {
  const { readFileSync } = await import('node:fs')
  const { setTimeout } = await import('node:timers/promises')
  const count = (file, word) => readFileSync(file, 'utf8').split(word).length - 1
  const ctx = await Context.mount(home)
  const summariesWithRow = []
  let turns = 0
  for (const together of folders) {
    for (const cwd of [together].flat()) {
      const session = new Session(ctx, `session-${turns++}`)
      session.header.cwd = cwd
      session.wholeTurn()
    }
    while (count(home.receipts, '\n') < turns) await setTimeout(5)
    summariesWithRow.push(count(home.ledger, 'turn-summary'))
    while (count(home.ledger, 'turn-summary') < turns) await setTimeout(5)
  }
  await ctx.dispose()
  console.log(JSON.stringify(summariesWithRow))
}

test('no program that a config names is run, and nothing in the repository changes', async (t) => {
  const home = Home.create(t)
  const [trap, sprung] = ['trap', 'sprung'].map((name) => join(home.path, name))
  writeFiles(home.path, { trap: `#!/bin/sh\ntouch ${sprung}\ncat\n` })
  const arm = `chmod +x ${trap}; echo '* filter=x diff=x' > .gitattributes; git add -A; git commit -qm x
    for key in core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand diff.x.textconv \
      filter.x.clean filter.x.smudge; do git config $key ${trap}; done
    for hook in post-index-change reference-transaction; do ln -s ${trap} .git/hooks/$hook; done
    touch a.py`
  const root = repository(home, 'app', arm)
  repository(home, 'app/nested', arm)
  const state = () => filesUnder(root).map((it) => [it, readFileSync(it), statSync(it).ctimeMs])
  const before = state()

  const calls = join(home.path, 'calls')
  const strace = [
    'strace',
    '-f',
    '-qq',
    '--seccomp-bpf',
    '-A',
    '-o',
    calls,
    '-e',
    'trace=execve,socket',
  ]
  await inChild(home, passIn, { input: [root], through: strace }).output()
  const exitOf = (...args) => {
    const cli = [process.execPath, BIN, '--dsh-home', home.path, ...args]
    return spawnSync('strace', [...strace.slice(1), ...cli], { cwd: root }).status
  }
  assert.deepEqual([exitOf('tested'), exitOf('attest', 'HEAD~..HEAD')], [0, 1])

  assert.equal(readFileSync(calls, 'utf8').match(/execve\(/g).length, 3, 'only Node was started')
  assert.doesNotMatch(readFileSync(calls, 'utf8'), /AF_INET/, 'nothing used the network')
  assert.deepEqual(state(), before)
  assert.ok(!existsSync(sprung))
  spawnSync('git', ['status'], { cwd: root })
  assert.ok(existsSync(sprung), 'git itself would have run it')
})

test('no file of a repository is mapped into the host, which would die if one were cut short', async (t) => {
  const home = Home.create(t)
  const packed = String.raw`printf 'a\r\n' > old.c; git add -A; echo '* text=auto' > .gitattributes
    git commit -qm Second; seq -f 'create refs/tags/%g HEAD' 2000 | git update-ref --stdin
    git pack-refs --all; git repack -qad --write-midx; git update-index --split-index
    printf 'b\r\n' > old.c`
  const root = repository(home, 'app', packed)
  const calls = join(home.path, 'calls')
  const through = ['strace', '-f', '-qq', '-y', '--seccomp-bpf', '-o', calls, '-e', 'mmap,openat']
  await inChild(home, passIn, { input: [root], through }).output()

  assert.ok(home.records('turn-summary')[0].treeHash)
  const inRepository = readFileSync(calls, 'utf8')
    .split('\n')
    .filter((line) => line.includes(root))
  assert.ok(inRepository.some((line) => line.includes('sharedindex')))
  assert.deepEqual(
    inRepository.filter((line) => /mmap|\.git\/objects/.test(line)),
    [],
  )
})

test('a repository of dotfiles is not read, and a repository inside it is', async (t) => {
  const home = Home.create(t)
  const user = repository(home, 'user', 'mkdir notes')
  const input = [user, join(user, 'notes'), repository(home, 'user/app')]
  const child = inChild(home, passIn, { input, through: ['env', `HOME=${user}`] })
  await child.output()

  assert.deepEqual(
    home.records('turn-summary').map((it) => [it.flags, 'workTrees' in it]),
    [false, false, true].map((isRead) => [[], isRead]),
  )
  assert.equal(child.stderr, '')
})

test('a work tree is read at the priority of the host, or a busy machine would starve the reading', async (t) => {
  const home = Home.create(t)
  const ctx = await Context.mount(home)
  const session = new Session(ctx)
  session.header.cwd = repository(home, 'app')
  session.wholeTurn()
  await until('the summary', () => home.records('turn-summary')[0])
  const priorities = await until('a moment in which no thread ends', () =>
    readdirSync('/proc/self/task').map((thread) => getPriority(Number(thread))),
  )
  await ctx.dispose()
  assert.deepEqual(new Set(priorities), new Set([getPriority()]))
})

async function passDuringSync({ Context, Session, home, input: cwd, until }) {
  const ctx = await Context.mount(home)
  const [first, second] = [new Session(ctx, 'first'), new Session(ctx, 'second')]
  second.header.cwd = cwd
  first.startTurn()
  first.endTurn()
  await until('the summary before the sync', () => home.records('turn-summary')[0])
  second.wholeTurn()
  await until('the summary after the sync', () => home.records('turn-summary')[1])
  await ctx.dispose()
}

test('a turn that ends during a slow sync of the ledger still has its files read', async (t) => {
  const home = Home.create(t)
  const through = delayingFirst('fdatasync', home.ledger, 3)
  await inChild(home, passDuringSync, { input: repository(home, 'app'), through }).output()
  assert.ok(home.records('turn-summary')[1].checks[0].filesHash)
})

test('a work tree that hangs holds up no row, and no summary of another work tree', async (t) => {
  const home = Home.create(t)
  const [hung, sound] = ['hung', 'sound'].map((name) => repository(home, name))
  const through = delayingFirst('getdents64', hung, 8)
  const child = inChild(home, passIn, { input: [hung, [hung, sound]], through })
  const [summariesWithFirstRow] = JSON.parse(await child.output())

  assert.equal(summariesWithFirstRow, 0)
  const summaries = home.records('turn-summary')
  assert.deepEqual(
    summaries.map((it) => [it.checks[0].status, it.flags, 'treeHash' in it]),
    [false, true, false].map((hasHash) => ['succeeded', [], hasHash]),
  )
  assert.equal(readLines(home.receipts).length, 3)
  const warnings = child.stderr.match(/^dsh-receipts: .*/gm).join('\n')
  assert.match(warnings, /^dsh-receipts: cannot read the code in \S+hung, .* not done in time$/)
})
