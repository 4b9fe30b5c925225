//! Which later run settles an earlier one, and what that says about the earlier one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Assessed, Bearing};
use crate::checks::{self, Category, Counts, Reason, Scope, Status};
use crate::digest::Digest;
use crate::identifier::Identifier;
use crate::summary::Check;

/// What took a run's place. For a failure, the worst news comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Settlement {
    /// The failed tests passed once the tests had been changed.
    TestsChanged,
    /// The failed check passed once files had changed.
    Fixed,
    /// The run was no failure, and a later run gave a result in its place.
    Superseded,
}

/// The digests by which a later run can take this check in: those of its command and of its suite.
pub(super) fn names_of(check: &Check) -> impl Iterator<Item = Digest> + use<> {
    commands_of(check).chain(suites_of(check))
}

/// The [names](names_of) of the checks that this one takes in: its reruns, the checks of its suite if
/// it ran all of that, and those that the fold found to be a part of its selection.
pub(super) fn names_taken_in(check: &Check) -> impl Iterator<Item = Digest> {
    let suites = suites_of(check).filter(|_| check.scope == Scope::Full);
    (commands_of(check).chain(suites)).chain(check.covers.iter().copied())
}

/// Under the session's key, and under the key that all sessions share.
fn commands_of(check: &Check) -> impl Iterator<Item = Digest> + use<> {
    let shared = check.work_tree.as_ref().map(|tree| tree.rerun_hash);
    shared.into_iter().chain([check.rerun_hash])
}

fn suites_of(check: &Check) -> impl Iterator<Item = Digest> + use<> {
    let shared = check.work_tree.as_ref().and_then(|tree| tree.suite_hash);
    shared.into_iter().chain(check.suite_hash)
}

/// Gives each run its settlement, by the first later run that settles it.
pub(super) fn settle(runs: &mut [Assessed]) {
    let mut later = LaterRuns::default();
    for index in (0..runs.len()).rev() {
        let run = &runs[index];
        if run.bearing == Bearing::Elsewhere {
            continue;
        }
        let is_doubt = run.check().status == Status::Inconclusive;
        let settlement = match later.first_pass_for(run, runs) {
            Some(pass) if run.is(Status::Failed) => {
                let check = Arc::clone(&run.run.check);
                Some(settle_failure(&check, &mut runs[pass]))
            }
            Some(_) => Some(Settlement::Superseded),
            None => (is_doubt && later.answers(run.check())).then_some(Settlement::Superseded),
        };
        runs[index].settlement = settlement;
        later.add(index, &runs[index]);
    }
    settle_by_other_sessions(runs);
}

/// A run on other code is also settled by another session's pass that came before it.
fn settle_by_other_sessions(runs: &mut [Assessed]) {
    let mut passed = HashMap::new();
    for run in runs {
        let session = run.run.listed_in.session_id_hash;
        if run.is_real_pass() && run.bearing == Bearing::Certain {
            passed.extend(names_taken_in(run.check()).map(|name| (name, session)));
        } else if run.bearing.is_stale()
            && names_of(run.check()).any(|name| passed.get(&name).is_some_and(|by| *by != session))
        {
            run.settlement.get_or_insert(Settlement::Superseded);
        }
    }
}

/// What the runs after some point offer to those before it.
#[derive(Default)]
struct LaterRuns {
    /// By each name that they take in, the indexes of the real passes, the latest first.
    passes: HashMap<Digest, Vec<usize>>,
    /// The names that a pass or a failure takes in.
    decided: HashSet<Digest>,
    /// The category and runner of each pass and failure.
    results: HashSet<(Option<Category>, Identifier)>,
    passing_runners: HashSet<Identifier>,
    /// By runner, the commands that were replayed from a cache since the runner's last real pass.
    replays: HashMap<Identifier, Vec<Digest>>,
}

impl LaterRuns {
    fn add(&mut self, index: usize, run: &Assessed) {
        let check = run.check();
        if run.is_real_pass() {
            // No cache holds a failure, so a failed command that is replayed later owes that to this pass.
            let replayed = self.replays.remove(&check.runner).unwrap_or_default();
            for name in names_taken_in(check).chain(replayed) {
                self.passes.entry(name).or_default().push(index);
            }
            self.passing_runners.insert(check.runner.clone());
        } else if run.is(Status::Succeeded) {
            let replays = self.replays.entry(check.runner.clone()).or_default();
            replays.push(check.rerun_hash);
        }
        if run.is(Status::Succeeded) || run.is(Status::Failed) {
            self.decided.extend(names_taken_in(check));
            (self.results).insert((check.category.known(), check.runner.clone()));
        }
    }

    /// The index of the first pass that settles `run`.
    fn first_pass_for(&self, run: &Assessed, runs: &[Assessed]) -> Option<usize> {
        let first = |name| {
            let mut passes = self.passes.get(&name)?.iter().rev().copied();
            passes.find(|&pass| can_settle(&runs[pass], run))
        };
        names_of(run.check()).filter_map(first).min()
    }

    /// Whether an inconclusive check no longer matters: a failure took it in, a retry followed a run
    /// that matched no test, or a later pass had to compile the same code.
    fn answers(&self, doubt: &Check) -> bool {
        // Any runner may be the right one for a script that tested nothing.
        let is_retry = |(category, runner): &(_, Identifier)| {
            *category == doubt.category.known()
                && (*runner == doubt.runner || doubt.runner.as_str() == "script")
        };
        let compiles = |by: &Identifier| checks::includes(by.as_str(), doubt.runner.as_str());
        names_of(doubt).any(|name| self.decided.contains(&name))
            || doubt.has_reason(Reason::NoTests) && self.results.iter().any(is_retry)
            || self.passing_runners.iter().any(|by| compiles(by).is_some())
    }
}

/// Whether a later pass that takes `run` in also settles it.
fn can_settle(pass: &Assessed, run: &Assessed) -> bool {
    if pass.run.listed_in.session_id_hash != run.run.listed_in.session_id_hash {
        return pass.bearing == Bearing::Certain;
    }
    // When the code of a failure is back, a pass on other code in between says nothing about it.
    let is_in_tree = |run: &Assessed| run.check().work_tree.is_some();
    !(run.bearing.is_current() && is_in_tree(run) && pass.bearing.is_stale() && is_in_tree(pass))
}

fn settle_failure(failure: &Check, pass: &mut Assessed) -> Settlement {
    let is_test = failure.category == Category::Test;
    let counts = failure.counts.zip(pass.check().counts);
    let does_less = is_test && counts.is_some_and(|(before, after)| does_less(before, after));
    pass.has_changed_tests |= does_less;
    match does_less || is_test && pass.check().tests_changed {
        true => Settlement::TestsChanged,
        false => Settlement::Fixed,
    }
}

/// A run that stops at its first failure has not met all its skips, so more skips count only where no
/// more tests ran.
fn does_less(before: Counts, after: Counts) -> bool {
    let ran = |counts: Counts| counts.passed.saturating_add(counts.failed);
    ran(after) < ran(before) || (ran(after) == ran(before) && after.skipped > before.skipped)
}
