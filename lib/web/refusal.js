// What the chat says when the load fails before there is a recorder to ask. The words for every
// other failure are in `src/render/receipt.rs`.

/** @typedef {[en: string, zh: string]} Words */

/** @type {Record<'addon' | 'config', { headline: Words, advice: Words }>} */
const WORDS = {
  addon: {
    headline: [
      'Nothing is being recorded: dsh-receipts cannot run on this machine',
      '当前未在记录：dsh-receipts 无法在这台机器上运行',
    ],
    advice: [
      'Uninstall it under Plugins, add a tarball that was built for this machine, and restart DSH.',
      '请在“插件”页卸载它，添加为这台机器构建的压缩包，再重启 DSH。',
    ],
  },
  config: {
    headline: [
      'Nothing is being recorded: the config of dsh-receipts has an error',
      '当前未在记录：dsh-receipts 的配置有误',
    ],
    advice: [
      "Correct this key in cordis.patch.yml, in the profile's folder or in DSH's home, and restart DSH.",
      '请在 profile 目录或 DSH 主目录的 cordis.patch.yml 中改正这一项，再重启 DSH。',
    ],
  },
}

/**
 * @param {keyof typeof WORDS} culprit
 * @param {string} cause the line that was printed on stderr
 * @returns {string} the answer to every request, as `src/web/` would give it
 */
export function refusalAnswer(culprit, cause) {
  const { headline, advice } = WORDS[culprit]
  /** @type {(words: Words) => object} */
  const phrase = ([en, zh]) => ({ en, zh })
  const rows = [{ tone: 'plain', text: phrase(advice), output: cause }]
  return JSON.stringify({ notice: { tone: 'doubtful', text: phrase(headline), rows } })
}

/**
 * The answer to every request while the config has the line switched off. With no answer, the page
 * would take that for a fault.
 * @returns {Promise<string>}
 */
export async function answerOff() {
  return JSON.stringify({ isOff: true })
}
