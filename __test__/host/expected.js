// Expands the short form of a turn in the scenario tables into the exact rows that it stands for.
// Ids, seqs and times come from DSH's own logs, and digests from node:crypto.

import { sessionIdHash, sha256 } from '../support/reference.js'

/**
 * One expected check. `call` says which of its session's calls ran it, counting from 1, nested
 * calls included. `by` is the index of the subagent's session, oldest first.
 */
export function check(call, status, basis, rest) {
  return {
    call,
    category: 'test',
    runner: 'node-test',
    scope: 'targeted',
    status,
    basis,
    reason: null,
    stale: false,
    origin: rest?.by === undefined ? 'self' : 'subagent',
    ...rest,
  }
}

export const passed = (call, rest) => check(call, 'succeeded', 'exit-code', rest)
export const failed = (call, rest) => check(call, 'failed', 'exit-code', rest)
export const running = (call, rest) =>
  check(call, 'unresolved', null, { reason: 'running', ...rest })
export const refused = (call, rest) =>
  check(call, 'not-run', 'tool-result', { reason: 'rejected', ...rest })
export const unclear = (call, reason, rest) =>
  check(call, 'inconclusive', null, { reason, ...rest })

/** A turn of the table, as its v1 row (null if it was cut off) and its summary. */
export function expand(sessions, short) {
  const { session = 0, turn = 1, outcome = 'completed', signals = [], checks = [] } = short
  const { header, rows } = sessions[session]
  const end =
    outcome === 'cut-off'
      ? null
      : rows.find(({ type, data }) => type === 'turn/end' && data.turn === turn)
  const common = {
    sessionIdHash: sessionIdHash(header.id),
    turn,
    turnEndSeq: end?.seq ?? null,
    endedAt: end?.time ?? null,
    outcome,
    tools: toolCounts(short.tools),
  }
  const receipt = end ? receiptRow(common, signals) : null
  const summary = {
    ...common,
    receiptHash: receipt?.receiptHash ?? null,
    edits: short.edits ?? 0,
    checks: checks.map((entry) => checkEntry(sessions, session, entry)),
    flags: (short.flags ?? []).toSorted(),
    claim: 'execution-trace-only',
  }
  return { receipt, summary }
}

function toolCounts({ succeeded = 0, failed = 0, unresolved = 0, nested = 0 } = {}) {
  const calls = succeeded + failed + unresolved
  return { calls, succeeded, failed, unresolved, topLevel: calls - nested, nested }
}

/** A signal is written `CATEGORY STATUS`, with its source after that unless it is `command`. */
function receiptRow(common, signals) {
  const fields = {
    schemaVersion: 1,
    kind: 'dsh-verification-receipt',
    ...common,
    verificationSignals: signals.map((signal) => {
      const [category, status, source = 'command'] = signal.split(' ')
      return { source, category, status }
    }),
    claim: 'execution-trace-only',
  }
  return { ...fields, receiptHash: sha256(JSON.stringify(fields)) }
}

function checkEntry(sessions, own, { call, by, ...fields }) {
  const { header, rows } = sessions[by ?? own]
  const calls = rows.filter(({ type }) => /^tool\/(call|(code|ptc)-dispatch-start)$/.test(type))
  return {
    ...fields,
    callSeq: calls[call - 1].seq,
    sessionIdHash: by === undefined ? null : sessionIdHash(header.id),
  }
}
