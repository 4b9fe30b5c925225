//! One shell command: the checks and writes that it holds, and what its result says about them.

use std::sync::Arc;

use serde_json::json;

use super::CheckText;
use super::coverage::Run;
use super::detail::invocation_json;
use super::findings::{Attempt, CallSite, Findings};
use super::unchecked_trees::root_of;
use crate::action::Action;
use crate::attribution::{Moment, Running, Step, TimedCall};
use crate::checks::{
    self, Analysis, DeclaredCheck, Directory, Invocation, Lifetime, Shown, Status, Verdict, Write,
};
use crate::digest::{Digest, Digester, Label};
use crate::observation::{CommandRequest, Process};
use crate::path_kind::{PathKind, Target, within};
use crate::project_file::ProjectFile;
use crate::shell::{Ending, Output};

/// What a session lends to the calls made in it.
pub struct SessionContext<'a> {
    pub workspace: &'a Directory,
    /// Where relative paths and one-shot commands begin.
    pub directory: &'a Directory,
    /// Where the persistent shell and each terminal stand.
    pub shells: &'a [(Process, Directory)],
    /// Called only for a command that may hold a check.
    pub digester: &'a dyn Fn() -> Digester,
    pub keeps_text: bool,
    pub declared: &'a [DeclaredCheck],
    /// By root, in order, so that an inner work tree comes after the one around it.
    pub projects: &'a [(String, Arc<ProjectFile>)],
}

impl SessionContext<'_> {
    /// The step that does this to the path that `written` names from `directory`.
    pub fn step(
        &self,
        began: Moment,
        action: Action,
        written: &str,
        directory: &Directory,
    ) -> Step {
        let target = Target::of(written, directory, self.workspace);
        Step {
            target,
            ..Step::new(began, action, directory.join(written))
        }
    }

    /// Where a command runs that names `workdir`.
    pub fn directory_of(&self, process: &Process, workdir: &str) -> Directory {
        match self.shells.iter().find(|(shell, _)| shell == process) {
            Some((_, directory)) => directory.join(workdir),
            None if matches!(process, Process::Terminal(_)) => Directory::Unknown,
            None => self.directory.join(workdir),
        }
    }
}

pub struct Command {
    analysis: Analysis,
    source: CallSite,
    pub process: Process,
    pub directory: Directory,
    /// `None` for a command whose result can say nothing about a check.
    line: Option<Line>,
    /// The command's checks, as they were last judged.
    pub attempts: Vec<Attempt>,
    /// Only where work trees are read, and the line may check or change something.
    pub call: Option<Arc<TimedCall>>,
    pub running: Option<Running>,
}

impl Command {
    pub fn new(request: &CommandRequest, source: CallSite, setting: &SessionContext<'_>) -> Self {
        let lifetime = match request.process {
            Process::Persistent | Process::Terminal(_) => Lifetime::Persistent,
            Process::Fresh | Process::Program => Lifetime::Fresh,
        };
        let workdir = request.workdir.as_deref().unwrap_or_default();
        let directory = setting.directory_of(&request.process, workdir);
        let holds_it =
            |(root, _): &&(String, _)| directory.known().and_then(|it| within(it, root)).is_some();
        let (line, shell) = (&*request.line, request.shell);
        let analysis = match setting.projects.iter().rfind(holds_it) {
            Some((root, project)) => {
                project
                    .suite
                    .analyze((line, shell, lifetime), setting.declared, root)
            }
            None => checks::analyze_with(line, shell, lifetime, setting.declared),
        };
        let line = analysis.needs_output().then(|| Line {
            digest: Digest::sha256(&*request.line),
            text: setting.keeps_text.then(|| Arc::from(&*request.line)),
            digester: (setting.digester)(),
            workspace: setting.workspace.clone(),
        });
        Self {
            analysis,
            source,
            process: request.process.clone(),
            directory,
            line,
            attempts: Vec::new(),
            call: None,
            running: None,
        }
    }

