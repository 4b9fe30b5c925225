//! DSH's session formats 0 to 4, read into one typed form.
//!
//! Formats are told apart by shape and never by version number, since a log may have been migrated
//! and a tool may be older or newer than its host. Nothing is decoded until it is asked for.

mod edit;
mod errand;
mod job;
mod output;
mod shell;
mod text;
mod tool;

use std::borrow::Cow;

pub use edit::{EditRequest, FileEdit};
pub use errand::{Delivery, Errand, Reply, WorkflowMark};
pub use job::JobReport;
pub use shell::ShellResult;
pub use text::Reading;
pub use tool::{Call, CallResult, Failure, Observation, Request, ShellRequest};

use crate::canonical::Value;
use crate::digest::Digest;
use crate::identifier::Identifier;

/// A session's header, live or stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub id: String,
    pub id_hash: Digest,
    /// The session format.
    pub version: Option<u64>,
    pub created_at: Option<i64>,
    pub cwd: Option<String>,
    /// The session that this one was forked from or delegated by.
    pub parent_id: Option<String>,
    pub parent_id_hash: Option<Digest>,
    pub is_subagent: bool,
    /// How many events were copied from the parent. Newer formats only say that some were, and
    /// mark the place in the log: see [`Event::ends_inherited_seed`].
    pub seed_length: Option<u64>,
    pub is_seeded: bool,
}

impl Header {
    /// Reads an object that has at least a string `id`.
    pub fn read(header: Value<'_>) -> Option<Self> {
        let id = string(header, "id")?.into_owned();
        let parent_id = string(header, "parentSession").map(Cow::into_owned);
        let seed_length = header.get("seedLength").and_then(Value::as_u64);
        Some(Self {
            id_hash: Digest::of_session_id(&id),
            id,
            version: header.get("version").and_then(Value::as_u64),
            created_at: header.get("createdAt").and_then(Value::as_i64),
            cwd: string(header, "cwd").map(Cow::into_owned),
            parent_id_hash: parent_id.as_deref().map(Digest::of_session_id),
            parent_id,
            is_subagent: string(header, "origin").as_deref() == Some("subagent"),
            seed_length,
            is_seeded: is_true(header, "isSeeded") || seed_length.is_some_and(|length| length > 0),
        })
    }
}

/// The envelope of a session event.
#[derive(Clone, Debug)]
pub struct Event<'a> {
    /// The event's `type`.
    pub kind: Cow<'a, str>,
    pub seq: u64,
    pub time: i64,
    pub data: Value<'a>,
    pub ignorable: bool,
    /// The plugin found it in a session's history. The recorder sets this; no event says so itself.
    pub is_past: bool,
    /// The whole event as JSON text.
    pub source: &'a str,
    surface_op: Option<Value<'a>>,
    source_seqs: Option<Value<'a>>,
}

