// Builds elements. A string always becomes a text node, never markup.

import { counted, say } from './data.js'

/** @import { Noun } from './data.js' */
/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], 'innerHTML' | 'outerHTML'>>} properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children.filter((child) => child !== null && child !== false))
  return made
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id))
}

/** Paper has no buttons, so while the page is printed every list is whole. */
export const paper = { isInUse: false }

/**
 * A list that grows by `step` entries at a click, so that the page stays small however many there are.
 * @template Entry
 * @param {{className: string, noun: Noun, step: number}} options
 * @param {Entry[]} entries
 * @param {(entry: Entry) => HTMLElement} render
 * @returns {HTMLElement}
 */
export function pagedList({ className, noun, step }, entries, render) {
  const list = element('ol', { className })
  const more = element('button', { type: 'button', className: 'more' })
  const grow = () => {
    const start = list.children.length
    for (const entry of entries.slice(start, paper.isInUse ? undefined : start + step)) {
      list.append(element('li', { tabIndex: -1 }, render(entry)))
    }
    const left = counted(entries.length - list.children.length, noun)
    more.textContent = say(`Show more (${left} left)`, `显示更多（还有 ${left}）`)
    if (list.children.length === entries.length) more.remove()
    return /** @type {HTMLElement} */ (list.children[start])
  }
  more.onclick = () => grow().focus()
  const whole = element('div', {}, list, more)
  grow()
  return whole
}

/**
 * @param {string} name
 * @param {string} outcome
 * @returns {HTMLElement}
 */
export const badge = (name, outcome) => element('span', { className: `badge ${outcome}` }, name)
