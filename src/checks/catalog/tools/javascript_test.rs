//! JavaScript test runners.

use super::coverage::COVERAGE;
use super::javascript_build::JS_FRAMEWORK_TEST;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["jest"]).checks(&[check("jest", Test)
        .prints(&[JEST, COVERAGE])
        .idle("--listTests --showConfig --clearCache --init -v")
        .valued("-c -w --maxWorkers --testTimeout")
        .filters(
            "-t -o -f --testPathPattern --testPathPatterns \
                --testPathIgnorePatterns --onlyChanged --onlyFailures --changedSince \
                --selectProjects",
        )]),
    tool(&["vitest"]).checks(&[check("vitest", Test)
        .prints(&[VITEST, COVERAGE])
        .idle("list watch dev init bench -w -v --clearCache")
        .modes("run")
        .valued("-c --pool --environment --maxWorkers")
        .filters("-t --dir")]),
    tool(&["mocha", "_mocha", "ts-mocha"]).checks(&[check("mocha", Test)
        .prints(&[MOCHA, COVERAGE])
        .idle("init --dry-run --list-reporters -w -V")
        .valued("-r -R -t")
        .filters("-g -f --fgrep")
        .lenient_with("--pass-on-failing-test-suite")]),
    tool(&["playwright"]).checks(&[check("playwright", Test)
        .on(&["test"])
        .prints(&[PLAYWRIGHT])
        .idle("--list")
        .valued("-c -j --workers --retries")
        .filters("-g --last-failed --grep-invert --only-changed")]),
    tool(&["cypress"]).checks(&[check("cypress", Test)
        .on(&["run"])
        .valued("--browser")
        .filters("--spec -s")]),
    tool(&["karma"]).checks(&[check("karma", Test).on(&["start"])]),
    tool(&["jasmine"]).checks(&[check("jasmine", Test).idle("init examples")]),
    tool(&["ava"]).checks(&[check("ava", Test)
        .idle("-w reset-cache")
        .filters("-m --match")]),
    tool(&["tap", "tape", "uvu", "qunit"]).checks(&[check("tap", Test)]),
    tool(&["cucumber", "cucumber-js"]).checks(&[check("cucumber", Test)
        .idle("--dry-run -d")
        .filters("--tags -t --name")]),
    tool(&["wdio", "nightwatch", "testcafe", "web-test-runner", "wtr"]).checks(&[check(
        "webdriver",
        Test,
    )
    .modes("run")
    .idle("config install repl")]),
    tool(&["rstest", "detox"]).checks(&[JS_FRAMEWORK_TEST]),
];

const JEST: Format = Format {
    name: "jest",
    kind: Kind::Test,
    streams: Streams::Stderr,
    rules: &[
        Rule::judged(
            &[r"Tests: +(\d+ (failed|skipped|todo|passed), )*\d+ total$"],
            jest,
        ),
        Rule::fixed(
            &[
                r"Jest: .*([Cc]overage .*(threshold|was not found)|[Uu]ncovered count)",
                r"  ● Test suite failed to run$",
                r"Test run was interrupted\.$",
            ],
            Sign::Fails,
        ),
        // This sets the exit code only when the tests ran in Jest's own process.
        Rule::fixed(
            &[
                r" +● +Cannot log after tests are done",
                r"ReferenceError: You are trying to .+ torn down",
                r"ReferenceError: You are trying to .+ outside of the scope of the test",
            ],
            Sign::Doubts,
        ),
        Rule::fixed(
            &[r"\w*Error: Jest: Got error running global(Setup|Teardown) "],
            Sign::Overturns,
        ),
        Rule::fixed(
            &[r"No tests found(, exiting with code \d| related to files changed)"],
            Sign::NO_TESTS,
        ),
    ],
};

const VITEST: Format = Format {
    name: "vitest",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[
                r" +Tests  no tests$",
                r" +Tests  \d+ (failed|passed|skipped|todo|expected fail).* \(\d+\)$",
            ],
            vitest,
        ),
        Rule::fixed(
            &[r" +Errors  \d+ errors?$", r"Type Errors  \d+ failed$"],
            Sign::Overturns,
        ),
        // A global teardown threw. Whether that sets the exit code depends on the version.
        Rule::fixed(&[r"error during close "], Sign::Doubts),
        Rule::fixed(
            &[r"No test files found, exiting with code \d"],
            Sign::NO_TESTS,
        ),
    ],
};

const MOCHA: Format = Format {
    name: "mocha",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"  \d+ passing \(\d+(ms|s|m|h)\)$"], mocha),
        Rule::fixed(
            &[
                r"  [1-9]\d* failing$",
                r".*[/\\]mocha[/\\]lib[/\\]runner\.c?js:\d+$",
            ],
            Sign::Overturns,
        ),
        Rule::fixed(&[r"Error: No test files found"], Sign::NO_TESTS),
    ],
};

const PLAYWRIGHT: Format = Format {
    name: "playwright",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(&[r"  [1-9]\d* passed \([\d.]+(ms|s|m|h)\)$"], playwright),
        Rule::judged(&[r"  \d+ (failed|interrupted)$"], |place| {
            lists_tests(place).then_some(Sign::Fails)
        }),
        // Flaky tests fail a run under `--fail-on-flaky-tests`.
        Rule::fixed(&[r"  \d+ (flaky|did not run)$"], Sign::Doubts),
        Rule::judged(&[r"  \d+ skipped$"], playwright_skipped),
        Rule::fixed(
            &[
                r"  \d+ errors? (was|were) not a part of any test",
                r"Timed out waiting [\d.]+s for the .+ to run$",
            ],
            Sign::Overturns,
        ),
        Rule::fixed(&[r"Error: No tests found\.?$"], Sign::NO_TESTS),
    ],
};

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

/// Playwright puts the count of passes last, below its lists of failed and flaky tests.
fn playwright(place: &Place) -> Option<Sign> {
    let in_counts = |line: &str| {
        let is_listed = line.starts_with("    ") && line.contains(" › ");
        is_listed || line.ends_with(" skipped")
    };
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
