//! JavaScript test runners.

use super::coverage::COVERAGE;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["jest"]).clusters("ctw").checks(&[check("jest", Test)
        .prints(&[JEST, COVERAGE])
        .idle("--listTests --collectTests --showConfig --clearCache --init -v")
        .valued(
            "-c -w -t --maxWorkers --testTimeout --testNamePattern --rootDir --testEnvironment \
                --outputFile --reporters --coverageReporters --collectCoverageFrom --seed",
        )
        .filters(
            "-t -o -f --testPathPattern --testPathPatterns --testPathIgnorePatterns \
                --onlyChanged --onlyFailures --changedSince --lastCommit --selectProjects \
                --ignoreProjects",
        )
        .other_suite("-c --rootDir --roots --testMatch --testRegex")
        .lenient_with("--testFailureExitCode")]),
    tool(&["vitest"]).checks(&[check("vitest", Test)
        .prints(&[VITEST, COVERAGE])
        .idle(
            "list watch dev init bench doctor complete -w -v --clearCache --listTags \
                --mergeReports --standalone",
        )
        .modes("run")
        .valued(
            "-c -r -t -p --root --mode --pool --environment --maxWorkers --testTimeout --bail \
                --retry --outputFile --testNamePattern",
        )
        .filters("-t -p --dir --tagsFilter")
        .other_suite("-c -r --root")
        .widens("--typecheck")]),
    tool(&["mocha", "_mocha", "ts-mocha"])
        .options_from(&["MOCHA_OPTIONS"])
        .checks(&[check("mocha", Test)
            .prints(&[MOCHA, COVERAGE])
            .idle("init --dry-run --list-reporters --list-interfaces -w -V")
            .valued("-r -R -t -u -g -f --grep --fgrep --extension")
            .filters("-g -f --fgrep")
            .overrides("--no-package --package --spec")
            .lenient_with("--pass-on-failing-test-suite")]),
    tool(&["playwright"]).checks(&[check("playwright", Test)
        .on(&["test"])
        .prints(&[PLAYWRIGHT])
        .idle("--list")
        .valued("-c -j -g --grep --workers --retries --repeat-each --max-failures --trace")
        .filters("-g --last-failed --grep-invert --only-changed --test-list")
        .other_suite("-c")]),
    tool(&["cypress"]).checks(&[check("cypress", Test)
        .on(&["run"])
        .prints(&[CYPRESS, MOCHA])
        .valued("-b -s -C --browser --spec --config-file")
        .filters("--spec -s")
        .other_suite("-C --config-file --component")]),
    tool(&["karma"]).checks(&[check("karma", Test)
        .on(&["start"])
        .prints(&[KARMA])
        .valued("--browsers --reporters")]),
    tool(&["jasmine"]).checks(&[check("jasmine", Test)
        .prints(&[JASMINE, COVERAGE])
        .idle("init examples enumerate help version -v")]),
    tool(&["ava"]).checks(&[check("ava", Test)
        .prints(&[AVA, COVERAGE])
        .idle("-w reset-cache")
        .valued("-m -T -c --match")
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
                r"  ● (Test suite failed to run$|\S.* › )",
                r" ?FAIL  ?(\S+ +)?\S+\.[cm]?[jt]sx?( \([\d.]+ m?s.*\))?$",
                r" +✕ .+ \(\d+ ms\)$",
                r"Test Suites: \d+ failed, ",
                r"Test run was interrupted\.$",
            ],
            Sign::Fails,
        ),
        // A test ended Jest's own process.
        Rule::fixed(&[r"  ● +process\.exit called with "], Sign::Begins),
        Rule::fixed(
            &[
                r"Snapshots: +(\d+ \w+( \w+)?, )*\d+ updated, ",
                r" › \d+ snapshots? updated",
            ],
            Sign::Snapshots,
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
        Rule::fixed(&[r" RUN  v\d+\.\d+"], Sign::Begins),
        Rule::fixed(
            &[
                r" FAIL  .+( > | \[ .+ \]$)",
                r" (❯|×) .+ \(\d+ tests? \| \d+ failed",
                r"(⎯)+ (Failed (Tests|Suites) \d+|Startup Error) ⎯",
                r" Test Files  \d+ failed",
            ],
            Sign::Fails,
        ),
        Rule::fixed(&[r"(  Snapshots  | {13})\d+ updated$"], Sign::Snapshots),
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
        Rule::judged(&[r"  \d+\) \S"], mocha_failure),
        Rule::fixed(&[r"Error: No test files found"], Sign::NO_TESTS),
    ],
};

