// One card for each turn.

import { element, pagedList } from './dom.js'

/** @import { Check, Outcome, Page, Session, Turn } from './types.js' */

const SYMBOLS = { succeeded: '✓', failed: '✕', inconclusive: '?', 'not-run': '–', unresolved: '…' }
const URGENCY = { failed: 0, doubtful: 1, succeeded: 2, quiet: 2 }

/**
 * @param {Check} check
 * @returns {Outcome}
 */
function toneOf({ status, stale, testsChanged, replaced }) {
  if (status === 'succeeded') return stale || testsChanged ? 'doubtful' : 'succeeded'
  if (replaced || status === 'not-run') return 'quiet'
  return status === 'failed' ? 'failed' : 'doubtful'
}

/**
 * A check as one symbol. The text beside it always says the same.
 * @param {Check} check
 * @returns {HTMLElement}
 */
export function checkMark(check) {
  const className = `mark ${toneOf(check)}`
  return element('span', { className, ariaHidden: 'true' }, SYMBOLS[check.status])
}

/**
 * @param {Session} session
 * @returns {HTMLElement}
 */
export function sessionHeading({ hash, parent, project, title }) {
  return element(
    'h3',
    {},
    project !== null && element('bdi', { className: 'project' }, project),
    ' ',
    element('bdi', {}, title ?? `${parent === null ? 'Session' : 'Subagent'} ${hash}`),
  )
}

/**
 * @param {string} name
 * @returns {HTMLElement}
 */
export function flagBadge(name) {
  return element('span', { className: `badge ${name === 'failed' ? 'failed' : 'doubtful'}` }, name)
}

/**
 * Failures first, then other flags, and the newest first within each.
 * @param {Page} page
 * @param {Turn[]} turns
 * @returns {HTMLElement}
 */
export function turnList(page, turns) {
  const ordered = turns.toReversed().sort((a, b) => URGENCY[a.outcome] - URGENCY[b.outcome])
  return pagedList({ className: 'cards', noun: 'turn', step: 25 }, ordered, (turn) =>
    element(
      'article',
      { className: `card turn ${turn.outcome}` },
      sessionHeading(page.sessions[turn.session]),
      turnBody(page, turn),
    ),
  )
}

/**
 * @param {Page} page
 * @param {Turn} turn
 * @returns {HTMLElement}
 */
export function turnBody(page, turn) {
  const { hash } = page.sessions[turn.session]
  const flags = page.flags.filter(([name]) => turn.flags.includes(name))
  if (turn.stop) flags.push(turn.stop)
  if (turn.unsigned) flags.push(['unsigned', 'no checkpoint covers this record yet'])
  const place = `${turn.time} · ${hash} turn ${turn.number} · ${turn.activity}`
  return element(
    'div',
    {},
    element('p', { className: 'muted' }, place),
    turn.checks.length > 0 &&
      pagedList({ className: 'checks', noun: 'check', step: 20 }, turn.checks, checkRow),
    ...flags.map(([name, meaning]) =>
      element('p', { className: 'flag' }, flagBadge(name), ` ${meaning}`),
    ),
  )
}

/**
 * @param {Check} check
 * @returns {HTMLElement}
 */
function checkRow(check) {
  return element(
    'div',
    { className: 'check' },
    checkMark(check),
    element('span', {}, `${check.category} ${check.status}`),
    element(
      'span',
      {},
      check.command === null ? check.runner : element('code', { dir: 'ltr' }, check.command),
      check.notes !== '' && element('span', { className: 'muted' }, ` (${check.notes})`),
    ),
  )
}
