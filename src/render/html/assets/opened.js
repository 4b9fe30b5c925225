// The one turn that is open in a timeline, as the page's address names it.

import { currentView } from './address.js'
import { say, turnById, turnId } from './data.js'
import { byId, element } from './dom.js'
import { changeView, openButton, scrollToOpenTurn } from './place.js'
import { turnBody } from './turns.js'

/** @import { Turn } from './types.js' */

/** Opens it beneath the row that has its button, or says that the page lacks it. */
export function showOpenTurn() {
  openButton()?.setAttribute('aria-expanded', 'false')
  document.getElementById('opened')?.remove()
  const id = currentView().turn
  const turn = turnById.get(id)
  byId('missing').hidden = id === '' || turn !== undefined
  if (turn === undefined) {
    const [session, number] = id.split('.')
    const name = number ? `${session} ${say('turn {0}', number)}` : id
    const text = say('The link leads to a turn that this page does not have: {0}.', name)
    byId('missing-heading').textContent = text
    return
  }
  const button = byId(`turn-${id}`)
  button.ariaExpanded = 'true'
  const entry = /** @type {HTMLElement} */ (button.parentElement)
  const entries = /** @type {HTMLElement[]} */ ([...(entry.parentElement?.children ?? [])])
  const headline = element('h4', { className: `headline ${turn.outcome}` }, say(turn.headline))
  entries
    .findLast((other) => other.offsetTop === entry.offsetTop)
    ?.after(element('li', { id: 'opened' }, headline, turnBody(turn, 'opened')))
}

/** Takes the reader to the turn that a link names, or to the notice that there is none. */
export function goToOpenTurn() {
  if (!byId('missing').hidden) byId('missing').focus()
  openButton()?.focus({ preventScroll: true })
  scrollToOpenTurn()
}

/**
 * @param {Turn} turn
 * @param {HTMLElement} button It stays under the finger when a turn above it closes.
 */
export function toggleTurn(turn, button) {
  const { top } = button.getBoundingClientRect()
  changeView({ turn: button === openButton() ? '' : turnId(turn) })
  showOpenTurn()
  scrollBy(0, button.getBoundingClientRect().top - top)
  scrollToOpenTurn()
}
