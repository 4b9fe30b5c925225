//! What a session remembers from turn to turn, and how a turn's findings become its summary.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};

use super::files::Files;
use super::findings::{Attempt, Findings, LastChanges, Viewpoint};
use super::open_results::OpenResults;
use super::session::Options;
use super::taken_back;
use super::unchecked_edits::{run_scripts, unchecked_edits};
use super::unchecked_trees::UncheckedTrees;
use super::writes::{self, WriteMoments};
use crate::action::Action;
use crate::assess::{self, Timeline};
use crate::attribution::work_trees::{Followed, TurnCheck, WorkTrees};
use crate::attribution::{Moment, Step};
use crate::checks::{Category, Reason, Status};
use crate::digest::{Digester, Secret};
use crate::path_kind::Target;
use crate::summary::TurnSummary;

#[derive(Clone, Default)]
pub struct History {
    /// The runs of earlier turns that may bear on later ones.
    pub timeline: Option<Box<Timeline>>,
    /// The paths whose work trees the last turn could not read. The next turn tries again.
    pub unread: Vec<String>,
    files: Files,
    unchecked: UncheckedTrees,
    open: OpenResults,
    /// A job or subagent that began before these changes may be reported in a later turn.
    last: LastChanges,
    /// The last of the changes that no sample shows.
    last_unsampled: LastChanges,
    pub followed: Vec<Followed>,
    /// When each check began that a summary has listed while some subagent went on working.
    listed: BTreeSet<Moment>,
    /// When the last linter began that passed.
    last_lint: Option<Moment>,
    last_prose_edit: Option<Moment>,
}

impl History {
    /// Fills in the checks, changes and flags of `summary`. Of the turn's steps, `findings` is
    /// left with the changes alone.
    pub fn complete(
        &mut self,
        summary: &mut TurnSummary,
        findings: &mut Findings,
        options: &Options,
        mut trees: Option<WorkTrees<'_>>,
        has_subagents_running: bool,
    ) {
        findings.sort();
        if let Some(trees) = &trees {
            findings
                .steps
                .retain(|step| !trees.is_declared_harmless(step));
        }
        let is_prose_edit = |step: &&Step| step.target == Target::Prose && step.action.is_edit();
        let prose_edits = || findings.steps.iter().filter(is_prose_edit);
        summary.prose_edits = Step::count(prose_edits());
        self.last_prose_edit =
            (prose_edits().map(|step| step.began).max()).max(self.last_prose_edit);
        let last_of_earlier_turns = self.last.edit.max(self.last.other);
        let on_other_code = match trees {
            None => taken_back::mark(&mut findings.steps),
            Some(_) => Vec::new(),
        };
        let is_on_other_code = |began: &Moment| on_other_code.iter().any(|it| it.contains(began));
        let scripts = run_scripts(&findings.steps);
        let other_writes = writes::other_writes(findings);
        let scratch = (self.files).sift(&mut findings.steps, &mut findings.attempts);
        if let Some(trees) = &mut trees {
            findings.locate(trees, scratch);
            (summary.tree_hash, summary.work_trees) = trees.records();
        }
        self.follow(findings, trees.as_ref());
        let writes = WriteMoments::of(findings, other_writes);
        let is_unsampled = |step: &&Step| !trees.as_ref().is_some_and(|trees| trees.covers(step));
        let mut unsampled = Vec::from_iter(findings.steps.iter().filter(is_unsampled));
        (unsampled.iter()).for_each(|step| self.last_unsampled.note(step));
        unsampled.retain(|step| step.is_edit());
        summary.edits = findings.edits();
        summary.other_changes = writes.other_changes.len() as u64;
        summary.other_writes = writes.other_writes.len() as u64;
        if trees.is_some() {
            summary.outside_edits = findings.earlier_edits + Step::count(unsampled.iter().copied());
            self.unchecked = UncheckedTrees::default();
        } else {
            summary.unchecked_elsewhere_in = self.unchecked.follow(findings, summary.turn);
        }
        summary.checks = findings.checks(&self.viewpoint(summary, options.secret.as_ref()));
        // The steps of a subagent that works on are not known yet, nor their order with a late one's.
        let has_all_steps = summary.open_subagents == 0
            && self.listed.is_empty()
            && findings.earlier_edits == 0
            && !findings.is_incomplete;
        let last_kept = findings.steps.iter().rfind(|step| !step.is_taken_back);
        let last_kept = last_of_earlier_turns.max(last_kept.map(|step| step.began));
        for (check, attempt) in summary.checks.iter_mut().zip(&findings.attempts) {
            let began = attempt.source.began;
            // A subagent's checks are heard of when its turn ends, which may be after later ones were listed.
            let later = self.listed.range((Excluded(began), Unbounded));
            check.overtaken_by = check.session_id_hash.map(|_| later.count());
            check.writes_before = has_all_steps.then(|| writes.before(began));
            check.restored = check.stale
                && !(check.scratch || on_other_code.is_empty())
                && last_kept < Some(began)
                && !is_on_other_code(&began);
            check.stale &= !check.restored;
        }

        let timeline = self.timeline.get_or_insert_default();
        timeline.relate(summary);
        let checks = findings.attempts.iter().zip(&summary.checks);
        let checks = Vec::from_iter(checks.filter_map(|(attempt, check)| {
            Some(TurnCheck {
                in_call: attempt.in_call()?,
                located: attempt.located.as_deref(),
                check,
            })
        }));
        let unchecked_files =
            (trees.as_mut()).map(|trees| trees.follow_edits(&checks, &mut summary.work_trees));
        let has_edits =
            summary.edits > 0 || summary.work_trees.iter().any(|tree| tree.edited_files > 0);
        summary.unchecked_edits = has_edits.then(|| {
            let edits = unsampled.into_iter().filter(|step| !step.is_taken_back);
            let is_on_own_code = |(began, _): &(Moment, _)| !is_on_other_code(began);
            let starts = findings.attempts.iter().map(|attempt| attempt.source.began);
            let checks = &Vec::from_iter(starts.zip(&summary.checks).filter(is_on_own_code));
            unchecked_edits(unchecked_files.unwrap_or_default(), edits, checks, &scripts)
        });
        assess::add_flags(summary);
        findings.cap(summary);
        if findings.is_incomplete {
            assess::mark_incomplete(summary);
        }

        timeline.remember(summary);
        if let Some(trees) = trees {
            trees.remember(&mut self.followed);
        }
        if has_subagents_running {
            (self.listed).extend(findings.attempts.iter().map(|attempt| attempt.source.began));
        } else {
            self.listed.clear();
        }
    }

