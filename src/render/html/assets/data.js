// The page's data, and its words in the browser's language.

/** @import { Flag, Outcome, Page, Session, Turn } from './types.js' */

/** @type {Page} */
export const page = JSON.parse(document.getElementById('data')?.textContent ?? '')

export const isChinese = /^zh/i.test(
  navigator.languages.find((language) => /^(en|zh)\b/i.test(language)) ?? '',
)

const chinese = new Map(isChinese ? Object.entries(page.chinese) : [])

/**
 * Words of the data.
 * @param {string} english
 * @returns {string}
 */
export const translated = (english) => chinese.get(english) ?? english

/**
 * Words of the page itself.
 * @param {string} en
 * @param {string} zh
 * @returns {string}
 */
export const say = (en, zh) => (isChinese ? zh : en)

export const { format: figure } = new Intl.NumberFormat('en')

const CHINESE_NOUNS = {
  turn: '轮',
  session: '个会话',
  check: '项检查',
  edit: '次编辑',
  hole: '处缺失',
}

/** @typedef {keyof typeof CHINESE_NOUNS} Noun */

/**
 * @param {number} count
 * @param {Noun} noun
 * @returns {string}
 */
export function counted(count, noun) {
  return `${figure(count)} ${say(count === 1 ? noun : `${noun}s`, CHINESE_NOUNS[noun])}`
}

/**
 * @param {Turn} turn
 * @returns {string}
 */
export const dayOf = (turn) => turn.time.slice(0, 10)

/**
 * Its flags, and what stopped it as one more.
 * @param {Turn | Session} subject
 * @returns {Flag[]}
 */
export function flagsOf({ flags, stop }) {
  if (!stop) return flags
  const [name, meaning = ''] = [stop].flat()
  return [...flags, { name, meaning, outcome: 'doubtful', categories: [] }]
}

/** @type {Record<Outcome, number>} */
const URGENCY = { bad: 0, doubtful: 1, fixed: 2, good: 2, plain: 2 }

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
