// Which turns and sessions the filters let through.

import { dayOf, page, say, turnsOf } from './data.js'
import { aboutSession } from './sessions.js'
import { titleOf, turnName } from './turns.js'

/** @import { View } from './address.js' */
/** @import { Check, Session, Turn } from './types.js' */

/**
 * The turns that pass every filter but the day, which the chart shows for itself.
 * @param {View} view
 * @returns {Turn[]}
 */
export function turnsOfAllDays(view) {
  const words = wordsIn(view.text)
  return page.turns.filter(
    (turn) => isAbout(turn, view) && hasFlag(turn, view) && hasWords(turn, words),
  )
}

/**
 * The one that worked last comes first. A flag is one that the session ends with, whether or not
 * a turn has it. The other filters take one of its turns, or for words the session's own card.
 * @param {View} view
 * @returns {Session[]}
 */
export function matchingSessions(view) {
  const words = wordsIn(view.text)
  const byLastTurn = new Set(page.turns.map((turn) => page.sessions[turn.session]).reverse())
  return [...byLastTurn].filter(
    (session) =>
      hasFlag(session, view) &&
      turnsOf
        .get(session)
        ?.some(
          (turn) =>
            isAbout(turn, view) &&
            isOnDay(turn, view) &&
            (hasWords(session, words) || hasWords(turn, words)),
        ),
  )
}

/**
 * @param {Turn} turn
 * @param {View} view
 * @returns {boolean}
 */
export const isOnDay = (turn, { day }) => day === '' || dayOf(turn) === day

/**
 * @param {Turn} turn
 * @param {View} view
 * @returns {boolean}
 */
function isAbout(turn, { category, project }) {
  return (
    (category === '' || turn.checks.some((check) => check.category === category)) &&
    (project === '' || page.sessions[turn.session].project === project)
  )
}

/**
 * With a category, a flag that checks raised has to come from one of that category.
 * @param {Turn | Session} subject
 * @param {View} view
 * @returns {boolean}
 */
function hasFlag(subject, { flag, category }) {
  return (
    flag === '' ||
    subject.flags.some(
      ({ name, outcome, categories }) =>
        (flag === 'any' ? outcome !== 'fixed' : flag === name) &&
        (category === '' || categories.length === 0 || categories.includes(category)),
    )
  )
}

/**
 * Words in quotes stay together.
 * @param {string} text
 * @returns {string[]}
 */
function wordsIn(text) {
  const matches = text.toLowerCase().matchAll(/["“]([^"“”]+)["”]|[^\s"“”]+/g)
  return Array.from(matches, ([word, quoted]) => quoted ?? word)
}

/** @type {Map<Turn | Session, string>} */
const texts = new Map()

/**
 * @param {Turn | Session} subject
 * @param {string[]} words
 * @returns {boolean}
 */
function hasWords(subject, words) {
  if (words.length === 0) return true
  const text = texts.get(subject) ?? textOf(subject)
  texts.set(subject, text)
  return words.every((word) => text.includes(word))
}

/**
 * The words on its card, with the runners behind its commands and the session's full id.
 * @param {Turn | Session} subject
 * @returns {string}
 */
function textOf(subject) {
  const session = 'session' in subject ? page.sessions[subject.session] : subject
  /** @param {Check} check */
  const ofCheck = (check) => [say(check.result), say(check.runner), check.command]
  const own =
    'session' in subject
      ? [
          subject.time,
          `${session.hash} ${turnName(subject.number)}`,
          say(subject.activity),
          ...subject.checks.flatMap((check) => [...ofCheck(check), say(check.notes)]),
          ...subject.flags.map((flag) => say(flag.meaning)),
        ]
      : [
          aboutSession(subject),
          subject.flags.length > 0 ? say('ends') : '',
          ...subject.failures.flatMap(([number, check]) => [...ofCheck(check), turnName(number)]),
        ]
  const names = subject.flags.flatMap((flag) => [flag.name, say(flag.label)])
  const shared = [say(subject.headline), session.project, titleOf(session), session.id]
  return [...shared, ...names, ...own].join('\n').toLowerCase()
}
