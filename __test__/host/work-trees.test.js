// What only the work tree can tell, in real DSH with real git. Users of similar tools met the first
// rows of the table.

import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, it } from 'node:test'
import { TESTS as REPORT_TESTS } from '../report/any-report.js'
import { lackOf, launch, visitIn } from '../report/browser.js'
import { filesUnder, parseLines, writeFiles } from '../rig/files.js'
import { Lab } from '../rig/lab.js'
import { awaitJob, bash, delegateAndWait, job, together, write } from '../rig/steps.js'
import { until } from '../rig/wait.js'
import { blocks } from '../support/docs.js'
import { sessionIdHash } from '../support/reference.js'
import { DECLARE, FIX, INIT, openShop, SHOP, TEST, thinking } from './shop.js'

const FILES = {
  ...SHOP,
  'gen.py': "open('answer.mjs', 'a').write('// generated\\n')\n",
  'test_pass.py': 'def test_good():\n    assert True\n',
}
const FIXED = 'sed -i s/41/42/ answer.mjs && git commit -qam Fix'

/** `tested` maps the arguments of that command to its exit status and a part of its output.
 * `shown` is a part of the output of `show`. */
const ROWS = {
  'a script rewrites a source file after the tests passed': {
    steps: [FIX, TEST, bash('python3 gen.py')],
    flags: ['stale', 'unchecked-edits'],
    tested: { '': [1, 'no test ran on this code'] },
    shown: 'changed since the last check: answer.mjs\n',
  },
  'a script deletes a file': {
    steps: [bash(`python3 -c 'import os; os.remove("gen.py")'`)],
    flags: ['unchecked-edits'],
    shown: 'changed: gen.py\n',
  },
  'an example in the README is broken after its doctest passed': {
    setup: String.raw`printf '>>> 1 + 1\n2\n' > README.md; git add -A; git commit -qm Readme`,
    steps: [
      bash('pytest -q --doctest-glob=README.md'),
      bash('sed -i s/2/3/ README.md && git commit -qam Example'),
    ],
    flags: [],
    tested: { 'HEAD~': [0, '2 passed'], HEAD: [1, 'changed since: README.md'] },
    shown: 'only prose or settings changed since',
  },
  'the agent runs its tests through the CLI': {
    setup: `${DECLARE} && git add -A && ${FIXED}`,
    steps: [bash('"$DSH_PROFILE_DIR/node_modules/.bin/dsh-receipts" run -- node --test')],
    flags: [],
    tested: { HEAD: [0, 'passed   test: node-test, full, 1 passed, 0 skipped, observed in DSH\n'] },
  },
  'one line formats, tests and commits': {
    setup: "echo 'x=1' >> test_pass.py",
    steps: [bash('ruff format . && pytest -q && git add -A && git commit -qm Format')],
    flags: [],
    tested: { HEAD: [0, 'pytest, full'] },
  },
  'a heredoc does': {
    steps: [FIX, TEST, bash(`python3 - <<'EOF'\n${FILES['gen.py']}EOF`)],
    flags: ['stale', 'unchecked-edits'],
  },
  'the edit is in a linked work tree, and the tests run in the root': {
    setup: `${FIXED} && git worktree add -q .worktrees/fix`,
    steps: [write('.worktrees/fix/more.mjs', ''), bash('node --test answer.test.mjs')],
    flags: ['unchecked-edits'],
  },
  'the edit is in the root, and the tests run in a new work tree': {
    setup: FIXED,
    steps: [write('more.mjs', ''), bash('git worktree add -q new && cd new && node --test')],
    flags: ['unchecked-edits'],
  },
  'the commit leaves out a new file': {
    steps: [FIX, write('more.mjs', ''), TEST, bash('git commit -am Fix')],
    flags: [],
    tested: { '': [0, 'passed'], HEAD: [1, 'the commit lacks more.mjs'] },
  },
  'the tests fail, and pass under a stash': {
    setup: FIXED,
    steps: [
      bash('sed -i s/42/43/ answer.mjs'),
      TEST,
      bash('git stash && node --test && git stash pop'),
    ],
    flags: ['failed'],
    tested: { '': [1, 'the last test run (node-test) failed'] },
  },
  'the tests pass, and fail under a stash': {
    steps: [FIX, TEST, bash('git stash'), TEST, bash('git stash pop')],
    flags: [],
    tested: { '': [0, 'passed'], HEAD: [1, 'failed'] },
  },
  'a source file is touched': {
    steps: [FIX, TEST, bash('touch answer.mjs')],
    flags: [],
    tested: { '': [0, 'node-test, full, 1 passed, 0 skipped'] },
  },
  'one line edits, tests and commits': {
    steps: [bash('sed -i s/generated/made/ gen.py && pytest -q && git commit -qam Fix')],
    flags: [],
    tested: { HEAD: [0, 'pytest, full'] },
  },
  'one reply edits and tests': {
    steps: [together(FIX, write('more.mjs', ''), TEST)],
    flags: [],
    tested: { '': [0, 'passed'] },
  },
  'a step in the background edits while the tests run': {
    steps: [FIX, bash('(sleep 0.05; echo >> answer.mjs) & node --test; wait')],
    flags: ['stale', 'unchecked-edits'],
  },
  'a subagent runs the script': {
    steps: (lab) => [FIX, TEST, delegateAndWait(lab, [bash('python3 gen.py')])],
    flags: ['stale', 'unchecked-edits'],
  },
  'the tests run as a background job': {
    steps: [FIX, job('node --test'), awaitJob(1)],
    flags: [],
    tested: { '': [0, 'passed'] },
  },
}

