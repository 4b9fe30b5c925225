//! What an audit found. These types are its `--json` document.

use serde::Serialize;

use super::seqs::{SeqSet, Span};
use crate::digest::Digest;
use crate::dsh::logs::Fault;
use crate::identifier::Identifier;

/// How many findings, and how many faults, are listed for one log. The counts are always whole.
pub const MAX_LISTED: usize = 100;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AuditStatus {
    /// Nothing that the ledger recorded was altered or is missing.
    Consistent,
    CannotTell,
    Differs,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub status: AuditStatus,
    /// The stored logs that the ledger has records of.
    pub sessions: Vec<SessionAudit>,
    /// Sessions of the ledger with no stored log in the format that it recorded.
    pub absent: Vec<Absent>,
    /// Stored logs of which the ledger has no record.
    pub unrecorded: Vec<Unrecorded>,
    pub unreadable: Vec<Fault>,
    /// `tool-result` records of the compared sessions. DSH does not store the values they cover.
    pub tool_results_outside_comparison: u64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionAudit {
    pub session_id: String,
    pub session_id_hash: Digest,
    pub file: String,
    pub format: u64,
    pub status: AuditStatus,
    pub events: Counts,
    /// The header names another parent, or another origin, than the ledger does.
    pub header_altered: bool,
    pub findings: Vec<Finding>,
    pub findings_not_listed: u64,
    pub unconfirmed: SeqSet,
    pub never_observed: Vec<Unobserved>,
    pub key_problem: Option<KeyProblem>,
    /// The lines of the log that could not be read.
    pub faults: Vec<Fault>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub matched: u64,
    pub altered: u64,
    pub missing: u64,
    pub never_observed: u64,
    pub unconfirmed: u64,
    /// Present with the right type and time, but there was no key for their data.
    pub not_compared: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub kind: FindingKind,
    pub cause: Cause,
    /// One event, or the whole of a folded run.
    #[serde(flatten)]
    pub seqs: Span,
    /// Unknown for a missing event that the plugin never observed.
    pub event_type: Option<Identifier>,
}

impl Finding {
    pub(super) fn new(cause: Cause, seqs: Span, event_type: Option<Identifier>) -> Self {
        Self {
            kind: match cause {
                Cause::Removed | Cause::PartlyRemoved => FindingKind::Missing,
                _ => FindingKind::Altered,
            },
            cause,
            seqs,
            event_type,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Altered,
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Type,
    Time,
    Ignorable,
    Data,
    /// The event repeats a seq, or stands after a larger one.
    Order,
    Removed,
    PartlyRemoved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Unobserved {
    pub reason: UnobservedReason,
    #[serde(flatten)]
    pub seqs: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnobservedReason {
    /// Copied from the session that this one was forked from.
    Inherited,
    /// Named by a `gap` record.
    Dropped,
    BeforeFirstRecord,
    /// Before the first record, in a ledger whose oldest segments were deleted.
    MaybePruned,
    BetweenRecords,
    AfterLastRecord,
}

/// Why keyed digests were not compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeyProblem {
    NoSecret,
    /// The secret does not give the ledger's public key.
    WrongSecret,
    /// Not one digest matches: the key is another session's, or every event was altered.
    SessionKeyDoesNotFit,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Absent {
    pub session_id_hash: Digest,
    pub format: Option<u64>,
    /// How many events the ledger has of it.
    pub events: u64,
    /// It may be in one of the places that could not be read.
    pub maybe_unreadable: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unrecorded {
    pub session_id: String,
    pub file: String,
    pub format: u64,
}
