// Adding the plugin to the web profile from a tarball or a checkout, and removing it.

import assert from 'node:assert/strict'
import { appendFileSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { unpack } from '../package/unpacked.js'
import { Program } from '../rig/program.js'
import { bash } from '../rig/steps.js'
import { CHECKOUT } from '../rig/tarball.js'
import { assertRecordsATurn, dumpConfig, plugin, ROW } from './installed.js'
import { FAIL, openLab, PASS } from './project.js'

test('from the tarball', async (t) => {
  const lab = await openLab(t)
  await lab.add('web')
  const session = await assertRecordsATurn(lab)

  await t.test('dsh plugin exec runs the CLI and passes on its exit code', async () => {
    const exec = (...args) => plugin(lab, 'exec', 'dsh-receipts', ...args)
    assert.equal(JSON.parse(await exec('verify', '--json').output()).status, 'intact')
    assert.equal((await exec('log', '--fail-on', 'failed').ended).exit, 1)
  })

  await t.test("under dsh plugin exec no path leads into the profile's folder", async () => {
    const exec = (...args) => plugin(lab, 'exec', 'dsh-receipts', ...args)
    for (const args of [['report', '--out', 'report.html'], ['tested']]) {
      const { exit, stderr } = await exec(...args).ended
      assert.equal(exit, 2)
      assert.match(stderr, /does not pass on your working directory/)
    }
    await exec('report', '--out', './report.html').output()
    const hasReport = (folder) => existsSync(join(folder, 'report.html'))
    assert.deepEqual([lab.workspace, lab.profileDir].map(hasReport), [true, false])
    assert.match(await exec('log', '--project', '.').output(), /turn 1/)
  })

  await t.test('after remove, DSH boots and the recorded session goes on', async () => {
    await plugin(lab, 'remove', 'dsh-receipts').output()
    assert.doesNotMatch(await dumpConfig(lab), ROW)
    const ledger = readFileSync(lab.ledgerPath, 'utf8')

    const web = await lab.web()
    await web.prompt(session, [bash(PASS)])
    await web.turnEnded(session, 2)
    await web.stop()

    assert.ok(JSON.stringify(lab.model.requests.at(-1)).includes(FAIL))
    const ends = lab.sessions()[0].rows.filter(({ type }) => type === 'turn/end')
    assert.equal(ends[1].data.reason.kind, 'completed')
    assert.equal(readFileSync(lab.ledgerPath, 'utf8'), ledger)
  })
})

test('scripts/add.js replaces an earlier build of the same version', async (t) => {
  const lab = await openLab(t)
  const folder = await unpack(t)
  // Nothing here loads the addon, and packing it twice would take most of the time.
  rmSync(join(folder, 'native'), { recursive: true })
  cpSync(join(CHECKOUT, 'scripts'), join(folder, 'scripts'), { recursive: true })
  const installed = join(lab.home, 'profiles', 'web', 'node_modules', 'dsh-receipts', 'index.js')

  for (const build of ['// first build\n', '// second build\n']) {
    appendFileSync(join(folder, 'index.js'), build)
    const pack = ['pack', '--config.ignore-scripts=true', '--pack-destination', 'dist']
    await new Program('pnpm', pack, { cwd: folder }).output()
    await lab.run('node', [join(folder, 'scripts', 'add.js')]).output()
    assert.ok(readFileSync(installed, 'utf8').endsWith(build))
    assert.match(await dumpConfig(lab), ROW)
  }
})

test('from the path of a checkout', async (t) => {
  const lab = await openLab(t)
  await lab.add('web', CHECKOUT)
  await assertRecordsATurn(lab)
})
