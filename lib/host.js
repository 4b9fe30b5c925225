// The parts of DSH that the plugin uses, and what it asks the host at start-up.

import { isSea } from 'node:sea'
import { fileURLToPath } from 'node:url'

/**
 * @typedef {import('../index.js').SessionEvent & { data: any }} SessionEvent
 *
 * @typedef {object} Session
 * @property {string} id
 * @property {Record<string, unknown>} [header]
 * @property {readonly SessionEvent[]} [events] up to DSH 0.1.1; each read may copy the whole list
 * @property {() => readonly SessionEvent[]} [snapshotEvents] from DSH 0.1.2
 *
 * @typedef {object} ToolExecution
 * @property {string} name
 * @property {string} callId
 * @property {string} [rootCallId]
 * @property {unknown} arguments
 * @property {symbol} [parent]
 * @property {{ session?: Session }} [agent]
 *
 * @typedef {{ isError: boolean, value?: any }} ToolResult
 *
 * @typedef {object} Jobs
 * @property {(id: string, sessionId: string) => { status: string }} get
 * @property {(id: string, offset: number, sessionId: string) => object} [readAt] from DSH 0.2
 *
 * @typedef {object} Services
 * @property {() => string} dshHomePath
 * @property {{ entries(): Iterable<LoaderEntry> }} loader
 * @property {{ get(name: string, agent?: object): unknown }} tools
 * @property {{ get(session: Session): string }} workingDirectory from DSH 0.2
 * @property {Jobs} jobs
 *
 * @typedef {import('../index.js').Context} Context
 *
 * @typedef {object} LoaderEntry
 * @property {boolean} disabled
 * @property {{ name?: unknown, config?: { outputPath?: unknown } }} options
 *
 * @typedef {object} Host
 * @property {string | undefined} home
 * @property {boolean} isReload
 * @property {string[]} cli the program and arguments that run our CLI
 * @property {[name: string, value: string]} [cliVariable] what that program needs in its environment
 * @property {{ name: string, outputPath: string | undefined }[]} plugins
 */

/** The hosts in which the plugin has started. A module outlives its reloads. */
const served = new WeakSet()

/**
 * A service if the host has it. An `inject` would make the plugin wait for it, or fail the boot.
 * @template {keyof Services} Name
 * @param {Context} ctx
 * @param {Name} name
 * @returns {Services[Name] | undefined}
 */
export function service(ctx, name) {
  return /** @type {Services[Name] | undefined} */ (ctx.get?.(name))
}

/**
 * @param {Context} ctx
 * @returns {Host}
 */
export function describeHost(ctx) {
  const entries = [...(service(ctx, 'loader')?.entries() ?? [])]
  return {
    home: service(ctx, 'dshHomePath')?.() ?? process.env.DSH_HOME,
    isReload: served.has(ctx.root ?? ctx),
    ...cliCommand(),
    plugins: entries
      .filter((entry) => !entry.disabled)
      .map(({ options: { name, config } }) => ({
        name: String(name),
        outputPath: typeof config?.outputPath === 'string' ? config.outputPath : undefined,
      })),
  }
}

/**
 * How to run our CLI on the Node that is inside the host, since the user may have no other.
 * @returns {Pick<Host, 'cli' | 'cliVariable'>}
 */
function cliCommand() {
  const script = fileURLToPath(new URL('../bin/dsh-receipts.js', import.meta.url))
  if (isSea()) {
    // The single executable of DSH's Python wheel takes no script, but it does take a preload.
    const preload = `--require "${script.replace(/["\\]/g, '\\$&')}"`
    return { cli: [process.execPath], cliVariable: ['NODE_OPTIONS', preload] }
  }
  const cli = [process.execPath, script]
  return process.versions.electron ? { cli, cliVariable: ['ELECTRON_RUN_AS_NODE', '1'] } : { cli }
}

/**
 * Makes every later load in this host a reload.
 * @param {Context} ctx
 */
export function markServed(ctx) {
  served.add(ctx.root ?? ctx)
}
