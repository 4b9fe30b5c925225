// One card for each turn.

import { addressOf, currentView } from './address.js'
import { page, say, turnId, urgentFirst } from './data.js'
import { badge, element, pagedList } from './dom.js'

/** @import { Check, Session, Turn } from './types.js' */

const SYMBOLS = { succeeded: '✓', failed: '✕', inconclusive: '?', 'not-run': '–', unresolved: '…' }
/** How many checks a card begins with, and adds at a click. */
const CHECKS_STEP = 20

/**
 * A check as one symbol. The text beside it always says the same.
 * @param {Check} check
 * @returns {HTMLElement}
 */
export function checkMark({ outcome, status, testsChanged }) {
  const symbol = outcome === 'fixed' ? '↻' : testsChanged ? '!' : SYMBOLS[status]
  return element('span', { className: `mark ${outcome}`, ariaHidden: 'true' }, symbol)
}

/**
 * @param {Session} session
 * @returns {string}
 */
export function titleOf({ hash, parent, isRun, title }) {
  if (isRun) return say('Run from the command line {0}', hash)
  return title ?? (parent === null ? say('Session {0}', hash) : say('Subagent {0}', hash))
}

/**
 * @param {number} number
 * @returns {string}
 */
export const turnName = (number) => say('turn {0}', number)

/**
 * A card that leads with the headline of `subject`, and then names the session.
 * @param {Turn | Session} subject
 * @param {Session} session
 * @param {...HTMLElement} content
 * @returns {HTMLElement}
 */
export function card({ outcome, headline }, session, ...content) {
  const { project } = session
  return element(
    'article',
    { className: `card edged ${outcome}` },
    element('h3', { className: 'headline' }, say(headline)),
    element(
      'p',
      { className: 'name' },
      project !== null && element('bdi', { className: 'project' }, project),
      ' ',
      element('bdi', {}, titleOf(session)),
    ),
    ...content,
  )
}

/**
 * @param {Turn[]} turns Oldest first.
 * @returns {HTMLElement}
 */
export function turnList(turns) {
  const ordered = urgentFirst(turns.toReversed())
  return pagedList({ id: 'turns', className: 'cards', noun: 'turn', step: 25 }, ordered, (turn) =>
    card(turn, page.sessions[turn.session], turnBody(turn, 'listed')),
  )
}

/**
 * @param {Turn} turn
 * @param {'listed' | 'opened'} where A turn can stand in both places, and ids must differ.
 * @returns {HTMLElement}
 */
export function turnBody(turn, where) {
  const id = `${where}-${turnId(turn)}`
  const name = `${page.sessions[turn.session].hash} ${turnName(turn.number)}`
  const href = addressOf({ ...currentView(), turn: turnId(turn) })
  const link = element('a', { id, href }, name)
  const activity = say(turn.activity)
  return element(
    'div',
    {},
    element('p', { className: 'muted' }, `${turn.time} · `, link, ` · ${activity}`),
    turn.checks.length > 0 && checkList(`${id}-checks`, turn.checks),
    ...turn.flags.map(({ label, meaning, outcome }) =>
      element('p', { className: 'flag' }, badge(say(label), outcome), ` ${say(meaning)}`),
    ),
  )
}

/**
 * In the order in which they ran, unless some have to wait for a click: a standing failure never does.
 * @param {string} id
 * @param {Check[]} checks
 * @returns {HTMLElement}
 */
function checkList(id, checks) {
  const step = Math.max(CHECKS_STEP, checks.filter((check) => check.outcome === 'bad').length)
  const ordered = checks.length > step ? urgentFirst(checks) : checks
  return pagedList({ id, className: 'checks', noun: 'check', step }, ordered, (check) =>
    checkRow(check, say(check.notes)),
  )
}

/**
 * @param {Check} check
 * @param {string} notes
 * @returns {HTMLElement}
 */
export function checkRow(check, notes) {
  const { command, runner } = check
  return element(
    'div',
    { className: 'check' },
    checkMark(check),
    element('span', {}, say(check.result)),
    element(
      'span',
      {},
      command === undefined ? say(runner) : element('code', { dir: 'ltr' }, command),
      notes !== '' && element('span', { className: 'muted' }, say(' ({0})', notes)),
    ),
  )
}