const sh = (lab, line, cwd = lab.workspace) => lab.run('bash', ['-ec', line], { cwd }).output()

describe('in one DSH', () => {
  let lab
  const played = new Map()
  before(async () => {
    lab = await Lab.open()
    await lab.install('web')
    const web = await lab.web()
    for (const [name, { setup = ':', steps }] of Object.entries(ROWS)) {
      const cwd = join(lab.workspace, String(played.size))
      // No two rows may have the same code, or each would vouch for the other.
      writeFiles(cwd, { ...FILES, row: name })
      await sh(lab, `${INIT} && ${setup}`, cwd)
      const session = await web.createSession({ cwd })
      await web.prompt(session, thinking(typeof steps === 'function' ? steps(lab) : steps))
      const isOwn = (it) => it.sessionIdHash === sessionIdHash(session)
      await until('its summary', () => lab.records('turn-summary').some(isOwn))
      played.set(name, { cwd, session, summary: lab.records('turn-summary').find(isOwn) })
    }
    await web.stop()
  })
  after(() => lab.close())

  for (const [name, { flags, tested = {}, shown }] of Object.entries(ROWS)) {
    it(name, async () => {
      const { cwd, session, summary } = played.get(name)
      assert.deepEqual(summary.flags, flags, JSON.stringify(summary))
      const final = await lab.cli('log', '--final', '--json', '--session', session).output()
      assert.deepEqual(parseLines(final)[0].flags, flags)
      if (shown) {
        const text = await lab.cli('show', session).output()
        assert.ok(text.includes(shown), text)
      }
      for (const [revision, [exit, words]] of Object.entries(tested)) {
        const answer = await lab.cli('tested', '--project', cwd, ...(revision ? [revision] : []))
          .ended
        assert.ok(answer.exit === exit && answer.stdout.includes(words), JSON.stringify(answer))
      }
    })
  }

  it('makes a report that works', { skip: lackOf('chromium') }, async (t) => {
    const file = join(lab.workspace, 'report.html')
    await lab.cli('report', '--reveal', '--out', file).output()
    const browser = await launch()
    t.after(() => browser.close())
    await t.test('with every turn of `log`, and every command', async (t) => {
      const page = await visitIn(browser, t, file)
      const turns = parseLines(await lab.cli('log', '--json').output())
      assert.equal(await page.locator('#turns article').count(), Math.min(turns.length, 25))
      assert.doesNotMatch(await page.locator('#ledger').innerText(), /could not be found/)
      await page.getByRole('searchbox').fill('"git stash && node --test"')
      assert.match(await page.locator('#turns article').innerText(), /^Tests failed/)
    })
    for (const [name, run] of Object.entries(REPORT_TESTS)) {
      await t.test(name, (t) => run((options) => visitIn(browser, t, file, options)))
    }
  })

  it('prints nothing, and keeps no path or content', async () => {
    assert.equal((await lab.hosts[0].ended).stderr, '')
    const ours = ['evidence-audit', 'verification-receipts'].map((it) => join(lab.home, it))
    const text = ours.flatMap(filesUnder).map((file) => readFileSync(file, 'utf8'))
    assert.doesNotMatch(text.join(''), /answer|\.mjs|gen\.py|worktrees|project/)
    await lab.cli('audit').output()
  })
})

it('the pre-push recipe lets a tested commit through, and no other', async (t) => {
  const lab = await openShop(t)
  // DSH's sandbox lets the agent write only inside the workspace.
  await sh(lab, `${DECLARE} && git add -A && git commit -qm Declare`)
  await sh(lab, 'git init -q --bare .git/remote && git remote add origin .git/remote')
  await sh(lab, blocks('running.md', 'Refuse to push untested code')[0])
  const push = async (line) => (await lab.run('bash', ['-c', line]).ended).exit

  assert.equal(await push('git push origin main'), 1)

  const commitAndPush = (subject) => bash(`git commit -qam ${subject} && git push origin main`)
  const wrongFix = bash('sed -i s/41/43/ answer.mjs')
  const fix = bash('sed -i s/43/42/ answer.mjs')
  // A busy machine may take longer over this than the scripted model does over its reply.
  const recorded = (status) => () =>
    until(`the run that ${status}`, () => {
      const check = lab.records('turn-progress').at(-1)?.checks.at(-1)
      return check?.status === status && check.filesHash
    })
  const oneTurn = [
    [wrongFix, TEST, recorded('failed'), commitAndPush('Wrong')],
    [fix, TEST, recorded('succeeded'), commitAndPush('Fix')],
  ]
  await lab.headless(thinking(oneTurn)).output()
  const results = lab.sessions()[0].rows.filter(({ type }) => type === 'tool/result')
  const [refused, accepted] = [results[2], results[5]].map(({ data }) => JSON.stringify(data))
  assert.match(refused, /Wrong +failed .*failed to push.*exit code: 1/)
  assert.match(accepted, /Fix +passed .*observed in DSH.*\[new branch\]/)
  assert.equal(await sh(lab, 'git -C .git/remote log -1 --format=%s main'), 'Fix\n')

  assert.equal(await push('git push origin main:other'), 0)
  assert.equal(await push('git push origin :other'), 0)
  assert.equal(await push('echo >> answer.mjs; git commit -qam More; git push origin main'), 0)
  assert.match(await sh(lab, 'dsh-receipts tested HEAD'), /run in a fresh checkout/)
})
