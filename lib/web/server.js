// Gives the web UI its receipts, through the host's own channel, which refuses other origins.

import { hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'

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
 * @typedef {(payload: any, gone?: AbortSignal) => Promise<Result>} Handler
 * @typedef {(request: string) => Promise<string>} Answerer from JSON to JSON, as in `src/web/`
 */

/** How often a held request for statuses is answered anew, to see whether they have changed. */
const LOOK_MS = 500
/** A browser opens six connections to a server at most, and the host's own requests need some. */
const MAX_HELD = 3

// The next load may be of another copy of this module, as after an upgrade, so the map is global.
const NOTICES = Symbol.for('dsh-receipts.notices')
const globals = /** @type {any} */ (globalThis)
globals[NOTICES] ??= new WeakMap()
/** @type {WeakMap<object, () => void>} For each host, the way to end its notice of a failed load. */
const failureNotices = globals[NOTICES]

/**
 * Answers the page until it is stopped. Does nothing on a host without a web UI, and never throws.
 * @param {Context} ctx
 * @param {Answerer} answerer
 * @returns {() => void} the way to stop
 */
export function serveReceipts(ctx, answerer) {
  const stop = new AbortController()
  const answer = holding(oneAtATime(answerer), stop.signal)
  /** @type {(() => unknown) | undefined} */
  let removeRoute
  try {
    ctx.inject?.(['connection'], (scope) => {
      if (stop.signal.aborted) return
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
    stop.abort()
    try {
      removeRoute?.()
    } catch {
      // The host may have taken the route away already.
    }
  }
}

/**
 * The host shares its few worker threads with us, so we take one at most.
 * @param {Answerer} answerer
 * @returns {Answerer}
 */
function oneAtATime(answerer) {
  /** @type {Promise<unknown>} */
  let previous = Promise.resolve()
  return (request) => {
    const answer = previous.then(() => answerer(request))
    previous = answer.catch(() => {})
    return answer
  }
}

/**
 * Gives each answer about statuses a `version`. A request that has the present one as `knownVersion`
 * is held until there is another, so an idle page sends nothing. Nothing runs while none is held.
 * @param {Answerer} answerer
 * @param {AbortSignal} stopped
 * @returns {Handler}
 */
function holding(answerer, stopped) {
  let held = 0
  return async (payload, gone) => {
    const isHeld = gone !== undefined && payload?.knownVersion !== undefined && held < MAX_HELD
    if (isHeld) held++
    try {
      const request = JSON.stringify(payload ?? null)
      for (;;) {
        const json = await answerer(request)
        const version = payload?.ask === 'statuses' ? hash('sha256', json) : undefined
        const isNews = !isHeld || version !== payload.knownVersion
        // A page that has gone gives up its place at once, since it may be about to ask again.
        if (!isNews) await sleep(LOOK_MS, undefined, { ref: false, signal: gone }).catch(() => {})
        if (isNews || gone.aborted || stopped.aborted) {
          return { ok: true, value: { ...JSON.parse(json), version } }
        }
      }
    } catch (error) {
      const { message } = /** @type {Error} */ (error)
      return { ok: false, error: { code: 'bad-request', message, details: { issues: [] } } }
    } finally {
      if (isHeld) held--
    }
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
 * @param {Handler} answer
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
      const result = await answer(message.payload, request.signal)
      return Response.json({ type: 'server-response', rpcId: message.rpcId, result })
    },
  })
}
