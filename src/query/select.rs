//! Picks the turns, or the end states of sessions, that were asked for.

use std::collections::HashSet;
use std::iter;

use super::{
    Hole, Item, Labels, ProjectPattern, SessionPattern, Subject, Unrecorded, current, sessions,
};
use crate::digest::Digest;
use crate::turn::{EndState, TurnSummary};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// It stands for the session's subagents too.
    pub session: Option<SessionPattern>,
    pub project: Option<ProjectPattern>,
    /// Epoch milliseconds.
    pub since: Option<i64>,
    /// Hides what has no flag. Gates still judge it.
    pub only_flagged: bool,
    /// How many of the last turns, or end states, are shown.
    pub limit: Option<usize>,
    /// End states are wanted in place of turns.
    pub is_final: bool,
}

/// What a filter matched, including what `only_flagged` hides.
#[derive(Debug)]
pub struct Selection<'a> {
    pub items: Vec<&'a Item>,
    /// Of the turns among `items`, in the order in which the sessions last worked.
    pub end_states: Vec<EndState>,
    pub is_final: bool,
    /// Empty unless DSH's stored logs were compared with the ledger.
    pub unrecorded: Unrecorded,
    only_flagged: bool,
}

impl<'a> Selection<'a> {
    /// The turns and holes to show. Beside end states these are the holes alone.
    pub fn shown_items(&self) -> impl Iterator<Item = &'a Item> {
        self.items
            .iter()
            .copied()
            .filter(|item| match item.subject {
                Subject::Turn(_) => !self.is_final && (item.is_flagged() || !self.only_flagged),
                Subject::Hole(_) => true,
            })
    }

    pub fn shown_end_states(&self) -> impl Iterator<Item = &EndState> {
        let is_shown =
            |state: &&EndState| self.is_final && !(self.only_flagged && state.flags.is_empty());
        self.end_states.iter().filter(is_shown)
    }

    /// The turns whose titles and commands are worth looking up.
    pub fn shown_summaries(&self) -> Vec<&'a TurnSummary> {
        if !self.is_final {
            return self.shown_items().filter_map(Item::summary).collect();
        }
        let sessions = self.shown_end_states().map(|state| state.session_id_hash);
        let sessions: HashSet<_> = sessions.collect();
        let summaries = self.items.iter().filter_map(|item| item.summary());
        summaries
            .filter(|summary| sessions.contains(&summary.session_id_hash))
            .collect()
    }
}

impl Filter {
    pub fn select<'a>(&self, items: &'a [Item], labels: &Labels) -> Selection<'a> {
        self.select_from(0, items, labels)
    }

    /// Selects among the items from place `start` on. Those before it have been shown already.
    pub fn select_from<'a>(
        &self,
        start: usize,
        items: &'a [Item],
        labels: &Labels,
    ) -> Selection<'a> {
        let mut items = current(items, start);
        let mut has_begun = start > 0;
        items.retain(|item| match &item.subject {
            Subject::Turn(summary) => {
                let is_wanted = self.admits(&summary.session_id_hash, labels);
                has_begun |= is_wanted;
                is_wanted
            }
            Subject::Hole(hole) => self.admits_hole(hole, labels) || hole.is_truncated && has_begun,
        });
        let end_states = if self.is_final {
            self.keep_last_sessions(&mut items, labels)
        } else {
            self.keep_last_turns(&mut items);
            sessions::end_states(&items, labels)
        };
        Selection {
            items,
            end_states,
            is_final: self.is_final,
            unrecorded: Unrecorded::default(),
            only_flagged: self.only_flagged,
        }
    }

    /// Whether a session is among those asked for, whatever the times and flags of its turns.
    pub fn admits(&self, session: &Digest, labels: &Labels) -> bool {
        let is_named = |pattern: &SessionPattern| {
            let mut family = iter::once(*session).chain(labels.ancestors(session));
            family.any(|member| pattern.matches(&member))
        };
        self.session.as_ref().is_none_or(is_named)
            && (self.project.as_ref()).is_none_or(|it| it.matches(labels.session(session)))
    }

    /// The time up to which `since` and `limit` leave out whatever ended.
    pub(super) fn left_out_until(&self, selection: &Selection<'_>) -> i64 {
        let is_turn = |item: &&Item| item.summary().is_some();
        let (shown, oldest) = if self.is_final {
            let times = selection.end_states.iter().map(|state| state.ended_at);
            (selection.shown_end_states().count(), times.min())
        } else {
            let times = selection
                .items
                .iter()
                .copied()
                .filter(is_turn)
                .map(Item::time);
            (selection.shown_items().filter(is_turn).count(), times.min())
        };
        let by_limit = (self.limit == Some(shown)).then(|| oldest.unwrap_or(i64::MAX));
        let by_time = self.since.map(|since| since.saturating_sub(1));
        by_limit.max(by_time).unwrap_or(i64::MIN)
    }

    fn admits_hole(&self, hole: &Hole, labels: &Labels) -> bool {
        self.session.is_none() && self.project.is_none()
            || hole.sessions.iter().any(|it| self.admits(it, labels))
    }

    fn is_recent(&self, time: i64) -> bool {
        self.since.is_none_or(|since| time >= since)
    }

    /// The holes just before the first of them stay, since they may be its own.
    fn keep_last_turns(&self, items: &mut Vec<&Item>) {
        items.retain(|item| self.is_recent(item.time()));
        let is_turn = |item: &&Item| item.summary().is_some();
        let is_shown = |item: &&Item| is_turn(item) && (item.is_flagged() || !self.only_flagged);
        let start = self.start_of_last(items, is_shown);
        let start = (items[..start].iter().rposition(is_turn)).map_or(0, |before| before + 1);
        items.drain(..start);
    }

    /// An end state comes from all of a session's turns, however long ago the first was.
    fn keep_last_sessions(&self, items: &mut Vec<&Item>, labels: &Labels) -> Vec<EndState> {
        let mut states = sessions::end_states(items, labels);
        states.retain(|state| self.is_recent(state.ended_at));
        let start = self.start_of_last(&states, |it| !(self.only_flagged && it.flags.is_empty()));
        states.drain(..start);

        let kept: HashSet<_> = states.iter().map(|state| state.session_id_hash).collect();
        let mut has_begun = start == 0;
        items.retain(|item| match &item.subject {
            Subject::Turn(summary) => {
                let is_kept = kept.contains(&summary.session_id_hash);
                has_begun |= is_kept;
                is_kept
            }
            Subject::Hole(hole) => {
                has_begun && self.is_recent(hole.time)
                    || hole.sessions.iter().any(|it| kept.contains(it))
            }
        });
        states
    }

    /// Where the last `limit` entries that are shown begin.
    fn start_of_last<T>(&self, entries: &[T], is_shown: impl Fn(&T) -> bool) -> usize {
        let mut shown = (0..entries.len())
            .rev()
            .filter(|&at| is_shown(&entries[at]));
        match self.limit {
            None => 0,
            Some(0) => entries.len(),
            Some(limit) => shown.nth(limit - 1).unwrap_or(0),
        }
    }
}
