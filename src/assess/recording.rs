//! What the writer of a summary asks: how its checks stand among the session's earlier runs, and
//! which flags follow. It stores the answers, so that a summary can be shown without those runs.

use std::collections::HashSet;

use super::{Assessed, Assessment, Bearing, Target, Timeline, assess};
use crate::checks::{Reason, Scope, Status};
use crate::summary::{Flag, TurnSummary};

/// How many runs of whole suites a writer keeps of a session, and how many other runs.
const MAX_REMEMBERED: usize = 64;

impl Timeline {
    /// Notes on the checks of the session's next summary what only the earlier runs can show.
    pub fn relate(&self, summary: &mut TurnSummary) {
        if summary.checks.is_empty() {
            return;
        }
        let mut timeline = self.clone();
        let position = timeline.push(summary, 0);
        let mut runs = assess(Target::SessionEnd(&timeline), &[]).runs;
        runs.retain(|run| run.run.listed_in.position == position);
        for run in &mut runs {
            run.bearing = run.bearing.max(Bearing::as_recorded(run.check()));
            summary.checks[run.run.index] = run.printed();
        }
        // What the session has settled and the turn alone has not, an earlier summary's run has.
        let in_turn = Assessment::of_turn(summary).runs;
        for run in runs
            .iter()
            .filter(|run| run.settlement.is_some() && !run.is(Status::Succeeded))
        {
            summary.checks[run.run.index].settled = in_turn[run.run.index].settlement.is_none();
        }
    }

    /// Takes in the session's next summary, and keeps only the runs that may bear on later turns.
    pub fn remember(&mut self, summary: &TurnSummary) {
        self.push(summary, 0);
        // A subagent's checks are placed by counting the runs that began after them.
        if summary.open_subagents > 0 && self.runs.len() < 16 * MAX_REMEMBERED {
            return;
        }
        let end = assess(Target::SessionEnd(self), &[]);
        let (mut seen, mut counts) = (HashSet::new(), [0; 2]);
        let is_kept = |run: &Assessed| {
            let count = &mut counts[usize::from(run.check().scope == Scope::Full)];
            let is_open = run.stands(Status::Failed) || run.is(Status::Unresolved);
            let is_kept = (is_open || run.is_real_pass())
                && seen.insert((run.check().rerun_hash, run.check().counts_as()))
                && *count < MAX_REMEMBERED;
            *count += usize::from(is_kept);
            is_kept
        };
        let kept_from_last = Vec::from_iter(end.runs.iter().rev().map(is_kept));
        self.keep_runs(kept_from_last.into_iter().rev());
    }
}

/// Adds the flags that the summary's checks, edits and subagents raise.
pub fn add_flags(summary: &mut TurnSummary) {
    summary.flags = Assessment::of_turn(summary).flags;
}

/// Records that some of a turn's observations were lost. What is left proves no success.
pub fn mark_incomplete(summary: &mut TurnSummary) {
    for check in &mut summary.checks {
        if check.status == Status::Succeeded {
            check.status = Status::Inconclusive.into();
            check.basis = None;
            check.reason = Some(Reason::Ambiguous.into());
        }
    }
    summary.receipt_hash = None;
    summary.flags.retain(|flag| *flag != Flag::Stale);
    summary.flags.push(Flag::Incomplete.into());
    add_flags(summary);
}

/// For each of a turn's checks, whether it is among the `limit` that are most needed: failures that
/// stand, then other open questions, then the rest, and the newest first within each. So a settled
/// failure never outlives the pass that settled it.
pub fn most_needed(summary: &TurnSummary, limit: usize) -> Vec<bool> {
    let mut is_needed = vec![true; summary.checks.len()];
    if is_needed.len() > limit {
        let mut runs = Assessment::of_turn(summary).runs;
        runs.reverse();
        runs.sort_by_key(|run| match run.check().counts_as() {
            _ if run.settlement.is_some() && !run.has_changed_tests => 3,
            Status::Failed => 0,
            Status::Inconclusive | Status::Unresolved => 1,
            Status::Succeeded | Status::NotRun => 2,
        });
        for run in &runs[limit..] {
            is_needed[run.run.index] = false;
        }
    }
    is_needed
}
