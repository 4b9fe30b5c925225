//! The edits that no check has followed, from turn to turn.

use super::timeline::CodeHistory;
use super::{Assessed, Bearing, Run};
use crate::checks::Status;
use crate::digest::Digest;
use crate::summary::{Check, TurnSummary};

#[derive(Clone, Debug, Default)]
pub(super) struct UncheckedEdits {
    edits: Vec<Edits>,
    /// The last turn's `unchecked_elsewhere_in`.
    elsewhere_in: Option<u64>,
}

/// The unchecked edits of a work tree, or those outside every work tree.
#[derive(Clone, Debug)]
struct Edits {
    root: Option<Digest>,
    /// The work tree's code before the first of the edits, if that is known.
    code_before: Option<Digest>,
    /// The number of the turn that made the first of the edits.
    first_turn: u64,
}

/// Whether a check ran, and no edit of its turn came after it.
pub fn follows_edits(check: &Check) -> bool {
    Bearing::as_recorded(check) <= Bearing::BeforeOtherChanges
        && check.counts_as() != Status::NotRun
}

/// The edits that a turn made and left unchecked.
fn left_by(summary: &TurnSummary) -> impl Iterator<Item = Edits> {
    let edits = |root, code_before| Edits {
        root,
        code_before,
        first_turn: summary.turn,
    };
    let trees = summary.work_trees.iter();
    let in_trees = (trees.filter(|tree| tree.edited_files > 0 && !tree.checked))
        .map(move |tree| edits(Some(tree.root_hash), tree.start_tree_hash));
    let outside = match summary.work_trees.is_empty() {
        true => summary.edits,
        false => summary.outside_edits,
    };
    let is_unchecked = outside > 0 && !summary.checks.iter().any(follows_edits);
    in_trees.chain(is_unchecked.then(|| edits(None, None)))
}

pub(super) fn has_unchecked_edits(summary: &TurnSummary) -> bool {
    left_by(summary).next().is_some() || summary.unchecked_elsewhere_in == Some(summary.turn)
}

impl UncheckedEdits {
    /// Takes in the next turn, which lists `runs`.
    pub fn push(&mut self, summary: &TurnSummary, runs: &[Run]) {
        let has_check = runs.iter().any(|run| follows_edits(&run.check));
        let is_checked = |edits: &Edits| match edits.root {
            Some(root) if !summary.work_trees.is_empty() => {
                (summary.work_trees.iter()).any(|tree| tree.root_hash == root && tree.checked)
            }
            _ => has_check,
        };
        self.edits.retain(|edits| !is_checked(edits));
        self.elsewhere_in = summary.unchecked_elsewhere_in;
        for new in left_by(summary) {
            if !self.edits.iter().any(|edits| edits.root == new.root) {
                self.edits.push(new);
            }
        }
    }

    /// The first turn whose edits are still unchecked at the session's end. Edits that were taken
    /// back are not, and neither are those that lead to code on which a check has run.
    pub fn first_turn(&self, code: &CodeHistory, runs: &[Assessed]) -> Option<u64> {
        let is_unchecked = |edits: &&Edits| {
            let Some(root) = edits.root else { return true };
            let is_back = |before| code.are_same(before, code.last_read[&root].code);
            let is_on_it = |run: &Assessed| run.is_fresh() && run.check().root_hash() == Some(root);
            !edits.code_before.is_some_and(is_back) && !runs.iter().any(is_on_it)
        };
        let unchecked = self.edits.iter().filter(is_unchecked);
        let turns = unchecked.map(|edits| edits.first_turn);
        turns.chain(self.elsewhere_in).min()
    }
}
