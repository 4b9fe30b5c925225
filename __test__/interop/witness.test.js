// `witness` against aics-witness on loopback, set up with the commands of docs/ledger.md.

import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { it } from 'node:test'
import { Program } from '../rig/program.js'
import { until } from '../rig/wait.js'
import { listen } from '../rig/witness.js'
import { BIN } from '../support/context.js'
import { blocks } from '../support/docs.js'
import { histories, Ledger } from '../witness/histories.js'

async function start(t, { home }) {
  const probe = createServer()
  const address = await listen(probe)
  await new Promise((done) => probe.close(done))

  const [cwd, url] = [join(home.path, 'witness'), `http://${address}`]
  mkdirSync(cwd)
  symlinkSync(BIN, join(cwd, 'dsh-receipts'))
  const env = { PATH: `${cwd}:${process.env.PATH}`, DSH_HOME: home.path, url }
  const sh = (script) => new Program('bash', ['-ec', script], { cwd, env })
  const [recipe] = blocks('ledger.md', 'Set up a witness')
  const server = sh(recipe.replace('127.0.0.1:7380', address).replace(/^.* serve$/m, 'exec $&'))
  const stop = () => server.stop('SIGKILL')
  t.after(stop)
  const isUp = until('the witness', async () => (await fetch(`${url}/healthz`)).ok)
  await Promise.race([isUp, server.output()])
  return { url, key: readFileSync(join(cwd, 'witness.pub'), 'utf8').trim(), stop, server, sh }
}

histories(start)

it('a witness that is slow, or does not know the ledger, exits 2', async (t) => {
  const [ledger, stranger] = [await Ledger.create(t), await Ledger.create(t)]
  const witness = await start(t, ledger)
  await stranger.offer(witness, 2, /404 .* register the origin/)
  witness.server.stop('SIGSTOP')
  await ledger.offer(witness, 2, /did not answer within 1 s/, '--timeout', '1')
  witness.server.stop('SIGCONT')
  await ledger.offer(witness, 0, /cosigned/)
})

it("the witness's own copy shows a reviewer a rollback", async (t) => {
  const ledger = await Ledger.create(t)
  const [witness, restore] = [await start(t, ledger), ledger.backUp()]
  await ledger.grow()
  await ledger.offer(witness, 0, /cosigned/)
  rmSync(ledger.cosignedFile)
  const review = `dsh-receipts key > public.key\n${blocks('ledger.md', '`verify --witness-key`')}`
  await witness.sh(review).printed(new RegExp(`^intact.*witnessed +the first ${ledger.size} `, 's'))
  restore()
  await witness.sh(review).printed(/^damaged: .*cut off/)
})
