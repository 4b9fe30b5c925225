// The data that `../page.rs` and `../rows.rs` write into the page.

export type Outcome = 'bad' | 'doubtful' | 'fixed' | 'good' | 'partial' | 'plain'

/** English words, to be shown through `say`. */
type Text = string

export interface Check {
  status: 'succeeded' | 'failed' | 'inconclusive' | 'not-run' | 'unresolved'
  category: Text
  outcome: Outcome
  result: Text
  runner: Text
  command?: string
  stale: boolean
  testsChanged?: true
  notes: Text
}

export interface Flag {
  name: string
  label: Text
  meaning: Text
  outcome: Outcome
  categories: string[]
}

export interface Turn {
  session: number
  number: number
  time: string
  outcome: Outcome
  headline: Text
  activity: Text
  edits: number
  checks: Check[]
  flags: Flag[]
}

export interface Session {
  hash: string
  parent: string | null
  isRun: boolean
  id: string | null
  project: string | null
  title: string | null
  earlierTurns: number
  outcome: Outcome
  headline: Text
  flags: Flag[]
  failures: [number, Check][]
}

export interface Page {
  madeAt: string
  revealed: boolean
  integrity: {
    status: string
    label: Text
    headline: Text
    facts: [Text, Text][]
    steps: [Text, string | null][]
  }
  leftOut: Text[]
  noText: Text[]
  flags: Flag[]
  sessions: Session[]
  turns: Turn[]
  holes: Text[]
  chinese: Record<Text, string>
}
