//! Tool calls and their outcomes, on either feed.

use std::borrow::Cow;

use super::errand::is_subagent_tool;
use super::text::{self, Reading, first_line};
use super::{EditRequest, is_true, string};
use crate::canonical::{Parser, Value};
use crate::shell::{Ending, Shell};

/// A call as it was logged. The model chose its id, name and arguments.
#[derive(Debug)]
pub struct Call<'a> {
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    /// Made by a Code Mode program.
    pub is_nested: bool,
    /// An object, or JSON text that may be malformed.
    pub arguments: Option<Value<'a>>,
}

impl<'a> Call<'a> {
    pub(super) fn read(data: Value<'a>, id_key: &str, is_nested: bool) -> Option<Self> {
        Some(Self {
            id: string(data, id_key)?,
            name: string(data, "name")?,
            is_nested,
            arguments: data.get("arguments"),
        })
    }

    /// Whether it is to a tool that may change files in a way that no [`Request`] tells.
    pub fn is_to_unknown_tool(&self) -> bool {
        const READERS: [&str; 9] = [
            "read", "grep", "glob", "list", "web_", "todo", "job_", "ask_", "skill",
        ];
        let is_ours = Request::reader(&self.name).is_some() && !self.name.starts_with("subagent_");
        !(is_ours || READERS.iter().any(|start| self.name.starts_with(start)))
    }

    /// Hands the arguments to `read`, if they are an object or the JSON text of one.
    pub fn with_arguments<T>(&self, read: impl FnOnce(Value<'_>) -> T) -> Option<T> {
        let arguments = self.arguments?;
        let Some(text) = arguments.as_str() else {
            return arguments.is_object().then(|| read(arguments));
        };
        let mut parser = Parser::lenient();
        let parsed = parser.parse(&text).ok()?;
        parsed.is_object().then(|| read(parsed))
    }
}

/// What a call asks of one of DSH's own tools.
#[derive(Debug)]
pub enum Request<'a> {
    Shell(ShellRequest<'a>),
    Edit(EditRequest),
    ReadJob { id: Cow<'a, str> },
    KillJob { id: Cow<'a, str> },
    Delegate,
}

#[derive(Debug)]
pub struct ShellRequest<'a> {
    pub shell: Shell,
    pub command: Cow<'a, str>,
    pub workdir: Option<Cow<'a, str>>,
    /// The one-shot and the persistent shell share their names, and only the first requires a
    /// `description`. A call without one was either refused or run by the second.
    pub is_persistent: bool,
}

type Reader = for<'a> fn(Value<'a>) -> Option<Request<'a>>;

impl Request<'_> {
    /// The reader of a tool's arguments. Those of other tools need not be decoded at all.
    pub fn reader(tool: &str) -> Option<Reader> {
        Some(match tool {
            "bash" => |arguments| shell_request(Shell::Bash, arguments),
            "pwsh" => |arguments| shell_request(Shell::Pwsh, arguments),
            "write" => |arguments| edit(arguments, "file_path", EditRequest::Write),
            "edit" => |arguments| edit(arguments, "file_path", EditRequest::Replace),
            "str_replace_editor" => |arguments| match &*string(arguments, "command")? {
                "view" => None,
                "create" => edit(arguments, "path", EditRequest::Write),
                _ => edit(arguments, "path", EditRequest::Replace),
            },
            // The first versions of the tool called its argument `patch`.
            "apply_patch" => |arguments| {
                let text = string(arguments, "input").or_else(|| string(arguments, "patch"))?;
                Some(Request::Edit(EditRequest::patch(&text)))
            },
            "job_output" => {
                |arguments| string(arguments, "job_id").map(|id| Request::ReadJob { id })
            }
            "job_kill" => |arguments| string(arguments, "job_id").map(|id| Request::KillJob { id }),
            _ if is_subagent_tool(tool) => |_| Some(Request::Delegate),
            _ => return None,
        })
    }
}

fn shell_request(shell: Shell, arguments: Value<'_>) -> Option<Request<'_>> {
    Some(Request::Shell(ShellRequest {
        shell,
        command: string(arguments, "command")?,
        workdir: string(arguments, "workdir"),
        is_persistent: arguments.get("description").is_none(),
    }))
}

fn edit<'a>(
    arguments: Value<'a>,
    path_key: &str,
    kind: fn(String) -> EditRequest,
) -> Option<Request<'a>> {
    string(arguments, path_key).map(|path| Request::Edit(kind(path.into())))
}

/// An item of the `tools/result` feed: `{name, callId, hasParent, arguments?, result}`.
#[derive(Debug)]
pub struct Observation<'a> {
    pub call: Call<'a>,
    pub outcome: CallResult<'a>,
}

impl<'a> Observation<'a> {
    pub fn read(observation: Value<'a>) -> Option<Self> {
        let result = observation.get("result")?;
        Some(Self {
            call: Call::read(observation, "callId", is_true(observation, "hasParent"))?,
            outcome: CallResult {
                value: result.get("value"),
                ..CallResult::logged(result, result.path(&["error", "info"]), result.get("meta"))
            },
        })
    }
}

