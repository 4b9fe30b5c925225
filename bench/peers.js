// Two tamper-evident logs from PyPI on the same events, where `python3` has them.

import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { inFolder, mount, play, race, requireWhole } from './measure.js'
import { figure, heading, row } from './table.js'
import { Workload } from './workload.js'

const SCRIPT = fileURLToPath(new URL('peers.py', import.meta.url))

/** @param {import('./run.js').Scale} scale */
export async function peers({ rounds, part }) {
  const observations = Workload.turns(part(5000), { streaming: true })
  const { ours } = await race(rounds, {
    ours: () =>
      inFolder(async (home) => {
        const subject = await mount(home, { chunks: 'each' })
        const start = performance.now()
        play(subject, observations)
        await subject.dispose()
        const drained = performance.now()
        await requireWhole(home)
        return { appendMs: drained - start, verifyMs: performance.now() - drained }
      }),
  })
  heading(`Other logs: ${observations.length} records`, ['Log', 'Append', 'Verify'])
  row('dsh-receipts, `each`', `${figure(ours.appendMs)} ms`, `${figure(ours.verifyMs)} ms`)
  /** @type {(ms: number, ours: number) => string} */
  const beside = (ms, ours) => `${figure(ms)} ms, ${figure(ms / ours)} times ours`
  for (const name of ['waxseal', 'signet-auth']) {
    const theirs = await inFolder(async (folder) => {
      const file = join(folder, 'events')
      writeFileSync(file, observations.map(([, , value]) => JSON.stringify(value)).join('\n'))
      return JSON.parse(execFileSync('python3', [SCRIPT, name, file, folder]).toString())
    })
    if (theirs === null) {
      row(name, 'not installed', '')
    } else {
      const times = [beside(theirs.appendMs, ours.appendMs), beside(theirs.verifyMs, ours.verifyMs)]
      row(`${name} ${theirs.version}`, ...times)
    }
  }
}
