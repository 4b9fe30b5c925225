// The baseline: a lean plain-Node plugin that keeps a hash chain, and its verifier. It has no
// strict checks, keys, lock, sync, signature or turn fold, and it holds its file open.

import { hash } from 'node:crypto'
import { closeSync, createReadStream, openSync, writeSync } from 'node:fs'

/**
 * @param {any} value
 * @returns {string}
 */
function canonical(value) {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`
  let members = ''
  for (const key of Object.keys(value).sort()) {
    members += `${members && ','}${JSON.stringify(key)}:${canonical(value[key])}`
  }
  return `{${members}}`
}

/** @type {(value: unknown) => string} */
const digest = (value) => `sha256:${hash('sha256', canonical(value))}`

/**
 * @param {string} path
 * @returns {import('./measure.js').Subject}
 */
export function plainPlugin(path) {
  const file = openSync(path, 'a')
  let sequence = 0
  /** @type {string | null} */
  let previousRecordHash = null
  /** @type {Map<string, string>} */
  const sessions = new Map()

  /** @type {(session: { id: string }) => string | undefined} */
  const sessionHash = ({ id }) => sessions.get(id) ?? sessions.set(id, digest(id)).get(id)

  /** @param {Record<string, unknown>} record */
  function append(record) {
    record.schemaVersion = 1
    record.sequence = sequence++
    record.collectedAt = Date.now()
    record.previousRecordHash = previousRecordHash
    previousRecordHash = digest(record)
    record.recordHash = previousRecordHash
    writeSync(file, `${JSON.stringify(record)}\n`)
  }

  return {
    'session/event': (session, event) =>
      append({
        kind: 'session-event',
        sessionIdHash: sessionHash(session),
        eventType: event.type,
        eventSeq: event.seq,
        eventTime: event.time,
        eventDataHash: digest(event.data),
      }),
    'tools/result': (exec, result) =>
      append({
        kind: 'tool-result',
        sessionIdHash: sessionHash(exec.agent.session),
        toolName: exec.name,
        callIdHash: digest(exec.callId),
        argumentsHash: digest(exec.arguments),
        outcomeHash: digest(result),
        isError: result.isError,
      }),
    dispose: async () => closeSync(file),
  }
}

/**
 * Checks the chain of one file, which may be the addon's too.
 * @param {string} path
 * @returns {Promise<number>} the number of records
 */
export async function plainVerify(path) {
  let [sequence, previous, rest] = [0, null, '']
  for await (const block of createReadStream(path, { encoding: 'utf8', highWaterMark: 1 << 20 })) {
    const lines = (rest + block).split('\n')
    rest = lines.pop() ?? ''
    for (const line of lines) {
      const { recordHash, ...record } = JSON.parse(line)
      const isNext = record.sequence === sequence && record.previousRecordHash === previous
      if (!isNext || digest(record) !== recordHash) throw new Error(`record ${sequence} is bad`)
      sequence++
      previous = recordHash
    }
  }
  return sequence
}
