// What any witness makes of a ledger that grows, is rolled back or is rewritten.

import assert from 'node:assert/strict'
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { it } from 'node:test'
import { filesUnder } from '../rig/files.js'
import { Program } from '../rig/program.js'
import { Witness } from '../rig/witness.js'
import { BIN, Context, Home, Session } from '../support/context.js'

/** A ledger of small segments, and the CLI on it. No proxy of this machine gets through. */
export class Ledger {
  env = { PATH: dirname(process.execPath), TZ: 'UTC0' }

  static async create(t) {
    const ledger = Object.assign(new Ledger(), { home: Home.create(t) })
    await ledger.grow()
    ledger.key = (await ledger.cli('key').output()).trim()
    return ledger
  }

  async grow(turns = 3) {
    const ctx = await Context.mount(this.home, { evidence: { segmentBytes: 9000 } })
    const session = new Session(ctx, `session-${Math.random()}`)
    for (let turn = 0; turn < turns; turn++) session.wholeTurn()
    await ctx.dispose()
  }

  get checkpoint() {
    return readFileSync(`${this.home.ledger}.checkpoint`, 'utf8')
  }

  get size() {
    return Number(this.checkpoint.split('\n')[1])
  }

  get cosignedFile() {
    return filesUnder(this.home.folder).find((file) => file.endsWith('.cosigned'))
  }

  /** Returns a function that puts the ledger's folder back as it is now. */
  backUp() {
    const copy = join(this.home.path, `backup-${this.size}`)
    cpSync(this.home.folder, copy, { recursive: true })
    return () => {
      rmSync(this.home.folder, { recursive: true })
      cpSync(copy, this.home.folder, { recursive: true })
    }
  }

  cli(...args) {
    const line = [BIN, '--dsh-home', this.home.path, ...args]
    return new Program(process.execPath, line, { env: this.env })
  }

  /** Runs `witness`, which may change a file only where it succeeds. Indexes are no part of that. */
  async offer({ url, key }, exit, words, ...options) {
    const files = () => filesUnder(this.home.folder).filter((file) => !file.endsWith('.index'))
    const contents = () => files().map((file) => [file, readFileSync(file, 'utf8')])
    const before = contents()
    const ended = await this.cli('witness', url, '--witness-key', key, ...options).ended
    assert.equal(ended.exit, exit, ended.stderr)
    assert.match(exit === 0 ? ended.stdout : ended.stderr, words)
    if (exit !== 0) assert.deepEqual([ended.stdout, contents()], ['', before])
    return ended
  }

  async verify({ key }, exit, words, ...options) {
    const ended = await this.cli('verify', '--witness-key', key, ...options).ended
    assert.equal(ended.exit, exit, ended.stdout + ended.stderr)
    assert.match(ended.stdout, words)
    return ended.stdout
  }
}

/** `start(t, ledger)` gives a running witness that knows the ledger: its `url`, `key` and `stop()`. */
export function histories(start) {
  const test = (name, run) =>
    it(name, async (t) => {
      const ledger = await Ledger.create(t)
      await run(ledger, await start(t, ledger))
    })

  test('growth is cosigned, and verify says how far', async (ledger, witness) => {
    await ledger.verify(witness, 2, /^unverifiable: .* has cosigned no checkpoint/)
    for (const turns of [0, 1, 20, 0]) {
      if (turns > 0) await ledger.grow(turns)
      await ledger.offer(witness, 0, new RegExp(`^cosigned: the first ${ledger.size} records, by `))
    }
    const size = ledger.size
    await ledger.grow()
    const later = `at \\d{4}-.*\n.*nothing of the last ${ledger.size - size} records`
    await ledger.verify(witness, 0, new RegExp(`witnessed +the first ${size} records.* ${later}`))
    const [witnessed] = JSON.parse(await ledger.verify(witness, 0, /intact/, '--json')).witnessed
    assert.deepEqual([witnessed.witnessKey, witnessed.size], [witness.key, size])
    assert.ok(Math.abs(witnessed.cosignedAt - Date.now()) < 3600_000)
  })

  test('it finds out what the witness has, also among pruned records', async (ledger, witness) => {
    for (const isKept of [false, true]) {
      await ledger.offer(witness, 0, /cosigned/)
      const size = ledger.size
      if (!isKept) rmSync(ledger.cosignedFile)
      await ledger.grow(10)
      await ledger.cli('prune', '--before', '2999-01-01').output()
      assert.ok(ledger.home.records()[0].sequence > size)
    }
    await ledger.verify(witness, 0, /witnessed/)
    await ledger.offer(witness, 0, /cosigned/)
  })

  test('a ledger that was rolled back exits 1', async (ledger, witness) => {
    await ledger.offer(witness, 0, /cosigned/)
    const [restore, size] = [ledger.backUp(), ledger.size]
    await ledger.grow()
    await ledger.offer(witness, 0, /cosigned/)
    const latest = join(ledger.home.path, 'latest')
    cpSync(ledger.cosignedFile, latest)
    restore()
    await ledger.verify(witness, 0, new RegExp(`witnessed +the first ${size} `))
    await ledger.offer(witness, 1, new RegExp(`has only ${size}: it was rolled back`))
    await ledger.verify(witness, 1, /cut off/, '--checkpoint', latest)
    cpSync(latest, ledger.cosignedFile)
    await ledger.verify(witness, 1, /^damaged: .*cut off/)
    await ledger.offer(witness, 1, /cut off/)
  })

  test('a ledger that was rewritten with the real secret exits 1', async (ledger, witness) => {
    const restore = ledger.backUp()
    await ledger.grow(1)
    await ledger.offer(witness, 0, /cosigned/)
    const [file, size, kept] = [ledger.cosignedFile, ledger.size, join(ledger.home.path, 'kept')]
    cpSync(file, kept)
    restore()
    for (const isLonger of [false, true]) {
      await ledger.grow(1)
      assert.ok(isLonger ? ledger.size > size : ledger.size === size)
      await ledger.cli('verify').output()
      await ledger.offer(witness, 1, new RegExp(`first ${size} records .* rewritten`))
    }
    assert.ok(!existsSync(file))
    cpSync(kept, file)
    await ledger.verify(witness, 1, /^damaged: .*rewritten/)
  })

  test("another key's signature, or a witness that is down, exits 2", async (ledger, witness) => {
    await ledger.offer({ url: witness.url, key: new Witness().key }, 2, /not signed by the key/)
    await ledger.offer(witness, 0, /cosigned/)
    await witness.stop()
    await ledger.grow()
    await ledger.offer(witness, 2, /cannot reach the witness: .*refused/i)
  })
}