/// What an event says about the work of a turn.
#[derive(Debug)]
pub enum Fact<'a> {
    TurnStart {
        turn: u64,
    },
    TurnEnd {
        turn: u64,
        outcome: Identifier,
    },
    /// Nested calls name no turn.
    Call {
        turn: Option<u64>,
        call: Call<'a>,
    },
    Result(LoggedResult<'a>),
    /// Messages for the model, which may hold job notices: see [`JobReport::notices`].
    Messages(Value<'a>),
    /// A newer host's own record of a job's end.
    JobSettled {
        id: Cow<'a, str>,
        report: JobReport,
    },
    /// The session's working directory is now this one.
    Moved(Cow<'a, str>),
    /// The session was loaded again, so its jobs and its shell are gone.
    Resumed,
}

/// A tool's result as the log has it: rendered text, with no structured value.
#[derive(Debug)]
pub struct LoggedResult<'a> {
    pub call_id: Cow<'a, str>,
    pub is_nested: bool,
    /// The seq of the call. It is the only safe link, since the model may repeat a call id.
    pub call_seq: Option<u64>,
    pub outcome: CallResult<'a>,
}

impl<'a> Event<'a> {
    /// Reads an object with a string `type`, whole numbers `seq` and `time`, and `data`.
    #[inline]
    pub fn read(event: Value<'a>) -> Option<Self> {
        let (mut kind, mut seq, mut time, mut data) = (None, None, None, None);
        let (mut ignorable, mut surface_op, mut source_seqs) = (false, None, None);
        for (key, value) in event.members() {
            match &*key.as_str()? {
                "type" => kind = value.as_str(),
                "seq" => seq = value.as_u64(),
                "time" => time = value.as_i64(),
                "data" => data = Some(value),
                "ignorable" => ignorable = value.as_bool() == Some(true),
                "surfaceOp" => surface_op = Some(value),
                "sourceEventSeqs" => source_seqs = Some(value),
                _ => {}
            }
        }
        Some(Self {
            kind: kind?,
            seq: seq?,
            time: time?,
            data: data?,
            ignorable,
            is_past: false,
            source: event.source(),
            surface_op,
            source_seqs,
        })
    }

    /// In a log whose header has `isSeeded`, the events before the last such marker are the parent's.
    pub fn ends_inherited_seed(&self) -> bool {
        self.kind == "session/end-seed" && is_true(self.data, "inherited")
    }

    /// Nothing for the many events that have no bearing on checks.
    pub fn fact(&self) -> Option<Fact<'a>> {
        let data = self.data;
        let turn = || data.get("turn").and_then(Value::as_u64);
        // The pruner logs a shortened copy of an old result, with a `replace` object here.
        if self.surface_op.is_some_and(Value::is_object) {
            return None;
        }
        Some(match &*self.kind {
            "turn/start" => Fact::TurnStart { turn: turn()? },
            "turn/end" => {
                let kind = data.path(&["reason", "kind"]).and_then(Value::as_str);
                Fact::TurnEnd {
                    turn: turn()?,
                    outcome: Identifier::new(&kind.unwrap_or_default()),
                }
            }
            "tool/call" => Fact::Call {
                turn: turn(),
                call: Call::read(data, "callId", false)?,
            },
            "tool/code-dispatch-start" | "tool/ptc-dispatch-start" => Fact::Call {
                turn: None,
                call: Call::read(data, "subCallId", true)?,
            },
            "tool/result" => Fact::Result(self.top_level_result()?),
            "tool/code-dispatch" | "tool/ptc-dispatch" => Fact::Result(LoggedResult {
                call_id: string(data, "subCallId")?,
                is_nested: true,
                call_seq: None,
                outcome: CallResult::logged(data, data.get("error"), data.get("meta")),
            }),
            "user/message" => Fact::Messages(data),
            "agent/inbox/spliced" => Fact::Messages(data.get("inserted")?),
            "job/settled" => Fact::JobSettled {
                id: string(data, "jobId")?,
                report: JobReport::from_settlement(data)?,
            },
            "working-directory/change" | "workspace-root/change" => {
                Fact::Moved(string(data, "cwd")?)
            }
            "session/end-seed" => Fact::Resumed,
            _ => return None,
        })
    }

    fn top_level_result(&self) -> Option<LoggedResult<'a>> {
        let message = self.data.get("message")?;
        // Up to format 3 the result is the message's only block. Format 4 made it the message.
        let is_wrapper = |block: &Value| string(*block, "type").as_deref() == Some("tool-result");
        let wrapper = message
            .get("content")
            .and_then(|blocks| blocks.items().find(is_wrapper));
        let result = wrapper.unwrap_or(message);
        let call_id = (result.get("toolCallId")).or_else(|| message.path(&["source", "callId"]));
        Some(LoggedResult {
            call_id: call_id?.as_str()?,
            is_nested: false,
            call_seq: self
                .source_seqs
                .and_then(|seqs| seqs.items().next()?.as_u64()),
            outcome: CallResult::logged(result, self.data.get("error"), self.data.get("meta")),
        })
    }
}

fn string<'a>(object: Value<'a>, key: &str) -> Option<Cow<'a, str>> {
    object.get(key)?.as_str()
}

fn is_true(object: Value<'_>, key: &str) -> bool {
    object.get(key).and_then(Value::as_bool) == Some(true)
}
