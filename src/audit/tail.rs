//! When a stored log may lack the last events that the plugin saw, through nobody's fault.
//!
//! DSH publishes an event first and stores it later, in batches. If it stops in between, the log
//! ends early, and a resume writes other events at the same seqs. That excuses a difference only
//! where both sides agree with it: the ledger must not show that the event was stored already, and
//! the log must end, or show a resume, at exactly that place.

use super::seqs::{SeqSet, Span};
use crate::canonical::Value;
use crate::dsh::event::Event;

/// DSH starts to write a batch after 200 ms. The rest of this allows for a slow disk.
const BATCH_MILLISECONDS: i64 = 10_000;

/// What the ledger says of the end of one plugin instance.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InstanceEnd {
    pub is_closed: bool,
    pub last_record_at: i64,
}

/// What the order of a session's events shows about how much of it DSH had stored.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Durability {
    after_last_boundary: u64,
    stored_below: u64,
    has_turn_ended: bool,
}

impl Durability {
    pub fn observe(&mut self, event_type: &str, seq: u64) {
        match event_type {
            "turn/start" | "step/end" => self.after_last_boundary = seq.saturating_add(1),
            // DSH waits for a flush before each step.
            "step/start" => self.stored_below = self.after_last_boundary,
            _ => {}
        }
        match event_type {
            "turn/start" | "step/start" => self.has_turn_ended = false,
            "turn/end" => self.has_turn_ended = true,
            _ => {}
        }
    }

    /// The first seq that may have been lost together with an event of this time, if any.
    pub fn losable_from(self, time: i64, ending: InstanceEnd) -> Option<u64> {
        // A signal in mid-turn lets the plugin close while DSH is still writing.
        let was_cut_short = !(ending.is_closed && self.has_turn_ended);
        let is_recent = ending.last_record_at.saturating_sub(time) <= BATCH_MILLISECONDS;
        (was_cut_short && is_recent).then_some(self.stored_below)
    }
}

/// The seqs at which DSH may have begun to write again after it loaded the log.
#[derive(Debug, Default)]
pub(super) struct Resumes {
    places: SeqSet,
    /// The start of what may be the events with which DSH closes an interrupted turn.
    closing_from: Option<u64>,
}

impl Resumes {
    pub fn observe(&mut self, event: &Event<'_>) {
        let text = |keys| event.data.path(keys).and_then(Value::as_str);
        let from = self.closing_from.take().unwrap_or(event.seq);
        match &*event.kind {
            "tool/result" => {
                let code = text(&["error", "code"]);
                if let Some("TOOL_OUTCOME_UNKNOWN" | "TOOL_NOT_STARTED") = code.as_deref() {
                    self.closing_from = Some(from);
                }
            }
            "step/end" => self.closing_from = Some(from),
            "turn/end" if text(&["reason", "kind"]).as_deref() == Some("interrupted") => {
                self.places.insert(Span::new(from, event.seq + 1));
            }
            // A log that ends with this mark gets no second one, so the next seq counts too.
            "session/end-seed" => self.places.insert(Span::new(event.seq, event.seq + 1)),
            _ => {}
        }
    }

    /// Those places, and all past the end of the log.
    pub fn finish(mut self, end: u64) -> SeqSet {
        self.places.insert(Span::onward(end));
        self.places
    }
}
