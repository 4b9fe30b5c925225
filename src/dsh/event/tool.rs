//! Tool calls and their outcomes, on either feed.

use std::borrow::Cow;

use super::errand::is_subagent_tool;
use super::text::{self, Reading, first_line};
use super::{edit, is_true, job, program, shell, string, terminal};
use crate::action::Action;
use crate::canonical::{Parser, Value};
use crate::checks::List;
use crate::observation::{
    Call, CallEnd, CallKey, CommandRequest, CommandResult, FileEdit, Link, Observation, Outcome,
    Process, Request,
};
use crate::receipt_v1::{CallStatus, RowCall, keywords};
use crate::shell::{Ending, Output, Shell};

/// The tools whose arguments say all that they change.
const READ_TOOLS: List =
    List("bash pwsh write edit str_replace_editor apply_patch job_output job_kill subagent");
/// The tools that change no code. A `*` stands for the rest of a name. The agents that some of
/// these tools start have sessions of their own, in which their calls are seen.
const HARMLESS_TOOLS: List = List(
    "read* grep* glob* list* web_* todo* job_* ask_* skill* working_directory create_worktree \
     create_goal get_goal update_goal exit_plan_mode present report structured_output schedule_* \
     session_search session_trace session_event_* cordis_inspect_* load_workspace_dependencies \
     send_message interrupt_agent wait_agent team_task_* spawn_teammate subagent_fork workflow ralph \
     terminal_open terminal_read terminal_list terminal_signal terminal_close",
);

/// A call as DSH has it. The model chose its id, name and arguments.
pub struct ToolCall<'a> {
    pub key: CallKey,
    pub name: Cow<'a, str>,
    /// An object, or JSON text that may be malformed.
    arguments: Option<Value<'a>>,
}

impl<'a> ToolCall<'a> {
    pub(super) fn new(data: Value<'a>, id_key: &str, is_nested: bool) -> Option<Self> {
        let id = string(data, id_key)?.into();
        Some(Self {
            key: CallKey { id, is_nested },
            name: string(data, "name")?,
            arguments: data.get("arguments"),
        })
    }

    /// Decodes the arguments only of those tools of which the fold or the v1 row needs them.
    pub fn read(self) -> Call {
        let (tool, mut row) = (&*self.name, RowCall::new(&self.name));
        let is_known = READ_TOOLS.has(tool);
        let mut request = Request::Other;
        if is_known
            || tool.starts_with("terminal_")
            || tool == "run_code"
            || is_subagent_tool(tool)
            || row.keyword.is_some()
            || keywords::is_shell_tool(tool)
        {
            let read = |arguments: Value<'_>| {
                row.read_arguments(tool, arguments);
                request_of(tool, arguments).unwrap_or(Request::Other)
            };
            request = self.with_arguments(read).unwrap_or(Request::Unreadable);
        }
        let is_harmless = HARMLESS_TOOLS.entries().any(|name| {
            (name.strip_suffix('*')).map_or(name == tool, |start| tool.starts_with(start))
        });
        Call {
            has_unknown_effects: !(is_known || is_harmless)
                || matches!(request, Request::Unreadable),
            key: self.key,
            tool: self.name.into(),
            request,
            row,
        }
    }

    /// Hands the arguments to `read`, if they are an object or the JSON text of one.
    pub(super) fn with_arguments<T>(&self, read: impl FnOnce(Value<'_>) -> T) -> Option<T> {
        let arguments = self.arguments?;
        let Some(text) = arguments.as_str() else {
            return arguments.is_object().then(|| read(arguments));
        };
        let mut parser = Parser::lenient();
        let parsed = parser.parse(&text).ok()?;
        parsed.is_object().then(|| read(parsed))
    }
}

fn request_of(tool: &str, arguments: Value<'_>) -> Option<Request> {
    let text = |key| string(arguments, key).map(Cow::into_owned);
    let edit = |key, action| {
        Some(Request::Edit(vec![FileEdit {
            path: text(key)?,
            action,
        }]))
    };
    match tool {
        "bash" | "pwsh" => Some(Request::Command(CommandRequest {
            shell: if tool == "bash" {
                Shell::Bash
            } else {
                Shell::Pwsh
            },
            line: text("command")?,
            workdir: text("workdir"),
            // The one-shot and the persistent shell share their names, and only the first requires
            // a `description`. A call without one was either refused or run by the second.
            process: (arguments.get("description")).map_or(Process::Persistent, |_| Process::Fresh),
        })),
        "terminal_open" => Some(Request::OpenTerminal(text("cwd").unwrap_or_default())),
        "terminal_send" => Some(Request::Command(CommandRequest {
            shell: if cfg!(windows) {
                Shell::Pwsh
            } else {
                Shell::Bash
            },
            line: text("text")?,
            workdir: None,
            process: Process::Terminal(text("sessionId")?),
        })),
        // An offset pages back, to the output of earlier commands.
        "terminal_read" if arguments.get("offset").and_then(Value::as_u64) > Some(0) => None,
        "terminal_read" => text("sessionId").map(Request::Job),
        "run_code" => program::request(arguments).map(Request::Command),
        "write" => edit("file_path", Action::Creates),
        "edit" => edit("file_path", Action::Edits),
        "str_replace_editor" => match &*text("command")? {
            "view" => None,
            "create" => edit("path", Action::Creates),
            _ => edit("path", Action::Edits),
        },
        // The first versions of the tool called its argument `patch`.
        "apply_patch" => Some(Request::Edit(edit::patch(
            &text("input").or_else(|| text("patch"))?,
        ))),
        "job_output" | "job_kill" => text("job_id").map(Request::Job),
        _ => None,
    }
}

