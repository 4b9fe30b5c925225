// A throwaway place to run the real DSH: its own home, a workspace and a scripted model.
// Nothing started here sees the user's DSH home, and every endpoint is on loopback.

import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { readLines, storedSessions, writeFiles } from './files.js'
import { cacheFolder, madeOnce } from './made.js'
import { ScriptedModel } from './model.js'
import { Program } from './program.js'
import { tarball } from './tarball.js'
import { WebHost } from './web.js'

/** @import { SpawnOptions } from 'node:child_process' */
/** @import { Step } from './model.js' */

/**
 * @typedef {object} LabOptions
 * @property {Record<string, string>} [files] the workspace's contents
 * @property {string} [workspace] the name of its folder
 * @property {Record<string, string>} [env] further variables for DSH
 */

const HOST_BIN = join(import.meta.dirname, 'host', 'node_modules', '.bin')
const COPY = { recursive: true, verbatimSymlinks: true }

export class Lab {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-lab-')))
  /** Also `~/.dsh`, since `HOME` is the lab's root. */
  home = join(this.root, '.dsh')
  receiptsPath = join(this.home, 'verification-receipts', 'v1', 'receipts.jsonl')
  ledgerPath = join(this.home, 'evidence-audit', 'evidence-receipts.jsonl')
  /** @type {Program[]} every run of a profile, in order */
  hosts = []
  /** @type {Program[]} */
  #started = []
  #profile = ''

  /**
   * @param {LabOptions} [options]
   * @returns {Promise<Lab>}
   */
  static async open(options = {}) {
    if (!existsSync(join(HOST_BIN, 'dsh'))) {
      throw new Error('the test host is not installed; run ./scripts/run host:install')
    }
    return new Lab(await ScriptedModel.start(), options)
  }

  /**
   * @param {ScriptedModel} model
   * @param {LabOptions} options
   */
  constructor(model, { files = {}, workspace = 'project', env }) {
    this.model = model
    this.workspace = join(this.root, workspace)
    this.env = {
      PATH: HOST_BIN + delimiter + process.env.PATH,
      HOME: this.root,
      TMPDIR: join(this.root, 'tmp'),
      DSH_HOME: this.home,
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'not-a-key',
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_SEARCH_BASE_URL: model.url,
      NODE_COMPILE_CACHE: join(cacheFolder(), 'bytecode'),
      pnpm_config_update_notifier: 'false',
      npm_config_update_notifier: 'false',
      ...env,
    }
    mkdirSync(this.env.TMPDIR)
    mkdirSync(this.workspace)
    writeFiles(this.workspace, files)
  }

  /**
   * Starts a program in the workspace, with the lab's environment.
   * @param {string} command
   * @param {string[]} args
   * @param {SpawnOptions} [options]
   * @returns {Program}
   */
  run(command, args, options) {
    const program = new Program(command, args, { cwd: this.workspace, env: this.env, ...options })
    this.#started.push(program)
    return program
  }

  /**
   * `dsh plugin --profile PROFILE add SOURCE`. Later calls work on that profile.
   * @param {'headless' | 'web'} profile
   * @param {string} [source] the packed tarball by default
   * @param {SpawnOptions} [options]
   */
  async add(profile, source, options) {
    this.#profile = profile
    const args = ['plugin', '--profile', profile, 'add', source ?? (await tarball())]
    await this.run('dsh', args, options).output()
  }

  /**
   * Takes a copy of a profile to which the tarball was added. Later calls work on that profile.
   * pnpm ties a profile to the home that made it, so a test that runs `dsh plugin` uses `add`.
   * @param {'headless' | 'web'} profile
   */
  async install(profile) {
    this.#profile = profile
    const installed = await madeOnce(profile, async (folder) => {
      await this.add(profile)
      cpSync(this.profileDir, folder, COPY)
      rmSync(this.profileDir, { recursive: true })
    })
    cpSync(installed, this.profileDir, COPY)
  }

  /** @returns {string} */
  get profileDir() {
    return join(this.home, 'profiles', this.#profile)
  }

  /**
   * Replaces the user's patch layer of the profile. A running DSH reloads it.
   * @param {object[]} rows
   */
  patch(rows) {
    writeFiles(this.profileDir, { 'cordis.patch.yml': JSON.stringify(rows) })
  }

  /**
   * Starts one headless turn in which the model plays `steps`.
   * @param {Step[]} steps
   * @param {string} [prompt]
   * @returns {Program}
   */
  headless(steps, prompt) {
    return this.#boot('headless', [this.model.script(steps, prompt)])
  }

  /**
   * @param {SpawnOptions} [options]
   * @returns {Promise<WebHost>}
   */
  async web(options) {
    const dsh = this.#boot('web', ['--no-open', '--host', '127.0.0.1', '--port', '0'], options)
    return new WebHost(this, dsh, await dsh.printed(/http:\/\/127\.0\.0\.1:\d+(?=\s)/))
  }

  /**
   * Starts the CLI that was installed into the profile.
   * @param {...string} args
   * @returns {Program}
   */
  cli(...args) {
    return this.run(join(this.profileDir, 'node_modules', '.bin', 'dsh-receipts'), args)
  }

  /** @returns {any[]} */
  receipts() {
    return readLines(this.receiptsPath)
  }

  /**
   * The ledger's records, or those of one kind.
   * @param {string} [kind]
   * @returns {any[]}
   */
  records(kind) {
    return readLines(this.ledgerPath).filter((record) => !kind || record.kind === kind)
  }

  /** @returns {import('./files.js').StoredSession[]} */
  sessions() {
    return storedSessions(this.home)
  }

  /** Ends what the lab started and deletes it, unless `KEEP_LABS` is set. */
  async close() {
    await Promise.allSettled(this.#started.map((program) => program.stop('SIGKILL')))
    this.model.close()
    if (process.env.KEEP_LABS) console.error(`kept ${this.root}`)
    else rmSync(this.root, { recursive: true, maxRetries: 5 })
    if (this.model.faults.length > 0) throw new AggregateError(this.model.faults, 'a step failed')
  }

  /**
   * @param {string} profile
   * @param {string[]} args
   * @param {SpawnOptions} [options]
   * @returns {Program}
   */
  #boot(profile, args, options) {
    const dsh = this.run('dsh', ['--profile', profile, ...args], options)
    this.hosts.push(dsh)
    return dsh
  }
}
