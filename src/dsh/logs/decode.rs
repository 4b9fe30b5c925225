//! From a line of a stored log to the events that it stands for.

use super::Problem;
use super::packed::{Delta, PackedRow};
use crate::canonical::{Parser, Value};
use crate::dsh::event::Event;

#[derive(Default)]
pub(super) struct Decoder {
    line_parser: Parser,
    rebuilder: Rebuilder,
    /// DSH's repository keeps its recorded sessions without seq and time. The first event decides.
    is_snapshot: Option<bool>,
    /// The time that a snapshot's events are given.
    created_at: i64,
}

/// Makes the events that do not stand in the log as they were published.
#[derive(Default)]
struct Rebuilder {
    row: PackedRow,
    text: String,
    parser: Parser,
    events_made: u64,
}

impl Decoder {
    pub fn new(created_at: i64) -> Self {
        Self {
            created_at,
            ..Self::default()
        }
    }

    pub fn is_inside_row(&self) -> bool {
        !self.rebuilder.row.is_empty()
    }

    pub fn next_of_row(&mut self) -> Result<Event<'_>, Problem> {
        self.rebuilder.next_of_row()
    }

    pub fn first_of_line<'a>(&'a mut self, line: &'a str) -> Result<Event<'a>, Problem> {
        let line = self.line_parser.parse(line)?;
        let row_type = line.get("type").and_then(Value::as_str);
        let delta = Delta::of_row_type(&row_type.ok_or(Problem::NotAnEvent)?);
        let (seq, time) = match delta {
            Some(_) => (line.get("seq0"), line.get("time0")),
            None => (line.get("seq"), line.get("time")),
        };
        let is_bare = seq.is_none() && time.is_none();
        let place = if *self.is_snapshot.get_or_insert(is_bare) && is_bare {
            Some((self.rebuilder.events_made, self.created_at))
        } else if delta.is_some() {
            (seq.and_then(Value::as_u64)).zip(time.and_then(Value::as_i64))
        } else {
            return Event::read(line).ok_or(Problem::NotAnEvent);
        };
        let ((seq, time), data) = place.zip(line.get("data")).ok_or(Problem::NotAnEvent)?;
        if let Some(delta) = delta {
            self.rebuilder.row = PackedRow::new(delta, data, seq, time)?;
            return self.rebuilder.next_of_row();
        }
        let members = &line.source()[1..];
        self.rebuilder.text = format!(r#"{{"seq":{seq},"time":{time},{members}"#);
        self.rebuilder.event()
    }
}

impl Rebuilder {
    fn next_of_row(&mut self) -> Result<Event<'_>, Problem> {
        self.text.clear();
        self.row.write_next(&mut self.text);
        self.event()
    }

    fn event(&mut self) -> Result<Event<'_>, Problem> {
        self.events_made += 1;
        Event::read(self.parser.parse(&self.text)?).ok_or(Problem::NotAnEvent)
    }
}
