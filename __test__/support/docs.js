// The recipes in docs/, so that tests run what readers are told to.

import { readFileSync } from 'node:fs'

/** The code blocks under a heading, up to the next one. */
export function blocks(page, heading, language = 'sh') {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8')
  const section = text.split(/^##+ /m).find((it) => it.startsWith(`${heading}\n`))
  return section.match(new RegExp(`(?<=^\`\`\`${language}\n).*?(?=^\`\`\`$)`, 'gms'))
}
