//! The steps of calls: what each does to which file, and when.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use crate::action::Action;
use crate::checks::Directory;
use crate::digest::Digest;
use crate::path_kind::Target;
use crate::tree::Span;

/// When a step or a check began, by the order in which the fold was told of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub period: Period,
    /// Counts the fold's observations, so that no two calls share a moment.
    pub tick: u64,
    /// The step's place within its call.
    pub order: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Period {
    /// Before the plugin was loaded. Such events are told one session after another, so only their
    /// times, kept from running backwards within a session, can order two sessions.
    Past(i64),
    Present,
}

/// The tick of an observation, with its time by the clock that samples use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    pub tick: u64,
    pub ms: i64,
}

/// What one part of a call does to one path. `rm a b` is two steps that share a moment.
#[derive(Clone, Debug)]
pub struct Step {
    pub began: Moment,
    pub action: Action,
    /// The file, folder or pattern that the step names, or else the directory in which it runs.
    pub path: Directory,
    pub target: Target,
    /// The step is in a loop or runs beside others, so its order says nothing of its time.
    pub is_unordered: bool,
    /// The step ran a script, which is known to have exited 0.
    pub has_succeeded: bool,
    /// The path of the file that the step copies or moves.
    pub source: Option<Box<str>>,
    /// Later commands of the turn undo the step, as far as their words tell.
    pub is_taken_back: bool,
}

impl Step {
    /// A step that names no file, and runs in this directory.
    pub fn new(began: Moment, action: Action, path: Directory) -> Self {
        Self {
            began,
            action,
            path,
            target: Target::Other,
            is_unordered: false,
            has_succeeded: false,
            source: None,
            is_taken_back: false,
        }
    }

    /// The session's name for the file, if that is code.
    pub fn name(&self) -> &str {
        match &self.target {
            Target::Code(name) => name,
            _ => "",
        }
    }

    pub fn is_edit(&self) -> bool {
        self.action.is_edit() && self.target.is_code()
    }

    /// False for a step that changes only prose, a setting, a log or a temporary file.
    pub(super) fn bears_on_code(&self) -> bool {
        !(self.action.names_files() && matches!(self.target, Target::Prose | Target::Other))
    }

    /// How many edits or other changes these steps make. Steps that share a moment make one.
    pub fn count<'a>(steps: impl Iterator<Item = &'a Self>) -> u64 {
        BTreeSet::from_iter(steps.map(|step| step.began)).len() as u64
    }
}

/// A call that may check or change files, as it is known from its start on.
#[derive(Debug)]
pub struct TimedCall {
    pub session_id_hash: Digest,
    pub began: Time,
    pub ended: OnceLock<Time>,
    /// The directory of the call's session.
    pub directory: Directory,
    pub(super) steps: Vec<Step>,
    /// The orders of the writes that the call's result rules out.
    pub skipped: OnceLock<Vec<usize>>,
}

impl TimedCall {
    /// The steps that may have happened, and that may check or change code.
    pub(super) fn steps(&self) -> impl Iterator<Item = &Step> + Clone {
        self.all_steps().filter(|step| step.bears_on_code())
    }

    /// The call's [`Self::steps`], and those that change prose or settings.
    pub(super) fn all_steps(&self) -> impl Iterator<Item = &Step> + Clone {
        let skipped = self.skipped.get().map_or(&[][..], Vec::as_slice);
        (self.steps.iter())
            .filter(|step| !(step.action.names_files() && skipped.contains(&step.began.order)))
    }

    pub(super) fn has(&self, action: Action) -> bool {
        self.steps().any(|step| step.action == action)
    }

    /// Whether the call ran at some time within `span`.
    pub(super) fn ran_in(&self, span: Span) -> bool {
        self.began.ms <= span.to && self.ended.get().is_none_or(|end| end.ms >= span.from)
    }

    /// The paths whose work trees the call may check or change.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let paths = self.steps.iter().map(|step| &step.path);
        paths.chain([&self.directory]).filter_map(Directory::known)
    }
}
