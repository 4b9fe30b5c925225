//! What shows in a run's output that it was only a part of the suite, though its words name no part.

use super::{Extent, Summary};
use crate::checks::catalog::args::List;
use crate::checks::catalog::names;
use crate::checks::{Category, Invocation};

/// Options that pick by what has changed or failed, so that no project defines its suite by them.
const PICKS_BY_STATE: List = List(
    "--changed --onlyChanged --changedSince --lastCommit --onlyFailures --findRelatedTests \
     --staged --since --affected affected related --new --new-from-rev --new-from-merge-base \
     --lf --last-failed",
);
/// The folders by which a script names all of a project's tests.
const HOLDS_ALL_TESTS: List =
    List("test tests spec specs __tests__ __test__ src lib app dist build pkg cmd internal");

/// Whether the commands that a task printed leave a part of its category out. The paths and
/// exclusions of a linter or a build are how the project defines those checks.
pub fn narrows(script: &[Invocation], category: Category) -> bool {
    let own = || script.iter().filter(|check| check.category == category);
    let runners = Vec::from_iter(own().filter(|check| !check.is_task));
    own().any(|check| PICKS_BY_STATE.any_in(&check.arguments))
        || match runners[..] {
            [only] if category == Category::Test => {
                !only.selection.narrowed.is_empty()
                    || !only
                        .selection
                        .targets
                        .iter()
                        .all(|path| names_all_tests(path))
            }
            _ => false,
        }
}

/// `test/`, `src/**/*.test.ts` and `test.js` do, and `tests/unit` and `test/cart.js` do not.
fn names_all_tests(path: &str) -> bool {
    let mut fixed = path
        .split(['/', '\\'])
        .take_while(|name| !name.contains(['*', '{']));
    fixed.all(|name| matches!(name, "" | ".") || HOLDS_ALL_TESTS.has(names::stem(name)))
}

/// Whether the runner says that it filtered tests out, or skipped more than it ran. Parts are
/// counted only if `sees_all_parts`.
pub fn leaves_tests_out(summaries: &[Summary], sees_all_parts: bool) -> bool {
    let counted = summaries
        .iter()
        .filter(|it| sees_all_parts || it.extent != Extent::Part);
    let counts = counted.filter_map(|summary| summary.details.counts);
    let more_skipped =
        counts.map(|it| i128::from(it.skipped) - i128::from(it.passed) - i128::from(it.failed));
    more_skipped.sum::<i128>() > 0 || summaries.iter().any(|it| it.details.is_filtered)
}
