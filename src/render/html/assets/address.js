// What the page shows, kept in the fragment of its URL.

export const FILTERS = /** @type {const} */ (['text', 'flag', 'category', 'project', 'day'])

/**
 * The filters, and the open turn as `SESSION.NUMBER`. Each is empty where it is not set.
 * @typedef {Record<typeof FILTERS[number] | 'turn', string>} View
 */

/** @returns {View} */
export function currentView() {
  const given = new URLSearchParams(location.hash.slice(1))
  const entries = [...FILTERS, 'turn'].map((name) => [name, given.get(name) ?? ''])
  return /** @type {View} */ (Object.fromEntries(entries))
}

/**
 * @param {Partial<View>} view
 * @returns {string}
 */
export function addressOf(view) {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value !== ''))}`
}
