// Runs a function in a Node process of its own, with the plugin's home.

import { Program } from '../rig/program.js'

const SUPPORT = new URL('context.js', import.meta.url)
const WAIT = new URL('../rig/wait.js', import.meta.url)

/**
 * `script` is sent as text, so it sees only its arguments: `Context`, `Session`, `home`, `input`
 * and `until`.
 * `through` is a program that runs Node, such as strace.
 */
export function inChild(home, script, { input = null, through = [] } = {}) {
  const source = `
    import { Context, Home, Session } from ${JSON.stringify(SUPPORT)}
    import { until } from ${JSON.stringify(WAIT)}
    const home = new Home(${JSON.stringify(home.path)})
    await (${script})({ Context, Session, home, input: ${JSON.stringify(input)}, until })`
  const [command, ...args] = [...through, process.execPath, '--input-type=module', '-e', source]
  return new Program(command, args)
}

/** For `inChild`'s option `through`: delays the first use of one system call on `path`. */
export const delayingFirst = (call, path, seconds) => [
  ...['strace', '-f', '-qq', '--seccomp-bpf', '-o', '/dev/null', '-P', path],
  ...['-e', `trace=${call}`, '-e', `inject=${call}:delay_enter=${seconds}s:when=1`],
]
