//! A turn in progress: what each call is expected to do, and what its result then shows.

use std::sync::Arc;

use super::SessionRef;
use super::calls::Calls;
use super::command::{Command, SessionContext};
use super::findings::{CallSite, Findings};
use super::jobs::Jobs;
use crate::action::Action;
use crate::attribution::{Running, Sampling, Step, Time};
use crate::checks::{Directory, Status};
use crate::observation::{
    Call, CallEnd, CommandResult, FileEdit, JobReport, Outcome, Process, Request,
};
use crate::shell::{Ending, Kept, Output};

#[derive(Default)]
pub struct OpenTurn {
    /// Unknown only when the turn was joined midway, at a nested call.
    pub number: Option<u64>,
    pub calls: Calls,
    pub findings: Findings,
    /// How many calls started a subagent.
    pub delegations: u64,
    /// The sessions that count this turn as a running subagent, nearest first.
    pub ancestors: Vec<SessionRef>,
    /// The last of those, or else the turn's own session.
    pub family: SessionRef,
    pub began: Time,
    /// The session's directory when the turn began.
    pub first_directory: Directory,
    /// A check has got a result that no record has yet.
    pub has_new_result: bool,
}

/// A call that has no result yet.
pub struct OpenCall {
    pub call: Call,
    pub site: CallSite,
    command: Option<Box<Command>>,
    /// Held for a call that edits files. A command holds its own.
    _running: Option<Running>,
}

/// The parts of a session that a result can change beyond its turn.
pub struct Surroundings<'a> {
    pub setting: SessionContext<'a>,
    pub jobs: &'a mut Jobs,
    pub moved: Option<Move>,
}

/// What a result shows of a directory.
pub enum Move {
    /// The shell or terminal stands here now, or is gone.
    Shell(Process, Option<Directory>),
    /// The session works here. Its move may have come before the plugin did.
    Session(Directory),
}

impl OpenTurn {
    /// `sampling` is there where work trees are read.
    pub fn begin_call(
        &mut self,
        call: Call,
        site: CallSite,
        setting: &SessionContext<'_>,
        sampling: Option<(&mut Sampling, Time)>,
    ) {
        let (mut command, mut edit_running) = (command_of(&call, site, setting), None);
        if call.has_unknown_effects {
            let directory = setting.directory.clone();
            (self.findings.steps).push(Step::new(site.began, Action::Unknown, directory));
        }
        if let Some((sampling, now)) = sampling {
            let steps = match (&command, &call.request) {
                (Some(command), _) => command.steps(setting),
                (_, Request::Edit(edits)) => steps_of(edits, site, setting),
                _ => Vec::new(),
            };
            let logged = sampling.begin(site.session_id_hash, now, setting.directory, steps);
            if let Some((timed, running)) = logged {
                self.findings.calls.push(Arc::clone(&timed));
                match &mut command {
                    Some(command) => (command.call, command.running) = (Some(timed), Some(running)),
                    None => edit_running = Some(running),
                }
            }
        }
        self.calls.begin(OpenCall {
            call,
            site,
            command,
            _running: edit_running,
        });
    }

