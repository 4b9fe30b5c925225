// The two streaming APIs in which a host asks for a reply: Messages (DSH 0.2) and chat completions
// (DSH 0.1.0, and other providers). Each function gives the server-sent events of one reply.

/**
 * @typedef {object} Answer
 * @property {string} reasoning
 * @property {string} text
 * @property {{ id: string, name: string, json: string }[]} calls
 * @property {'length' | 'never' | undefined} finish
 */

/**
 * Short pieces, as a real model streams them.
 * @type {(text: string) => string[]}
 */
const tokens = (text) => text.match(/.{1,16}/gsu) ?? []

/**
 * @param {Answer} answer
 * @returns {Generator<string>}
 */
export function* messagesEvents({ reasoning, text, calls, finish }) {
  /** @type {(type: string, fields?: object) => string} */
  const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`
  const blocks = [
    {
      start: { type: 'thinking', thinking: '' },
      deltas: tokens(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking })),
    },
    {
      start: { type: 'text', text: '' },
      deltas: tokens(text).map((text) => ({ type: 'text_delta', text })),
    },
    ...calls.map(({ id, name, json }) => ({
      start: { type: 'tool_use', id, name, input: {} },
      deltas: tokens(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    })),
  ].filter(({ start, deltas }) => start.type === 'tool_use' || deltas.length > 0)

  const usage = { input_tokens: 100, output_tokens: 0 }
  yield event('message_start', { message: { role: 'assistant', content: [], usage } })
  for (const [index, { start, deltas }] of blocks.entries()) {
    yield event('content_block_start', { index, content_block: start })
    for (const delta of deltas) yield event('content_block_delta', { index, delta })
    if (finish === 'never') return
    yield event('content_block_stop', { index })
  }
  const natural = calls.length > 0 ? 'tool_use' : 'end_turn'
  const delta = { stop_reason: finish === 'length' ? 'max_tokens' : natural }
  yield event('message_delta', { delta, usage: { output_tokens: 10 } })
  yield event('message_stop')
}

/**
 * @param {Answer} answer
 * @returns {Generator<string>}
 */
export function* chatEvents({ reasoning, text, calls, finish }) {
  /** @type {(delta: object, finish_reason?: string | null, usage?: object) => string} */
  const event = (delta, finish_reason = null, usage) =>
    `data: ${JSON.stringify({ choices: [{ index: 0, finish_reason, delta }], usage })}\n\n`
  for (const token of tokens(reasoning)) yield event({ reasoning_content: token })
  for (const content of tokens(text)) yield event({ content })
  for (const [index, { id, name, json }] of calls.entries()) {
    yield event({
      tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }],
    })
    for (const token of tokens(json)) {
      yield event({ tool_calls: [{ index, function: { arguments: token } }] })
    }
  }
  if (finish === 'never') return
  const natural = calls.length > 0 ? 'tool_calls' : 'stop'
  yield event({}, finish ?? natural, { prompt_tokens: 100, completion_tokens: 10 })
  yield 'data: [DONE]\n\n'
}
