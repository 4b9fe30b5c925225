// Prints by how many bytes this process grows for each session that has had one turn.
// Usage: node --expose-gc bench/idle-sessions.js COUNT

import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { inFolder, mount, play, requireWhole } from './measure.js'
import { Workload } from './workload.js'

const count = Number(process.argv[2])
/** The writer catches up after so many, so that its queue is not what is measured. */
const PORTION = 100

await inFolder(async (home) => {
  const subject = await mount(home)
  const workload = new Workload()

  /** @returns {Promise<number>} the resident size after `count` more sessions */
  async function addSessions() {
    for (let made = 1; made <= count; made++) {
      workload.beginSession(`session-${randomUUID()}`)
      workload.turn(() => workload.bash('pytest', '=== 1 passed in 0.01s ===\n'))
      play(subject, workload.observations.splice(0))
      if (made % PORTION === 0) await subject.caughtUp()
    }
    await sleep(200)
    globalThis.gc?.()
    return process.memoryUsage.rss()
  }

  // The first round also grows the heaps and buffers that do not depend on the sessions.
  const before = await addSessions()
  console.log(((await addSessions()) - before) / count)
  await subject.dispose()
  await requireWhole(home)
})
