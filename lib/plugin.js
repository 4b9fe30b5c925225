// The plugin's life: start-up, disposal and the end of the process.

import { setTimeout as sleep } from 'node:timers/promises'
import { loadAddon } from './addon.js'
import { Feeds } from './feeds.js'
import { describeHost, markServed } from './host.js'
import { answerOff, refusalAnswer } from './web/refusal.js'
import { endFailureNotice, serveFailureNotice, serveReceipts } from './web/server.js'

/** @import { Addon, Recorder } from './addon.js' */
/** @import { Context } from './host.js' */

const PREFIX = 'dsh-receipts: '
/** A headless run waits for its plugins, so a stalled disk must not hold the load for ever. */
const START_PATIENCE_MS = 10_000
// We poll: a callback from the writer's thread could outlive Node, and libuv's threads may all be
// stuck on the same stalled disk.
const POLL_MS = 2

/** @type {Set<Recorder>} */
const running = new Set()

/**
 * @param {Context} ctx
 * @param {unknown} [config]
 * @returns {Promise<void>}
 */
export async function apply(ctx, config) {
  endFailureNotice(ctx)
  /** @type {Addon | undefined} */
  let addon
  /** @type {Recorder | undefined} */
  let recorder
  /** @type {(() => unknown)[]} */
  const removers = []
  let dispose
  try {
    addon = loadAddon()
    recorder = new addon.Recorder(configText(config), describeHost(ctx))
    dispose = mount(ctx, recorder, removers)
    await started(recorder)
    markServed(ctx)
    const answerer = recorder.showsReceipts() ? recorder.receipts.bind(recorder) : answerOff
    if (running.has(recorder)) removers.push(serveReceipts(ctx, answerer))
  } catch (cause) {
    await dispose?.()
    // The host buries the error in a stack trace, or during a reload prints nothing.
    const line = announce(cause)
    const refuse = async () => refusalAnswer(addon ? 'config' : 'addon', line)
    const isOff =
      /** @type {any} */ (config)?.web?.enabled === false || recorder?.showsReceipts() === false
    serveFailureNotice(ctx, isOff ? answerOff : (recorder?.receipts.bind(recorder) ?? refuse))
    throw new Error(line, { cause })
  }
}

/**
 * What JSON would drop or turn into null, such as YAML's `.inf`, is passed on as text, so that it
 * is refused by its key and does not read as a default.
 * @param {unknown} config
 * @returns {string}
 */
function configText(config) {
  return JSON.stringify(config ?? null, (_, value) => {
    const isJson = ['undefined', 'object', 'string', 'boolean'].includes(typeof value)
    return isJson || Number.isFinite(value) ? value : String(value)
  })
}

/**
 * Listens at once, since the web profile serves turns while the ledger is being checked.
 * @param {Context} ctx
 * @param {Recorder} recorder
 * @param {(() => unknown)[]} removers what the disposer calls, to which the listeners' are added
 * @returns {() => Promise<void>} the disposer, which the host has been given too
 */
function mount(ctx, recorder, removers) {
  const feeds = new Feeds(recorder, ctx)
  /** @type {Promise<void> | undefined} */
  let disposal
  const dispose = () => {
    disposal ??= drain(recorder, removers)
    return disposal
  }
  ctx.effect(() => dispose)
  if (running.size === 0) process.on('exit', drainAllNow)
  running.add(recorder)
  removers.push(
    ctx.on('session/event', feeds.sessionEvent.bind(feeds)),
    ctx.on('tools/result', feeds.toolResult.bind(feeds)),
  )
  return dispose
}

/**
 * @param {Recorder} recorder
 * @returns {Promise<void>}
 */
async function started(recorder) {
  const deadline = performance.now() + START_PATIENCE_MS
  while (!recorder.hasStarted() && running.has(recorder)) {
    if (performance.now() > deadline) {
      announce('the disk is slow to answer; DSH goes on, and observations wait in memory')
      recorder.stopAwaitingStart()
      return
    }
    await sleep(POLL_MS)
  }
}

/**
 * @param {Recorder} recorder
 * @param {(() => unknown)[]} removers
 * @returns {Promise<void>}
 */
async function drain(recorder, removers) {
  recorder.close()
  for (const remove of removers) remove()
  while (!recorder.isDoneDraining()) await sleep(POLL_MS)
  retire(recorder)
}

/** Runs when the process exits without having disposed of the plugin. */
function drainAllNow() {
  for (const recorder of running) recorder.close()
  for (const recorder of running) {
    recorder.waitUntilDrained()
    retire(recorder)
  }
}

/** @param {Recorder} recorder */
function retire(recorder) {
  running.delete(recorder)
  if (running.size === 0) process.off('exit', drainAllNow)
  const unwritten = recorder.unwritten()
  if (unwritten === null) return
  announce(
    `the writer is behind, as on a stalled disk: ${unwritten} queued observations and the last ` +
      'records before them are lost if DSH exits before it catches up',
  )
}

/**
 * @param {unknown} problem an error or a message
 * @returns {string} the line that was printed
 */
function announce(problem) {
  const message = problem instanceof Error ? problem.message : String(problem)
  const line = message.startsWith(PREFIX) ? message : PREFIX + message
  console.error('%s', line)
  return line
}
