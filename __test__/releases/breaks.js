// What CHANGELOG.md says that a release's recorded answers have become.

const UNCERTAIN = 'a test run was made, but it is not certain on which files; run it again'

/** A pass with no `filesHash` is still listed by `tested`, and meets no gate. */
function withoutFilesHash(line, { exit, json }) {
  if (line.includes('dsh-receipts attest ')) return { exit: 1, json: [] }
  if (!line.includes('dsh-receipts tested ')) return { exit, json }
  const untested = (it) => ({ ...it, status: 'untested', reasons: [UNCERTAIN, ...it.reasons] })
  return { exit: 1, json: json.map(untested) }
}

const BREAKS = { '92fb053': [withoutFilesHash] }

/** The answer that `line` must get today from what `release` stored. */
export function expected(release, line, recorded) {
  return (BREAKS[release] ?? []).reduce((answer, change) => change(line, answer), recorded)
}
