// One card for each session: how it ends, and a timeline of its turns with their checks and edits.

import { currentView } from './address.js'
import { counted, page, say, turnById, turnId, turnsOf, urgentFirst } from './data.js'
import { badge, element, pagedList } from './dom.js'
import { toggleTurn } from './opened.js'
import { place, sizeOf } from './place.js'
import { card, checkMark, checkRow, turnName } from './turns.js'

/** @import { Check, Session, Turn } from './types.js' */

const SESSIONS_STEP = 10
/** How many turns a timeline begins with, and adds at a click. */
const TIMELINE_STEP = 25
/** How many checks are drawn on either side of a turn's last edit. */
const MAX_MARKS = 6

/**
 * The session of the open turn goes first if the filters or the list's size would hide it.
 * @param {Session[]} sessions Those that match. The one that worked last comes first.
 * @returns {HTMLElement}
 */
export function sessionList(sessions) {
  const inOrder = () => {
    const first = page.sessions.filter((session) => session.hash === place.firstSession)
    return [...new Set([...first, ...urgentFirst(sessions)])]
  }
  const open = turnById.get(currentView().turn)
  const shown = inOrder().slice(0, sizeOf('sessions', SESSIONS_STEP))
  if (open && !shown.includes(page.sessions[open.session])) {
    place.firstSession = page.sessions[open.session].hash
  }
  return pagedList(
    { id: 'sessions', className: 'cards', noun: 'session', step: SESSIONS_STEP },
    inOrder(),
    (session) => sessionCard(session, sessions.includes(session)),
  )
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
    parent !== null && say('subagent of {0}', parent),
    turns,
    earlierTurns > 0 && say('{0} left out', earlierTurns),
  ]
  return parts.filter(Boolean).join(' · ')
}

/**
 * @param {Session} session
 * @param {boolean} isMatched
 * @returns {HTMLElement}
 */
function sessionCard(session, isMatched) {
  const badges = session.flags.flatMap(({ label, meaning, outcome }) => [
    ' ',
    Object.assign(badge(say(label), outcome), { title: say(meaning) }),
  ])
  const ending = badges.length > 0 ? [` · ${say('ends')}`, ...badges] : []
  const why = say('The filters leave this session out. It is here for the turn that was linked.')
  return card(
    session,
    session,
    element('p', { className: 'muted', title: session.id ?? '' }, aboutSession(session), ...ending),
    ...(isMatched ? [] : [element('p', { className: 'muted' }, why)]),
    ...session.failures.map(([number, check]) => checkRow(check, turnName(number))),
    timeline(`timeline-${session.hash}`, turnsOf.get(session) ?? []),
  )
}

/**
 * The last of a session's turns, and at least those from the open one on.
 * @param {string} id
 * @param {Turn[]} turns
 * @returns {HTMLElement}
 */
function timeline(id, turns) {
  const list = element('ol', { className: 'timeline' })
  const earlier = element('button', { type: 'button', id: `${id}-more`, className: 'more' })
  earlier.textContent = say('Earlier turns')
  let start = turns.length
  const fill = () => {
    const end = start
    start = Math.max(0, turns.length - sizeOf(id, TIMELINE_STEP))
    list.prepend(...turns.slice(start, end).map((turn) => element('li', {}, turnButton(turn))))
    earlier.hidden = start === 0
  }
  earlier.onclick = () => {
    place.sizes[id] = sizeOf(id, TIMELINE_STEP) + TIMELINE_STEP
    fill()
    list.querySelector('button')?.focus()
  }
  const openId = currentView().turn
  const open = turns.findIndex((turn) => turnId(turn) === openId)
  if (open >= 0 && turns.length - open > sizeOf(id, TIMELINE_STEP)) {
    place.sizes[id] = turns.length - open
  }
  fill()
  return element('div', {}, earlier, list)
}

/**
 * The ledger knows which checks began before a turn's last edit, so the edits stand in that place.
 * @param {Turn} turn
 * @returns {HTMLButtonElement}
 */
function turnButton(turn) {
  const parts = [turnName(turn.number), say(turn.headline), counted(turn.edits, 'edit')]
  const label = parts.concat(turn.flags.map((flag) => say(flag.label))).join(say(', '))
  const button = element(
    'button',
    {
      type: 'button',
      id: `turn-${turnId(turn)}`,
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
  button.onclick = () => toggleTurn(turn, button)
  return button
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
