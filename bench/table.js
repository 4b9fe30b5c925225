// Prints figures as Markdown tables.

/**
 * @param {string} title
 * @param {string[]} columns
 */
export function heading(title, columns) {
  console.log(`\n### ${title}\n`)
  row(...columns)
  row(...columns.map(() => '---'))
}

/** @param {string[]} cells */
export function row(...cells) {
  console.log(`| ${cells.join(' | ')} |`)
}

/** @type {(value: number) => string} */
export const figure = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 })

/** @type {(ratio: number, target: number) => string} */
export const atLeast = (ratio, target) => judged(ratio, `at least ${target}`, ratio >= target)

/** @type {(ratio: number, target: number) => string} */
export const atMost = (ratio, target) => judged(ratio, `at most ${target}`, ratio <= target)

/** @type {(ratio: number, target: string, isMet: boolean) => string} */
const judged = (ratio, target, isMet) => `${figure(ratio)} (${target}${isMet ? '' : ': MISSED'})`
