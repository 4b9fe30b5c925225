/** The Cordis plugin's name. */
export const name: 'dsh-receipts'

/**
 * Mounts the plugin. It listens at once, and resolves when the ledger has been checked.
 * Rejects on bad config, an unusable path, or a damaged ledger at the first load.
 */
export function apply(ctx: Context, config?: Config | null): Promise<void>

/**
 * The RFC 8785 form of a value, with a lone surrogate kept as its escape.
 * @throws {TypeError} with the path of the first part that is not lossless JSON
 * @throws {RangeError} past 10,000,000 values
 */
export function canonicalJson(value: unknown): string

/** `sha256:` and the hex SHA-256 of {@link canonicalJson}, which throws alike. */
export function hashObservedValue(value: unknown): Sha256

/** The v1 receipt of the turn that `endEvent` closes. It writes nothing. */
export function createReceipt(
  session: { readonly id: string; readonly events: readonly SessionEvent[] },
  endEvent: SessionEvent,
): Receipt

/** The checks in a command line, in order, with those that `checks` declares. It runs nothing. */
export function analyzeCommand(
  command: string,
  shell?: 'bash' | 'pwsh',
  checks?: readonly DeclaredCheck[],
): CommandCheck[]

/**
 * Checks a ledger or a v1 receipts file off the JavaScript thread, as `dsh-receipts verify --json`
 * does. A missing or damaged file is a result; only bad arguments reject.
 */
export function verifyLedger(path: string, options?: VerifyOptions): Promise<Verification>

export type Sha256 = `sha256:${string}`
export type Category = 'test' | 'typecheck' | 'lint' | 'build' | 'check'

/** The part of a Cordis context that the plugin uses. */
export interface Context {
  on(event: string, listener: (...args: never[]) => void): () => unknown
  effect(setup: () => () => Promise<void>): unknown
  get?(service: string): unknown
  inject?(services: string[], use: (scope: object) => void): unknown
  root?: object
}

/** Every path must be absolute. */
export interface Config {
  receipts?: {
    enabled?: boolean
    /** Default: `$DSH_HOME/verification-receipts/v1/receipts.jsonl` */
    outputPath?: string
  }
  evidence?: {
    enabled?: boolean
    /** Default: `$DSH_HOME/evidence-audit/evidence-receipts.jsonl` */
    outputPath?: string
    /** Default: `keyed`. Anyone can test a guess against a `plain` digest. */
    hashing?: 'keyed' | 'plain'
    /** Default: `folded`, one record for each run of streamed chunks. */
    chunks?: 'folded' | 'each'
    /** Default: `$DSH_HOME/evidence-keys/secret` */
    secretPath?: string
    /** A folder elsewhere that receives a copy of each checkpoint. */
    anchorDir?: string
    /** Default: 33,554,432 */
    segmentBytes?: number
  }
  /** Commands that are checks although their names do not say so. */
  checks?: readonly DeclaredCheck[]
  workspace?: {
    /** Default: true. With false no git work tree is read, and edits are told from commands alone. */
    enabled?: boolean
  }
  web?: {
    /** Default: true. With false DSH's web UI shows no line under a turn. */
    enabled?: boolean
  }
}

export interface DeclaredCheck {
  /** The leading words of one command, such as `make ci`, with no quotes or shell operators. */
  command: string
  /** What it checks. At least one. */
  categories: readonly Category[]
}

export interface SessionEvent {
  readonly type: string
  readonly seq: number
  readonly time: number
  readonly data: unknown
  readonly surfaceOp?: unknown
  readonly sourceEventSeqs?: readonly number[]
  readonly ignorable?: boolean
}

/** A row of the receipts file. Its signals are keyword matches, never proof that a check ran. */
export interface Receipt {
  schemaVersion: 1
  kind: 'dsh-verification-receipt'
  sessionIdHash: Sha256
  turn: number
  turnEndSeq: number
  endedAt: number
  outcome: string
  tools: {
    calls: number
    succeeded: number
    failed: number
    unresolved: number
    topLevel: number
    nested: number
  }
  verificationSignals: {
    source: 'tool-name' | 'command'
    category: Category
    status: 'succeeded' | 'failed' | 'unresolved'
  }[]
  claim: 'execution-trace-only'
  receiptHash: Sha256
}

export interface CommandCheck {
  category: Category
  /** A name from the built-in table, such as `pytest` or `npm-script`. */
  runner: string
  /** The command line can exit 0 although this check fails. */
  masked: boolean
}

export interface VerifyOptions {
  /** The file of a checkpoint kept elsewhere, which the ledger must agree with. */
  checkpoint?: string
  /** The public key that must have signed the ledger, as `dsh-receipts key` prints it. */
  key?: string
  /** A folder of anchors that the ledger must agree with. */
  anchorDir?: string
  /** The file of the ledger's secret. Default: the one in DSH's home, if it is there. */
  secret?: string
  /** Default: `$DSH_HOME`, else `~/.dsh` */
  dshHome?: string
  /** Check only the hash chain of one file, such as another plugin's. */
  chainOnly?: boolean
}

export interface Verification {
  file: string
  format: 'ledger' | 'receipts' | 'chain'
  status: 'intact' | 'torn-tail' | 'damaged' | 'restarted' | 'unverifiable'
  /** How many records were found sound, up to the fault if there is one. */
  records: number
  /** Set exactly when the status is `damaged` or `unverifiable`. */
  fault: { file: string; line: number | null; cause: string } | null
  logId: string | null
  /** With the source `ledger`, only the ledger itself vouches for the key. */
  trustedKey: { key: string; source: 'given' | 'secret' | 'ledger' } | null
  /** How many records the ledger's own checkpoint covers, pruned ones included. */
  checkpointSize: number | null
  /** How many of the last records no checkpoint covers. */
  unsigned: number
  /** How many of the first records were pruned. */
  pruned: number
  segments: number
  tornTail: boolean
  /** The chains that repairs have set aside. */
  restartedFrom: string[] | null
  gaps: {
    sequence: number
    count: number
    /** How many turn summaries were dropped too. Absent for none. */
    summaries?: number
    reason: 'queue-full' | 'write-failed' | 'ledger-stopped' | 'invalid-observation'
  }[]
  recoveries: { sequence: number; files: { name: string; bytes: number; fileHash: Sha256 }[] }[]
  /** Writers with an `open` record and no `close`: they crashed, or are still running. */
  unclosedInstances: string[]
  lastCollectedAt: number | null
}
