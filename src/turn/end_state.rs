//! Where a session stands after all of its turns.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::codes::Codes;
use super::{Check, Flag, TurnSummary, flags, latest_summaries};
use crate::checks::Status;
use crate::digest::Digest;
use crate::identifier::{Identifier, MaybeKnown};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename = "end-state", rename_all = "camelCase")]
pub struct EndState {
    pub session_id_hash: Digest,
    pub last_turn: u64,
    pub ended_at: i64,
    /// How the last turn ended.
    pub outcome: Identifier,
    pub edits: u64,
    /// The sum of those of its turns' work trees. A script's changes are here, and not in `edits`.
    pub edited_files: u64,
    /// Each invocation's last result, and its last failure too if no success has replaced that.
    pub checks: Vec<LastResult>,
    /// Subagents that were still running when the last turn ended.
    pub open_subagents: u64,
    pub flags: Vec<MaybeKnown<Flag>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LastResult {
    /// The turn whose summary holds the result.
    pub turn: u64,
    /// Its `stale` takes the edits of later turns into account.
    #[serde(flatten)]
    pub check: Check,
    /// A later check settled it, so it raises no flag.
    pub replaced: bool,
}

impl EndState {
    /// Folds the summaries of one session, given in the order in which they were written.
    pub fn of<'a>(summaries: impl IntoIterator<Item = &'a TurnSummary>) -> Option<Self> {
        let mut state = Self::with_every_result(summaries)?;
        keep_last_results(&mut state.checks);
        Some(state)
    }

    /// The same, but `checks` has every result, in the order in which they began.
    pub fn with_every_result<'a>(
        summaries: impl IntoIterator<Item = &'a TurnSummary>,
    ) -> Option<Self> {
        let mut turns = latest_summaries(summaries);
        turns.sort_by_key(|summary| summary.turn);
        let last = *turns.last()?;
        let edits = turns
            .iter()
            .fold(0, |sum, summary| summary.edits.saturating_add(sum));
        let codes = Codes::of(&turns);
        let (numbers, mut checks): (Vec<u64>, Vec<Check>) = as_of_end(&turns, &codes).unzip();
        let has_changes = turns
            .iter()
            .any(|turn| turn.edits > 0 || turn.other_changes > 0 || turn.changed_files() > 0);
        flags::mark_replays(&mut checks, |_| has_changes);
        flags::mark_detours(&mut checks);

        let has_unchecked_edits = codes.has_unchecked_edits(&turns, &checks)
            || turns.iter().any(|turn| turn.unsampled_edits() > 0)
                && !checks.iter().any(flags::follows_edits);
        let mut flags = flags::of_work(&checks, has_unchecked_edits, last.open_subagents);
        if last.flags.contains(&Flag::CutOff.into()) {
            flags.push(Flag::CutOff.into());
        }
        if turns
            .iter()
            .any(|turn| turn.flags.contains(&Flag::Incomplete.into()) || turn.omitted_checks > 0)
        {
            flags.push(Flag::Incomplete.into());
        }
        // Nothing says what would clear a flag of a later version, so it stands.
        let raised = turns.iter().flat_map(|turn| &turn.flags);
        let unknown: BTreeSet<_> = raised.filter(|flag| flag.known().is_none()).collect();
        flags.extend(unknown.into_iter().cloned());
        let replaced = flags::replaced(&checks);
        let results = numbers.into_iter().zip(checks).zip(replaced);
        let result = |((turn, check), replaced)| LastResult {
            turn,
            check,
            replaced,
        };
        let trees = turns.iter().flat_map(|turn| &turn.work_trees);
        Some(Self {
            session_id_hash: last.session_id_hash,
            last_turn: last.turn,
            ended_at: last.ended_at,
            outcome: last.outcome.clone(),
            edits,
            edited_files: trees.fold(0, |sum, tree| tree.edited_files.saturating_add(sum)),
            checks: results.map(result).collect(),
            open_subagents: last.open_subagents,
            flags,
        })
    }
}

