//! What the rest of a session made of a turn's runs and flags. It only looks them up in the
//! assessment of the session's end, so a list of turns and the end states cannot disagree.

use std::collections::{HashMap, HashSet};

use super::flags::Cause;
use super::timeline::RunId;
use super::{Assessed, Assessment, Bearing, EndState, Settlement};
use crate::checks::Status;
use crate::digest::Digest;
use crate::summary::{Flag, TurnSummary};

/// The flags that say how the work stands. The others say what happened, which nothing undoes.
const CAN_BE_CLEARED: [Flag; 5] = [
    Flag::Failed,
    Flag::Inconclusive,
    Flag::Unresolved,
    Flag::Stale,
    Flag::UncheckedEdits,
];

#[derive(Default)]
pub struct Hindsight<'a> {
    ends: HashMap<Digest, &'a Assessment>,
    runs: HashMap<RunId, &'a Assessed>,
    /// Each flag that a run raises at the end of a session.
    raised: HashSet<(Flag, RunId)>,
}

impl<'a> Hindsight<'a> {
    pub fn of(states: &'a [EndState]) -> Self {
        let mut hindsight = Self::default();
        for state in states {
            let end = &state.assessment;
            hindsight.ends.insert(state.session_id_hash, end);
            (hindsight.runs).extend(end.runs.iter().map(|run| (run.run.id(), run)));
            for flag in CAN_BE_CLEARED {
                (hindsight.raised).extend(end.raising(flag).map(|run| (flag, run.run.id())));
            }
        }
        hindsight
    }

    /// A run of a turn, as it stands at the end of the session that counts it.
    fn at_end(&self, run: &Assessed) -> Option<&'a Assessed> {
        self.runs.get(&run.run.id()).copied()
    }

    /// Whether a run of a turn still raises `flag`.
    fn still_raises(&self, run: &Assessed, flag: Flag) -> bool {
        self.at_end(run).is_none() || self.raised.contains(&(flag, run.run.id()))
    }

    /// What became of a failure of a turn, or `None` while it stands.
    pub fn settlement(&self, failure: &Assessed) -> Option<Settlement> {
        let at_end = self
            .at_end(failure)
            .filter(|run| !run.stands(Status::Failed))?;
        Some(at_end.settlement.unwrap_or(Settlement::Superseded))
    }

    /// A run of a turn, with what became of it by the session's end if it is a failure.
    pub fn applied_to(&self, run: &Assessed) -> Assessed {
        let is_known_failure = run.is(Status::Failed)
            && run.bearing != Bearing::Elsewhere
            && self.at_end(run).is_some();
        Assessed {
            settlement: if is_known_failure {
                self.settlement(run)
            } else {
                run.settlement
            },
            ..run.clone()
        }
    }

    /// The worst that became of the failures that raised a turn's `failed`, or `None` while one stands.
    pub fn settlement_of_turn(
        &self,
        summary: &TurnSummary,
        turn: &Assessment,
    ) -> Option<Settlement> {
        let worst = turn
            .raising(Flag::Failed)
            .map(|run| self.settlement(run))
            .min()?;
        worst.filter(|_| summary.omitted_checks == 0)
    }

    /// The flags of a turn whose causes are all gone. `family` has the turn's session and then its
    /// ancestors, since a subagent has no end state once an ancestor has counted its work.
    pub fn cleared_flags(
        &self,
        summary: &TurnSummary,
        family: impl IntoIterator<Item = Digest>,
    ) -> Vec<Flag> {
        let mut family = family.into_iter();
        let found = family.find_map(|session| Some((session, *self.ends.get(&session)?)));
        // A summary may have a flag for checks that it does not list.
        let Some((session, end)) = found.filter(|_| summary.omitted_checks == 0) else {
            return Vec::new();
        };
        let turn = Assessment::of_turn(summary);
        let is_left = |flag: Flag, cause: Cause| match cause {
            Cause::Run(index) => self.still_raises(&turn.runs[index], flag),
            Cause::Turn(number) => end.causes.iter().any(|at_end| match *at_end {
                (raised, Cause::Turn(since)) => {
                    raised == flag && (since <= number || session != summary.session_id_hash)
                }
                _ => false,
            }),
        };
        let is_cleared = |flag: &Flag| {
            let mut causes = turn.causes.iter().filter(|(raised, _)| raised == flag);
            summary.has(*flag) && !causes.any(|(_, cause)| is_left(*flag, *cause))
        };
        CAN_BE_CLEARED.into_iter().filter(is_cleared).collect()
    }
}
