// The totals, and the stacked bars of outcomes by day with the same figures as a table.

import { counted, dayOf, figure, say } from './data.js'
import { element } from './dom.js'
import { place } from './place.js'

/** @import { Outcome, Turn } from './types.js' */

/** @type {[Outcome, string][]} */
const OUTCOMES = [
  ['bad', say('Still failing')],
  ['doubtful', say('Other flags')],
  ['fixed', say('Fixed later')],
  ['good', say('Passed')],
  ['partial', say('Partly checked')],
  ['plain', say('Nothing checked')],
]
const DAY_MS = 86_400_000
/** A longer run of days without a turn is drawn no wider than this, and hatched. */
const MAX_EMPTY_DAYS = 7

/**
 * @param {Turn[]} turns
 * @param {Outcome} outcome
 * @returns {number}
 */
const countOf = (turns, outcome) => turns.filter((turn) => turn.outcome === outcome).length

/**
 * The chart's legend too.
 * @param {Turn[]} turns
 * @returns {HTMLElement[]}
 */
export function totals(turns) {
  return OUTCOMES.map(([outcome, label]) =>
    element(
      'div',
      { className: outcome },
      element('dt', {}, label),
      element('dd', {}, figure(countOf(turns, outcome))),
    ),
  )
}

/**
 * @param {Turn[]} turns
 * @param {string} pickedDay
 * @param {(day: string) => void} pick
 * @returns {HTMLElement[]}
 */
export function chart(turns, pickedDay, pick) {
  const days = [...Map.groupBy(turns, dayOf)].sort(([one], [other]) => one.localeCompare(other))
  if (days.length === 0) return []
  const most = days.reduce((max, [, ofDay]) => Math.max(max, ofDay.length), 0)
  const [first, last] = [days[0][0], days[days.length - 1][0]]
  const bars = element('div', {
    className: 'bars',
    role: 'img',
    ariaLabel: say(
      'Turns by outcome from {0} to {1}. The table below has the figures.',
      first,
      last,
    ),
  })
  let previous = first
  for (const [day, ofDay] of days) {
    const column = bar(day, ofDay, most)
    column.classList.toggle('faded', pickedDay !== '' && pickedDay !== day)
    column.onclick = () => pick(day === pickedDay ? '' : day)
    bars.append(...emptyDays(previous, day), column)
    previous = day
  }
  const gapNote = say('A hatched gap is drawn shorter than it was.')
  const peak = counted(most, 'turn')
  const axis = [first, say('at most {0} a day', peak), last]
  return [
    bars,
    element('p', { className: 'axis muted' }, ...axis.map((text) => element('span', {}, text))),
    ...(bars.querySelector('.gap') ? [element('p', { className: 'muted' }, gapNote)] : []),
    foldedTable(days),
  ]
}

/**
 * @param {[string, Turn[]][]} days
 * @returns {HTMLElement}
 */
function foldedTable(days) {
  const summary = element('summary', { id: 'as-table' }, say('As a table'))
  const open = place.sizes.table > 0
  const folded = element('details', { open }, summary, open && dayTable(days))
  summary.onclick = () => {
    place.sizes.table = folded.open ? 0 : days.length
    if (!folded.querySelector('table')) folded.append(dayTable(days))
  }
  return folded
}

/**
 * @param {string} day
 * @param {Turn[]} turns
 * @param {number} most
 * @returns {HTMLElement}
 */
function bar(day, turns, most) {
  const column = element('div', { className: 'bar', title: day })
  for (const [outcome, label] of OUTCOMES) {
    const count = countOf(turns, outcome)
    if (count === 0) continue
    const part = element('span', { className: outcome })
    part.style.height = `${(100 * count) / most}%`
    column.append(part)
    column.title += `\n${label}: ${count}`
  }
  return column
}

/**
 * @param {string} from
 * @param {string} to
 * @returns {HTMLElement[]}
 */
function emptyDays(from, to) {
  const between = (Date.parse(to) - Date.parse(from)) / DAY_MS - 1
  if (between <= MAX_EMPTY_DAYS) return Array.from({ length: between }, () => element('div', {}))
  const days = counted(between, 'day')
  const title = say('{0} without a turn', days)
  const gap = element('div', { className: 'gap', title }, element('span', {}, days))
  gap.style.gridColumn = `span ${MAX_EMPTY_DAYS}`
  return [gap]
}

/**
 * @param {[string, Turn[]][]} days
 * @returns {HTMLElement}
 */
function dayTable(days) {
  const headings = [say('Day'), ...OUTCOMES.map(([, label]) => label)]
  const head = element('tr', {}, ...headings.map((text) => element('th', { scope: 'col' }, text)))
  const rows = days.map(([day, turns]) =>
    element(
      'tr',
      {},
      element('th', { scope: 'row' }, day),
      ...OUTCOMES.map(([outcome]) => element('td', {}, String(countOf(turns, outcome)))),
    ),
  )
  return element('table', {}, element('thead', {}, head), element('tbody', {}, ...rows))
}
