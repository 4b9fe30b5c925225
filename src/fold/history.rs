//! What a session remembers from turn to turn, to tell what a later check says about an earlier one.

use std::collections::BTreeSet;
use std::sync::Weak;

use strum::VariantArray;

use super::coverage::{Run, covers};
use super::files::Files;
use super::findings::{Attempt, Findings, LastChanges, Viewpoint};
use crate::action::Action;
use crate::attribution::work_trees::{Followed, WorkTrees};
use crate::attribution::{Moment, Step};
use crate::checks::{Category, Counts, Reason, Status};
use crate::digest::{Digest, Digester};
use crate::path_kind::{PathKind, Role};
use crate::tree::Folder;
use crate::turn::{Check, WorkTree, flags};

/// The most open results that are remembered. Older ones are settled only by a rerun or a full run.
pub const MAX_OPEN: usize = 64;

#[derive(Clone, Default)]
pub struct History {
    files: Files,
    /// The results that no pass has settled, oldest first.
    open: Vec<Open>,
    /// A job or subagent that began before these may be reported in a later turn.
    last: LastChanges,
    /// From the first turn on that had a work tree.
    sampled: Option<Box<Sampled>>,
    /// The checks that the session's summaries have listed while some subagent ran on.
    listed: BTreeSet<Moment>,
    /// When a linter last passed.
    last_lint: Option<Moment>,
    /// The categories of which nothing has really run since the last change.
    unrun: Vec<Category>,
}

#[derive(Clone, Default)]
struct Sampled {
    followed: Vec<Followed>,
    /// Of the changes that no sample shows.
    last_unsampled: LastChanges,
}

#[derive(Clone)]
struct Open {
    run: Run,
    began: Moment,
    has_failed: bool,
    /// The code that it ran on, for as long as a sample has it.
    code: Weak<Folder>,
    /// Since then, tests that were there before have changed, and anything else has.
    tests_changed: bool,
    code_changed: bool,
    snapshots_changed: bool,
}

/// A turn's work, as its session sees it.
#[derive(Default)]
pub struct Work {
    pub checks: Vec<Check>,
    pub tree_hash: Option<Digest>,
    pub work_trees: Vec<WorkTree>,
    /// The edits of which only the commands tell.
    pub unsampled_edits: u64,
}

impl History {
    /// Of the turn's file events, only changes are left.
    pub fn work(
        &mut self,
        findings: &mut Findings,
        session_id_hash: Digest,
        digester: Digester,
        mut trees: Option<WorkTrees<'_>>,
    ) -> Work {
        findings.sort();
        let scratch = (self.files).sift(&mut findings.steps, &mut findings.attempts);
        if let Some(trees) = &mut trees {
            let sampled = self.sampled.get_or_insert_with(|| {
                Box::new(Sampled {
                    followed: Vec::new(),
                    last_unsampled: self.last,
                })
            });
            findings.locate(trees, scratch, &mut sampled.followed);
        }
        self.follow(findings, trees.as_ref());
        let mut unused = Sampled::default();
        let sampled = self.sampled.as_deref_mut().unwrap_or(&mut unused);
        let is_unsampled = |step: &&Step| !trees.as_ref().is_some_and(|trees| trees.covers(step));
        let unsampled = Vec::from_iter(findings.steps.iter().filter(is_unsampled));
        (unsampled.iter()).for_each(|step| sampled.last_unsampled.note(step));
        let has_changes =
            !unsampled.is_empty() || trees.as_ref().is_some_and(WorkTrees::has_changes);
        let unsampled_edits =
            findings.earlier_edits + Step::count(unsampled.into_iter().filter(|it| it.is_edit()));
        let mut checks = findings.checks(&Viewpoint {
            session_id_hash,
            digester,
            last: self.last,
            last_unsampled: sampled.last_unsampled,
        });
        if has_changes {
            self.unrun = Category::VARIANTS.to_vec();
        }
        flags::mark_replays(&mut checks, |category| self.unrun.contains(&category));
        flags::mark_detours(&mut checks);
        self.unrun.retain(|category| {
            !checks
                .iter()
                .any(|check| check.category == *category && flags::is_fresh_run(check))
        });
        let located = findings.attempts.iter().map(|it| it.located.as_deref());
        let located = Vec::from_iter(
            located
                .zip(&checks)
                .filter_map(|(it, check)| Some((it?, check))),
        );
        let records = trees.map(|it| it.into_records(&located, &mut sampled.followed));
        let (tree_hash, work_trees) = records.unwrap_or_default();
        Work {
            checks,
            tree_hash,
            work_trees,
            unsampled_edits,
        }
    }