/// Reads an item of the `tools/result` feed: `{name, callId, hasParent, arguments?, result}`. It
/// comes before the logged result of the same call, and has the tool's structured value.
pub fn live_result(item: Value<'_>) -> Option<Observation<'_>> {
    let live_call = ToolCall::new(item, "callId", is_true(item, "hasParent"))?;
    let result = item.get("result")?;
    let result = CallResult {
        value: result.get("value"),
        ..CallResult::logged(result, result.path(&["error", "info"]), result.get("meta"))
    };
    Some(Observation::CallEnded(CallEnd {
        key: live_call.key.clone(),
        link: Link::NextOpen(live_call.name.to_string()),
        read: Box::new(move |call, wants_output| {
            // The host accepts a repeated key, which our parser refuses. Here it has parsed it for us.
            if matches!(call.request, Request::Unreadable) {
                *call = live_call.read();
            }
            result.outcome(call, wants_output)
        }),
    }))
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
pub(super) enum Failure {
    /// The call never began: its tool is unknown, its arguments are bad or approval was not given.
    Refused,
    /// The turn was cancelled before the call began.
    Skipped,
    /// The turn was cancelled while the call ran.
    Cancelled,
    TimedOut,
    /// The host died during the call, and wrote this result when the session was resumed.
    Lost,
    /// The call ran, and a hook then put its own feedback in place of the result.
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

    /// What this result says of its call.
    pub(super) fn outcome(&self, call: &mut Call, wants_output: bool) -> Outcome {
        let (failure, row) = (self.failure(), &mut call.row);
        row.status = failure.map_or(CallStatus::Succeeded, |_| CallStatus::Failed);
        match (&call.request, failure) {
            (Request::Command(request), None | Some(Failure::Other))
                if request.process == Process::Program =>
            {
                Outcome::Command(program::result(self))
            }
            (
                Request::Command(CommandRequest {
                    process: Process::Terminal(id),
                    ..
                }),
                None,
            ) => Outcome::Command(terminal::sent(id, self, row.in_background)),
            (Request::OpenTerminal(_), None) => {
                terminal::opened(self).map_or(Outcome::Nothing, Outcome::TerminalOpened)
            }
            (Request::Job(_), None) if call.tool == "terminal_read" => {
                Outcome::Job(terminal::read(self))
            }
            (Request::Command(request), Some(failure)) => Outcome::Command(CommandResult {
                // A cancellation resets a persistent shell.
                keeps_shell: (request.process == Process::Persistent
                    && failure == Failure::Cancelled)
                    .then_some(false),
                ..CommandResult::new(failure.into(), Output::default())
            }),
            (Request::Command(request), None) => {
                let reading = if wants_output {
                    Reading::StatusAndOutput
                } else {
                    Reading::Status
                };
                let is_persistent = request.process == Process::Persistent;
                let mut result = shell::read(self, row, is_persistent, reading);
                let mut places = self.meta.into_iter().chain(self.value);
                result.directory = places
                    .find_map(|place| string(place, "cwd"))
                    .map(Into::into);
                Outcome::Command(result)
            }
            (Request::Edit(asked), _) => Outcome::Edited(edit::done(&call.tool, asked, self)),
            (Request::Job(_), None) if call.tool == "job_kill" => {
                job::killed(self).map_or(Outcome::Nothing, Outcome::Job)
            }
            (Request::Job(_), None) if wants_output => {
                job::read(self).map_or(Outcome::JobOutputLost, Outcome::Job)
            }
            // The read has used up the output that it would have shown.
            (Request::Job(_), Some(Failure::Withheld)) if call.tool == "job_output" => {
                Outcome::JobOutputLost
            }
            (Request::Other, None) if is_subagent_tool(&call.tool) => Outcome::Delegated,
            (_, None) if keywords::is_shell_tool(&call.tool) => {
                shell::read(self, row, false, Reading::Status);
                Outcome::Nothing
            }
            _ => Outcome::Nothing,
        }
    }

    pub(super) fn failure(&self) -> Option<Failure> {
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
