// The line under each turn in DSH's web UI, and what it shares with the session's status, which is in
// `client.status.js`. The host loads this file in the browser, as a classic script. The words come
// from `src/render/words/`, but for those that say that no answer came.
//
// A throw outside `inject` would stop the whole UI from booting, one in `match` would blank the
// transcript, and one in a component would remove every line. So nothing from outside is trusted.

/**
 * @typedef {{ en: string, zh: string }} Phrase
 * @typedef {{ text: Phrase, turn?: number | null, sessionId?: string | null }} Link
 * @typedef {{ tone: string, text: Phrase, command?: string, output?: string, link?: Link }} Row
 * @typedef {Row & { rows?: Row[] }} Receipt
 * @typedef {{ turn: number, endedAt: number, isInterrupted: boolean }} Turn
 * @typedef {{ turn: Turn, isAnswered?: boolean, show(receipt: Receipt | null): void }} Watcher
 * @typedef {(payload: object, signal: AbortSignal) => Promise<any>} Ask
 *
 * @typedef {object} Layout
 * @property {Record<string, any>} styles
 * @property {(tone: string) => [sign: string, colour: string]} signOf
 * @property {(row: Row, language: keyof Phrase) => unknown[]} words a row's sign and text
 * @property {(rows: Row[], language: keyof Phrase, linkOf?: (link: Link) => unknown) => unknown} list
 *
 * @typedef {object} Kit what the status needs from this file
 * @property {Ask} ask
 * @property {Layout} layout
 * @property {number} maxItems
 * @property {(ms: number, signal: AbortSignal) => Promise<void>} pause
 * @property {<T>(attempt: () => Promise<T>, signal: AbortSignal, onFailure: (notice: Receipt) => void)
 *   => Promise<T | undefined>} persist
 * @property {(receipts: unknown, count: number) => (Receipt | null)[]} checked
 * @property {(t: any) => keyof Phrase} languageOf
 */

