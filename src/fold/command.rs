//! One shell command: the checks and writes that it holds, and what its result says about them.

use std::sync::Arc;

use serde_json::json;

use super::coverage::Run;
use super::detail::invocation_json;
use super::files::Action;
use super::findings::{Attempt, CallSite, Findings};
use super::{CheckText, edits};
use crate::attribution::activity::{Effect, Running, Step, TimedCall};
use crate::checks::{
    self, Analysis, Change, DeclaredCheck, Directory, Invocation, Lifetime, Shown, Verdict, Write,
};
use crate::digest::{Digest, Digester, Label};
use crate::dsh::event::ShellRequest;
use crate::shell::{Ending, Output};

/// What a session lends to the calls made in it.
pub struct SessionContext<'a> {
    pub workspace: &'a Directory,
    /// Where relative paths and one-shot commands begin.
    pub directory: &'a Directory,
    /// Where the persistent shell stands.
    pub shell_directory: &'a Directory,
    /// Called only for a command that may hold a check.
    pub digester: &'a dyn Fn() -> Digester,
    pub keeps_text: bool,
    pub declared: &'a [DeclaredCheck],
}

impl SessionContext<'_> {
    /// Unlike [`edits::counted`] this allows for a work tree in a temporary folder.
    pub fn may_be_code(&self, target: &str, directory: &Directory) -> bool {
        edits::counted(target, directory, self.workspace).is_some()
            || !target.starts_with('$') && edits::is_code(target.as_bytes())
    }

    /// The path as people should see it, where text is kept.
    pub fn name(&self, target: &str, directory: &Directory) -> Option<String> {
        (self.keeps_text).then(|| directory.join(target).known().unwrap_or(target).to_owned())
    }

    /// Where a command runs that names `workdir`.
    pub fn directory_of(&self, is_persistent: bool, workdir: &str) -> Directory {
        if is_persistent {
            self.shell_directory.join(workdir)
        } else {
            self.directory.join(workdir)
        }
    }
}

pub struct Command {
    analysis: Analysis,
    source: CallSite,
    pub directory: Directory,
    /// `None` for a command whose result can say nothing about a check.
    line: Option<Line>,
    /// Its checks, as they were last judged.
    pub attempts: Vec<Attempt>,
    /// Only where work trees are read, and the line may check or change something.
    pub call: Option<Arc<TimedCall>>,
    pub running: Option<Running>,
}

impl Command {
    pub fn new(request: &ShellRequest<'_>, source: CallSite, setting: &SessionContext<'_>) -> Self {
        let lifetime = if request.is_persistent {
            Lifetime::Persistent
        } else {
            Lifetime::Fresh
        };
        let workdir = request.workdir.as_deref().unwrap_or_default();
        let analysis =
            checks::analyze_with(&request.command, request.shell, lifetime, setting.declared);
        let line = analysis.needs_output().then(|| Line {
            digest: Digest::sha256(&*request.command),
            text: setting.keeps_text.then(|| Arc::from(&*request.command)),
            digester: (setting.digester)(),
        });
        Self {
            analysis,
            source,
            directory: setting.directory_of(request.is_persistent, workdir),
            line,
            attempts: Vec::new(),
            call: None,
            running: None,
        }
    }

