// What a question costs after a heavy user's year, against a tenth of that and against `verify`.
//
// A session has 17 turns, each with 100 records and 3 checks. `witness` is timed without TLS, once
// after one session and once after half a year.

import { execFile, execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { zstdCompressSync } from 'node:zlib'
import { treeOf, Witness } from '../__test__/rig/witness.js'
import {
  BIN,
  bytesIn,
  inFolder,
  ledgerIn,
  mount,
  peakMiB,
  play,
  race,
  requireWhole,
  timed,
} from './measure.js'
import { atLeast, atMost, figure, heading, row } from './table.js'
import { Workload } from './workload.js'

/** @import { Scale } from './run.js' */

const SESSIONS = 1500
const TURNS_PER_SESSION = 17
/** They make 100 records a turn. */
const STEPS_PER_TURN = 16
const SESSION_INTERVAL_MS = (365 * 24 * 3600_000) / SESSIONS
const SESSIONS_PER_START = 10
const PASS = `${'.'.repeat(42)} [100%]\n42 passed in 0.31s\n`
/** The last steps of a turn, last first. */
const CHECKS = [
  ['python -m pytest -q', PASS],
  ['ruff check .', 'All checks passed!\n'],
  ['python -m pytest -q tests/test_price.py', PASS],
]

/** @param {Workload} workload */
function addTurn(workload) {
  workload.turn(() => {
    workload.event('user/message', { content: [{ type: 'text', text: workload.text(100) }] })
    for (let step = STEPS_PER_TURN; step > 0; step--) {
      const [command, output] = CHECKS[step - 1] ?? ['cat price.py', workload.text(300)]
      workload.event('step/start', { step })
      workload.event('assistant/message', { step, text: workload.text(200) })
      workload.bash(command, output)
      workload.event('step/end', { step })
    }
  })
}

/**
 * Writes the session as DSH does, with the time of its last event on the file.
 * @param {string} home
 * @param {import('./workload.js').Observation[]} observations
 */
function store(home, observations) {
  const events = observations.filter(([feed]) => feed === 'session/event').map((it) => it[2])
  const header = { type: 'session', ...observations[0][1].header, createdAt: events[0].time }
  const frames = [[header], events].map((rows) =>
    zstdCompressSync(rows.map((it) => `${JSON.stringify(it)}\n`).join('')),
  )
  const file = join(home, 'sessions', 'shop', header.id, 'session.jsonl.zstd')
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, Buffer.concat(frames))
  utimesSync(file, new Date(), new Date(events.at(-1).time))
}

/**
 * Records sessions up to now in one repository, each on other code. It takes a few more than
 * `least`, to leave the active file half full: every command reads all of that.
 * @param {string} home
 * @param {number} least
 * @param {number} segmentBytes
 * @returns {Promise<{ sessions: number, checkpoints: string[] }>} with a checkpoint for each session
 */
async function record(home, least, segmentBytes) {
  const [project, workload, now] = [join(home, 'shop'), new Workload(), Date.now()]
  execFileSync('git', ['init', '--quiet', project])
  let [count, plugin] = [least, await mount(home, { segmentBytes })]
  const checkpoints = []
  for (let number = 0; number < count; number++) {
    writeFileSync(join(project, 'price.py'), `TAX = ${number}\n`)
    // A check that begins in the same step of the file clock would vouch for no code.
    await sleep(15)
    workload.observations = []
    workload.beginSession(`s-${number}`, project, now - (count - number) * SESSION_INTERVAL_MS)
    for (let turn = 0; turn < TURNS_PER_SESSION; turn++) addTurn(workload)
    play(plugin, workload.observations)
    store(home, workload.observations)
    await plugin.caughtUp()
    checkpoints.push(readFileSync(`${ledgerIn(home)}.checkpoint`, 'utf8'))
    if (number === Math.max(0, least - 2 * SESSIONS_PER_START)) {
      const share = bytesIn(dirname(ledgerIn(home))) / (number + 1) / segmentBytes
      count = Math.round((Math.ceil(least * share - 0.5) + 0.5) / share)
    } else if (number % SESSIONS_PER_START === 0) {
      await plugin.dispose()
      plugin = await mount(home, { segmentBytes })
    }
  }
  await plugin.dispose()
  const commit = 'git add -A && git -c user.name=a -c user.email=a@example.com commit -qm Tax'
  execFileSync('sh', ['-c', commit], { cwd: project })
  return { sessions: count, checkpoints }
}

/**
 * A session in the middle of the history stands for any.
 * @param {string} home
 * @param {number} sessions
 * @returns {Record<string, string[]>}
 */
