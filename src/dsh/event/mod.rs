//! DSH's session formats 0 to 4, read into [`Observation`]s.
//!
//! Formats are told apart by shape and never by version number, since a log may have been migrated
//! and a tool may be older or newer than its host. Nothing is decoded until it is asked for.

mod edit;
mod errand;
mod job;
mod output;
mod program;
mod shell;
mod terminal;
mod text;
mod tool;

use std::borrow::Cow;

pub use errand::{Delivery, Errand, Reply, WorkflowMark};
pub use job::ended_job;
pub use tool::{CallResult, ToolCall, live_result};

use crate::canonical::Value;
use crate::digest::Digest;
use crate::identifier::Identifier;
use crate::observation::{Arrival, CallEnd, CallKey, Link, Observation, Position, SessionStart};

/// Whether events of this type can hold a command, a path or a check's output.
pub fn holds_text(kind: &str) -> bool {
    let tool = kind.strip_prefix("tool/").unwrap_or_default();
    let tool = tool.strip_suffix("-start").unwrap_or(tool);
    matches!(tool, "call" | "result" | "code-dispatch" | "ptc-dispatch")
        || matches!(kind, "user/message" | "agent/inbox/spliced")
}

pub fn starts_turn(kind: &str) -> bool {
    kind == "turn/start"
}

/// A session's header, live or stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub id: String,
    pub id_hash: Digest,
    /// The session format.
    pub version: Option<u64>,
    pub created_at: Option<i64>,
    /// The directory in which the session, or the one that delegated to it, was created.
    pub cwd: Option<String>,
    /// The session's working directory when the plugin met it. No stored header has it.
    pub directory: Option<String>,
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
            directory: string(header, "directory").map(Cow::into_owned),
            parent_id_hash: parent_id.as_deref().map(Digest::of_session_id),
            parent_id,
            is_subagent: string(header, "origin").as_deref() == Some("subagent"),
            seed_length,
            is_seeded: is_true(header, "isSeeded") || seed_length.is_some_and(|length| length > 0),
        })
    }

    pub fn start(&self) -> SessionStart<'_> {
        SessionStart {
            parent: self.parent_id_hash.filter(|_| self.is_subagent),
            workspace: self.cwd.as_deref().unwrap_or_default(),
            directory: self.directory.as_deref(),
            first_seq: self.seed_length.unwrap_or(0),
        }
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

    /// In a log whose header has `isSeeded`, the seq that this event shows to be the first of the
    /// session's own. A fork that was made in mid-turn closes the copied turn after its marker.
    pub fn ends_inherited_seed(&self) -> Option<u64> {
        let reason = || string(self.data.get("reason")?, "kind");
        match &*self.kind {
            "session/end-seed" if is_true(self.data, "inherited") => Some(self.seq),
            "turn/end" if reason()? == "forked" => Some(self.seq + 1),
            _ => None,
        }
    }

    pub fn is_turn_boundary(&self) -> bool {
        starts_turn(&self.kind) || self.kind == "turn/end"
    }

    /// The title that this event gives its session.
    pub fn title(&self) -> Option<Cow<'a, str>> {
        (self.kind == "session/title").then(|| string(self.data, "title"))?
    }

    pub fn position(&self) -> Position {
        Position {
            seq: self.seq,
            time: self.time,
        }
    }

    pub fn arrival(&self) -> Arrival {
        match self.is_past {
            true => Arrival::Past(self.position()),
            false => Arrival::Logged(self.position()),
        }
    }

    /// `None` for the many events that have no bearing on checks.
    pub fn observation(&self) -> Option<Observation<'a>> {
        let data = self.data;
        let turn = || data.get("turn").and_then(Value::as_u64);
        let job_id = || string(data, "jobId").map(Cow::into_owned);
        let is_workflow = || string(data, "kind").as_deref() == Some("workflow");
        Some(match self.own_kind()? {
            "turn/start" => Observation::TurnStarted(turn()?),
            "turn/end" => {
                let reason = data.path(&["reason", "kind"]).and_then(Value::as_str);
                Observation::TurnEnded(turn()?, Identifier::new(&reason.unwrap_or_default()))
            }
            "user/message" => Observation::Jobs(job::notices(data)),
            "agent/inbox/spliced" => Observation::Jobs(job::notices(data.get("inserted")?)),
            "job/registered" if is_workflow() => Observation::WorkflowStarted(job_id()?),
            "job/settled" if is_workflow() => Observation::WorkflowEnded(job_id()?),
            "job/settled" => Observation::Jobs(vec![(job_id()?, job::settlement(data)?)]),
            "working-directory/change" | "workspace-root/change" => {
                Observation::Moved(string(data, "cwd")?.into())
            }
            "session/end-seed" => Observation::Resumed,
            _ => match self.tool_call() {
                Some(call) => {
                    Observation::CallStarted(turn().filter(|_| !call.key.is_nested), call.read())
                }
                None => {
                    let (key, link, result) = self.tool_result()?;
                    let read = Box::new(move |call: &mut _, wanted| result.outcome(call, wanted));
                    Observation::CallEnded(CallEnd { key, link, read })
                }
            },
        })
    }

    pub fn tool_call(&self) -> Option<ToolCall<'a>> {
        match self.own_kind()? {
            "tool/call" => ToolCall::new(self.data, "callId", false),
            "tool/code-dispatch-start" | "tool/ptc-dispatch-start" => {
                ToolCall::new(self.data, "subCallId", true)
            }
            _ => None,
        }
    }

    /// A tool's result as the log has it: rendered text, with no structured value.
    pub fn tool_result(&self) -> Option<(CallKey, Link, CallResult<'a>)> {
        let (id, is_nested, seq, result) = match self.own_kind()? {
            "tool/code-dispatch" | "tool/ptc-dispatch" => {
                (self.data.get("subCallId")?, true, None, self.data)
            }
            "tool/result" => {
                let message = self.data.get("message")?;
                // Up to format 3 the result is the message's only block. Format 4 made it the message.
                let is_wrapper =
                    |block: &Value| string(*block, "type").as_deref() == Some("tool-result");
                let mut blocks = message.get("content").into_iter().flat_map(Value::items);
                let result = blocks.find(is_wrapper).unwrap_or(message);
                let id = (result.get("toolCallId")).or_else(|| message.path(&["source", "callId"]));
                let seq = (self.source_seqs).and_then(|seqs| seqs.items().next()?.as_u64());
                (id?, false, seq, result)
            }
            _ => return None,
        };
        let id = id.as_str()?.into();
        let result = CallResult::logged(result, self.data.get("error"), self.data.get("meta"));
        Some((
            CallKey { id, is_nested },
            seq.map_or(Link::NextLogged, Link::Seq),
            result,
        ))
    }

    /// `None` for the pruner's shortened copy of an old result, which has a `replace` object.
    fn own_kind(&self) -> Option<&str> {
        (!self.surface_op.is_some_and(Value::is_object)).then_some(&self.kind)
    }
}

fn string<'a>(object: Value<'a>, key: &str) -> Option<Cow<'a, str>> {
    object.get(key)?.as_str()
}

fn is_true(object: Value<'_>, key: &str) -> bool {
    object.get(key).and_then(Value::as_bool) == Some(true)
}
