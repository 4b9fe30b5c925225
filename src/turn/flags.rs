//! The rules that turn a list of checks into flags, for one turn and for a whole session.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::iter;

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use super::Check;
use crate::checks::{self, Category, Reason, Scope, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;

/// The most checks that one summary lists. At under 1,200 bytes each they fit a ledger line.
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
    TestsChanged,
    CutOff,
    Incomplete,
}

/// What some checks take in.
#[derive(Default)]
struct Covered {
    reruns: HashSet<Digest>,
    suites: HashSet<Digest>,
}

impl Covered {
    fn add(&mut self, check: &Check) {
        self.reruns.insert(check.rerun_key());
        self.reruns.extend(&check.covers);
        self.suites
            .extend(check.suite_hash.filter(|_| check.scope == Scope::Full));
    }

    fn has(&self, check: &Check) -> bool {
        self.reruns.contains(&check.rerun_key())
            || check
                .suite_hash
                .is_some_and(|suite| self.suites.contains(&suite))
    }
}

/// For each check, whether a later one settled it. A failure takes a real pass that covers it. An
/// inconclusive check takes any result that does, a retry if it matched nothing, or a pass
/// that had to compile the code.
pub(super) fn replaced(checks: &[Check]) -> Vec<bool> {
    let (mut passed, mut decided) = (Covered::default(), Covered::default());
    // Without the passes on code that is known to be gone.
    let mut passed_here = Covered::default();
    let (mut retries, mut passing_runners) = (HashSet::new(), HashSet::new());
    let mut replays: HashMap<&str, Vec<Digest>> = HashMap::new();
    let mut replaced = vec![false; checks.len()];
    for (check, replaced) in checks.iter().zip(&mut replaced).rev() {
        if check.elsewhere {
            continue;
        }
        let (status, category) = (check.counts_as(), check.category.known());
        // Any runner may be the right one for a script that tested nothing.
        let runner = Some(check.runner.as_str()).filter(|runner| *runner != "script");
        let is_retried = check.has_reason(Reason::NoTests) && retries.contains(&(category, runner));
        let is_compiled = || {
            passing_runners
                .iter()
                .any(|by: &&str| checks::includes(by, check.runner.as_str()).is_some())
        };
        let is_back = !check.stale && check.work_tree.is_some();
        *replaced = if is_back { &passed_here } else { &passed }.has(check)
            || (check.status == Status::Inconclusive
                && (decided.has(check) || is_retried || is_compiled()));
        if status == Status::Succeeded && check.has_reason(Reason::Cached) {
            replays
                .entry(check.runner.as_str())
                .or_default()
                .push(check.rerun_key());
        } else if status == Status::Succeeded {
            // Failures are not cached, so a command that failed and is then replayed has taken up this pass.
            let replayed = replays.remove(check.runner.as_str()).unwrap_or_default();
            let is_here = !check.stale || check.work_tree.is_none();
            for covered in iter::once(&mut passed).chain(is_here.then_some(&mut passed_here)) {
                covered.reruns.extend(&replayed);
                covered.add(check);
            }
            passing_runners.insert(check.runner.as_str());
        }
        if matches!(status, Status::Succeeded | Status::Failed) {
            decided.add(check);
            retries.extend([(category, runner), (category, None)]);
        }
    }
    replaced
}

/// Whether it really ran on the code as it is now.
pub fn is_fresh_run(check: &Check) -> bool {
    !check.stale && follows_edits(check) && !check.has_reason(Reason::Cached)
}

/// Whether it ran, and no edit came after it.
pub fn follows_edits(check: &Check) -> bool {
    (!check.stale || check.follows_edits) && check.counts_as() != Status::NotRun && !check.elsewhere
}

/// A failure on code that has been taken back speaks only of that code, if the same had passed on the
/// code that is there again.
pub fn mark_detours(checks: &mut [Check]) {
    let mut passed: HashMap<Digest, (Covered, HashSet<Digest>)> = HashMap::new();
    let replaced = replaced(checks);
    for (check, is_replaced) in checks.iter_mut().zip(replaced) {
        let Some((root, code)) = check.root_hash().zip(check.tree_hash) else {
            continue;
        };
        let (covered, codes) = passed.entry(root).or_default();
        match check.counts_as() {
            Status::Succeeded if is_fresh_run(check) => {
                covered.add(check);
                codes.insert(code);
            }
            Status::Failed if check.stale && !is_replaced => {
                check.elsewhere |= covered.has(check) && !codes.contains(&code)
            }
            _ => {}
        }
    }
}

