// The words that scripts for the model are written in.

import { until } from './wait.js'

/** @import { Lab } from './lab.js' */
/** @import { Action, LazyReply, ModelRequest, Reply, Step } from './model.js' */

/**
 * @param {string} name
 * @param {object | string} args
 * @param {string} [id]
 * @returns {Reply}
 */
export function call(name, args, id) {
  return { calls: [{ name, args, id }] }
}

/**
 * @param {string} command
 * @param {object} [options] further arguments of the tool, such as `timeoutMs`
 * @param {string} [id]
 * @returns {Reply}
 */
export function bash(command, options, id) {
  return call('bash', { command, description: 'Run a command', ...options }, id)
}

/**
 * @param {string} path
 * @param {string} content
 * @returns {Reply}
 */
export function write(path, content) {
  return call('write', { file_path: path, content })
}

/**
 * @param {string} path
 * @returns {Reply}
 */
export function read(path) {
  return call('read', { file_path: path })
}

/**
 * DSH refuses to edit a file that the session has not read or written.
 * @param {string} path
 * @param {string} from
 * @param {string} to
 * @returns {Reply}
 */
export function edit(path, from, to) {
  return call('edit', { file_path: path, old_string: from, new_string: to })
}

/**
 * Several calls in one reply.
 * @param {...Reply} replies
 * @returns {Reply}
 */
export function together(...replies) {
  return { calls: replies.flatMap(({ calls = [] }) => calls) }
}

/**
 * A reply that is made from the request, for calls that need an id from the running host.
 * @param {LazyReply['replyTo']} replyTo
 * @returns {LazyReply}
 */
export function lazily(replyTo) {
  return { replyTo }
}

/**
 * The distinct matches of a pattern in a conversation, in order.
 * @param {ModelRequest} request
 * @param {RegExp} pattern with the flag `g`
 * @returns {string[]}
 */
export function mentioned({ messages }, pattern) {
  return [...new Set(JSON.stringify(messages).match(pattern))]
}

/**
 * Starts a command as a background job.
 * @param {string} command
 * @returns {Reply}
 */
export function job(command) {
  return bash(command, { run_in_background: true })
}

/**
 * Calls a tool on a job whose id the host made up.
 * @param {'job_output' | 'job_kill'} tool
 * @param {number} position among the jobs that the model was told of, from 1
 * @param {object} [options] further arguments of the tool
 * @returns {LazyReply}
 */
export function onJob(tool, position, options) {
  return lazily((request) => {
    const id = mentioned(request, /(?<=background job )[a-z]+-[0-9a-f]+/g)[position - 1]
    if (!id) throw new Error(`the model was told of no job ${position}`)
    return call(tool, { job_id: id, ...options })
  })
}

/**
 * Waits for a job's end, and reads its output.
 * @param {number} position as for `onJob`
 * @returns {LazyReply}
 */
export function awaitJob(position) {
  return onJob('job_output', position, { wait: true, timeout_ms: 120_000 })
}

/**
 * Starts a subagent that plays `steps`. DSH runs it in the background.
 * @param {Pick<Lab, 'model'>} lab
 * @param {Step[]} steps
 * @param {{ tool?: string, cwd?: string }} [options] the tool, and further arguments of it
 * @returns {Reply}
 */
export function delegate({ model }, steps, { tool = 'subagent', ...options } = {}) {
  return call(tool, { description: 'Delegate', prompt: model.script(steps), ...options })
}

/**
 * Holds a turn until its session has had this many notices that a subagent has finished.
 * @param {Pick<Lab, 'session'>} lab
 * @param {number} [count] one for each subagent that the session has started, by default
 * @returns {Action}
 */
export function subagentsSettled(lab, count) {
  return (_, sessionId) =>
    until('the notice of a subagent', () => {
      const { rows = [] } = lab.session(sessionId) ?? {}
      const started = rows.filter(({ type }) => type === 'subagent/catalog')
      const inbox = JSON.stringify(rows.filter(({ type }) => type === 'agent/inbox/spliced'))
      const notices = inbox.match(/"subagent-settled"/g) ?? []
      return notices.length > 0 && notices.length >= (count ?? started.length)
    })
}

/**
 * Starts a subagent, and holds the turn until it has finished.
 * @param {Pick<Lab, 'model' | 'session'>} lab
 * @param {Step[]} steps
 * @param {Parameters<typeof delegate>[2]} [options]
 * @returns {Action[]}
 */
export function delegateAndWait(lab, steps, options) {
  return [delegate(lab, steps, options), subagentsSettled(lab)]
}
