// What must hold once the plugin is in the web profile, however it came there.

import assert from 'node:assert/strict'
import { bash } from '../rig/steps.js'
import { FAIL } from './project.js'

export const ROW = /- id: dsh-receipts\n\s+name: dsh-receipts\n/

export const plugin = (lab, ...args) => lab.run('dsh', ['plugin', '--profile', 'web', ...args])
export const dumpConfig = (lab) => lab.run('dsh', ['--profile', 'web', '--dump-config']).output()

/** Boots the web profile, fails a test in a new session and returns the session's id. */
export async function assertRecordsATurn(lab) {
  assert.match(await dumpConfig(lab), ROW)
  const web = await lab.web()
  const session = await web.createSession()
  await web.prompt(session, [bash(FAIL)])
  await web.turnEnded(session, 1)
  await web.stop()

  assert.deepEqual(
    lab.receipts().map(({ verificationSignals }) => verificationSignals),
    [[{ source: 'command', category: 'test', status: 'failed' }]],
  )
  assert.equal(JSON.parse(await lab.cli('verify', '--json').output()).status, 'intact')
  return session
}
