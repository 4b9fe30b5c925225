//! Which work trees have edits that no check has followed there, where no sample tells.
//!
//! Paths alone then stand for work trees: the workspace of a session, which a move to a directory
//! outside it replaces, and the linked work trees inside that.

use super::findings::{Attempt, Findings};
use crate::attribution::{Moment, Step};
use crate::checks::{Directory, Status};
use crate::path_kind::{linked_work_tree, within};

/// The most work trees that are remembered of one session.
const MAX_TREES: usize = 16;

#[derive(Clone, Default)]
pub struct UncheckedTrees(Vec<UncheckedTree>);

#[derive(Clone)]
struct UncheckedTree {
    root: String,
    last_edit: Moment,
    /// The number of that edit's turn.
    turn: u64,
    /// A check in another work tree has followed that edit.
    is_left: bool,
}

impl UncheckedTrees {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Learns from a turn whose steps are only its changes to the code. Returns the last turn whose
    /// edits only checks in other work trees have followed.
    pub fn follow(&mut self, findings: &Findings, turn: u64) -> Option<u64> {
        for step in findings.steps.iter().filter(|step| step.is_edit()) {
            if let Some(root) = root_of_step(step) {
                self.0.retain(|tree| tree.root != root);
                self.0.drain(..self.0.len().saturating_sub(MAX_TREES - 1));
                self.0.push(UncheckedTree {
                    root: root.to_owned(),
                    last_edit: step.began,
                    turn,
                    is_left: false,
                });
            }
        }
        let ran = |attempt: &&Attempt| attempt.verdict.status != Status::NotRun;
        for attempt in findings.attempts.iter().filter(ran) {
            self.0.retain_mut(|tree| {
                let follows = tree.last_edit < attempt.source.began;
                tree.is_left |= follows;
                !(follows && (attempt.root.as_deref()).is_none_or(|root| reaches(root, &tree.root)))
            });
        }
        self.0.shrink_to_fit();
        let left = self.0.iter().filter(|tree| tree.is_left);
        left.map(|tree| tree.turn).max()
    }
}

/// `None` for a directory outside the workspace, such as that of a build, which may belong to any.
pub fn root_of(directory: &Directory, workspace: &Directory) -> Option<Box<str>> {
    let (path, root) = (directory.known()?, workspace.known()?);
    linked_work_tree(path)
        .or(within(path, root).map(|_| root))
        .map(Box::from)
}

fn root_of_step(step: &Step) -> Option<&str> {
    let path = step.path.known()?;
    linked_work_tree(path).or(path
        .strip_suffix(step.name())
        .filter(|root| !root.is_empty()))
}

/// Two workspaces of which one holds the other are taken for parts of one project.
fn reaches(one: &str, other: &str) -> bool {
    linked_work_tree(one) == linked_work_tree(other)
        && within(one, other).or(within(other, one)).is_some()
}
