// A C2SP tlog-witness for one ledger on loopback, with none of the plugin's code.

import { createHash, generateKeyPairSync, sign } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

/** @import { Server, ServerResponse } from 'node:http' */
/** @import { AddressInfo } from 'node:net' */
/** @typedef {{ size: number, root: Buffer }} Tree */

/** @type {(...parts: (Buffer | string)[]) => Buffer} */
const sha256 = (...parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest()
/** @type {(left: Buffer, right: Buffer) => Buffer} */
const parent = (left, right) => sha256('\x01', left, right)

/**
 * @param {string} checkpoint
 * @returns {Tree}
 */
export function treeOf(checkpoint) {
  const [, size, root] = checkpoint.split('\n')
  return { size: Number(size), root: Buffer.from(root, 'base64') }
}

/**
 * As RFC 9162 has it in section 2.1.4.2.
 * @param {Tree} old
 * @param {Tree} tree
 * @param {Buffer[]} proof
 */
function isConsistent(old, tree, proof) {
  if (old.size === 0) return proof.length === 0
  if (old.size === tree.size) return proof.length === 0 && old.root.equals(tree.root)
  const [first, ...rest] = (old.size & (old.size - 1)) === 0 ? [old.root, ...proof] : proof
  let [inOld, inNew, oldRoot, newRoot] = [old.size - 1, tree.size - 1, first, first]
  const climb = () => {
    inOld >>= 1
    inNew >>= 1
  }
  while (inOld & 1) climb()
  for (const hash of rest) {
    if (inOld & 1 || inOld === inNew) {
      oldRoot = parent(hash, oldRoot)
      newRoot = parent(hash, newRoot)
      while (inOld > 0 && !(inOld & 1)) climb()
    } else {
      newRoot = parent(newRoot, hash)
    }
    climb()
  }
  return inNew === 0 && old.root.equals(oldRoot) && tree.root.equals(newRoot)
}

/**
 * @param {Server} server
 * @returns {Promise<string>} its host and port
 */
export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return `127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`
}

export class Witness {
  name = 'witness.test/w1'
  url = ''
  /** @type {Tree} */
  held = { size: 0, root: sha256() }
  /** @type {{ target: string, body: string }[]} */
  requests = []
  #keys = generateKeyPairSync('ed25519')
  #typedKey = Buffer.from([
    4,
    ...this.#keys.publicKey.export({ type: 'spki', format: 'der' }).subarray(-32),
  ])
  id = sha256(`${this.name}\n`, this.#typedKey).subarray(0, 4)
  key = `${this.name}+${this.id.toString('hex')}+${this.#typedKey.toString('base64')}`

  /** @param {Server} [server] */
  constructor(server = createServer()) {
    this.server = server.on('request', async (request, response) => {
      const body = await text(request)
      this.requests.push({ target: `${request.method} ${request.url}`, body })
      this.answer(body, response)
    })
  }

  async start(scheme = 'http') {
    this.url = `${scheme}://${await listen(this.server)}`
    return this
  }

  stop() {
    this.server.close()
    this.server.closeAllConnections()
  }

  /**
   * A test replaces this to play a witness that misbehaves.
   * @param {string} body
   * @param {ServerResponse} response
   */
  answer(body, response) {
    const [head, note] = body.split('\n\n')
    const [old, ...lines] = head.split('\n')
    const proof = lines.map((line) => Buffer.from(line, 'base64'))
    if (old !== `old ${this.held.size}`) {
      response.writeHead(409, { 'content-type': 'text/x.tlog.size' }).end(`${this.held.size}\n`)
    } else if (isConsistent(this.held, treeOf(note), proof)) {
      this.held = treeOf(note)
      response.end(this.cosignature(note))
    } else {
      response.writeHead(422).end()
    }
  }

  /**
   * @param {string} checkpoint
   * @returns {string} a signature line
   */
  cosignature(checkpoint, seconds = BigInt(Math.floor(Date.now() / 1000))) {
    const message = `cosignature/v1\ntime ${seconds}\n${checkpoint.split('\n\n')[0]}\n`
    const time = Buffer.alloc(8)
    time.writeBigUInt64BE(seconds)
    const signature = sign(null, Buffer.from(message), this.#keys.privateKey)
    return `— ${this.name} ${Buffer.concat([this.id, time, signature]).toString('base64')}\n`
  }
}
