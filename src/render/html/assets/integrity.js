// What stands above the turns: the ledger's status, its holes, and what the page leaves out.

import { counted, page, say } from './data.js'
import { badge, element, pagedList } from './dom.js'

/** @returns {HTMLElement[]} */
export function ledgerCards() {
  return [
    integrityCard(),
    ...noticeCard(say('This page shows only a part of the ledger.'), page.leftOut),
    ...noticeCard(say('Some text could not be found.'), page.noText),
  ]
}

/** @returns {HTMLElement} */
function integrityCard() {
  const { status, label, headline, facts, steps } = page.integrity
  const outcome = { intact: 'good', damaged: 'bad' }[status] ?? 'doubtful'
  const rows = facts.map(([name, value]) =>
    element(
      'div',
      { className: 'fact' },
      element('dt', {}, say(name)),
      element('dd', {}, say(value)),
    ),
  )
  return element(
    'section',
    { className: `card edged ${outcome}`, ariaLabel: say('Integrity') },
    element('h2', {}, badge(say(label), outcome), ` ${say(headline)}`),
    element('dl', { className: 'facts muted' }, ...rows),
    steps.length > 0 && nextSteps(),
    page.holes.length > 0 && holeList(),
  )
}

/** @returns {HTMLElement} */
function nextSteps() {
  const steps = page.integrity.steps.map(([advice, command]) =>
    element('li', {}, say(advice), command !== null && element('code', {}, command)),
  )
  const heading = element('h3', {}, say('What to do'))
  return element('div', { className: 'steps' }, heading, element('ol', {}, ...steps))
}

/** @returns {HTMLElement} */
function holeList() {
  const count = badge(counted(page.holes.length, 'hole'), 'doubtful')
  return element(
    'div',
    {},
    element('p', { className: 'flag' }, count, ` ${say('Whole turns may be missing.')}`),
    pagedList(
      { id: 'holes', className: 'holes', noun: 'hole', step: 5 },
      page.holes.toReversed(),
      (hole) => element('span', {}, say(hole)),
    ),
  )
}

/**
 * No card if there is nothing to say.
 * @param {string} heading
 * @param {string[]} sentences
 * @returns {HTMLElement[]}
 */
function noticeCard(heading, sentences) {
  if (sentences.length === 0) return []
  return [
    element(
      'section',
      { className: 'card edged plain', ariaLabel: heading },
      element('h2', {}, heading),
      ...sentences.map((text) => element('p', { className: 'muted' }, say(text))),
    ),
  ]
}
