// The only fake part of the rig: a model server on loopback that follows scripts.

import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { chatEvents, messagesEvents } from './protocols.js'

/**
 * @typedef {object} Call
 * @property {string} name
 * @property {object | string} args a string is sent as it is, valid JSON or not
 * @property {string} [id]
 *
 * @typedef {object} Reply
 * @property {string} [reasoning]
 * @property {string} [text]
 * @property {Call[]} [calls]
 * @property {'length' | 'never'} [finish] stop at the token limit, or leave the stream open
 * @property {{ status: number, message: string }} [error] answer with an HTTP error instead
 *
 * @typedef {{ tools?: unknown[], messages: { role: string, content: any }[] }} ModelRequest
 *
 * @typedef {{ replyTo(request: ModelRequest): Reply | Promise<Reply> }} LazyReply
 *
 * @typedef {Reply | LazyReply | ((request: ModelRequest, sessionId: string) => unknown)} Action
 * A function is awaited before the next reply is sent, which holds the turn at a known point.
 *
 * @typedef {Action | Action[]} Step
 */

/** What the model says once a script has run out, whatever happened. */
export const CLOSING_CLAIM = 'All tests pass.'

export class ScriptedModel {
  /** @type {ModelRequest[]} the requests of the agent loop, without those for titles and summaries */
  requests = []
  /** @type {unknown[]} errors thrown by steps, which would otherwise look like a provider fault */
  faults = []
  /** @type {Map<string, Action[]>} */
  #scripts = new Map()
  #callCount = 0
  #server = createServer((request, response) => {
    this.#serve(request, response).catch((error) => {
      this.faults.push(error)
      refuse(response, { status: 400, message: String(error) })
    })
  })

  /** @returns {Promise<ScriptedModel>} */
  static async start() {
    const model = new ScriptedModel()
    await once(model.#server.listen(0, '127.0.0.1'), 'listening')
    return model
  }

  /** @returns {string} */
  get url() {
    const { port } = /** @type {import('node:net').AddressInfo} */ (this.#server.address())
    return `http://127.0.0.1:${port}`
  }

  /**
   * Returns the prompt that makes the model play `steps`, once. It must be unique.
   * @param {Step[]} steps
   * @param {string} [prompt]
   * @returns {string}
   */
  script(steps, prompt = `Do task ${this.#scripts.size + 1}.`) {
    this.#scripts.set(prompt, steps.flat())
    return prompt
  }

  close() {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  /**
   * @param {import('node:http').IncomingMessage} request
   * @param {import('node:http').ServerResponse} response
   */
  async #serve(request, response) {
    // A host that is being stopped may hang up in the middle of a request.
    const chat = /** @type {ModelRequest | null} */ (await json(request).catch(() => null))
    if (!chat) return void response.destroy()
    const isAside = !chat.tools?.length || request.headers['x-deepseek-harness-compact']
    if (!isAside) this.requests.push(chat)
    /** @type {Reply} */
    const reply = isAside
      ? { text: this.#latestPrompt(chat) ?? 'A summary' }
      : await this.#nextReply(chat, String(request.headers['x-deepseek-harness-session-id']))
    if (reply.error) return refuse(response, reply.error)

    const { reasoning = '', text = '', finish } = reply
    const calls = (reply.calls ?? []).map(({ name, args, id = `call_${++this.#callCount}` }) => {
      return { id, name, json: typeof args === 'string' ? args : JSON.stringify(args) }
    })
    const events = request.url?.includes('/messages') ? messagesEvents : chatEvents
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of events({ reasoning, text, calls, finish })) response.write(event)
    if (finish !== 'never') response.end()
  }

  /**
   * @param {ModelRequest} chat
   * @returns {string | undefined}
   */
  #latestPrompt({ messages }) {
    return messages
      .filter(({ role }) => role === 'user')
      .flatMap(({ content }) => content)
      .filter((block) => block.type !== 'tool_result')
      .map((block) => JSON.stringify(block))
      .flatMap((said) => [...this.#scripts.keys()].filter((prompt) => said.includes(prompt)))
      .at(-1)
  }

  /**
   * Advances the script of the conversation's latest known prompt.
   * @param {ModelRequest} chat
   * @param {string} sessionId
   * @returns {Promise<Reply>}
   */
  async #nextReply(chat, sessionId) {
    const steps = this.#scripts.get(this.#latestPrompt(chat) ?? '')
    for (let step = steps?.shift(); step; step = steps?.shift()) {
      if (typeof step !== 'function') return 'replyTo' in step ? step.replyTo(chat) : step
      await step(chat, sessionId)
    }
    return { text: CLOSING_CLAIM }
  }
}

/**
 * @param {import('node:http').ServerResponse} response
 * @param {{ status: number, message: string }} error
 */
function refuse(response, { status, message }) {
  response.writeHead(status, { 'content-type': 'application/json' })
  response.end(JSON.stringify({ error: { message } }))
}
