//! The turns of an HTML report, the earlier turns that bear on them, and their text.

use std::collections::HashSet;

use super::{Filter, Item, Labels, Recorded, Selection, Subject};
use crate::checks::Status;
use crate::dsh::logs::{Fault, Progress};
use crate::ledger::Error;

pub struct Reported<'a> {
    pub filter: &'a Filter,
    /// All that the filter selects at any time, since a session ends as all its turns say.
    pub history: Selection,
    pub labels: &'a Labels,
    /// Projects, titles and commands were looked up, and may be shown.
    pub is_revealed: bool,
    /// The ledger's own secret is at hand. No keyed digest of a command matches without it.
    pub has_secret: bool,
    /// The stored logs that could not be read for their text.
    pub faults: Vec<Fault>,
}

impl Reported<'_> {
    /// The turns and holes that the filter's `since` lets through, and those that it leaves out.
    pub fn shown_and_earlier(&self) -> (Vec<&Item>, Vec<&Item>) {
        (self.history.items.iter()).partition(|item| is_shown(item, self.filter))
    }
}

impl Recorded<'_> {
    pub fn reported<'a>(
        &'a mut self,
        filter: &'a Filter,
        is_revealed: bool,
        progress: &Progress,
    ) -> Result<Reported<'a>, Error> {
        let history = self.select_all(&Filter {
            since: None,
            ..filter.clone()
        })?;
        let mut faults = Vec::new();
        if is_revealed {
            let shown = history.items.iter().filter(|item| is_shown(item, filter));
            let mut turns: HashSet<_> = (shown.filter_map(Item::summary))
                .map(|summary| (summary.session_id_hash, summary.turn))
                .collect();
            // A session's card names each failure that stands, however long ago that ran.
            let sessions: HashSet<_> = turns.iter().map(|(session, _)| *session).collect();
            let failures = (history.end_states.iter())
                .filter(|state| sessions.contains(&state.session_id_hash))
                .flat_map(|state| &state.assessment.runs)
                .filter(|run| run.stands(Status::Failed))
                .map(|run| run.run.listed_in);
            turns.extend(failures.map(|turn| (turn.session_id_hash, turn.number)));
            let summaries = (history.items.iter().filter_map(Item::summary))
                .filter(|summary| turns.contains(&(summary.session_id_hash, summary.turn)));
            faults = self.find_text(&Vec::from_iter(summaries), None, progress)?;
        }
        Ok(Reported {
            filter,
            history,
            is_revealed,
            has_secret: self.signer().is_some(),
            labels: &self.labels,
            faults,
        })
    }
}

fn is_shown(item: &Item, filter: &Filter) -> bool {
    let time = match &item.subject {
        Subject::Turn(summary) => summary.ended_at,
        Subject::Hole(hole) => hole.time,
    };
    filter.since.is_none_or(|since| time >= since)
}
