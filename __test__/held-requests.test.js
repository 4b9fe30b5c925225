// The requests for statuses that `lib/web/server.js` holds, with a host and an addon played by us.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate as settled } from 'node:timers/promises'
import { serveReceipts } from '../lib/web/server.js'

/** Serves a status that never changes. `hold` asks for the next one. */
async function serve(t) {
  // The pause between two looks does not keep a process alive. In the host a socket does.
  const socket = setInterval(() => {}, 60_000)
  const route = {}
  const register = (registered) => void Object.assign(route, registered)
  const connection = { fetch: { register } }
  const host = { looks: 0, answered: 0 }
  host.stop = serveReceipts({ inject: (_, use) => use({ connection }) }, async () => {
    host.looks++
    return '{"statuses":[]}'
  })
  t.after(() => {
    host.stop()
    clearInterval(socket)
  })
  const ask = async (knownVersion, signal = new AbortController().signal) => {
    const json = async () => ({ payload: { ask: 'statuses', knownVersion } })
    return route.fetch({ json, signal })
  }
  const { version } = (await (await ask()).json()).result.value
  host.hold = (signal) => ask(version, signal).then(() => host.answered++)
  return host
}

test('disposal ends each held request, and asks the addon no more', async (t) => {
  const host = await serve(t)
  const held = [host.hold(), host.hold()]
  await settled()
  const { looks, answered } = host
  assert.equal(answered, 0)
  host.stop()
  await Promise.all(held)
  assert.equal(host.looks, looks)
})

test('three requests are held, and a page that goes frees its place at once', async (t) => {
  const [host, page] = [await serve(t), new AbortController()]
  for (const signal of [page.signal, undefined, undefined, undefined]) host.hold(signal)
  await settled()
  assert.equal(host.answered, 1)
  page.abort()
  await settled()
  host.hold()
  await settled()
  assert.equal(host.answered, 2)
  assert.equal(host.looks, 6)
})
