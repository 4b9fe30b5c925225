//! What a session has done to files, and which of that changes the code.
//!
//! Where no sample tells, these are no edits:
//!
//! - Writes to temporary folders, or to dotfiles of a home folder, outside the workspace.
//! - Deleting build products, and anything that runs in a container or over `ssh`.
//! - A checkout, pull, merge or rebase. Each still makes earlier checks stale, unless git had
//!   nothing to do.
//! - Writing and deleting a scratch file: one that the session wrote whole, and ran as a script or
//!   named with a word such as `repro` or `tmp`. A check that ran the deleted file is stale.

use super::findings::Attempt;
use crate::action::Action;
use crate::attribution::{Moment, Step};
use crate::path_kind::{PathKind, Role};

/// The most files that are remembered of one session.
pub const MAX_FILES: usize = 256;

#[derive(Clone)]
struct File {
    path: Box<str>,
    first_change: Moment,
    first_action: Action,
    was_run: bool,
}

/// The files that the session wrote whole, and the tests that it changed, oldest first.
#[derive(Clone, Default)]
pub struct Files(Vec<File>);

impl Files {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Learns from a turn's steps, in order, and takes out those that leave the code as it was: those
    /// on other files, the runs of scripts, and all that was done to a scratch file which is gone.
    /// The checks that ran such a file are marked, and its path is returned.
    pub fn sift(&mut self, steps: &mut Vec<Step>, attempts: &mut [Attempt]) -> Vec<Box<str>> {
        // Each scratch file that is gone, with the moment at which it went.
        let mut gone: Vec<(Box<str>, Moment)> = Vec::new();
        steps.retain(|step| step.target.is_code());
        steps.retain(|step| {
            if step.action != Action::Deletes {
                self.learn(step.name(), step.action, step.began);
                return true;
            }
            let scratch = self.scratch_at(step.name());
            gone.retain(|(path, _)| !scratch.contains(path));
            gone.extend(scratch.iter().map(|path| (path.clone(), step.began)));
            scratch.is_empty()
        });
        self.0.shrink_to_fit();
        steps.retain(|step| {
            let is_gone = step.action != Action::Deletes
                && (gone.iter()).any(|(path, at)| **path == *step.name() && step.began < *at);
            if step.action == Action::Runs && is_gone {
                let first = attempts.partition_point(|attempt| attempt.source.began < step.began);
                let runs = attempts[first..].iter_mut();
                (runs.take_while(|attempt| attempt.source.began == step.began))
                    .for_each(|attempt| attempt.is_scratch = true);
            }
            step.action != Action::Runs && !is_gone
        });
        gone.into_iter().map(|(path, _)| path).collect()
    }

    fn learn(&mut self, path: &str, action: Action, began: Moment) {
        if let Some(file) = self.0.iter_mut().find(|file| *file.path == *path) {
            file.was_run |= action == Action::Runs;
        } else if is_whole_write(action)
            || action.is_edit()
                && action != Action::Formats
                && PathKind::of(path).role() == Role::Test
        {
            if self.0.len() == MAX_FILES {
                self.0.remove(0);
            }
            self.0.push(File {
                path: path.into(),
                first_change: began,
                first_action: action,
                was_run: false,
            });
        }
    }

    /// The scratch files that go with `target`. A folder or a pattern must be named as scratch itself.
    fn scratch_at(&self, target: &str) -> Vec<Box<str>> {
        let stem = target.split('*').next().unwrap_or(target);
        let is_named = PathKind::of(stem).is_named_as_scratch();
        let is_scratch = |file: &&File| match file.path.strip_prefix(stem) {
            _ if !is_whole_write(file.first_action) => false,
            Some("") if stem == target => is_named || file.was_run,
            Some(rest) => is_named && (stem != target || rest.starts_with('/')),
            None => false,
        };
        self.0
            .iter()
            .filter(is_scratch)
            .map(|file| file.path.clone())
            .collect()
    }

    /// Whether the session had a hand in this file before `moment`, or made it.
    pub fn is_own(&self, path: &str, moment: Moment) -> bool {
        let is_own =
            |file: &File| file.first_change < moment || file.first_action == Action::Creates;
        self.0
            .iter()
            .any(|file| *file.path == *path && is_own(file))
    }
}

fn is_whole_write(action: Action) -> bool {
    matches!(action, Action::Creates | Action::Writes)
}
