//! Whether one run takes in another: the same tool, named or seen in its output, on the same or a
//! wider selection.

use std::path::Path;
use std::sync::Arc;

use crate::checks::output::Extent;
use crate::checks::{
    self, Category, Counts, Directory, Invocation, Language, Scope, Selection, Shown,
};
use crate::digest::Digest;

/// Folders whose scripts speak for the whole project.
const SCRIPT_FOLDERS: [&str; 6] = ["scripts", "script", "bin", "tools", "test", "tests"];

/// What a check ran.
#[derive(Clone, Debug)]
pub struct Run {
    /// With its whole directory, and without its words.
    pub check: Arc<Invocation>,
    pub shown: Shown,
    /// Unkeyed, so that they match across sessions. They leave the fold only under a key.
    pub rerun: Digest,
    pub suite: Option<Digest>,
    /// Equal for the same command under any interpreter and with any variables.
    pub command: Option<Digest>,
    /// Its name says that it is a check.
    pub is_named: bool,
    /// Its name or its output says so.
    pub is_evident: bool,
}

impl Run {
    pub fn counts(&self) -> Option<Counts> {
        self.shown.counts
    }

    /// Whether the summaries alone show that this takes in `earlier`.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.rerun == earlier.rerun
            || (self.takes_in_suite() && self.suite.is_some() && self.suite == earlier.suite)
    }

    /// Whether the run takes in every part of its suite: neither its words nor its runner name a filter.
    pub fn takes_in_suite(&self) -> bool {
        self.check.scope == Scope::Full && !self.shown.is_filtered
    }

    /// The filters in the run's words, and in those that its task printed.
    fn test_filters(&self) -> impl Iterator<Item = &String> {
        let commands = [Some(&*self.check), self.shown.script.as_deref()];
        (commands.into_iter().flatten()).flat_map(|command| command.selection.test_filters())
    }

    /// The one language that the run checks, if its runner is known and checks no other.
    pub fn language(&self) -> Option<Language> {
        let script = self.shown.script.as_deref();
        Language::of_runner(script.unwrap_or(&self.check).runner)
    }

    /// The runner itself, if the command names it or its task runner printed it.
    fn runner(&self) -> Option<Invocation> {
        let Some(script) = &self.shown.script else {
            return (!self.check.is_task).then(|| (*self.check).clone());
        };
        let mut runner = (**script).clone();
        runner.directory = match &script.directory {
            Directory::Known(path) => self.check.directory.join(path),
            Directory::Unknown => Directory::Unknown,
        };
        // An option such as `--filter` takes the script to another package.
        runner
            .selection
            .suite
            .extend_from_slice(&self.check.selection.narrowed);
        Some(runner)
    }
}

pub fn covers(later: &Run, earlier: &Run) -> bool {
    let (one, other) = (&*later.check, &*earlier.check);
    // A command without a telling name has a check for each kind of summary that it happened to print.
    let is_rerun = !(later.is_named || earlier.is_named)
        && one.selection.tool == other.selection.tool
        && contains(one, other);
    if is_rerun {
        return one.category != Category::Check || other.category != Category::Test;
    }
    // With `-m "not slow"` in the config, `pytest` deselects the very tests of `pytest -m slow`.
    let may_leave_it_out = later.shown.is_filtered
        && (earlier.test_filters()).any(|filter| later.test_filters().all(|own| own != filter));
    if !later.is_evident || may_leave_it_out {
        return false;
    }
    if is_wider_run(one, other) || runs_the_same_tests(later, earlier) {
        return true;
    }
    // Where one side's selection is not known, it must at least not have run fewer tests.
    let total = |counts: Counts| {
        counts
            .passed
            .saturating_add(counts.failed)
            .saturating_add(counts.skipped)
    };
    let is_no_smaller = later
        .counts()
        .zip(earlier.counts())
        .is_none_or(|(one, other)| total(one) >= total(other));
    let is_alike = |runner: &Invocation, task: &Invocation| {
        is_no_smaller
            && runner.category == task.category
            && runner.directory == task.directory
            && task.directory != Directory::Unknown
    };
    let is_whole = |task: &Invocation| {
        let folder = task
            .selection
            .tool
            .split_once('/')
            .map(|(folder, _)| folder);
        !task.stands_alone && folder.is_none_or(|folder| SCRIPT_FOLDERS.contains(&folder))
    };
    // A task may have failed in another of its steps.
    let failed_in = |runner: &Invocation| {
        runner
            .format
            .is_some_and(|format| earlier.shown.failed == [format])
    };
    match (later.runner(), earlier.runner()) {
        (Some(one), Some(runner)) => {
            is_wider_run(&one, &runner) && (!other.is_task || failed_in(&runner))
        }
        (None, Some(runner)) => {
            is_alike(&runner, one)
                && one.scope == Scope::Full
                && is_whole(one)
                && runner
                    .format
                    .is_some_and(|format| later.shown.passed.contains(&format))
                && (!other.is_task || failed_in(&runner))
                && Selection::default().contains(&runner.selection, &runner.directory)
        }
        (Some(runner), None) => {
            is_alike(&runner, other)
                && (is_whole(other) || !earlier.is_named)
                && failed_in(&runner)
                && runner
                    .selection
                    .contains(&Selection::default(), &runner.directory)
        }
        (None, None) => false,
    }
}

/// Whether a run such as `pytest tests/` takes in a bare one: its folder is a usual name for all
/// tests, and it ran just as many. A run in which no test passed may have failed before it counted them.
fn runs_the_same_tests(later: &Run, earlier: &Run) -> bool {
    let has_same_counts = (later.counts().zip(earlier.counts())).is_some_and(|(is, was)| {
        let ran = |counts: Counts| (counts.passed.saturating_add(counts.failed), counts.skipped);
        was.passed > 0 && ran(is) == ran(was)
    });
    has_same_counts && later.check.selection.names_all_tests() && {
        let mut bare = (*later.check).clone();
        bare.selection.targets.clear();
        earlier.check.selection.targets.is_empty() && is_wider_run(&bare, &earlier.check)
    }
}

fn is_wider_run(one: &Invocation, other: &Invocation) -> bool {
    let is_same_tool = one.category == other.category && one.selection.tool == other.selection.tool;
    (is_same_tool || checks::includes(one.runner, other.runner) == Some(Extent::Run))
        && contains(one, other)
}

fn contains(one: &Invocation, other: &Invocation) -> bool {
    let (Directory::Known(here), Directory::Known(there)) = (&one.directory, &other.directory)
    else {
        return false;
    };
    let (here, there) = (Path::new(here), Path::new(there));
    // A package that is picked by its name is the same from anywhere in its workspace, and is taken
    // to lie in a folder of that name.
    let package = one
        .selection
        .package()
        .filter(|_| one.is_task && (here.starts_with(there) || there.starts_with(here)));
    match package {
        Some((option, name)) if other.selection.package().is_none() && there.ends_with(name) => {
            let mut selection = other.selection.clone();
            selection.narrowed.push(option.to_owned());
            one.selection.contains(&selection, &one.directory)
        }
        _ => {
            (package.is_some() || here == there)
                && one.selection.contains(&other.selection, &one.directory)
        }
    }
}
