//! The places in one log that can be tied to places in the other logs of its family.

use crate::dsh::event::{Delivery, Errand, Event, Fact, Reply, WorkflowMark};
use crate::dsh::logs::{Progress, StoredLog};

/// More steps than this are no accident, and tell nothing.
const MAX_STEPS: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub seq: u64,
    pub time: i64,
}

pub(super) struct ErrandCall {
    pub errand: Errand,
    pub place: Place,
    pub result: Option<(Place, Reply)>,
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
pub(super) struct Step {
    pub before: Place,
    pub after: Place,
}

#[derive(Default)]
pub(super) struct Outline {
    pub calls: Vec<ErrandCall>,
    /// The first, which is a subagent's prompt, and those that name a sender.
    pub deliveries: Vec<(Place, Delivery)>,
    pub turn_ends: Vec<Place>,
    pub steps: Vec<Step>,
    pub is_continuable: bool,
    last: Option<Place>,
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
        let (seq, time) = (event.seq, event.time);
        let place = Place { seq, time };
        if let Some(before) = self.last.replace(place)
            && time < before.time
            && self.steps.len() < MAX_STEPS
        {
            self.steps.push(Step {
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
        match event.fact() {
            Some(Fact::TurnEnd { .. }) => self.turn_ends.push(place),
            Some(Fact::Call { call, .. }) => {
                if let Some(errand) = Errand::of(&call) {
                    self.begin(call.id.into(), errand, place);
                }
            }
            Some(Fact::Result(result)) => {
                let is_its_call =
                    |id: &str, seq| result.call_seq.map_or(id == result.call_id, |it| it == seq);
                self.end(is_its_call, place, || Reply::of(&result.outcome));
            }
            _ => {}
        }
    }

    fn begin(&mut self, id: String, errand: Errand, place: Place) {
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
        place: Place,
        reply: impl Fn() -> Reply,
    ) {
        let fits = |(id, index): &(String, usize)| is_its_call(id, self.calls[*index].place.seq);
        if let Some(at) = self.open.iter().position(fits) {
            let (_, index) = self.open.remove(at);
            self.calls[index].result = Some((place, reply()));
        }
    }
}
