//! The summaries of the turns that a page of DSH shows.

use std::ops::Range;

use serde::Deserialize;

use super::list::Head;
use super::{Item, Labels, Recorded};
use crate::assess::{Assessment, Timeline};
use crate::digest::Digest;
use crate::dsh::logs::{Progress, Store};
use crate::fold::MAX_ANCESTORS;
use crate::ledger::Error;
use crate::summary::TurnSummary;

/// What a page knows of a turn, from its `turn/end` event.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownTurn {
    pub turn: u64,
    pub ended_at: i64,
    /// DSH wrote that event later, for a turn that was cut off.
    #[serde(default)]
    pub is_interrupted: bool,
}

/// A turn of the ledger, in which a background job has the result that a later turn reported.
#[derive(Clone)]
pub struct AssessedTurn {
    pub summary: TurnSummary,
    pub assessment: Assessment,
    /// No checkpoint covers the summary.
    pub is_unsigned: bool,
    /// DSH was killed during the turn, so the summary is that of its last check's end.
    pub was_killed: bool,
    /// DSH stopped before a job of the turn had reported.
    pub has_lost_job: bool,
}

impl ShownTurn {
    /// A number alone is not enough: a fork and its parent go on with the same ones, and DSH gives
    /// one out again after a crash.
    fn is(&self, summary: &TurnSummary, is_own: bool) -> bool {
        let was_cut_off = is_own && self.is_interrupted && summary.turn_end_seq.is_none();
        summary.turn == self.turn && (summary.ended_at == self.ended_at || was_cut_off)
    }
}

impl Recorded<'_> {
    /// The session that worked last, or the one that it worked for.
    pub fn latest_session(&self) -> Option<Digest> {
        let turns = || self.outline.heads.iter().rev().filter_map(|it| it.turn());
        // A hook's run must not hide the session that made the push.
        let last = turns().find(|turn| !turn.is_run).or(turns().next())?;
        Some(self.labels.root(&last.session))
    }

    /// One for each of `turns`, where the ledger has it. A turn that a fork inherited is found in
    /// the session that ran it. No job from before `host_started_at` is still running.
    pub fn receipts(
        &self,
        session: Digest,
        turns: &[ShownTurn],
        host_started_at: i64,
    ) -> Result<Vec<Option<AssessedTurn>>, Error> {
        let mut found = vec![None; turns.len()];
        let mut owner = Some(session);
        for _ in 0..MAX_ANCESTORS {
            let Some(own) = owner else { break };
            let items = self.items_of(own)?;
            let summaries = items.iter().filter_map(Item::summary);
            let timeline = Timeline::of(summaries.enumerate());
            for (turn, found) in turns.iter().zip(&mut found).filter(|(_, it)| it.is_none()) {
                *found = items.iter().rev().find_map(|item| {
                    let summary = item.summary().filter(|it| turn.is(it, own == session))?;
                    let mut assessment = Assessment::of_turn_in(summary, &timeline);
                    Some(AssessedTurn {
                        summary: summary.clone(),
                        has_lost_job: assessment.lose_jobs_before(host_started_at),
                        assessment,
                        was_killed: turn.is_interrupted && summary.is_running(),
                        is_unsigned: item.is_unsigned,
                    })
                });
            }
            owner = found
                .iter()
                .any(Option::is_none)
                .then(|| self.forked_from(own))
                .flatten();
        }
        Ok(found)
    }

    /// For each turn of a session that began and has no summary, the times between its start and the
    /// end of the next turn that has one.
    pub fn killed_turns(&self, session: Digest) -> Vec<Range<i64>> {
        let mut spans = Vec::<Range<i64>>::new();
        for head in &self.outline.heads {
            match head {
                Head::Hole(hole) if head.is_unfinished() && hole.sessions.contains(&session) => {
                    spans.push(hole.time..i64::MAX);
                }
                Head::Turn(turn) if turn.session == session && !turn.is_running => {
                    for span in spans.iter_mut().filter(|it| it.contains(&turn.ended_at)) {
                        span.end = turn.ended_at;
                    }
                }
                _ => {}
            }
        }
        spans
    }

    /// With the commands and output behind the checks of these summaries.
    pub fn labels_for(&mut self, summaries: &[&TurnSummary]) -> Result<&Labels, Error> {
        self.find_text(summaries, None, &Progress::default())?;
        self.find_paths(summaries);
        Ok(&self.labels)
    }

    /// A fork that has no turn of its own yet is not in the ledger, so DSH's header is asked.
    fn forked_from(&self, session: Digest) -> Option<Digest> {
        let store = Store::of_sessions(self.home.path(), &[session].into());
        let mut headers = store.logs.iter().map(|log| &log.header);
        headers
            .find(|header| header.id_hash == session)?
            .parent_id_hash
    }
}
