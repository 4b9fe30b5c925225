// The two listeners. They run on the host's thread for every token, so they only copy what they
// are shown to the recorder, and they never throw.

import { encode, encodeTrusted } from './encode.js'
import { service } from './host.js'

/** @import { Context, Session, SessionEvent, ToolExecution, ToolResult } from './host.js' */
/** @import { Recorder } from './addon.js' */

export class Feeds {
  #recorder
  #takeDelta
  #ctx
  /** @type {Map<string, number>} */
  #handles = new Map()
  /** @type {Set<string>} the background jobs that have not ended */
  #jobs = new Set()

  /**
   * @param {Recorder} recorder
   * @param {Context} ctx
   */
  constructor(recorder, ctx) {
    this.#recorder = recorder
    this.#takeDelta = recorder.deltaTaker()
    this.#ctx = ctx
  }

  /**
   * @param {Session} session
   * @param {SessionEvent} event
   */
  sessionEvent(session, event) {
    let handle, seq
    try {
      seq = isCount(event.seq) ? event.seq : undefined
      handle = this.#handles.get(session.id) ?? this.#meet(session, event)
      if (seq === undefined) throw new TypeError('the event has no seq')
      const { type } = event
      const isTrusted = isFrozen(event)
      if (isTrusted && type === 'assistant/chunk' && this.#delta(handle, event)) return
      const { text, strings, wide } = isTrusted ? encodeTrusted(event) : encode(event)
      this.#recorder.event(handle, seq, isBoundary(type), text, strings, wide)
      if (type === 'job/settled' && this.#jobs.delete(event.data.jobId)) {
        this.#followJob(handle, session, event.data.jobId)
      }
    } catch {
      this.#recorder.reject(handle, seq)
    }
  }

  /**
   * @param {ToolExecution} exec
   * @param {ToolResult} result
   */
  toolResult(exec, result) {
    let handle
    try {
      const session = exec.agent?.session
      handle = session && (this.#handles.get(session.id) ?? this.#meet(session))
      const { text, strings, wide } = encode({
        name: exec.name,
        isKnown: this.#isKnownTool(exec, result),
        callId: exec.callId,
        rootCallId: exec.rootCallId ?? exec.callId,
        hasParent: exec.parent !== undefined,
        ...(exec.arguments === undefined ? {} : { arguments: exec.arguments }),
        result,
      })
      this.#recorder.toolResult(handle, text, strings, wide)
      const jobId = result.value?.jobId
      if (session && handle !== undefined && typeof jobId === 'string') {
        this.#followJob(handle, session, jobId)
      }
    } catch {
      this.#recorder.reject(handle)
    }
  }

  /**
   * Hands over the output of a background job once it has ended, since its notice has none.
   * `readAt` leaves all of it for the agent to read.
   * @param {number} handle
   * @param {Session} session
   * @param {string} id
   */
  #followJob(handle, session, id) {
    try {
      const jobs = service(this.#ctx, 'jobs')
      if (!jobs?.readAt) return
      const job = jobs.get(id, session.id)
      if (job.status === 'running' || job.status === 'stopping') {
        this.#jobs.add(id)
        return
      }
      const { text, strings, wide } = encode({ job, ...jobs.readAt(id, 0, session.id) })
      this.#recorder.endedJob(handle, text, strings, wide)
    } catch {
      // The id was another plugin's own, or the job is gone. Its events still give its status.
    }
  }

  /**
   * A call can fail before the host has looked its name up, so the error alone does not tell.
   * @param {ToolExecution} exec
   * @param {ToolResult} result
   * @returns {boolean}
   */
  #isKnownTool(exec, result) {
    const failed = Object.getOwnPropertyDescriptor(result, 'isError')?.value !== false
    const tools = failed ? service(this.#ctx, 'tools') : undefined
    return !tools || tools.get(exec.name, exec.agent) !== undefined
  }

  /**
   * Introduces a session, with the past of its open turn if it is met in the middle of one.
   * @param {Session} session
   * @param {SessionEvent} [current]
   * @returns {number}
   */
  #meet(session, current) {
    const { id, header } = session
    if (typeof id !== 'string') throw new TypeError('the session has no id')
    const { version, cwd, parentSession, origin, seedLength, isSeeded } = header ?? {}
    const fields = { id, version, cwd, parentSession, origin, seedLength, isSeeded }
    /** @type {SessionEvent[] | undefined} */
    let past
    let directory
    try {
      // The header keeps the first directory for good, and a subagent's has that of its parent.
      directory = service(this.#ctx, 'workingDirectory')?.get(session)
      past = current?.type === 'turn/start' ? [] : openTurn(session, current?.seq ?? Infinity)
      if (past.some(isMove)) directory = directoryBefore(session, past[0].seq)
    } catch {
      past = undefined
    }
    const handle = this.#recorder.meet(JSON.stringify({ ...fields, directory }))
    this.#handles.set(id, handle)
    try {
      if (!past) throw new TypeError('the session could not be read')
      for (const event of past) {
        const { text, strings, wide } = isFrozen(event) ? encodeTrusted(event) : encode(event)
        this.#recorder.pastEvent(handle, text, strings, wide)
      }
    } catch {
      this.#recorder.reject(handle)
    }
    return handle
  }

  /**
   * Hands over a streamed token as its few fields, which is several times cheaper than its JSON.
   * @param {number} handle
   * @param {SessionEvent} event
   * @returns {boolean} false for a chunk of any other shape
   */
  #delta(handle, { seq, time, data, ignorable }) {
    const chunk = data?.chunk
    if (!chunk || ignorable !== undefined || countKeys(data) !== 3) return false
    const { turn, step } = data
    const { type, index } = chunk
    if (!isCount(time) || !isSmall(turn) || !isSmall(step) || !isSmall(index)) return false
    const isReasoning = type === 'reasoning-delta'
    if (isReasoning || type === 'text-delta') {
      if (typeof chunk.text !== 'string' || countKeys(chunk) !== 3) return false
      this.#takeDelta(handle, seq, time, turn, step, index, isReasoning, chunk.text)
      return true
    }
    const { id, name, argumentsDelta: text } = chunk
    if (type !== 'tool-call-delta' || typeof id !== 'string' || typeof text !== 'string')
      return false
    const isNamed = typeof name === 'string'
    if (countKeys(chunk) !== (isNamed ? 5 : 4)) return false
    if (isNamed) this.#takeDelta(handle, seq, time, turn, step, index, false, text, id, name)
    else this.#takeDelta(handle, seq, time, turn, step, index, false, text, id)
    return true
  }
}

/**
 * The events of the session's open turn before `seq`, without the model's traffic. A host that
 * offers no history gives none, and the fold then flags the turn as incomplete.
 * @param {Session} session
 * @param {number} seq
 * @returns {SessionEvent[]}
 */
function openTurn(session, seq) {
  const history = historyOf(session)
  const start = history.findLastIndex(
    (event) => event.seq < seq && (isBoundary(event.type) || event.type === 'session/end-seed'),
  )
  if (history[start]?.type !== 'turn/start') return []
  return history
    .slice(start)
    .filter((event) => event.seq < seq && !/^(assistant|request)\//.test(event.type))
}

/**
 * @param {Session} session
 * @param {number} seq
 * @returns {string | undefined} where the session had moved to before that event, if anywhere
 */
function directoryBefore(session, seq) {
  return historyOf(session).findLast((event) => event.seq < seq && isMove(event))?.data.cwd
}

/** @type {(session: Session) => readonly SessionEvent[]} */
const historyOf = (session) => session.events ?? session.snapshotEvents?.() ?? []

/** @type {(event: SessionEvent) => boolean} */
const isMove = (event) => event.type === 'working-directory/change'

/** @type {(event: SessionEvent) => boolean} the sign that the host has validated an event */
const isFrozen = (event) => Object.isFrozen(event) && Object.isFrozen(event.data)

/** @type {(type: string) => boolean} */
const isBoundary = (type) => type === 'turn/start' || type === 'turn/end'

/** @type {(value: number) => boolean} */
const isCount = (value) => Number.isSafeInteger(value) && value >= 0

/** @type {(value: unknown) => boolean} */
const isSmall = (value) => typeof value === 'number' && value >>> 0 === value

/**
 * @param {object} object
 * @returns {number}
 */
function countKeys(object) {
  let count = 0
  for (const _ in object) count++
  return count
}
