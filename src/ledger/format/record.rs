//! The kinds of record. `docs/formats.md` describes each field.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use crate::clock::now_ms;
use crate::digest::{Digest, Hashing};
use crate::disk::{self, During};
use crate::identifier::{Identifier, MaybeKnown};
use crate::summary::TurnSummary;
use crate::text::counted;

/// A record without the fields that the chain gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Record {
    Segment(Segment),
    Open(Open),
    Close,
    Session(Session),
    SessionEvent(SessionEvent),
    SessionEventRun(SessionEventRun),
    ToolResult(ToolResult),
    TurnSummary(Box<TurnSummary>),
    /// The summary of a turn that has not ended. The writer's next for that turn takes its place.
    TurnProgress(Box<TurnSummary>),
    Gap(Gap),
    Recovery(Recovery),
    Restart(Restart),
    Pruned(Pruned),
}

/// A record on its way into the ledger.
#[derive(Clone, Debug)]
pub struct Entry {
    pub collected_at: i64,
    pub record: Record,
    /// The session that it is about. The writer introduces that once in each segment.
    pub session: Option<Arc<Session>>,
}

impl Entry {
    pub fn now(record: Record) -> Self {
        Self {
            collected_at: now_ms(),
            record,
            session: None,
        }
    }
}

/// The `eventType` in the text of a record, found without parsing it.
pub fn event_type_in(line: &str) -> Option<&str> {
    Some(line.split_once(r#""eventType":""#)?.1.split_once('"')?.0)
}

pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    bytes
}

/// A chain's random name: 32 hex digits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct LogId(String);

const ORIGIN_PREFIX: &str = "dsh-receipts/";

impl LogId {
    pub fn new(text: &str) -> Option<Self> {
        let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        (text.len() == 32 && text.bytes().all(is_digit)).then(|| Self(text.to_owned()))
    }

    pub(crate) fn random() -> Self {
        Self(hex::encode(random::<16>()))
    }

    pub fn from_origin(origin: &str) -> Option<Self> {
        Self::new(origin.strip_prefix(ORIGIN_PREFIX)?)
    }

    /// The origin of the chain's checkpoints, and the name of its key.
    pub fn origin(&self) -> String {
        format!("{ORIGIN_PREFIX}{}", self.0)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for LogId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::new(&text).ok_or("a logId is 32 hex digits")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Segment {
    pub log_id: LogId,
    pub public_key: String,
    /// The roots of the perfect subtrees over all earlier records, largest first.
    pub frontier: Vec<Digest>,
    /// Present in a chain that a repair began: every chain that it replaces. It stands in each
    /// segment so that it outlives a prune, and so that start-up need not read the first segment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restarted_from: Option<Vec<LogId>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Open {
    pub version: String,
    pub hashing: Hashing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub session_id_hash: Digest,
    /// The version of the host's session format, or null where the host did not say.
    pub format_version: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_session_id_hash: Option<Digest>,
    pub subagent: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionEvent {
    pub session_id_hash: Digest,
    pub event_type: Identifier,
    pub event_seq: u64,
    pub event_time: i64,
    pub event_data_hash: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignorable: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionEventRun {
    pub session_id_hash: Digest,
    pub event_type: Identifier,
    pub first_event_seq: u64,
    pub last_event_seq: u64,
    pub events_hash: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub tool_name: Identifier,
    pub call_id_hash: Digest,
    pub root_call_id_hash: Digest,
    pub session_id_hash: Option<Digest>,
    pub arguments_hash: Option<Digest>,
    pub outcome_hash: Digest,
    pub is_error: bool,
    pub has_parent: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_code: Option<Identifier>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Gap {
    /// How many observations were not recorded.
    pub count: u64,
    /// How many turn summaries were dropped too. `None` for none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summaries: Option<u64>,
    pub reason: MaybeKnown<GapReason>,
    pub ranges: Vec<GapRange>,
    /// More ranges were lost than are listed.
    pub truncated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapReason {
    /// The writer was further behind than the queue holds.
    QueueFull,
    /// The disk was full or failing.
    WriteFailed,
    /// The ledger was damaged, and took no records until it was repaired.
    LedgerStopped,
    /// The host's value was not lossless JSON, or not of the expected shape.
    InvalidObservation,
}

impl MaybeKnown<GapReason> {
    pub fn in_words(&self) -> String {
        let cause = match self {
            Self::Known(GapReason::QueueFull) => "the disk could not keep up",
            Self::Known(GapReason::WriteFailed) => "writing failed",
            Self::Known(GapReason::LedgerStopped) => "the ledger was damaged",
            Self::Known(GapReason::InvalidObservation) => "the host gave a value that is not JSON",
            Self::Unknown(word) => return format!("for an unknown reason: {word}"),
        };
        format!("because {cause}")
    }
}

/// `7 observations`, or `7 observations and 2 turn summaries`.
pub fn losses_in_words(observations: u64, summaries: Option<u64>) -> String {
    let observations = counted(observations, "observation");
    match summaries {
        None => observations,
        Some(1) => format!("{observations} and 1 turn summary"),
        Some(count) => format!("{observations} and {count} turn summaries"),
    }
}

/// Lost observations of one session. The seqs are null where only tool results were lost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GapRange {
    pub session_id_hash: Digest,
    pub first_event_seq: Option<u64>,
    pub last_event_seq: Option<u64>,
}

/// A file that was set aside or deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileDigest {
    pub name: String,
    pub bytes: u64,
    pub file_hash: Digest,
}

impl FileDigest {
    pub(crate) fn of(path: &Path) -> disk::Result<Self> {
        let (bytes, file_hash) = Digest::of_reader(disk::open(path)?).during("read", path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self {
            name: name.into_owned(),
            bytes,
            file_hash,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recovery {
    pub files: Vec<FileDigest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Restart {
    pub previous_log_id: Option<LogId>,
    pub previous_checkpoint: Option<TreeHead>,
    pub folder: String,
    pub files: Vec<FileDigest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TreeHead {
    pub size: u64,
    pub root_hash: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pruned {
    /// Every record before this one is deleted.
    pub before_sequence: u64,
    pub files: Vec<FileDigest>,
}
