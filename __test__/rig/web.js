// Drives a running web profile through the HTTP API that its browser client uses.

import { randomUUID } from 'node:crypto'
import { until } from './wait.js'

/** @import { Lab } from './lab.js' */
/** @import { Step } from './model.js' */
/** @import { Program } from './program.js' */

export class WebHost {
  #lab

  /**
   * @param {Lab} lab
   * @param {Program} dsh
   * @param {string} url
   */
  constructor(lab, dsh, url) {
    this.#lab = lab
    this.url = url
    this.dsh = dsh
  }

  /**
   * @param {string} method
   * @param {object} payload
   * @returns {Promise<any>}
   */
  async call(method, payload) {
    const response = await fetch(`${this.url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    const { result } = /** @type {any} */ (await response.json())
    if (!result.ok) throw new Error(`${method} failed: ${JSON.stringify(result)}`)
    return result.value
  }

  /**
   * @param {object} [options] further fields of `session.create`, such as `sessionId`
   * @returns {Promise<string>} the new session's id
   */
  async createSession(options) {
    return (await this.call('session.create', { cwd: this.#lab.workspace, ...options })).sessionId
  }

  /**
   * Starts a turn in which the model plays `steps`.
   * @param {string} sessionId
   * @param {Step[]} steps
   * @param {string} [prompt]
   */
  async prompt(sessionId, steps, prompt) {
    const content = [{ type: 'text', text: this.#lab.model.script(steps, prompt) }]
    await this.call('session.prompt', { sessionId, mode: 'queue', content })
  }

  /**
   * Waits until DSH has stored the end of a turn.
   * @param {string} sessionId
   * @param {number} turn
   */
  async turnEnded(sessionId, turn) {
    await until(`the end of turn ${turn}`, () =>
      this.#lab
        .sessions()
        .find(({ header }) => header.id === sessionId)
        ?.rows.some(({ type, data }) => type === 'turn/end' && data.turn === turn),
    )
  }

  /** Shuts DSH down in order, so that plugins are disposed. */
  async stop() {
    await this.dsh.stop('SIGTERM')
    await this.dsh.output()
  }
}
