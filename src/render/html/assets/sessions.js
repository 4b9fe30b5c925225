// One card for each session: how it ends, and a timeline of its turns with their checks and edits.

import { changeView, currentView } from './address.js'
import { counted, flagsOf, say, translated, turnsOf, urgentFirst } from './data.js'
import { badge, element, pagedList, paper } from './dom.js'
import { card, checkMark, checkRow, turnBody, turnId, turnName } from './turns.js'

/** @import { Check, Session, Turn } from './types.js' */

const SESSIONS_STEP = 10
/** How many turns a timeline begins with, and adds at a click. */
const TIMELINE_STEP = 25
/** How many checks are drawn on either side of a turn's last edit. */
const MAX_MARKS = 6

/** Closes the one turn that is open in a timeline. */
let closeTurn = () => {}

/**
 * The session of the open turn goes first if it would otherwise have to wait for a click.
 * @param {Session[]} sessions The one that worked last comes first.
 * @returns {HTMLElement}
 */
export function sessionList(sessions) {
  const ordered = urgentFirst(sessions)
  const [hash] = currentView().turn.split('.')
  const place = ordered.findIndex((session) => session.hash === hash)
  if (place >= SESSIONS_STEP) ordered.unshift(...ordered.splice(place, 1))
  const options = /** @type {const} */ ({
    className: 'cards',
    noun: 'session',
    step: SESSIONS_STEP,
  })
  return pagedList(options, ordered, sessionCard)
}

/**
 * @param {Session} session
 * @returns {string}
 */
export function aboutSession(session) {
  const { hash, parent, earlierTurns } = session
  const turns = counted((turnsOf.get(session)?.length ?? 0) + earlierTurns, 'turn')
  const parts = [
    hash,
    parent !== null && say(`subagent of ${parent}`, `${parent} 的子智能体`),
    turns,
    earlierTurns > 0 && say(`${earlierTurns} left out`, `略去 ${earlierTurns} 轮`),
  ]
  return parts.filter(Boolean).join(' · ')
}

/**
 * @param {Session} session
 * @returns {HTMLElement}
 */
function sessionCard(session) {
  const badges = flagsOf(session).flatMap(({ name, meaning, outcome }) => [
    ' ',
    Object.assign(badge(name, outcome), { title: translated(meaning) }),
  ])
  const ending = badges.length > 0 ? [say(' · ends', ' · 最终'), ...badges] : []
  return card(
    session,
    session,
    element('p', { className: 'muted', title: session.id ?? '' }, aboutSession(session), ...ending),
    ...session.failures.map(([number, check]) => checkRow(check, turnName(number))),
    timeline(turnsOf.get(session) ?? []),
  )
}

/**
 * @param {Turn[]} turns
 * @returns {HTMLElement}
 */
function timeline(turns) {
  const list = element('ol', { className: 'timeline' })
  const opened = element('div', { className: 'opened', ariaLive: 'polite' })
  const label = say('Earlier turns', '更早的轮次')
  const earlier = element('button', { type: 'button', className: 'more' }, label)
  const openId = currentView().turn

  /** @param {Turn} turn */
  const entry = (turn) => {
    const button = turnButton(turn)
    const open = () => {
      const className = `headline ${turn.outcome}`
      button.ariaExpanded = 'true'
      opened.append(element('h4', { className }, translated(turn.headline)), turnBody(turn))
      closeTurn = () => {
        button.ariaExpanded = 'false'
        opened.replaceChildren()
      }
    }
    button.onclick = () => {
      const wasOpen = button.ariaExpanded === 'true'
      closeTurn()
      if (!wasOpen) open()
      changeView({ turn: wasOpen ? '' : turnId(turn) })
    }
    if (turnId(turn) === openId) open()
    return element('li', {}, button)
  }
  /** @param {number} count */
  const grow = (count) => {
    const end = turns.length - list.children.length
    list.prepend(...turns.slice(Math.max(0, end - count), end).map(entry))
    earlier.hidden = end <= count
  }
  earlier.onclick = () => {
    grow(TIMELINE_STEP)
    list.querySelector('button')?.focus()
  }
  const first = paper.isInUse ? 0 : turns.findIndex((turn) => turnId(turn) === openId)
  grow(Math.max(TIMELINE_STEP, first < 0 ? 0 : turns.length - first))
  return element('div', {}, earlier, list, opened)
}

/**
 * The ledger knows which checks began before a turn's last edit, so the edits stand in that place.
 * @param {Turn} turn
 * @returns {HTMLButtonElement}
 */
function turnButton(turn) {
  const parts = [turnName(turn.number), translated(turn.headline), counted(turn.edits, 'edit')]
  const label = parts.concat(flagsOf(turn).map((flag) => flag.name)).join(say(', ', '，'))
  return element(
    'button',
    {
      type: 'button',
      className: turn.outcome,
      ariaLabel: label,
      title: label,
      ariaExpanded: 'false',
    },
    element('span', { className: 'number' }, String(turn.number)),
    ...marks(turn.checks.filter((check) => check.stale)),
    turn.edits > 0 && element('span', { className: 'edits' }, `✎${turn.edits}`),
    ...marks(turn.checks.filter((check) => !check.stale)),
  )
}

/**
 * Of many checks, those that need attention and then the last.
 * @param {Check[]} checks
 * @returns {(string | HTMLElement)[]}
 */
function marks(checks) {
  const kept = urgentFirst(checks.toReversed()).slice(0, MAX_MARKS)
  const drawn = checks.filter((check) => kept.includes(check)).map(checkMark)
  return checks.length > MAX_MARKS ? [`+${checks.length - MAX_MARKS}`, ...drawn] : drawn
}
