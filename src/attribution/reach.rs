//! Which calls and steps may have changed a file of a work tree.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use gix::glob::wildmatch;

use super::activity::{CallLog, Effect, Step, Time, TimedCall};
use crate::fold::edits;
use crate::tree::{self, Change, Difference, Folder, Span, TreePath, Trees, Window};

/// How closely a step names a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    None,
    /// It runs a program, which may do anything.
    Anything,
    /// It changes files in a folder above, or at a path that is not known.
    Folder,
    File,
}

/// What some steps name.
#[derive(Default)]
pub struct Targets {
    /// How often each path is named.
    named: HashMap<TreePath, usize>,
    deleted: HashSet<TreePath>,
    patterns: Vec<TreePath>,
    /// Their reach to a file that they do not name.
    least: Reach,
}

impl Targets {
    pub fn reach(&self, path: &[u8]) -> Reach {
        let ends = [0].into_iter().chain(memchr::memchr_iter(b'/', path));
        let mut folders = ends.map(|end| &path[..end]);
        if self.named.is_empty() {
            self.least
        } else if self.times_named(path) > 0 || folders.clone().any(|it| self.deleted.contains(it))
        {
            Reach::File
        } else if folders.any(|folder| self.named.contains_key(folder)) {
            Reach::Folder
        } else {
            self.least
        }
    }

    pub fn times_named(&self, path: &[u8]) -> usize {
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let matches = |pattern: &&TreePath| wildmatch(pattern[..].into(), path.into(), mode);
        self.named.get(path).unwrap_or(&0) + self.patterns.iter().filter(matches).count()
    }
}

/// Some calls, each with what it names.
#[derive(Default)]
pub struct Calls<'a>(Vec<(&'a TimedCall, Targets)>);

impl<'a> Calls<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &'a TimedCall> {
        self.0.iter().map(|(call, _)| *call)
    }

    /// The widest reach of those that `counts` picks.
    pub fn reach(&self, path: &[u8], counts: impl Fn(&TimedCall) -> bool) -> Reach {
        let picked = self.0.iter().filter(|(call, _)| counts(call));
        let reaches = picked.map(|(_, targets)| targets.reach(path));
        reaches.max().unwrap_or_default()
    }

    /// Takes out those that `belongs` picks.
    pub fn split_off(&mut self, belongs: impl Fn(&TimedCall) -> bool) -> Self {
        Self(self.0.extract_if(.., |(call, _)| belongs(call)).collect())
    }
}

/// One work tree, and the calls that may have changed it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub root: &'a Path,
    pub trees: &'a Trees,
    pub log: &'a CallLog,
}

impl<'a> Scene<'a> {
    pub fn targets<'s>(&self, steps: impl IntoIterator<Item = &'s Step>) -> Targets {
        let mut targets = Targets::default();
        for step in steps {
            let place = step.named().and_then(|named| self.trees.places.get(named));
            let path = place.map(|place| place.real.strip_prefix(self.root).map(tree::path_of));
            let least = match (step.effect, path) {
                (Effect::Checks, _) => Reach::None,
                (Effect::Runs, _) => Reach::Anything,
                (_, None) => Reach::Folder,
                (_, Some(Err(_))) => Reach::None,
                (effect, Some(Ok(path))) => {
                    let has = |bytes: &[u8]| path.iter().any(|byte| bytes.contains(byte));
                    targets.patterns.extend(has(b"*?[").then(|| path.clone()));
                    if effect == Effect::Deletes && !path.is_empty() {
                        targets.deleted.insert(path.clone());
                    }
                    let least = if has(b"${") {
                        Reach::Folder
                    } else {
                        Reach::None
                    };
                    *targets.named.entry(path).or_default() += 1;
                    least
                }
            };
            targets.least = targets.least.max(least);
        }
        targets
    }

    /// The calls that ran within `span` and had to do with this work tree.
    pub fn calls_in(&self, span: Span) -> Calls<'a> {
        let is_here = |path: &str| {
            let place = self.trees.places.get(path);
            place.is_none_or(|it| it.real.starts_with(self.root) || self.root.starts_with(&it.real))
        };
        let calls = self.log.calls.iter().map(|call| &**call);
        let calls = calls.filter(|call| call.ran_in(span) && call.paths().any(is_here));
        Calls(
            calls
                .map(|call| (call, self.targets(call.steps())))
                .collect(),
        )
    }

    /// The code at `time`. A change so close to it that the clock cannot tell came after it only if
    /// a later call names the file.
    pub fn code_at(&self, window: &Window<'_>, time: Time) -> Arc<Folder> {
        let span = Span {
            from: time.ms,
            ..window.span()
        };
        let later = (self.calls_in(span)).split_off(|call| call.began.tick > time.tick);
        let taken_back = window.changes().into_iter().filter_map(|(path, changes)| {
            let is_later = |change: &&Change| {
                change.at.from > time.ms
                    || later.reach(&path, |call| call.began.ms <= change.at.to) >= Reach::Folder
            };
            let old = changes.iter().find(is_later)?.old;
            Some((path, old))
        });
        window.after().with(&Vec::from_iter(taken_back))
    }
}

/// Tells a turn's own changes from those of checkouts and other sessions.
pub struct Authors<'a> {
    pub own: Calls<'a>,
    foreign: Calls<'a>,
    checkouts: Vec<&'a TimedCall>,
    written: Targets,
}

impl<'a> Authors<'a> {
    pub fn new(scene: Scene<'a>, span: Span, is_own: impl Fn(&TimedCall) -> bool) -> Self {
        let mut foreign = scene.calls_in(span);
        let own = foreign.split_off(is_own);
        let steps = own.iter().flat_map(TimedCall::steps);
        Self {
            written: scene.targets(steps.filter(|step| step.effect != Effect::ChecksOut)),
            checkouts: own.iter().filter(|it| it.has(Effect::ChecksOut)).collect(),
            own,
            foreign,
        }
    }

    /// It is if one of the turn's calls names the file, and otherwise unless it is a product, or came
    /// with a checkout or more likely with another session's call.
    pub fn is_edit(&self, Difference { path, new, at, .. }: &Difference) -> bool {
        // The time of a deletion is only the latest that is possible.
        let at = Span {
            from: new.map_or(i64::MIN, |_| at.from),
            ..*at
        };
        let reach = |calls: &Calls<'_>| calls.reach(path, |call| call.ran_in(at));
        self.written.reach(path) == Reach::File
            || !(new.is_some_and(|it| !it.is_tracked) && edits::lies_in_product(path)
                || self.checkouts.iter().any(|call| call.ran_in(at))
                || reach(&self.own) < reach(&self.foreign))
    }
}
