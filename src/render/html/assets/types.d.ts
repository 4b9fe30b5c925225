// The data that `../page.rs` writes into the page.

export type Outcome = 'failed' | 'doubtful' | 'succeeded' | 'quiet'

export interface Check {
  status: 'succeeded' | 'failed' | 'inconclusive' | 'not-run' | 'unresolved'
  category: string
  runner: string
  command: string | null
  stale: boolean
  testsChanged: boolean
  replaced: boolean
  notes: string
}

export interface Turn {
  session: number
  number: number
  time: string
  outcome: Outcome
  activity: string
  edits: number
  checks: Check[]
  flags: string[]
  stop: [string, string] | null
  unsigned: boolean
}

export interface Session {
  hash: string
  parent: string | null
  id: string | null
  project: string | null
  title: string | null
  endFlags: string[] | null
  stop: string | null
}

export interface Page {
  madeAt: string
  revealed: boolean
  integrity: { status: string; headline: string; facts: [string, string][] }
  flags: [string, string][]
  sessions: Session[]
  turns: Turn[]
  holes: string[]
}
