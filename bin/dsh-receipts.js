#!/usr/bin/env node
import { writeSync } from 'node:fs'
import { loadAddon } from '../lib/addon.js'

// This always ends the process: as a preload (see `lib/host.js`) it must keep DSH from starting.
try {
  process.exit(loadAddon().runCli(process.argv.slice(2), process.argv[1]))
} catch (error) {
  // An uncaught error would exit 1, which callers read as a finding.
  writeSync(2, `${/** @type {Error} */ (error).message}\n`)
  process.exit(2)
}