/// A replay from a cache vouches for no change, so it is stale unless its runner really ran after
/// the last one. `is_changed` says for which categories there was one.
pub fn mark_replays(checks: &mut [Check], is_changed: impl Fn(Category) -> bool) {
    let key = |check: &Check| (check.category.known(), check.runner.clone());
    let real: HashSet<_> = checks
        .iter()
        .filter(|check| is_fresh_run(check))
        .map(key)
        .collect();
    for check in checks
        .iter_mut()
        .filter(|check| check.has_reason(Reason::Cached))
    {
        if check.category.known().is_some_and(&is_changed) && !real.contains(&key(check)) {
            (check.stale, check.follows_edits) = (true, false);
        }
    }
}

/// The categories that have passed, and only on older code. A scratch script counts among the tests,
/// and a fresh run that compiles the code speaks for an older build.
pub fn stale_categories(checks: &[Check]) -> BTreeSet<Category> {
    let category = |check: &Check| {
        if check.scratch {
            Some(Category::Test)
        } else {
            check.category.known()
        }
    };
    let passes = checks
        .iter()
        .filter(|check| check.counts_as() == Status::Succeeded && !check.elsewhere);
    let kinds = |stale| -> HashSet<_> {
        let chosen = passes.clone().filter(|check| check.stale == stale);
        chosen
            .map(|check| (category(check), check.runner.as_str(), check.root_hash()))
            .collect()
    };
    let fresh = kinds(false);
    let stale = kinds(true).into_iter().filter(|(category, runner, root)| {
        !fresh.iter().any(|(other, by, other_root)| {
            (other == category || checks::includes(by, runner).is_some())
                && root
                    .zip(*other_root)
                    .is_none_or(|(one, other)| one == other)
        })
    });
    stale.filter_map(|(category, ..)| category).collect()
}

/// The flags that checks, edits and subagents raise, in order.
pub fn of_work(
    checks: &[Check],
    has_unchecked_edits: bool,
    open_subagents: u64,
) -> Vec<MaybeKnown<Flag>> {
    let replaced = replaced(checks);
    let stands = |status| {
        (checks.iter().zip(&replaced)).any(|(check, replaced)| {
            check.counts_as() == status
                && !replaced
                && !check.elsewhere
                && (status == Status::Failed || !check.scratch)
        })
    };
    let never_ran = |among: fn(&&Check) -> bool| {
        let mut tries = checks
            .iter()
            .filter(|it| !it.elsewhere)
            .filter(among)
            .peekable();
        tries.peek().is_some() && tries.all(|check| check.counts_as() == Status::NotRun)
    };
    let has_no_run = never_ran(|_| true)
        || (never_ran(|check| check.category == Category::Test) && !stands(Status::Failed));
    let rules = [
        (Flag::Failed, stands(Status::Failed)),
        (
            Flag::Inconclusive,
            stands(Status::Inconclusive) || has_no_run,
        ),
        (
            Flag::Unresolved,
            stands(Status::Unresolved) || open_subagents > 0,
        ),
        (Flag::Stale, !stale_categories(checks).is_empty()),
        (Flag::UncheckedEdits, has_unchecked_edits),
        (
            Flag::TestsChanged,
            checks.iter().any(|check| check.tests_changed),
        ),
    ];
    rules
        .into_iter()
        .filter_map(|(flag, is_raised)| is_raised.then_some(flag.into()))
        .collect()
}

/// Which checks stay within [`MAX_CHECKS`]: failures that stand, then other open questions, then
/// the rest, and the newest first within each. A replaced failure never outlives its replacement.
pub fn listed(checks: &[Check]) -> Vec<bool> {
    if checks.len() <= MAX_CHECKS {
        return vec![true; checks.len()];
    }
    let replaced = replaced(checks);
    let mut by_need: Vec<usize> = (0..checks.len()).rev().collect();
    by_need.sort_by_key(|&index| match checks[index].counts_as() {
        _ if replaced[index] && !checks[index].tests_changed => 3,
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
pub fn retain<T>(items: &mut Vec<T>, mask: &[bool]) {
    let mut mask = mask.iter();
    items.retain(|_| mask.next() == Some(&true));
}
