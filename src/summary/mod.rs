//! The stored and printed form of a turn: the `turn-summary` record. It holds digests, numbers and
//! fixed words, and never free text. `assess/` says what it means.

mod check;
mod flag;
mod stop;

use serde::{Deserialize, Serialize};

pub use check::{Check, CheckFiles, CheckTree, Declared, KnownBy, Origin};
pub use flag::Flag;
pub use stop::Stop;

use crate::checks::{Language, Status};
use crate::digest::{Digest, ShortDigest};
use crate::identifier::{Identifier, MaybeKnown};
use crate::receipt_v1::{Claim, ToolCounts};

/// The most checks that one summary lists. At under 2,800 bytes each they fit a ledger line.
pub const MAX_CHECKS: usize = 10_000;

/// The outcome in the summary of a turn that has not ended, which is a `turn-progress` record.
pub const RUNNING: &str = "running";

/// What one turn checked and changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnSummary {
    pub session_id_hash: Digest,
    pub turn: u64,
    /// `None` for a turn whose end was not seen.
    pub turn_end_seq: Option<u64>,
    pub ended_at: i64,
    pub outcome: Identifier,
    /// `None` when the turn has no v1 row.
    pub receipt_hash: Option<Digest>,
    pub tools: ToolCounts,
    pub edits: u64,
    /// Changes that are no known edits: checkouts, and command lines that could not be read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub other_changes: u64,
    /// Steps that may have written, and are neither of those: programs, unknown tools, edits of prose.
    #[serde(default, skip_serializing_if = "is_default")]
    pub other_writes: u64,
    /// How many calls or commands changed prose. Those are no `edits`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prose_edits: u64,
    /// How many of the edits no sample of the `work_trees` shows, if there are any of those: edits
    /// outside them, and of files that git ignores.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outside_edits: u64,
    /// Without `work_trees`: the last turn whose edits only checks in other work trees have followed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unchecked_elsewhere_in: Option<u64>,
    /// The code of the session's own work tree at the turn's end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tree_hash: Option<Digest>,
    /// The work trees that were read, the session's own first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub work_trees: Vec<WorkTree>,
    /// The roots of the work trees that the turn had to do with and that could not be read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unread_work_trees: Vec<Digest>,
    /// The edits that no check has followed. `None` in a turn with no edit, and from earlier releases.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unchecked_edits: Option<Vec<Unchecked>>,
    /// In the order in which the checks began.
    pub checks: Vec<Check>,
    /// How many checks went over [`MAX_CHECKS`]. The flags take them into account.
    #[serde(default, skip_serializing_if = "is_default")]
    pub omitted_checks: u64,
    /// How many subagents were still running, or had sessions that were never seen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub open_subagents: u64,
    pub flags: Vec<MaybeKnown<Flag>>,
    pub claim: Claim,
}

/// What a turn did to one git work tree. The digests are under the ledger's key for trees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkTree {
    /// The digest of the work tree's path.
    pub root_hash: Digest,
    /// The code at the turn's end.
    pub tree_hash: Digest,
    /// The files at the turn's end, prose included. The first releases did not record them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files_hash: Option<Digest>,
    /// The files of the session's checks that only optional files, or tidying up, set apart from
    /// those. Each is the last of a check's [`Check::files_hashes`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub same_files: Vec<Digest>,
    /// The first few paths that changed after the turn's last check, or in a turn that had none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changed_paths: Vec<ShortDigest>,
    /// The code at the turn's start, where that is known and differs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start_tree_hash: Option<Digest>,
    /// When git last moved the work tree to another commit, as far as is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checked_out_at: Option<i64>,
    /// How many files differ between start and end, without the output of checks and tidying up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changed_files: u64,
    /// How many of the changed files are the turn's own doing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edited_files: u64,
    /// A check has followed the last edit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checked: bool,
}

/// One kind of edits that no check has followed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unchecked {
    /// `None` for files outside every work tree that was read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub root_hash: Option<Digest>,
    /// `None` for files that any check follows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: Option<MaybeKnown<Language>>,
}

/// Counts of steps that may have written, in the three kinds of [`TurnSummary`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Writes {
    #[serde(skip_serializing_if = "is_default")]
    pub edits: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub other_changes: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub other_writes: u64,
}

impl Writes {
    #[must_use]
    pub fn plus(self, more: Self) -> Self {
        Self {
            edits: self.edits.saturating_add(more.edits),
            other_changes: self.other_changes.saturating_add(more.other_changes),
            other_writes: self.other_writes.saturating_add(more.other_writes),
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl TurnSummary {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag.into())
    }

    /// Whether the summary is that of a command which the CLI ran, and of no turn in DSH.
    pub fn is_run(&self) -> bool {
        (self.checks.first()).is_some_and(|check| check.known_by() != KnownBy::Observed)
    }

    pub fn is_running(&self) -> bool {
        self.outcome.as_str() == RUNNING
    }

    pub fn writes(&self) -> Writes {
        Writes {
            edits: self.edits,
            other_changes: self.other_changes,
            other_writes: self.other_writes,
        }
    }

    /// The roots of the work trees in which a check of the summary may have failed on unknown files.
    /// A check that is not stale is taken to have run on the code at the turn's end.
    pub fn roots_of_unknown_files(&self, check: &Check) -> Vec<Digest> {
        match check.root_hash() {
            _ if check.counts_as() != Status::Failed
                || check.tree_hash.is_some()
                || check.scratch =>
            {
                Vec::new()
            }
            Some(root) => Vec::from_iter(check.stale.then_some(root)),
            None => self.unread_work_trees.clone(),
        }
    }

    /// The digests of all the code and files that the summary names.
    pub fn tree_hashes(&self) -> impl Iterator<Item = Digest> {
        let of_tree =
            |tree: &WorkTree| [Some(tree.tree_hash), tree.start_tree_hash, tree.files_hash];
        let of_check = |check: &Check| check.tree_hashes().chain(check.files_hashes());
        let of_trees = self.work_trees.iter().flat_map(of_tree).flatten();
        of_trees.chain(self.checks.iter().flat_map(of_check))
    }

    /// How many files of its work trees the turn left changed.
    pub fn changed_files(&self) -> u64 {
        let counts = self.work_trees.iter().map(|tree| tree.changed_files);
        counts.fold(0, u64::saturating_add)
    }
}
