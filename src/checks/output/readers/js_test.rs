//! JavaScript test runners: Jest, Vitest, Mocha, Bun, Deno and Playwright.

use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::count_before;
use crate::checks::output::{Outcome, Tool::*};

/// Passes, skips, todos, filtered tests, failures, errors, snapshots and `expect()` calls.
const BUN_COUNT_LINES: usize = 8;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::judged(Jest, r"Tests: +(\d+ (failed|skipped|todo|passed), )*\d+ total$", jest),
    Rule::fixed(Jest, r"Jest: .*([Cc]overage .*(threshold|was not found)|[Uu]ncovered count)|  ● Test suite failed to run$|Test run was interrupted\.$", Sign::Fails),
    // This sets the exit code only when the tests ran in Jest's own process.
    Rule::fixed(Jest, r" +● +Cannot log after tests are done|ReferenceError: You are trying to .+ (torn down|outside of the scope of the test)", Sign::Doubts),
    Rule::fixed(Jest, r"\w*Error: Jest: Got error running global(Setup|Teardown) ", Sign::Overturns),
    Rule::fixed(Jest, r"No tests found(, exiting with code \d| related to files changed)", Sign::NO_TESTS),

    Rule::judged(Vitest, r" +Tests  (no tests$|\d+ (failed|passed|skipped|todo|expected fail).* \(\d+\)$)", vitest),
    Rule::fixed(Vitest, r" +Errors  \d+ errors?$|Type Errors  \d+ failed$", Sign::Overturns),
    // A global teardown threw. Whether that sets the exit code depends on the version.
    Rule::fixed(Vitest, r"error during close ", Sign::Doubts),
    Rule::fixed(Vitest, r"No test files found, exiting with code \d", Sign::NO_TESTS),

    Rule::fixed(Coverage, r"ERROR: (Coverage for \w+ \([\d.]+%\) does not meet |Uncovered (count for )?\w+ \(\d+\) ?exceed)", Sign::FAILED),

    Rule::judged(Mocha, r"  \d+ passing \(\d+(ms|s|m|h)\)$", mocha),
    Rule::fixed(Mocha, r"  [1-9]\d* failing$|.*[/\\]mocha[/\\]lib[/\\]runner\.c?js:\d+$", Sign::Overturns),
    Rule::fixed(Mocha, r"Error: No test files found", Sign::NO_TESTS),

    Rule::judged(Bun, r"Ran \d+ tests? across \d+ files?\. \[", bun),
    Rule::fixed(Bun, r"Bailed out after \d+ failures?$", Sign::Overturns),
    Rule::fixed(Bun, r#"No tests found!$|error: regex ".*" matched 0 tests\."#, Sign::NO_TESTS),

    Rule::judged(Deno, r"ok \| \d+ passed( \(\d+ steps?\))? \| 0 failed ", deno),
    Rule::fixed(Deno, r"FAILED \| \d+ passed( \(\d+ steps?\))? \| \d+ failed ", Sign::FAILED),
    Rule::fixed(Deno, r#"error: Test failed( because the "only" option was used)?$"#, Sign::Overturns),
    Rule::fixed(Deno, r"error: No test modules found$", Sign::NO_TESTS),

    Rule::judged(Playwright, r"  [1-9]\d* passed \([\d.]+(ms|s|m|h)\)$", playwright),
    Rule::judged(Playwright, r"  \d+ (failed|interrupted)$", |place| lists_tests(place).then_some(Sign::Fails)),
    // Flaky tests fail a run under `--fail-on-flaky-tests`.
    Rule::fixed(Playwright, r"  \d+ (flaky|did not run)$", Sign::Doubts),
    Rule::judged(Playwright, r"  \d+ skipped$", playwright_skipped),
    Rule::fixed(Playwright, r"  \d+ errors? (was|were) not a part of any test|Timed out waiting [\d.]+s for the .+ to run$", Sign::Overturns),
    Rule::fixed(Playwright, r"Error: No tests found\.?$", Sign::NO_TESTS),
];

/// A suite that failed to load shows only in the count of suites, on the line above.
fn jest(place: &Place) -> Option<Sign> {
    if count_before(place.line, &["failed"]) > 0 {
        return Some(Sign::FAILED);
    }
    let suites = place.previous()?.strip_prefix("Test Suites: ")?;
    if count_before(suites, &["failed"]) > 0 {
        return Some(Sign::FAILED);
    }
    // On a terminal the same lines show the progress so far.
    if count_before(suites, &["passed", "skipped"]) < count_before(suites, &["total"]) {
        return None;
    }
    let outcome = tally(count_before(place.line, &["passed"]), 0);
    // A missed coverage threshold stands just above the counts.
    let seen = place.sees_past(|line| line.starts_with("Test Suites: "));
    Some(Sign::run_if_seen(outcome, seen))
}

/// A file that failed to load shows only in the count of files, on the line above.
fn vitest(place: &Place) -> Option<Sign> {
    if count_before(place.line, &["failed"]) > 0 {
        return Some(Sign::FAILED);
    }
    let files = place
        .previous()?
        .trim_start()
        .strip_prefix("Test Files  ")?;
    if count_before(files, &["failed"]) > 0 {
        return Some(Sign::FAILED);
    }
    // Files are missing from the counts while a run is under way, or after a worker has died.
    let total = files.rsplit_once('(')?.1.trim_end_matches(')');
    if count_before(files, &["passed", "skipped", "todo"]) < total.parse().ok()? {
        return None;
    }
    Some(Sign::run(tally(count_before(place.line, &["passed"]), 0)))
}

fn mocha(place: &Place) -> Option<Sign> {
    Some(Sign::run(tally(count_before(place.line, &["passing"]), 0)))
}

fn bun(place: &Place) -> Option<Sign> {
    // The counts stand one to a line, from ` 3 pass` down.
    let top = place.above.iter().rposition(|line| line.ends_with(" pass"));
    let (before, counts) = place.above.split_at(top.unwrap_or(0));
    let count = |labels| {
        let near = counts.iter().rev().take(BUN_COUNT_LINES);
        let is_count = |line: &&&str| line.split_whitespace().count() == 2;
        near.filter(is_count)
            .map(|line| count_before(line, labels))
            .max()
    };
    if count(&["fail", "error", "errors"])? > 0 {
        return Some(Sign::FAILED);
    }
    top?;
    // A missed coverage threshold sets the exit code and prints nothing beyond the usual table.
    if before.last().is_some_and(|line| line.contains("---|---")) {
        return None;
    }
    Some(Sign::run_if_seen(
        tally(count(&["pass"])?, 0),
        before.len() > 1,
    ))
}

fn deno(place: &Place) -> Option<Sign> {
    Some(Sign::run(tally(count_before(place.line, &["passed"]), 0)))
}

/// Playwright puts the count of passes last, below its lists of failed and flaky tests.
fn playwright(place: &Place) -> Option<Sign> {
    let in_counts =
        |line: &str| line.ends_with(" skipped") || line.starts_with("    ") && line.contains(" › ");
    Some(Sign::run_if_seen(
        Outcome::Passed,
        place.sees_past(in_counts),
    ))
}

fn playwright_skipped(place: &Place) -> Option<Sign> {
    let more = |line: &str| line.contains(" passed (") || line.ends_with(" did not run");
    (!place.next().is_some_and(more)).then_some(Sign::NO_TESTS)
}

fn lists_tests(place: &Place) -> bool {
    place.next().is_some_and(|line| line.contains(" › "))
}