    pub fn followed(&self) -> &[Followed] {
        self.sampled.as_ref().map_or(&[], |it| &it.followed)
    }

    /// A subagent's checks are heard of when its turn ends, which may be after later ones were listed.
    pub fn place(
        &mut self,
        checks: &mut [Check],
        attempts: &[Attempt],
        has_subagents_running: bool,
    ) {
        let moments = attempts.iter().map(|attempt| attempt.source.began);
        for (check, began) in checks.iter_mut().zip(moments.clone()) {
            if check.session_id_hash.is_some() {
                let later = self.listed.range(began..).filter(|it| **it != began);
                check.overtaken_by = Some(later.count());
            }
        }
        if has_subagents_running {
            self.listed.extend(moments);
        } else {
            self.listed.clear();
        }
    }

    /// Notes on each attempt what it settles.
    fn follow(&mut self, findings: &mut Findings, trees: Option<&WorkTrees<'_>>) {
        let Findings {
            attempts,
            steps: events,
            ..
        } = findings;
        let mut pending = std::mem::take(events).into_iter().peekable();
        attempts.retain_mut(|attempt| {
            while let Some(event) = pending.next_if(|event| event.began < attempt.source.began) {
                events.extend(self.change(event));
            }
            !attempt.is_elsewhere() && self.settle(attempt, trees) || attempt.run.is_evident
        });
        events.extend(pending.filter_map(|event| self.change(event)));
        self.open.shrink_to_fit();
    }

    /// Gives the event back if it is a change. A formatter that reports none is taken to find
    /// nothing to do in code that has just passed a linter.
    fn change(&mut self, event: Step) -> Option<Step> {
        if event.action == Action::Formats && self.last_lint > self.last.edit.max(self.last.other) {
            return None;
        }
        self.last.note(&event);
        let is_before = |open: &&mut Open| open.has_failed && open.began < event.began;
        for open in self.open.iter_mut().filter(is_before) {
            match event.action {
                Action::Formats => {}
                _ if !event.is_edit() => open.code_changed = true,
                _ => open.note_change(event.name(), self.files.is_own(event.name(), open.began)),
            }
        }
        Some(event)
    }

    /// Says whether the attempt settles anything.
    fn settle(&mut self, attempt: &mut Attempt, trees: Option<&WorkTrees<'_>>) -> bool {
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
        let mut settled: Vec<Open> = self.open.extract_if(.., is_settled).collect();
        for open in &mut settled {
            if let Some((trees, pass)) = trees.zip(attempt.located.as_deref())
                && let Some(changed) = trees.between(&open.code, pass, self.followed())
            {
                (open.tests_changed, open.code_changed) = (false, false);
                for (path, is_own) in changed {
                    open.note_change(&path, is_own || self.files.is_own(&path, open.began));
                }
            }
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
                code: (attempt.located.as_ref().filter(|it| it.tree.is_some()))
                    .map_or_else(Weak::new, |it| it.code.clone()),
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
    /// `is_own` says that the session had a hand in the file before.
    fn note_change(&mut self, path: &str, is_own: bool) {
        match PathKind::of(path).role() {
            Role::Test if is_own => {}
            Role::Test | Role::TestConfig => self.tests_changed = true,
            // A manifest also names dependencies, for want of which no test fails by itself.
            Role::Manifest if self.run.counts().is_some_and(|counts| counts.passed > 0) => {
                self.tests_changed = true
            }
            Role::Tasks if self.run.check.is_task => self.tests_changed = true,
            _ => self.code_changed = true,
        }
    }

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
