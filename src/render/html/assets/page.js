// Reads the page's data and shows it.

import { chart, dayOf, totals } from './chart.js'
import { byId, counted, element, figure, pagedList } from './dom.js'
import { Filters } from './filters.js'
import { sessionList } from './sessions.js'
import { turnList } from './turns.js'

/** @import { Page } from './types.js' */

/** @param {Page} page */
function showIntegrity({ integrity: { status, headline, facts }, holes }) {
  const tone = { intact: 'succeeded', damaged: 'failed' }[status] ?? 'doubtful'
  const rows = facts.map(([label, value]) =>
    element('div', { className: 'fact' }, element('dt', {}, label), element('dd', {}, value)),
  )
  byId('integrity').classList.add(tone)
  byId('integrity').append(
    element('h2', {}, element('span', { className: `badge ${tone}` }, status), ` ${headline}`),
    element('dl', { className: 'muted' }, ...rows),
  )
  if (holes.length === 0) return
  const badge = element('span', { className: 'badge doubtful' }, counted(holes.length, 'hole'))
  const options = { className: 'holes', noun: 'hole', step: 5 }
  byId('integrity').append(
    element('p', { className: 'flag' }, badge, ' Whole turns may be missing.'),
    pagedList(options, holes.toReversed(), (hole) => element('span', {}, hole)),
  )
}

/** @param {Page} page */
function showWork(page) {
  const form = /** @type {HTMLFormElement} */ (byId('filters'))
  const filters = new Filters(form, page)
  /** @param {string} day */
  const pickDay = (day) => {
    filters.field('day').value = day
    draw()
  }
  const draw = () => {
    const { value: day } = filters.field('day')
    const ofAllDays = filters.ofAllDays()
    const turns = ofAllDays.filter((turn) => day === '' || dayOf(turn) === day)
    const flagged = turns.filter((turn) => turn.flags.length > 0).length
    byId('totals').replaceChildren(...totals(turns))
    byId('chart').replaceChildren(...chart(ofAllDays, day, pickDay))
    byId('count').textContent = `${counted(turns.length, 'turn')}, ${figure(flagged)} flagged`
    byId('turns').replaceChildren(turnList(page, turns))
    byId('sessions').replaceChildren(sessionList(page, turns))
  }
  form.oninput = draw
  form.onsubmit = (event) => event.preventDefault()
  // The fields are cleared only after this event.
  form.onreset = () => setTimeout(draw)
  draw()
  byId('work').hidden = false
}

/** @param {Page} page */
function show(page) {
  const privacy = page.revealed
    ? 'with titles and commands in plain text'
    : 'without titles or commands'
  const scope = `${counted(page.turns.length, 'turn')} in ${counted(page.sessions.length, 'session')}`
  byId('about').textContent = `dsh-receipts · ${scope} · made ${page.madeAt}, ${privacy}`
  const theme = /** @type {HTMLSelectElement} */ (byId('theme'))
  theme.onchange = () => document.documentElement.style.setProperty('color-scheme', theme.value)
  showIntegrity(page)
  if (page.turns.length > 0) showWork(page)
}

show(JSON.parse(byId('data').textContent))
