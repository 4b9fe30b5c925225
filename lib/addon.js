// Loads the Rust addon that was built for this platform.

import { addonPath, currentPlatform } from './platform.js'

/** @type {any} */
let addon

/**
 * The native module, loaded on first use.
 * @returns {any}
 * @throws {Error} with the system loader's own message when the addon is missing or unloadable
 */
export function loadAddon() {
  addon ??= open(currentPlatform())
  return addon
}

/**
 * @param {string} platform
 * @returns {object}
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
  return module.exports
}
