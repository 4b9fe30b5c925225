//! One stored log, read one event ahead, so that a family's logs can be merged.

use super::outline::Outline;
use crate::dsh::event::{Event, Header};
use crate::dsh::logs::{Fault, LogReader, Problem, Progress, StoredLog};
use crate::observation::Observation;

/// Is shown each of a session's own events.
pub type Inspect<'a> = &'a mut dyn FnMut(&Event<'_>);

/// An event that bears on a turn, as its JSON text.
pub struct Upcoming {
    pub text: String,
    pub seq: u64,
    pub time: i64,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Work,
    TurnStart,
    /// The end that DSH gives a cut-off turn later on, dated back to the turn's last event.
    Interruption,
    /// DSH loaded the session again.
    Resume,
}

pub struct Playback<'a> {
    log: &'a StoredLog,
    source: LogInput,
    /// With the length of a fork's copied prefix, whichever way the format gives it.
    pub header: Header,
    /// The session's latest title so far.
    pub title: Option<String>,
    /// Where the session has last moved to, also in a fork's copied prefix.
    pub directory: Option<String>,
    next_seq: u64,
    pub upcoming: Option<Upcoming>,
    /// Events are unreadable or absent between the last upcoming event and this one.
    pub has_lost: bool,
    /// The time of the last event read.
    pub last_time: i64,
    /// The first damage.
    pub fault: Option<Fault>,
}

/// A family can have more logs than a process may hold open.
enum LogInput {
    Unopened,
    Open(Box<LogReader>),
    Finished,
}

impl<'a> Playback<'a> {
    pub fn new(log: &'a StoredLog) -> Self {
        Self {
            log,
            source: LogInput::Unopened,
            header: Header {
                seed_length: Some(log.inherited_events()),
                ..log.header.clone()
            },
            title: None,
            directory: None,
            next_seq: 0,
            upcoming: None,
            has_lost: false,
            last_time: log.header.created_at.unwrap_or(0),
            fault: None,
        }
    }

    /// Reads the whole log, apart from the playback.
    pub(super) fn outline(&self) -> Outline {
        Outline::read(self.log, self.header.seed_length.unwrap_or(0))
    }

    /// Reads up to the next event that bears on a turn, and shows `inspect` each on the way.
    pub fn advance(&mut self, progress: &Progress, inspect: Inspect<'_>) {
        let mut reader = match std::mem::replace(&mut self.source, LogInput::Finished) {
            LogInput::Finished => return,
            LogInput::Open(reader) => reader,
            LogInput::Unopened => match self.log.open(progress) {
                Ok(reader) => Box::new(reader),
                Err(fault) => return self.note(fault),
            },
        };
        while let Some(event) = reader.next_event() {
            match event {
                Ok(event) => self.upcoming = self.take(&event, inspect),
                Err(fault) => self.note(fault),
            }
            if self.upcoming.is_some() {
                self.source = LogInput::Open(reader);
                return;
            }
        }
    }

    fn take(&mut self, event: &Event<'_>, inspect: Inspect<'_>) -> Option<Upcoming> {
        if let Some(title) = event.title() {
            self.title = Some(title.into_owned());
        }
        let observation = event.observation();
        if let Some(Observation::Moved(path)) = &observation {
            self.directory = Some(path.clone());
        }
        let expected = std::mem::replace(&mut self.next_seq, event.seq + 1);
        if Some(event.seq) < self.header.seed_length {
            return None;
        }
        inspect(event);
        if event.seq != expected {
            let found = event.seq;
            self.note(Fault {
                path: self.log.path.clone(),
                line: None,
                problem: Problem::OutOfSequence { expected, found },
            });
        }
        self.last_time = event.time;
        let role = match observation {
            Some(Observation::TurnEnded(_, outcome)) if outcome.as_str() == "interrupted" => {
                Role::Interruption
            }
            Some(Observation::TurnStarted(_)) => Role::TurnStart,
            Some(Observation::Resumed) => Role::Resume,
            // Such a mark holds a workflow's next subagent back until the last has ended.
            None if event.workflow_mark().is_none() => return None,
            _ => Role::Work,
        };
        Some(Upcoming {
            text: event.source.to_owned(),
            seq: event.seq,
            time: event.time,
            role,
        })
    }

    fn note(&mut self, fault: Fault) {
        if fault.is_damage() {
            self.has_lost = true;
            self.fault.get_or_insert(fault);
        }
    }
}
