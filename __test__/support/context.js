// The plugin in a minimal Cordis context and a throwaway home.

import { spawnSync } from 'node:child_process'
import { EventEmitter } from 'node:events'
import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { apply, verifyLedger } from '../../index.js'
import { readLines } from '../rig/files.js'

export const BIN = join(import.meta.dirname, '../../bin/dsh-receipts.js')

export class Home {
  constructor(path) {
    this.path = path
    this.folder = join(path, 'evidence-audit')
    this.ledger = join(this.folder, 'evidence-receipts.jsonl')
    this.receipts = join(path, 'verification-receipts/v1/receipts.jsonl')
    this.secret = join(path, 'evidence-keys/secret')
  }

  static create(t) {
    const home = new Home(realpathSync(mkdtempSync(join(tmpdir(), 'home-'))))
    t.after(() => rmSync(home.path, { recursive: true }))
    return home
  }

  /** The path of every segment, in order. The active file's name sorts last. */
  segments() {
    const names = readdirSync(this.folder).filter((name) => name.endsWith('.jsonl'))
    return names.sort().map((name) => join(this.folder, name))
  }

  /** The records of every segment. */
  records(kind) {
    const all = this.segments().flatMap((path) => readLines(path))
    return all.filter((record) => kind === undefined || record.kind === kind)
  }

  verify(options) {
    return verifyLedger(this.ledger, { dshHome: this.path, ...options })
  }

  cli(...args) {
    return spawnSync(process.execPath, [BIN, '--dsh-home', this.path, ...args], {
      encoding: 'utf8',
    })
  }
}

export class Context extends EventEmitter {
  disposers = []

  constructor(home, services = {}) {
    super()
    this.services = { dshHomePath: () => home.path, ...services }
  }

  static async mount(home, config, services) {
    const ctx = new Context(home, services)
    await apply(ctx, config)
    return ctx
  }

  on(event, listener) {
    super.on(event, listener)
    return () => this.off(event, listener)
  }

  get(name) {
    return this.services[name]
  }

  effect(setup) {
    this.disposers.push(setup())
  }

  dispose() {
    return Promise.all(this.disposers.map((dispose) => dispose()))
  }
}

export function deepFreeze(root) {
  const pending = [root]
  for (const value of pending) {
    if (typeof value !== 'object' || value === null) continue
    pending.push(...Object.values(Object.freeze(value)))
  }
  return root
}

/** Publishes events as DSH's sessions do. */
export class Session {
  log = []
  turn = 0

  constructor(ctx, id = 'session') {
    this.ctx = ctx
    this.id = id
    this.header = { version: 0, id, cwd: '/project' }
  }

  append(type, data = {}, more = {}) {
    const event = deepFreeze({ type, seq: this.log.length, time: Date.now(), data, ...more })
    this.log.push(event)
    this.ctx?.emit('session/event', this, event)
    return event
  }

  startTurn() {
    return this.append('turn/start', { turn: ++this.turn })
  }

  endTurn() {
    return this.append('turn/end', { turn: this.turn, reason: { kind: 'completed' } })
  }

  chunk(chunk) {
    return this.append('assistant/chunk', { turn: this.turn, step: 1, chunk })
  }

  bash(command, exitCode = 0, text = '=== 1 passed in 0.01s ===\n') {
    return this.shell('bash', command, () => ({ exitCode, text }))
  }

  /** A call of the shell tool `name` on both feeds. `run` gives its `exitCode` and `text`. */
  shell(name, command, run) {
    const { turn } = this
    const [callId, args] = [`call-${this.log.length}`, { command, description: 'Run it' }]
    const call = { turn, step: 1, callId, name, arguments: JSON.stringify(args) }
    const { seq } = this.append('tool/call', call)
    const { exitCode, text } = run()
    const content = [{ type: 'text', text: exitCode ? `${text}[exit code: ${exitCode}]` : text }]
    const value = {
      kind: 'foreground',
      exitCode,
      signal: null,
      timedOut: false,
      aborted: false,
      stdout: { text, truncated: false },
      stderr: { text: '', truncated: false },
    }
    const exec = { callId, rootCallId: callId, name, arguments: args }
    const result = deepFreeze({ isError: false, content, value })
    this.ctx?.emit('tools/result', { ...exec, agent: { session: this } }, result)
    const block = { type: 'tool-result', toolCallId: callId, content, isError: false }
    const message = { role: 'user', source: { kind: 'tool', callId }, content: [block] }
    this.append('tool/result', { turn, step: 1, message }, { sourceEventSeqs: [seq] })
    return { exec, result }
  }

  wholeTurn() {
    this.startTurn()
    this.bash('pytest')
    return this.endTurn()
  }
}
