//! What a source of sessions, such as `dsh/`, tells the fold. `fold/mod.rs` has an example.

use crate::action::Action;
use crate::digest::Digest;
use crate::identifier::Identifier;
use crate::receipt_v1::RowCall;
use crate::shell::{Ending, Output, Shell};

#[derive(Default)]
pub struct SessionStart<'a> {
    /// The session that delegated to this one. A user's fork has none.
    pub parent: Option<Digest>,
    pub workspace: &'a str,
    /// Where the session works, if it may have moved before it was met.
    pub directory: Option<&'a str>,
    /// The events before this seq were copied from another session, and are ignored.
    pub first_seq: u64,
}

/// Where an event stands in its session. After a crash a seq is given out again, at a later time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub seq: u64,
    pub time: i64,
}

/// How an observation reached the fold.
#[derive(Clone, Copy)]
pub enum Arrival {
    /// As the session's next event. A seq that was seen before is ignored.
    Logged(Position),
    /// As an event from before the plugin was loaded.
    Past(Position),
    /// Outside the session's log, so it has no position.
    Unlogged,
}

pub enum Observation<'a> {
    TurnStarted(u64),
    /// With the reason for which the turn ended.
    TurnEnded(u64, Identifier),
    /// With the turn's number, which a nested call lacks.
    CallStarted(Option<u64>, Call),
    CallEnded(CallEnd<'a>),
    /// Each report comes with its job's id.
    Jobs(Vec<(String, JobReport)>),
    /// The background job with this id may start subagents until it ends.
    WorkflowStarted(String),
    WorkflowEnded(String),
    /// The session's working directory is now this one.
    Moved(String),
    /// The session was loaded again, so its jobs and its shells are gone.
    Resumed,
}

pub struct Call {
    pub key: CallKey,
    /// Means nothing to the fold, which only compares it.
    pub tool: String,
    pub request: Request,
    /// The call may change files in ways that its request does not tell.
    pub has_unknown_effects: bool,
    pub row: RowCall,
}

/// The model chooses a call's id, and may repeat it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct CallKey {
    pub id: String,
    /// A program of the agent's made the call.
    pub is_nested: bool,
}

pub enum Request {
    Command(CommandRequest),
    Edit(Vec<FileEdit>),
    /// Opens a terminal in this directory, which may be relative.
    OpenTerminal(String),
    /// Reads or stops the job, or reads the terminal, with this id.
    Job(String),
    /// The arguments could not be read.
    Unreadable,
    Other,
}

pub struct CommandRequest {
    pub shell: Shell,
    pub line: String,
    pub workdir: Option<String>,
    pub process: Process,
}

/// The process in which a command runs.
#[derive(Clone, PartialEq, Eq)]
pub enum Process {
    /// A shell that ends with the command.
    Fresh,
    /// The session's one shell, which keeps its directory from command to command.
    Persistent,
    /// The terminal with this id. It keeps its directory too, and gives no exit code.
    Terminal(String),
    /// No shell, but a program that may start checks itself or through nested calls.
    Program,
}

#[derive(Clone)]
pub struct FileEdit {
    /// Rooted, or relative to the session's directory.
    pub path: String,
    pub action: Action,
}

/// A call may be reported to have ended twice, and the first report counts.
pub struct CallEnd<'a> {
    pub key: CallKey,
    pub link: Link,
    pub read: ReadOutcome<'a>,
}

/// Reads the result of this call, and completes its `row`. Most commands hold no check, so the
/// second argument says whether their output is wanted.
pub type ReadOutcome<'a> = Box<dyn FnOnce(&mut Call, bool) -> Outcome + 'a>;

/// Which of the calls with one key has ended.
pub enum Link {
    /// The call at this seq.
    Seq(u64),
    /// The oldest one whose end has not been logged.
    NextLogged,
    /// The oldest one that is still open, if it is a call to this tool.
    NextOpen(String),
}

pub enum Outcome {
    Command(CommandResult),
    /// The files that were changed, or may have been.
    Edited(Vec<FileEdit>),
    Job(JobReport),
    /// A read has consumed a job's output without showing it.
    JobOutputLost,
    /// With the terminal's id.
    TerminalOpened(String),
    /// A subagent was started.
    Delegated,
    Nothing,
}

pub struct CommandResult {
    pub ending: Ending,
    pub output: Output,
    /// The background job, or the terminal, in which the command goes on.
    pub job: Option<String>,
    /// Whether a persistent shell lives on where the command left it. `None` leaves it as it was.
    pub keeps_shell: Option<bool>,
    /// The directory in which the command started, where the result names it.
    pub directory: Option<String>,
}

impl CommandResult {
    pub fn new(ending: Ending, output: Output) -> Self {
        Self {
            ending,
            output,
            job: None,
            keeps_shell: None,
            directory: None,
        }
    }
}

#[derive(Default)]
pub struct JobReport {
    /// `None` while the job runs.
    pub ending: Option<Ending>,
    /// What the job has printed since the last report that had output.
    pub output: Option<Output>,
    /// The output is from the job's start on instead.
    pub is_from_start: bool,
}
