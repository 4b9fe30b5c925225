//! Picks the turns, or the end states of sessions, that were asked for.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::end_states::end_states;
use super::list::{Head, List};
use super::{
    Hole, Item, Labels, NotOneSession, ProjectPattern, SessionPattern, Subject, Unrecorded,
};
use crate::assess::{EndState, Hindsight};
use crate::digest::Digest;
use crate::dsh::logs::Store;
use crate::ledger::Error;
use crate::summary::TurnSummary;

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
    /// A gate will judge the selection.
    pub is_gated: bool,
    /// For one who follows the ledger: the place of the first item that has not been shown. Turns that
    /// are running are then left out, since they will be seen to end.
    pub news_from: Option<usize>,
}

/// What a filter matched, including what `only_flagged` hides.
#[derive(Debug)]
pub struct Selection {
    pub items: Vec<Item>,
    /// Of the turns among `items`, in the order in which the sessions last worked.
    pub end_states: Vec<EndState>,
    pub is_final: bool,
    /// Empty unless DSH's stored logs were compared with the ledger.
    pub unrecorded: Unrecorded,
    only_flagged: bool,
}

impl Selection {
    /// The turns and holes to show. Beside end states these are the holes alone.
    pub fn shown_items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| match &item.subject {
            Subject::Turn(turn) => !(self.is_final || self.only_flagged && turn.flags.is_empty()),
            Subject::Hole(_) => true,
        })
    }

    pub fn shown_end_states(&self) -> impl Iterator<Item = &EndState> {
        let is_shown =
            |state: &&EndState| self.is_final && !(self.only_flagged && state.flags.is_empty());
        self.end_states.iter().filter(is_shown)
    }

    pub fn shows_nothing(&self) -> bool {
        self.shown_items().next().is_none() && self.shown_end_states().next().is_none()
    }

    /// The turns whose titles and commands are worth looking up.
    pub fn shown_summaries(&self) -> Vec<&TurnSummary> {
        if !self.is_final {
            return self.shown_items().filter_map(Item::summary).collect();
        }
        let sessions = self.shown_end_states().map(|state| state.session_id_hash);
        let sessions: HashSet<_> = sessions.collect();
        let summaries = self.items.iter().filter_map(Item::summary);
        summaries
            .filter(|summary| sessions.contains(&summary.session_id_hash))
            .collect()
    }
}

impl Filter {
    pub fn select(&self, items: &[Item], labels: &Labels) -> Selection {
        let list = List {
            heads: &Vec::from_iter(items.iter().map(Item::head)),
            item: &|place| Ok(items[place].clone()),
            naming: &|_| HashSet::new(),
        };
        (self.select_in(list, labels)).expect("items in memory are always there")
    }

    pub(super) fn select_in(&self, list: List<'_>, labels: &Labels) -> Result<Selection, Error> {
        let places = self.places(list, labels)?;
        let (items, end_states) = if self.is_final {
            self.last_sessions(&places, list, labels)?
        } else {
            let mut items = list.items(&places)?;
            let end_states = end_states(&items, list, labels, self.is_gated)?;
            if self.only_flagged {
                let hindsight = Hindsight::of(&end_states);
                for item in &mut items {
                    if let Some(summary) = item.summary().filter(|turn| !turn.flags.is_empty()) {
                        let family = labels.family(&summary.session_id_hash);
                        item.settled = hindsight.cleared_flags(summary, family);
                    }
                }
            }
            (items, end_states)
        };
        Ok(Selection {
            items,
            end_states,
            is_final: self.is_final,
            unrecorded: Unrecorded::default(),
            only_flagged: self.only_flagged,
        })
    }

    /// The places of the items that are selected or, for end states, that may be.
    pub(super) fn places(&self, list: List<'_>, labels: &Labels) -> Result<Vec<usize>, Error> {
        let mut admitted = HashMap::new();
        let admits = |it: &Digest| {
            *admitted
                .entry(*it)
                .or_insert_with(|| self.admits(it, labels))
        };
        let mut places = list.current(admits)?;
        let mut has_begun = self.news_from > Some(0);
        places.retain(|&place| {
            (self.news_from)
                .is_none_or(|first| place >= first && !list.heads[place].is_unfinished())
                && match &list.heads[place] {
                    Head::Turn(_) => {
                        has_begun = true;
                        true
                    }
                    Head::Hole(hole) => {
                        self.admits_hole(hole, labels) || hole.is_truncated() && has_begun
                    }
                }
        });
        if !self.is_final {
            self.keep_last_turns(&mut places, list.heads);
        }
        Ok(places)
    }

    /// With the project that it means among the sessions of `store`.
    #[must_use]
    pub fn among(&self, store: &Store) -> Self {
        Self {
            project: self.project.as_ref().map(|it| it.among(store)),
            ..self.clone()
        }
    }

