// Loads the Rust addon that was built for this platform.

import { addonPath, currentPlatform } from './platform.js'

/**
 * The exports of `src/node/`. Each `text`, `strings` and `wide` is a value as `encode.js` gives it.
 * @typedef {object} Addon
 * @property {new (config: string, host: import('./host.js').Host) => Recorder} Recorder
 * @property {(text: string, strings?: string[]) => string} canonicalJson
 * @property {(text: string, strings?: string[]) => `sha256:${string}`} hashJson
 * @property {(sessionId: string, text: string, strings?: string[]) => string} createReceipt
 * @property {(command: string, isPwsh: boolean, checks: string) => string} analyzeCommand
 * @property {(path: string, options: string, home?: string) => Promise<string>} verifyLedger
 * @property {(args: string[], program: string) => number} runCli
 */

/**
 * @typedef {object} Recorder
 * @property {() => boolean} hasStarted
 * @property {() => void} stopAwaitingStart
 * @property {(header: string) => number} meet
 * @property {(session: number, seq: number, isBoundary: boolean, text: string,
 *   strings?: string[], wide?: number[]) => void} event
 * @property {() => TakeDelta} deltaTaker
 * @property {(session: number, text: string, strings?: string[], wide?: number[]) => void} pastEvent
 * @property {(session: number, text: string, strings?: string[], wide?: number[]) => void} endedJob
 * @property {(session: number | undefined, text: string, strings?: string[],
 *   wide?: number[]) => void} toolResult
 * @property {(session?: number, seq?: number) => void} reject
 * @property {() => boolean} showsReceipts
 * @property {(request: string) => Promise<string>} receipts as `src/web/` has both in JSON
 * @property {() => void} close
 * @property {() => boolean} isDoneDraining
 * @property {() => void} waitUntilDrained
 * @property {() => number | null} unwritten
 * @property {() => { count: number, ms: number, isBusy: boolean }} samples of work trees, so far
 */

/**
 * Takes a streamed token. With `call`, an id and perhaps a name, it is a piece of tool arguments.
 * @typedef {(session: number, seq: number, time: number, turn: number, step: number,
 *   index: number, isReasoning: boolean, text: string, ...call: string[]) => void} TakeDelta
 */

/** @type {Addon | undefined} */
let addon

/**
 * The native module, loaded on first use.
 * @returns {Addon}
 * @throws {Error} with the system loader's own message when the addon is missing or unloadable
 */
export function loadAddon() {
  addon ??= open(currentPlatform())
  return addon
}

/**
 * @param {string} platform
 * @returns {Addon}
 */
function open(platform) {
  const module = { exports: {} }
  try {
    process.dlopen(module, addonPath(platform))
  } catch (cause) {
    throw new Error(
      `dsh-receipts: cannot load the native addon for ${platform} (Node ${process.versions.node}): ` +
        `${/** @type {Error} */ (cause).message}\n` +
        'Build one for this machine: in a checkout of dsh-receipts, with Rust installed, run ' +
        '"./scripts/run add PROFILE". To start DSH without the plugin, run ' +
        '"dsh plugin --profile PROFILE remove dsh-receipts".',
      { cause },
    )
  }
  return /** @type {Addon} */ (module.exports)
}
