// What a program may ask of a release, as lines of bash that run in a copy of its recorded home.
// `library EXPRESSION` prints the value of a call to the npm exports; see library.js.
// `$WITNESS_URL` and `$WITNESS_KEY` are those of a new witness.
//
// A question is a line, or a line and the JSON fields whose values differ from run to run. Every
// command and flag needs one. Ask only what has one right answer, since that answer is kept.

const KEY = '"$(cat kept/public.key)"'
/** What `log` shows for the session `keyed`. */
const DIGITS = '3fa25491'
const LEDGER = 'evidence-audit/evidence-receipts.jsonl'
const RECEIPTS = 'verification-receipts/v1/receipts.jsonl'
const PINS = `--key ${KEY} --checkpoint kept/checkpoint --anchor-dir anchors`
const PLACES = `--dsh-home . --ledger ${LEDGER} --secret evidence-keys/secret`
const DAMAGE = `echo '{}' >> ${LEDGER};`

/** The code that the session `tested` ran on. */
export const COMMIT = `git init -q app; : > app/a.c; git -C app add -A
  git -C app -c user.name=a -c user.email=a@example.com commit -qm First;`

/** The same, and then a commit with a project file whose one check passes. */
const DECLARED = `${COMMIT} echo 'checks: [{ command: test -f a.c, categories: [test] }]' > app/.dsh-receipts.yml
  git -C app add -A; git -C app -c user.name=a -c user.email=a@example.com commit -qm Second;`
/** The fields of a run that has just been made. */
const OF_A_RUN =
  `commit sessionIdHash endedAt startedAt finishedAt recordHash rootHash invocationHash
  rerunHash suiteHash commandHash covers checkedOutAt`.split(/\s+/)

const VERIFY_ATTESTATION = `dsh-receipts verify-attestation --json kept/attestation.json --key ${KEY}`

const LISTINGS = [
  '',
  '--final',
  '--flagged --project shop',
  '-n 1 --session keyed',
  '--since 2999-01-01',
  '--since yesterday --session absent',
  '--since today --session absent',
  `--session keyed --fail-on 'Failed, STALE' --require ' Test'`,
  '--session keyed --fail-on failed,cut-off',
  '--session keyed --final --fail-on any --require test',
  '--session plain --final --require test,lint',
  '--session absent --require test',
  '--session keyed --final --require test --full',
  '--session keyed --require test --partial',
]

const EVERY_CONFIG_KEY = `{
  receipts: { enabled: true, outputPath: inHome('moved/rows.jsonl') },
  evidence: { enabled: true, outputPath: inHome('moved/ledger.jsonl'), hashing: 'plain',
    chunks: 'each', secretPath: inHome('moved/secret'), anchorDir: inHome('moved/anchors'),
    segmentBytes: 1000000 },
  checks: [{ command: 'make ci', categories: ['lint', 'test'] }],
  workspace: { enabled: false },
  web: { enabled: false },
}`