const PLAYWRIGHT: Format = Format {
    name: "playwright",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(&[r"  [1-9]\d* passed \([\d.]+(ms|s|m|h)\)$"], playwright),
        Rule::judged(&[r"  \d+ (failed|interrupted)$"], playwright_failed),
        Rule::fixed(
            &[r"Running [1-9]\d* tests? using \d+ workers?"],
            Sign::Begins,
        ),
        Rule::fixed(&[r".+ is re-generated, writing actual\.$"], Sign::Snapshots),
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

const CYPRESS: Format = Format {
    name: "cypress",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(&[r"  \(Run Starting\)$"], Sign::Begins),
        Rule::judged(
            &[r"    \S+ +(All specs passed!|\d+ of \d+ failed \(\d+%\)) +\S+( +(\d+|-)){5}$"],
            cypress,
        ),
    ],
};

const KARMA: Format = Format {
    name: "karma",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"TOTAL: (\d+ FAILED, )?\d+ SUCCESS$"], karma),
        Rule::fixed(
            &[
                r"\S.*\): Executed \d+ of \d+ (\(\d+ FAILED\)|(\(skipped \d+\) )?(ERROR|DISCONNECTED))",
            ],
            Sign::Fails,
        ),
    ],
};

const JASMINE: Format = Format {
    name: "jasmine",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[r"\d+ specs?, \d+ failures?(, \d+ pending specs?)?$"],
            jasmine,
        ),
        Rule::fixed(
            &[r"Incomplete: fit\(\) or fdescribe\(\) was found"],
            Sign::Overturns,
        ),
        Rule::fixed(&[r"Incomplete: No specs found$"], Sign::NO_TESTS),
    ],
};

const AVA: Format = Format {
    name: "ava",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(&[r"  ─$"], ava),
        Rule::fixed(
            &[r"  \d+ (tests?|hooks?|lifecycle functions?) failed$"],
            Sign::Overturns,
        ),
        Rule::fixed(
            &[
                r"  \d+ (unhandled rejections?|uncaught exceptions?)$",
                r"  \d+ tests? remained pending after a timeout$",
            ],
            Sign::Overturns,
        ),
        Rule::fixed(
            &[
                r"  ✘ (\[fail\]: |Timed out while running|Exiting due to |\S+ exited (with|due to) )",
            ],
            Sign::Fails,
        ),
        // Whether an empty file fails the run depends on the version.
        Rule::fixed(&[r"  ✘ No tests found in "], Sign::Doubts),
        Rule::fixed(
            &[r"  ✘ Couldn’t find any (files to test|matching tests)"],
            Sign::NO_TESTS,
        ),
    ],
};

const MISSED_THRESHOLD: &str =
    "ERROR: Coverage for lines (50%) does not meet global threshold (90%)";

/// The counts in a line such as `1 failed, 2 skipped, 3 passed`.
fn counts_in(line: &str) -> Counts {
    Counts {
        passed: count_before(line, &["passed"]),
        failed: count_before(line, &["failed", "interrupted"]),
        skipped: count_before(line, &["skipped", "todo", "expected", "did"]),
    }
}

