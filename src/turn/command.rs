//! One shell command: the checks and writes that it holds, and what its result says about them.

use std::sync::Arc;

use serde_json::json;

use super::coverage::Run;
use super::detail::invocation_json;
use super::files::Action;
use super::findings::{Attempt, CallSite, Findings};
use super::{CheckText, edits};
use crate::checks::{
    self, Analysis, Change, DeclaredCheck, Directory, Invocation, Lifetime, Shown, Verdict, Write,
};
use crate::digest::{Digest, Digester, Label};
use crate::dsh::event::ShellRequest;
use crate::shell::{Ending, Output};

/// What a session lends to the calls made in it.
pub(super) struct SessionContext<'a> {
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
    /// Where a command runs that names `workdir`.
    pub fn directory_of(&self, is_persistent: bool, workdir: &str) -> Directory {
        if is_persistent {
            self.shell_directory.join(workdir)
        } else {
            self.directory.join(workdir)
        }
    }
}

pub(super) struct Command {
    analysis: Analysis,
    source: CallSite,
    pub directory: Directory,
    /// `None` for a command whose result can say nothing about a check.
    line: Option<Line>,
    /// Its checks, as they were last judged.
    pub attempts: Vec<Attempt>,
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
        }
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
                Change::Edits | Change::Formats => Action::Edits,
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
        for (write, action) in self.analysis.writes.iter().zip(happened) {
            let Some(action) = *action else { continue };
            // A command that names no target, such as `git apply`, changes its directory.
            let targets = write
                .paths
                .iter()
                .map(String::as_str)
                .chain(write.paths.is_empty().then_some("."));
            let mut paths =
                Vec::from_iter(targets.filter_map(|target| counted(target, &write.directory)));

            paths.retain(|path| action != Action::Deletes || !edits::is_product(path));
            findings.add_event(self.source.at(write.order), action, paths);
        }
        for script in &self.analysis.scripts {
            let paths = Vec::from_iter(counted(&script.path, &script.directory));
            findings.add_event(self.source.at(script.order), Action::Runs, paths);
        }
        for unread in self
            .attempts
            .iter()
            .filter(|attempt| attempt.run.check.runner == checks::UNREAD)
        {
            findings.add_event(unread.source, Action::Other, vec![String::new()]);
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
        shown: Shown,
        line: &Line,
    ) -> Attempt {
        check.directory = self.resolve(&check.directory);
        let words = std::mem::take(&mut check.words);
        let directory = match &check.directory {
            Directory::Known(path) => Some(path.clone()),
            Directory::Unknown => None,
        };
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
            covers: Vec::new(),
            tests_changed: false,
            is_scratch: false,
            text: line.text.clone().map(|command| {
                Box::new(CheckText {
                    command,
                    words,
                    directory,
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
}
