//! Packed rows: formats 0 and 1 store a run of streamed deltas as one line.

use super::Problem;
use crate::canonical::Value;

/// The kind of delta that a row holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Delta {
    Text,
    Reasoning,
    ToolCall,
}

impl Delta {
    pub fn of_row_type(row_type: &str) -> Option<Self> {
        match row_type {
            "text-chunks" => Some(Self::Text),
            "reasoning-chunks" => Some(Self::Reasoning),
            "tool-call-chunks" => Some(Self::ToolCall),
            _ => None,
        }
    }

    fn chunk_type(self) -> &'static str {
        match self {
            Self::Text => "text-delta",
            Self::Reasoning => "reasoning-delta",
            Self::ToolCall => "tool-call-delta",
        }
    }
}

/// The events of one row that are still to be read.
#[derive(Default)]
pub(super) struct PackedRow {
    /// An event's text up to its delta, and from there to its seq. The keys are in canonical
    /// order, so that most events are hashed as they stand.
    opening: String,
    middle: String,
    /// Each delta as JSON text, and its time.
    deltas: std::vec::IntoIter<(String, i64)>,
    seq: u64,
}

impl PackedRow {
    pub fn new(delta: Delta, data: Value<'_>, seq: u64, time: i64) -> Result<Self, Problem> {
        let number = |key| match data.get(key) {
            Some(value) if value.as_f64().is_some() => Ok(value.source()),
            _ => Err(Problem::BadRow("turn, step and index must be numbers")),
        };
        let (turn, step, index) = (number("turn")?, number("step")?, number("index")?);
        let (list, opening, rest_of_chunk) = if delta == Delta::ToolCall {
            let id = data.get("id").ok_or(Problem::BadRow("it has no id"))?;
            let name = data.get("name");
            let name = name.map(|name| format!(r#","name":{}"#, name.source()));
            let (id, name) = (id.source(), name.unwrap_or_default());
            let rest = format!(r#","id":{id},"index":{index}{name}"#);
            ("args", r#""argumentsDelta":"#.to_owned(), rest)
        } else {
            let opening = format!(r#""index":{index},"text":"#);
            ("texts", opening, String::new())
        };
        let chunk_type = delta.chunk_type();
        Ok(Self {
            opening: format!(r#"{{"data":{{"chunk":{{{opening}"#),
            middle: format!(
                r#"{rest_of_chunk},"type":"{chunk_type}"}},"step":{step},"turn":{turn}}},"seq":"#
            ),
            deltas: timed_deltas(data.get(list), data.get("dt"), time)?.into_iter(),
            seq,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.deltas.len() == 0
    }

    /// Appends the next event to `out`.
    pub fn write_next(&mut self, out: &mut String) {
        if let Some((delta, time)) = self.deltas.next() {
            out.extend([
                &self.opening,
                &delta,
                &self.middle,
                itoa::Buffer::new().format(self.seq),
                r#","time":"#,
                itoa::Buffer::new().format(time),
                r#","type":"assistant/chunk"}"#,
            ]);
            self.seq += 1;
        }
    }
}

/// `gaps` holds the milliseconds from each delta to the next.
fn timed_deltas(
    deltas: Option<Value<'_>>,
    gaps: Option<Value<'_>>,
    mut time: i64,
) -> Result<Vec<(String, i64)>, Problem> {
    const UNEVEN: Problem = Problem::BadRow("it needs one whole time gap between each two deltas");
    let mut gaps = gaps.into_iter().flat_map(Value::items);
    let mut timed = Vec::new();
    for delta in deltas.into_iter().flat_map(Value::items) {
        if !timed.is_empty() {
            let gap = gaps.next().and_then(Value::as_i64);
            time = gap.and_then(|gap| time.checked_add(gap)).ok_or(UNEVEN)?;
        }
        timed.push((delta.source().to_owned(), time));
    }
    if timed.is_empty() || gaps.next().is_some() {
        return Err(UNEVEN);
    }
    Ok(timed)
}
