// The form above the lists. It shows the filters of the page's address, and changes them.

import { FILTERS } from './address.js'
import { dayOf, page, say } from './data.js'
import { byId, element } from './dom.js'
import { changeView } from './place.js'

/** @import { View } from './address.js' */

const form = /** @type {HTMLFormElement} */ (byId('filters'))

/**
 * @param {typeof FILTERS[number]} name
 * @returns {HTMLInputElement | HTMLSelectElement}
 */
const field = (name) => /** @type {HTMLSelectElement} */ (form.elements.namedItem(name))

/** The flags that can be chosen, by name. */
const flags = new Map(page.flags.map((flag) => [flag.name, flag]))

/**
 * Fills the lists, and calls `draw` after each change.
 * @param {() => void} draw
 */
export function setUpFilters(draw) {
  for (const flag of [...page.turns, ...page.sessions].flatMap((card) => card.flags)) {
    if (!flags.has(flag.name)) flags.set(flag.name, flag)
  }
  offer('flag', [...flags.keys()], (name) => say(flags.get(name)?.label ?? name))
  offer('category', page.turns.flatMap((turn) => turn.checks.map((it) => it.category)).sort(), say)
  offer('project', page.sessions.flatMap((session) => session.project ?? []).sort())
  offer('day', page.turns.map(dayOf).sort().reverse())

  // One search is one step back, however many keys it took.
  let isTyping = false
  form.oninput = (event) => {
    const { name, value } = /** @type {HTMLInputElement} */ (event.target)
    changeView({ [name]: value }, isTyping && name === 'text' ? 'replaceState' : 'pushState')
    isTyping = name === 'text'
    draw()
  }
  const endTyping = () => {
    isTyping = false
  }
  form.addEventListener('focusout', endTyping)
  addEventListener('popstate', endTyping)
  form.onsubmit = (event) => event.preventDefault()
  byId('clear').onclick = () => {
    changeView(Object.fromEntries(FILTERS.map((name) => [name, ''])))
    draw()
  }
}

/** @param {View} view */
export function showFilters(view) {
  for (const name of FILTERS) {
    const control = field(name)
    // Setting it again would disturb an input method.
    if (control.value === view[name]) continue
    control.value = view[name]
    if (name === 'text' || control.value === view[name]) continue
    // A link may name what this page lacks. The list must not then read "All".
    offer(name, [view[name]])
    control.value = view[name]
  }
  const flag = flags.get(view.flag)
  byId('meaning').textContent = flag ? say('{0}: {1}', say(flag.label), say(flag.meaning)) : ''
  const isUsed = FILTERS.some((name) => view[name] !== '')
  form.classList.toggle('unused', !isUsed)
}

/**
 * A list with nothing to choose from is hidden.
 * @param {'flag' | 'category' | 'project' | 'day'} name
 * @param {string[]} values
 * @param {(value: string) => string} labelOf
 */
function offer(name, values, labelOf = String) {
  const select = field(name)
  for (const value of new Set(values)) {
    select.append(element('option', { value }, labelOf(value)))
  }
  select.closest('label')?.toggleAttribute('hidden', values.length === 0)
}