function questions(home, sessions) {
  const session = ['--session', `s-${sessions >> 1}`]
  return {
    'log -n 1': ['log', '-n', '1'],
    'log --session': ['log', ...session],
    'log --since 1d': ['log', '--since', '1d'],
    tested: ['tested', '--project', join(home, 'shop')],
    status: ['status'],
    checkpoint: ['checkpoint'],
    prove: ['prove', ...session, '--turn', '9'],
    'audit --session': ['audit', ...session],
    'scan --since 1d': ['scan', '--since', '1d'],
  }
}

/**
 * Times a whole process, which must answer without a finding or a warning.
 * @param {string} home
 * @param {string[]} args
 */
const ask = (home, args) => () =>
  timed(async () => {
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      [BIN, ...args, '--dsh-home', home],
      { maxBuffer: Infinity, encoding: 'buffer', env: { ...process.env, NO_PROXY: '127.0.0.1' } },
    )
    if (stdout.length === 0 || stderr.length > 0) throw new Error(`${args.join(' ')}: ${stderr}`)
  })

/** @type {(timing: { ms: number }) => string} */
const time = ({ ms }) => `${figure(ms)} ms`

/**
 * The witness is this process, on loopback.
 * @param {string} home
 * @param {string[]} checkpoints
 * @param {number} rounds
 */
async function proving(home, checkpoints, rounds) {
  const witness = await new Witness().start()
  const offer = ask(home, ['witness', witness.url, '--witness-key', witness.key])
  /** @type {(kept: string, held: string) => typeof offer} */
  const offerAfter = (kept, held) => () => {
    const file = `${ledgerIn(home)}.${witness.id.toString('hex')}.cosigned`
    writeFileSync(file, kept + witness.cosignature(kept))
    witness.held = treeOf(held)
    return offer()
  }
  const at = (/** @type {number} */ share) =>
    checkpoints[Math.floor(share * (checkpoints.length - 2))]
  const { log, ...others } = await race(rounds, {
    log: ask(home, ['log', '-n', '1']),
    '`attest`': ask(home, ['attest', '--project', join(home, 'shop')]),
    '`witness`, one session on': offerAfter(at(1), at(1)),
    '`witness`, half a year on and after a 409': offerAfter(at(0.4), at(0.5)),
  }).finally(() => witness.stop())
  heading('Proof for others', ['Command', 'A year', `Against \`log -n 1\`, ${time(log)}`])
  for (const [name, timing] of Object.entries(others)) {
    row(name, time(timing), atMost(timing.ms / log.ms, 2))
  }
}

/** @param {Scale} scale */
export function year({ rounds, part }) {
  const segmentBytes = Math.max(part(32 << 20), 2 << 20)
  return inFolder((small) =>
    inFolder(async (large) => {
      const few = await record(small, part(SESSIONS / 10), segmentBytes)
      const inTenth = questions(small, few.sessions)
      const { sessions, checkpoints } = await record(large, part(SESSIONS), segmentBytes)
      const [records, folder] = [await requireWhole(large), dirname(ledgerIn(large))]
      const bytes = bytesIn(folder)
      const first = await ask(large, ['checkpoint'])()
      const { verify, all, idle } = await race(Math.min(rounds, 3), {
        idle: ask(large, ['--version']),
        verify: ask(large, ['verify']),
        all: ask(large, ['log', '--json']),
      })

      const turns = sessions * TURNS_PER_SESSION
      const about = `${turns} turns, ${sessions} sessions, ${records} records, ${figure(bytes / 1e6)} MB`
      const columns = ['A tenth', 'A year', 'Against a tenth', `Against verify, ${time(verify)}`]
      heading(`A year: ${about}`, ['Command', ...columns])
      for (const [name, args] of Object.entries(questions(large, sessions))) {
        const { tenth, whole } = await race(rounds, {
          tenth: ask(small, inTenth[name]),
          whole: ask(large, args),
        })
        const ratios = [atMost(whole.ms / tenth.ms, 1.5), atLeast(verify.ms / whole.ms, 15)]
        row(`\`${name}\``, time(tenth), time(whole), ...ratios)
      }
      row('`--version`, which only starts Node', '', time(idle), '', figure(verify.ms / idle.ms))
      row('`log --json`', '', time(all), '', atLeast(verify.ms / all.ms, 3))
      row(
        'The first command, which makes the indexes',
        '',
        time(first),
        '',
        figure(verify.ms / first.ms),
      )

      heading('Memory and disk for that year', ['Measure', 'Figure'])
      const beyondIdle = peakMiB('log', '--json', '--dsh-home', large) - peakMiB('--version')
      row('`log --json`, MiB beyond idle', atMost(beyondIdle, 64))
      row('Indexes, % of the ledger', atMost((100 * (bytesIn(folder) - bytes)) / bytes, 10))
      const filled = [small, large].map((it) => figure(statSync(ledgerIn(it)).size / segmentBytes))
      row('The active file as a share of a segment, in the tenth and the year', filled.join(', '))

      await proving(large, checkpoints, rounds)
    }),
  )
}
