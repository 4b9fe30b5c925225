//! The end of a turn, with what has since become of the work that was still going on.

use std::sync::Arc;

use super::{Assessment, Target, Timeline, assess};
use crate::checks::Status;
use crate::summary::{Flag, TurnSummary};

impl Assessment {
    /// A job has the result that a later turn of `timeline` reported, and subagents that have all come
    /// back raise no flag.
    pub fn of_turn_in(summary: &TurnSummary, timeline: &Timeline) -> Self {
        let have_returned = summary.open_subagents > 0
            && timeline.last_turn.as_ref().is_some_and(|last| {
                (last.subagents_open_since).is_none_or(|since| since > summary.turn)
            });
        if !have_returned {
            return assess(Target::Turn(summary), &[timeline]);
        }
        let mut summary = summary.clone();
        summary.open_subagents = 0;
        summary.flags.retain(|flag| *flag != Flag::Unresolved);
        assess(Target::Turn(&summary), &[timeline])
    }

    /// The host stopped at `time`, so a job from before it that has not reported never will. Returns
    /// whether the turn has such a job, which becomes inconclusive.
    pub fn lose_jobs_before(&mut self, time: i64) -> bool {
        let mut has_lost = false;
        for run in &mut self.runs {
            if run.is(Status::Unresolved) && run.check().started_at < time {
                let check = Arc::make_mut(&mut run.run.check);
                (check.status, check.reason) = (Status::Inconclusive.into(), None);
                has_lost = true;
            }
        }
        for flag in &mut self.flags {
            if has_lost && *flag == Flag::Unresolved {
                *flag = Flag::Inconclusive.into();
            }
        }
        self.flags.dedup();
        has_lost
    }
}
