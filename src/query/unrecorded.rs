//! Turns that DSH has stored and the ledger lacks, so that a gate cannot answer for them.
//!
//! Turn numbers give the order within a session, and between a session and its forks. Only the
//! clock can order other sessions.
//!
//! A gate passes over turns from before the ledger's first record, turns that a fork inherited, and
//! a ledger that shares no session with this home. A gate only warns of a SQLite store, or of a
//! newer log format for a recorded session.

use std::collections::{HashMap, HashSet};

use super::list::TurnHead;
use super::{Filter, Labels, Outline, Selection};
use crate::digest::Digest;
use crate::dsh::logs::{
    Fault, Problem, Progress, Store, StoredLog, StoredTurn, may_hold_since, written_at,
};

/// The last turn of one session that the ledger has no summary of.
#[derive(Debug)]
pub struct UnrecordedTurn {
    pub session: Digest,
    pub id: String,
    pub turn: StoredTurn,
    /// A selected hole names the session, so the ledger itself says that something is missing.
    pub has_hole: bool,
}

#[derive(Debug, Default)]
pub struct Unrecorded {
    /// Oldest session first.
    pub turns: Vec<UnrecordedTurn>,
    /// Logs that cannot be read, and may hold such a turn.
    pub faults: Vec<Fault>,
    /// What DSH keeps in a form that this version does not read. The ledger's word stands for it.
    pub not_compared: Vec<Fault>,
}

/// What the stored logs are held against.
pub(super) struct Comparison<'a> {
    filter: &'a Filter,
    labels: &'a Labels,
    /// The ledger's summaries by session, selected or not.
    recorded: HashMap<Digest, Vec<&'a TurnHead>>,
    /// The number of each selected session's first selected turn.
    first_selected: HashMap<Digest, u64>,
    with_holes: HashSet<Digest>,
    /// A turn of any other session is within the selection if it ended after this.
    after: i64,
}

impl<'a> Comparison<'a> {
    pub fn new(
        ledger: &'a Outline,
        filter: &'a Filter,
        labels: &'a Labels,
        selection: &Selection,
    ) -> Self {
        let mut recorded: HashMap<_, Vec<_>> = HashMap::new();
        for summary in ledger.ended_turns() {
            recorded.entry(summary.session).or_default().push(summary);
        }
        let mut first_selected = HashMap::new();
        for summary in selection.items.iter().filter_map(|item| item.summary()) {
            let first = first_selected.entry(summary.session_id_hash);
            let first = first.or_insert(summary.turn);
            *first = summary.turn.min(*first);
        }
        let holes = selection.items.iter().filter_map(|item| item.hole());
        // What came before the ledger's first record was never observed, or was pruned or set aside.
        let first = ledger.heads.first().map(|it| it.time().saturating_sub(1));
        let began_at = first.into_iter().chain(ledger.began_at).min();
        Self {
            filter,
            labels,
            recorded,
            first_selected,
            with_holes: holes.flat_map(|hole| &hole.sessions).copied().collect(),
            after: filter
                .left_out_until(selection)
                .max(began_at.unwrap_or(i64::MIN)),
        }
    }

    /// Whether the store has any session of the ledger.
    pub fn shares_a_session(&self, store: &Store) -> bool {
        (store.logs.iter()).any(|log| self.recorded.contains_key(&log.header.id_hash))
    }

    pub fn with(&self, mut store: Store, progress: &Progress) -> Unrecorded {
        let mut found = Unrecorded::default();
        for fault in store.unreadable.drain(..) {
            self.weigh(fault, &mut found);
        }
        // The ledger does not know who delegated to a subagent that it has never seen.
        let mut headers = Labels::default();
        (store.logs.iter()).for_each(|log| headers.add_header(&log.header));
        let mut logs = store.current();
        logs.retain(|log| {
            let session = &log.header.id_hash;
            let is_admitted = |labels| self.filter.admits(session, labels);
            (is_admitted(self.labels) || is_admitted(&headers))
                && (self.first_selected_before(log).is_some()
                    || may_hold_since(written_at(&log.path), self.after))
        });
        logs.iter().for_each(|log| progress.expect(log));
        let mut seen = HashSet::new();
        for log in logs {
            let session = log.header.id_hash;
            let (turns, damage) = log.own_turns(progress);
            found.faults.extend(damage);
            let last = turns.into_iter().rfind(|turn| self.lacks(log, turn));
            if let Some(turn) = last.filter(|_| seen.insert(session)) {
                found.turns.push(UnrecordedTurn {
                    session,
                    id: log.header.id.clone(),
                    turn,
                    has_hole: self.with_holes.contains(&session),
                });
            }
        }
        found
    }

    fn lacks(&self, log: &StoredLog, turn: &StoredTurn) -> bool {
        let session = &log.header.id_hash;
        let recorded = self.recorded.get(session).map_or(&[][..], Vec::as_slice);
        let numbers = || recorded.iter().map(|summary| summary.turn);
        let is_selected = match self.first_selected_before(log) {
            Some(first) if turn.number >= first => true,
            Some(_) if self.first_selected.contains_key(session) => false,
            _ => turn.ended_at > self.after && Some(turn.number) >= numbers().min(),
        };
        // A hole that later turns have followed is a finding like any other, and no reason to refuse.
        let is_past_hole = self.with_holes.contains(session) && Some(turn.number) < numbers().max();
        let is_its = |summary: &&TurnHead| turn.is_summed_up(summary.turn, summary.ended_at);
        is_selected && !is_past_hole && !recorded.iter().any(is_its)
    }

    /// The first selected turn of this session, or else of the one that it is a fork of.
    fn first_selected_before(&self, log: &StoredLog) -> Option<u64> {
        let header = &log.header;
        // With `-n`, a fork may lie before the sessions that were kept although its parent is one.
        let is_open_ended = self.filter.limit.is_none() && self.filter.since.is_none();
        let forked_from = (header.parent_id_hash).filter(|_| header.is_seeded && is_open_ended);
        let after_parent = || Some(self.first_selected.get(&forked_from?)?.saturating_add(1));
        (self.first_selected.get(&header.id_hash).copied()).or_else(after_parent)
    }

    fn weigh(&self, fault: Fault, found: &mut Unrecorded) {
        let session = fault.session();
        let is_selected = session.is_some_and(|it| self.first_selected.contains_key(&it));
        let is_other = (session.zip(self.filter.session.as_ref()))
            .is_some_and(|(session, pattern)| !pattern.matches(&session));
        let is_old = written_at(&fault.path).is_some_and(|time| time <= self.after);
        let is_empty = fault.path.metadata().is_ok_and(|file| file.len() == 0);
        if is_empty || !fault.is_damage() || !is_selected && (is_other || is_old) {
            return;
        }
        let is_recorded = session.is_some_and(|it| self.recorded.contains_key(&it));
        match fault.problem {
            Problem::Database => found.not_compared.push(fault),
            Problem::NewerFormat(_) if is_recorded => found.not_compared.push(fault),
            _ => found.faults.push(fault),
        }
    }
}
