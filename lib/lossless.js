// Refuses whatever JSON would silently lose or change.
// It never recurses and never runs the value's own code: no getter, trap or toJSON.

import { types } from 'node:util'

/** Counting each use of a shared object, so that a small value cannot unfold without end. */
const MAX_VALUES = 10_000_000
/** Up to this depth, searching the frames for a cycle is cheaper than keeping a set. */
const SHALLOW = 16

const { isProxy } = types
const { isRawJSON } = /** @type {JSON & { isRawJSON(value: unknown): boolean }} */ (JSON)

/**
 * A container that is being looked through. An array has no `keys`.
 * @typedef {{ container: object, keys: string[] | undefined, length: number, at: number }} Frame
 */

/**
 * @param {unknown} root
 * @param {string} rootName how the root is called in an error
 * @throws {TypeError} with the path of the first value that is not lossless JSON
 */
export function requireLossless(root, rootName) {
  const walk = new Walk(rootName)
  walk.visit(root)
  for (let count = 1; walk.frames.length > 0; ) {
    if (walk.step() && ++count > MAX_VALUES) {
      throw new RangeError(`${rootName} holds more than ${MAX_VALUES} values`)
    }
  }
}

class Walk {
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
   * Visits the next member of the innermost container, or leaves it.
   * @returns {boolean} whether there was a member
   */
  step() {
    const frame = this.frames[this.frames.length - 1]
    const { container, keys } = frame
    const at = ++frame.at
    if (at === frame.length) {
      this.frames.pop()
      this.#deepAncestors?.delete(container)
      return false
    }
    const property = Object.getOwnPropertyDescriptor(container, keys ? keys[at] : at)
    if (!property) this.#refuse('an array hole')
    if (!('value' in property)) this.#refuse('an accessor')
    if (!property.enumerable) this.#refuse('a non-enumerable property')
    this.visit(property.value)
    return true
  }

  /** @param {unknown} value */
  visit(value) {
    if (typeof value === 'object') {
      if (value !== null) this.#enter(value)
    } else if (typeof value === 'number') {
      if (!Number.isFinite(value)) this.#refuse(String(value))
    } else if (typeof value !== 'string' && typeof value !== 'boolean') {
      this.#refuse(value === undefined ? 'undefined' : `a ${typeof value}`)
    }
  }

  /** @param {object} container */
  #enter(container) {
    if (isProxy(container)) this.#refuse('a proxy')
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
    } else {
      const isPlain = prototype === null ? !isRawJSON(container) : prototype === Object.prototype
      if (!isPlain) this.#refuse('a non-plain object')
      this.frames.push({ container, keys, length: keys.length, at: -1 })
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
 * @param {string} key
 * @returns {string}
 */
function keyInPath(key) {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`
}
