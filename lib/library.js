// The functions that other programs import. They check their arguments and call the addon.

import { loadAddon } from './addon.js'
import { encode } from './encode.js'

/** @import * as api from '../index.js' */

/** @type {typeof api.canonicalJson} */
export function canonicalJson(value) {
  const { text, strings } = encode(value)
  return loadAddon().canonicalJson(text, strings)
}

/** @type {typeof api.hashObservedValue} */
export function hashObservedValue(value) {
  const { text, strings } = encode(value)
  return loadAddon().hashJson(text, strings)
}

/** @type {typeof api.createReceipt} */
export function createReceipt(session, endEvent) {
  const events = session?.events
  if (typeof session?.id !== 'string' || !Array.isArray(events)) {
    throw new TypeError('session must have a string id and an array of events')
  }
  const { text, strings } = encode([...events, endEvent], 'events')
  return JSON.parse(loadAddon().createReceipt(session.id, text, strings))
}

/** @type {typeof api.analyzeCommand} */
export function analyzeCommand(command, shell = 'bash', checks = []) {
  if (typeof command !== 'string') throw new TypeError('command must be a string')
  if (shell !== 'bash' && shell !== 'pwsh') throw new TypeError("shell must be 'bash' or 'pwsh'")
  if (!Array.isArray(checks)) throw new TypeError('checks must be an array')
  return JSON.parse(loadAddon().analyzeCommand(command, shell === 'pwsh', JSON.stringify(checks)))
}

/** @type {typeof api.verifyLedger} */
export async function verifyLedger(path, options = {}) {
  if (typeof path !== 'string') throw new TypeError('path must be a string')
  const { DSH_HOME } = process.env
  return JSON.parse(await loadAddon().verifyLedger(path, JSON.stringify(options), DSH_HOME))
}
