// Drives a running web profile through the HTTP API that its browser client uses.

import { randomUUID } from 'node:crypto'
import { OLD_HOST } from './hosts.js'
import { until } from './wait.js'

/** @import { Lab } from './lab.js' */
/** @import { Step } from './model.js' */
/** @import { Program } from './program.js' */

/** A busy DSH may close an idle connection just as it is used again. */
const ONE_USE = { connection: 'close' }

export class WebHost {
  #lab
  /** The cookie of the login. DSH 0.1.0 has none. */
  cookie = ''

  /**
   * Waits until DSH listens, and logs in.
   * @param {Lab} lab
   * @param {Program} dsh
   * @returns {Promise<WebHost>}
   */
  static async connect(lab, dsh) {
    const web = new WebHost(lab, dsh, await dsh.printed(/http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/))
    const { headers } = await fetch(web.loginUrl, { redirect: 'manual', headers: ONE_USE })
    web.cookie = headers.get('set-cookie')?.split(';')[0] ?? ''
    return web
  }

  /**
   * @param {Lab} lab
   * @param {Program} dsh
   * @param {string} loginUrl the address that DSH prints for the browser
   */
  constructor(lab, dsh, loginUrl) {
    this.#lab = lab
    this.dsh = dsh
    this.loginUrl = loginUrl
    this.url = new URL(loginUrl).origin
  }

  /**
   * Posts a request as the browser client does.
   * @param {string} path
   * @param {string} method
   * @param {object} payload
   * @param {Record<string, string>} [headers]
   * @returns {Promise<Response>}
   */
  post(path, method, payload, headers) {
    return fetch(this.url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie: this.cookie, ...ONE_USE, ...headers },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
  }

  /**
   * @param {string} name such as `session/cancel`
   * @param {object} request
   * @returns {Promise<any>}
   */
  async call(name, request) {
    const [method, payload] =
      this.#lab.host === OLD_HOST
        ? [name.replace('/', '.'), request]
        : [name, { args: { request } }]
    const response = await this.post(`/api/${method}`, method, payload)
    if (!response.ok) throw new Error(`${name}: ${response.status} ${await response.text()}`)
    const { result } = /** @type {any} */ (await response.json())
    if (!result.ok) throw new Error(`${name} failed: ${JSON.stringify(result)}`)
    return result.value
  }

  /**
   * @param {object} [options] further fields of `session/create`, such as `sessionId`
   * @returns {Promise<string>} the new session's id
   */
  async createSession(options) {
    return (await this.call('session/create', { cwd: this.#lab.workspace, ...options })).sessionId
  }

  /**
   * Starts a turn in which the model plays `steps`.
   * @param {string} sessionId
   * @param {Step[]} steps
   * @param {string} [prompt]
   */
  async prompt(sessionId, steps, prompt) {
    const content = [{ type: 'text', text: this.#lab.model.script(steps, prompt) }]
    await this.call('session/prompt', {
      requestId: randomUUID(),
      sessionId,
      mode: 'queue',
      content,
    })
  }

  /**
   * Waits until DSH has stored the end of a turn.
   * @param {string} sessionId
   * @param {number} turn
   */
  async turnEnded(sessionId, turn) {
    await until(`the end of turn ${turn}`, () =>
      this.#lab
        .session(sessionId)
        ?.rows.some(({ type, data }) => type === 'turn/end' && data.turn === turn),
    )
  }

  /** Shuts DSH down in order, so that plugins are disposed. */
  async stop() {
    await this.dsh.stop('SIGTERM')
    await this.dsh.output()
  }
}
