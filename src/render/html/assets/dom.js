// Builds elements. A string always becomes a text node, never markup.

import { counted, say } from './data.js'
import { place, sizeOf } from './place.js'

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

/**
 * A list that grows by `step` entries at a click, so that the page stays small however many there are.
 * @template Entry
 * @param {{id: string, className: string, noun: Noun, step: number}} options
 * @param {Entry[]} entries
 * @param {(entry: Entry) => HTMLElement} render
 * @returns {HTMLElement}
 */
export function pagedList({ id, className, noun, step }, entries, render) {
  const list = element('ol', { className })
  const more = element('button', { type: 'button', id: `${id}-more`, className: 'more' })
  const fill = () => {
    for (const entry of entries.slice(list.children.length, sizeOf(id, step))) {
      const item = element('li', { id: `${id}-${list.children.length}`, tabIndex: -1 })
      list.appendChild(item).append(render(entry))
    }
    const left = entries.length - list.children.length
    more.textContent = say('Show more ({0} left)', counted(left, noun))
    if (left === 0) more.remove()
  }
  more.onclick = () => {
    const shown = list.children.length
    place.sizes[id] = shown + step
    fill()
    byId(`${id}-${shown}`).focus()
  }
  const whole = element('div', {}, list, more)
  fill()
  return whole
}

/**
 * @param {string} name
 * @param {string} outcome
 * @returns {HTMLElement}
 */
export const badge = (name, outcome) => element('span', { className: `badge ${outcome}` }, name)
