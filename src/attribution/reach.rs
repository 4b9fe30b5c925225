//! Which calls and steps may have changed a file of a work tree.

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use gix::glob::wildmatch;

use super::{Step, Time, TimedCall};
use crate::action::Action;
use crate::path_kind::PathKind;
use crate::tree::{self, Change, Difference, Folder, Span, TreePath, Trees, View, Window};

/// How closely a step names a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    None,
    /// The step runs a program, which may do anything.
    Anything,
    /// The step changes files in a folder above, or at a path that is not known.
    Folder,
    File,
}

/// What some steps name.
#[derive(Default)]
pub struct Targets {
    named: HashSet<TreePath>,
    deleted: HashSet<TreePath>,
    patterns: Vec<TreePath>,
    /// The reach of the steps to a file that none of them names.
    least: Reach,
}

impl Targets {
    pub fn reach(&self, path: &[u8]) -> Reach {
        let ends = [0].into_iter().chain(memchr::memchr_iter(b'/', path));
        let mut folders = ends.map(|end| &path[..end]);
        if self.named.is_empty() {
            self.least
        } else if self.names(path) || folders.clone().any(|it| self.deleted.contains(it)) {
            Reach::File
        } else if folders.any(|folder| self.named.contains(folder)) {
            Reach::Folder
        } else {
            self.least
        }
    }

    fn names(&self, path: &[u8]) -> bool {
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let matches = |pattern: &TreePath| wildmatch(pattern[..].into(), path.into(), mode);
        self.named.contains(path) || self.patterns.iter().any(matches)
    }
}

/// Some calls, each with what it names.
#[derive(Default)]
pub struct Calls<'a>(Vec<(&'a TimedCall, Targets)>);

impl<'a> Calls<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &'a TimedCall> {
        self.0.iter().map(|(call, _)| *call)
    }

    /// The widest reach of the calls that `counts` picks.
    pub fn reach(&self, path: &[u8], counts: impl Fn(&TimedCall) -> bool) -> Reach {
        let picked = self.0.iter().filter(|(call, _)| counts(call));
        let reaches = picked.map(|(_, targets)| targets.reach(path));
        reaches.max().unwrap_or_default()
    }

    /// Takes out the calls that `belongs` picks.
    pub fn split_off(&mut self, belongs: impl Fn(&TimedCall) -> bool) -> Self {
        Self(self.0.extract_if(.., |(call, _)| belongs(call)).collect())
    }
}

/// One work tree, and the calls that may have changed it.
#[derive(Clone, Copy)]
pub struct SampledTree<'a> {
    pub root: &'a Path,
    pub trees: &'a Trees,
    pub calls: &'a VecDeque<Arc<TimedCall>>,
}

impl<'a> SampledTree<'a> {
    pub fn targets<'s>(&self, steps: impl IntoIterator<Item = &'s Step>) -> Targets {
        let mut targets = Targets::default();
        for step in steps {
            let place = step
                .path
                .known()
                .and_then(|named| self.trees.places.get(named));
            let path = place.map(|place| place.real.strip_prefix(self.root).map(tree::path_of));
            let least = match (step.action, path) {
                (Action::Checks, _) => Reach::None,
                (Action::Runs, _) => Reach::Anything,
                (_, None) => Reach::Folder,
                (_, Some(Err(_))) => Reach::None,
                (action, Some(Ok(path))) => {
                    let has = |bytes: &[u8]| path.iter().any(|byte| bytes.contains(byte));
                    targets.patterns.extend(has(b"*?[").then(|| path.clone()));
                    if action == Action::Deletes && !path.is_empty() {
                        targets.deleted.insert(path.clone());
                    }
                    let least = if has(b"${") {
                        Reach::Folder
                    } else {
                        Reach::None
                    };
                    targets.named.insert(path);
                    least
                }
            };
            if step.bears_on_code() {
                targets.least = targets.least.max(least);
            }
        }
        targets
    }

    /// The calls that ran within `span` and had to do with this work tree.
    pub fn calls_in(&self, span: Span) -> Calls<'a> {
        let is_here = |path: &str| {
            let place = self.trees.places.get(path);
            place.is_none_or(|it| it.real.starts_with(self.root) || self.root.starts_with(&it.real))
        };
        let calls = self.calls.iter().map(|call| &**call);
        let calls = calls.filter(|call| call.ran_in(span) && call.paths().any(is_here));
        Calls(
            calls
                .map(|call| (call, self.targets(call.all_steps())))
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
        let taken_back = window
            .changes(View::All)
            .into_iter()
            .filter_map(|(path, changes)| {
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
    pub fn new(tree: SampledTree<'a>, span: Span, is_own: impl Fn(&TimedCall) -> bool) -> Self {
        let mut foreign = tree.calls_in(span);
        let own = foreign.split_off(is_own);
        let steps = own.iter().flat_map(TimedCall::steps);
        Self {
            written: tree.targets(steps.filter(|step| step.action != Action::ChecksOut)),
            checkouts: own.iter().filter(|it| it.has(Action::ChecksOut)).collect(),
            own,
            foreign,
        }
    }

    /// A difference is the turn's edit if one of its calls names the file. Otherwise it is one unless
    /// it is a new product, came with a checkout, or more likely came from another session's call.
    pub fn is_edit(&self, Difference { path, new, at, .. }: &Difference) -> bool {
        // The time of a deletion is only the latest that is possible.
        let at = Span {
            from: new.map_or(i64::MIN, |_| at.from),
            ..*at
        };
        let reach = |calls: &Calls<'_>| calls.reach(path, |call| call.ran_in(at));
        self.written.reach(path) == Reach::File
            || !(new.is_some_and(|it| !it.is_tracked) && PathKind::of(path).lies_in_product()
                || self.checkouts.iter().any(|call| call.ran_in(at))
                || reach(&self.own) < reach(&self.foreign))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_reaches_what_it_names_matches_or_deletes_most_closely() {
        let paths = |paths: &[&str]| Vec::from_iter(paths.iter().map(|it| it.as_bytes().to_vec()));
        let targets = Targets {
            named: paths(&["a.py", "src", "old"]).into_iter().collect(),
            deleted: paths(&["old"]).into_iter().collect(),
            patterns: paths(&["*.rs"]),
            least: Reach::None,
        };
        let reach = |path: &str| targets.reach(path.as_bytes());
        assert_eq!(["a.py", "b.rs", "old/c.py"].map(reach), [Reach::File; 3]);
        assert_eq!(reach("src/d.py"), Reach::Folder);
        assert_eq!(["srcs/d.py", "lib/b.rs"].map(reach), [Reach::None; 2]);
    }
}
