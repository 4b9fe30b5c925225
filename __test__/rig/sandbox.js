// Whether DSH can confine the agent's commands on this machine, and what they must still see.
//
// On Linux the wheel's only sandbox is bubblewrap, and without one it refuses every command.
// Bubblewrap gives a command an empty /tmp, where a lab lies, and the checkout may too.

import { spawnSync } from 'node:child_process'
import { realpathSync } from 'node:fs'
import { delimiter, dirname } from 'node:path'
import { CHECKOUT } from './tarball.js'

/** Being installed is not enough: a container or AppArmor may deny it a namespace. */
const PROBE = 'bwrap --ro-bind / / --dev /dev --unshare-pid --proc /proc true && command -v bwrap'

/** The path of a bubblewrap that works, or the empty string. */
const BUBBLEWRAP = spawnSync('sh', ['-c', PROBE], { encoding: 'utf8' }).stdout.trim()

/** macOS has its sandbox built in. */
export const HAS_SANDBOX = BUBBLEWRAP !== '' || process.platform === 'darwin'

/** @type {(word: string) => string} */
export const shellQuote = (word) => `'${word.replaceAll("'", `'\\''`)}'`

/**
 * A script that stands before bubblewrap on PATH. Once DSH has emptied /tmp, it mounts again what
 * a user has outside that folder: the home and the tools to read, and TMPDIR to write.
 * @param {{ HOME: string, TMPDIR: string }} env
 * @returns {string | undefined} nothing without bubblewrap
 */
export function bubblewrapWrapper({ HOME, TMPDIR }) {
  if (!BUBBLEWRAP) return undefined
  const installations = (process.env.PATH ?? '').split(delimiter).map(dirname)
  const hidden = [
    CHECKOUT,
    dirname(dirname(realpathSync(process.execPath))),
    ...installations,
    HOME,
  ]
    .filter((folder) => folder.startsWith('/tmp/'))
    .flatMap((folder) => ['--ro-bind-try', folder, folder])
  const mounts = [...hidden, '--bind', TMPDIR, TMPDIR].map(shellQuote).join(' ')
  return `args=()
while [[ $# -gt 0 && $1 != -- ]]; do
  if [[ $1 == --tmpfs ]]; then args+=("$1" "$2" ${mounts}); shift; else args+=("$1"); fi
  shift
done
exec ${shellQuote(BUBBLEWRAP)} "\${args[@]}" "$@"`
}
