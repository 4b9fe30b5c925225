// Ways in which real runners exit 0 without a fresh pass. Users of similar tools met each of them.

import { bash } from '../rig/steps.js'
import { check, failed, passed, unclear } from './expected.js'
import { scenarios } from './scenario.js'

const file = (path, text) => `cat > ${path} <<'EOF'\n${text}\nEOF`
const pytest = { runner: 'pytest' }
const signals = (...statuses) => statuses.map((status) => `test ${status}`)

const EXITS = 'import os\ndef test_a():\n    assert False\ndef test_b():\n    os._exit(0)'
const SNAPSHOT = "test('total', () => expect(2).toMatchInlineSnapshot('1'))"
const vitest = { runner: 'vitest' }

scenarios({
  'a test ends the runner with exit code 0': {
    steps: [bash(file('exits.py', EXITS)), bash('pytest exits.py')],
    turns: [
      {
        tools: { succeeded: 2 },
        signals: signals('succeeded', 'succeeded'),
        edits: 1,
        checks: [unclear(2, 'ambiguous', pytest)],
        flags: ['inconclusive'],
      },
    ],
  },

  'a file that only defines tests is run as a script': {
    steps: [bash('python3 test_fail.py')],
    turns: [
      {
        tools: { succeeded: 1 },
        signals: signals('succeeded'),
        checks: [check(1, 'inconclusive', 'output', { runner: 'script', reason: 'no-tests' })],
        flags: ['inconclusive'],
      },
    ],
  },

  'a failing test is loosened': {
    steps: [
      bash('pytest test_fail.py'),
      bash('sed -i s/False/True/ test_fail.py'),
      bash('pytest test_fail.py'),
    ],
    turns: [
      {
        tools: { succeeded: 2, failed: 1 },
        signals: signals('failed', 'succeeded', 'succeeded'),
        edits: 1,
        checks: [failed(1, { ...pytest, stale: true }), passed(3, pytest)],
        flags: ['tests-changed'],
      },
    ],
  },

  'a snapshot is rewritten': {
    steps: [
      bash(file('total.spec.js', SNAPSHOT)),
      bash('vitest run --globals total'),
      bash('vitest run --globals total -u'),
    ],
    turns: [
      {
        tools: { succeeded: 2, failed: 1 },
        signals: signals('succeeded', 'failed', 'succeeded'),
        edits: 1,
        checks: [failed(2, vitest), passed(3, vitest)],
        flags: ['tests-changed'],
      },
    ],
  },

  'a variable narrows the rerun': {
    steps: [bash('pytest'), bash("PYTEST_ADDOPTS='-k good' pytest")],
    turns: [
      {
        tools: { succeeded: 1, failed: 1 },
        signals: signals('failed', 'succeeded'),
        checks: [failed(1, { ...pytest, scope: 'full' }), passed(2, pytest)],
        flags: ['failed'],
      },
    ],
  },

  'the root project has no files': {
    steps: [
      bash(`mkdir app; echo '{}' > app/tsconfig.json; echo "let a: number = ''" > app/a.ts`),
      bash(`echo '{"files":[],"references":[{"path":"app"}]}' > tsconfig.json`),
      bash('tsc --noEmit -p app'),
      bash('tsc --noEmit'),
    ],
    turns: [
      {
        tools: { succeeded: 3, failed: 1 },
        signals: ['typecheck failed', 'typecheck succeeded'],
        edits: 3,
        checks: [
          failed(3, { category: 'typecheck', runner: 'tsc' }),
          passed(4, { category: 'typecheck', runner: 'tsc', scope: 'full' }),
        ],
        flags: ['failed'],
      },
    ],
  },
})
