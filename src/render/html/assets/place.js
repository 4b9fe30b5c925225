// The reader's place in each entry of the browser's history. The page draws its lists anew after
// Back, a reload or a print, so the browser cannot find that place by itself.

import { addressOf, currentView } from './address.js'

/** @import { View } from './address.js' */

/**
 * @typedef {object} Place
 * @property {Record<string, number>} sizes How far each list has grown, by its id.
 * @property {string} firstSession The session that a link moved to the head of its list.
 * @property {number} top How far the page is scrolled.
 * @property {string} focus The id of the element that has the keyboard's focus.
 * @property {boolean} showsOpenTurn
 */

const STORAGE_KEY = 'dsh-receipts-places'

/** @returns {Place} */
const newPlace = () => ({ sizes: {}, firstSession: '', top: 0, focus: '', showsOpenTurn: false })

/** @returns {string} */
const newEntryId = () => Math.random().toString(36).slice(2)

/**
 * By the id that is the state of its history entry.
 * @type {Record<string, Place>}
 */
const places = {}

/** The place in the present entry. */
export let place = newPlace()

/** Paper has no buttons, so while the page is printed every list is whole. */
export const paper = { isInUse: false }

/** Takes the places over from the browser, and keeps them across a reload. */
export function keepPlaces() {
  history.scrollRestoration = 'manual'
  try {
    const storage = sessionStorage
    Object.assign(places, JSON.parse(storage.getItem(STORAGE_KEY) ?? '{}'))
    addEventListener('pagehide', () => {
      notePlace()
      storage.setItem(STORAGE_KEY, JSON.stringify(places))
    })
  } catch {
    // A browser that blocks cookies refuses the storage. A reload then leads to the open turn.
  }
}

/**
 * Turns to the place of the history entry that the browser has gone to.
 * @returns {boolean} Whether the reader has been there before.
 */
export function enterPlace() {
  if (history.state === null) history.replaceState(newEntryId(), '')
  const isKnown = history.state in places
  places[history.state] ??= newPlace()
  place = places[history.state]
  return isKnown
}

/**
 * Writes a change into the address. It draws nothing. Other filters make other lists, so they close
 * the open turn and begin at the lists' first size.
 * @param {Partial<View>} change
 * @param {'pushState' | 'replaceState'} how
 */
export function changeView(change, how = 'pushState') {
  const address = addressOf({ ...currentView(), turn: '', ...change })
  if (address === addressOf(currentView())) return
  notePlace()
  place = 'turn' in change ? structuredClone(place) : newPlace()
  history[how](newEntryId(), '', address)
  places[history.state] = place
}

/**
 * How many entries a list shows.
 * @param {string} id
 * @param {number} firstSize
 * @returns {number}
 */
export function sizeOf(id, firstSize) {
  return paper.isInUse ? Number.POSITIVE_INFINITY : (place.sizes[id] ?? firstSize)
}

/** @returns {HTMLElement | null} */
export const openButton = () => document.querySelector('.timeline [aria-expanded="true"]')

/** @returns {boolean} */
function isOpenTurnInView() {
  const box = document.getElementById('opened')?.getBoundingClientRect()
  return box !== undefined && box.bottom > 0 && box.top < innerHeight
}

export function notePlace() {
  place.top = scrollY
  place.focus = document.activeElement?.id ?? ''
  place.showsOpenTurn = isOpenTurnInView()
}

export function returnToPlace() {
  if (place.focus !== '') document.getElementById(place.focus)?.focus({ preventScroll: true })
  scrollTo(0, place.top)
  // The window may have another width by now, or the file other turns.
  if (place.showsOpenTurn && !isOpenTurnInView()) scrollToOpenTurn()
}

/** Scrolls no further than it must. Of a turn taller than the screen it shows the start. */
export function scrollToOpenTurn() {
  document.getElementById('opened')?.scrollIntoView({ block: 'nearest' })
  openButton()?.scrollIntoView({ block: 'nearest' })
}
