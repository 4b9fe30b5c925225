// cosign and securesystemslib check an attestation, with the commands of docs/attestations.md.

import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { it } from 'node:test'
import { FIX, openShop, TEST, thinking } from '../host/shop.js'
import { bash } from '../rig/steps.js'
import { listen } from '../rig/witness.js'
import { blocks } from '../support/docs.js'

it('both accept it offline, and refuse an altered one', async (t) => {
  const lab = await openShop(t)
  await lab.headless(thinking([FIX, TEST, bash('git commit -qam Fix')])).output()
  await lab.sh(blocks('attestations.md', 'Sign and check')[0]).output()

  let connections = 0
  const proxy = createServer().on('connection', (socket) => socket.destroy(void connections++))
  t.after(() => proxy.close())
  const via = `http://${await listen(proxy)}`
  const [cosign] = blocks('attestations.md', 'Other verifiers')
  const [program] = blocks('attestations.md', 'Other verifiers', 'python')
  const run = (script) => lab.sh(script, { program, HTTPS_PROXY: via, HTTP_PROXY: via }).ended
  const says = async (script, exit, words) => {
    const ended = await run(script)
    assert.ok(ended.exit === exit && words.test(ended.stderr), JSON.stringify(ended))
  }
  const python = 'python -c "$program"'

  await says(cosign, 0, /Verified OK/)
  await says(python, 0, /^$/)
  await says(cosign.replace('commit HEAD', 'commit HEAD~'), 1, /no matching subject/)

  const file = join(lab.root, 'attestation.json')
  const envelope = JSON.parse(readFileSync(file, 'utf8'))
  const payload = btoa(atob(envelope.payload).replace('"passed":1', '"passed":9'))
  assert.notEqual(payload, envelope.payload)
  writeFileSync(file, JSON.stringify({ ...envelope, payload }))
  await says(cosign, 1, /accepted signatures do not match threshold/i)
  await says(python, 1, /VerificationError/)
  assert.equal(connections, 0)
})
