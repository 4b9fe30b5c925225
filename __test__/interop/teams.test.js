// The recipe of docs/teams.md, on the ledgers of three homes that real DSH has written.

import assert from 'node:assert/strict'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { it } from 'node:test'
import { FIX, openShop, TEST, thinking } from '../host/shop.js'
import { writeFiles } from '../rig/files.js'
import { bash, delegateAndWait } from '../rig/steps.js'
import { CHECKOUT } from '../rig/tarball.js'
import { blocks } from '../support/docs.js'

const SCRIPT = bash(`python3 -c "open('answer.mjs', 'a').write('// more')"`)
const PYTEST = (result) => bash(`echo 'def test(): assert ${result}' > test_a.py && pytest -q`)

/** The sessions of each home, each with its ending. */
const HOMES = {
  laptop: () => [
    ['passed', TEST, FIX, TEST],
    ['untested', FIX, TEST, SCRIPT],
    ['no edits', bash('cat answer.mjs')],
  ],
  desktop: (lab) => [
    ['failed', delegateAndWait(lab, thinking([bash('node --test 2>&1 | tail -40')]))],
    ['untested', SCRIPT, bash('node --check answer.mjs')],
    ['untested', FIX, bash('node --test > /dev/null || true')],
  ],
  'job-17': () => [
    ['passed', PYTEST('True')],
    ['failed', PYTEST('False')],
  ],
}
const EXPECTED = [
  'failed 2 25',
  'no edits 1 12.5',
  'passed 2 25',
  'untested 3 37.5',
  'node-test 2 4',
  'pytest 1 2',
  'node 0 1',
]

it('DuckDB and ClickHouse give the right shares and runners', async (t) => {
  const team = await openShop(t)
  for (const [name, sessions] of Object.entries(HOMES)) {
    const lab = await openShop(t)
    for (const [ending, ...steps] of sessions(lab)) {
      await lab.sh('git reset -q --hard; git clean -qfdx').output()
      await lab.headless(thinking(steps)).output()
      const gate = await lab.cli('log', '--final', '-n', '1', '--require', 'test').ended
      assert.equal(gate.exit, ending === 'passed' ? 0 : 1, gate.stdout)
    }
    await lab.sh(blocks('teams.md', 'Gather')[0], { name }).output()
    cpSync(join(lab.workspace, 'receipts'), join(team.workspace, 'receipts'), { recursive: true })
  }
  writeFiles(team.workspace, {
    'receipts/idle.turns.jsonl': '',
    'receipts/idle.sessions.jsonl': '',
  })
  for (const script of ['team.sql', 'fleet.sql']) {
    cpSync(join(CHECKOUT, 'examples', script), join(team.workspace, script))
  }
  for (const line of blocks('teams.md', 'Query')[0].match(/.+/g)) {
    const table = await team.sh(line).output()
    const rows = table.matchAll(/│ ([a-z -]+?) +│ +(\d+) │ +([\d.]+) │/g)
    const found = [...rows].map(([, name, one, other]) => `${name} ${one} ${Number(other)}`)
    assert.deepEqual(found, EXPECTED, table)
  }
})
