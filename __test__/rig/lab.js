// A throwaway place to run the real DSH: its own home, a workspace and a scripted model.
// Nothing started here sees the user's DSH home, and every endpoint is on loopback.

import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, delimiter, dirname, join } from 'node:path'
import { readLines, sessionLogs, storedSession, writeFiles } from './files.js'
import { MAIN_HOST, quietVariables, WHEEL_BIN } from './hosts.js'
import { cacheFolder, madeOnce } from './made.js'
import { ScriptedModel } from './model.js'
import { Program } from './program.js'
import { bubblewrapWrapper, HAS_SANDBOX, shellQuote } from './sandbox.js'
import { tarball } from './tarball.js'
import { WebHost } from './web.js'

/** @import { SpawnOptions } from 'node:child_process' */
/** @import { StoredSession } from './files.js' */
/** @import { Host } from './hosts.js' */
/** @import { Step } from './model.js' */

/**
 * @typedef {object} LabOptions
 * @property {Record<string, string>} [files] the workspace's contents
 * @property {string} [workspace] the name of its folder
 * @property {Record<string, string>} [env] further variables for DSH
 * @property {Host} [host]
 *
 * @typedef {'headless' | 'web' | 'sdk' | 'sdk-minimal'} Profile
 */

const GIT_CONFIG = '[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n'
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
  /** First on PATH, for `dsh` and `bwrap`. */
  #bin = join(this.root, 'bin')
  host = MAIN_HOST

  /**
   * @param {LabOptions} [options]
   * @returns {Promise<Lab>}
   */
  static async open(options = {}) {
    const { dsh, version, installer } = options.host ?? MAIN_HOST
    if (!existsSync(dsh)) {
      throw new Error(`DSH ${version} is not installed; run ./scripts/run ${installer}`)
    }
    return new Lab(await ScriptedModel.start(), options)
  }

  /**
   * @param {ScriptedModel} model
   * @param {LabOptions} options
   */
  constructor(model, { files = {}, workspace = 'project', env, host = MAIN_HOST }) {
    this.model = model
    this.workspace = join(this.root, workspace)
    const TMPDIR = join(this.root, 'tmp')
    this.env = {
      PATH: this.#bin + delimiter + process.env.PATH,
      HOME: this.root,
      TMPDIR,
      DSH_HOME: this.home,
      ...quietVariables(model),
      ...(HAS_SANDBOX ? {} : { DSH_PERMISSION_MODE: 'danger-full-access' }),
      NODE_COMPILE_CACHE: join(cacheFolder(), 'bytecode'),
      ...env,
    }
    for (const folder of [TMPDIR, this.workspace, this.#bin]) mkdirSync(folder)
    writeFiles(this.workspace, files)
    writeFiles(this.root, { '.gitconfig': GIT_CONFIG })
    const wrapper = bubblewrapWrapper({ HOME: this.root, TMPDIR })
    if (wrapper) this.#putOnPath('bwrap', wrapper)
    this.use(host)
  }

  /**
   * Makes `dsh` this release from now on, as an upgrade does. Its uploads are switched off in the
   * home's patch layer, which holds for every profile, however it is started.
   * @param {Host} host
   */
  use(host) {
    this.host = host
    this.#putOnPath('dsh', `exec ${shellQuote(host.dsh)} "$@"`)
    writeFiles(this.home, { 'cordis.patch.yml': JSON.stringify(host.quiet) })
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
   * @param {Profile} profile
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
   * @param {Profile} profile
   */
  async install(profile) {
    this.#profile = profile
    const installed = await madeOnce(`${profile}-${this.host.version}`, async (folder) => {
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
   * Turns on bundles that DSH ships but leaves off.
   * @param {string[]} names such as `@deepseek-ai/dsh-experimental-tool-worktree`
   */
  enableBundles(names) {
    const path = join(this.profileDir, 'package.json')
    const manifest = JSON.parse(readFileSync(path, 'utf8'))
    manifest.dsh.profile.bundles.push(...names)
    writeFileSync(path, JSON.stringify(manifest))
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
   * Starts a headless turn that continues a stored session.
   * @param {string} sessionId
   * @param {Step[]} steps
   * @returns {Program}
   */
  resume(sessionId, steps) {
    return this.#boot('headless', ['--session-id', sessionId, this.model.script(steps)])
  }

  /**
   * @param {SpawnOptions} [options]
   * @returns {Promise<WebHost>}
   */
  web(options) {
    const args = ['--no-open', '--host', '127.0.0.1', '--port', '0']
    const env = { ...this.env, ...this.host.webEnv }
    // It serves for as long as its tests take, and `close` ends it.
    return WebHost.connect(this, this.#boot('web', args, { env, timeout: 0, ...options }))
  }

  /**
   * Starts a Python program that plays turns of one session through the SDK, on the lab's profile.
   * @param {...Step[]} turns
   * @returns {Program}
   */
  sdk(...turns) {
    const prompts = turns.map((steps) => this.model.script(steps))
    const args = [join(import.meta.dirname, 'sdk.py'), this.#profile, ...prompts]
    const python = this.run(join(WHEEL_BIN, 'python'), args)
    this.hosts.push(python)
    return python
  }

  /**
   * Starts the CLI that was installed into the profile.
   * @param {...string} args
   * @returns {Program}
   */
  cli(...args) {
    return this.run(this.cliPath, args)
  }

  /** @returns {string} */
  get cliPath() {
    return join(this.profileDir, 'node_modules', '.bin', 'dsh-receipts')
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

  /** @returns {StoredSession[]} DSH's own logs, oldest session first */
  sessions() {
    return sessionLogs(this.home)
      .map(storedSession)
      .sort((a, b) => a.header.createdAt - b.header.createdAt)
  }

  /**
   * @param {string} id
   * @returns {StoredSession | undefined} the session's log, in the newest format that it has
   */
  session(id) {
    const path = sessionLogs(this.home)
      .sort()
      .findLast((log) => basename(dirname(log)) === id)
    return path === undefined ? undefined : storedSession(path)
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
   * @param {string} name
   * @param {string} script
   */
  #putOnPath(name, script) {
    writeFileSync(join(this.#bin, name), `#!/usr/bin/env bash\n${script}\n`, { mode: 0o755 })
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
