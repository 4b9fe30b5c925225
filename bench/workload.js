// Seeded observations in the shapes of DSH's format 0, frozen as the host freezes them.

import { seeded } from './random.js'

/**
 * One call of a listener: the feed and its two arguments.
 * @typedef {['session/event' | 'tools/result', any, any]} Observation
 */

const STEPS_PER_TURN = 8
/** With 6 other observations in a step, 95% are chunks. */
const CHUNKS_PER_STEP = 125
const WORDS = 'the of function return const value test file error import if for in to a is'.split(
  ' ',
)
const COMMANDS = [
  'cd /project && python -m pytest tests/ -x -q 2>&1 | tail -20',
  'grep -rn "total" src | head -50',
  'npm run build && npm test',
  'cat src/price.js',
]

/**
 * @template T
 * @param {T} value
 * @returns {T} a deep-frozen copy with flat strings, like the host's snapshot of a value
 */
function snapshot(value) {
  return JSON.parse(JSON.stringify(value), (_, part) => Object.freeze(part))
}

export class Workload {
  /** @type {Observation[]} */
  observations = []
  #random = seeded(6)
  #session = { id: '', header: {} }
  #began = 0
  #seq = 0
  #turn = 0
  #prose = ''

  constructor() {
    const lines = Array.from({ length: 2000 }, () => {
      const words = Array.from({ length: 12 }, () => this.#pick(WORDS))
      return `  ${words.join(' ')}${this.#random() < 0.3 ? ' "quoted"' : ''}\n`
    })
    this.#prose = lines.join('')
    this.beginSession('bench')
  }

  /**
   * Whole turns, until there are at least `count` observations.
   * @param {number} count
   * @param {{ streaming: boolean, cwd?: string }} mix
   * @returns {Observation[]}
   */
  static turns(count, { streaming, cwd }) {
    const workload = new Workload()
    workload.beginSession('bench', cwd)
    while (workload.observations.length < count) {
      workload.turn(() => {
        workload.#prompt()
        for (let step = 1; step <= STEPS_PER_TURN; step++) workload.#step(step, streaming)
      })
    }
    return workload.observations
  }

  /**
   * @param {string} id
   * @param {string} [cwd]
   * @param {number} [time] of its first event
   */
  beginSession(id, cwd = '/home/someone/projects/shop', time = 1_790_000_000_000) {
    this.#began = Math.round(time)
    this.#session = { id, header: { version: 0, id, cwd } }
    this.#seq = 0
    this.#turn = 0
  }

  /** @param {() => void} work */
  turn(work) {
    const turn = ++this.#turn
    this.event('turn/start', { turn })
    work()
    this.event('turn/end', { turn, reason: { kind: 'completed' } })
  }

  /**
   * @param {string} type
   * @param {object} data
   * @param {object} [more]
   */
  event(type, data, more) {
    const seq = this.#seq++
    const event = snapshot({ type, seq, time: this.#began + seq * 20, data, ...more })
    this.observations.push(['session/event', this.#session, event])
  }

  /**
   * A shell call, on both feeds.
   * @param {string} command
   * @param {string} text its output
   */
  bash(command, text) {
    const [turn, step, seq] = [this.#turn, 1, this.#seq]
    const [callId, args] = [`call_${seq}`, { command, description: 'Run it' }]
    this.event('tool/call', { turn, step, callId, name: 'bash', arguments: JSON.stringify(args) })
    const [stdout, stderr] = [text, ''].map((text) => ({ text, truncated: false }))
    const ending = { exitCode: 0, signal: null, timedOut: false, aborted: false, timeoutMs: 60_000 }
    const content = [{ type: 'text', text }]
    this.result('bash', callId, args, content, { kind: 'foreground', ...ending, stdout, stderr })
    const block = { type: 'tool-result', toolCallId: callId, content, isError: false }
    const message = { role: 'user', source: { kind: 'tool', callId }, content: [block] }
    const links = { surfaceOp: 'append', sourceEventSeqs: [seq] }
    this.event('tool/result', { turn, step, message }, links)
  }

  /**
   * @param {string} name
   * @param {string} callId
   * @param {object} args
   * @param {object[]} content
   * @param {unknown} value
   */
  result(name, callId, args, content, value) {
    const agent = { session: this.#session }
    const exec = { name, callId, rootCallId: callId, arguments: snapshot(args), agent }
    this.observations.push(['tools/result', exec, snapshot({ isError: false, content, value })])
  }

  /**
   * @param {number} length
   * @returns {string} lines of words, some with quotes
   */
  text(length) {
    const start = Math.floor(this.#random() * 10_000)
    const copies = Math.ceil((start + length) / this.#prose.length)
    return this.#prose.repeat(copies).slice(start, start + length)
  }

  /** The user's message, and a request header of 31 KB: a system prompt and tool schemas. */
  #prompt() {
    this.event('user/message', { role: 'user', content: [{ type: 'text', text: this.text(300) }] })
    const parameter = () => ({ type: 'string', description: this.text(110) })
    const tools = Array.from({ length: 24 }, (_, index) => ({
      name: `tool_${index}`,
      description: this.text(420),
      parameters: {
        type: 'object',
        properties: { path: parameter(), pattern: parameter(), mode: parameter() },
        required: ['path'],
      },
    }))
    this.event('request/header', { header: { system: this.text(6400), tools } })
  }

  /**
   * @param {number} step
   * @param {boolean} streaming
   */
  #step(step, streaming) {
    const turn = this.#turn
    this.event('step/start', { turn, step })
    for (let count = 0; streaming && count < CHUNKS_PER_STEP; count++) {
      this.event('assistant/chunk', { turn, step, chunk: this.#chunk(count) })
    }
    const content = [{ type: 'text', text: this.text(600) }]
    this.event('assistant/message', { turn, step, message: { role: 'assistant', content } })
    // From 200 bytes to 50 KB, evenly on a logarithmic scale.
    this.bash(this.#pick(COMMANDS), this.text(Math.round(200 * 250 ** this.#random())))
    this.event('step/end', { turn, step })
  }

  /**
   * @param {number} position in the response
   * @returns {object}
   */
  #chunk(position) {
    const text = ` ${this.#pick(WORDS)}`
    if (position === 0) return { type: 'block-start', index: 0, blockType: 'reasoning' }
    if (position < 70) return { type: 'reasoning-delta', index: 0, text }
    if (position < 100) return { type: 'text-delta', index: 1, text }
    if (position < CHUNKS_PER_STEP - 2) {
      return { type: 'tool-call-delta', index: 2, id: 'call_1', name: 'bash', argumentsDelta: text }
    }
    return position === CHUNKS_PER_STEP - 2
      ? { type: 'usage', usage: { inputTokens: 9000, outputTokens: 125 } }
      : { type: 'finish', reason: { kind: 'tool-calls' } }
  }

  /**
   * @param {string[]} list
   * @returns {string}
   */
  #pick(list) {
    return list[Math.floor(this.#random() * list.length)]
  }
}