    /// Refuses digits that match several of `sessions`. To match none is only an empty selection.
    pub fn check_session(
        &self,
        sessions: impl IntoIterator<Item = Digest>,
    ) -> Result<(), NotOneSession> {
        match self.session.as_ref().map(|pattern| pattern.find(sessions)) {
            Some(Err(several @ NotOneSession::Several(_))) => Err(several),
            _ => Ok(()),
        }
    }

    /// Whether a session is among those asked for, whatever the times and flags of its turns.
    pub fn admits(&self, session: &Digest, labels: &Labels) -> bool {
        let is_named = |pattern: &SessionPattern| {
            labels
                .family(session)
                .any(|member| pattern.matches(&member))
        };
        self.session.as_ref().is_none_or(is_named)
            && (self.project.as_ref()).is_none_or(|it| it.matches(labels.session(session)))
    }

    /// When the oldest of the selection ended, if `limit` may have left out anything before that.
    pub fn cut_at(&self, selection: &Selection) -> Option<i64> {
        let (shown, oldest) = if self.is_final {
            let times = selection.end_states.iter().map(|state| state.ended_at);
            (selection.shown_end_states().count(), times.min())
        } else {
            let times = (selection.items.iter()).filter_map(|item| Some(item.summary()?.ended_at));
            (
                (selection.shown_items().filter_map(Item::summary))
                    .filter(|turn| !turn.is_running())
                    .count(),
                times.min(),
            )
        };
        (self.limit == Some(shown)).then(|| oldest.unwrap_or(i64::MAX))
    }

    /// The time up to which `since` and `limit` leave out whatever ended.
    pub(super) fn left_out_until(&self, selection: &Selection) -> i64 {
        let by_time = self.since.map(|since| since.saturating_sub(1));
        self.cut_at(selection).max(by_time).unwrap_or(i64::MIN)
    }

    fn admits_hole(&self, hole: &Hole, labels: &Labels) -> bool {
        self.session.is_none() && self.project.is_none()
            || hole.sessions.iter().any(|it| self.admits(it, labels))
    }

    fn is_recent(&self, time: i64) -> bool {
        self.since.is_none_or(|since| time >= since)
    }

    fn is_shown(&self, state: &EndState) -> bool {
        !(self.only_flagged && state.flags.is_empty())
    }

    /// The holes just before the first of them stay, since they may be its own.
    fn keep_last_turns(&self, places: &mut Vec<usize>, heads: &[Head]) {
        places.retain(|&place| self.is_recent(heads[place].time()));
        let is_turn = |&place: &usize| heads[place].ended_turn().is_some();
        let is_shown = |&place: &usize| {
            (heads[place].ended_turn()).is_some_and(|it| it.is_flagged || !self.only_flagged)
        };
        let start = self.start_of_last(places, is_shown);
        let start = (places[..start].iter().rposition(is_turn)).map_or(0, |before| before + 1);
        places.drain(..start);
    }

    /// An end state comes from all the turns of a session and its subagents, however long ago the
    /// first was. Such families are read from the latest back, until no other can be among the last.
    fn last_sessions(
        &self,
        places: &[usize],
        list: List<'_>,
        labels: &Labels,
    ) -> Result<(Vec<Item>, Vec<EndState>), Error> {
        let root = |session: &Digest| labels.root(session);
        let (mut last_places, mut recent) = (HashMap::new(), HashSet::new());
        for &place in places {
            if let Head::Turn(turn) = &list.heads[place] {
                last_places.insert(turn.session, place);
                recent.extend(self.is_recent(turn.ended_at).then(|| root(&turn.session)));
            }
        }
        let mut sessions = Vec::from_iter(
            last_places
                .iter()
                .filter(|(it, _)| recent.contains(&root(it))),
        );
        sessions.sort_by_key(|(_, place)| Reverse(**place));
        let needed = self
            .limit
            .map_or(usize::MAX, |limit| limit.saturating_add(1));
        let mut count = needed;
        loop {
            let (latest, rest) = sessions.split_at(count.min(sessions.len()));
            let families: HashSet<_> = latest.iter().map(|(session, _)| root(session)).collect();
            let is_read = |&place: &usize| {
                (list.heads[place].turn()).is_none_or(|it| families.contains(&root(&it.session)))
            };
            let items = list.items(&Vec::from_iter(places.iter().copied().filter(is_read)))?;
            let mut states = end_states(&items, list, labels, self.is_gated)?;
            states.retain(|state| self.is_recent(state.ended_at));
            let is_certain = |state: &&EndState| {
                self.is_shown(state)
                    && rest
                        .first()
                        .is_some_and(|(_, next)| last_places[&state.session_id_hash] > **next)
            };
            if rest.is_empty() || states.iter().filter(is_certain).count() >= needed {
                return Ok(self.keep_last_sessions(items, states));
            }
            count = count.saturating_mul(4);
        }
    }

    fn keep_last_sessions(
        &self,
        mut items: Vec<Item>,
        mut states: Vec<EndState>,
    ) -> (Vec<Item>, Vec<EndState>) {
        let start = self.start_of_last(&states, |state| self.is_shown(state));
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
        (items, states)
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