/// How a call ended.
#[derive(Clone, Copy, Debug)]
pub struct CallResult<'a> {
    is_error: bool,
    error_code: Option<Value<'a>>,
    pub(super) content: Option<Value<'a>>,
    /// The tool's structured result, which only the `tools/result` feed carries.
    pub(super) value: Option<Value<'a>>,
    /// What the tool keeps for DSH's own views. Both feeds carry it.
    pub(super) meta: Option<Value<'a>>,
}

/// Why a tool gave an error in place of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It never began: the tool is unknown, the arguments are bad or approval was not given.
    Refused,
    /// The turn was cancelled before it began.
    Skipped,
    /// The turn was cancelled while it ran.
    Cancelled,
    TimedOut,
    /// The host died during the call, and wrote this result when the session was resumed.
    Lost,
    /// It ran, and a hook then put its own feedback in place of the result.
    Withheld,
    /// The tool's own error, or a hook's denial before it ran.
    Other,
}

/// How the host's own refusals begin. Nested results and some refusals carry no error code.
const REFUSALS: [&str; 16] = [
    "unknown tool ",
    "invalid arguments:",
    "invalid command:",
    "invalid description:",
    "invalid timeoutMs:",
    "invalid escalation:",
    "invalid justification:",
    "tool execution arguments must be ",
    "sandbox escalation to ",
    "sandbox mode ",
    "sandbox_permissions is not available",
    "approval for ",
    "the user rejected ",
    "run_in_background is disabled",
    "background jobs unavailable",
    "background job limit reached",
];

impl Failure {
    /// Whether the tool may have done its work all the same. The host reports a cancellation in
    /// place of a result that was ready.
    pub fn may_hide_success(self) -> bool {
        !matches!(self, Self::Refused | Self::Skipped | Self::Other)
    }
}

impl<'a> CallResult<'a> {
    pub(super) fn logged(
        result: Value<'a>,
        error: Option<Value<'a>>,
        meta: Option<Value<'a>>,
    ) -> Self {
        Self {
            is_error: is_true(result, "isError") || error.is_some_and(Value::is_object),
            error_code: error.and_then(|error| error.get("code")),
            content: result.get("content"),
            value: None,
            meta,
        }
    }

    /// Where a newer host ran a one-shot command.
    pub fn directory(&self) -> Option<Cow<'a, str>> {
        (self.meta.into_iter().chain(self.value)).find_map(|it| string(it, "cwd"))
    }

    pub fn failure(&self) -> Option<Failure> {
        let code = || self.error_code.and_then(Value::as_str);
        self.is_error.then(|| match code().as_deref() {
            Some("UNKNOWN_TOOL" | "INVALID_ARGS" | "SANDBOX_UNAVAILABLE") => Failure::Refused,
            Some("ABORTED_BEFORE_DISPATCH" | "TOOL_NOT_STARTED") => Failure::Skipped,
            Some("ABORTED") => Failure::Cancelled,
            Some("TOOL_TIMEOUT") => Failure::TimedOut,
            Some("TOOL_OUTCOME_UNKNOWN") => Failure::Lost,
            _ => self.failure_in_text(),
        })
    }

    fn failure_in_text(&self) -> Failure {
        let text = self.text(Reading::Status);
        let is_refusal = |message: &str| {
            REFUSALS.iter().any(|start| message.starts_with(start))
                || message.starts_with("tool \"") && message.contains("\" requires approval")
        };
        match first_line(&text).strip_prefix("Error: ") {
            Some("tool call aborted") => Failure::Cancelled,
            Some("tool call aborted before dispatch") => Failure::Skipped,
            Some(message) if message.starts_with("tool call timed out") => Failure::TimedOut,
            Some(message) if is_refusal(message) => Failure::Refused,
            Some(_) => Failure::Other,
            // The host begins each of its own errors with that word.
            None => Failure::Withheld,
        }
    }

    /// The host renders one block. If others follow it, plugins added them.
    pub(super) fn first_of_several_blocks(&self, reading: Reading) -> Option<Cow<'a, str>> {
        let mut blocks = text::blocks(self.content?);
        let first = blocks.next()?;
        blocks.next().and_then(|_| reading.decode(first))
    }

    /// The rendered text.
    pub(super) fn text(&self, reading: Reading) -> Cow<'a, str> {
        let blocks = self.content.into_iter().flat_map(text::blocks);
        let blocks = blocks.filter_map(|block| reading.decode(block));
        let join = |all: Cow<'a, str>, next: Cow<'a, str>| (all.into_owned() + "\n" + &next).into();
        blocks.reduce(join).unwrap_or_default()
    }
}

impl From<Failure> for Ending {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused | Failure::Skipped => Self::Rejected,
            Failure::Cancelled => Self::Cancelled,
            Failure::TimedOut => Self::TimedOut,
            // No result ever came, just as for a call that a cut-off turn left open.
            Failure::Lost => Self::Running,
            Failure::Withheld | Failure::Other => Self::Unknown,
        }
    }
}
