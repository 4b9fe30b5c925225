// Puts the page together, and draws it again when its address changes or it is printed.

import { currentView } from './address.js'
import { chart, totals } from './chart.js'
import { counted, figure, isChinese, page, say } from './data.js'
import { byId } from './dom.js'
import { setUpFilters, showFilters } from './filters.js'
import { ledgerCards } from './integrity.js'
import { isOnDay, matchingSessions, turnsOfAllDays } from './matching.js'
import { goToOpenTurn, showOpenTurn } from './opened.js'
import { changeView, enterPlace, keepPlaces, notePlace, paper, returnToPlace } from './place.js'
import { sessionList } from './sessions.js'
import { turnList } from './turns.js'

/** @import { Noun } from './data.js' */
/** @import { Outcome } from './types.js' */

/**
 * Such as `2 of 9 turns, 1 flagged`.
 * @param {{outcome: Outcome}[]} shown
 * @param {number} total
 * @param {Noun} noun
 * @returns {string}
 */
function tally(shown, total, noun) {
  const flagged = figure(shown.filter((it) => ['bad', 'doubtful'].includes(it.outcome)).length)
  const all = counted(total, noun)
  return shown.length === total
    ? say('{0}, {1} flagged', all, flagged)
    : say('{0} of {1}, {2} flagged', figure(shown.length), all, flagged)
}

/** @param {string} day */
function pickDay(day) {
  changeView({ day })
  draw()
}

function draw() {
  const view = currentView()
  const ofAllDays = turnsOfAllDays(view)
  const turns = ofAllDays.filter((turn) => isOnDay(turn, view))
  const sessions = matchingSessions(view)
  showFilters(view)
  byId('ledger').replaceChildren(...ledgerCards())
  byId('totals').replaceChildren(...totals(turns))
  byId('chart').replaceChildren(...chart(ofAllDays, view.day, pickDay))
  byId('session-count').textContent = tally(sessions, page.sessions.length, 'session')
  byId('turn-count').textContent = tally(turns, page.turns.length, 'turn')
  byId('sessions').replaceChildren(sessionList(sessions))
  byId('turns').replaceChildren(turnList(turns))
  showOpenTurn()
}

function followHistory() {
  const isKnown = enterPlace()
  draw()
  if (isKnown) returnToPlace()
  else goToOpenTurn()
}

/**
 * A click with a modifier key is left to the browser, which opens another tab or window.
 * @param {MouseEvent} event
 */
function followLink(event) {
  const { target, ctrlKey, metaKey, shiftKey, altKey } = event
  if (!(target instanceof HTMLAnchorElement) || ctrlKey || metaKey || shiftKey || altKey) return
  event.preventDefault()
  changeView({ turn: new URLSearchParams(target.hash.slice(1)).get('turn') ?? '' })
  draw()
  goToOpenTurn()
}

function showLabels() {
  if (isChinese) {
    document.documentElement.lang = 'zh-CN'
    for (const label of document.querySelectorAll(':not(script, style, noscript, :has(*))')) {
      label.textContent = say(label.textContent.trim().replaceAll(/\s+/g, ' '))
    }
  }
  const privacy = page.revealed
    ? say('with titles and commands in plain text')
    : say('without titles or commands')
  byId('about').textContent = `dsh-receipts · ${say('made {0}', page.madeAt)} · ${privacy}`
  byId('work').hidden = page.turns.length === 0
  byId('empty').hidden = page.turns.length > 0 || page.integrity.status === 'damaged'
}

const theme = /** @type {HTMLSelectElement} */ (byId('theme'))
theme.onchange = () => document.documentElement.style.setProperty('color-scheme', theme.value)
byId('to-turns').onclick = () => byId('turns-heading').focus()
addEventListener('click', followLink)
addEventListener('popstate', () => {
  notePlace()
  followHistory()
})
addEventListener('beforeprint', () => {
  if (!paper.isInUse) notePlace()
  paper.isInUse = true
  draw()
})
// Firefox moves neither the scroll nor the focus as it is told until this event is over.
addEventListener('afterprint', () =>
  setTimeout(() => {
    paper.isInUse = false
    followHistory()
  }),
)
showLabels()
setUpFilters(draw)
keepPlaces()
followHistory()
