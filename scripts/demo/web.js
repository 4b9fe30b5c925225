// Plays the story's first turns in one session of the web profile, and leaves that running for a browser.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { shellQuote } from '../../__test__/rig/sandbox.js'
import { turns } from './story.js'

/** @param {import('../../__test__/rig/lab.js').Lab} lab */
export async function inBrowser(lab) {
  const web = await lab.web()
  const { workspace } = await web.call('workspace/create', { path: lab.workspace })
  const { sessionId } = await web.call('session/create', { workspaceId: workspace.workspaceId })
  for (const [index, { prompt, steps }] of turns.entries()) {
    await web.prompt(sessionId, steps, prompt)
    await web.turnEnded(sessionId, index + 1)
  }
  const stopped = ['SIGINT', 'SIGTERM'].map((signal) => once(process, signal))
  console.log(`# DSH runs at ${web.loginUrl} until you press Ctrl-C.`)
  console.log(`# Choose "${turns[0].prompt}" in its sidebar, and open the line under a reply.`)
  console.log('# Then open the status beside the title, and watch it follow this command:')
  const [home, project] = [lab.home, lab.workspace].map(shellQuote)
  console.log(`${shellQuote(lab.cliPath)} tested --run --dsh-home ${home} --project ${project}`)
  if (process.stdout.isTTY) {
    const opener = process.platform === 'darwin' ? 'open' : 'xdg-open'
    // Without one, the address above will do.
    spawn(opener, [web.loginUrl], { stdio: 'ignore', detached: true })
      .on('error', () => {})
      .unref()
  }
  await Promise.race([...stopped, web.dsh.ended])
}
