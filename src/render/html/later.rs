//! What later turns made of each failure.

use std::collections::{HashMap, HashSet};

use crate::checks::{Category, Status};
use crate::digest::Digest;
use crate::query::{Item, Selection};
use crate::turn::{Check, EndState, TurnSummary};

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Later {
    Stands,
    /// Tests were changed after it, so the pass may owe to that.
    PassedWithChangedTests,
    Fixed,
}

/// The session that ran a check, the seq and time of the call, and the invocation in it. It is the
/// same in a subagent's summary and in its parent's.
type Key = (Digest, u64, i64, Digest);

pub struct Failures(HashMap<Key, Later>);

impl Failures {
    pub fn of(selection: &Selection) -> Self {
        let mut turns: HashMap<_, Vec<_>> = HashMap::new();
        for summary in selection.items.iter().filter_map(Item::summary) {
            let session = summary.session_id_hash;
            turns.entry(session).or_default().push(summary);
        }
        let mut failures = Self(HashMap::new());
        for state in &selection.end_states {
            failures.add(state.session_id_hash, &turns[&state.session_id_hash]);
        }
        failures
    }

    fn add(&mut self, session: Digest, turns: &[&TurnSummary]) {
        let checks = || turns.iter().flat_map(|turn| &turn.checks);
        if !checks().any(|check| check.counts_as() == Status::Failed) {
            return;
        }
        let state = EndState::with_every_result(turns.iter().copied());
        let results = state.into_iter().flat_map(|it| it.checks);
        // The commands that passed between this point and the next change to tests, if one follows.
        let mut passed_before_change: Option<HashSet<Digest>> = None;
        for result in results.rev() {
            let check = &result.check;
            let command = check.rerun_key();
            if check.counts_as() == Status::Succeeded {
                if check.tests_changed {
                    passed_before_change = Some(HashSet::new());
                } else if let Some(passed) = &mut passed_before_change {
                    passed.insert(command);
                }
            }
            if check.counts_as() != Status::Failed {
                continue;
            }
            let later = match &passed_before_change {
                _ if !result.replaced => Later::Stands,
                Some(passed) if check.category == Category::Test && !passed.contains(&command) => {
                    Later::PassedWithChangedTests
                }
                _ => Later::Fixed,
            };
            let known = self.0.entry(key(session, check));
            (known.and_modify(|it| *it = later.min(*it))).or_insert(later);
        }
    }

    /// For a check that `summary` lists.
    pub fn of_check(&self, summary: &TurnSummary, check: &Check) -> Later {
        let later = self.0.get(&key(summary.session_id_hash, check));
        let later = later.filter(|_| check.counts_as() == Status::Failed);
        later.copied().unwrap_or(Later::Stands)
    }

    /// For the failures that raised a turn's `failed`, the worst.
    pub fn of_turn(&self, summary: &TurnSummary) -> Later {
        let checks = summary.checks.iter().zip(summary.replaced());
        let raised = checks.filter(|(check, is_replaced)| {
            check.counts_as() == Status::Failed && !is_replaced && !check.elsewhere
        });
        let worst = raised.map(|(it, _)| self.of_check(summary, it)).min();
        (worst.filter(|_| summary.omitted_checks == 0)).unwrap_or(Later::Stands)
    }
}

fn key(session: Digest, check: &Check) -> Key {
    let (subagent, seq, time, invocation) = check.run_key();
    (subagent.unwrap_or(session), seq, time, invocation)
}
