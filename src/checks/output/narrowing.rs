//! What shows in a run's output that it was only a part of the suite, though its words name no part.

use super::{Extent, Summary};
use crate::checks::catalog::args::List;
use crate::checks::{Category, Invocation};

/// Options that pick by what has changed or failed, so that no project defines its suite by them.
const PICKS_BY_STATE: List = List(
    "--changed --onlyChanged --changedSince --lastCommit --onlyFailures --findRelatedTests \
     --staged --since --affected affected related --new --new-from-rev --new-from-merge-base \
     --lf --last-failed",
);

/// Whether the commands that a task printed leave a part of its category out. The paths and
/// exclusions of a linter or a build are how the project defines those checks.
pub fn narrows(script: &[Invocation], category: Category) -> bool {
    let own = || script.iter().filter(|check| check.category == category);
    let runners = Vec::from_iter(own().filter(|check| !check.is_task));
    own().any(|check| PICKS_BY_STATE.any_in(&check.arguments))
        || match runners[..] {
            [only] if category == Category::Test => {
                !(only.selection.narrowed.is_empty() && only.selection.names_all_tests())
            }
            _ => false,
        }
}

/// Whether the runner skipped more tests than it ran. Parts are counted only if `sees_all_parts`.
pub fn skips_most(summaries: &[Summary], sees_all_parts: bool) -> bool {
    let counted = summaries
        .iter()
        .filter(|it| sees_all_parts || it.extent != Extent::Part);
    let counts = counted.filter_map(|summary| summary.details.counts);
    let more_skipped =
        counts.map(|it| i128::from(it.skipped) - i128::from(it.passed) - i128::from(it.failed));
    more_skipped.sum::<i128>() > 0
}
