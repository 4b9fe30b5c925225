//! The checks and edits that wait for a turn's end, in a form that can pass from session to session.

use super::{Check, CheckText, Detail, MAX_CHECKS, Origin, flags};
use crate::checks::{Category, Scope, Verdict};
use crate::digest::{Digest, Digester, Label};
use crate::identifier::Identifier;

/// When something began. The host's clock orders sessions among themselves, which gives one answer
/// live and from stored logs. Within a session it is kept from running backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    pub time: i64,
    /// Counts the fold's events, so that no two calls share a moment.
    pub tick: u64,
    /// The place in a command line.
    pub order: usize,
}

/// The call that made a check or an edit.
#[derive(Clone, Copy, Debug)]
pub(super) struct CallSite {
    pub session_id_hash: Digest,
    pub seq: u64,
    pub is_nested: bool,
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
pub(super) struct Attempt {
    pub source: CallSite,
    pub category: Category,
    pub runner: &'static str,
    pub scope: Scope,
    pub invocation_hash: Digest,
    /// Unkeyed, so that they match across sessions. They leave the fold only under a key.
    pub rerun: Digest,
    pub suite: Option<Digest>,
    pub verdict: Verdict,
    pub text: Option<Box<CheckText>>,
}

/// The session whose summary is being written.
pub(super) struct Viewpoint {
    pub session_id_hash: Digest,
    pub digester: Digester,
    pub last_edit: Option<Moment>,
}

impl Attempt {
    fn to_check(&self, view: &Viewpoint) -> Check {
        let source = &self.source;
        let subagent = Some(source.session_id_hash).filter(|hash| *hash != view.session_id_hash);
        let keyed = |identity: Digest| {
            view.digester
                .digest_canonical(Label::Invocation, &format!("\"{identity}\""))
        };
        Check {
            category: self.category.into(),
            runner: Identifier::new(self.runner),
            invocation_hash: self.invocation_hash,
            scope: self.scope.into(),
            status: self.verdict.status.into(),
            basis: self.verdict.basis.map(Into::into),
            reason: self.verdict.reason.map(Into::into),
            stale: view.last_edit > Some(source.began),
            origin: match subagent {
                Some(_) => Origin::Subagent,
                None if source.is_nested => Origin::Nested,
                None => Origin::Own,
            }
            .into(),
            call_seq: source.seq,
            session_id_hash: subagent,
            started_at: source.began.time,
            rerun_hash: Some(keyed(self.rerun)),
            suite_hash: self.suite.map(keyed),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    pub attempts: Vec<Attempt>,
    pub omitted: u64,
    pub edits: u64,
    pub last_edit: Option<Moment>,
    /// Observations were lost.
    pub is_incomplete: bool,
    /// Subagents whose work will never be known in full.
    pub open_subagents: u64,
}

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.attempts.is_empty()
            && self.edits == 0
            && !self.is_incomplete
            && self.open_subagents == 0
    }

    pub fn add_edit(&mut self, source: CallSite) {
        self.edits += 1;
        self.last_edit = self.last_edit.max(Some(source.began));
    }

    pub fn merge(&mut self, later: Self) {
        self.attempts.extend(later.attempts);
        self.omitted += later.omitted;
        self.edits += later.edits;
        self.last_edit = self.last_edit.max(later.last_edit);
        self.is_incomplete |= later.is_incomplete;
        self.open_subagents += later.open_subagents;
    }

    /// Bounds what an idle parent keeps of its subagents' work.
    pub fn limit(&mut self, session_id_hash: Digest) {
        if self.attempts.len() > 2 * MAX_CHECKS {
            let mut checks = self.checks(&Viewpoint {
                session_id_hash,
                digester: Digester::Plain,
                last_edit: None,
            });
            self.cap(&mut checks);
        }
    }

    /// Puts the attempts in order, with the last word on each, and gives them as checks.
    pub fn checks(&mut self, view: &Viewpoint) -> Vec<Check> {
        self.attempts.reverse();
        self.attempts.sort_by_key(|attempt| attempt.source.began);
        self.attempts.dedup_by_key(|attempt| attempt.source.began);
        self.attempts
            .iter()
            .map(|attempt| attempt.to_check(view))
            .collect()
    }

    /// Drops what goes over [`MAX_CHECKS`], here and from the list that [`Self::checks`] gave.
    pub fn cap(&mut self, checks: &mut Vec<Check>) {
        let listed = flags::listed(checks);
        flags::retain(checks, &listed);
        flags::retain(&mut self.attempts, &listed);
        self.omitted += (listed.len() - checks.len()) as u64;
    }

    pub fn into_detail(self) -> Detail {
        let texts = self.attempts.into_iter().map(|attempt| attempt.text);
        Detail {
            checks: texts.map(|text| *text.unwrap_or_default()).collect(),
        }
    }
}
