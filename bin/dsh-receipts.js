#!/usr/bin/env node
import { loadAddon } from '../lib/addon.js'

try {
  process.exitCode = loadAddon().runCli(process.argv.slice(2), process.argv[1])
} catch (error) {
  // An uncaught error would exit 1, which callers read as a finding.
  console.error(/** @type {Error} */ (error).message)
  process.exitCode = 2
}
