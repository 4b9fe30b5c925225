// Plays sessions into the real plugin, stores them as DSH would, and makes a report of them.

import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { apply } from '../../index.js'
import { readLines } from '../rig/files.js'
import { until } from '../rig/wait.js'

const CLI = join(import.meta.dirname, '..', '..', 'bin', 'dsh-receipts.js')

export const PASSED = '========== 12 passed in 0.31s ==========\n'
export const FAILED = '========== 1 failed, 11 passed in 0.34s ==========\n'

export const edit = (path) => ({ name: 'edit', input: { file_path: path }, text: 'Edited.' })

export function bash(command, text = '', code = 0) {
  const marker = code === 0 ? '' : `[exit code: ${code}]`
  return { name: 'bash', input: { command, description: 'Run' }, text: text + marker }
}

export class Recording {
  home = mkdtempSync(join(tmpdir(), 'dsh-report-'))
  time = Date.UTC(2026, 2, 2, 9)
  #sessions = []
  #listeners = new Map()
  #dispose
  #lastEnd

  static async start() {
    const recording = new Recording()
    await apply({
      get: (name) => (name === 'dshHomePath' ? () => recording.home : undefined),
      on: (name, listener) => {
        recording.#listeners.set(name, listener)
        return () => recording.#listeners.delete(name)
      },
      effect: (setUp) => {
        recording.#dispose = setUp()
      },
    })
    return recording
  }

  session(project, title) {
    const id = `session-${this.#sessions.length}`
    const header = { version: 0, id, createdAt: this.time, cwd: `/srv/${project}` }
    const session = { id, header, events: [], turns: 0 }
    this.#sessions.push(session)
    this.emit(session, 'session/title', { title })
    return session
  }

  turn(session, calls, kind = 'completed') {
    const turn = ++session.turns
    this.emit(session, 'turn/start', { turn })
    for (const { name, input, text } of calls) {
      const callId = `call_${session.events.length}`
      const seq = this.emit(session, 'tool/call', {
        turn,
        callId,
        name,
        arguments: JSON.stringify(input),
      })
      const result = { type: 'tool-result', toolCallId: callId, content: [{ type: 'text', text }] }
      this.emit(
        session,
        'tool/result',
        { turn, message: { content: [result] } },
        { sourceEventSeqs: [seq] },
      )
    }
    this.emit(session, 'turn/end', { turn, reason: { kind } })
    this.#lastEnd = this.time
  }

  emit(session, type, data, envelope) {
    this.time += 3000
    const event = { type, seq: session.events.length, time: this.time, data, ...envelope }
    session.events.push(event)
    this.#listeners.get('session/event')(session, event)
    return event.seq
  }

  /** Lets the plugin catch up, since its disposal waits only 3 s, and stores the sessions. */
  async finish() {
    const receipts = join(this.home, 'verification-receipts', 'v1', 'receipts.jsonl')
    await until(
      'the receipt of the last turn',
      () => readLines(receipts).at(-1).endedAt === this.#lastEnd,
    )
    await this.#dispose()
    for (const { id, header, events } of this.#sessions) {
      const folder = join(this.home, 'sessions', 'project', id)
      const rows = [{ type: 'session', ...header }, ...events].map(
        (row) => `${JSON.stringify(row)}\n`,
      )
      mkdirSync(folder, { recursive: true })
      writeFileSync(join(folder, 'session.jsonl'), rows.join(''))
    }
  }

  /** Runs `report`, and returns what it printed as JSON. */
  report(...options) {
    const out = join(this.home, `report${options.join('')}.html`)
    const { stdout, stderr } = spawnSync(
      process.execPath,
      [CLI, 'report', '--json', '--out', out, ...options],
      {
        env: { DSH_HOME: this.home, TZ: 'UTC0' },
        encoding: 'utf8',
      },
    )
    if (stdout === '') throw new Error(stderr)
    return JSON.parse(stdout)
  }

  remove() {
    rmSync(this.home, { recursive: true })
  }
}
