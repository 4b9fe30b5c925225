//! What crosses from the host's thread, apart from its strings.

use super::texts::Strings;
use crate::canonical::HostString;

/// A session of one recorder, numbered in the order in which they were met.
pub type SessionHandle = u32;

/// An `assistant/chunk` event with a few characters of the model's answer, as its fields. Its
/// strings are those characters and, for a piece of a tool call, the call's id and perhaps its name.
#[derive(Clone, Copy, Debug)]
pub struct Delta {
    pub seq: u64,
    pub time: i64,
    pub turn: u32,
    pub step: u32,
    pub index: u32,
    pub is_reasoning: bool,
}

impl Delta {
    /// Appends the canonical form of the event's `data`.
    pub(super) fn write_data(&self, mut strings: Strings<'_>, out: &mut String) {
        let number = |out: &mut String, before: &str, number: u32| {
            out.push_str(before);
            out.push_str(itoa::Buffer::new().format(number));
        };
        let string = |out: &mut String, before: &str, string: HostString<'_>| {
            out.push_str(before);
            string.write_quoted(out);
        };
        let text = strings.next().unwrap_or(HostString::EMPTY);
        if let Some(call_id) = strings.next() {
            string(out, r#"{"chunk":{"argumentsDelta":"#, text);
            string(out, r#","id":"#, call_id);
            number(out, r#","index":"#, self.index);
            if let Some(name) = strings.next() {
                string(out, r#","name":"#, name);
            }
            out.push_str(r#","type":"tool-call-delta"}"#);
        } else {
            number(out, r#"{"chunk":{"index":"#, self.index);
            string(out, r#","text":"#, text);
            out.push_str(match self.is_reasoning {
                true => r#","type":"reasoning-delta"}"#,
                false => r#","type":"text-delta"}"#,
            });
        }
        number(out, r#","step":"#, self.step);
        number(out, r#","turn":"#, self.turn);
        out.push('}');
    }
}

/// The strings of all but a delta are JSON, as [`Strings::write_json`] takes it.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    Event {
        session: SessionHandle,
        seq: u64,
        /// It starts or ends a turn, so the queue keeps room for it.
        is_boundary: bool,
    },
    Delta {
        session: SessionHandle,
        delta: Delta,
    },
    /// An event from before the session was met. It is folded, and not recorded.
    Past { session: SessionHandle },
    /// A background job that has ended, with its output. It is folded, and not recorded.
    EndedJob { session: SessionHandle },
    /// `{name, isKnown, callId, rootCallId, hasParent, arguments?, result}`.
    ToolResult { session: Option<SessionHandle> },
}

/// What is kept of an item that is lost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stub {
    pub session: Option<SessionHandle>,
    pub seq: Option<u64>,
    /// How many observations the ledger will lack: none for an item that is only folded.
    pub count: u64,
}

impl Item {
    #[inline]
    pub(super) fn stub(&self) -> Stub {
        let (session, seq, count) = match *self {
            Self::Event { session, seq, .. } => (Some(session), Some(seq), 1),
            Self::Delta { session, delta } => (Some(session), Some(delta.seq), 1),
            Self::Past { session } | Self::EndedJob { session } => (Some(session), None, 0),
            Self::ToolResult { session } => (session, None, 1),
        };
        Stub {
            session,
            seq,
            count,
        }
    }

    #[inline]
    pub(super) fn is_boundary(&self) -> bool {
        matches!(self, Self::Event { is_boundary, .. } if *is_boundary)
    }
}
