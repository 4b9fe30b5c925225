// Builds a commit, and keeps a home that it wrote and its answers as that release's fixture.
// Usage: ./scripts/run release:record [COMMIT]

import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, relative, resolve } from 'node:path'
import { CHECKOUT } from '../rig/tarball.js'
import { Home } from '../support/context.js'
import { ask, FIXTURES } from './ask.js'
import { writeHome } from './home.js'
import { QUESTIONS } from './questions.js'

const git = (...args) => execFileSync('git', args, { cwd: CHECKOUT, maxBuffer: Infinity })

function build(commit, folder) {
  mkdirSync(folder)
  execFileSync('tar', ['-x', '-C', folder], { input: git('archive', commit) })
  // A target folder of its own: cargo would give two checkouts' libraries the same file name.
  const target = process.env.CARGO_TARGET_DIR ?? 'target/released'
  const env = { ...process.env, CARGO_TARGET_DIR: resolve(CHECKOUT, target) }
  execFileSync(process.execPath, ['scripts/build.js', '--debug'], {
    cwd: folder,
    env,
    stdio: 'inherit',
  })
}

const [revision = 'HEAD'] = process.argv.slice(2)
const commit = git('rev-parse', '--short=7', '--verify', `${revision}^{commit}`).toString().trim()
const fixture = join(FIXTURES, commit)
if (existsSync(fixture)) {
  console.error(`${commit} is recorded already, and a release's answers never change`)
  process.exit(2)
}

const scratch = mkdtempSync(join(tmpdir(), 'record-'))
try {
  const [folder, home] = [join(scratch, 'package'), new Home(join(scratch, 'home'))]
  build(commit, folder)
  await writeHome(folder, home)
  const answers = []
  for (const question of QUESTIONS) {
    answers.push(
      `${JSON.stringify({ ...question, ...(await ask(folder, home.path, question)) })}\n`,
    )
  }
  cpSync(home.path, join(fixture, 'home'), { recursive: true })
  writeFileSync(join(fixture, 'answers.jsonl'), answers.join(''))
  console.log(`recorded ${answers.length} answers in ${relative(CHECKOUT, fixture)}`)
} finally {
  rmSync(scratch, { recursive: true })
}
