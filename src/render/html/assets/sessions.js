// One timeline for each session: its turns in order, each with its checks and edits.

import { counted, element, pagedList } from './dom.js'
import { checkMark, flagBadge, sessionHeading, turnBody } from './turns.js'

/** @import { Check, Page, Session, Turn } from './types.js' */

/** How many turns a timeline begins with, and adds at a click. */
const TIMELINE_STEP = 25
/** How many checks are drawn on either side of a turn's last edit. */
const MAX_MARKS = 6

/**
 * The sessions that `matching` belong to, the one that worked last first.
 * @param {Page} page
 * @param {Turn[]} matching
 * @returns {HTMLElement}
 */
export function sessionList(page, matching) {
  const turnsOf = Map.groupBy(page.turns, (turn) => turn.session)
  const places = [...new Set(matching.map((turn) => turn.session).reverse())]
  return pagedList({ className: 'cards', noun: 'session', step: 10 }, places, (place) =>
    sessionCard(page, page.sessions[place], turnsOf.get(place) ?? []),
  )
}

/**
 * @param {Page} page
 * @param {Session} session
 * @param {Turn[]} turns
 * @returns {HTMLElement}
 */
function sessionCard(page, session, turns) {
  const parent = session.parent === null ? '' : ` · subagent of ${session.parent}`
  const about = `${session.hash}${parent} · ${counted(turns.length, 'turn')} · `
  const opened = element('div', { className: 'opened', ariaLive: 'polite' })
  const timeline = element('ol', { className: 'timeline' })
  const earlier = element('button', { type: 'button', className: 'more' }, 'Earlier turns')

  /** @param {Turn} turn */
  const stop = (turn) => {
    const button = turnButton(turn)
    button.onclick = () => {
      const open = timeline.querySelector('[aria-expanded="true"]')
      if (open) open.ariaExpanded = 'false'
      button.ariaExpanded = String(open !== button)
      opened.replaceChildren(...(open === button ? [] : [turnBody(page, turn)]))
    }
    return element('li', {}, button)
  }
  const grow = () => {
    const end = turns.length - timeline.children.length
    timeline.prepend(...turns.slice(Math.max(0, end - TIMELINE_STEP), end).map(stop))
    earlier.hidden = end <= TIMELINE_STEP
  }
  earlier.onclick = () => {
    grow()
    timeline.querySelector('button')?.focus()
  }
  grow()
  return element(
    'article',
    { className: 'card session' },
    sessionHeading(session),
    element('p', { className: 'muted', title: session.id ?? '' }, about, ...ending(session)),
    earlier,
    timeline,
    opened,
  )
}

/**
 * @param {Session} session
 * @returns {(string | HTMLElement)[]}
 */
function ending({ endFlags, stop }) {
  if (endFlags === null) return ['counted in its parent']
  const names = endFlags.concat(stop ?? [])
  if (names.length === 0) return ['ends with no flag']
  return ['ends', ...names.flatMap((name) => [' ', flagBadge(name)])]
}

/**
 * The ledger knows which checks began before a turn's last edit, so the edits stand in that place.
 * @param {Turn} turn
 * @returns {HTMLButtonElement}
 */
function turnButton(turn) {
  const flags = turn.flags.concat(turn.stop?.[0] ?? []).join(', ') || 'no flag'
  const label = `Turn ${turn.number}: ${counted(turn.edits, 'edit')}, ${counted(turn.checks.length, 'check')}, ${flags}`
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
    ...lastMarks(turn.checks.filter((check) => check.stale)),
    turn.edits > 0 && element('span', { className: 'edits' }, `✎${turn.edits}`),
    ...lastMarks(turn.checks.filter((check) => !check.stale)),
  )
}

/**
 * @param {Check[]} checks
 * @returns {(string | HTMLElement)[]}
 */
function lastMarks(checks) {
  const marks = checks.slice(-MAX_MARKS).map(checkMark)
  return checks.length > MAX_MARKS ? [`+${checks.length - MAX_MARKS}`, ...marks] : marks
}
