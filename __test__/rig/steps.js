// The words that scripts for the model are written in.

/** @import { Reply } from './model.js' */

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
 * Calls that are made up only when they are sent, since they need an id from the running host.
 * @param {() => Reply} make
 * @returns {Reply}
 */
export function lazily(make) {
  return {
    get calls() {
      return make().calls
    },
  }
}
