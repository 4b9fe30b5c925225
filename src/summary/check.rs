//! The stored and printed form of one check.

use serde::{Deserialize, Serialize};

use super::{Writes, is_default};
use crate::checks::{Basis, Category, Counts, Language, Reason, Scope, Status};
use crate::digest::{Digest, ShortDigest};
use crate::identifier::{Identifier, MaybeKnown};

/// One invocation of a test runner, type checker, linter, build or other check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub category: MaybeKnown<Category>,
    pub runner: Identifier,
    /// The one language that the runner checks, if it checks no other.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: Option<MaybeKnown<Language>>,
    /// The digest of its directory and words, under the key of the session that ran it.
    pub invocation_hash: Digest,
    pub scope: MaybeKnown<Scope>,
    /// The check's words name no part, but its runner says that a filter left tests out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub filtered: bool,
    /// Present where the project file declares the commands of the check's category.
    #[serde(default, skip_serializing_if = "is_default")]
    pub declared: Option<Declared>,
    /// The line at which the project file was broken, so that the whole suite is not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub project_error_line: Option<usize>,
    pub status: MaybeKnown<Status>,
    pub basis: Option<MaybeKnown<Basis>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<MaybeKnown<Reason>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub counts: Option<Counts>,
    /// The code that the check ran on, where that is certain.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tree_hash: Option<Digest>,
    /// The files that the check ran on, prose included, where that is certain.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files_hash: Option<Digest>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub work_tree: Option<Box<CheckTree>>,
    /// The check ran on other code than the session's, so it settles nothing and raises no flag.
    #[serde(default, skip_serializing_if = "is_default")]
    pub elsewhere: bool,
    /// The check does not speak for the code at the turn's end.
    pub stale: bool,
    /// The check is stale only through changes that are no known edits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub follows_edits: bool,
    /// The check is not stale, but prose or other files that are no code have changed since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prose_changed: bool,
    /// The check is not stale, because commands took back each change after it. No sample shows that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restored: bool,
    /// The check ran a scratch file that is gone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scratch: bool,
    /// The check raised `tests-changed`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests_changed: bool,
    /// The check is the failure or the pass that raised `flaky`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flaky: bool,
    /// A run that began later, and that an earlier summary lists, has settled this check.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settled: bool,
    /// How many of the turn's steps that may write came before the check, where that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub writes_before: Option<Writes>,
    pub origin: MaybeKnown<Origin>,
    pub call_seq: u64,
    /// For a subagent's check: that subagent's session, in which `call_seq` counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub session_id_hash: Option<Digest>,
    /// The time of the call. It orders nothing within a session, since a clock can be set back.
    pub started_at: i64,
    /// The time by which the call had ended. It is noted only where work trees are read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub finished_at: Option<i64>,
    /// For a subagent's check: how many checks of the session's earlier summaries began after it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub overtaken_by: Option<usize>,
    /// Equal for reruns, whichever agent made them. It is under the key of the summary's session.
    pub rerun_hash: Digest,
    /// Equal for the checks that one `full` run takes in, under the same key. `None` when the
    /// directory is not known, and for a task with a name of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub suite_hash: Option<Digest>,
    /// Equal for the same command under any interpreter and with any variables. It is under the key
    /// for trees, and `None` when the directory is not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub command_hash: Option<Digest>,
    /// A digest of each variable that the command line set and that may select tests, under that key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variable_hashes: Vec<Digest>,
    /// The `rerun_hash` of each open result that the check takes in, where its other digests do
    /// not show that. A `targeted` check whose words name no part also lists its `suite_hash`,
    /// unless it is `filtered`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub covers: Vec<Digest>,
}

/// The work tree in which a check ran. The digests are under the ledger's key for trees, so they
/// match across sessions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckTree {
    pub root_hash: Digest,
    /// The check's `tree_hash` without the files that checks created, where there are any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bare_tree_hash: Option<Digest>,
    pub rerun_hash: Digest,
    #[serde(default, skip_serializing_if = "is_default")]
    pub suite_hash: Option<Digest>,
    #[serde(flatten)]
    pub files: CheckFiles,
    /// How many source files the session had written that git ignores. No commit has them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored_sources: u64,
}

/// The untracked files around a check that a commit may have or not: notes, litter and outputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckFiles {
    /// The check's `files_hash` without the output of checks, where there is any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bare_files_hash: Option<Digest>,
    /// The check's `files_hash` with all untracked files, where there are more.
    #[serde(default, skip_serializing_if = "is_default")]
    pub all_files_hash: Option<Digest>,
    /// The first few of those files, litter aside, for a commit that has only some.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional_files: Vec<ShortDigest>,
}

/// How a check stands to the commands that a project file declares for its category.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Declared {
    /// Names the project file's text, under the key for trees.
    pub file_hash: ShortDigest,
    /// The places, from 0, of the commands that the check is. With none the check is `targeted`.
    pub commands: Vec<usize>,
    /// How many commands the category has.
    pub of: usize,
}

crate::identifier::fixed_words! {
    /// How a run is known.
    pub enum KnownBy {
        Observed,
        WorkTree,
        FreshCheckout,
    }
}

/// Who made the call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    #[default]
    #[serde(rename = "self")]
    Own,
    /// A Code Mode program.
    Nested,
    Subagent,
    /// The CLI, in the user's work tree.
    WorkTree,
    /// The CLI, in a fresh checkout of a commit.
    FreshCheckout,
}

impl Check {
    pub fn known_by(&self) -> KnownBy {
        match self.origin.known() {
            Some(Origin::WorkTree) => KnownBy::WorkTree,
            Some(Origin::FreshCheckout) => KnownBy::FreshCheckout,
            _ => KnownBy::Observed,
        }
    }

    /// The words in the check that only a later version knows.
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

    /// The work tree in which the check ran.
    pub fn root_hash(&self) -> Option<Digest> {
        Some(self.work_tree.as_ref()?.root_hash)
    }

    /// The digests of the files that the check is certain to have run on. The last takes in all
    /// optional files, and so is shared only by checks that had the same ones.
    pub fn files_hashes(&self) -> impl Iterator<Item = Digest> + use<> {
        let files = self.work_tree.as_ref().map(|tree| &tree.files);
        let (bare, all) = files.map_or((None, None), |it| (it.bare_files_hash, it.all_files_hash));
        [bare, self.files_hash, all].into_iter().flatten()
    }

    /// The digests of the code that the check is certain to have run on.
    pub fn tree_hashes(&self) -> impl Iterator<Item = Digest> + use<> {
        let bare = self.work_tree.as_ref().and_then(|tree| tree.bare_tree_hash);
        self.tree_hash.into_iter().chain(bare)
    }
}
