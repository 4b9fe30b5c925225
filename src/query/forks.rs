//! The turns that a fork has copied from other sessions. The ledger has them under the session that ran
//! them, and only DSH's logs say where a fork branched off.

use std::path::Path;

use crate::digest::Digest;
use crate::dsh::logs::{Store, StoredLog};
use crate::fold::MAX_ANCESTORS;
use crate::summary::TurnSummary;

/// The beginning of another session's log, of which a fork has a copy.
#[derive(Clone, Copy)]
pub struct Inheritance {
    pub session: Digest,
    /// How many of that session's events were copied.
    events: u64,
}

impl Inheritance {
    /// What a fork has copied from each of its ancestors, the nearest first. This may read each whole log.
    pub fn all_of(fork: &StoredLog, dsh_home: &Path) -> Vec<Self> {
        let (mut all, mut log, mut events) = (Vec::new(), Some(fork.clone()), u64::MAX);
        while let Some(fork) = log.filter(|it| it.header.is_seeded && all.len() < MAX_ANCESTORS)
            && let Some(session) = fork.header.parent_id_hash
        {
            events = events.min(fork.inherited_events());
            all.push(Self { session, events });
            let store = Store::of_sessions(dsh_home, &[session].into());
            let mut logs = store.current().into_iter();
            log = logs.find(|log| log.header.id_hash == session).cloned();
        }
        all
    }

    /// Whether a turn of [`Self::session`] was copied. A killed turn has no end, so its last check decides.
    pub fn includes(&self, turn: &TurnSummary) -> bool {
        let own_checks = turn.checks.iter().filter(|it| it.session_id_hash.is_none());
        let last_seq = own_checks.map(|check| check.call_seq).max();
        (turn.turn_end_seq.or(last_seq)).is_some_and(|seq| seq < self.events)
    }
}