    pub fn end_call(&mut self, end: CallEnd<'_>, around: &mut Surroundings<'_>) {
        let Some((row, mut open)) = self.calls.end(&end.key, &end.link) else {
            return;
        };
        let wants_output = match (&open.command, &open.call.request) {
            (Some(command), _) => command.needs_output(),
            (_, Request::Job(id)) => around.jobs.follows(id),
            (_, request) => matches!(request, Request::Unreadable),
        };
        let outcome = (end.read)(&mut open.call, wants_output);
        *row = open.call.row;
        match (outcome, &open.call.request) {
            (Outcome::Command(mut result), Request::Command(request)) => {
                // The source may have read the request only now.
                let new = || Command::new(request, open.site, &around.setting);
                let mut command = open.command.map_or_else(new, |command| *command);
                let mut moved = None;
                if let Some(path) = &result.directory
                    && let directory = Directory::default().join(path)
                    && directory != command.directory
                {
                    command.directory = around.setting.directory_of(&request.process, path);
                    moved = request
                        .workdir
                        .is_none()
                        .then_some(Move::Session(directory));
                }
                let process = match &request.process {
                    Process::Terminal(_) => request.process.clone(),
                    _ => Process::Persistent,
                };
                let shell =
                    |lives: bool| Move::Shell(process, lives.then(|| command.final_directory()));
                around.moved = moved.or(result.keeps_shell.map(shell));
                self.share_output(&command, open.site, &mut result.output, around.jobs);
                self.end_command(command, result, around);
            }
            (Outcome::Edited(edits), _) => {
                (self.findings.steps).extend(steps_of(&edits, open.site, &around.setting))
            }
            (Outcome::Job(report), Request::Job(id)) => around.jobs.update(id, &report),
            (Outcome::TerminalOpened(id), Request::OpenTerminal(path)) => {
                let directory = around.setting.directory.join(path);
                around.moved = Some(Move::Shell(Process::Terminal(id), Some(directory)));
            }
            (Outcome::JobOutputLost, _) => around.jobs.lose_output(),
            (Outcome::Delegated, _) => self.delegations += 1,
            _ => {}
        }
    }

    /// Allows for output that another command than this one may have printed.
    fn share_output(
        &self,
        command: &Command,
        site: CallSite,
        output: &mut Output,
        jobs: &mut Jobs,
    ) {
        match &command.process {
            // The last command in this terminal was not seen to end, so a pass may be either's.
            Process::Terminal(id) if jobs.follows(id) => {
                let report = JobReport {
                    ending: Some(Ending::Unknown),
                    output: Some(output.clone()),
                    is_from_start: false,
                };
                jobs.update(id, &report);
                output.kept = Kept::Part;
            }
            // A program often prints what its nested calls returned, whose failure is known already.
            Process::Program => {
                let mut later = (self.findings.attempts.iter().rev())
                    .take_while(|attempt| attempt.source.began > site.began);
                if later.any(|attempt| attempt.verdict.status == Status::Failed) {
                    *output = Output::default();
                }
            }
            _ => {}
        }
    }

    /// Reports the calls that have no result. Their writes may have happened.
    pub fn give_up_waiting(&mut self, around: &mut Surroundings<'_>) {
        for open in self.calls.take_open() {
            if let Some(command) = open.command {
                let result = CommandResult::new(Ending::Running, Output::default());
                self.end_command(*command, result, around);
            } else if let Request::Edit(mut edits) = open.call.request {
                (edits.iter_mut()).for_each(|edit| edit.action = Action::Edits);
                (self.findings.steps).extend(steps_of(&edits, open.site, &around.setting));
            }
        }
    }

    fn end_command(
        &mut self,
        mut command: Command,
        result: CommandResult,
        around: &mut Surroundings<'_>,
    ) {
        let happened = command.judge(result.ending, &result.output);
        command.record_steps(&happened, &around.setting, &mut self.findings);
        // The end of a command in a terminal may never be seen, so it must not count as running.
        command
            .running
            .take_if(|_| result.ending != Ending::Running);
        match result.job {
            Some(id) => around.jobs.start(id, command, &result.output),
            None => {
                self.has_new_result |= command.has_evident_check();
                self.findings.attempts.append(&mut command.attempts);
            }
        }
    }
}

fn command_of(call: &Call, site: CallSite, setting: &SessionContext<'_>) -> Option<Box<Command>> {
    match &call.request {
        Request::Command(request) => Some(Box::new(Command::new(request, site, setting))),
        _ => None,
    }
}

fn steps_of(edits: &[FileEdit], site: CallSite, setting: &SessionContext<'_>) -> Vec<Step> {
    let step = |(order, FileEdit { path, action }): (usize, &FileEdit)| {
        setting.step(site.at(order).began, *action, path, setting.directory)
    };
    edits.iter().enumerate().map(step).collect()
}
