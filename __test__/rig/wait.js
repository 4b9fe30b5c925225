// Waiting for a condition, so that no test depends on how fast the machine is.

import { setTimeout as sleep } from 'node:timers/promises'

/** Only ever reached when something is broken, so it is generous. */
export const PATIENCE_MS = 180_000

/**
 * Polls until `probe` returns something truthy, and returns that.
 * A probe that throws is tried again: it may have read a file in the middle of a write.
 * @template T
 * @param {string} what
 * @param {() => T | Promise<T>} probe
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, probe) {
  const deadline = Date.now() + PATIENCE_MS
  let cause
  while (Date.now() < deadline) {
    try {
      const found = await probe()
      if (found) return found
    } catch (error) {
      cause = error
    }
    await sleep(50)
  }
  throw new Error(`gave up waiting for ${what}`, { cause })
}
