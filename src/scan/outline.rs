//! The places in one log that can be tied to places in the other logs of its family.

use crate::dsh::event::{Delivery, Errand, Event, Reply, WorkflowMark};
use crate::dsh::logs::{Progress, StoredLog};
use crate::observation::{Link, Observation, Position};

/// More steps than this are no accident, and tell nothing.
const MAX_STEPS: usize = 64;

pub(super) struct ErrandCall {
    pub errand: Errand,
    pub place: Position,
    pub result: Option<(Position, Reply)>,
}

impl ErrandCall {
    /// How far `time` lies outside the time in which the call was open.
    pub fn distance(&self, time: i64) -> u64 {
        let start = self.place.time;
        let end = self.result.map_or(i64::MAX, |(place, _)| place.time);
        time.abs_diff(time.clamp(start, end.max(start)))
    }
}

/// Two neighbouring events between which the clock was set back.
#[derive(Clone, Copy)]
pub(super) struct ClockStep {
    pub before: Position,
    pub after: Position,
}

#[derive(Default)]
pub(super) struct Outline {
    pub calls: Vec<ErrandCall>,
    /// The first, which is a subagent's prompt, and those that name a sender.
    pub deliveries: Vec<(Position, Delivery)>,
    pub turn_ends: Vec<Position>,
    pub steps: Vec<ClockStep>,
    pub is_continuable: bool,
    last: Option<Position>,
    /// The calls that have no result yet: their ids and indices.
    open: Vec<(String, usize)>,
}

impl Outline {
    /// Reads the log from seq `start` on. Damage is left for the playback to report.
    pub fn read(log: &StoredLog, start: u64) -> Self {
        let mut outline = Self::default();
        if let Ok(mut reader) = log.open(&Progress::default()) {
            while let Some(event) = reader.next_event() {
                if let Ok(event) = event
                    && event.seq >= start
                {
                    outline.take(&event);
                }
            }
        }
        outline
    }

    fn take(&mut self, event: &Event<'_>) {
        let place = event.position();
        if let Some(before) = self.last.replace(place)
            && place.time < before.time
            && self.steps.len() < MAX_STEPS
        {
            self.steps.push(ClockStep {
                before,
                after: place,
            });
        }
        self.is_continuable |= event.declares_continuable();
        for delivery in event.deliveries() {
            if delivery.sender.is_some() || self.deliveries.is_empty() {
                self.deliveries.push((place, delivery));
            }
        }
        if let Some(WorkflowMark { key, started }) = event.workflow_mark() {
            match started {
                Some(child) => self.begin(key, Errand::Member(child), place),
                None => self.end(|id, _| id == key, place, || Reply::Done),
            }
        }
        if let Some(call) = event.tool_call() {
            if let Some(errand) = Errand::of(&call) {
                self.begin(call.key.id, errand, place);
            }
        } else if let Some((key, link, result)) = event.tool_result() {
            let is_its_call = |id: &str, seq| match link {
                Link::Seq(linked) => linked == seq,
                _ => id == key.id,
            };
            self.end(is_its_call, place, || Reply::of(&result));
        } else if let Some(Observation::TurnEnded(..)) = event.observation() {
            self.turn_ends.push(place);
        }
    }

    fn begin(&mut self, id: String, errand: Errand, place: Position) {
        self.open.push((id, self.calls.len()));
        self.calls.push(ErrandCall {
            errand,
            place,
            result: None,
        });
    }

    /// `is_its_call` is given the id and the seq of each open call.
    fn end(
        &mut self,
        is_its_call: impl Fn(&str, u64) -> bool,
        place: Position,
        reply: impl Fn() -> Reply,
    ) {
        let fits = |(id, index): &(String, usize)| is_its_call(id, self.calls[*index].place.seq);
        if let Some(at) = self.open.iter().position(fits) {
            let (_, index) = self.open.remove(at);
            self.calls[index].result = Some((place, reply()));
        }
    }
}
