//! The checks and edits that wait for a turn's end, in a form that can pass from session to session.

use std::sync::Arc;

use super::coverage::Run;
use super::files::{Action, FileEvent};
use super::{CheckText, Detail, EditText};
use crate::attribution::activity::TimedCall;
use crate::attribution::work_trees::Located;
use crate::checks::Verdict;
use crate::digest::{Digest, Digester};
use crate::identifier::Identifier;
use crate::turn::{Check, MAX_CHECKS, Origin, flags};

/// When something began, by the order in which the fold was told of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub period: Period,
    /// Counts the fold's events, so that no two calls share a moment.
    pub tick: u64,
    /// The place in a command line.
    pub order: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Period {
    /// Before the plugin was loaded. Such events are told one session after another, so only their
    /// times, kept from running backwards within a session, can order two sessions.
    Past(i64),
    Present,
}

/// The call that made a check or an edit.
#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    pub session_id_hash: Digest,
    pub seq: u64,
    /// With `seq` it names the call. It orders nothing.
    pub time: i64,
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
pub struct Attempt {
    pub source: CallSite,
    pub run: Run,
    pub invocation_hash: Digest,
    pub verdict: Verdict,
    /// Only where work trees are read.
    pub call: Option<Arc<TimedCall>>,
    /// These are known once the turn has ended.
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
    pub last: LastChanges,
    /// Of the changes that no sample shows.
    pub last_unsampled: LastChanges,
}

#[derive(Clone, Copy, Default)]
pub struct LastChanges {
    pub edit: Option<Moment>,
    pub other: Option<Moment>,
}

impl LastChanges {
    pub fn note(&mut self, event: &FileEvent) {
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
        Check {
            category: self.run.check.category.into(),
            runner: Identifier::new(self.run.check.runner),
            invocation_hash: self.invocation_hash,
            scope: self.run.check.scope.into(),
            status: self.verdict.status.into(),
            basis: self.verdict.basis.map(Into::into),
            reason: self.verdict.reason.map(Into::into),
            counts: self.run.counts(),
            tree_hash: located.and_then(|it| it.tree_hash),
            work_tree: located.and_then(|it| it.tree.clone()).map(Box::new),
            elsewhere: self.is_elsewhere(),
            stale,
            follows_edits: stale && follows_edits,
            scratch: self.is_scratch,
            tests_changed: self.tests_changed,
            origin: match subagent {
                Some(_) => Origin::Subagent,
                None if source.is_nested => Origin::Nested,
                None => Origin::Own,
            }
            .into(),
            call_seq: source.seq,
            session_id_hash: subagent,
            started_at: source.time,
            overtaken_by: None,
            rerun_hash: Some(keyed(self.run.rerun)),
            suite_hash: self.run.suite.map(keyed),
            covers: self.covers.iter().copied().map(keyed).collect(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub attempts: Vec<Attempt>,
    pub omitted: u64,
    pub events: Vec<FileEvent>,
    /// The calls that may have changed files, where work trees are read.
    pub calls: Vec<Arc<TimedCall>>,
    /// There were calls to tools of which it is not known what they change.
    pub has_other_tools: bool,
    /// Edits that are counted and no longer among the events.
    pub earlier_edits: u64,
    /// Observations were lost.
    pub is_incomplete: bool,
    /// Subagents whose work will never be known in full.
    pub open_subagents: u64,
}

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.attempts.is_empty()
            && self.events.is_empty()
            && self.calls.is_empty()
            && !self.is_incomplete
            && self.open_subagents == 0
    }

    pub fn add_event(
        &mut self,
        source: CallSite,
        action: Action,
        paths: Vec<String>,
        names: Vec<String>,
    ) {
        if !paths.is_empty() {
            self.events.push(FileEvent {
                began: source.began,
                action,
                paths,
                names,
            });
        }
    }

    pub fn edits(&self) -> u64 {
        self.earlier_edits + self.events.iter().filter(|event| event.is_edit()).count() as u64
    }

    pub fn merge(&mut self, later: Self) {
        self.attempts.extend(later.attempts);
        self.omitted += later.omitted;
        self.events.extend(later.events);
        self.calls.extend(later.calls);
        self.has_other_tools |= later.has_other_tools;
        self.earlier_edits += later.earlier_edits;
        self.is_incomplete |= later.is_incomplete;
        self.open_subagents += later.open_subagents;
    }

    /// Bounds what an idle parent keeps of its subagents' work.
    pub fn limit(&mut self, session_id_hash: Digest) {
        if self.attempts.len() > 2 * MAX_CHECKS {
            self.sort();
            self.attempts.retain(|attempt| attempt.run.is_evident);
            let mut checks = self.checks(&Viewpoint {
                session_id_hash,
                digester: Digester::Plain,
                last: LastChanges::default(),
                last_unsampled: LastChanges::default(),
            });
            self.cap(&mut checks);
        }
        if self.calls.len() > 2 * MAX_CHECKS {
            // The first says since when there are changes.
            self.calls.drain(1..MAX_CHECKS);
        }
        if self.events.len() > 2 * MAX_CHECKS {
            self.sort();
            // The last of the older edits stays, as a change to the code.
            let older: Vec<FileEvent> = self
                .events
                .drain(..self.events.len() - MAX_CHECKS)
                .collect();
            let mut edits = older.into_iter().filter(FileEvent::is_edit);
            let last = edits.next_back().map(|last| FileEvent {
                action: Action::Edits,
                paths: vec![String::new()],
                ..last
            });
            self.earlier_edits += edits.count() as u64;
            self.events.extend(last);
        }
    }

    /// Puts everything in order, with the last word on each attempt.
    pub fn sort(&mut self) {
        let key = |attempt: &Attempt| (attempt.source.began, attempt.run.check.category);
        self.attempts.reverse();
        self.attempts.sort_by_key(key);
        self.attempts.dedup_by_key(|attempt| key(attempt));
        self.events.sort_by_key(|event| event.began);
    }

    pub fn checks(&self, view: &Viewpoint) -> Vec<Check> {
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
        let edit = |event: FileEvent| EditText {
            checks_before: (self.attempts).partition_point(|it| it.source.began < event.began),
            action: event.action,
            paths: (event.names.into_iter())
                .filter(|name| event.paths.iter().any(|path| name.ends_with(path)))
                .collect(),
        };
        let edits = self.events.into_iter().map(edit).collect();
        let texts = self.attempts.into_iter().map(|attempt| attempt.text);
        Detail {
            checks: texts.map(|text| *text.unwrap_or_default()).collect(),
            edits,
        }
    }
}
