//! What the summaries of one session say of its code, from turn to turn.

use std::collections::HashMap;

use super::{Check, TurnSummary, flags};
use crate::digest::Digest;

pub(super) struct Codes {
    /// Each code that only the output of checks, or tidying up, sets apart from an earlier one.
    aliases: HashMap<Digest, Digest>,
    /// By work tree: the place of the last turn that has it, and its code then.
    last: HashMap<Digest, (usize, Digest)>,
}

impl Codes {
    pub fn of(turns: &[&TurnSummary]) -> Self {
        let mut codes = Self {
            aliases: HashMap::new(),
            last: HashMap::new(),
        };
        for (position, turn) in turns.iter().enumerate() {
            for tree in &turn.work_trees {
                if let Some(start) = tree.start_tree_hash.filter(|_| tree.changed_files == 0) {
                    let first = codes.first_form(start);
                    codes.aliases.entry(tree.tree_hash).or_insert(first);
                }
                (codes.last).insert(tree.root_hash, (position, tree.tree_hash));
            }
        }
        codes
    }

    pub fn are_same(&self, one: Digest, other: Digest) -> bool {
        self.first_form(one) == self.first_form(other)
    }

    /// For a check in a work tree: the place of the last turn that has that tree, and whether the
    /// check speaks for its code then.
    pub fn last_word_on(&self, check: &Check, summary: &TurnSummary) -> Option<(usize, bool)> {
        let (position, last) = *self.last.get(&check.root_hash()?)?;
        let code = match check.stale {
            false => summary.end_of(check),
            true => check.tree_hash.filter(|_| summary.outside_edits == 0),
        };
        Some((position, code.is_some_and(|code| self.are_same(code, last))))
    }

    /// Whether some work tree was edited, is not back at its code from before that, and has had no
    /// check since. `checks` are those of the whole session, as of its end.
    pub fn has_unchecked_edits(&self, turns: &[&TurnSummary], checks: &[Check]) -> bool {
        // By work tree, the code before its first unchecked edit.
        let mut unchecked = HashMap::new();
        for turn in turns {
            if turn.work_trees.is_empty() && turn.checks.iter().any(flags::follows_edits) {
                unchecked.clear();
            }
            for tree in &turn.work_trees {
                if tree.checked {
                    unchecked.remove(&tree.root_hash);
                } else if tree.has_unchecked_edits() {
                    (unchecked.entry(tree.root_hash)).or_insert(tree.start_tree_hash);
                }
            }
        }
        let fresh = checks.iter().filter(|it| flags::is_fresh_run(it));
        for root in fresh.filter_map(Check::root_hash) {
            unchecked.remove(&root);
        }
        let is_back = |root, before: Option<Digest>| {
            before.is_some_and(|before| self.are_same(before, self.last[&root].1))
        };
        (unchecked.into_iter()).any(|(root, before)| !is_back(root, before))
    }

    fn first_form(&self, code: Digest) -> Digest {
        self.aliases.get(&code).copied().unwrap_or(code)
    }
}
