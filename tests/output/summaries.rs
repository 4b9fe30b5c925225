//! How many summaries a text gives, in which order, and how much each speaks for.

use dsh_receipts::internal::checks::output::Extent::{Fragment, Part, Run};
use dsh_receipts::internal::checks::output::Outcome::{Failed, NoTests, Passed};
use dsh_receipts::internal::checks::output::{Extent, Kind, Outcome, Streams, View, overall, read};

use crate::fixture::{RUNS, last_lines};

fn recorded(names: &[&str]) -> String {
    let run = |name| RUNS.iter().find(|run| run.name == name).unwrap();
    names
        .iter()
        .map(|&name| run(name).text(Streams::Both))
        .collect()
}

fn summaries(text: &str) -> Vec<(&'static str, Outcome, Extent)> {
    read(text)
        .iter()
        .map(|s| (s.format.name, s.outcome, s.extent))
        .collect()
}

#[test]
fn each_run_gives_one_summary_in_order() {
    let text = recorded(&[
        "pytest/fail",
        "pytest/pass",
        "ruff/fail",
        "mypy/pass",
        "tsc/pretty",
        "biome/fail",
        "mocha/fail",
        "vitest/unhandled",
        "vitest/pass",
        "jest/coverage",
        "node/spec-hook",
    ]);
    assert_eq!(
        summaries(&text),
        [
            ("pytest", Failed, Run),
            ("pytest", Passed, Run),
            ("ruff", Failed, Run),
            ("mypy", Passed, Run),
            ("tsc", Failed, Run),
            ("biome", Failed, Run),
            ("mocha", Failed, Run),
            ("vitest", Failed, Run),
            ("vitest", Passed, Run),
            ("jest", Failed, Run),
            ("node-test", Failed, Run),
        ]
    );
}

#[test]
fn cargo_gives_a_part_for_each_binary() {
    assert_eq!(
        summaries(&recorded(&["cargo-test/no-fail-fast"])),
        [
            ("cargo", Passed, Run),
            ("cargo-test", Failed, Part),
            ("cargo-test", Failed, Run),
            ("cargo-test", Passed, Part),
            ("cargo-test", NoTests, Part),
            ("cargo-test", Failed, Run),
        ]
    );
}

#[test]
fn empty_doc_tests_alone_tell_nothing() {
    let text = recorded(&["cargo-test/pass"]);
    let (tail, view) = last_lines(&text, 5);
    assert_eq!(summaries(tail), [("cargo-test", NoTests, Part)]);
    assert_eq!(overall(&read(tail), Kind::Test, view), None);
}

#[test]
fn a_test_binary_that_never_ends_withdraws_the_earlier_passes() {
    let text = recorded(&["cargo-test/quiet"]) + "running 3 tests\n";
    assert_eq!(summaries(&text), []);
}

#[test]
fn a_dotnet_project_passes_only_when_nothing_was_cut() {
    let text = recorded(&["dotnet-test/pass"]);
    assert_eq!(summaries(&text), [("dotnet-test", Passed, Fragment)]);
    assert_eq!(overall(&read(&text), Kind::Test, View::Tail), None);
}

#[test]
fn counts_of_a_run_still_under_way_are_not_a_pass() {
    let jest =
        "PASS ./a.test.js\nTest Suites: 1 passed, 1 of 3 total\nTests:       1 passed, 1 total\n";
    let vitest = " Test Files  1 passed (3)\n      Tests  1 passed (1)\n";
    assert_eq!(summaries(jest), []);
    assert_eq!(summaries(vitest), []);
}

#[test]
fn a_count_too_large_to_hold_still_counts() {
    let text = format!(".\n{} failed, 1 passed in 0.10s\n", "9".repeat(40));
    assert_eq!(summaries(&text), [("pytest", Failed, Run)]);
}
