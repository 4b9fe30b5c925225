//! What passes between the sessions of a family, as the sender's log and the receiver's each hold
//! it. Texts are kept as digests, since only their equality matters.

use super::text::{self, Reading, first_line};
use super::{CallResult, Event, ToolCall, string};
use crate::canonical::Value;
use crate::digest::Digest;

/// A call that sets another session to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand {
    /// The call starts one subagent, with this prompt.
    Subagent(Option<Digest>),
    /// The call starts any number of subagents.
    Workflow,
    /// One subagent of a workflow, where the workflow logs it. This is no call, but stands for one.
    Member(Digest),
    Message(Digest),
}

/// What the result of such a call says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The work goes on in the background, in this session if it names one.
    Started(Option<Digest>),
    Done,
    Failed,
}

/// A message that was put into a session's inbox.
#[derive(Debug)]
pub struct Delivery {
    /// A subagent's prompt names no sender.
    pub sender: Option<Digest>,
    /// The message says that the sender has ended its last turn.
    pub is_settlement: bool,
    /// A digest for each block. The host puts its own words into blocks of their own.
    pub texts: Vec<Digest>,
}

pub struct WorkflowMark {
    /// The same at a subagent's start and at its end.
    pub key: String,
    /// The subagent's session. Its end names none.
    pub started: Option<Digest>,
}

/// Presets add one tool for each provider, such as `subagent_fork` and `subagent_codex`.
pub(super) fn is_subagent_tool(tool: &str) -> bool {
    matches!(tool, "subagent" | "spawn_teammate") || tool.starts_with("subagent_")
}

impl Errand {
    pub fn of(call: &ToolCall<'_>) -> Option<Self> {
        let text = |key| call.with_arguments(|arguments| digest(arguments.get(key)?))?;
        match &*call.name {
            "workflow" | "ralph" => Some(Self::Workflow),
            "send_message" => text("message").map(Self::Message),
            "report" => text("output").map(Self::Message),
            tool => is_subagent_tool(tool).then(|| Self::Subagent(text("prompt"))),
        }
    }
}

impl Reply {
    pub fn of(outcome: &CallResult<'_>) -> Self {
        let text = outcome.text(Reading::Status);
        match first_line(&text).strip_prefix("started") {
            _ if outcome.failure().is_some() => Self::Failed,
            Some(rest) => Self::Started(rest.strip_prefix(" subagent ").map(Digest::of_session_id)),
            None => Self::Done,
        }
    }
}

impl Event<'_> {
    pub fn deliveries(&self) -> impl Iterator<Item = Delivery> {
        let inserted = (self.kind == "agent/inbox/spliced").then(|| self.data.get("inserted"));
        let messages = inserted.flatten().into_iter().flat_map(Value::items);
        messages.map(|message| {
            let source = |key| string(message.get("source")?, key);
            let blocks = message.get("content").into_iter().flat_map(text::blocks);
            Delivery {
                sender: source("senderSessionId").map(|id| Digest::of_session_id(&id)),
                is_settlement: source("kind").as_deref() == Some("subagent-settled"),
                texts: blocks.filter_map(digest).collect(),
            }
        })
    }

    /// The start or the end of a workflow's subagent.
    pub fn workflow_mark(&self) -> Option<WorkflowMark> {
        let child = match &*self.kind {
            "tool-workflow/agent-start" => Some(string(self.data, "childId")?),
            "tool-workflow/agent-end" => None,
            _ => return None,
        };
        let (run, number) = (string(self.data, "runId")?, self.data.get("seq")?.as_u64()?);
        Some(WorkflowMark {
            key: format!("{run}#{number}"),
            started: child.map(|id| Digest::of_session_id(&id)),
        })
    }

    /// Whether the event says that this subagent may outlive the call that started it.
    pub fn declares_continuable(&self) -> bool {
        self.kind == "subagent/descriptor"
            && string(self.data, "mode").as_deref() == Some("continuable")
    }
}

fn digest(text: Value<'_>) -> Option<Digest> {
    text.as_str().map(|text| Digest::sha256(&*text))
}
