//! The failures and doubts of a session that no pass has taken in yet.
//!
//! A ledger holds no command and no path, so two facts must be noted while those are at hand: which
//! open results a run's selection takes in, and whether only tests changed since a failure. `assess/`
//! decides what they settle.

use std::sync::Weak;

use super::coverage::{Run, covers};
use super::files::Files;
use super::findings::Attempt;
use crate::action::Action;
use crate::attribution::{Moment, Step};
use crate::checks::{Category, Reason, Status};
use crate::path_kind::{PathKind, Role};
use crate::tree::Folder;

/// The most open results that are remembered. Older ones are settled only by a rerun or a full run.
const MAX_OPEN: usize = 64;

/// Oldest first.
#[derive(Clone, Default)]
pub(super) struct OpenResults(Vec<OpenResult>);

#[derive(Clone)]
struct OpenResult {
    run: Run,
    began: Moment,
    has_failed: bool,
    /// The code that the check ran on, for as long as a sample holds that code.
    code: Weak<Folder>,
    changed_since: ChangedSince,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct ChangedSince {
    /// Tests that were there before the session touched them, or their config.
    tests: bool,
    snapshots: bool,
    anything_else: bool,
}

/// Each file that differs between the code of a failure and that of a pass, and whether the session
/// had changed the file before the failure.
pub(super) type Differences = Vec<(String, bool)>;

impl OpenResults {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn note_change(&mut self, step: &Step, files: &Files) {
        let is_before = |open: &&mut OpenResult| open.has_failed && open.began < step.began;
        for open in self.0.iter_mut().filter(is_before) {
            match step.action {
                Action::Formats => {}
                _ if !step.is_edit() => open.changed_since.anything_else = true,
                _ => open.note_edit(step.name(), files.is_own(step.name(), open.began)),
            }
        }
    }

    /// Notes on `attempt` what it takes in, and says whether that is anything. `differences` compares
    /// the code of a failure with the attempt's, where samples have both.
    pub fn relate(
        &mut self,
        attempt: &mut Attempt,
        files: &Files,
        differences: impl Fn(&Weak<Folder>, &Attempt) -> Option<Differences>,
    ) -> bool {
        let (status, began) = (attempt.verdict.status, attempt.source.began);
        // A job is reported again when it ends.
        (self.0).retain(|open| open.began != began || open.run.rerun != attempt.run.rerun);
        for open in self.0.iter_mut().filter(|open| open.began < began) {
            open.changed_since.snapshots |= attempt.run.shown.rewrote_snapshots;
        }
        let has_result = matches!(status, Status::Succeeded | Status::Failed);
        let is_real_pass =
            status == Status::Succeeded && attempt.verdict.reason != Some(Reason::Cached);
        let has_variables_of = |open: &OpenResult| {
            (open.run.check.variables.iter())
                .all(|variable| attempt.run.check.variables.contains(variable))
        };
        let is_taken_in = |open: &mut OpenResult| {
            (is_real_pass || !open.has_failed && has_result)
                && open.began < began
                && has_variables_of(open)
                && (attempt.run.repeats(&open.run) || covers(&attempt.run, &open.run))
        };
        let mut taken_in = Vec::from_iter(self.0.extract_if(.., is_taken_in));
        for open in &mut taken_in {
            if let Some(differences) = differences(&open.code, attempt) {
                (open.changed_since.tests, open.changed_since.anything_else) = (false, false);
                for (path, is_own) in differences {
                    open.note_edit(&path, is_own || files.is_own(&path, open.began));
                }
            }
            if !attempt.run.repeats(&open.run) && !attempt.covers.contains(&open.run.rerun) {
                attempt.covers.push(open.run.rerun);
            }
            let changed = open.changed_since;
            attempt.tests_changed |= open.has_failed
                && open.run.check.category == Category::Test
                && (changed.snapshots || changed.tests && !changed.anything_else);
        }
        let has_taken_in = !taken_in.is_empty();
        // A failure that only a wider run followed, with no change, may take a later pass to settle it.
        let may_stand = |open: &OpenResult| {
            open.has_failed
                && open.changed_since == ChangedSince::default()
                && open.run.command != attempt.run.command
        };
        self.0.splice(..0, taken_in.into_iter().filter(may_stand));
        if !matches!(status, Status::Succeeded | Status::NotRun) {
            let located = attempt.located.as_ref().filter(|it| it.tree.is_some());
            self.add(OpenResult {
                run: attempt.run.clone(),
                began,
                has_failed: status == Status::Failed,
                code: located.map_or_else(Weak::new, |located| located.code.clone()),
                changed_since: ChangedSince::default(),
            });
        }
        has_taken_in
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    /// Of the failures of one command the first and the last are kept, and of its doubts the last.
    fn add(&mut self, new: OpenResult) {
        let is_alike = |open: &OpenResult| {
            (open.run.rerun, open.has_failed) == (new.run.rerun, new.has_failed)
        };
        if self.0.iter().filter(|open| is_alike(open)).count() > usize::from(new.has_failed) {
            let last = self.0.iter().rposition(is_alike);
            last.map(|index| self.0.remove(index));
        } else if self.0.len() == MAX_OPEN {
            self.0.remove(0);
        }
        self.0.push(new);
    }
}

impl OpenResult {
    /// `is_own` says that the session had a hand in the file before this result.
    fn note_edit(&mut self, path: &str, is_own: bool) {
        let has_passed_some = self.run.counts().is_some_and(|counts| counts.passed > 0);
        let changed = &mut self.changed_since;
        match PathKind::of(path).role() {
            Role::Test if is_own => {}
            Role::Test | Role::TestConfig => changed.tests = true,
            // A manifest also names dependencies, for want of which no test fails by itself.
            Role::Manifest if has_passed_some => changed.tests = true,
            Role::Tasks if self.run.check.is_task => changed.tests = true,
            _ => changed.anything_else = true,
        }
    }
}