export const QUESTIONS = [
  ...LISTINGS.map((options) => `dsh-receipts log --json ${options}`.trim()),
  ...LISTINGS.map((options) => `dsh-receipts scan --json ${options}`.trim()),
  `dsh-receipts log --json -n 1 ${PINS} ${PLACES}`,
  'dsh-receipts log --json --fail-on no-such-flag',
  `${DAMAGE} dsh-receipts log --json --follow`,
  'dsh-receipts scan --json sessions/project/plain',
  'dsh-receipts scan --json --profile absent',

  `dsh-receipts show --json ${PINS}`,
  'dsh-receipts show --json keyed --turn 1',

  `${COMMIT} dsh-receipts tested --json --project app ${PINS}`,
  `${COMMIT} dsh-receipts tested --json --project app --partial`,
  [`${COMMIT} dsh-receipts tested --json --project app --require test,lint --full HEAD`, 'commit'],
  `${COMMIT} dsh-receipts tested --markdown --project app HEAD > table.md`,
  [`${COMMIT} dsh-receipts attest --json --project app --full ${PINS} HEAD`, 'payload', 'sig'],
  `${COMMIT} dsh-receipts attest --json --project app --require test,lint --partial`,
  `${COMMIT} dsh-receipts attest --markdown --project app > comment.md`,
  `${VERIFY_ATTESTATION} --commit $(cat kept/commit) --require test --full --fail-on any`,
  `${VERIFY_ATTESTATION} --commit ${'0'.repeat(40)} --partial`,
  `${VERIFY_ATTESTATION} --tree ${'0'.repeat(40)} --clean`,
  `${COMMIT} dsh-receipts attest --json --project app --clean`,
  [`${DECLARED} dsh-receipts tested --json --project app --run --clean HEAD`, ...OF_A_RUN],
  [`${DECLARED} dsh-receipts run --json --project app --commit HEAD`, ...OF_A_RUN],
  [`${COMMIT} dsh-receipts run --json --project app --as lint -- sh -c 'exit 3'`, ...OF_A_RUN],

  `dsh-receipts report --json --out report.html ${PINS}`,
  'dsh-receipts report --json --out report.html --reveal --session keyed --project shop --since 2026-01-01',
  `dsh-receipts explain --json 'cd app && npx tsc --noEmit && npm test 2>&1 | tail -20'`,
  `dsh-receipts explain --json --shell pwsh 'pytest; exit 0'`,

  'dsh-receipts verify --json',
  `dsh-receipts verify --json ${PINS}`,
  'dsh-receipts verify --json --key kept/public.key',
  'dsh-receipts verify --json --witness-key kept/witness.pub',
  `rm -r evidence-keys; dsh-receipts verify --json ${LEDGER}`,
  `dsh-receipts verify --json ${RECEIPTS}`,
  `dsh-receipts verify --json --chain-only ${LEDGER}`,
  'dsh-receipts verify --json absent.jsonl',
  `${DAMAGE} dsh-receipts verify --json`,
  `printf '{' >> ${LEDGER}; dsh-receipts verify --json`,

  `dsh-receipts audit --json ${PINS}`,
  'rm -r evidence-keys; dsh-receipts audit --json --session keyed --session-key "$(cat kept/session.key)"',
  'rm -r evidence-keys; dsh-receipts audit --json --session keyed --session-key kept/session.key',
  `sed 's/1 failed/1 passed/' sessions/project/keyed/session.jsonl > changed.jsonl; dsh-receipts audit --json changed.jsonl`,

  [`dsh-receipts status --json --receipts ${RECEIPTS} ${PINS}`, 'version'],
  `dsh-receipts checkpoint --json ${PINS}`,
  [
    `dsh-receipts witness --json $WITNESS_URL --witness-key $WITNESS_KEY --timeout 60 ${PINS}`,
    'witnessKey',
    'cosignedAt',
    'file',
    'checkpoint',
  ],
  'dsh-receipts key --json',
  'dsh-receipts key --json --pem',
  'dsh-receipts key --json --session keyed',
  `dsh-receipts key --json --session ${DIGITS}`,
  `dsh-receipts audit --json --session ${DIGITS}`,
  `dsh-receipts prove --json --session ${DIGITS} --turn 2`,
  'dsh-receipts prove --json --session keyed --turn 2',
  'dsh-receipts prove --json --sequence 60',
  'dsh-receipts prove --json --sequence 0',
  `dsh-receipts verify-proof --json kept/proof --key ${KEY}`,
  'dsh-receipts verify-proof --json kept/proof --key kept/public.key',
  `sed 's/^index /index 1/' kept/proof > changed; dsh-receipts verify-proof --json changed --key ${KEY}`,

  `dsh-receipts backup --json copy ${PINS} && dsh-receipts verify --json --dsh-home copy`,
  'dsh-receipts backup --json copy --without-secret',
  'dsh-receipts backup --json kept',
  'dsh-receipts repair --json --anchor-dir anchors',
  ['dsh-receipts repair --json --force', 'folder', 'logId', 'key'],
  [`dsh-receipts repair --json --replaces ${'0'.repeat(32)}`, 'folder', 'logId', 'key'],
  'dsh-receipts prune --json --before 2999-01-01',

  'library "Object.fromEntries(Object.entries(plugin).map(([name, it]) => [name, typeof it]))"',
  'library "plugin.name"',
  `library "plugin.canonicalJson({ b: [1e21, 'é'], a: null })"`,
  'library "plugin.hashObservedValue({ turn: 1 })"',
  `library "plugin.analyzeCommand('ruff check . && pytest | tail')"`,
  `library "plugin.analyzeCommand('npm test', 'pwsh')"`,
  `library "plugin.analyzeCommand('./gate', 'bash', [{ command: 'gate', categories: ['lint'] }])"`,
  `library "((session) => plugin.createReceipt(session, session.events.at(-1)))(stored('keyed'))"`,
  `library "plugin.verifyLedger('${LEDGER}', { key: '$(cat kept/public.key)', dshHome: '.',
    checkpoint: 'kept/checkpoint', anchorDir: 'anchors', secret: 'evidence-keys/secret' })"`,
  `library "plugin.verifyLedger('${LEDGER}', { chainOnly: true })"`,
  `library "filesWrittenWith(${EVERY_CONFIG_KEY})"`,
].map((question) => {
  const [line, ...varying] = [question].flat()
  return { line, varying }
})
