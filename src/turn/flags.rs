//! The rules that turn a list of checks into flags, for one turn and for a whole session.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use super::Check;
use crate::checks::{Category, Scope, Status};
use crate::identifier::MaybeKnown;

/// The most checks that one summary lists. At under 700 bytes each they fit a ledger line.
pub const MAX_CHECKS: usize = 10_000;

/// Something that a reviewer should look at. No flags does not mean that the work is right.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Flag {
    Failed,
    Inconclusive,
    Unresolved,
    Stale,
    UncheckedEdits,
    CutOff,
    Incomplete,
}

/// For each check, whether a later one succeeded that was a rerun of it or a full run of its suite.
pub(super) fn replaced(checks: &[Check]) -> Vec<bool> {
    let (mut reruns, mut suites) = (HashSet::new(), HashSet::new());
    let mut replaced = vec![false; checks.len()];
    for (check, replaced) in checks.iter().zip(&mut replaced).rev() {
        *replaced = reruns.contains(&check.rerun_key())
            || check
                .suite_hash
                .is_some_and(|suite| suites.contains(&suite));
        if check.counts_as() == Status::Succeeded {
            reruns.insert(check.rerun_key());
            suites.extend(check.suite_hash.filter(|_| check.scope == Scope::Full));
        }
    }
    replaced
}

/// The flags that checks, edits and subagents raise, in order.
pub(super) fn of_work(checks: &[Check], edits: u64, open_subagents: u64) -> Vec<MaybeKnown<Flag>> {
    let replaced = replaced(checks);
    let stands = |status| {
        (checks.iter().zip(&replaced))
            .any(|(check, replaced)| check.counts_as() == status && !replaced)
    };
    let last_success_is_stale = |category: &Category| {
        let is_success =
            |check: &&Check| check.category == *category && check.counts_as() == Status::Succeeded;
        checks
            .iter()
            .rfind(is_success)
            .is_some_and(|check| check.stale)
    };
    let follows_edits = |check: &Check| !check.stale && check.counts_as() != Status::NotRun;
    let rules = [
        (Flag::Failed, stands(Status::Failed)),
        (Flag::Inconclusive, stands(Status::Inconclusive)),
        (
            Flag::Unresolved,
            stands(Status::Unresolved) || open_subagents > 0,
        ),
        (
            Flag::Stale,
            Category::VARIANTS.iter().any(last_success_is_stale),
        ),
        (
            Flag::UncheckedEdits,
            edits > 0 && !checks.iter().any(follows_edits),
        ),
    ];
    rules
        .into_iter()
        .filter_map(|(flag, is_raised)| is_raised.then_some(flag.into()))
        .collect()
}

/// Which checks stay within [`MAX_CHECKS`]: failures that stand, then other open questions, then
/// the rest, and the newest first within each. A replaced failure never outlives its replacement.
pub(super) fn listed(checks: &[Check]) -> Vec<bool> {
    if checks.len() <= MAX_CHECKS {
        return vec![true; checks.len()];
    }
    let replaced = replaced(checks);
    let mut by_need: Vec<usize> = (0..checks.len()).rev().collect();
    by_need.sort_by_key(|&index| match checks[index].counts_as() {
        _ if replaced[index] => 3,
        Status::Failed => 0,
        Status::Inconclusive | Status::Unresolved => 1,
        Status::Succeeded | Status::NotRun => 2,
    });
    let mut listed = vec![false; checks.len()];
    by_need[..MAX_CHECKS]
        .iter()
        .for_each(|&index| listed[index] = true);
    listed
}

/// Keeps the items whose place in `mask` is true.
pub(super) fn retain<T>(items: &mut Vec<T>, mask: &[bool]) {
    let mut mask = mask.iter();
    items.retain(|_| mask.next() == Some(&true));
}
