// Puts the page together, and draws it again when its address changes or it is printed.

import { changeView, currentView } from './address.js'
import { chart, totals } from './chart.js'
import { counted, figure, isChinese, page, say } from './data.js'
import { byId, paper } from './dom.js'
import { setUpFilters, showFilters } from './filters.js'
import { integrityCard, leftOutCards } from './integrity.js'
import { isOnDay, matchingSessions, turnsOfAllDays } from './matching.js'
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
  const flagged = shown.filter((it) => ['bad', 'doubtful'].includes(it.outcome)).length
  const all = counted(total, noun)
  const some =
    shown.length === total
      ? say(all, `共 ${all}`)
      : say(`${figure(shown.length)} of ${all}`, `从 ${all}中筛出 ${counted(shown.length, noun)}`)
  return say(`${some}, ${figure(flagged)} flagged`, `${some}，其中 ${counted(flagged, noun)}有标记`)
}

/** @param {string} day */
function pickDay(day) {
  changeView({ day })
  drawWork()
}

function drawWork() {
  const view = currentView()
  const ofAllDays = turnsOfAllDays(view)
  const turns = ofAllDays.filter((turn) => isOnDay(turn, view))
  const sessions = matchingSessions(view)
  showFilters(view)
  byId('totals').replaceChildren(...totals(turns))
  byId('chart').replaceChildren(...chart(ofAllDays, view.day, pickDay))
  byId('session-count').textContent = tally(sessions, page.sessions.length, 'session')
  byId('turn-count').textContent = tally(turns, page.turns.length, 'turn')
  byId('sessions').replaceChildren(sessionList(sessions))
  byId('turns').replaceChildren(turnList(turns))
}

function draw() {
  byId('ledger').replaceChildren(integrityCard(), ...leftOutCards())
  if (page.turns.length > 0) drawWork()
}

function followAddress() {
  draw()
  const open = /** @type {HTMLElement | null} */ (document.querySelector('[aria-expanded="true"]'))
  open?.focus({ preventScroll: true })
  open?.closest('article')?.querySelector('.opened')?.scrollIntoView({ block: 'nearest' })
}

/** @param {boolean} isInUse */
function usePaper(isInUse) {
  paper.isInUse = isInUse
  draw()
}

function showLabels() {
  if (isChinese) {
    document.documentElement.lang = 'zh-CN'
    for (const label of document.querySelectorAll('[data-zh]')) {
      label.textContent = label.getAttribute('data-zh')
    }
  }
  const privacy = page.revealed
    ? say('with titles and commands in plain text', '含明文的标题和命令')
    : say('without titles or commands', '不含标题和命令')
  const made = say(`made ${page.madeAt}`, `生成于 ${page.madeAt}`)
  byId('about').textContent = `dsh-receipts · ${made} · ${privacy}`
  byId('work').hidden = page.turns.length === 0
  byId('empty').hidden = page.turns.length > 0 || page.integrity.steps.length > 0
}

const theme = /** @type {HTMLSelectElement} */ (byId('theme'))
theme.onchange = () => document.documentElement.style.setProperty('color-scheme', theme.value)
byId('to-turns').onclick = () => byId('turns-heading').focus()
addEventListener('hashchange', followAddress)
// A link to the present address changes nothing, and should still lead to its turn.
addEventListener('click', ({ target }) => {
  if (target instanceof HTMLAnchorElement && target.href === location.href) followAddress()
})
addEventListener('beforeprint', () => usePaper(true))
addEventListener('afterprint', () => usePaper(false))
showLabels()
setUpFilters(drawWork)
followAddress()
