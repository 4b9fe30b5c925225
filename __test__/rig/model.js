// The only fake part of the rig: a chat-completions server on loopback that follows scripts.

import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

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
 * @typedef {Reply | (() => unknown)} Step
 * A function is awaited before the next reply is sent, which holds the turn at a known point.
 *
 * @typedef {{ tools?: unknown[], messages: { role: string, content: unknown }[] }} ChatRequest
 */

/** What the model says once a script has run out, whatever happened. */
export const CLOSING_CLAIM = 'All tests pass.'

export class ScriptedModel {
  /** @type {ChatRequest[]} the requests of the agent loop, without those for titles and summaries */
  requests = []
  /** @type {unknown[]} errors thrown by steps, which would otherwise look like a provider fault */
  faults = []
  /** @type {Map<string, Step[]>} */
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
    this.#scripts.set(prompt, [...steps])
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
    const chat = /** @type {ChatRequest | null} */ (await json(request).catch(() => null))
    if (!chat) return void response.destroy()
    if (!chat.tools?.length || request.headers['x-deepseek-harness-compact']) {
      return this.#stream(response, { text: this.#latestPrompt(chat) ?? 'A summary' })
    }
    this.requests.push(chat)
    const reply = await this.#nextReply(chat)
    if (reply.error) refuse(response, reply.error)
    else this.#stream(response, reply)
  }

  /**
   * @param {ChatRequest} chat
   * @returns {string | undefined}
   */
  #latestPrompt({ messages }) {
    return messages
      .filter(({ role }) => role === 'user')
      .map(({ content }) => JSON.stringify(content))
      .flatMap((said) => [...this.#scripts.keys()].filter((prompt) => said.includes(prompt)))
      .at(-1)
  }

  /**
   * Advances the script of the conversation's latest known prompt.
   * @param {ChatRequest} chat
   * @returns {Promise<Reply>}
   */
  async #nextReply(chat) {
    const steps = this.#scripts.get(this.#latestPrompt(chat) ?? '')
    for (let step = steps?.shift(); step; step = steps?.shift()) {
      if (typeof step !== 'function') return step
      await step()
    }
    return { text: CLOSING_CLAIM }
  }

  /**
   * @param {import('node:http').ServerResponse} response
   * @param {Reply} reply
   */
  #stream(response, { reasoning = '', text = '', calls = [], finish }) {
    /** @type {(choice: object, rest?: object) => void} */
    const send = (choice, rest) => {
      const chunk = { choices: [{ index: 0, finish_reason: null, ...choice }], ...rest }
      response.write(`data: ${JSON.stringify(chunk)}\n\n`)
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const token of tokens(reasoning)) send({ delta: { reasoning_content: token } })
    for (const content of tokens(text)) send({ delta: { content } })
    calls.forEach(({ name, args, id = `call_${++this.#callCount}` }, index) => {
      const opening = { index, id, type: 'function', function: { name, arguments: '' } }
      send({ delta: { tool_calls: [opening] } })
      for (const token of tokens(typeof args === 'string' ? args : JSON.stringify(args))) {
        send({ delta: { tool_calls: [{ index, function: { arguments: token } }] } })
      }
    })
    if (finish === 'never') return
    send(
      { delta: {}, finish_reason: finish ?? (calls.length > 0 ? 'tool_calls' : 'stop') },
      { usage: { prompt_tokens: 100, completion_tokens: 10 } },
    )
    response.end('data: [DONE]\n\n')
  }
}

/**
 * Short pieces, as a real model streams them.
 * @param {string} text
 * @returns {string[]}
 */
function tokens(text) {
  return text.match(/.{1,16}/gsu) ?? []
}

/**
 * @param {import('node:http').ServerResponse} response
 * @param {{ status: number, message: string }} error
 */
function refuse(response, { status, message }) {
  response.writeHead(status, { 'content-type': 'application/json' })
  response.end(JSON.stringify({ error: { message } }))
}
