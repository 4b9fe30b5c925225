// The guide and the README, followed from top to bottom in a new home with the real DSH.

import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import manifest from '../../package.json' with { type: 'json' }
import * as story from '../../scripts/demo/story.js'
import { CHECKOUT } from '../rig/tarball.js'
import { until } from '../rig/wait.js'
import { openLab } from './project.js'
import { INIT, thinking } from './shop.js'

/** A page's quoted prompts and commands in order, each `$` command with the output shown under it. */
function stepsOf(page) {
  const text = readFileSync(join(CHECKOUT, page), 'utf8')
  const parts = text.matchAll(/^> (?<prompt>[^\n]+)|^```(?<language>\w*)\n(?<code>.*?)^```$/gms)
  return [...parts].flatMap(({ groups: { prompt, language, code } }) => {
    if (prompt) return { prompt }
    if (language === 'sh') return code.match(/.+/g).map((command) => ({ command }))
    if (language !== 'console') return []
    const commands = code.matchAll(/^\$ (?<command>.+)\n(?<shown>(?:(?!\$ ).*\n)*)/gm)
    return [...commands].map(({ groups }) => groups)
  })
}

/** Matches output as the page shows it, with any times and ids. A line `…` stands for any lines. */
function patternOf(shown) {
  const pattern = shown
    .replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
    .replace(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/g, '[\\d :-]{19}')
    .replace(/\b[\da-f]{7,}\b/g, (id) => `[\\da-f]{${id.length}}`)
    .replace(/^…\n/gm, '(.*\n)*')
  return new RegExp(`^${pattern}$`)
}

test('each command of the guide and the README does what the page says', async (t) => {
  const lab = await openLab(t, { files: story.files, workspace: 'shop' })
  const sh = (script) => lab.run('bash', ['-ec', script])
  await lab.install('web')
  await sh(`${INIT}; git switch -qc fix`).output()
  await sh('git init -q --bare ../origin; git remote add origin ../origin').output()
  const web = await lab.web()
  const session = await web.createSession()

  let turns = 0
  for (const { prompt, command, shown } of ['docs/guide.md', 'README.md'].flatMap(stepsOf)) {
    if (prompt) {
      const { steps } = [...story.turns, story.lastTurn].find((turn) => turn.prompt === prompt)
      await web.prompt(session, thinking(steps), prompt)
      await web.turnEnded(session, ++turns)
      await until('the summary of the turn', () => lab.records('turn-summary').length === turns)
    } else if (command.startsWith('./scripts/run ')) {
      // These scripts build for release or run this very test. The lab has installed their tarball.
      assert.ok(command.split(/ +/)[1] in manifest.scripts, command)
    } else if (command.startsWith('export PATH=')) {
      lab.env.PATH = await sh(`${command}\nprintf %s "$PATH"`).output()
    } else {
      const { exit, stdout, stderr } = await sh(command).ended
      const seen = `$ ${command}\n${stdout}${stderr}(exit ${exit})`
      assert.ok(shown ? patternOf(shown).test(stdout) : exit === 0, seen)
    }
  }

  const pushed = await sh('git -C ../origin log --format=%s fix').output()
  assert.match(pushed, /^Release 1.0.1\nFix the total\n/)
})
