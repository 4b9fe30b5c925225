//! The line under each turn that a page shows.

use super::statuses::Statuses;
use super::{Answer, LinesRequest, Settings};
use crate::clock::now_ms;
use crate::digest::Digest;
use crate::ledger::Error;
use crate::query::{AssessedTurn, Recorded, SUMMARY_PATIENCE_MS, ShownTurn};
use crate::render::receipt::{Notice, Receipt};

impl Settings {
    pub(super) fn lines(
        &self,
        request: &LinesRequest,
        recorded: &mut Recorded<'_>,
        statuses: &mut Statuses<'_>,
    ) -> Result<Answer, Error> {
        let (session, turns) = (Digest::of_session_id(&request.session_id), &request.turns);
        let items = recorded.receipts(session, turns, self.host_started_at)?;
        let killed = recorded.killed_turns(session);
        let summaries = Vec::from_iter(items.iter().flatten().map(|turn| &turn.summary));
        let labels = (request.is_open.then(|| recorded.labels_for(&summaries))).transpose()?;

        let (now, mut is_pending) = (now_ms(), false);
        let receipt = |(turn, item): (&ShownTurn, &Option<AssessedTurn>)| {
            let is_expected = turn.ended_at >= self.started_at && !turn.is_interrupted;
            let is_signed = item.as_ref().is_some_and(|item| !item.is_unsigned);
            let is_recent = now.saturating_sub(turn.ended_at) < SUMMARY_PATIENCE_MS;
            if is_expected && !is_signed && is_recent {
                is_pending = true;
                return None;
            }
            let was_killed = || killed.iter().any(|span| span.contains(&turn.ended_at));
            match item {
                Some(item) => Receipt::of_turn(item, labels),
                None if turn.is_interrupted && was_killed() => Some(Receipt::of_killed_turn()),
                None => is_expected.then(|| self.notice(Notice::NotRecorded, None)),
            }
        };
        let mut receipts = Vec::from_iter(turns.iter().zip(&items).map(receipt));

        let carrier = (turns.iter()).rposition(|turn| Some(turn.turn) == request.status_turn);
        if let Some(place) = carrier.filter(|_| !is_pending)
            && let Some(status) = statuses.of_session(session, recorded)?
        {
            let details =
                (request.is_open.then(|| statuses.details(session, recorded))).transpose();
            receipts[place] = status.carried_by(receipts[place].take(), details?);
        }
        Ok(Answer::Lines {
            receipts,
            is_pending,
        })
    }
}
