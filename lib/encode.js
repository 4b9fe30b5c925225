// Turns a value into the JSON text that crosses to the addon, at any depth of nesting.

import { requireLossless } from './lossless.js'

/** From this length on, it pays to lift a string out: it is cheaper to copy than to escape. */
const LONG_STRING = 2048
/** How deep long strings are looked for. A tool's output lies within this in every known event. */
const GLANCE_DEPTH = 7

/**
 * JSON text in which a NUL stands for each of the `strings` in turn.
 * @typedef {{ text: string, strings?: string[] }} Encoded
 */

/**
 * @param {unknown} root
 * @param {string} [rootName] how the root is called in an error
 * @returns {Encoded}
 * @throws {TypeError} with the path of the first value that is not lossless JSON
 */
export function encode(root, rootName = '$') {
  requireLossless(root, rootName)
  return encodeTrusted(root)
}

/**
 * Like {@link encode}, for a value that is known to be lossless JSON.
 * @param {unknown} root
 * @returns {Encoded}
 */
export function encodeTrusted(root) {
  // JSON.stringify would call a toJSON that some library has put on every object or array.
  if ('toJSON' in Array.prototype) return { text: stringifyByLoop(root) }
  try {
    if (!showsBulk(root, GLANCE_DEPTH)) return { text: JSON.stringify(root) }
    /** @type {string[]} */
    const strings = []
    return { text: liftBulk(root, GLANCE_DEPTH, strings), strings }
  } catch {
    // The host admits more levels of nesting than JSON.stringify has stack for.
    return { text: stringifyByLoop(root) }
  }
}

/**
 * Whether a glance finds a long string.
 * @param {any} value
 * @param {number} depth
 * @returns {boolean}
 */
function showsBulk(value, depth) {
  if (typeof value === 'string') return value.length >= LONG_STRING
  if (typeof value !== 'object' || value === null || depth === 0) return false
  if (Array.isArray(value)) return showsBulk(value[0], depth - 1)
  for (const key in value) if (showsBulk(value[key], depth - 1)) return true
  return false
}

/**
 * @param {any} value one that shows bulk
 * @param {number} depth
 * @param {string[]} strings receives the long ones
 * @returns {string}
 */
function liftBulk(value, depth, strings) {
  if (typeof value === 'string') {
    strings.push(value)
    return '\0'
  }
  const keys = Array.isArray(value) ? undefined : Object.keys(value)
  let text = keys ? '{' : '['
  for (let at = 0; at < (keys ?? value).length; at++) {
    if (at > 0) text += ','
    if (keys) text += `${JSON.stringify(keys[at])}:`
    const member = value[keys ? keys[at] : at]
    text += showsBulk(member, depth - 1)
      ? liftBulk(member, depth - 1, strings)
      : JSON.stringify(member)
  }
  return text + (keys ? '}' : ']')
}

/**
 * @param {unknown} root
 * @returns {string}
 */
function stringifyByLoop(root) {
  let text = ''
  /** @type {[before: string, value?: unknown][]} what is still to be written, last first */
  const pending = [['', root]]
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [before, value] = next
    text += before
    if (typeof value !== 'object' || value === null) {
      text += JSON.stringify(value) ?? ''
      continue
    }
    const isArray = Array.isArray(value)
    text += isArray ? '[' : '{'
    pending.push([isArray ? ']' : '}'])
    const members = Object.entries(value)
    for (let at = members.length; at-- > 0; ) {
      const [key, member] = members[at]
      pending.push([(at > 0 ? ',' : '') + (isArray ? '' : `${JSON.stringify(key)}:`), member])
    }
  }
  return text
}
