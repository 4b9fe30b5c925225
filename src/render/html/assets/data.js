// The page's data, and its words in the browser's language.

/** @import { Outcome, Page, Turn } from './types.js' */

/** @type {Page} */
export const page = JSON.parse(document.getElementById('data')?.textContent ?? '')

export const isChinese = /^zh/i.test(
  navigator.languages.find((language) => /^(en|zh)\b/i.test(language)) ?? '',
)

const chinese = new Map(isChinese ? Object.entries(page.chinese) : [])

/**
 * English words of the data or of the page, in the browser's language. `src/render/words/page.rs`
 * has those of the page.
 * @param {string} english
 * @param {...(string | number)} values They take the places of `{0}`, `{1}` and so on.
 * @returns {string}
 */
export function say(english, ...values) {
  const words = chinese.get(english) ?? english
  return words.replaceAll(/\{(\d)\}/g, (whole, index) => String(values[index] ?? whole))
}

export const { format: figure } = new Intl.NumberFormat('en')

/** @typedef {'turn' | 'session' | 'check' | 'edit' | 'hole' | 'day'} Noun */

/**
 * @param {number} count
 * @param {Noun} noun
 * @returns {string}
 */
export const counted = (count, noun) => say(`{0} ${noun}${count === 1 ? '' : 's'}`, figure(count))

/**
 * @param {Turn} turn
 * @returns {string}
 */
export const dayOf = (turn) => turn.time.slice(0, 10)

/** @type {Record<Outcome, number>} */
const URGENCY = { bad: 0, doubtful: 1, fixed: 2, good: 2, partial: 2, plain: 2 }

/**
 * Standing failures first, then other findings, and otherwise as they were.
 * @template {{outcome: Outcome}} Entry
 * @param {Entry[]} entries
 * @returns {Entry[]}
 */
export function urgentFirst(entries) {
  return entries.toSorted((one, other) => URGENCY[one.outcome] - URGENCY[other.outcome])
}

/** The turns of each session, oldest first. */
export const turnsOf = Map.groupBy(page.turns, (turn) => page.sessions[turn.session])

/**
 * Each turn by its name in the page's address: `SESSION.NUMBER`. DSH gives a number out again after
 * a crash, and the later turn then has a `+` after it.
 * @type {Map<string, Turn>}
 */
export const turnById = new Map()
for (const turn of page.turns) {
  let id = `${page.sessions[turn.session].hash}.${turn.number}`
  while (turnById.has(id)) id += '+'
  turnById.set(id, turn)
}
const turnIds = new Map(Array.from(turnById, ([id, turn]) => [turn, id]))

/**
 * @param {Turn} turn
 * @returns {string}
 */
export const turnId = (turn) => turnIds.get(turn) ?? ''