    /// All that the command may do to files, as far as that is known before it runs.
    pub fn steps(&self, setting: &SessionContext<'_>) -> Vec<Step> {
        let analysis = &self.analysis;
        let writes = analysis.writes.iter();
        let mut steps =
            Vec::from_iter(writes.flat_map(|write| self.steps_of(write, write.change, setting)));
        // A program would count as a writer beside each check of its own nested calls.
        steps.extend(self.programs().filter(|_| self.process != Process::Program));
        if analysis.unanalysed.is_some() {
            steps.push(self.step_in(self.directory.clone(), Action::Runs, 0, true));
        }
        for check in analysis.possible_checks() {
            let directory = self.resolve(&check.directory);
            for target in check
                .selection
                .targets
                .iter()
                .map(String::as_str)
                .chain([""])
            {
                steps.push(self.step_in(
                    directory.join(target),
                    Action::Checks,
                    check.order,
                    false,
                ));
            }
        }
        steps
    }

    fn programs(&self) -> impl Iterator<Item = Step> {
        self.analysis.programs.iter().map(|program| {
            let directory = self.resolve(&program.directory);
            self.step_in(directory, Action::Runs, program.order, program.is_unordered)
        })
    }

    /// A command that names no target, such as `git apply`, changes its directory.
    fn steps_of(&self, write: &Write, action: Action, setting: &SessionContext<'_>) -> Vec<Step> {
        let (began, directory) = (
            self.source.at(write.order).began,
            self.resolve(&write.directory),
        );
        let targets = write.paths.iter().map(String::as_str);
        let targets = targets.chain(write.paths.is_empty().then_some("."));
        let steps = targets.map(|target| setting.step(began, action, target, &directory));
        let is_unordered = write.is_unordered;
        let source = write.source.as_ref().map(|source| directory.join(source));
        steps
            .map(|step| Step {
                is_unordered,
                source: source.as_ref().and_then(Directory::known).map(Box::from),
                ..step
            })
            .collect()
    }

    fn step_in(&self, path: Directory, action: Action, order: usize, is_unordered: bool) -> Step {
        Step {
            is_unordered,
            ..Step::new(self.source.at(order).began, action, path)
        }
    }

    pub fn needs_output(&self) -> bool {
        self.line.is_some()
    }

