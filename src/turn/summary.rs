//! The `turn-summary` record. It holds digests, numbers and fixed words, and never free text.

use serde::{Deserialize, Serialize};

use super::{Flag, flags};
use crate::checks::{Basis, Category, Counts, Reason, Scope, Status};
use crate::digest::Digest;
use crate::identifier::{Identifier, MaybeKnown};
use crate::receipt_v1::{Claim, ToolCounts};

/// The accurate reading of one turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "is_zero")]
    pub other_changes: u64,
    /// With `work_trees`: the edits that lie in none of them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub outside_edits: u64,
    /// The code of the session's own work tree at the turn's end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree_hash: Option<Digest>,
    /// Those that were read, the session's own first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub work_trees: Vec<WorkTree>,
    /// In the order in which they began.
    pub checks: Vec<Check>,
    /// How many checks went over [`MAX_CHECKS`](super::MAX_CHECKS). The flags take them into account.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub omitted_checks: u64,
    /// Subagents that were still running, or whose sessions were never seen.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub open_subagents: u64,
    pub flags: Vec<MaybeKnown<Flag>>,
    pub claim: Claim,
}

/// What a turn did to one git work tree. Its digests are under the ledger's key for trees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkTree {
    /// Of its path.
    pub root_hash: Digest,
    /// Its code at the turn's end.
    pub tree_hash: Digest,
    /// Its code at the turn's start, where that is known and is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_tree_hash: Option<Digest>,
    /// How many files differ between the two, without the output of checks and tidying up.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub changed_files: u64,
    /// How many of those are the turn's own doing.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub edited_files: u64,
    /// A check has followed the last edit.
    #[serde(default, skip_serializing_if = "is_false")]
    pub checked: bool,
}

impl WorkTree {
    pub fn has_unchecked_edits(&self) -> bool {
        self.edited_files > 0 && !self.checked
    }
}

/// Where a check ran. Its digests are under the ledger's key for trees, so they match across sessions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckTree {
    pub root_hash: Digest,
    /// The check's `tree_hash` without the files that checks created, where there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bare_tree_hash: Option<Digest>,
    pub rerun_hash: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite_hash: Option<Digest>,
}

/// One invocation of a test runner, type checker, linter, build or other check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub category: MaybeKnown<Category>,
    pub runner: Identifier,
    /// Its directory and words, under the key of the session that ran it.
    pub invocation_hash: Digest,
    pub scope: MaybeKnown<Scope>,
    pub status: MaybeKnown<Status>,
    pub basis: Option<MaybeKnown<Basis>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<MaybeKnown<Reason>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    /// The code that it vouches for, where that is certain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree_hash: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work_tree: Option<Box<CheckTree>>,
    /// It ran on other code than the session's, so it settles nothing and raises no flag.
    #[serde(default, skip_serializing_if = "is_false")]
    pub elsewhere: bool,
    /// It does not speak for the code as it is now.
    pub stale: bool,
    /// It is stale only through changes that are no known edits.
    #[serde(default, skip_serializing_if = "is_false")]
    pub follows_edits: bool,
    /// It ran a scratch file that is gone.
    #[serde(default, skip_serializing_if = "is_false")]
    pub scratch: bool,
    /// It settled a failure, and the tests had been changed for that.
    #[serde(default, skip_serializing_if = "is_false")]
    pub tests_changed: bool,
    pub origin: MaybeKnown<Origin>,
    pub call_seq: u64,
    /// The subagent's session, in which `call_seq` counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id_hash: Option<Digest>,
    /// The time of the call. It orders nothing, since a clock can be set back.
    #[serde(default)]
    pub started_at: i64,
    /// For a subagent's check: how many checks of the session's earlier summaries began after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overtaken_by: Option<usize>,
    /// Equal for reruns, whichever agent made them. It is under the key of the summary's session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun_hash: Option<Digest>,
    /// Equal for the checks that one `full` run covers, under the same key. `None` when the
    /// directory is not known, and for a task with a name of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite_hash: Option<Digest>,
    /// The `rerun_hash` of each open result that it takes in, where those two do not show that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<Digest>,
}

/// Who made the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    #[serde(rename = "self")]
    Own,
    /// A Code Mode program.
    Nested,
    Subagent,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

fn is_false(value: &bool) -> bool {
    !value
}

impl Check {
    /// The words in it that only a later version knows.
    pub fn unknown_words(&self) -> impl Iterator<Item = &Identifier> {
        let words = [
            self.category.unknown(),
            self.scope.unknown(),
            self.status.unknown(),
            self.basis.as_ref().and_then(MaybeKnown::unknown),
            self.reason.as_ref().and_then(MaybeKnown::unknown),
            self.origin.unknown(),
        ];
        words.into_iter().flatten()
    }

