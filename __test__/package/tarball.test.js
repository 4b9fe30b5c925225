// What the tarball holds, and that it works with nothing else installed.

import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { test } from 'node:test'
import { currentPlatform, PLATFORMS } from '../../lib/platform.js'
import { filesUnder } from '../rig/files.js'
import { CHECKOUT } from '../rig/tarball.js'
import { cli, evaluate, unpack } from './unpacked.js'

const FILES = [
  'LICENSE',
  'README.md',
  'README.zh-CN.md',
  'SECURITY.md',
  'bin/dsh-receipts.js',
  'cordis.patch.yml',
  'index.d.ts',
  'index.js',
  'lib/addon.js',
  'lib/encode.js',
  'lib/feeds.js',
  'lib/host.js',
  'lib/library.js',
  'lib/lossless.js',
  'lib/platform.js',
  'lib/plugin.js',
  'lib/web/client.js',
  'lib/web/client.status.js',
  'lib/web/icon.svg',
  'lib/web/locale/en.json',
  'lib/web/locale/zh.json',
  'lib/web/refusal.js',
  'lib/web/server.js',
  'package.json',
]

const readManifest = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))

test('holds exactly these files', async (t) => {
  const folder = await unpack(t)
  const platforms = process.env.EXPECT_ALL_PLATFORMS ? [...PLATFORMS.values()] : [currentPlatform()]
  const addons = platforms.map((platform) => `native/dsh-receipts.${platform}.node`)
  const packed = filesUnder(folder).map((path) => relative(folder, path))
  assert.deepEqual(packed.sort(), [...FILES, ...addons].sort())
})

test('the release workflow builds for each platform that the loader knows', () => {
  const workflow = readFileSync(join(CHECKOUT, '.github', 'workflows', 'release.yml'), 'utf8')
  assert.deepEqual(workflow.match(/(?<=\{ target: )[\w-]+/g), [...PLATFORMS.keys()])
})

test('asks for no install script, no dependency and no range of DSH', async (t) => {
  const manifest = readManifest(await unpack(t))
  const installScripts = Object.keys(manifest.scripts).filter((name) =>
    /^(pre|post)?install$/.test(name),
  )
  assert.deepEqual(installScripts, [])
  assert.deepEqual(
    Object.keys(manifest).filter((key) => /(?<!dev)dependencies$/i.test(key)),
    [],
  )
  assert.deepEqual(Object.keys(manifest.engines), ['node'])
})

test('exports the plugin and the library', async (t) => {
  const code = `import * as plugin from 'dsh-receipts'
    const hash = plugin.hashObservedValue({ b: 1, a: [] })
    console.log(JSON.stringify({ exports: Object.keys(plugin), name: plugin.name, hash }))`
  assert.deepEqual(JSON.parse(await evaluate(await unpack(t), code).output()), {
    exports: [
      'analyzeCommand',
      'apply',
      'canonicalJson',
      'createReceipt',
      'hashObservedValue',
      'name',
      'verifyLedger',
    ],
    name: 'dsh-receipts',
    hash: `sha256:${createHash('sha256').update('{"a":[],"b":1}').digest('hex')}`,
  })
})

test('has a CLI of the same version, which exits 2 on bad usage', async (t) => {
  const folder = await unpack(t)
  const { version } = readManifest(folder)
  assert.equal(await cli(folder, '--version').output(), `dsh-receipts ${version}\n`)
  assert.equal((await cli(folder, 'no-such-command').ended).exit, 2)
})