/// A suite that failed to load shows only in the count of suites, on the line above.
fn jest(place: &Place) -> Option<Sign> {
    let counts = counts_in(place.line);
    if counts.failed > 0 {
        return Some(Sign::FAILED.counting(counts));
    }
    let suites = place.find_above(|line| line.starts_with("Test Suites: "))?;
    if count_before(suites, &["failed"]) > 0 {
        return Some(Sign::FAILED.counting(counts));
    }
    // On a terminal the same lines show the progress so far.
    if count_before(suites, &["passed", "skipped"]) < count_before(suites, &["total"]) {
        return None;
    }
    let names_filter = |line: &str| {
        line.starts_with("Ran all test suites ")
            && ["related to", "matching", "within paths"]
                .iter()
                .any(|words| line.contains(words))
    };
    // A missed coverage threshold stands just above the counts.
    let seen = place.sees_past(|line| line.starts_with("Test Suites: "));
    let failures = &[r#"Jest: "global" coverage threshold for lines (90%) not met: 50%"#];
    Some(
        Sign::run_if_seen(tally(counts.passed, 0), seen)
            .counting(counts)
            .filtered_if(place.find_below(names_filter).is_some())
            .unless(failures),
    )
}

/// A file that failed to load shows only in the count of files, on the line above.
fn vitest(place: &Place) -> Option<Sign> {
    let counts = counts_in(place.line);
    if counts.failed > 0 {
        return Some(Sign::FAILED.counting(counts));
    }
    let files = place.find_above(|line| line.trim_start().starts_with("Test Files  "))?;
    if count_before(files, &["failed"]) > 0 {
        return Some(Sign::FAILED.counting(counts));
    }
    // Files are missing from the counts while a run is under way, or after a worker has died.
    let total = files
        .rsplit_once('(')?
        .1
        .trim_end_matches(')')
        .parse()
        .ok()?;
    if count_before(files, &["passed", "skipped", "todo"]) < total {
        return None;
    }
    let failures = &[
        "Vitest caught 1 unhandled error during the test run.\n     Errors  1 error",
        MISSED_THRESHOLD,
    ];
    let is_affected = |line: &str| line.trim_start().starts_with("Affected  ");
    let affected = place
        .find_above(is_affected)
        .or(place.find_below(is_affected));
    let is_filtered =
        affected.is_some_and(|line| count_after(line, &["Affected"]) < count_after(line, &["of"]));
    Some(
        Sign::run(tally(counts.passed, 0))
            .counting(counts)
            .filtered_if(is_filtered)
            .unless(failures),
    )
}

/// The other counts follow, one to a line.
fn mocha(place: &Place) -> Option<Sign> {
    let below = |label| {
        let line = place.find_below(|line| is_count(line) && line.ends_with(label));
        line.map_or(0, |line| count_before(line, &[label]))
    };
    let counts = Counts {
        passed: count_before(place.line, &["passing"]),
        failed: below("failing"),
        skipped: below("pending"),
    };
    let failures = &[
        "  1 failing",
        "    throw err;\nError: thrown after the last test",
    ];
    Some(
        Sign::run(tally(counts.passed, 0))
            .counting(counts)
            .unless(failures),
    )
}

/// A failure's report, below the counts: its titles, each further in, the last with a colon, and
/// then the error.
fn mocha_failure(place: &Place) -> Option<Sign> {
    let titles = place
        .below
        .iter()
        .take_while(|line| line.starts_with("       "));
    let error = place.below.get(titles.clone().count())?;
    let is_report = titles.last().unwrap_or(&place.line).ends_with(':')
        && error.starts_with("     ")
        && error.contains("Error");
    is_report.then_some(Sign::Overturns)
}

/// Playwright puts the count of passes last, below its lists of failed and flaky tests.
fn playwright(place: &Place) -> Option<Sign> {
    let in_counts = |line: &str| is_listed(line) || line.ends_with(" skipped");
    let failures = &[
        "  1 failed",
        "  1 interrupted\n  1 did not run",
        "  1 error was not a part of any test, see above for details",
    ];
    let sign = Sign::run_if_seen(Outcome::Passed, place.sees_past(in_counts));
    Some(sign.counting(playwright_counts(place)).unless(failures))
}

/// The last of the counts ends the run.
fn playwright_failed(place: &Place) -> Option<Sign> {
    place.find_below(is_listed)?;
    let mut rest = place
        .below
        .iter()
        .take_while(|line| is_listed(line) || is_count(line));
    if rest.any(|line| line.contains(" passed (") || line.ends_with(" skipped")) {
        return Some(Sign::Fails);
    }
    Some(Sign::FAILED.counting(playwright_counts(place)))
}

fn playwright_skipped(place: &Place) -> Option<Sign> {
    let more = |line: &str| line.contains(" passed (") || line.ends_with(" did not run");
    (!place.next().is_some_and(more)).then(|| Sign::NO_TESTS.counting(playwright_counts(place)))
}

/// The counts from this line up.
fn playwright_counts(place: &Place) -> Counts {
    let above = place.above.iter().rev().filter(|line| !is_listed(line));
    let lines = above.take_while(|line| is_count(line)).chain([&place.line]);
    counts_in(&Vec::from_iter(lines.copied()).join(" "))
}

fn is_listed(line: &str) -> bool {
    line.starts_with("    ") && line.contains(" › ")
}

fn is_count(line: &str) -> bool {
    let count = line
        .strip_prefix("  ")
        .and_then(|rest| rest.split_once(' '));
    count.is_some_and(|(number, _)| number.parse::<u64>().is_ok())
}

/// The last row of the table. Its last columns are passing, failing, pending and skipped.
fn cypress(place: &Place) -> Option<Sign> {
    let mut columns = place.line.split_whitespace().rev();
    let mut next = || {
        columns
            .next()
            .and_then(|word| word.parse().ok())
            .unwrap_or(0u64)
    };
    let counts = Counts {
        skipped: next().saturating_add(next()),
        failed: next(),
        passed: next(),
    };
    let outcome = tally(counts.passed, place.line.contains(" failed (").into());
    let sign = Sign::run(outcome).unless(&[]);
    // Mocha's summary of each spec has counted the same tests.
    let is_counted = place.above.iter().any(|line| line.contains(" passing ("));
    Some(if is_counted {
        sign
    } else {
        sign.counting(counts)
    })
}

/// Only the line of progress above counts the skipped tests.
fn karma(place: &Place) -> Option<Sign> {
    let passed = count_before(place.line, &["SUCCESS"]);
    let failed = count_before(place.line, &["FAILED"]);
    let skipped = count_after(place.previous().unwrap_or_default(), &["skipped"]);
    Some(counted(Sign::run, passed, failed, skipped))
}

fn jasmine(place: &Place) -> Option<Sign> {
    let failed = count_before(place.line, &["failure", "failures"]);
    let skipped = count_before(place.line, &["pending"]);
    let specs = count_before(place.line, &["spec", "specs"]);
    let selected = place.find_above(|line| line.starts_with("Ran ") && line.contains(" of "));
    Some(counted_of(Sign::run, specs, failed, skipped).filtered_if(selected.is_some()))
}

/// The counts stand below a rule. They do not repeat that a file exited early, and give no passes
/// beside failures.
fn ava(place: &Place) -> Option<Sign> {
    let lines = place
        .below
        .iter()
        .take(SUMMARY_LINES)
        .filter(|line| is_count(line) && line.contains(" test"));
    let lines = Vec::from_iter(lines.copied()).join(" ");
    let counts = counts_in(&lines.replace(" tests", "").replace(" test", ""));
    match tally(counts.passed, counts.failed) {
        _ if lines.is_empty() => None,
        Outcome::Failed => Some(Sign::FAILED),
        Outcome::NoTests => Some(Sign::NO_TESTS.counting(counts)),
        Outcome::Passed => Some(Sign::fragment(Outcome::Passed).counting(counts)),
    }
}
