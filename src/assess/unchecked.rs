//! The edits that no check has followed, from turn to turn.

use super::timeline::CodeHistory;
use super::{Assessed, Bearing};
use crate::checks::{Language, Reason, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::summary::{Check, TurnSummary, Unchecked};

#[derive(Clone, Debug, Default)]
pub(super) struct UncheckedEdits {
    edits: Vec<Edits>,
    /// The last turn's `unchecked_elsewhere_in`.
    elsewhere_in: Option<u64>,
}

#[derive(Clone, Debug)]
struct Edits {
    kind: Unchecked,
    /// The work tree's code before the first of the edits, if that is known.
    code_before: Option<Digest>,
    /// The number of the turn that made the first of the edits.
    first_turn: u64,
}

/// Whether a check can have checked a file of this language that was edited before it began. A tool
/// for one language checks no source file of another, and any tool may read a data file.
pub fn can_follow(check: &Check, language: Option<&MaybeKnown<Language>>) -> bool {
    let is_replay = check.stale && check.has_reason(Reason::Cached);
    !(check.elsewhere || check.scratch || is_replay || check.counts_as() == Status::NotRun)
        && (check.language.as_ref().zip(language)).is_none_or(|(own, edited)| own == edited)
}

/// Whether a check ran, and no edit of its turn came after it.
pub fn follows_edits(check: &Check) -> bool {
    Bearing::as_recorded(check) <= Bearing::BeforeOtherChanges && can_follow(check, None)
}

pub(super) fn has_unchecked_edits(summary: &TurnSummary) -> bool {
    !left_by(summary).is_empty() || summary.unchecked_elsewhere_in == Some(summary.turn)
}

/// The edits that a turn made and left unchecked. Earlier releases did not list them, and told only
/// whether some check followed the last edit.
fn left_by(summary: &TurnSummary) -> Vec<Unchecked> {
    summary.unchecked_edits.clone().unwrap_or_else(|| {
        let trees =
            (summary.work_trees.iter()).filter(|tree| tree.edited_files > 0 && !tree.checked);
        let outside = match summary.work_trees.is_empty() {
            true => summary.edits,
            false => summary.outside_edits,
        };
        let is_unchecked = outside > 0 && !summary.checks.iter().any(follows_edits);
        let roots = trees
            .map(|tree| Some(tree.root_hash))
            .chain(is_unchecked.then_some(None));
        roots
            .map(|root_hash| Unchecked {
                root_hash,
                language: None,
            })
            .collect()
    })
}

impl UncheckedEdits {
    /// Takes in the next turn. `is_new` tells a check that began in that turn from one reported late.
    pub fn push(&mut self, summary: &TurnSummary, is_new: impl Fn(&Check) -> bool) {
        let tree_of = |kind: &Unchecked| {
            (summary.work_trees.iter()).find(|tree| Some(tree.root_hash) == kind.root_hash)
        };
        let is_checked = |kind: &Unchecked| {
            let is_tree_checked = tree_of(kind).is_some_and(|tree| tree.checked);
            let is_anywhere = kind.root_hash.is_none() || summary.work_trees.is_empty();
            let follows = |check: &Check| {
                can_follow(check, kind.language.as_ref())
                    && (is_new(check) || follows_edits(check))
                    && (is_anywhere || is_tree_checked || check.root_hash() == kind.root_hash)
            };
            summary.checks.iter().any(follows) || is_tree_checked && kind.language.is_none()
        };
        self.edits.retain(|edits| !is_checked(&edits.kind));
        self.elsewhere_in = summary.unchecked_elsewhere_in;
        for kind in left_by(summary) {
            if !self.edits.iter().any(|edits| edits.kind == kind) {
                self.edits.push(Edits {
                    code_before: tree_of(&kind).and_then(|tree| tree.start_tree_hash),
                    first_turn: summary.turn,
                    kind,
                });
            }
        }
    }

    /// The first turn whose edits are still unchecked at the session's end. Edits that were taken
    /// back are not, and neither are those that lead to code on which a check has run.
    pub fn first_turn(&self, code: &CodeHistory, runs: &[Assessed]) -> Option<u64> {
        let is_unchecked = |edits: &&Edits| {
            let root = edits.kind.root_hash;
            let Some(last) = root.and_then(|root| code.last_read.get(&root)) else {
                return true;
            };
            let is_last = |earlier| code.are_same(earlier, last.code);
            let is_on_it = |run: &Assessed| {
                run.is_fresh()
                    && (run.check().root_hash() == root || run.check().tree_hashes().any(is_last))
                    && can_follow(&run.printed(), edits.kind.language.as_ref())
            };
            !edits.code_before.is_some_and(is_last) && !runs.iter().any(is_on_it)
        };
        let unchecked = self.edits.iter().filter(is_unchecked);
        let turns = unchecked.map(|edits| edits.first_turn);
        turns.chain(self.elsewhere_in).min()
    }
}
