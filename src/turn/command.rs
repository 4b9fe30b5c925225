//! One shell command: the checks and writes that it holds, and what its result says about them.

use std::sync::Arc;

use serde_json::json;

use super::detail::invocation_json;
use super::findings::{Attempt, CallSite, Findings};
use super::{CheckText, edits};
use crate::checks::{self, Analysis, Directory, Invocation, Verdict};
use crate::digest::{Digest, Digester, Label};
use crate::dsh::event::ShellRequest;
use crate::shell::{Ending, Output};

/// What a session lends to the calls made in it.
pub(super) struct SessionContext<'a> {
    pub workspace: &'a Directory,
    /// Where the persistent shell stands.
    pub shell_directory: &'a Directory,
    /// Called only for a command that holds a check.
    pub digester: &'a dyn Fn() -> Digester,
    pub keeps_text: bool,
}

pub(super) struct Command {
    analysis: Analysis,
    source: CallSite,
    directory: Directory,
    /// One for each check of the analysis, unresolved until it is judged.
    pub attempts: Vec<Attempt>,
}

impl Command {
    pub fn new(request: &ShellRequest<'_>, source: CallSite, setting: &SessionContext<'_>) -> Self {
        let shell = request.shell;
        let (analysis, start) = if request.is_persistent {
            (
                checks::analyze_persistent(&request.command, shell),
                setting.shell_directory,
            )
        } else {
            (checks::analyze(&request.command, shell), setting.workspace)
        };
        let mut command = Self {
            analysis,
            source,
            directory: start.join(request.workdir.as_deref().unwrap_or_default()),
            attempts: Vec::new(),
        };
        if command.has_checks() {
            let line = Line {
                digest: Digest::sha256(&*request.command),
                text: setting.keeps_text.then(|| Arc::from(&*request.command)),
                digester: (setting.digester)(),
            };
            let attempts = command
                .analysis
                .checks
                .iter()
                .map(|check| command.attempt(check, &line));
            command.attempts = attempts.collect();
        }
        command
    }

    pub fn has_checks(&self) -> bool {
        !self.analysis.checks.is_empty()
    }

    pub fn final_directory(&self) -> Directory {
        self.resolve(&self.analysis.final_directory)
    }

    /// Gives each check its verdict, and says for each write whether it may have happened.
    pub fn judge(&mut self, ending: Ending, output: &Output) -> Vec<bool> {
        if !self.has_checks() && self.analysis.writes.is_empty() {
            return Vec::new();
        }
        let judgement = self.analysis.judge(ending, output);
        for (attempt, verdict) in self.attempts.iter_mut().zip(judgement.checks) {
            attempt.verdict = verdict;
        }
        judgement.writes
    }

    pub fn record_writes(
        &self,
        happened: &[bool],
        setting: &SessionContext<'_>,
        findings: &mut Findings,
    ) {
        let writes = self.analysis.writes.iter().zip(happened);
        for (write, _) in writes.filter(|(_, may_have)| **may_have) {
            let directory = self.resolve(&write.directory);
            let counts = |target: &str| edits::counts(target, &directory, setting.workspace);
            // A command that names no target, such as `git apply`, changes its directory.
            let is_edit = match write.paths.as_slice() {
                [] => counts("."),
                targets => targets.iter().any(|target| counts(target)),
            };
            if is_edit {
                findings.add_edit(self.source.at(write.order));
            }
        }
    }

    fn resolve(&self, directory: &Directory) -> Directory {
        match directory {
            Directory::Known(path) => self.directory.join(path),
            Directory::Unknown => Directory::Unknown,
        }
    }

    fn attempt(&self, check: &Invocation, line: &Line) -> Attempt {
        let directory = match self.resolve(&check.directory) {
            Directory::Known(path) => Some(path),
            Directory::Unknown => None,
        };
        let invocation = invocation_json(directory.as_deref(), &check.words);
        let rerun = match directory {
            Some(_) => Digest::sha256(&invocation),
            // Two unknown directories are the same only at the same place in the same line.
            None => Digest::sha256(json!([line.digest, check.order]).to_string()),
        };
        let suite = |path| Digest::sha256(json!([path, check.runner, check.category]).to_string());
        Attempt {
            source: self.source.at(check.order),
            category: check.category,
            runner: check.runner,
            scope: check.scope,
            invocation_hash: line
                .digester
                .digest_canonical(Label::Invocation, &invocation),
            rerun,
            suite: (directory.as_ref())
                .filter(|_| !check.stands_alone)
                .map(suite),
            verdict: Verdict::RUNNING,
            text: line.text.clone().map(|command| {
                let words = check.words.clone();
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
