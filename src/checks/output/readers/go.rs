//! `go test`.

use crate::checks::output::rule::{Place, Rule, Sign};
use crate::checks::output::{Outcome, Tool::GoTest};

// A terminal may have turned the tabs between the columns into spaces.
#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::judged(GoTest, r"ok  \s+\S+\s+(\d+\.\d+s|\(cached\))", package),
    Rule::fixed(GoTest, r"\?   \s+\S+\s+\[no test files\]$", Sign::part(Outcome::NoTests)),
    Rule::fixed(GoTest, r"FAIL\s+\S+\s+(\d+\.\d+s|\[(build|setup) failed\])$", Sign::part(Outcome::Failed)),
    Rule::judged(GoTest, r"FAIL$", closing_failure),
    Rule::fixed(GoTest, r"--- FAIL: \S+ \(\d+\.\d+s\)$", Sign::Fails),
];

/// The bare word could come from `|| echo FAIL`, so it needs one of Go's own lines above it.
fn closing_failure(place: &Place) -> Option<Sign> {
    let marks = ["ok  ", "?   ", "FAIL\t", "--- FAIL: "];
    let is_go = |line: &&str| marks.iter().any(|mark| line.starts_with(mark));
    place
        .above
        .iter()
        .any(is_go)
        .then_some(Sign::part(Outcome::Failed))
}

fn package(place: &Place) -> Option<Sign> {
    let idle = place.line.contains("[no tests to run]") || all_skipped(place.above);
    Some(Sign::part(if idle {
        Outcome::NoTests
    } else {
        Outcome::Passed
    }))
}

/// Only `-v` shows skips. A test whose subtests were all skipped is itself listed as passed.
fn all_skipped(lines: &[&str]) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is = |line: &str, mark| line.trim_start().starts_with(mark);
    let is_passed_leaf = |pair: &[&str]| {
        is(pair[0], "--- PASS") && !(is(pair[1], "--- ") && indent(pair[1]) > indent(pair[0]))
    };
    lines.iter().any(|line| is(line, "--- SKIP")) && !lines.windows(2).any(is_passed_leaf)
}
