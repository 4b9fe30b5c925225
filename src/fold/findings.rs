//! The checks and edits that wait for a turn's end, in a form that can pass from session to session.

use std::sync::Arc;

use serde_json::json;

use super::coverage::Run;
use super::history::History;
use super::{CheckText, EditText};
use crate::action::Action;
use crate::assess;
use crate::attribution::work_trees::{CheckInCall, Located, WorkTrees};
use crate::attribution::{Moment, Step, TimedCall};
use crate::checks::{Basis, Reason, Scope, Status, Verdict};
use crate::digest::{Digest, Digester};
use crate::identifier::Identifier;
use crate::path_kind::{PathKind, Target, within};
use crate::summary::{Check, MAX_CHECKS, Origin, TurnSummary};

/// The most variables of one check that a summary tells apart.
const MAX_VARIABLES: usize = 4;

/// The call that made a check or an edit.
#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    pub session_id_hash: Digest,
    pub seq: u64,
    /// The time and `seq` together name the call. The time orders nothing.
    pub time: i64,
    /// Who made the call, as its own session sees it.
    pub origin: Origin,
    pub began: Moment,
}

impl CallSite {
    pub fn at(self, order: usize) -> Self {
        Self {
            began: Moment {
                order,
                ..self.began
            },
            ..self
        }
    }
}

/// A check before it belongs to a summary.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub source: CallSite,
    pub run: Run,
    /// The check's words, which only the turn keeps. A project file is held against them.
    pub words: Arc<[String]>,
    pub invocation_hash: Digest,
    pub verdict: Verdict,
    /// The work tree in which the check ran, as far as paths alone tell.
    pub root: Option<Box<str>>,
    /// Only where work trees are read.
    pub call: Option<Arc<TimedCall>>,
    /// This field and the next three are known once the turn has ended.
    pub located: Option<Box<Located>>,
    pub covers: Vec<Digest>,
    pub tests_changed: bool,
    pub is_scratch: bool,
    pub text: Option<Box<CheckText>>,
}

/// The session whose summary is being written.
pub struct Viewpoint {
    pub session_id_hash: Digest,
    pub digester: Digester,
    /// Under the key that all sessions share.
    pub shared_digester: Digester,
    pub last: LastChanges,
    /// Of the changes that no sample shows.
    pub last_unsampled: LastChanges,
    pub last_prose_edit: Option<Moment>,
}

#[derive(Clone, Copy, Default)]
pub struct LastChanges {
    pub edit: Option<Moment>,
    pub other: Option<Moment>,
}

impl LastChanges {
    pub fn note(&mut self, event: &Step) {
        let last = match event.is_edit() {
            true => &mut self.edit,
            false => &mut self.other,
        };
        *last = Some(event.began).max(*last);
    }
}

impl Attempt {
    pub fn is_elsewhere(&self) -> bool {
        self.located.as_ref().is_some_and(|it| it.is_elsewhere)
    }

    /// Whether the check's output, its script or its place shows that it ran only a part, whatever its words say.
    fn is_part(&self) -> bool {
        let in_tree = self.located.as_ref().filter(|it| it.tree.is_some());
        let lies_in_member = || {
            let (path, root) = (self.run.check.directory.known()?, self.root.as_deref()?);
            Some(PathKind::of(within(path, root)?).lies_in_workspace_member())
        };
        self.run.shown.is_part || in_tree.map(|it| it.is_part).or_else(lies_in_member) == Some(true)
    }

