// Gives the web UI its receipts, through the host's own channel, which refuses other origins.

/** @import { Recorder } from '../addon.js' */
/** @import { Context } from '../host.js' */

/**
 * The host's `connection` service. Hosts that have `fetch.register` may refuse `rpc.handle`.
 * @typedef {object} Connection
 * @property {{ handle?(channel: string, handler: (endpoint: string, payload: unknown) =>
 *   Promise<Result>, options: { authority: string }): unknown }} [rpc]
 * @property {{ register?(route: object): unknown }} [fetch]
 *
 * @typedef {{ ok: true, value: unknown }
 *   | { ok: false, error: { code: string, message: string, details: object } }} Result
 */

/**
 * Does nothing on a host without a web UI, and never throws.
 * @param {Context} ctx
 * @param {Recorder} recorder
 */
export function serveReceipts(ctx, recorder) {
  if (!recorder.showsReceipts()) return
  /** @type {Promise<unknown>} One at a time, since the host shares its few worker threads with us. */
  let previous = Promise.resolve()
  /** @type {(payload: unknown) => Promise<Result>} */
  const answer = (payload) => {
    const result = previous
      .then(() => recorder.receipts(JSON.stringify(payload ?? null)))
      .then(accept, refuse)
    previous = result
    return result
  }
  try {
    ctx.inject?.(['connection'], (scope) => {
      try {
        listen(/** @type {{ connection: Connection }} */ (scope).connection, answer)
      } catch {
        // A host that offers neither way shows no line.
      }
    })
  } catch {
    // Nor does one that takes no late dependency.
  }
}

/**
 * @param {Connection} connection
 * @param {(payload: unknown) => Promise<Result>} answer
 */
function listen(connection, answer) {
  if (!connection.fetch?.register) {
    const fence = { authority: 'trusted-host' }
    connection.rpc?.handle?.('/dsh-receipts', (_, payload) => answer(payload), fence)
    return
  }
  connection.fetch.register({
    path: '/api/dsh-receipts/receipts',
    methods: ['POST'],
    requestBody: 'buffered',
    /** @param {Request} request */
    async fetch(request) {
      const message = /** @type {{ rpcId?: string, payload?: unknown }} */ (await request.json())
      const result = await answer(message.payload)
      return Response.json({ type: 'server-response', rpcId: message.rpcId, result })
    },
  })
}

/** @type {(json: string) => Result} */
const accept = (json) => ({ ok: true, value: JSON.parse(json) })

/** @type {(error: Error) => Result} */
const refuse = ({ message }) => ({
  ok: false,
  error: { code: 'bad-request', message, details: { issues: [] } },
})
