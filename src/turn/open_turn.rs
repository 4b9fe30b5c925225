//! A turn in progress: what each call is expected to do, and what its result then shows.

use super::calls::Calls;
use super::command::{Command, SessionContext};
use super::findings::{CallSite, Findings};
use super::jobs::Jobs;
use super::{SessionRef, edits};
use crate::checks::Directory;
use crate::dsh::event::{
    Call, CallResult, Failure, JobReport, LoggedResult, Observation, Reading, Request, ShellResult,
};
use crate::receipt_v1::{CallStatus, RowCall, keywords};
use crate::shell::{Ending, Output};

pub(super) struct OpenTurn {
    /// Unknown only when the turn was joined midway, at a nested call.
    pub number: Option<u64>,
    pub calls: Calls<Pending>,
    pub findings: Findings,
    /// The calls that started a subagent.
    pub delegations: u64,
    /// The sessions that count this turn as a running subagent, nearest first.
    pub ancestors: Vec<SessionRef>,
}

/// A call that has no result yet.
pub(super) struct Pending {
    tool: Box<str>,
    source: CallSite,
    plan: Plan,
}

enum Plan {
    Shell {
        command: Box<Command>,
        is_persistent: bool,
    },
    /// A change to a file that counts.
    Edit,
    ReadJob {
        id: String,
    },
    KillJob {
        id: String,
    },
    Delegate,
    /// Its arguments could not be read.
    Unreadable,
    Nothing,
}

/// What a result can change beyond its turn.
pub(super) struct Surroundings<'a> {
    pub setting: SessionContext<'a>,
    pub jobs: &'a mut Jobs,
    /// Where the persistent shell stands now, if the result moved or reset it.
    pub moved_to: Option<Directory>,
}

impl OpenTurn {
    pub fn new(number: Option<u64>, ancestors: Vec<SessionRef>) -> Self {
        Self {
            number,
            calls: Calls::new(),
            findings: Findings::default(),
            delegations: 0,
            ancestors,
        }
    }

    pub fn call(&mut self, call: &Call<'_>, source: CallSite, setting: &SessionContext<'_>) {
        let mut row_call = RowCall::new(&call.name);
        let pending = Pending {
            tool: (*call.name).into(),
            source,
            plan: plan(call, source, &mut row_call, setting),
        };
        self.calls.begin(call, source.seq, row_call, pending);
    }

    pub fn observed(&mut self, observation: &Observation<'_>, around: &mut Surroundings<'_>) {
        let Observation { call, outcome } = observation;
        let Some((row_call, mut pending)) =
            self.calls.observed(call, |open| *open.tool == *call.name)
        else {
            return;
        };
        // The host accepts a repeated key, which our parser refuses. Here it has parsed them for us.
        if matches!(pending.plan, Plan::Unreadable) {
            pending.plan = plan(call, pending.source, row_call, &around.setting);
        }
        self.delegations += pending.settle(outcome, row_call, &mut self.findings, around);
    }

    pub fn logged(&mut self, result: &LoggedResult<'_>, around: &mut Surroundings<'_>) {
        if let Some((row_call, pending)) = self.calls.logged(result) {
            self.delegations +=
                pending.settle(&result.outcome, row_call, &mut self.findings, around);
        }
    }

    /// Reports the calls that have no result. Their writes may have happened.
    pub fn give_up_waiting(&mut self, setting: &SessionContext<'_>) {
        let findings = &mut self.findings;
        for pending in self.calls.take_open() {
            match pending.plan {
                Plan::Shell { command, .. } => {
                    let ending = Ending::Running;
                    conclude(*command, ending, &Output::default(), setting, findings);
                }
                Plan::Edit => findings.add_edit(pending.source),
                _ => {}
            }
        }
    }
}

