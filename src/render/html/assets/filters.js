// The form above the lists, and which turns it lets through.

import { dayOf } from './chart.js'
import { element } from './dom.js'

/** @import { Page, Turn } from './types.js' */

export class Filters {
  #form
  #page
  /** @type {Map<Turn, string>} */
  #searchable

  /**
   * @param {HTMLFormElement} form
   * @param {Page} page
   */
  constructor(form, page) {
    this.#form = form
    this.#page = page
    this.#searchable = new Map(page.turns.map((turn) => [turn, this.#textOf(turn)]))
    const categories = page.turns.flatMap((turn) => turn.checks.map((check) => check.category))
    const projects = page.sessions.flatMap((session) => session.project ?? [])
    this.#offer(
      'flag',
      Array.from(page.flags, ([name]) => name),
    )
    this.#offer('category', categories.sort())
    this.#offer('project', projects.sort())
    this.#offer('day', page.turns.map(dayOf).sort().reverse())
    const subjects = page.revealed ? 'Title, command, runner or session' : 'Runner or session'
    this.field('text').setAttribute('placeholder', subjects)
  }

  /**
   * @param {'text' | 'flag' | 'category' | 'project' | 'day'} name
   * @returns {HTMLInputElement | HTMLSelectElement}
   */
  field(name) {
    return /** @type {HTMLSelectElement} */ (this.#form.elements.namedItem(name))
  }

  /**
   * The turns that pass every filter but the day, which the chart shows for itself.
   * @returns {Turn[]}
   */
  ofAllDays() {
    const text = this.field('text').value.trim().toLowerCase()
    const { value: flag } = this.field('flag')
    const { value: category } = this.field('category')
    const { value: project } = this.field('project')
    return this.#page.turns.filter(
      (turn) =>
        this.#searchable.get(turn)?.includes(text) &&
        (flag === '' || turn.flags.some((name) => flag === 'any' || flag === name)) &&
        (category === '' || turn.checks.some((check) => check.category === category)) &&
        (project === '' || this.#page.sessions[turn.session].project === project),
    )
  }

  /**
   * @param {Turn} turn
   * @returns {string}
   */
  #textOf(turn) {
    const { hash, id, project, title } = this.#page.sessions[turn.session]
    const checks = turn.checks.flatMap((check) => [check.runner, check.command])
    return [hash, id, project, title, ...checks].join('\n').toLowerCase()
  }

  /**
   * A list with nothing to choose from is hidden.
   * @param {'flag' | 'category' | 'project' | 'day'} name
   * @param {string[]} values
   */
  #offer(name, values) {
    const select = this.field(name)
    for (const value of new Set(values)) select.append(element('option', { value }, value))
    select.closest('label')?.toggleAttribute('hidden', values.length === 0)
  }
}
