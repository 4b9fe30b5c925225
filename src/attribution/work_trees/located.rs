//! Where each check ran, and how its code stands to the code at the turn's end.
//!
//! A check gets no digests if it was replayed from a cache, has no result, ran in a container or on
//! another host, or names a target in another work tree. The same holds in an unknown directory,
//! and in an ignored one that is not named like `build`.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use super::{WorkTrees, packages, root_hash, session_name};
use crate::action::Action;
use crate::attribution::TimedCall;
use crate::attribution::ran_on::{RanOn, TimedCheck};
use crate::checks::{Category, Directory, Invocation, Shown, may_fail_after_its_tests};
use crate::digest::Digest;
use crate::path_kind::{PathKind, within};
use crate::project_file::ProjectFile;
use crate::summary::{CheckTree, Declared};
use crate::tree::{Folder, differences};

/// What the fold knows of one check.
pub struct CheckInCall<'a> {
    pub call: &'a TimedCall,
    pub invocation: &'a Invocation,
    pub words: &'a [String],
    pub shown: &'a Shown,
    /// False for a program that might have been a check, and printed no sign of being one.
    pub is_evident: bool,
    /// The check really ran to an end, and on no scratch file.
    pub may_vouch: bool,
    /// The unkeyed digests that are equal for reruns, and for the checks that a full run covers.
    pub rerun: Digest,
    pub suite: Option<Digest>,
}

impl CheckInCall<'_> {
    pub(super) fn may_write(&self) -> bool {
        self.shown.rewrote_snapshots || self.invocation.category == Category::Build
    }
}

/// What the samples say of one check.
#[derive(Clone, Debug)]
pub struct Located {
    /// `None` for a check outside every work tree, which the session's own stands in for.
    pub tree: Option<CheckTree>,
    pub tree_hash: Option<Digest>,
    pub files_hash: Option<Digest>,
    pub code: Weak<Folder>,
    pub root: PathBuf,
    /// The code changed while the check ran.
    pub is_mixed: bool,
    pub is_stale: bool,
    pub follows_edits: bool,
    pub is_elsewhere: bool,
    /// The work tree has a package that the check does not reach, or a script that narrows the check.
    pub is_part: bool,
    /// The work tree has no file that the check could have read.
    pub has_no_sources: bool,
    /// The check's package script has a step after its tests that only the exit code can vouch for.
    pub may_fail_unseen: bool,
    pub declared: Option<Declared>,
    pub project_error_line: Option<usize>,
}

