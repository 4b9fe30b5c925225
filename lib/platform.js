// Names of the native builds, shared by the loader and the build script.

import { fileURLToPath } from 'node:url'

/** The platforms that a release is built for, by Rust target. */
export const PLATFORMS = new Map([
  ['x86_64-unknown-linux-gnu', 'linux-x64-gnu'],
  ['aarch64-unknown-linux-gnu', 'linux-arm64-gnu'],
  ['x86_64-unknown-linux-musl', 'linux-x64-musl'],
  ['aarch64-unknown-linux-musl', 'linux-arm64-musl'],
  ['x86_64-apple-darwin', 'darwin-x64'],
  ['aarch64-apple-darwin', 'darwin-arm64'],
  ['x86_64-pc-windows-msvc', 'win32-x64'],
  ['aarch64-pc-windows-msvc', 'win32-arm64'],
])

/**
 * The platform of this process, such as `linux-x64-gnu`.
 * @returns {string}
 */
export function currentPlatform() {
  const base = `${process.platform}-${process.arch}`
  if (process.platform !== 'linux') return base
  return `${base}-${usesGlibc() ? 'gnu' : 'musl'}`
}

/**
 * Where the addon for a platform is kept.
 * @param {string} platform
 * @returns {string}
 */
export function addonPath(platform) {
  return fileURLToPath(new URL(`../native/dsh-receipts.${platform}.node`, import.meta.url))
}

/** @returns {boolean} */
function usesGlibc() {
  const report = /** @type {NodeJS.ProcessReport & { excludeNetwork: boolean }} */ (process.report)
  const { excludeNetwork } = report
  // By default a report looks up the name of every open socket, which would stall the host.
  report.excludeNetwork = true
  try {
    const { header } = /** @type {{ header: object }} */ (report.getReport())
    return 'glibcVersionRuntime' in header
  } finally {
    report.excludeNetwork = excludeNetwork
  }
}
