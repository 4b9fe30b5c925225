// A git repository with one real test, on any system. Its path has spaces and Chinese in it.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { mount } from '../../bench/measure.js'
import { parseLines, writeFiles } from '../rig/files.js'
import { until } from '../rig/wait.js'
import { BIN, Home, Session } from '../support/context.js'

export const IS_WINDOWS = process.platform === 'win32'

export const FILES = {
  'Src/Answer.mjs': 'export default 42\n',
  'answer.test.mjs': `import assert from 'node:assert'
import test from 'node:test'
import answer from './Src/Answer.mjs'
test('answer', () => assert.equal(answer, 42))
`,
}
export const BROKEN = { 'Src/Answer.mjs': 'export default 41\n' }

/** Longer than the times that any file system gives its files lag behind the system's clock. */
const CLOCK_LAG_MS = 150

export class Project {
  #plugin
  #sessions = 0

  constructor(t, files = FILES) {
    this.folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'platform-')))
    t.after(async () => {
      await this.#plugin?.dispose()
      rmSync(this.folder, { recursive: true, maxRetries: 5 })
    })
    this.root = join(this.folder, 'My Work', '项目 App')
    this.temporary = join(this.folder, 'Temporary Files')
    for (const folder of [this.root, this.temporary]) mkdirSync(folder, { recursive: true })
    this.home = new Home(join(this.folder, '主目录 home'))
    const { NODE_TEST_CONTEXT, ...inherited } = process.env
    this.env = {
      ...inherited,
      DSH_HOME: this.home.path,
      ...Object.fromEntries(['TMPDIR', 'TEMP', 'TMP'].map((name) => [name, this.temporary])),
    }
    this.git('init', '--quiet')
    this.commit(files)
  }

  write(files) {
    writeFiles(this.root, files)
  }

  commit(files = {}) {
    this.write(files)
    this.git('add', '--all')
    this.git('commit', '--quiet', '--allow-empty', '--no-gpg-sign', '--message', 'Change')
  }

  git(...args) {
    const identity = ['-c', 'user.name=a', '-c', 'user.email=a@example.com']
    const { status, stdout, stderr } = this.start('git', [...identity, ...args])
    assert.equal(status, 0, stderr)
    return stdout
  }

  /** Under Wine, PowerShell runs only in the console that `windowsHide` gives it. */
  start(program, args, options) {
    const defaults = { cwd: this.root, env: this.env, encoding: 'utf8', windowsHide: true }
    const { error, ...ended } = spawnSync(program, args, { ...defaults, ...options })
    assert.ifError(error)
    return { ...ended, text: ended.stdout + ended.stderr }
  }

  /** Runs the CLI, asserts its exit status, and returns all that it printed. */
  cli(expected, args, options) {
    const { status, text } = this.start(process.execPath, [BIN, ...args], options)
    assert.equal(status, expected, `${args.join(' ')}: ${text}`)
    return text
  }

  summaries() {
    return parseLines(this.start(process.execPath, [BIN, 'log', '--json']).stdout)
  }

  /**
   * Plays a turn for the plugin, and returns its summary. Each step is a line that really runs in
   * the shell which DSH has on this system, or a function for what a person does meanwhile.
   */
  async turn(steps, cwd = this.root) {
    this.#plugin ??= await mount(this.home.path)
    const emit = (feed, ...values) => this.#plugin[feed](...values)
    const session = new Session({ emit }, `session-${++this.#sessions}`)
    session.header.cwd = cwd
    const [shell, ...options] = IS_WINDOWS ? ['pwsh', '-NoProfile', '-Command'] : ['bash', '-c']
    session.startTurn()
    for (const step of steps) {
      await this.#pause()
      if (typeof step === 'function') step()
      else {
        session.shell(shell, step, () => {
          const { status, text } = this.start(shell, [...options, step], { cwd })
          return { exitCode: status, text }
        })
      }
    }
    await this.#pause()
    session.endTurn()
    return until('the summary', () => this.home.records('turn-summary')[this.#sessions - 1])
  }

  /** Lets the plugin read the files between two steps, as it would while a model answers. */
  async #pause() {
    await this.#plugin.caughtUp()
    await sleep(CLOCK_LAG_MS)
  }
}
