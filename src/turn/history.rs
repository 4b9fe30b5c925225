//! What a session remembers from turn to turn, to tell what a later check says about an earlier one.

use strum::VariantArray;

use super::coverage::{Run, covers};
use super::files::{Action, FileEvent, Files};
use super::findings::{Attempt, Findings, Moment, Viewpoint};
use super::roles::{self, Role};
use super::{Check, flags};
use crate::checks::{Category, Counts, Reason, Status};
use crate::digest::{Digest, Digester};

/// The most open results that are remembered. Older ones are settled only by a rerun or a full run.
pub const MAX_OPEN: usize = 64;

#[derive(Default)]
pub(super) struct History {
    files: Files,
    /// The results that no pass has settled, oldest first.
    open: Vec<Open>,
    /// A job or subagent that began before these may be reported in a later turn.
    last_edit: Option<Moment>,
    last_other_change: Option<Moment>,
    /// When a linter last passed.
    last_lint: Option<Moment>,
    /// The categories of which nothing has really run since the last change.
    unrun: Vec<Category>,
}

struct Open {
    run: Run,
    began: Moment,
    has_failed: bool,
    /// Since then, tests that were there before have changed, and anything else has.
    tests_changed: bool,
    code_changed: bool,
    snapshots_changed: bool,
}

impl History {
    /// The checks of a turn, as its session sees them. Of the file events, only changes are left.
    pub fn checks(
        &mut self,
        findings: &mut Findings,
        session_id_hash: Digest,
        digester: Digester,
    ) -> Vec<Check> {
        findings.sort();
        self.follow(findings);
        let (last_edit, last_other_change) = (self.last_edit, self.last_other_change);
        let mut checks = findings.checks(&Viewpoint {
            session_id_hash,
            digester,
            last_edit,
            last_other_change,
        });
        if !findings.events.is_empty() {
            self.unrun = Category::VARIANTS.to_vec();
        }
        flags::mark_replays(&mut checks, |category| self.unrun.contains(&category));
        self.unrun.retain(|category| {
            !checks
                .iter()
                .any(|check| check.category == *category && flags::is_fresh_run(check))
        });
        checks
    }

    /// Notes on each attempt what it settles.
    fn follow(&mut self, findings: &mut Findings) {
        let Findings {
            attempts, events, ..
        } = findings;
        self.files.sift(events, attempts);
        let mut pending = std::mem::take(events).into_iter().peekable();
        attempts.retain_mut(|attempt| {
            while let Some(event) = pending.next_if(|event| event.began < attempt.source.began) {
                events.extend(self.change(event));
            }
            self.settle(attempt) || attempt.run.is_evident
        });
        events.extend(pending.filter_map(|event| self.change(event)));
        self.open.shrink_to_fit();
    }

    /// Gives the event back if it is a change. A formatter that reports none is taken to find
    /// nothing to do in code that has just passed a linter.
    fn change(&mut self, event: FileEvent) -> Option<FileEvent> {
        if event.action == Action::Formats
            && self.last_lint > self.last_edit.max(self.last_other_change)
        {
            return None;
        }
        let last = if event.is_edit() {
            &mut self.last_edit
        } else {
            &mut self.last_other_change
        };
        *last = Some(event.began).max(*last);
        for open in self
            .open
            .iter_mut()
            .filter(|open| open.has_failed && open.began < event.began)
        {
            for path in &event.paths {
                match roles::role(path) {
                    _ if event.action == Action::Formats => {}
                    _ if !event.is_edit() => open.code_changed = true,
                    Role::Test if self.files.is_own(path, open.began) => {}
                    Role::Test | Role::TestConfig => open.tests_changed = true,
                    // A manifest also names dependencies, for want of which no test fails by itself.
                    Role::Manifest if open.run.counts().is_some_and(|counts| counts.passed > 0) => {
                        open.tests_changed = true
                    }
                    Role::Tasks if open.run.check.is_task => open.tests_changed = true,
                    _ => open.code_changed = true,
                }
            }
        }
        Some(event)
    }

    /// Says whether the attempt settles anything.
    fn settle(&mut self, attempt: &mut Attempt) -> bool {
        let (status, began) = (attempt.verdict.status, attempt.source.began);
        let is_real_pass =
            status == Status::Succeeded && attempt.verdict.reason != Some(Reason::Cached);
        if is_real_pass && attempt.run.check.category == Category::Lint {
            self.last_lint = self.last_lint.max(Some(began));
        }
        // A job is reported again when it ends.
        self.open
            .retain(|open| open.began != began || open.run.rerun != attempt.run.rerun);
        for open in self.open.iter_mut().filter(|open| open.began < began) {
            open.snapshots_changed |= attempt.run.shown.rewrote_snapshots;
        }
        let is_settled = |open: &mut Open| {
            (is_real_pass
                || (!open.has_failed && matches!(status, Status::Succeeded | Status::Failed)))
                && open.began < began
                && (attempt.run.repeats(&open.run) || covers(&attempt.run, &open.run))
        };
        let settled: Vec<Open> = self.open.extract_if(.., is_settled).collect();
        for open in &settled {
            if !attempt.run.repeats(&open.run) && !attempt.covers.contains(&open.run.rerun) {
                attempt.covers.push(open.run.rerun);
            }
            attempt.tests_changed |= open.has_failed
                && open.run.check.category == Category::Test
                && open.is_weakened_in(&attempt.run);
        }
        let has_failed = status == Status::Failed;
        if has_failed || matches!(status, Status::Inconclusive | Status::Unresolved) {
            let open = Open {
                run: attempt.run.clone(),
                began,
                has_failed,
                tests_changed: false,
                code_changed: false,
                snapshots_changed: false,
            };
            self.remember(open);
        }
        !settled.is_empty()
    }

    /// Of the runs of one command, the first and the last are kept.
    fn remember(&mut self, new: Open) {
        let is_alike =
            |open: &Open| (open.run.rerun, open.has_failed) == (new.run.rerun, new.has_failed);
        if self.open.iter().filter(|open| is_alike(open)).count() > usize::from(new.has_failed) {
            let last = self.open.iter().rposition(is_alike);
            last.map(|index| self.open.remove(index));
        } else if self.open.len() == MAX_OPEN {
            self.open.remove(0);
        }
        self.open.push(new);
    }
}

impl Open {
    /// A run that stops at its first failure has not met all its skips, so more skips count only
    /// where no more tests ran.
    fn is_weakened_in(&self, pass: &Run) -> bool {
        let ran = |counts: Counts| counts.passed.saturating_add(counts.failed);
        let does_less = self
            .run
            .counts()
            .zip(pass.counts())
            .is_some_and(|(before, after)| {
                ran(after) < ran(before)
                    || (ran(after) == ran(before) && after.skipped > before.skipped)
            });
        does_less || self.snapshots_changed || (self.tests_changed && !self.code_changed)
    }
}
