// docs/formats.md in plain Node, to compare the addon with.

import { createHash, createHmac } from 'node:crypto'

export function canonical(value) {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`
  const member = (key) => `${JSON.stringify(key)}:${canonical(value[key])}`
  return `{${Object.keys(value).sort().map(member).join(',')}}`
}

export const sha256 = (text) => `sha256:${createHash('sha256').update(text).digest('hex')}`

export const sessionIdHash = (id) => sha256(`dsh-verification-receipt/session/v1\n${id}`)

const hmac = (key, text) => createHmac('sha256', key).update(text).digest()

export const signingSeed = (secret) => hmac(secret, 'dsh-receipts/v1/signing-key\n')

export const sessionKey = (secret, idHash) =>
  hmac(secret, `dsh-receipts/v1/session-key\n${idHash ?? ''}`)

export const keyed = (key, label, value) =>
  `hmac-sha256:${hmac(key, `dsh-receipts/v1/${label}\n${canonical(value)}`).toString('hex')}`
