// Three turns on the real DSH in a throwaway home, then what the plugin made of them.
// Only the model is scripted: the edits and the test runs are real, and no API key is needed.
// Usage: node scripts/demo/index.js [--web]

import { parseArgs } from 'node:util'
import { Lab } from '../../__test__/rig/lab.js'
import { files } from './story.js'
import { inTerminal } from './terminal.js'
import { inBrowser } from './web.js'

const { web } = parseArgs({ options: { web: { type: 'boolean' } } }).values
const profile = web ? 'web' : 'headless'
const lab = await Lab.open({ files, workspace: 'shop' })
try {
  console.log(`# Adding the packed plugin to the ${profile} profile in ${lab.home}`)
  await lab.add(profile)
  const setUp = 'git init && git add -A && git commit -m First && git switch -c fix'
  await lab.run('bash', ['-c', setUp]).output()
  await (web ? inBrowser(lab) : inTerminal(lab))
} finally {
  await lab.close()
}
