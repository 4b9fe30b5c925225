//! Files that git ignores. No sample has them, so only the commands tell of their changes.

use super::{CheckInCall, Followed, WorkTrees};
use crate::attribution::Step;
use crate::path_kind::PathKind;
use crate::tree::{self, Folder, View};

/// The most ignored source files that are remembered of a session in one work tree.
const MAX_IGNORED_SOURCES: usize = 8;

/// A source file that a session wrote and git ignores. No commit has it, and a check may need it.
#[derive(Clone)]
pub(super) struct IgnoredSource {
    /// The path as the session named it.
    pub named: Box<str>,
    /// The tick of the call that first wrote the file, and the step's order in that call.
    written: (u64, usize),
}

impl Followed {
    /// How many ignored source files the session had written before this check.
    pub(super) fn ignored_sources_before(&self, check: &CheckInCall<'_>) -> u64 {
        let own = (check.call.began.tick, check.invocation.order);
        let is_earlier = |it: &&IgnoredSource| it.written <= own;
        self.ignored_sources.iter().filter(is_earlier).count() as u64
    }
}

impl WorkTrees<'_> {
    /// Whether something is on the disk at this path, or on the way to it, that no sample has.
    pub(super) fn is_ignored(&self, named: &str) -> bool {
        let Some((root, path)) = self.trees.locate(named) else {
            return false;
        };
        let missing = self.trees.places[named].missing_parts;
        let existing = (0..missing).fold(path, |path, _| tree::parent(path));
        let lacks = |files: &Folder| files.node_in(View::All, existing).is_none();
        let state = self.states.iter().find(|it| it.sampled.root == root);
        !existing.is_empty()
            && !self.trees.ignores(named)
            && state.is_some_and(|state| {
                let latest = self.trees.timelines[root].samples.back();
                lacks(&state.end) && latest.is_none_or(|sample| lacks(&sample.code))
            })
    }

    /// The known ignored source files of a work tree that are still ignored and there, and those that
    /// the turn wrote.
    pub(super) fn ignored_sources(&self, index: usize) -> Vec<IgnoredSource> {
        let followed = &self.states[index].followed;
        let is_there = |named: &str| {
            (self.trees.locate(named)).is_some_and(|(root, path)| {
                let folder = &path[..memchr::memchr(b'/', path).unwrap_or(0)];
                root == followed.root
                    && self.trees.places[named].missing_parts == 0
                    && PathKind::of(path).is_source()
                    && !PathKind::of(folder).is_named_as_scratch()
                    && self.is_ignored(named)
            })
        };
        let mut known = followed.ignored_sources.clone();
        known.retain(|it| is_there(&it.named));
        let steps = self.extent.calls.iter().flat_map(|call| call.steps());
        for step in steps.filter(|step| step.action.writes() && step.target.is_code()) {
            if let Some(named) = step.path.known()
                && known.len() < MAX_IGNORED_SOURCES
                && !known.iter().any(|it| *it.named == *named)
                && is_there(named)
            {
                known.push(IgnoredSource {
                    named: named.into(),
                    written: (step.began.tick, step.began.order),
                });
            }
        }
        known
    }

    /// Whether this step only changes a file that the project file says bears on no check.
    pub fn is_declared_harmless(&self, step: &Step) -> bool {
        step.action.names_files()
            && step
                .path
                .known()
                .is_some_and(|named| self.trees.ignores(named))
    }

    /// Whether this step edits an ignored file, or anything in an ignored folder.
    pub(super) fn changes_ignored(&self, step: &Step) -> bool {
        (step.path.known()).is_some_and(|named| step.is_edit() && self.is_ignored(named))
    }
}
