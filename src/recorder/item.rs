//! What crosses from the host's thread. Text stays in UTF-16, which costs the host only a copy.

use smallvec::SmallVec;

use crate::canonical::{write_string, write_text};

/// A session of one recorder, numbered in the order in which they were met.
pub type SessionHandle = u32;

/// A string that is nearly always short. Allocating for each token would cost the host dearly,
/// since the other thread frees it.
pub type Token = SmallVec<[u16; 16]>;

/// A JSON text whose long strings may have been left out, to spare the host escaping them.
#[derive(Debug, Default)]
pub struct Json {
    /// A NUL, which JSON cannot hold, stands for each of the `strings` in turn.
    pub text: Vec<u16>,
    pub strings: Vec<Vec<u16>>,
}

impl Json {
    /// Appends the whole JSON text to `out`.
    pub fn write(&self, out: &mut String) {
        let mut rest = self.text.as_slice();
        for string in &self.strings {
            let Some(at) = rest.iter().position(|&unit| unit == 0) else {
                break;
            };
            write_text(&rest[..at], out);
            write_string(string, out);
            rest = &rest[at + 1..];
        }
        write_text(rest, out);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let strings = self.strings.iter().map(|string| allocation(string));
        allocation(&self.text) + strings.sum::<usize>()
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self {
            text: text.encode_utf16().collect(),
            strings: Vec::new(),
        }
    }
}

/// With the allocator's own share.
fn allocation(units: &[u16]) -> usize {
    size_of_val(units) + 32
}

/// An `assistant/chunk` event with a few characters of the model's answer, as its fields.
#[derive(Debug)]
pub struct Delta {
    pub seq: u64,
    pub time: i64,
    pub turn: u32,
    pub step: u32,
    pub index: u32,
    pub kind: DeltaKind,
    pub text: Token,
}

#[derive(Debug)]
pub enum DeltaKind {
    Text,
    Reasoning,
    ToolCall(Box<CallName>),
}

#[derive(Debug)]
pub struct CallName {
    pub id: Token,
    pub name: Option<Token>,
}

impl Delta {
    /// Appends the canonical form of the event's `data`.
    pub fn write_data(&self, out: &mut String) {
        let number = |out: &mut String, before: &str, number: u32| {
            out.push_str(before);
            out.push_str(itoa::Buffer::new().format(number));
        };
        let string = |out: &mut String, before: &str, string: &[u16]| {
            out.push_str(before);
            write_string(string, out);
        };
        if let DeltaKind::ToolCall(call) = &self.kind {
            string(out, r#"{"chunk":{"argumentsDelta":"#, &self.text);
            string(out, r#","id":"#, &call.id);
            number(out, r#","index":"#, self.index);
            if let Some(name) = &call.name {
                string(out, r#","name":"#, name);
            }
        } else {
            number(out, r#"{"chunk":{"index":"#, self.index);
            string(out, r#","text":"#, &self.text);
        }
        out.push_str(match self.kind {
            DeltaKind::Text => r#","type":"text-delta"}"#,
            DeltaKind::Reasoning => r#","type":"reasoning-delta"}"#,
            DeltaKind::ToolCall(_) => r#","type":"tool-call-delta"}"#,
        });
        number(out, r#","step":"#, self.step);
        number(out, r#","turn":"#, self.turn);
        out.push('}');
    }
}

#[derive(Debug)]
pub enum Item {
    Event {
        session: SessionHandle,
        seq: u64,
        /// It starts or ends a turn, so the queue keeps room for it.
        is_boundary: bool,
        event: Json,
    },
    Delta {
        session: SessionHandle,
        delta: Delta,
    },
    /// An event from before the session was met. It is folded, and not recorded.
    Past { session: SessionHandle, event: Json },
    /// `{name, isKnown, callId, rootCallId, hasParent, arguments?, result}`.
    ToolResult {
        session: Option<SessionHandle>,
        observation: Json,
    },
}

/// What is kept of an item that is lost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stub {
    pub session: Option<SessionHandle>,
    pub seq: Option<u64>,
    /// How many observations the ledger will lack: none for a past event.
    pub count: u64,
}

impl Item {
    #[inline]
    pub(super) fn stub(&self) -> Stub {
        let (session, seq, count) = match *self {
            Self::Event { session, seq, .. } => (Some(session), Some(seq), 1),
            Self::Delta { session, ref delta } => (Some(session), Some(delta.seq), 1),
            Self::Past { session, .. } => (Some(session), None, 0),
            Self::ToolResult { session, .. } => (session, None, 1),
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

    #[inline]
    pub(super) fn heap_bytes(&self) -> usize {
        match self {
            Self::Event { event, .. } | Self::Past { event, .. } => event.heap_bytes(),
            Self::ToolResult { observation, .. } => observation.heap_bytes(),
            Self::Delta { delta, .. } => {
                let call = match &delta.kind {
                    DeltaKind::ToolCall(call) => {
                        let name = call.name.as_deref().map_or(0, allocation);
                        size_of::<CallName>() + allocation(&call.id) + name
                    }
                    _ => 0,
                };
                allocation(&delta.text) + call
            }
        }
    }
}
