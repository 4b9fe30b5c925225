//! A turn in progress: what each call is expected to do, and what its result then shows.

use std::sync::Arc;

use super::SessionRef;
use super::calls::Calls;
use super::command::{Command, SessionContext};
use super::findings::{CallSite, Findings};
use super::jobs::Jobs;
use crate::action::Action;
use crate::attribution::{Running, Sampling, Step, Time};
use crate::checks::Directory;
use crate::dsh::event::{
    Call, CallResult, EditRequest, Failure, FileEdit, JobReport, LoggedResult, Observation,
    Reading, Request, ShellResult,
};
use crate::receipt_v1::{CallStatus, RowCall, keywords};
use crate::shell::{Ending, Output};

pub struct OpenTurn {
    /// Unknown only when the turn was joined midway, at a nested call.
    pub number: Option<u64>,
    pub calls: Calls<Pending>,
    pub findings: Findings,
    /// The calls that started a subagent.
    pub delegations: u64,
    /// The sessions that count this turn as a running subagent, nearest first.
    pub ancestors: Vec<SessionRef>,
    pub began: Time,
    /// The session's directory then.
    pub first_directory: Directory,
}

/// A call that has no result yet.
pub struct Pending {
    tool: Box<str>,
    source: CallSite,
    plan: Plan,
}

enum Plan {
    Shell {
        command: Box<Command>,
        is_persistent: bool,
        has_workdir: bool,
    },
    Edit(EditRequest, Option<Running>),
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
pub struct Surroundings<'a> {
    pub setting: SessionContext<'a>,
    pub jobs: &'a mut Jobs,
    pub moved: Option<Move>,
}

/// What a result shows of a directory.
pub enum Move {
    /// The persistent shell stands here now, or is gone.
    Shell(Option<Directory>),
    /// The session works here. Its move may have come before the plugin did.
    Session(Directory),
}

impl OpenTurn {
    pub fn new(
        number: Option<u64>,
        ancestors: Vec<SessionRef>,
        began: Time,
        first_directory: Directory,
    ) -> Self {
        Self {
            number,
            calls: Calls::new(),
            findings: Findings::default(),
            delegations: 0,
            ancestors,
            began,
            first_directory,
        }
    }

    /// `log` is there where work trees are read.
    pub fn call(
        &mut self,
        call: &Call<'_>,
        source: CallSite,
        setting: &SessionContext<'_>,
        log: Option<(&mut Sampling, Time)>,
    ) {
        let mut row_call = RowCall::new(&call.name);
        let mut pending = Pending {
            tool: (*call.name).into(),
            source,
            plan: plan(call, source, &mut row_call, setting),
        };
        if let Some((log, now)) = log {
            let steps = pending.plan.steps(source, setting);
            self.findings.has_other_tools |=
                call.is_to_unknown_tool() || matches!(pending.plan, Plan::Unreadable);
            if !steps.is_empty() {
                let (timed, running) =
                    log.begin(source.session_id_hash, now, setting.directory, steps);
                self.findings.calls.push(Arc::clone(&timed));
                match &mut pending.plan {
                    Plan::Shell { command, .. } => {
                        (command.call, command.running) = (Some(timed), Some(running))
                    }
                    Plan::Edit(_, held) => *held = Some(running),
                    _ => {}
                }
            }
        }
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
                Plan::Edit(request, _) => {
                    record_edits(request.edits(None), pending.source, setting, findings)
                }
                _ => {}
            }
        }
    }
}

impl Plan {
    fn steps(&self, source: CallSite, setting: &SessionContext<'_>) -> Vec<Step> {
        let step = |(order, (path, deletes))| {
            let action = if deletes {
                Action::Deletes
            } else {
                Action::Edits
            };
            setting.step(source.at(order).began, action, path, setting.directory)
        };
        match self {
            Self::Shell { command, .. } => command.steps(setting),
            Self::Edit(request, _) => request
                .targets()
                .into_iter()
                .enumerate()
                .filter_map(step)
                .collect(),
            _ => Vec::new(),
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
    let plan = call.with_arguments(|arguments| {
        row_call.read_arguments(&call.name, arguments);
        match reader.and_then(|read| read(arguments)) {
            Some(Request::Shell(request)) => Plan::Shell {
                command: Box::new(Command::new(&request, source, setting)),
                is_persistent: request.is_persistent,
                has_workdir: request.workdir.is_some(),
            },
            Some(Request::Edit(request)) => Plan::Edit(request, None),
            Some(Request::ReadJob { id }) => Plan::ReadJob { id: id.into() },
            Some(Request::KillJob { id }) => Plan::KillJob { id: id.into() },
            Some(Request::Delegate) => Plan::Delegate,
            None => Plan::Nothing,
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
                    ..
                },
                Some(failure),
            ) => {
                if is_persistent && failure == Failure::Cancelled {
                    around.moved = Some(Move::Shell(None));
                }
                conclude(
                    *command,
                    failure.into(),
                    &Output::default(),
                    setting,
                    findings,
                );
            }
            (Plan::Edit(request, _), _) => {
                record_edits(request.edits(Some(outcome)), self.source, setting, findings);
            }
            // The read has used up the output that it would have shown.
            (Plan::ReadJob { .. }, Some(Failure::Withheld)) => around.jobs.lose_output(),
            (_, Some(_)) => {}
            (
                Plan::Shell {
                    mut command,
                    is_persistent,
                    has_workdir,
                },
                None,
            ) => {
                let mut moved = None;
                if let Some(path) = outcome.directory()
                    && let directory = Directory::default().join(&path)
                    && directory != command.directory
                {
                    moved = (!has_workdir).then_some(Move::Session(directory));
                    command.directory = setting.directory_of(is_persistent, &path);
                }
                let reading = if command.needs_output() {
                    Reading::StatusAndOutput
                } else {
                    Reading::Status
                };
                let result = read_shell(outcome, row_call, is_persistent, reading);
                settle_command(*command, result, findings, around);
                around.moved = moved.or(around.moved.take());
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

fn record_edits(
    files: Vec<FileEdit>,
    source: CallSite,
    setting: &SessionContext<'_>,
    findings: &mut Findings,
) {
    for (order, file) in files.iter().enumerate() {
        let began = source.at(order).began;
        findings.add_steps(setting.step(began, file.change, &file.path, setting.directory));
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
        }
        | ShellResult::Ended {
            is_in_doubt: true, ..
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
            ..
        } => {
            around.moved = Some(Move::Shell(keeps_shell.then(|| command.final_directory())));
            conclude(command, ending, &output, setting, findings);
        }
        ShellResult::Job { id, output } => {
            let happened = command.judge(Ending::Running, &Output::default());
            command.record_files(&happened, setting, findings);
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
    command.record_files(&happened, setting, findings);
    findings.attempts.append(&mut command.attempts);
}