;(() => {
  const NAME = 'dsh-receipts'
  const NODE_SLOT = 'conversation.chat.node'
  const TAIL_SLOT = 'conversation.chat.turnTail'
  /** The most turns or sessions that the server takes in one request. */
  const MAX_ITEMS = 1000
  /** Lines that appear within this time share a request. It also lets a new summary be written. */
  const GATHER_MS = 80
  /** The pauses before asking again for a turn that is pending. */
  const PENDING_MS = [100, 150, 250, 500, 1000, 2000, 3000, 4000]
  /** The pauses after requests that failed. The last is repeated. */
  const FAILED_MS = [200, 1000, 2000, 5000, 10_000]
  /** A request that is not held counts as failed after this long. */
  const PATIENCE_MS = 30_000
  /** DSH takes a chat that is this near its end to be at its end. */
  const END_PX = 25

  /** @type {Record<string, [sign: string, colour: string]>} */
  const TONES = {
    bad: ['✕', 'state-error-primary'],
    doubtful: ['!', 'state-warn-label'],
    good: ['✓', 'state-success-primary'],
    plain: ['·', 'label-secondary'],
  }
  /** @type {(name: string) => string} */
  const colour = (name) => `var(--dsw-alias-${name}, currentColor)`
  /** DSH 0.2 sets this from its font size setting. */
  const FONT_SIZE = 'var(--dsh-content-font-size-secondary, 13px)'
  const CODE = {
    display: 'block',
    margin: '0 0 2px',
    textIndent: 0,
    fontSize: `calc(${FONT_SIZE} - 1px)`,
    whiteSpace: 'pre-wrap',
    overflowWrap: 'anywhere',
  }
  const STYLES = {
    line: {
      fontSize: FONT_SIZE,
      lineHeight: `calc(${FONT_SIZE} + 7px)`,
      color: colour('label-secondary'),
    },
    summary: { cursor: 'pointer', width: 'fit-content' },
    sign: { display: 'inline-block', width: '1.4em', textIndent: 0, fontWeight: 700 },
    rows: { listStyle: 'none', margin: '4px 0 0', padding: '0 0 0 1.1em' },
    row: { paddingLeft: '1.4em', textIndent: '-1.4em' },
    code: CODE,
    output: { ...CODE, paddingLeft: 8, borderLeft: `2px solid ${colour('border-l2')}` },
  }

  /** The host would leave a gap for a node of ours that is empty. */
  const NO_GAP = `[data-chat-flow-kind="${NAME}"]:not(:has(details)) { display: none }`

  /** @type {(error: unknown) => Receipt} */
  const noAnswer = (error) => ({
    tone: 'doubtful',
    text: {
      en: 'No answer from dsh-receipts · trying again',
      zh: 'dsh-receipts 没有响应 · 正在重试',
    },
    rows: [
      {
        tone: 'plain',
        text: {
          en: 'If this goes on, see that DSH is running, and that Plugins shows no problem with dsh-receipts.',
          zh: '如果一直这样，请确认 DSH 仍在运行，并在“插件”页查看 dsh-receipts 是否有问题。',
        },
        output: String(error),
      },
    ],
  })

  /** @type {(row: any) => boolean} */
  const isRow = (row) =>
    Object.keys(TONES).includes(row?.tone) &&
    [row.text, row.link?.text ?? row.text]
      .flatMap((phrase) => [phrase?.en, phrase?.zh, row.command ?? '', row.output ?? ''])
      .every((text) => typeof text === 'string')

  /** @type {(it: any) => boolean} */
  const isReceipt = (it) => it === null || (isRow(it) && (it.rows ?? []).every(isRow))

  /** @type {Kit['checked']} Throws unless there are `count` well-formed receipts. */
  function checked(receipts, count) {
    if (Array.isArray(receipts) && receipts.length === count && receipts.every(isReceipt)) {
      return receipts
    }
    throw new TypeError('the answer is malformed')
  }

  /** @type {Kit['languageOf']} */
  const languageOf = (t) => (t?.('language') === 'zh' ? 'zh' : 'en')

  /** @type {Kit['pause']} Ends early on `signal`. */
  const pause = (ms, signal) =>
    new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer)
        signal.removeEventListener('abort', end)
        resolve()
      }
      const timer = setTimeout(end, signal.aborted ? 0 : ms)
      signal.addEventListener('abort', end)
    })

  /**
   * Tries until it succeeds, or gives `undefined` on `signal`. One failure may be a proxy's or a
   * reload's doing, so the user is told from the second on.
   * @type {Kit['persist']}
   */
  async function persist(attempt, signal, onFailure) {
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        const result = await attempt()
        return signal.aborted ? undefined : result
      } catch (error) {
        if (failures > 0 && !signal.aborted) onFailure(noAnswer(error))
        await pause(FAILED_MS[Math.min(failures, FAILED_MS.length - 1)], signal)
      }
    }
    return undefined
  }

  /**
   * @param {any} connection
   * @param {[channel: string, endpoint: string]} route
   * @returns {Ask}
   */
  function asker(connection, route) {
    return async (payload, signal) => {
      const limits = 'knownVersion' in payload ? [] : [AbortSignal.timeout(PATIENCE_MS)]
      const end = AbortSignal.any([signal, ...limits])
      const { ok, value, error } = await connection.rpc.call(...route, payload, end)
      if (!ok) throw new Error(error?.message)
      return value
    }
  }

  /**
   * Keeps the lines of each session up to date. A new line has all of its session asked for again,
   * since its turn may have reported the end of an earlier one's background job.
   * @param {Ask} ask
   * @param {boolean} carriesStatus the host has no place for the status, so the last line has it
   */
  function lineSource(ask, carriesStatus) {
    /** @type {Map<string, { watchers: Set<Watcher>, round?: AbortController }>} */
    const sessions = new Map()

    /** @type {(sessionId: string) => Watcher[]} Oldest first. */
    const watchersOf = (sessionId) =>
      [...(sessions.get(sessionId)?.watchers ?? [])].sort((a, b) => a.turn.turn - b.turn.turn)

    /**
     * @param {string} sessionId
     * @param {Turn[]} turns oldest first
     * @param {boolean} isOpen
     * @param {AbortSignal} signal
     */
    async function fetchLines(sessionId, turns, isOpen, signal) {
      const statusTurn = carriesStatus ? watchersOf(sessionId).at(-1)?.turn.turn : undefined
      /** @type {{ receipts: (Receipt | null)[], isPending: boolean }} */
      const lines = { receipts: [], isPending: false }
      for (let start = 0; start < turns.length; start += MAX_ITEMS) {
        const some = turns.slice(start, start + MAX_ITEMS)
        const answer = await ask(
          { ask: 'lines', sessionId, turns: some, isOpen, statusTurn },
          signal,
        )
        if (answer.notice || answer.isOff) {
          // A notice is shown once, under the latest turn, and no other turn has a line.
          const receipts = [...Array(turns.length - 1).fill(null), answer.notice ?? null]
          return { receipts: checked(receipts, turns.length), isPending: false }
        }
        lines.receipts.push(...checked(answer.receipts, some.length))
        lines.isPending ||= answer.isPending
      }
      return lines
    }

    /** @type {(sessionId: string, signal: AbortSignal) => Promise<void>} */
    async function refresh(sessionId, signal) {
      for (const delay of [GATHER_MS, ...PENDING_MS]) {
        await pause(delay, signal)
        const watchers = watchersOf(sessionId)
        const turns = watchers.map(({ turn }) => turn)
        const lines = await persist(
          () => fetchLines(sessionId, turns, false, signal),
          signal,
          (notice) => {
            const waiting = watchers.filter(({ isAnswered }) => !isAnswered)
            for (const it of waiting) it.show(it === waiting.at(-1) ? notice : null)
          },
        )
        for (const [at, receipt] of lines?.receipts.entries() ?? []) {
          watchers[at].isAnswered = true
          watchers[at].show(receipt)
        }
        if (!lines?.isPending) return
      }
    }

    /** @type {(sessionId: string, watcher: Watcher) => () => void} It returns the way to stop. */
    function watch(sessionId, watcher) {
      const session = sessions.get(sessionId) ?? { watchers: new Set() }
      sessions.set(sessionId, session)
      session.watchers.add(watcher)
      session.round?.abort()
      session.round = new AbortController()
      refresh(sessionId, session.round.signal)
      return () => {
        session.watchers.delete(watcher)
        if (session.watchers.size > 0) return
        session.round?.abort()
        sessions.delete(sessionId)
      }
    }
    return { watch, fetchLines }
  }

  /**
   * @param {any} React
   * @returns {Layout}
   */
  function layoutWith({ createElement: h }) {
    // A command is copied without its prompt, so that it runs as pasted.
    const prompt = h('span', { style: { userSelect: 'none' } }, '$ ')

    /** @type {Layout['signOf']} */
    const signOf = (tone) => [TONES[tone][0], colour(TONES[tone][1])]

    /** @type {Layout['words']} */
    const words = ({ tone, text }, language) => {
      const [sign, color] = signOf(tone)
      return [
        h('span', { 'aria-hidden': true, style: { ...STYLES.sign, color } }, sign),
        h('span', { style: tone === 'bad' ? { color } : undefined }, text[language]),
      ]
    }

    /** @type {Layout['list']} */
    const list = (rows, language, linkOf) =>
      h(
        'ul',
        { style: STYLES.rows },
        ...rows.map((row) =>
          h(
            'li',
            { style: STYLES.row },
            ...words(row, language),
            row.link && linkOf?.(row.link),
            row.command && h('code', { style: STYLES.code }, prompt, row.command),
            row.output && h('samp', { style: STYLES.output }, row.output),
          ),
        ),
      )
    return { styles: STYLES, signOf, words, list }
  }

  /**
   * Lines arrive after the chat has scrolled to its end, and the browser then scrolls by the height of
   * those above the view. DSH 0.1.0 takes that for the reader's doing and stops following the end, so
   * the last line would hide behind the composer. DSH 0.2 turns that scrolling off.
   * @param {any} element
   * @returns {any} the chat around `element`, if that is at its end
   */
  function chatAtItsEnd(element) {
    const chat = element?.closest('[data-conversation-scroll]')
    return chat && chat.scrollHeight - chat.clientHeight - chat.scrollTop <= END_PX ? chat : null
  }

  /**
   * @param {any} React
   * @param {ReturnType<typeof lineSource>} source
   * @returns {(props: any) => unknown} the component
   */
  function line(React, { watch, fetchLines }) {
    const { createElement: h, useEffect, useLayoutEffect, useRef, useState } = React
    const { words, list } = layoutWith(React)

    return ({ sessionId, node, turn: location, t }) => {
      const turn = node?.data ?? turnOf(location?.end)
      const [{ receipt, chat }, setShown] = useState({ receipt: null, chat: null })
      const [isOpen, setOpen] = useState(false)
      const [rows, setRows] = useState([])
      const ref = useRef(null)
      const [key, shown] = [JSON.stringify([sessionId, turn]), JSON.stringify(receipt)]
      useEffect(() => {
        setShown({ receipt: null, chat: null })
        /** @type {Watcher['show']} */
        const show = (receipt) => setShown({ receipt, chat: chatAtItsEnd(ref.current) })
        return turn ? watch(sessionId, { turn, show }) : undefined
      }, [key])
      useLayoutEffect(() => {
        if (chat) chat.scrollTop = chat.scrollHeight
      }, [shown])
      useEffect(() => {
        setRows([])
        if (!isOpen || !receipt || receipt.rows) return undefined
        const opening = new AbortController()
        persist(
          () => fetchLines(sessionId, [turn], true, opening.signal),
          opening.signal,
          (notice) => setRows([notice]),
        ).then((lines) => lines && setRows(lines.receipts[0]?.rows ?? []))
        return () => opening.abort()
      }, [key, shown, isOpen])
      if (!receipt) return h('style', { ref }, NO_GAP)

      const lang = languageOf(t)
      /** @type {(event: any) => void} */
      const onToggle = (event) => setOpen(event.currentTarget.open)
      return h(
        'details',
        { ref, 'data-receipt': turn.turn, lang, style: STYLES.line, open: isOpen, onToggle },
        h('summary', { style: STYLES.summary }, ...words(receipt, lang)),
        list(receipt.rows ?? rows, lang),
      )
    }
  }

  /**
   * @param {any} event
   * @returns {Turn | undefined} for a `turn/end`
   */
  function turnOf(event) {
    const [turn, endedAt] = [event?.data?.turn, event?.time]
    if (event?.type !== 'turn/end' || ![turn, endedAt].every(Number.isSafeInteger)) return undefined
    return { turn, endedAt, isInterrupted: event.data.reason?.kind === 'interrupted' }
  }

  /**
   * For DSH 0.1.0, whose slot at a turn's end has room for one entry only, which is taken.
   * @param {any} ctx
   * @param {unknown} Line
   */
  function addAsNode(ctx, Line) {
    const entry = { name: NODE_SLOT, key: NAME, locale: NAME }
    ctx.slots.inject(NODE_SLOT, () => ctx.slots.register(entry, Line))
    ctx.conversationEvents.register({
      kind: NAME,
      target: 'chat',
      /** @type {(event: any) => object | null} */
      match: (event) => (turnOf(event) ? { id: String(event.seq), role: 'start' } : null),
      /** @type {(context: unknown, match: any) => object} */
      start: (_, match) => ({ turn: turnOf(match?.event), seq: match?.event?.seq }),
      /** @type {(context: any) => unknown} */
      update: (context) => context?.state,
      /** @type {(context: any) => object | null} */
      buildViewNode: ({ key, id, state }) => {
        if (!state?.turn) return null
        // As a part of its turn it would come after the last one, and disable the Branch button.
        const place = { anchorSeq: state.seq + 0.5, location: { kind: 'session' } }
        return {
          key,
          id,
          kind: NAME,
          target: 'chat',
          visibility: 'visible',
          data: state.turn,
          ...place,
        }
      },
    })
  }

  /**
   * @param {any} ctx
   * @param {{ (name: string): any, async?: (name: string) => Promise<any> }} require
   */
  function mount(ctx, require) {
    const React = /** @type {any} */ (require('react'))
    const ask = asker(ctx.connection, ['/api', `${NAME}/receipts`])
    const languages = { en: { language: 'en' }, zh: { language: 'zh' } }
    ctx.effect(() => ctx.locale.register(NAME, languages))
    // Without an order, the line would fall below the changes card when the plugin is enabled live.
    const entry = { name: TAIL_SLOT, id: NAME, locale: NAME, order: -1 }
    ctx.slots.inject(TAIL_SLOT, () => {
      if (ctx.slots.spec?.(TAIL_SLOT)?.kind !== 'list') return () => {}
      return ctx.slots.register(entry, line(React, lineSource(ask, false)))
    })
    // Only DSH 0.2 has this way to load a file, and the places for a status.
    if (require.async) {
      const layout = layoutWith(React)
      const kit = { ask, layout, maxItems: MAX_ITEMS, pause, persist, checked, languageOf }
      require
        .async('./client.status.js')
        .then(({ addStatus }) => addStatus(ctx, React, kit))
        .catch((error) => console.error(`${NAME}: the status is not shown`, error))
    }
    ctx.inject(['conversationEvents'], (/** @type {unknown} */ scope) => {
      const ask = asker(ctx.connection, [`/${NAME}`, 'receipts'])
      addAsNode(scope, line(React, lineSource(ask, true)))
    })
  }

  const loader = /** @type {any} */ (globalThis).__ModuleLoader__
  loader?.load({
    id: NAME,
    factory: (/** @type {(name: string) => any} */ require) => ({
      apply(/** @type {any} */ root) {
        const services = ['slots', 'locale', 'connection']
        root?.inject?.(services, (/** @type {unknown} */ ctx) => mount(ctx, require))
      },
    }),
  })
})()