    pub fn in_call(&self) -> Option<CheckInCall<'_>> {
        Some(CheckInCall {
            call: self.call.as_deref()?,
            invocation: &self.run.check,
            words: &self.words,
            shown: &self.run.shown,
            is_evident: self.run.is_evident,
            may_vouch: !self.is_scratch
                && !matches!(self.verdict.status, Status::NotRun | Status::Unresolved)
                && self.verdict.reason != Some(Reason::Cached),
            rerun: self.run.rerun,
            suite: self.run.suite,
        })
    }

    /// One digest for each variable, or past [`MAX_VARIABLES`] one for all. Each is of the directory
    /// too, so that a plain digest does not give a short value away.
    fn variable_hashes(&self, digester: &Digester) -> Vec<Digest> {
        let (directory, variables) = (self.run.check.directory.known(), &self.run.check.variables);
        let size = if variables.len() > MAX_VARIABLES {
            variables.len()
        } else {
            1
        };
        let digest = |some| digester.conceal(Digest::sha256(json!([directory, some]).to_string()));
        variables.chunks(size).map(digest).collect()
    }

    fn to_check(&self, view: &Viewpoint) -> Check {
        let source = &self.source;
        let subagent = Some(source.session_id_hash).filter(|hash| *hash != view.session_id_hash);
        let keyed = |identity| view.digester.conceal(identity);
        let located = self.located.as_deref();
        let last = match located.is_some_and(|it| it.tree.is_some()) {
            true => view.last_unsampled,
            false => view.last,
        };
        let follows_edits = last.edit < Some(source.began)
            && !self.is_scratch
            && located.is_none_or(|it| it.follows_edits);
        let stale = !follows_edits
            || last.other > Some(source.began)
            || located.is_some_and(|it| it.is_stale);
        let declared = located.and_then(|it| it.declared.clone());
        let project_error_line = located.and_then(|it| it.project_error_line);
        let scope = match &declared {
            Some(declared) if !declared.commands.is_empty() => Scope::Full,
            None if project_error_line.is_none() && !self.is_part() => self.run.check.scope,
            _ => Scope::Targeted,
        };
        // A run takes in what its words do, whether or not it turns out to be the whole suite.
        let suite = (self.run.suite)
            .filter(|_| self.run.takes_in_suite() && (scope != Scope::Full || declared.is_some()));
        Check {
            category: self.run.check.category.into(),
            runner: Identifier::new(self.run.check.runner),
            language: self.run.language().map(Into::into),
            invocation_hash: self.invocation_hash,
            scope: scope.into(),
            filtered: self.run.check.scope == Scope::Full && self.run.shown.is_filtered,
            declared,
            project_error_line,
            status: self.verdict.status.into(),
            basis: self.verdict.basis.map(Into::into),
            reason: self.verdict.reason.map(Into::into),
            counts: self.run.counts(),
            tree_hash: located.and_then(|it| it.tree_hash),
            files_hash: located.and_then(|it| it.files_hash),
            work_tree: located.and_then(|it| it.tree.clone()).map(Box::new),
            elsewhere: self.is_elsewhere(),
            stale,
            follows_edits: stale && follows_edits,
            prose_changed: !stale && view.last_prose_edit > Some(source.began),
            restored: false,
            scratch: self.is_scratch,
            tests_changed: self.tests_changed,
            flaky: false,
            settled: false,
            writes_before: None,
            origin: subagent.map_or(source.origin, |_| Origin::Subagent).into(),
            call_seq: source.seq,
            session_id_hash: subagent,
            started_at: source.time,
            finished_at: self
                .call
                .as_ref()
                .and_then(|call| Some(call.ended.get()?.ms)),
            overtaken_by: None,
            rerun_hash: keyed(self.run.rerun),
            suite_hash: self.run.suite.map(keyed),
            command_hash: self
                .run
                .command
                .map(|command| view.shared_digester.conceal(command)),
            variable_hashes: self.variable_hashes(&view.shared_digester),
            covers: self
                .covers
                .iter()
                .copied()
                .chain(suite)
                .map(keyed)
                .collect(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub attempts: Vec<Attempt>,
    pub omitted: u64,
    /// All that may have been done to files, with and without samples. Checks are not among them.
    pub steps: Vec<Step>,
    /// The calls that may have changed files, where work trees are read.
    pub calls: Vec<Arc<TimedCall>>,
    /// Edits that are counted and no longer among the steps.
    pub earlier_edits: u64,
    /// Observations were lost.
    pub is_incomplete: bool,
    /// Subagents whose work will never be known in full.
    pub open_subagents: u64,
}

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.attempts.is_empty()
            && self.steps.is_empty()
            && self.calls.is_empty()
            && !self.is_incomplete
            && self.open_subagents == 0
    }

    pub fn edits(&self) -> u64 {
        self.earlier_edits + Step::count(self.steps.iter().filter(|step| step.is_edit()))
    }

    /// Notes on each attempt which code it ran on.
    pub fn locate(&mut self, trees: &mut WorkTrees<'_>, scratch: Vec<Box<str>>) {
        let checks = Vec::from_iter(self.attempts.iter().map(Attempt::in_call));
        let located = trees.judge(&checks, scratch);
        for (attempt, located) in self.attempts.iter_mut().zip(located) {
            match located
                .as_ref()
                .filter(|_| attempt.verdict.status == Status::Succeeded)
            {
                Some(it) if it.has_no_sources => attempt.verdict = Verdict::NO_TESTS,
                Some(it) if it.may_fail_unseen && attempt.verdict.basis == Some(Basis::Output) => {
                    attempt.verdict = Verdict::inconclusive(Reason::Masked);
                }
                _ => {}
            }
            attempt.located = located;
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.attempts.extend(later.attempts);
        self.omitted += later.omitted;
        self.steps.extend(later.steps);
        self.calls.extend(later.calls);
        self.earlier_edits += later.earlier_edits;
        self.is_incomplete |= later.is_incomplete;
        self.open_subagents += later.open_subagents;
    }

    /// Bounds what an idle parent keeps of its subagents' work.
    pub fn limit(&mut self) {
        if self.attempts.len() > 2 * MAX_CHECKS {
            self.sort();
            self.attempts.retain(|attempt| attempt.run.is_evident);
            let mut summary = TurnSummary::default();
            summary.checks = self.checks(&History::default().viewpoint(&summary, None));
            self.cap(&mut summary);
        }
        if self.calls.len() > 2 * MAX_CHECKS {
            // The first says since when there are changes.
            self.calls.drain(1..MAX_CHECKS);
        }
        if self.steps.len() > 2 * MAX_CHECKS {
            self.sort();
            let edits = self.edits();
            let older = self.steps.len() - MAX_CHECKS;
            // The last of the older edits stays, as a change to the code.
            let last = self.steps.drain(..older).rfind(Step::is_edit);
            let last = last.map(|last| Step {
                action: Action::Edits,
                target: Target::Code(String::new()),
                ..last
            });
            self.steps.extend(last);
            self.earlier_edits += edits - self.edits();
        }
    }

    /// Puts everything in order, with the last word on each attempt.
    pub fn sort(&mut self) {
        let key = |attempt: &Attempt| (attempt.source.began, attempt.run.check.category);
        self.attempts.reverse();
        self.attempts.sort_by_key(key);
        self.attempts.dedup_by_key(|attempt| key(attempt));
        self.steps.sort_by_key(|step| step.began);
    }

    pub fn checks(&self, view: &Viewpoint) -> Vec<Check> {
        self.attempts
            .iter()
            .map(|attempt| attempt.to_check(view))
            .collect()
    }

    /// Drops what goes over [`MAX_CHECKS`], here and from a summary with the list of [`Self::checks`].
    pub fn cap(&mut self, summary: &mut TurnSummary) {
        let listed = assess::most_needed(summary, MAX_CHECKS);
        let (mut of_checks, mut of_attempts) = (listed.iter(), listed.iter());
        summary.checks.retain(|_| of_checks.next() == Some(&true));
        self.attempts.retain(|_| of_attempts.next() == Some(&true));
        self.omitted += (listed.len() - summary.checks.len()) as u64;
        summary.omitted_checks = self.omitted;
    }

    pub fn into_texts(self) -> (Vec<CheckText>, Vec<EditText>) {
        let edit = |steps: &[Step]| EditText {
            checks_before: (self.attempts).partition_point(|it| it.source.began < steps[0].began),
            action: steps[0].action,
            paths: (steps.iter().filter(|step| step.action != Action::Unknown))
                .map(|step| step.path.known().unwrap_or(step.name()).to_owned())
                .collect(),
        };
        let changes = self.steps.chunk_by(|one, next| one.began == next.began);
        let edits = changes.map(edit).collect();
        let texts = self.attempts.into_iter().map(|attempt| attempt.text);
        (texts.map(|text| *text.unwrap_or_default()).collect(), edits)
    }
}
