// Gives the web UI its receipts, through the host's own channel, which refuses other origins.

/** @import { Context } from '../host.js' */

/**
 * The host's `connection` service. DSH 0.1.0 has `rpc.handle`, and 0.2 has `fetch.register`. Each
 * returns the way to take the route away.
 * @typedef {object} Connection
 * @property {{ handle(channel: string, handler: (endpoint: string, payload: unknown) =>
 *   Promise<Result>, options: { authority: string }): () => unknown }} rpc
 * @property {{ register(route: object): () => unknown }} [fetch]
 *
 * @typedef {{ ok: true, value: unknown }
 *   | { ok: false, error: { code: string, message: string, details: object } }} Result
 *
 * @typedef {(request: string) => Promise<string>} Answerer from JSON to JSON, as in `src/web.rs`
 */

// The next load may be of another copy of this module, as after an upgrade, so the map is global.
const NOTICES = Symbol.for('dsh-receipts.notices')
const globals = /** @type {any} */ (globalThis)
globals[NOTICES] ??= new WeakMap()
/** @type {WeakMap<object, () => void>} For each host, the way to end its notice of a failed load. */
const failureNotices = globals[NOTICES]

/**
 * Answers the page for as long as `ctx` lives. Does nothing on a host without a web UI, and never
 * throws.
 * @param {Context} ctx
 * @param {Answerer} answerer
 * @returns {() => void} the way to stop earlier
 */
export function serveReceipts(ctx, answerer) {
  /** @type {Promise<unknown>} One at a time, since the host shares its few worker threads with us. */
  let previous = Promise.resolve()
  /** @type {(payload: unknown) => Promise<Result>} */
  const answer = (payload) => {
    const result = previous
      .then(() => answerer(JSON.stringify(payload ?? null)))
      .then(accept, refuse)
    previous = result
    return result
  }
  let isStopped = false
  /** @type {(() => unknown) | undefined} */
  let removeRoute
  try {
    ctx.inject?.(['connection'], (scope) => {
      if (isStopped) return
      try {
        removeRoute = listen(/** @type {{ connection: Connection }} */ (scope).connection, answer)
      } catch {
        // A host that offers neither way shows no line.
      }
    })
  } catch {
    // Nor does one that takes no late dependency.
  }
  return () => {
    isStopped = true
    removeRoute?.()
  }
}

/**
 * Answers the page after a failed load, until the next load. The host takes away all that a failed
 * plugin has registered, so this route belongs to the host's root.
 * @param {Context} ctx
 * @param {Answerer} answerer
 */
export function serveFailureNotice(ctx, answerer) {
  const root = ctx.root ?? ctx
  failureNotices.set(root, serveReceipts(/** @type {Context} */ (root), answerer))
}

/** @param {Context} ctx */
export function endFailureNotice(ctx) {
  const root = ctx.root ?? ctx
  failureNotices.get(root)?.()
  failureNotices.delete(root)
}

/**
 * @param {Connection} connection
 * @param {(payload: unknown) => Promise<Result>} answer
 * @returns {() => unknown} the way to take the route away
 */
function listen(connection, answer) {
  if (!connection.fetch) {
    const fence = { authority: 'trusted-host' }
    return connection.rpc.handle('/dsh-receipts', (_, payload) => answer(payload), fence)
  }
  return connection.fetch.register({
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
