//! The public face of the shell analysis: what goes in and what comes out.

use serde::Serialize;

use super::plan::{self, Lifetime, Plan};
use super::{Category, DeclaredCheck, Directory, Scope, Selection, Shown, Verdict, verdict};
use crate::action::Action;
use crate::shell::{Ending, Output, Shell};

/// One check in a command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    pub category: Category,
    /// A name from the built-in table, never the user's text.
    pub runner: &'static str,
    /// The check could fail while the whole line exits 0.
    pub masked: bool,
    pub scope: Scope,
    /// A task or script under a name of its own, such as `test:e2e`, which no `full` run covers.
    pub stands_alone: bool,
    /// It runs whatever a file of the project says: a task, or a script.
    pub is_task: bool,
    /// It runs in a container or on another host.
    pub is_remote: bool,
    /// The name of the format of its summaries, if it is a runner that has one.
    pub format: Option<&'static str>,
    pub selection: Selection,
    pub directory: Directory,
    /// Its words without pipes, redirections and verbosity flags, so that reruns match.
    pub words: Vec<String>,
    /// The words after the program's name, in the same form.
    pub arguments: Vec<String>,
    /// The assignments that the line makes for it and that may select tests, sorted.
    pub variables: Vec<String>,
    /// Its place among the line's checks and writes.
    pub order: usize,
}

/// A file that the line runs as a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    pub path: String,
    pub directory: Directory,
    /// The place of the check that it is, or may be.
    pub order: usize,
}

/// One recognised change to files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    pub change: Action,
    /// The targets as written, rooted or relative to `directory`. Globs and variables that the
    /// line does not set are left unexpanded. Empty when the command does not name its targets.
    pub paths: Vec<String>,
    /// The one file that it copies or moves, as written.
    pub source: Option<String>,
    pub directory: Directory,
    /// Its place among the line's checks and writes.
    pub order: usize,
    /// It is in a loop, or runs in the background.
    pub is_unordered: bool,
}

/// A program that is no check by its name, and may change files that it does not name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub directory: Directory,
    /// That of the next check or write, or its own if it may be a check.
    pub order: usize,
    pub is_unordered: bool,
}

/// Why a command was not fully analysed. No check of such a command is ever `succeeded`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unanalysed {
    #[error("the command is too long")]
    TooLong,
    #[error("the command is nested too deeply")]
    TooDeep,
    #[error("the command is too complex to follow")]
    TooComplex,
    #[error("the command does not parse")]
    Syntax,
}

/// What a command line would do, read without running it.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub checks: Vec<Invocation>,
    pub writes: Vec<Write>,
    pub scripts: Vec<Script>,
    pub programs: Vec<Program>,
    /// Where the shell is left, which matters to a persistent shell's next command.
    pub final_directory: Directory,
    pub unanalysed: Option<Unanalysed>,
    pub(super) plan: Plan,
}

/// The verdicts on a command, in the order of [`Analysis::checks`] and [`Analysis::writes`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    pub checks: Vec<Verdict>,
    pub shown: Vec<Shown>,
    /// Whether each write may have happened.
    pub writes: Vec<bool>,
    /// Whether its program said that it changed something.
    pub reported: Vec<bool>,
    /// The checks that no name gave away, in order.
    pub unnamed: Vec<Unnamed>,
}

/// A command with no telling name, or the part of a line that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unnamed {
    pub check: Invocation,
    pub verdict: Verdict,
    pub shown: Shown,
    /// Otherwise it passed without showing itself to be a check, which matters only if it failed before.
    pub is_evident: bool,
}

/// A check as `analyzeCommand` and `explain` report it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Explained {
    pub category: Category,
    pub runner: &'static str,
    pub masked: bool,
}

/// Analyses a command that runs in a fresh shell.
pub fn analyze(command: &str, shell: Shell) -> Analysis {
    analyze_with(command, shell, Lifetime::Fresh, &[])
}

/// Analyses a command, with the checks that the config declares.
pub fn analyze_with(
    command: &str,
    shell: Shell,
    lifetime: Lifetime,
    declared: &[DeclaredCheck],
) -> Analysis {
    plan::analyze(command, shell, lifetime, declared, None)
}

/// The checks in a command.
pub fn explain(command: &str, shell: Shell) -> Vec<Explained> {
    analyze(command, shell).explain()
}

impl Analysis {
    pub fn explain(&self) -> Vec<Explained> {
        let explained = |check: &Invocation| Explained {
            category: check.category,
            runner: check.runner,
            masked: check.masked,
        };
        self.checks.iter().map(explained).collect()
    }

    /// The checks, and the programs that may turn out to be checks.
    pub fn possible_checks(&self) -> &[Invocation] {
        &self.plan.invocations
    }

    /// Whether its result can say anything about a check or a write.
    pub fn needs_output(&self) -> bool {
        let plan = &self.plan;
        !plan.invocations.is_empty()
            || plan.has_unread_part
            || plan.writes.iter().any(|write| write.printer.is_some())
    }

    /// Weighs how the command ended and what it printed.
    pub fn judge(&self, ending: Ending, output: &Output) -> Judgement {
        verdict::judge(self, ending, output)
    }
}
