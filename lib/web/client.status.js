// The session's status in DSH 0.2: beside the title of the open session, and as a sign on each row of
// the sidebar. `client.js` has the host load this file, and the words come from `src/render/words/`.

/**
 * @typedef {import('./client.js').Kit} Kit
 * @typedef {import('./client.js').Link} Link
 * @typedef {import('./client.js').Phrase} Phrase
 * @typedef {import('./client.js').Receipt} Receipt
 * @typedef {Receipt & { isOwn?: boolean }} Status
 *
 * @typedef {object} Shown
 * @property {Map<string, Status | null>} statuses by session
 * @property {Receipt} [notice] why there are no statuses
 * @property {string} [revision] changes when the details of an open session may have
 *
 * @typedef {object} Details
 * @property {import('./client.js').Row[]} rows
 * @property {Phrase | null} [request]
 * @property {Phrase} [requestLabel]
 * @property {Phrase} [reportLabel]
 */

;(() => {
  const NAME = 'dsh-receipts'
  /** Sessions that appear within this time share a request. */
  const GATHER_MS = 80
  /** The pause after a request that the server did not hold. */
  const UNHELD_MS = 2000
  /** How long a turn may take to appear in the chat. */
  const TURN_PATIENCE_MS = 5000
  const PANEL_PX = 620
  const MARGIN_PX = 8

  const { document, window } = /** @type {any} */ (globalThis)
  const BORDER = '1px solid var(--dsw-alias-border-l2, currentColor)'
  const BUTTON = { font: 'inherit', color: 'inherit', background: 'none', cursor: 'pointer' }
  const STYLES = {
    status: {
      border: BORDER,
      borderRadius: 12,
      padding: '1px 10px',
      fontFamily: 'inherit',
      maxWidth: '50cqw',
      overflow: 'hidden',
      whiteSpace: 'nowrap',
      textOverflow: 'ellipsis',
      WebkitAppRegion: 'no-drag',
    },
    panel: {
      inset: 'auto',
      margin: 0,
      boxSizing: 'border-box',
      width: `min(${PANEL_PX}px, 100vw - ${2 * MARGIN_PX}px)`,
      maxHeight: '75vh',
      overflow: 'auto',
      padding: '12px 16px',
      border: BORDER,
      borderRadius: 12,
      background: 'var(--dsw-alias-bg-layer-1, Canvas)',
      boxShadow: '0 8px 24px rgb(0 0 0 / 15%)',
      WebkitAppRegion: 'no-drag',
    },
    actions: { display: 'flex', flexWrap: 'wrap', gap: 8, marginTop: 10 },
    action: { ...BUTTON, border: BORDER, borderRadius: 8, padding: '3px 10px' },
    link: { ...BUTTON, border: 0, padding: 0, marginLeft: 8, textDecoration: 'underline' },
    sign: { fontSize: 12, fontWeight: 700, lineHeight: '16px' },
  }

  /**
   * Keeps the statuses of all the sessions in view up to date, with one request. The server holds
   * that until a status changes. A page that is hidden holds none.
   * @param {Kit} kit
   */
  function statusSource({ ask, maxItems, pause, persist, checked }) {
    /** @type {Set<{ sessionId: string, isOpen: boolean, onChange(): void }>} */
    const watchers = new Set()
    /** @type {Shown} */
    let shown = { statuses: new Map() }
    /** @type {AbortController | undefined} */
    let round
    let asked = { sessionIds: /** @type {string[]} */ ([]), openCount: 0 }

    /** @type {(news: Shown) => void} */
    function show(news) {
      shown = news
      for (const { onChange } of watchers) onChange()
    }

    function wanted() {
      const all = [...watchers]
      const open = new Set(all.filter((it) => it.isOpen).map((it) => it.sessionId))
      const sessionIds = [...new Set([...open, ...all.map((it) => it.sessionId)])]
      return { sessionIds: sessionIds.slice(0, maxItems), openCount: open.size }
    }

    /** @type {(held: object, signal: AbortSignal) => Promise<any>} */
    async function fetchStatuses(held, signal) {
      const { sessionIds } = asked
      const answer = await ask({ ask: 'statuses', ...asked, ...held }, signal)
      const [notice] = checked([answer.notice ?? null], 1)
      const list = notice || answer.isOff ? [] : checked(answer.statuses, sessionIds.length)
      return { ...answer, statuses: new Map(list.map((status, at) => [sessionIds[at], status])) }
    }

    /** @type {(signal: AbortSignal) => Promise<void>} */
    async function follow(signal) {
      await pause(GATHER_MS, signal)
      if (!signal.aborted) asked = wanted()
      /** @type {string | undefined} */
      let knownVersion
      for (;;) {
        const earlier = knownVersion
        const attempt = () => {
          const held = knownVersion === undefined ? {} : { knownVersion }
          // A second try is not held, so that it tells whether the server is there.
          knownVersion = undefined
          return fetchStatuses(held, signal)
        }
        const answer = await persist(attempt, signal, (notice) =>
          show({ statuses: new Map(), notice }),
        )
        if (!answer) return
        show(answer)
        if (answer.isOff) return
        knownVersion = answer.version
        if (knownVersion === earlier) await pause(UNHELD_MS, signal)
      }
    }

    function restart() {
      round?.abort()
      round = undefined
      asked = { sessionIds: [], openCount: 0 }
      if (watchers.size === 0 || document.hidden) return
      round = new AbortController()
      follow(round.signal)
    }

    /** @type {(sessionId: string, isOpen: boolean, onChange: () => void) => () => void} */
    function watch(sessionId, isOpen, onChange) {
      const watcher = { sessionId, isOpen, onChange }
      watchers.add(watcher)
      const place = asked.sessionIds.indexOf(sessionId)
      if (place < 0 || (isOpen && place >= asked.openCount)) restart()
      return () => {
        watchers.delete(watcher)
        if (watchers.size === 0) restart()
      }
    }
    return { watch, restart, read: () => shown }
  }

  /**
   * Adds to the end of what was typed, and sends nothing.
   * @param {any} actions DSH's `inputActions`
   * @param {any} input DSH's `InputState`
   * @param {string} text
   */
  function addToComposer(actions, { draft, occurrences }, text) {
    document.querySelector('[data-composer-seat] [contenteditable=true]')?.focus()
    if (draft.includes(text)) return
    // The composer counts a reference, such as an @file, as one character.
    let end = draft.length
    for (const { length } of occurrences) end -= length - 1
    const span = { ...actions.captureInsertion(), start: end, end }
    actions.insertText(/\S$/.test(draft) ? ` ${text}` : text, span)
  }

  /** @type {(file: { fileName: string, html: string }) => void} */
  function download({ fileName, html }) {
    const href = URL.createObjectURL(new Blob([html], { type: 'text/html' }))
    Object.assign(document.createElement('a'), { href, download: fileName }).click()
    setTimeout(() => URL.revokeObjectURL(href), 60_000)
  }

  /**
   * Shows a turn's line in the chat, with the keyboard on it. The chat may have to load the turn first.
   * @param {any} session DSH's session
   * @param {number} turn
   * @param {any} outline DSH's `turnOutline` of the session
   * @param {Kit['pause']} pause
   */
  async function goToTurn(session, turn, outline, pause) {
    document
      .querySelector('[data-conversation-tabs] [role=tab][aria-selected=false]:first-child')
      ?.click()
    const start = outline?.find((/** @type {any} */ entry) => entry.turn === turn)
    if (start) await session?.loadThrough(start.seq)
    const isLast = outline?.at(-1)?.turn === turn
    const patience = AbortSignal.timeout(TURN_PATIENCE_MS)
    let target
    while (!target && !patience.aborted) {
      await pause(GATHER_MS, patience)
      target = document.querySelector(`[data-receipt="${turn}"] > summary`)
      // A turn that is still running has no line.
      if (isLast) target ??= [...document.querySelectorAll(`[data-chat-turn="${turn}"]`)].at(-1)
    }
    target?.scrollIntoView({ block: 'center' })
    target?.focus({ preventScroll: true })
  }

  /**
   * @param {any} ctx
   * @param {any} React
   * @param {Kit} kit
   */
  function addStatus(ctx, React, kit) {
    const { createElement: h, useCallback, useEffect, useId, useRef, useState } = React
    const { ask, layout, pause, persist, checked, languageOf } = kit
    const source = statusSource(kit)

    /** @type {(sessionId: string, isOpen: boolean) => Shown} */
    function useShown(sessionId, isOpen) {
      /** @type {(onChange: () => void) => () => void} */
      const watch = (onChange) => source.watch(sessionId, isOpen, onChange)
      return React.useSyncExternalStore(useCallback(watch, [sessionId]), source.read)
    }

    /** @type {(sessionId: string, signal: AbortSignal) => Promise<Details>} */
    async function fetchDetails(sessionId, signal) {
      const details = await ask({ ask: 'details', sessionId }, signal)
      const { notice, rows, request, requestLabel, reportLabel } = details
      if (notice) return { rows: /** @type {Receipt[]} */ (checked([notice], 1)) }
      const phrases = [request ?? requestLabel, requestLabel, reportLabel]
      checked(
        phrases.map((text) => ({ tone: 'plain', text, rows })),
        phrases.length,
      )
      return details
    }

    /** @type {(props: any) => unknown} What the status opens to. */
    function Opened({ sessionId, revision, lang, close, inputActions, useInput, useProjection }) {
      const [details, setDetails] = useState(/** @type {Details} */ ({ rows: [] }))
      const [failure, setFailure] = useState(null)
      const [input, outline] = [
        useInput((/** @type {unknown} */ it) => it),
        useProjection('turnOutline'),
      ]
      const saving = useRef(null)
      useEffect(() => () => saving.current?.abort(), [])
      useEffect(() => {
        const opening = new AbortController()
        persist(
          () => fetchDetails(sessionId, opening.signal),
          opening.signal,
          (notice) => setDetails({ rows: [notice] }),
        ).then((details) => details && setDetails(details))
        return () => opening.abort()
      }, [sessionId, revision])

      async function saveReport() {
        saving.current?.abort()
        saving.current = new AbortController()
        const { signal } = saving.current
        const attempt = async () => {
          const file = await ask({ ask: 'report', sessionId }, signal)
          setFailure(checked([file.notice ?? null], 1)[0])
          if (typeof file.html === 'string') download(file)
        }
        await persist(attempt, signal, setFailure)
      }

      /** @type {(link: Link) => void} */
      function followLink(link) {
        close()
        if (link.sessionId) ctx.get('uiWorkspace')?.openSession(link.sessionId)
        else
          goToTurn(
            ctx.get('sessions')?.binding(sessionId)?.session,
            Number(link.turn),
            outline,
            pause,
          )
      }

      /** @type {(label: Phrase, style: object, onClick: () => unknown) => unknown} */
      const button = (label, style, onClick) =>
        h('button', { type: 'button', style, onClick }, label[/** @type {keyof Phrase} */ (lang)])
      const { rows, request, requestLabel, reportLabel } = details
      const draft = () => {
        close()
        addToComposer(inputActions, input, request[lang])
      }
      return h(
        React.Fragment,
        null,
        layout.list(failure ? [...rows, failure] : rows, lang, (link) =>
          button(link.text, STYLES.link, () => followLink(link)),
        ),
        h(
          'div',
          { style: STYLES.actions },
          request && button(requestLabel, STYLES.action, draft),
          reportLabel && button(reportLabel, STYLES.action, saveReport),
        ),
      )
    }

    /** @type {(props: any) => unknown} */
    function Popover({ status, ...props }) {
      const [id, button, panel] = [useId(), useRef(null), useRef(null)]
      const [place, setPlace] = useState(null)
      useEffect(() => {
        /** @type {(event: any) => void} */
        const onToggle = ({ newState }) => {
          const { left, bottom } = button.current.getBoundingClientRect()
          const room = window.innerWidth - PANEL_PX - MARGIN_PX
          const place = { top: bottom + 6, left: Math.max(MARGIN_PX, Math.min(left, room)) }
          setPlace(newState === 'open' ? place : null)
        }
        panel.current.addEventListener('beforetoggle', onToggle)
      }, [])
      const { lang } = props
      const close = () => panel.current.hidePopover()
      const style = { ...BUTTON, font: undefined, ...layout.styles.line, ...STYLES.status }
      return h(
        React.Fragment,
        null,
        h(
          'button',
          {
            ref: button,
            type: 'button',
            popovertarget: id,
            'data-receipts-status': '',
            lang,
            style,
          },
          ...layout.words(status, lang),
        ),
        h(
          'div',
          {
            ref: panel,
            id,
            lang,
            popover: 'auto',
            role: 'dialog',
            'aria-label': status.text[lang],
            style: { ...layout.styles.line, ...STYLES.panel, ...place },
          },
          h('div', { style: { fontWeight: 600 } }, ...layout.words(status, lang)),
          place && (status.rows ? layout.list(status.rows, lang) : h(Opened, { ...props, close })),
        ),
      )
    }

    /** @type {(props: any) => unknown} */
    function OpenStatus({ t, sessionId, inputActions, useInput, useProjection }) {
      const { statuses, notice, revision } = useShown(sessionId, true)
      const status = notice ?? statuses.get(sessionId)
      const props = { sessionId, revision, inputActions, useInput, useProjection }
      return status ? h(Popover, { ...props, key: sessionId, status, lang: languageOf(t) }) : null
    }

    /** @type {(props: any) => unknown} */
    function RowSign({ t, sessionId }) {
      const status = useShown(sessionId, false).statuses.get(sessionId)
      if (!status) return null
      const [sign, color] = layout.signOf(status.tone)
      const faint = 'var(--dsw-alias-label-caption, GrayText)'
      const style = { ...STYLES.sign, color: status.isOwn ? color : faint }
      const label = status.text[languageOf(t)]
      return h(
        'span',
        { role: 'img', 'aria-label': label, 'data-receipts-sign': sessionId, style },
        sign,
      )
    }

    /** @type {(props: any) => unknown} The card is dark in both themes, so the words take its colour. */
    function HoverWords({ t, sessionId }) {
      const status = useShown(sessionId, false).statuses.get(sessionId)
      if (!status) return null
      const [lang, style] = [languageOf(t), { fontSize: 12, color: '#cfd3d6' }]
      return h('div', { lang, style }, `${layout.signOf(status.tone)[0]} ${status.text[lang]}`)
    }

    const places = {
      'conversation.session.header.actions': OpenStatus,
      'sidebar.session.row.leading': RowSign,
      'sidebar.session.row.hover': HoverWords,
    }
    for (const [name, component] of Object.entries(places)) {
      ctx.slots.inject(name, () => ctx.slots.register({ name, id: NAME, locale: NAME }, component))
    }
    ctx.effect(() => {
      document.addEventListener('visibilitychange', source.restart)
      return () => document.removeEventListener('visibilitychange', source.restart)
    })
  }

  const loader = /** @type {any} */ (globalThis).__ModuleLoader__
  loader?.load({ id: NAME, chunk: 'client.status.js', factory: () => ({ addStatus }) })
})()