    /// The status that flags and gates go by. An unknown word may take back a success, but no failure.
    pub fn counts_as(&self) -> Status {
        match self.status.known() {
            Some(status @ (Status::Failed | Status::Unresolved)) => status,
            Some(status) if self.unknown_words().next().is_none() => status,
            _ => Status::Inconclusive,
        }
    }

    pub fn has_reason(&self, reason: Reason) -> bool {
        self.reason == Some(reason.into())
    }

    /// Equal in each report of one run: its subagent, if any, its call and its invocation there.
    pub fn run_key(&self) -> (Option<Digest>, u64, i64, Digest) {
        (
            self.session_id_hash,
            self.call_seq,
            self.started_at,
            self.invocation_hash,
        )
    }

    pub(super) fn root_hash(&self) -> Option<Digest> {
        Some(self.work_tree.as_ref()?.root_hash)
    }

    pub fn rerun_key(&self) -> Digest {
        self.rerun_hash.unwrap_or(self.invocation_hash)
    }
}

impl TurnSummary {
    /// The edits of which only the commands tell.
    pub(super) fn unsampled_edits(&self) -> u64 {
        match self.work_trees.is_empty() {
            true => self.edits,
            false => self.outside_edits,
        }
    }

    /// The code at the turn's end, in the work tree where one of its checks ran.
    pub(super) fn end_of(&self, check: &Check) -> Option<Digest> {
        let root = check.root_hash()?;
        let tree = self.work_trees.iter().find(|tree| tree.root_hash == root);
        Some(tree?.tree_hash)
    }

    /// The digests of all the code that it names.
    pub fn tree_hashes(&self) -> impl Iterator<Item = Digest> {
        let of_tree = |tree: &WorkTree| [Some(tree.tree_hash), tree.start_tree_hash];
        let of_check = |it: &Check| {
            [
                it.tree_hash,
                it.work_tree.as_ref().and_then(|it| it.bare_tree_hash),
            ]
        };
        let pairs = (self.work_trees.iter().map(of_tree)).chain(self.checks.iter().map(of_check));
        pairs.flatten().flatten()
    }

    /// How many files of its work trees the turn left changed.
    pub fn changed_files(&self) -> u64 {
        let counts = self.work_trees.iter().map(|tree| tree.changed_files);
        counts.fold(0, u64::saturating_add)
    }

    /// For each check, whether a later success in this turn replaced it.
    pub fn replaced(&self) -> Vec<bool> {
        flags::replaced(&self.checks)
    }

    /// Raises `inconclusive` for a check that a later version wrote and this one cannot weigh.
    pub fn flag_unknown_checks(&mut self) {
        let is_open = |(check, is_replaced): (&Check, bool)| {
            !is_replaced
                && check.counts_as() == Status::Inconclusive
                && check.unknown_words().next().is_some()
        };
        if self.checks.iter().zip(self.replaced()).any(is_open) {
            self.flags.push(Flag::Inconclusive.into());
            self.flags.sort();
            self.flags.dedup();
        }
    }

    /// Gives each check that had not finished the result that a later turn of the session reported.
    pub fn take_later_reports<'a>(&mut self, later: impl Iterator<Item = &'a Self> + Clone) {
        let mut is_changed = false;
        for check in (self.checks.iter_mut()).filter(|it| it.status == Status::Unresolved) {
            let reports = later.clone().flat_map(|summary| &summary.checks);
            if let Some(report) = reports.filter(|it| it.run_key() == check.run_key()).last() {
                (*check, is_changed) = (report.clone(), true);
            }
        }
        if is_changed {
            let is_unchecked = self.flags.contains(&Flag::UncheckedEdits.into());
            (self.flags).retain(|flag| *flag != Flag::Unresolved && *flag != Flag::Stale);
            (self.flags).extend(flags::of_work(
                &self.checks,
                is_unchecked,
                self.open_subagents,
            ));
            self.flags.sort();
            self.flags.dedup();
        }
    }

    /// Records that some of the turn's observations were lost. What is left proves no success.
    pub fn mark_incomplete(&mut self) {
        for check in self
            .checks
            .iter_mut()
            .filter(|check| check.status == Status::Succeeded)
        {
            check.status = Status::Inconclusive.into();
            check.basis = None;
            check.reason = Some(Reason::Ambiguous.into());
        }
        self.receipt_hash = None;
        self.flags.retain(|flag| *flag != Flag::Stale);
        (self.flags).extend(flags::of_work(&self.checks, false, self.open_subagents));
        self.flags.push(Flag::Incomplete.into());
        self.flags.sort();
        self.flags.dedup();
    }
}