/// Every check with its turn's number, and with what later turns have made of it.
fn as_of_end(turns: &[&TurnSummary], codes: &Codes) -> impl Iterator<Item = (u64, Check)> {
    let last = |has: fn(&TurnSummary) -> bool| turns.iter().rposition(|turn| has(turn));
    let edit = last(|it| it.edits > 0 || it.work_trees.iter().any(|it| it.edited_files > 0));
    let change = last(|it| it.other_changes > 0 || it.changed_files() > 0).max(edit);
    let outside_edit = last(|it| it.outside_edits > 0);
    let home = turns.iter().rfind(|turn| turn.tree_hash.is_some());
    let home = home.and_then(|turn| Some(turn.work_trees.first()?.root_hash));
    history(turns).into_iter().map(move |(position, check)| {
        let stale = match codes.last_word_on(&check, turns[position]) {
            Some((sampled, holds)) => {
                !holds || change > Some(sampled) || outside_edit > Some(position)
            }
            None => check.stale || change > Some(position),
        };
        let check = Check {
            follows_edits: stale && edit <= Some(position) && (!check.stale || check.follows_edits),
            elsewhere: check.elsewhere && (stale || check.root_hash() != home),
            stale,
            ..check
        };
        (turns[position].turn, check)
    })
}

/// Every check with its turn's place, in the order in which they began. A job is reported when it starts
/// and again when it ends, and the second report takes the place of the first.
pub(super) fn history(turns: &[&TurnSummary]) -> Vec<(usize, Check)> {
    let mut results: Vec<(usize, Check)> = Vec::new();
    let mut indices = HashMap::new();
    // Indices of `results`. Those from `concurrent` on were listed while a subagent ran on.
    let (mut order, mut concurrent) = (Vec::<usize>::new(), 0);
    for (position, summary) in turns.iter().enumerate() {
        // One command line may hold the same invocation twice.
        let mut repeats = HashMap::new();
        let (earlier_count, mut inserted) = (order.len(), 0);
        let mut may_be_older = true;
        for check in &summary.checks {
            let call = check.run_key();
            let repeat = *repeats
                .entry(call)
                .and_modify(|count| *count += 1)
                .or_insert(0_usize);
            let result = (position, check.clone());
            let index = *indices.entry((call, repeat)).or_insert(results.len());
            if let Some(earlier) = results.get_mut(index) {
                *earlier = result;
                continue;
            }
            may_be_older &= check.session_id_hash.is_some();
            let place = match check.overtaken_by {
                Some(count) => earlier_count.saturating_sub(count) + inserted,
                None if may_be_older && !shows_a_fix(check, summary) => (concurrent..order.len())
                    .filter(|&at| order[at] < earlier_count)
                    .find(|&at| could_replace(check, &results[order[at]].1))
                    .unwrap_or(order.len()),
                None => order.len(),
            };
            order.insert(place, index);
            results.push(result);
            inserted += 1;
        }
        if summary.open_subagents == 0 {
            concurrent = order.len();
        }
    }
    let ordered = order.into_iter().map(|index| results[index].clone());
    ordered.collect()
}

/// Without `overtaken_by`, which older summaries lack, only an edit before a subagent's success and
/// none after it shows that it followed the failures that were listed while that subagent ran.
fn shows_a_fix(check: &Check, summary: &TurnSummary) -> bool {
    summary.edits > 0 && !check.stale
}

fn could_replace(check: &Check, earlier: &Check) -> bool {
    earlier.counts_as() != Status::Succeeded
        && flags::replaced(&[earlier.clone(), check.clone()])[0]
}

fn keep_last_results(results: &mut Vec<LastResult>) {
    let (mut seen, mut ran, mut failed) = (HashSet::new(), HashSet::new(), HashSet::new());
    results.reverse();
    results.retain(
        |LastResult {
             check, replaced, ..
         }| {
            let key = (check.rerun_key(), check.elsewhere);
            let is_last = seen.insert(key);
            // A later attempt that never ran, or that can't be read, takes nothing back.
            let is_last_run = check.counts_as() != Status::NotRun && ran.insert(key);
            let is_last_failure =
                check.counts_as() == Status::Failed && !replaced && failed.insert(key);
            is_last || is_last_run || is_last_failure || check.tests_changed
        },
    );
    results.reverse();
}
