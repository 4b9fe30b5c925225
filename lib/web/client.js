// The line under each turn in DSH's web UI. The host loads this file in the browser, as a classic
// script. The words come from `src/render/receipt.rs`.
//
// A throw outside `inject` would stop the whole UI from booting, one in `match` would blank the
// transcript, and one in a component would remove every line. So nothing from outside is trusted.

/**
 * @typedef {{ en: string, zh: string }} Phrase
 * @typedef {{ tone: string, text: Phrase, command?: string, output?: string }} Row
 * @typedef {Row & { rows?: Row[] }} Receipt
 * @typedef {{ turn: number, endedAt: number, isInterrupted: boolean }} Turn
 * @typedef {{ receipts: (Receipt | null)[], isPending: boolean }} Answer
 * @typedef {(sessionId: string, turns: Turn[], isOpen: boolean) => Promise<Answer>} Ask
 * @typedef {{ turn: Turn, show(receipt: Receipt | null): void }} Watcher
 */

;(() => {
  const NAME = 'dsh-receipts'
  const NODE_SLOT = 'conversation.chat.node'
  const TAIL_SLOT = 'conversation.chat.turnTail'
  /** Lines that appear within this time share a request. It also lets a new summary be written. */
  const GATHER_MS = 80
  /** The pauses before asking again for a turn that is pending, and after a failed request. */
  const PENDING_MS = [100, 150, 250, 500, 1000, 2000, 3000, 4000]
  const FAILED_MS = [1000, 5000]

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
  const STYLES = {
    line: {
      fontSize: FONT_SIZE,
      lineHeight: `calc(${FONT_SIZE} + 7px)`,
      color: colour('label-secondary'),
    },
    summary: { cursor: 'pointer', width: 'fit-content' },
    sign: { display: 'inline-block', width: '1.4em', fontWeight: 700 },
    rows: { listStyle: 'none', margin: '4px 0 0', padding: '0 0 0 1.1em' },
    code: {
      display: 'block',
      margin: '0 0 2px 1.5em',
      fontSize: `calc(${FONT_SIZE} - 1px)`,
      whiteSpace: 'pre-wrap',
      overflowWrap: 'anywhere',
    },
  }

  /** The host would leave a gap for a node of ours that is empty. */
  const NO_GAP = `[data-chat-flow-kind="${NAME}"]:not(:has(details)) { display: none }`

  /** @type {(row: any) => boolean} */
  const isRow = (row) =>
    Object.keys(TONES).includes(row?.tone) &&
    [row.text?.en, row.text?.zh, row.command ?? '', row.output ?? ''].every(
      (text) => typeof text === 'string',
    )

  /** @type {(it: any) => boolean} */
  const isReceipt = (it) => it === null || (isRow(it) && Array.from(it.rows ?? []).every(isRow))

  /**
   * @param {any} connection
   * @param {[channel: string, endpoint: string]} route
   * @returns {Ask} It rejects on anything but a well-formed answer.
   */
  function asker(connection, route) {
    return async (sessionId, turns, isOpen) => {
      const { value } = await connection.rpc.call(...route, { sessionId, turns, isOpen })
      const answer = value.notice ? underLatest(turns, value.notice) : value
      if (answer.receipts.length === turns.length && answer.receipts.every(isReceipt)) return answer
      throw new TypeError('the answer is malformed')
    }
  }

  /**
   * A notice is shown once, under the latest turn, and no other turn has a line.
   * @type {(turns: Turn[], notice: Receipt) => Answer}
   */
  function underLatest(turns, notice) {
    const latest = turns.reduce((kept, other) => (other.turn > kept.turn ? other : kept))
    return { receipts: turns.map((turn) => (turn === latest ? notice : null)), isPending: false }
  }

  /**
   * Keeps the lines of each session up to date. A new line has all of its session asked for again,
   * since its turn may have reported the end of an earlier one's background job.
   * @param {Ask} ask
   * @returns {(sessionId: string, watcher: Watcher) => () => void} It returns the way to stop.
   */
  function watcher(ask) {
    /** @type {Map<string, { watchers: Set<Watcher>, timer?: any, round: number }>} */
    const sessions = new Map()

    /** @type {(sessionId: string, delay: number | undefined, tries: number) => void} */
    function refreshIn(sessionId, delay, tries) {
      const session = sessions.get(sessionId)
      if (!session || delay === undefined) return
      clearTimeout(session.timer)
      const round = ++session.round
      session.timer = setTimeout(async () => {
        const watchers = [...session.watchers]
        const turns = watchers.map(({ turn }) => turn)
        const answer = await ask(sessionId, turns, false).catch(() => undefined)
        if (session.round !== round) return
        for (const [at, receipt] of answer?.receipts.entries() ?? []) watchers[at].show(receipt)
        if (!answer) refreshIn(sessionId, FAILED_MS[tries], tries + 1)
        else if (answer.isPending) refreshIn(sessionId, PENDING_MS[tries], tries + 1)
      }, delay)
    }

    return (sessionId, watcher) => {
      const session = sessions.get(sessionId) ?? { watchers: new Set(), round: 0 }
      sessions.set(sessionId, session)
      session.watchers.add(watcher)
      refreshIn(sessionId, GATHER_MS, 0)
      return () => {
        session.watchers.delete(watcher)
        if (session.watchers.size > 0) return
        clearTimeout(session.timer)
        sessions.delete(sessionId)
      }
    }
  }

  /**
   * @param {any} React
   * @param {Ask} ask
   * @returns {(props: any) => unknown} the component
   */
  function line({ createElement: h, useEffect, useState }, ask) {
    const watch = watcher(ask)
    // A command is copied without its prompt, so that it runs as pasted.
    const prompt = h('span', { style: { userSelect: 'none' } }, '$ ')

    /** @type {(row: Row, language: keyof Phrase) => unknown[]} */
    const words = ({ tone, text }, language) => {
      const [sign, token] = TONES[tone]
      const style = { ...STYLES.sign, color: colour(token) }
      const strong = tone === 'bad' ? { color: style.color } : undefined
      return [
        h('span', { 'aria-hidden': true, style }, sign),
        h('span', { style: strong }, text[language]),
      ]
    }

    /** @type {(row: Row, language: keyof Phrase, key: number) => unknown} */
    const item = (row, language, key) =>
      h(
        'li',
        { key },
        ...words(row, language),
        row.command && h('code', { style: STYLES.code }, prompt, row.command),
        row.output && h('samp', { style: STYLES.code }, row.output),
      )

    return ({ sessionId, node, turn: location, t }) => {
      const turn = node?.data ?? turnOf(location?.end)
      const [receipt, setReceipt] = useState(null)
      const [isOpen, setOpen] = useState(false)
      const [rows, setRows] = useState(null)
      const [key, shown] = [JSON.stringify([sessionId, turn]), JSON.stringify(receipt)]
      useEffect(() => {
        setReceipt(null)
        return turn ? watch(sessionId, { turn, show: setReceipt }) : undefined
      }, [key])
      useEffect(() => {
        setRows(null)
        if (!isOpen || !receipt || receipt.rows) return undefined
        let isWanted = true
        ask(sessionId, [turn], true).then(
          ({ receipts }) => isWanted && setRows(receipts[0]?.rows ?? null),
          () => {},
        )
        return () => {
          isWanted = false
        }
      }, [key, shown, isOpen])
      if (!receipt) return h('style', null, NO_GAP)

      const language = t?.('language') === 'zh' ? 'zh' : 'en'
      /** @type {Row[]} */
      const details = Array.from(receipt.rows ?? rows ?? [])
      /** @type {(event: any) => void} */
      const onToggle = (event) => setOpen(event.currentTarget.open)
      return h(
        'details',
        { 'data-receipt': turn.turn, lang: language, style: STYLES.line, open: isOpen, onToggle },
        h('summary', { style: STYLES.summary }, ...words(receipt, language)),
        h('ul', { style: STYLES.rows }, ...details.map((row, at) => item(row, language, at))),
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
   * @param {(name: string) => any} require
   */
  function mount(ctx, require) {
    const React = /** @type {any} */ (require('react'))
    /** @type {(channel: string, endpoint: string) => unknown} */
    const lineFrom = (...route) => line(React, asker(ctx.connection, route))
    const languages = { en: { language: 'en' }, zh: { language: 'zh' } }
    ctx.effect(() => ctx.locale.register(NAME, languages))
    // Without an order, the line would fall below the changes card when the plugin is enabled live.
    const entry = { name: TAIL_SLOT, id: NAME, locale: NAME, order: -1 }
    ctx.slots.inject(TAIL_SLOT, () => {
      if (ctx.slots.spec?.(TAIL_SLOT)?.kind !== 'list') return () => {}
      return ctx.slots.register(entry, lineFrom('/api', `${NAME}/receipts`))
    })
    ctx.inject(['conversationEvents'], (/** @type {unknown} */ scope) =>
      addAsNode(scope, lineFrom(`/${NAME}`, 'receipts')),
    )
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
