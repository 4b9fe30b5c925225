// Seeded randomness, so that every run measures and tests the same values.

import { createCipheriv, createHash } from 'node:crypto'

/**
 * @param {number} seed
 * @returns {() => number} uniform in [0, 1), from a stream cipher's output
 */
export function seeded(seed) {
  const key = createHash('sha256').update(String(seed)).digest()
  const cipher = createCipheriv('aes-256-ctr', key, Buffer.alloc(16))
  let [block, at] = [Buffer.alloc(0), 0]
  return () => {
    if (at === block.length) [block, at] = [cipher.update(Buffer.alloc(4096)), 0]
    at += 4
    return block.readUInt32LE(at - 4) / 2 ** 32
  }
}
