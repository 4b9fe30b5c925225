//! What the index of one file holds. The stored form is that of these types, so a change to them
//! needs a new `FORMAT` in `file.rs`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::ledger::verify::walker::Shortcut;
use crate::tlog::Hash;

/// The leaves under the smallest subtree whose root is stored, as in a tile of C2SP's tlog-tiles.
pub(super) const BLOCK_RECORDS: u64 = 256;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Index {
    pub(super) shortcut: Shortcut,
    pub(super) unsigned: u64,
    pub(super) last_collected_at: i64,
    pub writers: Vec<IndexedWriter>,
    pub sessions: Vec<IndexedSession>,
    /// In the order of the records.
    pub marks: Vec<Mark>,
    /// The whole file, cut before each multiple of [`BLOCK_RECORDS`].
    pub(super) blocks: Vec<Extent>,
    /// The frontier before the file, and then each perfect subtree of whole blocks that ends in it.
    /// They are ordered by their end, and then from the smallest.
    pub(super) subtrees: Vec<(Range<u64>, Hash)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct IndexedWriter {
    pub instance: String,
    pub last_record_at: i64,
    /// By its last `open` or `close` record, if the file has one.
    pub is_open: Option<bool>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct IndexedSession {
    pub id_hash: Digest,
    /// The session that delegated to it.
    pub parent: Option<Digest>,
    /// The digests of all the code that its summaries name, and the root of each work tree in which
    /// one of its checks failed on unknown files.
    pub codes: Vec<Digest>,
    /// The blocks that hold its records.
    pub(super) blocks: Vec<usize>,
}

/// A record that bears on the list of turns, or on the report.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mark {
    pub sequence: u64,
    pub kind: MarkKind,
}

/// What a filter needs of a summary, and where the whole of it lies.
#[derive(Clone, Serialize, Deserialize)]
pub struct SummaryMark {
    pub writer: usize,
    pub session: usize,
    pub turn: u64,
    pub end_seq: Option<u64>,
    pub ended_at: i64,
    pub is_flagged: bool,
    /// The CLI ran the command, so the summary is of no turn in DSH.
    pub is_run: bool,
    pub is_signed: bool,
    pub extent: Extent,
}

/// `writer` and `session` are places in the index's lists.
#[derive(Clone, Serialize, Deserialize)]
pub enum MarkKind {
    TurnStart {
        writer: usize,
        session: usize,
        seq: u64,
        time: i64,
    },
    Summary(SummaryMark),
    /// A `turn-progress` record that no later record of its file replaces.
    Progress(SummaryMark),
    /// The whole line of a `segment`, `gap`, `recovery` or `pruned` record.
    Note(String),
    /// A turn's start, a summary, a gap or a session in a shape that this version does not know.
    Unreadable,
}

/// Where some lines are, and the SHA-256 of their leaf hashes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Extent {
    pub(super) offset: u64,
    pub(super) length: u64,
    pub(super) digest: Hash,
}

impl Index {
    pub(super) fn sequences(&self) -> Range<u64> {
        self.shortcut.first..self.shortcut.tree.size()
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().filter_map(|mark| match &mark.kind {
            MarkKind::Note(text) => Some(text.as_str()),
            _ => None,
        })
    }
}
