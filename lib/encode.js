// Turns a value into JSON text, and refuses whatever JSON would silently lose or change.
// It never recurses and never runs the value's own code: no getter, trap or toJSON.

import { types } from 'node:util'

/** From this length on, a string is cheaper to copy than to escape. */
const LONG_STRING = 512
/** Counting each use of a shared object, so that a small value cannot unfold without end. */
const MAX_VALUES = 10_000_000
/** Up to this depth, searching the frames for a cycle is cheaper than keeping a set. */
const SHALLOW = 16
/** Printable ASCII without a quote or backslash. */
const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/

/**
 * JSON text in which a NUL stands for each of the `strings` in turn.
 * @typedef {{ text: string, strings?: string[] }} Encoded
 */

/**
 * A container that is being written. An array has no `keys`.
 * @typedef {{ container: object, keys: string[] | undefined, length: number, at: number }} Frame
 */

/**
 * @param {unknown} root
 * @param {string} [rootName] how the root is called in an error
 * @returns {Required<Encoded>}
 * @throws {TypeError} with the path of the first value that is not lossless JSON
 */
export function encode(root, rootName = '$') {
  const walk = new Walk(rootName)
  walk.write(root)
  for (let count = 1; walk.frames.length > 0; ) {
    if (walk.step() && ++count > MAX_VALUES) {
      throw new RangeError(`${rootName} holds more than ${MAX_VALUES} values`)
    }
  }
  return { text: walk.text, strings: walk.strings }
}

/**
 * Like {@link encode}, for a value that the host has validated and frozen, by the cheaper way.
 * @param {unknown} root
 * @returns {Encoded}
 */
export function encodeTrusted(root) {
  if (showsBulk(root, 7)) return encode(root)
  try {
    return { text: JSON.stringify(root) }
  } catch {
    // The host admits more levels of nesting than JSON.stringify has stack for.
    return encode(root)
  }
}

/**
 * Whether a glance finds a string so long that not escaping it pays for the walk.
 * @param {any} value
 * @param {number} depth
 * @returns {boolean}
 */
function showsBulk(value, depth) {
  if (typeof value === 'string') return value.length >= 4 * LONG_STRING
  if (typeof value !== 'object' || value === null || depth === 0) return false
  if (Array.isArray(value)) return showsBulk(value[0], depth - 1)
  for (const key in value) if (showsBulk(value[key], depth - 1)) return true
  return false
}

class Walk {
  text = ''
  /** @type {string[]} */
  strings = []
  /** @type {Frame[]} */
  frames = []
  /** @type {Set<object> | undefined} the containers of the frames past the shallow ones */
  #deepAncestors
  #rootName

  /** @param {string} rootName */
  constructor(rootName) {
    this.#rootName = rootName
  }

  /**
   * Writes the next member of the innermost container, or closes it.
   * @returns {boolean} whether there was a member
   */
  step() {
    const frame = this.frames[this.frames.length - 1]
    const { container, keys } = frame
    const at = ++frame.at
    if (at === frame.length) {
      this.text += keys ? '}' : ']'
      this.frames.pop()
      this.#deepAncestors?.delete(container)
      return false
    }
    const property = Object.getOwnPropertyDescriptor(container, keys ? keys[at] : at)
    if (!property) this.#refuse('an array hole')
    if (!('value' in property)) this.#refuse('an accessor')
    if (!property.enumerable) this.#refuse('a non-enumerable property')
    if (at > 0) this.text += ','
    if (keys) this.text += `${quoted(keys[at])}:`
    this.write(property.value)
    return true
  }

  /**
   * Writes a scalar, or opens a container.
   * @param {unknown} value
   */
  write(value) {
    switch (typeof value) {
      case 'string':
        if (value.length < LONG_STRING) {
          this.text += quoted(value)
        } else {
          this.text += '\0'
          this.strings.push(value)
        }
        return
      case 'number':
        if (!Number.isFinite(value)) this.#refuse(String(value))
        this.text += value
        return
      case 'boolean':
        this.text += value
        return
      case 'object':
        if (value === null) this.text += 'null'
        else this.#open(value)
        return
      default:
        this.#refuse(value === undefined ? 'undefined' : `a ${typeof value}`)
    }
  }

  /** @param {object} container */
  #open(container) {
    if (types.isProxy(container)) this.#refuse('a proxy')
    if (this.#isAncestor(container)) this.#refuse('a cycle')
    if (Object.getOwnPropertySymbols(container).length > 0) {
      this.#refuse('an object with a symbol key')
    }
    const prototype = Object.getPrototypeOf(container)
    const keys = Object.getOwnPropertyNames(container)
    if (Array.isArray(container)) {
      if (prototype !== Array.prototype) this.#refuse('an array subclass')
      // Indices are listed first, then `length`, then anything that was added.
      if (keys.at(-1) !== 'length') this.#refuse('an array with extra properties')
      this.frames.push({ container, keys: undefined, length: container.length, at: -1 })
      this.text += '['
    } else {
      if (prototype !== Object.prototype && prototype !== null) this.#refuse('a non-plain object')
      this.frames.push({ container, keys, length: keys.length, at: -1 })
      this.text += '{'
    }
    if (this.frames.length > SHALLOW) {
      this.#deepAncestors ??= new Set()
      this.#deepAncestors.add(container)
    }
  }

  /**
   * @param {object} container
   * @returns {boolean}
   */
  #isAncestor(container) {
    for (let depth = Math.min(this.frames.length, SHALLOW); depth-- > 0; ) {
      if (this.frames[depth].container === container) return true
    }
    return this.#deepAncestors?.has(container) ?? false
  }

  /**
   * @param {string} what
   * @returns {never}
   */
  #refuse(what) {
    const path = this.frames.map(({ keys, at }) => (keys ? keyInPath(keys[at]) : `[${at}]`))
    throw new TypeError(`${this.#rootName}${path.join('')} is ${what}, which is not lossless JSON`)
  }
}

/**
 * `JSON.stringify` takes longer to start than this test takes for a short string.
 * @param {string} string
 * @returns {string}
 */
function quoted(string) {
  return string.length < 64 && NEEDS_NO_ESCAPE.test(string) ? `"${string}"` : JSON.stringify(string)
}

/**
 * @param {string} key
 * @returns {string}
 */
function keyInPath(key) {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`
}
