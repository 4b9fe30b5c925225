// One folder of a lab whose DSH is shared, with only the sessions that were started there.

import { join } from 'node:path'
import { sessionIdHash } from '../support/reference.js'
import { writeFiles } from './files.js'

/** @import { StoredSession } from './files.js' */
/** @import { Lab } from './lab.js' */
/** @import { Program } from './program.js' */

export class RowLab {
  #lab

  /**
   * @param {Lab} lab
   * @param {string} name of the folder
   * @param {Record<string, string>} files its contents
   */
  constructor(lab, name, files) {
    this.#lab = lab
    this.model = lab.model
    this.workspace = join(lab.workspace, name)
    writeFiles(this.workspace, files)
  }

  /** @type {(command: string, args: string[]) => Program} */
  run = (command, args) => this.#lab.run(command, args, { cwd: this.workspace })

  /** @type {(...args: string[]) => Program} */
  cli = (...args) => this.run(this.#lab.cliPath, args)

  /** @type {Lab['session']} */
  session = (id) => this.#lab.session(id)

  /** @returns {StoredSession[]} A subagent's header has its parent's folder, wherever it works. */
  sessions() {
    return this.#lab.sessions().filter(({ header }) => header.cwd === this.workspace)
  }

  /** @type {Lab['records']} */
  records = (kind) => {
    const own = this.sessions().map(({ header }) => sessionIdHash(header.id))
    return this.#lab.records(kind).filter((record) => own.includes(record.sessionIdHash))
  }
}
