//! The summary of a turn that has not ended, made whenever one of its checks has. So a hook can see
//! a check in the turn that ran it, and a kill does not lose it.

use std::mem;

use super::close::ClosedTurn;
use super::session::{Options, Session};
use crate::assess::Assessment;
use crate::attribution::Time;
use crate::attribution::work_trees::Samples;
use crate::summary::TurnSummary;

/// The most checks that such a summary lists.
const MAX_LISTED: usize = 256;

impl Session {
    /// Whether a check of the open turn has got a result since this was last asked.
    pub fn take_new_result(&mut self) -> bool {
        let Some(activity) = self.activity.as_deref_mut() else {
            return false;
        };
        (activity.turn.as_mut()).is_some_and(|turn| {
            mem::take(&mut turn.has_new_result) | mem::take(&mut activity.jobs.has_new_result)
        })
    }

    /// A copy of the open turn as it stands, less the calls that have no result yet.
    pub fn turn_so_far(&self, now: Time) -> Option<ClosedTurn> {
        let activity = self.activity.as_deref()?;
        let turn = activity.turn.as_deref()?;
        let mut findings = turn.findings.clone();
        findings
            .attempts
            .extend(activity.jobs.unreported().cloned());
        if let Some(subagents) = &activity.subagents {
            findings.merge(subagents.findings.clone());
            findings.open_subagents += subagents.running;
        }
        (turn.number.is_some()).then(|| self.closed_turn(turn, findings, now))
    }

    /// Sums up such a copy, with the last result of each command. The session's history stays as it is.
    pub fn sum_up_so_far(
        &mut self,
        turn: ClosedTurn,
        samples: Option<Samples<'_>>,
        options: &Options,
    ) -> TurnSummary {
        let history = self.history.clone();
        let mut summary = self.sum_up(turn, samples, options).summary;
        self.history = history;
        let assessment = Assessment::of_turn(&summary);
        let results = assessment.last_results();
        let omitted = results.len().saturating_sub(MAX_LISTED);
        summary.checks = results[omitted..]
            .iter()
            .map(|run| run.check().clone())
            .collect();
        summary.omitted_checks += omitted as u64;
        summary
    }
}
