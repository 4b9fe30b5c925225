// Turns a value into JSON text, and refuses whatever JSON would silently lose or change.
// It never recurses and never runs the value's own code: no getter, trap or toJSON.

import { types } from 'node:util'

/** From this length on, a string is cheaper to copy than to escape. */
const LONG_STRING = 512
/** Counting each use of a shared object, so that a small value cannot unfold without end. */
const MAX_VALUES = 10_000_000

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

class Walk {
  text = ''
  /** @type {string[]} */
  strings = []
  /** @type {Frame[]} */
  frames = []
  /** @type {Set<object>} */
  #ancestors = new Set()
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
      this.#ancestors.delete(container)
      return false
    }
    const property = Object.getOwnPropertyDescriptor(container, keys ? keys[at] : at)
    if (!property) this.#refuse('an array hole')
    if (!('value' in property)) this.#refuse('an accessor')
    if (!property.enumerable) this.#refuse('a non-enumerable property')
    if (at > 0) this.text += ','
    if (keys) this.text += `${JSON.stringify(keys[at])}:`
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
          this.text += JSON.stringify(value)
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
    if (this.#ancestors.has(container)) this.#refuse('a cycle')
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
    this.#ancestors.add(container)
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
 * @param {string} key
 * @returns {string}
 */
function keyInPath(key) {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`
}
