//! What one session's checks say about a given code.

use std::collections::HashSet;

use super::codes::Codes;
use super::end_state::history;
use super::{Check, TurnSummary, flags};
use crate::checks::Status;
use crate::digest::Digest;

/// A check that ran on the code, or a failure that came before those and that nothing settled.
#[derive(Clone, Debug)]
pub struct CodeResult {
    /// The place, among the session's turns, of the one that holds it.
    pub position: usize,
    pub check: Check,
    pub bearing: Bearing,
    /// A later check of the session settled it.
    pub is_replaced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    /// It ran on the way to this code.
    Earlier,
    /// It probably ran on this code, which is enough for a doubt and not for a pass.
    Likely,
    Certain,
}

/// In the order in which they began. `hashes` are the code's, under each hashing.
pub fn results_on(turns: &[&TurnSummary], hashes: &[Digest]) -> Vec<CodeResult> {
    let codes = Codes::of(turns);
    let is_it = |code: Option<Digest>| {
        code.is_some_and(|code| hashes.iter().any(|hash| codes.are_same(code, *hash)))
    };
    // A turn with no sample and no edit is taken to end on the code that it found.
    let ends = Vec::from_iter(turns.iter().scan(None, |last: &mut Option<Digest>, turn| {
        let is_unchanged = turn.edits == 0 && turn.other_changes == 0;
        *last = turn.tree_hash.or(last.filter(|_| is_unchanged));
        Some(*last)
    }));
    let bearing = |position: usize, check: &Check| {
        let end = turns[position].end_of(check).or(ends[position]);
        let ends_on_it = !check.stale && is_it(end);
        let bare = check.work_tree.as_ref().and_then(|it| it.bare_tree_hash);
        match check.tree_hash {
            Some(_) if ends_on_it || is_it(check.tree_hash) || is_it(bare) => Bearing::Certain,
            None if ends_on_it => Bearing::Likely,
            _ => Bearing::Earlier,
        }
    };
    let mut all = history(turns);
    all.retain(|(_, check)| !check.scratch && check.counts_as() != Status::NotRun);
    let mut bearings = Vec::from_iter(all.iter().map(|(at, check)| bearing(*at, check)));
    let count = (bearings.iter().rposition(|it| *it != Bearing::Earlier)).map_or(0, |it| it + 1);
    all.truncate(count);
    bearings.truncate(count);

    let (positions, mut checks): (Vec<usize>, Vec<Check>) = all.into_iter().unzip();
    let on_code = checks
        .iter()
        .zip(&bearings)
        .filter(|(_, it)| **it != Bearing::Earlier);
    let roots: HashSet<_> = on_code.filter_map(|(check, _)| check.root_hash()).collect();
    for (check, bearing) in checks.iter_mut().zip(&bearings) {
        check.stale = *bearing == Bearing::Earlier;
        let is_apart = check.root_hash().is_some_and(|root| !roots.contains(&root));
        check.elsewhere = check.stale && (check.elsewhere || is_apart);
    }
    let replaced = flags::replaced(&checks);
    let rows = positions
        .into_iter()
        .zip(checks)
        .zip(bearings)
        .zip(replaced);
    let results = rows.map(|(((position, check), bearing), is_replaced)| CodeResult {
        position,
        check,
        bearing,
        is_replaced,
    });
    let matters = |it: &CodeResult| {
        let stands = it.check.counts_as() == Status::Failed && !it.is_replaced;
        !it.check.elsewhere && (it.bearing != Bearing::Earlier || stands || it.check.tests_changed)
    };
    results.filter(matters).collect()
}