impl WorkTrees<'_> {
    /// The index of a check's work tree, whether it really ran inside that, and on which code.
    pub(super) fn place(
        &mut self,
        attempt: &CheckInCall<'_>,
        follows_writing_check: bool,
    ) -> Option<(usize, bool, RanOn)> {
        let (call, check) = (attempt.call, attempt.invocation);
        let holds = |index: usize, path: &[u8]| {
            let end = &self.states[index].end;
            end.folder(path).is_some() || PathKind::of(path).lies_in_build_folder()
        };
        let inside = (self.state_of(&check.directory)).filter(|(index, path)| holds(*index, path));
        let index = inside
            .map(|(index, _)| index)
            .or(self.has_home.then_some(0))?;
        let sampled = self.states[index].sampled;
        let ended = call
            .ended
            .get()
            .map_or(self.extent.ended, |it| self.extent.ended.min(*it));
        let window = sampled.trees.timelines[sampled.root].window(call.began.ms, ended.ms)?;
        let (workspace, scratch) = (&self.extent.workspace, &self.scratch);
        let timed = TimedCheck {
            tree: sampled,
            call,
            order: check.order,
            ended,
            may_write: attempt.may_write(),
            follows_writing_check,
            shown: attempt.shown,
            is_scratch: &|path| {
                !scratch.is_empty()
                    && scratch.contains(
                        &session_name(sampled.trees, workspace, sampled.root, path).into(),
                    )
            },
        };
        let mut ran_on = timed.ran_on(&window, self.outputs);
        // A target may lie in another work tree, and another machine may have any code.
        let is_here = |target: &String| {
            let target = check.directory.join(target);
            self.state_of(&target)
                .is_none_or(|(other, _)| other == index)
                && inside.is_some_and(|(_, path)| stays_inside(&check.directory, path, &target))
        };
        ran_on.is_certain &= !check.is_remote && check.selection.targets.iter().all(is_here);
        Some((index, inside.is_some(), ran_on))
    }

    pub(super) fn locate(
        &mut self,
        attempt: &CheckInCall<'_>,
        (mut index, is_inside, ran_on): (usize, bool, RanOn),
    ) -> Located {
        let (digester, root) = (&self.digester, self.states[index].sampled.root);
        let own_tree = &self.states[index].followed;
        // A check of the session's own code speaks for the session's own work tree.
        if self.has_home
            && index > 0
            && !ran_on.is_mixed
            && (self.differences(root, &ran_on.code, &self.states[0].end)).is_empty()
        {
            index = 0;
        }
        let state = &self.states[index];
        let since = self.differences(root, &ran_on.code, &state.end);
        let is_stale = ran_on.is_mixed || !since.is_empty();
        // A failure in any other repository may well come from the session's changes.
        let is_elsewhere = is_stale && self.is_stashed(attempt, index)
            || !own_tree.is_edited && (self.is_linked(index) || self.is_temporary(index));

        let scratch = (!self.scratch.is_empty()).then(|| differences(&ran_on.code, &state.end));
        let gone = (scratch.into_iter().flatten())
            .filter(|it| it.new.is_none() && self.is_scratch(root, &it.path));
        let code = (ran_on.code).with(&Vec::from_iter(gone.map(|it| (it.path, None))));
        let vouches = is_inside && ran_on.is_certain && attempt.may_vouch;
        let bare = vouches.then(|| self.outputs.strip(root, &code));
        let files = (vouches && ran_on.is_prose_certain).then(|| self.digests_of(root, &code));
        let (files_hash, files) = files.unzip();
        let files = files.unwrap_or_default();
        let all_hash = files.all_files_hash.or(files_hash);
        let directory = (self.state_of(&attempt.invocation.directory)).map(|(_, path)| path);
        let script_lines = directory.map_or_else(Vec::new, |it| {
            packages::script_lines(&ran_on.code, it, attempt.invocation)
        });
        let located = Located {
            declared: self.declared(attempt, &ran_on.project, is_inside),
            project_error_line: ran_on.project.error.as_ref().map(|error| error.line),
            tree: is_inside.then(|| CheckTree {
                root_hash: root_hash(state.sampled.root, digester),
                bare_tree_hash: (bare.filter(|bare| bare.digest() != code.digest()))
                    .map(|bare| bare.hash(digester)),
                rerun_hash: digester.conceal(attempt.rerun),
                suite_hash: attempt.suite.map(|it| digester.conceal(it)),
                files,
                ignored_sources: own_tree.ignored_sources_before(attempt),
            }),
            tree_hash: vouches.then(|| code.hash(digester)),
            files_hash,
            code: Arc::downgrade(&ran_on.code),
            root: state.sampled.root.to_owned(),
            is_mixed: ran_on.is_mixed,
            is_stale,
            follows_edits: !ran_on.is_mixed && !since.iter().any(|it| state.authors.is_edit(it)),
            is_elsewhere,
            has_no_sources: is_inside && packages::has_no_sources(&ran_on.code, attempt.invocation),
            may_fail_unseen: attempt.shown.may_fail_unannounced
                && script_lines.iter().any(may_fail_after_its_tests),
            is_part: attempt.is_evident
                && directory
                    .is_some_and(|it| packages::is_part(&ran_on.code, it, attempt, script_lines)),
        };
        let state = &mut self.states[index];
        if let Some(all_hash) = all_hash.filter(|_| attempt.is_evident) {
            state.followed.note_checked(&ran_on.code, all_hash);
        }
        if attempt.is_evident && !is_elsewhere {
            state.last_checked = Some(ran_on.code);
        }
        located
    }

    /// `None` unless the project file declares the check's category.
    fn declared(
        &self,
        attempt: &CheckInCall<'_>,
        project: &ProjectFile,
        is_inside: bool,
    ) -> Option<Declared> {
        let check = attempt.invocation;
        let of = Some(project.suite.of(check.category).count()).filter(|count| *count > 0)?;
        let directory = self.state_of(&check.directory).filter(|_| is_inside);
        let places = |(_, path)| {
            project
                .suite
                .places_of(check, attempt.words, &String::from_utf8_lossy(path))
        };
        Some(Declared {
            file_hash: self.digester.conceal(project.digest?).into(),
            commands: directory.map(places).unwrap_or_default(),
            of,
        })
    }

    /// Whether a check ran between `git stash` and the `pop` that took that back, with no edit under it.
    fn is_stashed(&self, attempt: &CheckInCall<'_>, index: usize) -> bool {
        let steps = self.extent.calls.iter().flat_map(|call| call.steps());
        let steps = steps.filter(|step| {
            (step.action.writes() || matches!(step.action, Action::Stashes | Action::Unstashes))
                && self.state_of(&step.path).is_some_and(|(at, _)| at == index)
        });
        let steps = steps.map(|step| ((step.began.tick, step.began.order), step.action));
        let own = (attempt.call.began.tick, attempt.invocation.order);
        let (before, after): (Vec<_>, Vec<_>) = steps.partition(|(place, _)| *place < own);
        let last = before.into_iter().max_by_key(|(place, _)| *place);
        last.is_some_and(|(_, action)| action == Action::Stashes)
            && after.iter().any(|(_, action)| *action == Action::Unstashes)
    }
}

/// Whether `target` lies in the work tree in which `directory` has this path.
fn stays_inside(directory: &Directory, path: &[u8], target: &Directory) -> bool {
    let depth = path.split(|byte| *byte == b'/').filter(|it| !it.is_empty());
    let root = directory.join(&"../".repeat(depth.count()));
    (root.known().zip(target.known())).is_some_and(|(root, it)| within(it, root).is_some())
}
