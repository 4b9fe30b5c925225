// A child process whose output is collected.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { PATIENCE_MS, until } from './wait.js'

/**
 * @typedef {object} Ending
 * @property {number | string} exit the exit code, or the name of the signal that ended it
 * @property {string} stdout
 * @property {string} stderr
 */

export class Program {
  stdout = ''
  stderr = ''
  #child
  #running = true

  /**
   * @param {string} command
   * @param {string[]} args
   * @param {import('node:child_process').SpawnOptions} [options]
   */
  constructor(command, args, options) {
    this.commandLine = [command, ...args].join(' ')
    this.#child = spawn(command, args, {
      timeout: PATIENCE_MS,
      killSignal: 'SIGKILL',
      ...options,
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    for (const stream of /** @type {const} */ (['stdout', 'stderr'])) {
      this.#child[stream].setEncoding('utf8').on('data', (text) => {
        this[stream] += text
      })
    }
    /** @type {Promise<Ending>} */
    this.ended = once(this.#child, 'close').then(([code, signal]) => {
      this.#running = false
      return { exit: code ?? signal, stdout: this.stdout, stderr: this.stderr }
    })
  }

  /**
   * Waits for exit code 0 and returns stdout.
   * @returns {Promise<string>}
   */
  async output() {
    const { exit, stdout } = await this.ended
    if (exit !== 0) throw this.#failure(`ended with ${exit}`)
    return stdout
  }

  /**
   * Waits until stdout matches, and returns the matching text.
   * @param {RegExp} pattern
   * @returns {Promise<string>}
   */
  async printed(pattern) {
    await until(`${pattern} on stdout`, () => pattern.test(this.stdout) || !this.#running)
    const match = pattern.exec(this.stdout)
    if (!match) throw this.#failure(`ended without printing ${pattern}`)
    return match[0]
  }

  /**
   * @param {NodeJS.Signals} signal
   * @returns {Promise<Ending>}
   */
  stop(signal) {
    this.#child.kill(signal)
    return this.ended
  }

  /**
   * @param {string} what
   * @returns {Error}
   */
  #failure(what) {
    return new Error(`${this.commandLine} ${what}\n${this.stdout}${this.stderr}`)
  }
}
