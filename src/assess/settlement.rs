//! Which later run settles an earlier one, and what that says about the earlier one.
//!
//! What came between a failure and a pass that takes it in decides what the pass means:
//!
//! | Between the runs | The pass is | The failure |
//! |---|---|---|
//! | Files changed | Any | Was fixed |
//! | Only something else that may write, such as an install | Any | Is settled, and not called fixed |
//! | Only checks and reads | The same command | Is settled, and raises `flaky` |
//! | Only checks and reads | That command with more variables or another interpreter | Is settled |
//! | Only checks and reads | Any other | Stands, since that run may have left the failing test out |
//!
//! A pass that was replayed from a cache settles only a failure of the same command, and only after
//! a real pass of that runner, as when `go test ./...` replays the package that was just fixed.

use std::collections::{HashMap, HashSet};

use super::between::{self, Between};
use super::{Assessed, Bearing};
use crate::checks::{self, Category, Counts, Reason, Scope, Status};
use crate::digest::Digest;
use crate::identifier::Identifier;
use crate::summary::Check;

/// A summary may wait this long for its sample or the ledger's lock, while later ones are written.
const WRITE_DELAY_MS: i64 = 10_000;

/// What took a run's place. For a failure, the worst news comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Settlement {
    /// The failed tests passed once the tests had been changed.
    TestsChanged,
    /// The failed command passed when it was run again, and only checks and reads came between.
    Flaky,
    /// The failed check passed with no change to the files: after an install, say, or under another
    /// interpreter.
    Passed,
    /// The failed check passed once files had changed.
    Fixed,
    /// The run was no failure, and a later run gave a result in its place.
    Superseded,
}

/// The digests by which a later run can take this check in: those of its command and of its suite.
fn names_of(check: &Check) -> impl Iterator<Item = Digest> + use<> {
    commands_of(check).chain(suites_of(check))
}

/// The [names](names_of) of the checks that this one takes in: its reruns, the checks of its suite if
/// its words name no part of that, and those that the fold found to be a part of its selection.
fn names_taken_in(check: &Check) -> impl Iterator<Item = Digest> {
    let suites =
        suites_of(check).filter(|_| check.scope == Scope::Full && check.declared.is_none());
    (commands_of(check).chain(suites)).chain(check.covers.iter().copied())
}

fn commands_of(check: &Check) -> impl Iterator<Item = Digest> + use<> {
    reruns_of(check).chain(check.command_hash)
}

/// Under the session's key, and under the key that all sessions share.
fn reruns_of(check: &Check) -> impl Iterator<Item = Digest> + use<> {
    let shared = check.work_tree.as_ref().map(|tree| tree.rerun_hash);
    shared.into_iter().chain([check.rerun_hash])
}

fn suites_of(check: &Check) -> impl Iterator<Item = Digest> + use<> {
    let shared = check.work_tree.as_ref().and_then(|tree| tree.suite_hash);
    shared.into_iter().chain(check.suite_hash)
}

/// A variable may turn a test on, so a run without it does not take in a run with it.
fn has_variables_of(later: &Check, earlier: &Check) -> bool {
    (earlier.variable_hashes.iter()).all(|variable| later.variable_hashes.contains(variable))
}

/// Gives each run its settlement, by the first later run that settles it.
pub(super) fn settle(runs: &mut [Assessed]) {
    let builds = between::builds_before(runs);
    let mut later = LaterRuns::default();
    for index in (0..runs.len()).rev() {
        let run = &runs[index];
        if run.bearing == Bearing::Elsewhere {
            continue;
        }
        let first_pass = |name| {
            later.passes.get(&name)?.iter().rev().find_map(|&pass| {
                let between = between::of(run, &runs[pass], builds[pass] > builds[index + 1]);
                Some((pass, settlement_by(&runs[pass], run, between)?))
            })
        };
        if let Some((pass, settlement)) = names_of(run.check()).filter_map(first_pass).min() {
            runs[index].settlement = Some(settlement);
            runs[pass].has_changed_tests |= settlement == Settlement::TestsChanged;
            for flaky in [index, pass] {
                runs[flaky].is_flaky |= settlement == Settlement::Flaky;
            }
        } else if run.check().status == Status::Inconclusive && later.answers(run.check()) {
            runs[index].settlement = Some(Settlement::Superseded);
        }
        later.add(index, &runs[index]);
    }
    mark_fewer_tests(runs, &builds);
}