fn plan(
    call: &Call<'_>,
    source: CallSite,
    row_call: &mut RowCall,
    setting: &SessionContext<'_>,
) -> Plan {
    let reader = Request::reader(&call.name);
    if reader.is_none() && row_call.keyword.is_none() && !keywords::is_shell_tool(&call.name) {
        return Plan::Nothing;
    }
    let workspace = setting.workspace;
    let plan = call.with_arguments(|arguments| {
        row_call.read_arguments(&call.name, arguments);
        match reader.and_then(|read| read(arguments)) {
            Some(Request::Shell(request)) => Plan::Shell {
                command: Box::new(Command::new(&request, source, setting)),
                is_persistent: request.is_persistent,
            },
            Some(Request::Edit { path }) if edits::counts(&path, workspace, workspace) => {
                Plan::Edit
            }
            Some(Request::ReadJob { id }) => Plan::ReadJob { id: id.into() },
            Some(Request::KillJob { id }) => Plan::KillJob { id: id.into() },
            Some(Request::Delegate) => Plan::Delegate,
            Some(Request::Edit { .. }) | None => Plan::Nothing,
        }
    });
    plan.unwrap_or(Plan::Unreadable)
}

impl Pending {
    /// Applies a result, and returns how many subagents it says were started.
    fn settle(
        self,
        outcome: &CallResult<'_>,
        row_call: &mut RowCall,
        findings: &mut Findings,
        around: &mut Surroundings<'_>,
    ) -> u64 {
        let failure = outcome.failure();
        row_call.status = if failure.is_some() {
            CallStatus::Failed
        } else {
            CallStatus::Succeeded
        };
        let setting = &around.setting;
        match (self.plan, failure) {
            (
                Plan::Shell {
                    command,
                    is_persistent,
                },
                Some(failure),
            ) => {
                if is_persistent && failure == Failure::Cancelled {
                    around.moved_to = Some(setting.workspace.clone());
                }
                conclude(
                    *command,
                    failure.into(),
                    &Output::default(),
                    setting,
                    findings,
                );
            }
            (Plan::Edit, _) if failure.is_none_or(Failure::may_hide_success) => {
                findings.add_edit(self.source);
            }
            // The read has used up the output that it would have shown.
            (Plan::ReadJob { .. }, Some(Failure::Withheld)) => around.jobs.lose_output(),
            (_, Some(_)) => {}
            (
                Plan::Shell {
                    command,
                    is_persistent,
                },
                None,
            ) => {
                let reading = if command.has_checks() {
                    Reading::StatusAndOutput
                } else {
                    Reading::Status
                };
                let result = read_shell(outcome, row_call, is_persistent, reading);
                settle_command(*command, result, findings, around);
            }
            (Plan::ReadJob { id }, None) if around.jobs.follows(&id) => {
                match JobReport::from_read(outcome) {
                    Some(report) => around.jobs.update(&id, &report),
                    None => around.jobs.lose_output(),
                }
            }
            (Plan::KillJob { id }, None) => {
                if let Some(report) = JobReport::from_kill(outcome) {
                    around.jobs.update(&id, &report);
                }
            }
            (Plan::Delegate, None) => return 1,
            _ if keywords::is_shell_tool(&self.tool) => {
                drop(read_shell(outcome, row_call, false, Reading::Status))
            }
            _ => {}
        }
        0
    }
}

/// Reads a shell tool's result and tells v1 about it.
fn read_shell(
    outcome: &CallResult<'_>,
    row_call: &mut RowCall,
    is_persistent: bool,
    reading: Reading,
) -> ShellResult {
    let result = ShellResult::read(outcome, row_call.in_background, is_persistent, reading);
    match result {
        ShellResult::Job { .. } => row_call.in_background = true,
        ShellResult::Ended {
            ending: Ending::Exited(0) | Ending::Unmarked,
            ..
        } => {}
        ShellResult::Ended { .. } => row_call.status = CallStatus::Failed,
    }
    result
}

fn settle_command(
    mut command: Command,
    result: ShellResult,
    findings: &mut Findings,
    around: &mut Surroundings<'_>,
) {
    let setting = &around.setting;
    match result {
        ShellResult::Ended {
            ending,
            output,
            keeps_shell,
        } => {
            around.moved_to = Some(if keeps_shell {
                command.final_directory()
            } else {
                setting.workspace.clone()
            });
            conclude(command, ending, &output, setting, findings);
        }
        ShellResult::Job { id, output } => {
            let happened = command.judge(Ending::Running, &Output::default());
            command.record_writes(&happened, setting, findings);
            around.jobs.start(id, command, &output);
        }
    }
}

fn conclude(
    mut command: Command,
    ending: Ending,
    output: &Output,
    setting: &SessionContext<'_>,
    findings: &mut Findings,
) {
    let happened = command.judge(ending, output);
    command.record_writes(&happened, setting, findings);
    findings.attempts.append(&mut command.attempts);
}
