// DSH's own build for Windows installs the tarball, and plays a turn with its PowerShell tool.
// DSH_FOR_WINDOWS names the program in DSH's wheel, and TARBALL the packed plugin.

import assert from 'node:assert/strict'
import { join, resolve } from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../rig/files.js'
import { MAIN_HOST, quietVariables } from '../rig/hosts.js'
import { ScriptedModel } from '../rig/model.js'
import { Program } from '../rig/program.js'
import { call, edit, read } from '../rig/steps.js'
import { BROKEN, FILES, Project } from './project.js'

const { DSH_FOR_WINDOWS, TARBALL } = process.env
const skip = !DSH_FOR_WINDOWS && 'it needs the Windows build of DSH'

const pwsh = (command) => call('pwsh', { command, description: 'Run a command' })

test('a turn of DSH for Windows is recorded', { skip }, async (t) => {
  const project = new Project(t, { ...FILES, ...BROKEN })
  const model = await ScriptedModel.start()
  t.after(() => model.close())
  writeFiles(project.home.path, { 'cordis.patch.yml': JSON.stringify(MAIN_HOST.quiet) })
  // Under Wine, DSH's sandbox cannot set a folder's ACL, and then runs no command.
  const env = {
    ...project.env,
    ...quietVariables(model),
    DSH_PERMISSION_MODE: 'danger-full-access',
  }
  const dsh = (...args) =>
    new Program(DSH_FOR_WINDOWS, args, { cwd: project.root, env, windowsHide: true }).output()

  await dsh('plugin', '--profile', 'headless', 'add', resolve(TARBALL))
  const answer = join(project.root, 'Src', 'Answer.mjs')
  const prompt = model.script([
    pwsh('node --test 2>&1 | Select-Object -Last 40'),
    read(answer),
    edit(answer, '41', '42'),
    pwsh('node --test'),
  ])
  await dsh('--profile', 'headless', prompt)

  const [summary] = project.summaries()
  const statuses = summary.checks.map(({ status }) => status)
  assert.deepEqual([statuses, summary.flags], [['failed', 'succeeded'], []])
  project.commit()
  assert.match(project.cli(0, ['tested', 'HEAD']), /observed in DSH/)
  assert.match(project.cli(0, ['show']), /Src\/Answer\.mjs/)
  assert.match(project.cli(0, ['log', '--project', project.root.toLowerCase()]), /项目 App/)
  for (const command of ['verify', 'audit', 'scan', 'status']) project.cli(0, [command])
})