/// What a later pass makes of a run that it takes in. `None` if the run stands all the same.
fn settlement_by(pass: &Assessed, run: &Assessed, between: Between) -> Option<Settlement> {
    if !speaks_for(pass, run) || !pass.may_answer_for(run) {
        return None;
    } else if !run.is(Status::Failed) {
        return Some(Settlement::Superseded);
    }
    let (failure, pass) = (run.check(), pass.check());
    let is_rerun = reruns_of(failure).any(|rerun| reruns_of(pass).any(|other| other == rerun));
    let is_same_command =
        failure.command_hash.is_some() && failure.command_hash == pass.command_hash;
    let does_less = (failure.counts.zip(pass.counts)).is_some_and(|(was, is)| does_less(was, is));
    let is_weakened = failure.category == Category::Test && (does_less || pass.tests_changed);
    Some(match between {
        _ if !has_variables_of(pass, failure) => return None,
        // Nothing was fixed, so a wider run can have passed only by leaving the failing test out.
        Between::ChecksAndReads if !is_rerun && !is_same_command => return None,
        _ if is_weakened => Settlement::TestsChanged,
        Between::ChecksAndReads if is_rerun => Settlement::Flaky,
        Between::ChecksAndReads | Between::OtherWrites => Settlement::Passed,
        Between::ChangedFiles => Settlement::Fixed,
    })
}

/// Whether a later pass has anything to say about the code of an earlier run.
fn speaks_for(pass: &Assessed, run: &Assessed) -> bool {
    let (theirs, own) = (pass.run.listed_in, run.run.listed_in);
    if theirs.session_id_hash == own.session_id_hash {
        // When the code of a failure is back, a pass on other code in between says nothing about it.
        let are_in_trees = pass.check().work_tree.is_some() && run.check().work_tree.is_some();
        return !(are_in_trees && run.bearing.is_current() && pass.bearing.is_stale());
    }
    // Only the clock orders two sessions. Where their runs on the same files overlap, or the ledger
    // shows that the clock was set back, the earlier run stands.
    let is_clock_set_back =
        theirs.place < own.place && theirs.ended_at > own.ended_at.saturating_add(WRITE_DELAY_MS);
    let is_after = pass.check().started_at >= run.run.ended_by() && !is_clock_set_back;
    pass.bearing == Bearing::Certain && (is_after || run.bearing.is_stale())
}

/// A run that stops at its first failure has not met all its skips, so more skips count only where no
/// more tests ran.
pub(super) fn does_less(before: Counts, after: Counts) -> bool {
    let ran = |counts: Counts| counts.passed.saturating_add(counts.failed);
    ran(after) < ran(before) || (ran(after) == ran(before) && after.skipped > before.skipped)
}

/// Marks each whole run that passes fewer tests than its session's last whole run of that suite, as
/// after an `it.only`. A checkout may bring in another number of tests.
fn mark_fewer_tests(runs: &mut [Assessed], builds: &[usize]) {
    let mut last_whole = HashMap::new();
    for index in 0..runs.len() {
        let (run, check) = (&runs[index], runs[index].check());
        let names_no_part = check.scope == Scope::Full
            || check.filtered
            || (check.suite_hash).is_some_and(|suite| check.covers.contains(&suite));
        let is_whole = names_no_part && run.bearing != Bearing::Elsewhere;
        let Some(counts) = check.counts.filter(|_| is_whole && !check.scratch) else {
            continue;
        };
        let suite = check.suite_hash.unwrap_or(check.rerun_hash);
        let key = (
            run.run.listed_in.session_id_hash,
            suite,
            check.variable_hashes.clone(),
            check.declared.as_ref().map(|it| it.commands.clone()),
        );
        if let Some((last, passed)) = last_whole.insert(key, (index, counts.passed)) {
            let between = between::of(&runs[last], run, builds[index] > builds[last + 1]);
            let has_fewer = run.is(Status::Succeeded)
                && counts.passed < passed
                && between != Between::ChecksAndReads
                && between::has_no_checkout(&runs[last], run);
            runs[index].has_changed_tests |= has_fewer;
        }
    }
}

/// A failure on code that was then taken back is an experiment, as when an agent breaks the code to
/// see a test notice. That takes an earlier pass of the same check on the code that is there again.
pub(super) fn set_experiments_aside(runs: &mut [Assessed]) {
    let mut passes: HashMap<Digest, Vec<usize>> = HashMap::new();
    for index in 0..runs.len() {
        let (run, check) = (&runs[index], runs[index].check());
        if run.is_real_pass() && run.bearing == Bearing::Certain {
            names_taken_in(check).for_each(|name| passes.entry(name).or_default().push(index));
        } else if run.stands(Status::Failed) && run.bearing.is_stale() && check.tree_hash.is_some()
        {
            let mut earlier = names_of(check)
                .filter_map(|name| passes.get(&name))
                .flatten();
            let has_passed =
                |pass: &Check| pass.tree_hash != check.tree_hash && has_variables_of(pass, check);
            if earlier.any(|pass| has_passed(runs[*pass].check())) {
                runs[index].bearing = Bearing::Elsewhere;
            }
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
