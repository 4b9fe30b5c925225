// Builds elements. A string always becomes a text node, never markup.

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

export const { format: figure } = new Intl.NumberFormat('en')

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`
}

/**
 * A list that grows by `step` entries at a click, so that the page stays small however many there are.
 * @template Entry
 * @param {{className: string, noun: string, step: number}} options
 * @param {Entry[]} entries
 * @param {(entry: Entry) => HTMLElement} render
 * @returns {HTMLElement}
 */
export function pagedList({ className, noun, step }, entries, render) {
  const list = element('ol', { className })
  const more = element('button', { type: 'button', className: 'more' })
  const grow = () => {
    const next = entries.slice(list.children.length, list.children.length + step)
    const items = next.map((entry) => element('li', { tabIndex: -1 }, render(entry)))
    list.append(...items)
    const left = entries.length - list.children.length
    more.textContent = `Show more (${counted(left, noun)} left)`
    more.hidden = left === 0
    return items[0]
  }
  more.onclick = () => grow().focus()
  grow()
  return element('div', {}, list, more)
}