    /// Whether the name or the output of some part of the line shows it to be a check.
    pub fn has_evident_check(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.run.is_evident)
    }

    pub fn final_directory(&self) -> Directory {
        self.resolve(&self.analysis.final_directory)
    }

    /// Gives each check its verdict, and says for each write what it may have done.
    pub fn judge(&mut self, ending: Ending, output: &Output) -> Vec<Option<Action>> {
        if !self.needs_output() && self.analysis.writes.is_empty() {
            return Vec::new();
        }
        let judgement = self.analysis.judge(ending, output);
        let mut attempts = Vec::new();
        if let Some(line) = &self.line {
            let named = self
                .analysis
                .checks
                .iter()
                .zip(judgement.checks)
                .zip(judgement.shown);
            for ((check, verdict), shown) in named {
                attempts.push(self.attempt(check.clone(), true, verdict, shown, line));
            }
            for unnamed in judgement.unnamed {
                let mut attempt =
                    self.attempt(unnamed.check, false, unnamed.verdict, unnamed.shown, line);
                attempt.run.is_evident = unnamed.is_evident;
                attempts.push(attempt);
            }
        }
        self.attempts = attempts;
        let action = |(index, write): (usize, &Write)| {
            // A formatter that says that it changed something has made an edit like any other.
            let is_edit = write.change == Action::Formats && judgement.reported[index];
            judgement.writes[index].then_some(if is_edit { Action::Edits } else { write.change })
        };
        self.analysis
            .writes
            .iter()
            .enumerate()
            .map(action)
            .collect()
    }

    /// Adds what the command did to files, given what [`Self::judge`] says may have happened.
    pub fn record_steps(
        &self,
        happened: &[Option<Action>],
        setting: &SessionContext<'_>,
        findings: &mut Findings,
    ) {
        if let Some(call) = &self.call {
            let writes = self.analysis.writes.iter().zip(happened);
            let skipped = writes.filter_map(|(write, it)| it.is_none().then_some(write.order));
            call.skipped.get_or_init(|| skipped.collect());
        }
        for (write, action) in self.analysis.writes.iter().zip(happened) {
            let Some(action) = *action else { continue };
            let mut steps = self.steps_of(write, action, setting);
            steps.retain(|step| {
                action != Action::Deletes || !PathKind::of(step.name()).is_product()
            });
            findings.steps.extend(steps);
        }
        for script in &self.analysis.scripts {
            let (began, directory) = (
                self.source.at(script.order).began,
                self.resolve(&script.directory),
            );
            let is_pass = |attempt: &Attempt| {
                attempt.source.began == began && attempt.verdict.status == Status::Succeeded
            };
            findings.steps.push(Step {
                has_succeeded: self.attempts.iter().any(is_pass),
                ..setting.step(began, Action::Runs, &script.path, &directory)
            });
        }
        findings.steps.extend(self.programs());
        let checks = self.attempts.iter().map(|attempt| &attempt.run.check);
        for unread in checks.filter(|check| check.runner == checks::UNREAD) {
            findings.steps.push(Step {
                target: Target::Code(String::new()),
                ..self.step_in(Directory::Unknown, Action::Unknown, unread.order, false)
            });
        }
    }

    fn resolve(&self, directory: &Directory) -> Directory {
        match directory {
            Directory::Known(path) => self.directory.join(path),
            Directory::Unknown => Directory::Unknown,
        }
    }

    fn attempt(
        &self,
        mut check: Invocation,
        is_named: bool,
        verdict: Verdict,
        mut shown: Shown,
        line: &Line,
    ) -> Attempt {
        check.directory = self.resolve(&check.directory);
        let words = std::mem::take(&mut check.words);
        let (output, excerpt) = (shown.line.take(), shown.excerpt.take());
        let directory = check.directory.known().map(str::to_owned);
        let invocation = invocation_json(directory.as_deref(), &words);
        let mut rerun = match directory {
            Some(_) => {
                // Variables that only shape the output make no other run, and those that the line exports do.
                let exported = check
                    .variables
                    .iter()
                    .filter(|variable| !words.contains(variable));
                let kept = words.iter().filter(|word| !checks::shapes_output(word));
                let words = Vec::from_iter(exported.chain(kept).cloned());
                Digest::sha256(invocation_json(directory.as_deref(), &words))
            }
            // Two unknown directories are the same only at the same place in the same line.
            None => Digest::sha256(json!([line.digest, check.order]).to_string()),
        };
        if !is_named || check.runner == checks::DECLARED {
            // The same words stand for a check of each category.
            rerun = Digest::sha256(json!([rerun, check.category]).to_string());
        }
        let suite =
            |path| Digest::sha256(json!([path, check.selection.tool, check.category]).to_string());
        let suite = directory
            .as_ref()
            .filter(|_| !check.stands_alone)
            .map(suite);
        let (arguments, picked) = (std::mem::take(&mut check.arguments), &check.selection);
        let command = directory.as_ref().map(|path| {
            let part = (&picked.suite, &picked.widened, &picked.narrowed);
            Digest::sha256(json!([path, check.category, picked.tool, arguments, part]).to_string())
        });
        Attempt {
            source: self.source.at(check.order),
            root: root_of(&check.directory, &line.workspace),
            run: Run {
                check: Arc::new(check),
                shown,
                rerun,
                suite,
                command,
                is_named,
                is_evident: true,
            },
            invocation_hash: line
                .digester
                .digest_canonical(Label::Invocation, &invocation),
            words: words.as_slice().into(),
            verdict,
            call: self.call.clone(),
            located: None,
            covers: Vec::new(),
            tests_changed: false,
            is_scratch: false,
            text: line.text.clone().map(|command| {
                Box::new(CheckText {
                    command,
                    words,
                    directory,
                    output,
                    excerpt,
                })
            }),
        }
    }
}

/// What the checks of one command line share.
struct Line {
    digest: Digest,
    text: Option<Arc<str>>,
    digester: Digester,
    workspace: Directory,
}
