//! JavaScript test runners: node:test, Jest, Vitest, Mocha, Bun, Deno and Playwright.

use crate::checks::output::Tool::*;
use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::{count_after, count_before};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::judged(NodeTest, r"(#|ℹ) fail \d+$", node_test),
    Rule::fixed(NodeTest, r"✖ failing tests:$|(#|ℹ) Error: [\d.]+% \w+ coverage does not meet threshold", Sign::Overturns),

    Rule::judged(Jest, r"Tests: +(\d+ (failed|skipped|todo|passed), )*\d+ total$", jest),
    Rule::fixed(Jest, r"Jest: .*([Cc]overage .*(threshold|was not found)|[Uu]ncovered count)|  ● Test suite failed to run$|Test run was interrupted\.$", Sign::Fails),
    Rule::fixed(Jest, r"No tests found(, exiting with code \d| related to files changed)", Sign::NO_TESTS),

    Rule::judged(Vitest, r" +Tests  (no tests$|\d+ (failed|passed|skipped|todo|expected fail).* \(\d+\)$)", vitest),
    Rule::fixed(Vitest, r" +Errors  \d+ errors?$|Type Errors  \d+ failed$", Sign::Overturns),
    Rule::fixed(Vitest, r"No test files found, exiting with code \d", Sign::NO_TESTS),

    Rule::fixed(Coverage, r"ERROR: (Coverage for \w+ \([\d.]+%\) does not meet |Uncovered (count for )?\w+ \(\d+\) ?exceed)", Sign::FAILED),

    Rule::judged(Mocha, r"  \d+ passing \(\d+(ms|s|m|h)\)$", mocha),
    Rule::fixed(Mocha, r"  [1-9]\d* failing$", Sign::Overturns),
];

fn node_test(place: &Place) -> Option<Sign> {
    let cancelled = place.next().map(|line| count_after(line, &["cancelled"]));
    if count_after(place.line, &["fail"]) > 0 || cancelled > Some(0) {
        return Some(Sign::FAILED);
    }
    cancelled?;
    Some(Sign::run(tally(
        count_after(place.previous()?, &["pass"]),
        0,
    )))
}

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
    Some(Sign::run_if_seen(outcome, place.above.len() > 1))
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
