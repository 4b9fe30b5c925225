//! The one way to gather records from a ledger: in the pass that verifies it.

use crate::audit::RecordedEvents;
use crate::digest::Digest;
use crate::ledger::{Follower, Line, Record, Report};

/// Gathers what one command needs.
pub trait Collector {
    /// Most lines are of no interest, and this spares parsing them.
    fn wants(&self, line: &Line<'_>) -> bool;

    /// `record` is `None` for a kind or shape that this version does not know.
    fn take(&mut self, line: &Line<'_>, record: Option<Record>);
}

/// Verifies what is new to `follower`, and gathers from it. A rewrite shows only when a checkpoint
/// is reached, so after a fault there is nothing but the report. `on_bytes` is told of the
/// progress.
pub fn collect<C: Collector>(
    follower: &mut Follower<'_>,
    begin: impl FnMut() -> C,
    mut on_bytes: impl FnMut(u64),
) -> (Report, Option<C>) {
    let (report, collector) = follower.read_on(begin, |collector, line| {
        if collector.wants(line) {
            collector.take(line, line.record());
        }
        on_bytes(line.length() as u64);
    });
    let is_sound = report.fault.is_none();
    (report, is_sound.then_some(collector))
}

/// Whether a line is a `session-event` with one of these `"eventType":"…"` members.
pub(super) fn is_event(line: &Line<'_>, members: &[&str]) -> bool {
    line.kind() == "session-event" && members.iter().any(|member| line.text().contains(member))
}

/// Finds out whether the ledger has a record of one session.
pub struct SessionSearch {
    pub session: Digest,
    pub is_found: bool,
}

impl Collector for SessionSearch {
    fn wants(&self, line: &Line<'_>) -> bool {
        line.kind() == "session"
    }

    fn take(&mut self, _: &Line<'_>, record: Option<Record>) {
        self.is_found |=
            matches!(record, Some(Record::Session(it)) if it.session_id_hash == self.session);
    }
}

impl Collector for RecordedEvents {
    fn wants(&self, _: &Line<'_>) -> bool {
        true
    }

    fn take(&mut self, line: &Line<'_>, record: Option<Record>) {
        self.add_record(line.instance(), line.collected_at, record);
    }
}
