//! Node.js.

use super::prelude::*;
use crate::checks::NPM_SCRIPT_RUNNER;

pub const TOOLS: &[Tool] = &[
    tool(&["node"])
        .checks(&[
            NODE_TESTS,
            check("node", Check).needs("--check -c").silent(),
        ])
        .tasks(&[tasks(NPM_SCRIPT_RUNNER, Naming::ValueOf(List("--run")))]),
    tool(&["tsx"]).checks(&[NODE_TESTS]),
];

const NODE_TESTS: Runner = check("node-test", Test)
    .needs("--test")
    .prints(&[NODE_TEST])
    .valued(
        "-r --test-concurrency --test-timeout --test-reporter-destination \
                --test-name-pattern --test-skip-pattern --test-shard",
    )
    .filters("--test-name-pattern --test-skip-pattern --test-only --test-shard");

/// The spec and TAP reporters of `node --test`.
///
/// Their counts are not enough. A file in which no test ran counts as one pass, and a suite whose
/// body or hook throws counts as no failure.
const NODE_TEST: Format = Format {
    name: "node-test",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(&[r"(#|ℹ) fail \d+$"], counts),
        Rule::judged(&[r" *✖ .+ \([\d.]+ms\)$"], failed_test),
        Rule::judged(&[r" *not ok \d+ - "], failed_test),
        Rule::judged(&[r"✖ failing tests:$"], failing_tests),
        Rule::fixed(
            &[r"(#|ℹ) Error: [\d.]+% \w+ coverage does not meet threshold"],
            Sign::Overturns,
        ),
        Rule::fixed(
            &[concat!(
                r"(#|ℹ) (Error|Warning): ",
                r".+ generated asynchronous activity after the test ended"
            )],
            Sign::Fails,
        ),
    ],
};

const EXTENSIONS: [&str; 6] = [".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"];

/// The count with this label, from the lines around that of the failures.
fn count(place: &Place, label: &str) -> Option<u64> {
    let is_count =
        |line: &str| line.starts_with(['#', 'ℹ']) && line.split(' ').nth(1) == Some(label);
    let line = match label {
        "suites" | "pass" => place.find_above(is_count),
        _ => place.find_below(is_count),
    };
    Some(count_after(line?, &[label]))
}

fn counts(place: &Place) -> Option<Sign> {
    let sign = outcome(place)?;
    // A filter may have left only some of the lines.
    let counts = ["pass", "cancelled", "skipped", "todo"].map(|label| count(place, label));
    let [Some(passed), Some(cancelled), Some(skipped), Some(todo)] = counts else {
        return Some(sign);
    };
    Some(sign.counting(Counts {
        passed,
        failed: count_after(place.line, &["fail"]).saturating_add(cancelled),
        skipped: skipped.saturating_add(todo),
    }))
}

fn outcome(place: &Place) -> Option<Sign> {
    let cancelled = count(place, "cancelled");
    if count_after(place.line, &["fail"]) > 0 || cancelled > Some(0) {
        return Some(Sign::FAILED);
    }
    cancelled?;

    let passes = place.above.iter().filter_map(|line| passed_name(line));
    let files = passes.clone().filter(|name| is_file(name)).count();
    if count(place, "pass")? <= files as u64 {
        return Some(Sign::NO_TESTS);
    }
    // The spec reporter repeats a suite's failure below the counts. TAP does not.
    let suites = count(place, "suites");
    let suites_accounted_for =
        place.line.starts_with('ℹ') || suites == Some(0) || place.above.contains(&"TAP version 13");
    // A file that has a suite is not itself counted as a pass.
    let seen = suites_accounted_for && (passes.count() > files || suites > Some(0));
    Some(Sign::run_if_seen(Outcome::Passed, seen))
}

/// A result that is repeated below the counts belongs to the run that they ended.
fn failed_test(place: &Place) -> Option<Sign> {
    let is_repeat = place
        .previous()
        .is_some_and(|line| line.starts_with("test at ") || line == "✖ failing tests:");
    (!is_repeat && !is_excused(place.line)).then_some(Sign::Fails)
}

/// The list also holds todo tests, which may fail without failing the run.
fn failing_tests(place: &Place) -> Option<Sign> {
    let is_failure = |line: &&str| line.starts_with("✖ ") && !is_excused(line);
    place
        .below
        .iter()
        .any(is_failure)
        .then_some(Sign::Overturns)
}

/// Whether a result carries a skip or todo directive. The spec reporter puts it after the time.
fn is_excused(line: &str) -> bool {
    ["ms) # ", " # TODO", " # SKIP"]
        .iter()
        .any(|mark| line.contains(mark))
}

/// The name in `✔ name (1.2ms)` or `ok 1 - name`.
fn passed_name(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let name = match line.strip_prefix("✔ ") {
        Some(rest) => rest.rsplit_once(" (").map_or(rest, |(name, _)| name),
        None => line.strip_prefix("ok ")?.split_once(" - ")?.1,
    };
    (!is_excused(line)).then_some(name)
}

/// A test's own name may end in a file name, as in `loads config.js`.
fn is_file(name: &str) -> bool {
    let first_word = name.split(' ').next().unwrap_or(name);
    (first_word == name || first_word.contains(['/', '\\']))
        && EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}