    /// Forgets all but which work trees have unchecked edits.
    pub fn restart(&mut self) {
        *self = Self {
            unchecked: std::mem::take(&mut self.unchecked),
            ..Self::default()
        };
    }

    /// Forgets the runs, which the ledger has too. Says whether the rest is still worth keeping.
    pub fn forget_runs(&mut self) -> bool {
        self.timeline = None;
        !(self.followed.is_empty()
            && self.unread.is_empty()
            && self.files.is_empty()
            && self.open.is_empty()
            && self.unchecked.is_empty())
    }

    pub fn viewpoint(&self, summary: &TurnSummary, secret: Option<&Secret>) -> Viewpoint {
        Viewpoint {
            session_id_hash: summary.session_id_hash,
            digester: Digester::for_session(secret, Some(&summary.session_id_hash)),
            shared_digester: Digester::for_trees(secret),
            last: self.last,
            last_unsampled: self.last_unsampled,
            last_prose_edit: self.last_prose_edit,
        }
    }

    /// Goes through the turn's changes and attempts in order. It drops each attempt that showed
    /// itself to be no check, unless that takes in an open result.
    fn follow(&mut self, findings: &mut Findings, trees: Option<&WorkTrees<'_>>) {
        let Findings {
            attempts, steps, ..
        } = findings;
        let mut pending = std::mem::take(steps).into_iter().peekable();
        attempts.retain_mut(|attempt| {
            while let Some(step) = pending.next_if(|step| step.began < attempt.source.began) {
                steps.extend(self.change(step));
            }
            !attempt.is_elsewhere() && self.relate(attempt, trees) || attempt.run.is_evident
        });
        steps.extend(pending.filter_map(|step| self.change(step)));
        self.open.shrink_to_fit();
    }

    /// Gives the step back if it is a change. A formatter that reports none is taken to find
    /// nothing to do in code that has just passed a linter.
    fn change(&mut self, step: Step) -> Option<Step> {
        if step.action == Action::Formats && self.last_lint > self.last.edit.max(self.last.other) {
            return None;
        }
        self.last.note(&step);
        self.open.note_change(&step, &self.files);
        Some(step)
    }

    fn relate(&mut self, attempt: &mut Attempt, trees: Option<&WorkTrees<'_>>) -> bool {
        if attempt.run.check.category == Category::Lint
            && attempt.verdict.status == Status::Succeeded
            && attempt.verdict.reason != Some(Reason::Cached)
        {
            self.last_lint = self.last_lint.max(Some(attempt.source.began));
        }
        self.open.relate(attempt, &self.files, |failure, pass| {
            trees?.between(failure, pass.located.as_deref()?)
        })
    }
}
