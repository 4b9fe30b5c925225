// Which files a watched check ran on, with each system's own file times, names and git.

import assert from 'node:assert/strict'
import { copyFileSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../rig/files.js'
import { BROKEN, FILES, IS_WINDOWS, Project } from './project.js'

const TEST = 'node --test'
const statuses = ({ checks }) => checks.map(({ status }) => status)

test('a pass holds for the commit of its files, and for no other', async (t) => {
  const project = new Project(t)
  const write = () => project.write({ '源 码/模块.mjs': '' })
  const summary = await project.turn([write, TEST])
  assert.deepEqual([statuses(summary), summary.flags], [['succeeded'], []])

  assert.match(project.cli(1, ['tested', 'HEAD']), /lacks 源 码\/模块\.mjs/)
  project.commit()
  assert.match(project.cli(0, ['tested', 'HEAD']), /1 passed/)
  project.commit(BROKEN)
  assert.match(project.cli(1, ['tested', 'HEAD']), /Src\/Answer\.mjs/)
  assert.deepEqual(statuses(await project.turn([TEST])), ['failed'])
  assert.match(project.cli(1, ['tested', 'HEAD']), /failed/)
})

test('an edit after the pass makes it stale', async (t) => {
  const project = new Project(t)
  const { flags } = await project.turn([TEST, "echo 'export default 41' > Src/Answer.mjs"])
  assert.deepEqual(flags, ['stale', 'unchecked-edits'])
})

test('a file that is put back with its old times does not get the pass of its edit', async (t) => {
  const project = new Project(t, { ...FILES, ...BROKEN })
  const copy = IS_WINDOWS ? 'Copy-Item' : 'cp -p'
  project.commit({
    'fix.mjs': `import { writeFileSync } from 'node:fs'
      writeFileSync('Src/Answer.mjs', ${JSON.stringify(FILES['Src/Answer.mjs'])})`,
  })
  const summary = await project.turn([
    `${copy} Src/Answer.mjs ../backup`,
    `node fix.mjs && ${TEST} && ${copy} ../backup Src/Answer.mjs`,
  ])

  assert.deepEqual(statuses(summary), ['succeeded'])
  assert.equal(project.git('status', '--porcelain'), '')
  assert.match(project.cli(1, ['tested', 'HEAD']), /untested/)
  assert.match(project.cli(1, ['tested']), /untested/)
})

test('line endings count as git stores them', async (t) => {
  const project = new Project(t)
  const file = join(project.root, 'Src', 'Answer.mjs')
  if (!IS_WINDOWS) project.git('config', 'core.autocrlf', 'true')
  rmSync(file)
  project.git('checkout', '--', '.')
  assert.match(readFileSync(file, 'utf8'), /\r\n/)
  await project.turn([() => project.write({ 'new.mjs': '// one\r\n// two\r\n' }), TEST])
  project.commit()
  project.cli(0, ['tested', 'HEAD'])

  // The system's config of Git for Windows decides where the repository's does not.
  writeFiles(project.folder, { system: '[core]\nautocrlf = false\n' })
  if (!IS_WINDOWS) project.git('config', '--unset', 'core.autocrlf')
  project.env.GIT_CONFIG_SYSTEM = join(project.folder, 'system')
  project.write({ 'other.mjs': '// three\r\n' })
  project.git('add', '--renormalize', '.')
  project.git('rm', '--cached', '--quiet', 'new.mjs')
  project.cli(0, ['run', '--', 'node', '--test'])
  project.commit()
  project.cli(0, ['tested', 'HEAD'])
})

// Each system's git says whether these are the same files: Linux none, Windows the first two, macOS all.
for (const [kind, from, to] of [
  ['a file in other case', 'Docs/Notes.mjs', 'Docs/NOTES.mjs'],
  ['a folder in other case', 'Docs', 'docs'],
  ['a name with separate accents', 'caf\u00e9.mjs', 'cafe\u0301.mjs'],
]) {
  test(`${kind} is the commit's exactly if git says so`, (t) => {
    const project = new Project(t, { ...FILES, 'Docs/Notes.mjs': '', 'caf\u00e9.mjs': '' })
    renameSync(join(project.root, from), join(project.root, 'between'))
    renameSync(join(project.root, 'between'), join(project.root, to))
    const isClean = project.git('status', '--porcelain') === ''
    t.diagnostic(isClean ? 'git takes it for the same' : 'git takes it for another')
    project.cli(0, ['run', '--', 'node', '--test'])
    project.cli(isClean ? 0 : 1, ['tested', 'HEAD'])

    project.write({
      [`${to}${to.endsWith('.mjs') ? '' : '/New.mjs'}`]: '// new\n',
      'u\u0308.mjs': '',
    })
    project.cli(0, ['run', '--', 'node', '--test'])
    project.commit()
    project.cli(0, ['tested', 'HEAD'])
  })
}

test('settings that came from another file system do not join two names', (t) => {
  const project = new Project(t, { ...FILES, 'Notes.mjs': '' })
  for (const key of ['core.ignoreCase', 'core.precomposeUnicode'])
    project.git('config', key, 'true')
  renameSync(join(project.root, 'Notes.mjs'), join(project.root, 'notes.mjs'))
  project.cli(0, ['run', '--', 'node', '--test'])
  project.cli(existsSync(join(project.root, 'Notes.mjs')) ? 0 : 1, ['tested', 'HEAD'])
})

test('each spelling of a folder is the same project', async (t) => {
  const project = new Project(t)
  const spellings = [project.root.replaceAll('\\', '/'), join(project.root, 'Src', '..')]
  const lowerCase = project.root.toLowerCase()
  if (existsSync(lowerCase)) spellings.push(lowerCase)
  if (IS_WINDOWS) spellings.push(project.root.toUpperCase(), `\\\\?\\${project.root}`)

  const run = (folder) => `cd '${folder}' && ${TEST}`
  const other = IS_WINDOWS ? project.root.replace(/^\w/, (it) => it.toLowerCase()) : spellings[1]
  const steps = [
    () => project.write(BROKEN),
    run(spellings[0]),
    () => project.write(FILES),
    run(other),
  ]
  const summary = await project.turn(steps)
  assert.deepEqual([statuses(summary), summary.flags], [['failed', 'succeeded'], []])
  assert.ok((await project.turn([TEST], spellings.at(IS_WINDOWS ? -3 : -1))).checks[0].filesHash)
  for (const spelling of spellings) {
    const text = project.cli(0, ['tested', '--project', spelling, 'HEAD'], { cwd: project.folder })
    assert.ok(!text.includes('\\\\?\\'), text)
  }
})

test('a path longer than 260 characters is read', async (t) => {
  const project = new Project(t)
  project.git('config', 'core.longpaths', 'true')
  const path = `${'a long name/'.repeat(25)}module.mjs`
  const { flags } = await project.turn([
    TEST,
    `node -e "fs.mkdirSync(path.dirname('${path}'), { recursive: true }); fs.writeFileSync('${path}', '1')"`,
  ])
  assert.deepEqual(flags, ['stale', 'unchecked-edits'])
})

test('a linked work tree has the passes of its repository', async (t) => {
  const project = new Project(t)
  const linked = join(project.folder, 'Linked 树')
  project.git('worktree', 'add', '--quiet', '--detach', linked)
  await project.turn([TEST], linked)
  project.cli(0, ['tested', 'HEAD'])
  copyFileSync(join(linked, 'answer.test.mjs'), join(linked, 'Src', 'Answer.mjs'))
  project.cli(1, ['tested'], { cwd: linked })
})