    /// What it may do to files.
    pub fn steps(&self, setting: &SessionContext<'_>) -> Vec<Step> {
        let analysis = &self.analysis;
        let mut steps = Vec::new();
        let mut add = |order, effect, path, is_unordered| {
            steps.push(Step {
                order,
                effect,
                path,
                is_unordered,
            })
        };
        for write in &analysis.writes {
            let effect = match write.change {
                Change::Edits | Change::Formats | Change::Writes => Effect::Writes,
                Change::Deletes => Effect::Deletes,
                Change::ChecksOut => Effect::ChecksOut,
                Change::Stashes => Effect::Stashes,
                Change::Unstashes => Effect::Unstashes,
            };
            let directory = self.resolve(&write.directory);
            for target in targets(write).filter(|it| setting.may_be_code(it, &directory)) {
                add(
                    write.order,
                    effect,
                    directory.join(target),
                    write.is_unordered,
                );
            }
        }
        for program in &analysis.programs {
            let directory = self.resolve(&program.directory);
            add(program.order, Effect::Runs, directory, program.is_unordered);
        }
        if analysis.unanalysed.is_some() {
            add(0, Effect::Runs, self.directory.clone(), true);
        }
        for check in analysis.possible_checks() {
            let directory = self.resolve(&check.directory);
            let targets = check.selection.targets.iter();
            for path in targets
                .map(|it| directory.join(it))
                .chain([directory.clone()])
            {
                add(check.order, Effect::Checks, path, false);
            }
        }
        steps
    }

    pub fn needs_output(&self) -> bool {
        self.line.is_some()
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
            judgement.writes[index].then_some(match write.change {
                Change::Formats if !judgement.reported[index] => Action::Formats,
                Change::Edits | Change::Formats | Change::Stashes | Change::Unstashes => {
                    Action::Edits
                }
                Change::Writes => Action::Writes,
                Change::Deletes => Action::Deletes,
                Change::ChecksOut => Action::Other,
            })
        };
        self.analysis
            .writes
            .iter()
            .enumerate()
            .map(action)
            .collect()
    }

    pub fn record_files(
        &self,
        happened: &[Option<Action>],
        setting: &SessionContext<'_>,
        findings: &mut Findings,
    ) {
        let counted = |target: &str, directory: &Directory| {
            edits::counted(target, &self.resolve(directory), setting.workspace)
        };
        if let Some(call) = &self.call {
            let writes = self.analysis.writes.iter().zip(happened);
            let skipped = writes.filter_map(|(write, it)| it.is_none().then_some(write.order));
            call.skipped.get_or_init(|| skipped.collect());
        }
        for (write, action) in self.analysis.writes.iter().zip(happened) {
            let Some(action) = *action else { continue };
            let mut paths =
                Vec::from_iter(targets(write).filter_map(|it| counted(it, &write.directory)));
            paths.retain(|path| action != Action::Deletes || !edits::is_product(path));
            let directory = self.resolve(&write.directory);
            let names = targets(write).filter_map(|it| setting.name(it, &directory));
            findings.add_event(self.source.at(write.order), action, paths, names.collect());
        }
        for script in &self.analysis.scripts {
            let paths = Vec::from_iter(counted(&script.path, &script.directory));
            findings.add_event(
                self.source.at(script.order),
                Action::Runs,
                paths,
                Vec::new(),
            );
        }
        for unread in self
            .attempts
            .iter()
            .filter(|attempt| attempt.run.check.runner == checks::UNREAD)
        {
            findings.add_event(
                unread.source,
                Action::Other,
                vec![String::new()],
                Vec::new(),
            );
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
        let output = shown.line.take();
        let directory = check.directory.known().map(str::to_owned);
        let invocation = invocation_json(directory.as_deref(), &words);
        let mut rerun = match directory {
            Some(_) => Digest::sha256(&invocation),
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
        Attempt {
            source: self.source.at(check.order),
            run: Run {
                check: Arc::new(check),
                shown,
                rerun,
                suite,
                is_named,
                is_evident: true,
            },
            invocation_hash: line
                .digester
                .digest_canonical(Label::Invocation, &invocation),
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
                })
            }),
        }
    }
}

/// A command that names no target, such as `git apply`, changes its directory.
fn targets(write: &Write) -> impl Iterator<Item = &str> {
    let paths = write.paths.iter().map(String::as_str);
    paths.chain(write.paths.is_empty().then_some("."))
}

/// What the checks of one command line share.
struct Line {
    digest: Digest,
    text: Option<Arc<str>>,
    digester: Digester,
}
