// What stands above the turns: the ledger's status, its holes, and what the page leaves out.

import { counted, page, say, translated } from './data.js'
import { badge, element, pagedList } from './dom.js'

/** @returns {HTMLElement} */
export function integrityCard() {
  const { status, headline, facts, steps } = page.integrity
  const outcome = { intact: 'good', damaged: 'bad' }[status] ?? 'doubtful'
  const rows = facts.map(([label, value]) =>
    element(
      'div',
      { className: 'fact' },
      element('dt', {}, translated(label)),
      element('dd', {}, translated(value)),
    ),
  )
  return element(
    'section',
    { className: `card edged ${outcome}`, ariaLabel: say('Integrity', '完整性') },
    element('h2', {}, badge(status, outcome), ` ${translated(headline)}`),
    element('dl', { className: 'facts muted' }, ...rows),
    steps.length > 0 && nextSteps(),
    page.holes.length > 0 && holeList(),
  )
}

/** @returns {HTMLElement} */
function nextSteps() {
  const steps = page.integrity.steps.map(([command, purpose]) =>
    element('li', {}, element('code', {}, command), ` ${translated(purpose)}`),
  )
  const heading = element('h3', {}, say('What to do', '接下来怎么做'))
  return element('div', { className: 'steps' }, heading, element('ol', {}, ...steps))
}

/** @returns {HTMLElement} */
function holeList() {
  const count = badge(counted(page.holes.length, 'hole'), 'doubtful')
  const warning = say(' Whole turns may be missing.', ' 可能有整轮记录缺失。')
  return element(
    'div',
    {},
    element('p', { className: 'flag' }, count, warning),
    pagedList({ className: 'holes', noun: 'hole', step: 5 }, page.holes.toReversed(), (hole) =>
      element('span', {}, translated(hole)),
    ),
  )
}

/** @returns {HTMLElement[]} */
export function leftOutCards() {
  if (page.leftOut.length === 0) return []
  const heading = say('This page shows only a part of the ledger.', '本页只显示了账本的一部分。')
  return [
    element(
      'section',
      { className: 'card edged plain', ariaLabel: say('Left out', '略去的内容') },
      element('h2', {}, heading),
      ...page.leftOut.map((text) => element('p', { className: 'muted' }, translated(text))),
    ),
  ]
}
