// Turns a value into the JSON text that crosses to the addon, at any depth of nesting.

import { isStringOneByteRepresentation } from 'node:v8'
import { requireLossless } from './lossless.js'

/** From this length on, a string is cheaper to lift out than to search for what needs escaping. */
const LONG_STRING = 64
/** From this length on, JSON.stringify is the faster way to write an array. */
const LONG_ARRAY = 64
const MAX_KNOWN_KEYS = 1024
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON escapes these
const NEEDS_ESCAPE = /["\\\0-\x1f\ud800-\udfff]/

/**
 * How each short key is written, as an object's first and as a later one. A host uses few keys.
 * @type {Map<string, [first: string, later: string]>}
 */
const knownKeys = new Map()

/**
 * JSON text in which U+0000 stands for each of the `strings` in turn, and U+0001 for the same one
 * again. `wide` lists which of `[text, ...strings]` may hold more than Latin-1.
 * @typedef {{ text: string, strings?: string[], wide?: number[] }} Encoded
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
  /** @type {string[]} */
  const strings = []
  let text
  try {
    text = write(root, strings)
  } catch {
    // The host admits more levels of nesting than there is stack for.
    strings.length = 0
    text = stringifyByLoop(root)
  }
  let wide = isStringOneByteRepresentation(text) ? undefined : [0]
  for (let at = 0; at < strings.length; at++) {
    if (isStringOneByteRepresentation(strings[at])) continue
    wide ??= []
    wide.push(at + 1)
  }
  return { text, strings: strings.length > 0 ? strings : undefined, wide }
}

/**
 * Faster than JSON.stringify on the host's events, since it leaves escaping to the addon.
 * @param {any} value
 * @param {string[]} strings receives those that are lifted out
 * @returns {string}
 */
function write(value, strings) {
  if (typeof value === 'string') {
    if (value.length < LONG_STRING && !NEEDS_ESCAPE.test(value)) return `"${value}"`
    // A shell's result has its output as text for the model, and again as a value.
    if (value === strings.at(-1)) return '\x01'
    strings.push(value)
    return '\0'
  }
  if (Number.isFinite(value) || typeof value === 'boolean' || value === null) return `${value}`
  if (typeof value !== 'object') return JSON.stringify(value) ?? 'null'
  let text = ''
  if (Array.isArray(value)) {
    // JSON.stringify would call a toJSON that some library has put on every object or array.
    if (value.length >= LONG_ARRAY && !('toJSON' in Array.prototype)) return JSON.stringify(value)
    for (let at = 0; at < value.length; at++) text += (text && ',') + write(value[at], strings)
    return `[${text}]`
  }
  for (const key in value) {
    // biome-ignore lint/suspicious/noPrototypeBuiltins: only this form costs nothing in such a loop
    if (!Object.prototype.hasOwnProperty.call(value, key) || value[key] === undefined) continue
    text += (knownKeys.get(key) ?? writeKey(key))[text ? 1 : 0] + write(value[key], strings)
  }
  return text ? `${text}}` : '{}'
}

/**
 * @param {string} key
 * @returns {[first: string, later: string]}
 */
function writeKey(key) {
  const quoted = JSON.stringify(key)
  /** @type {[string, string]} */
  const written = [`{${quoted}:`, `,${quoted}:`]
  if (knownKeys.size === MAX_KNOWN_KEYS) knownKeys.clear()
  if (key.length < LONG_STRING) knownKeys.set(key, written)
  return written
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
