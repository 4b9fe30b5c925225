// What a user is told when the addon cannot be loaded.

import assert from 'node:assert/strict'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { currentPlatform } from '../../lib/platform.js'
import { cli, evaluate, unpack } from './unpacked.js'

const platform = currentPlatform()

/** Renames a symbol version that the addon needs, as if it had been built on a newer system. */
function requireNewerGlibc(addon) {
  const bytes = readFileSync(addon, 'latin1')
  writeFileSync(addon, bytes.replace(/GLIBC_2\.(\d\d)\0/, 'GLIBC_9.$1\0'), 'latin1')
}

const FAULTS = {
  'is missing': { spoil: rmSync, cause: /no such file/i },
  'is not a library': {
    spoil: (addon) => writeFileSync(addon, 'text '.repeat(100)),
    cause: /invalid ELF header|Exec format error|mach-o/,
  },
  'needs a newer glibc': {
    skip: !platform.endsWith('-gnu') && 'this system has no glibc',
    spoil: requireNewerGlibc,
    cause: /version `GLIBC_9\.\d\d' not found/,
  },
}

for (const [fault, { skip, spoil, cause }] of Object.entries(FAULTS)) {
  test(`an addon that ${fault} gives the cause, the platform and the way out`, {
    skip,
  }, async (t) => {
    const folder = await unpack(t)
    const addon = join(folder, 'native', `dsh-receipts.${platform}.node`)
    spoil(addon)

    const command = await cli(folder, '--version').ended
    assert.equal(command.exit, 2)
    assert.doesNotMatch(command.stderr, /\n\s+at /)
    const library = await evaluate(folder, "(await import('dsh-receipts')).canonicalJson(1)").ended

    for (const { stderr } of [command, library]) {
      assert.match(stderr, cause)
      for (const part of [addon, `for ${platform}`, './scripts/run add', 'remove dsh-receipts']) {
        assert.ok(stderr.includes(part), `no "${part}" in: ${stderr}`)
      }
    }
  })
}
