// The releases of DSH that the rig runs, and the settings that keep them off the network.

import { join } from 'node:path'
import { CHECKOUT } from './tarball.js'

/**
 * @typedef {object} Host
 * @property {string} version
 * @property {string} dsh the path of its launcher
 * @property {string} installer the script of package.json that installs it
 * @property {object[]} quiet patch rows that switch off its uploads, telemetry and outside services
 * @property {Record<string, string>} webEnv further variables for its web profile
 */

/** The virtual environment that holds the main host and its Python SDK. */
export const WHEEL_BIN = join(CHECKOUT, '.tools', 'dsh', 'bin')

/**
 * The variables with which DSH, and the pnpm that it starts, talk only to a scripted model.
 * @param {{ url: string }} model
 * @returns {Record<string, string>}
 */
export function quietVariables({ url }) {
  return {
    DSH_TELEMETRY_DISABLED: '1',
    DEEPSEEK_API_KEY: 'not-a-key',
    DEEPSEEK_BASE_URL: url,
    DEEPSEEK_SEARCH_BASE_URL: url,
    pnpm_config_update_notifier: 'false',
    npm_config_update_notifier: 'false',
  }
}

/** @type {(...ids: string[]) => object[]} */
const disabled = (...ids) => ids.map((id) => ({ id, disabled: true }))

/** @type {Host} */
export const MAIN_HOST = {
  version: '0.2.1-rc.2',
  dsh: join(WHEEL_BIN, 'dsh'),
  installer: 'host:install',
  quiet: [
    // These two attach the session's log and the list of plugins to each request to the model.
    ...disabled('session-log-deepseek', 'plugin-package-inventory-deepseek'),
    ...disabled('session-telemetry-otel'),
    ...disabled('deepseek-account', 'llm-deepseek-account', 'account-controller'),
    ...disabled('web-search-deepseek', 'web-deepseek-api'),
    // The wheel lacks its converter, which is a download of its own, and would warn at each boot.
    ...disabled('office-to-pdf'),
    // The dialog that adds a plugin would ask public registries how fast they are.
    { id: 'ui-plugin-manager', config: { registryProbeEnabled: false } },
  ],
  webEnv: {
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'web-preload.cjs'))}`,
  },
}

/** @type {Host} It streams chunks, stores format 0 and has another place for the web line. */
export const OLD_HOST = {
  version: '0.1.0-rc.8',
  dsh: join(import.meta.dirname, 'host-0.1.0', 'node_modules', '.bin', 'dsh'),
  installer: 'host:install:old',
  quiet: disabled('session-telemetry-otel', 'web-search-deepseek'),
  webEnv: {},
}
