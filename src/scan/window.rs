//! The part of a store that a scan of recent turns has to read.

use std::path::Path;

use super::family::{Family, families};
use crate::dsh::logs::{Store, StoredLog, Unopened, may_hold_since, written_at};

pub struct Window {
    /// The headers of all logs in the window, and of some before it.
    pub store: Store,
    unopened: Unopened,
    /// When each file was last written, the latest first.
    times: Vec<i64>,
    since: i64,
}

impl Window {
    /// The window is empty until it is widened.
    pub fn at(path: &Path) -> Self {
        let (unopened, store) = Unopened::at(path);
        Self {
            store,
            times: unopened.times(),
            unopened,
            since: i64::MAX,
        }
    }

    pub fn has_no_log(&self) -> bool {
        self.store.logs.is_empty() && self.unopened.is_empty()
    }

    /// The time since which only `count` files were written. `None` if there are no more than that.
    pub fn time_of_last(&self, count: usize) -> Option<i64> {
        self.times.get(count).copied()
    }

    /// Whether every file is within the window.
    pub fn is_whole(&self) -> bool {
        may_hold_since(self.times.last().copied(), self.since)
    }

    /// Takes in each family that may have a turn which ended from `since` on.
    pub fn widen(&mut self, since: i64) {
        self.since = since;
        // A family's other members were all written to after its first was created. Each round
        // finds at least the parents of the round before.
        let mut time = since;
        self.unopened.open_since(time, &mut self.store);
        loop {
            let created = self
                .families()
                .into_iter()
                .flatten()
                .map(|log| log.header.created_at);
            time = created.fold(time, |time, created| time.min(created.unwrap_or(i64::MIN)));
            if !self.unopened.open_since(time, &mut self.store) {
                break;
            }
        }
    }

    /// Oldest first.
    pub(super) fn families(&self) -> Vec<Family<'_>> {
        let is_recent = |log: &&StoredLog| may_hold_since(written_at(&log.path), self.since);
        let mut families = families(&self.store.current());
        families.retain(|family| family.iter().any(is_recent));
        families
    }
}
