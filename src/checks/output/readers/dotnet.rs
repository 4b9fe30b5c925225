//! `dotnet build`, and `dotnet test` with VSTest or Microsoft.Testing.Platform.

use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::count_after;
use crate::checks::output::{Outcome, Tool::*};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::fixed(DotnetBuild, r"Build succeeded( with \d+ warning\(s\))? in [\d.,]+s$", Sign::PASSED),
    Rule::fixed(DotnetBuild, r"Build failed with \d+ error\(s\)|    [1-9]\d* Error\(s\)$", Sign::FAILED),
    Rule::judged(DotnetBuild, r"    0 Error\(s\)$", no_errors),
    Rule::fixed(DotnetBuild, r"Build FAILED\.$|\S.*: error [A-Z]+\d+: .*\[.+proj(::.+)?\]$|MSBUILD : error MSB\d+: ", Sign::Fails),

    Rule::judged(DotnetTest, r"(Passed|Failed|Skipped)! +- Failed: +\d+, Passed: +\d+, ", project),
    Rule::judged(DotnetTest, r"Test Run Successful\.$", verbose_project),
    Rule::fixed(DotnetTest, r"Test Run (Failed\.|Canceled\.|Aborted\.|Aborted with error .*)$|The active test run was aborted\. ", Sign::Fails),
    Rule::fixed(DotnetTest, r"No test (matches the given testcase filter|is available in) ", Sign::part(Outcome::NoTests)),
    Rule::judged(DotnetTest, r"Test summary: total: \d+, failed: \d+, succeeded: \d+", terminal_summary),
    Rule::judged(DotnetTest, r"Test run summary: Passed!", platform_summary),
    Rule::fixed(DotnetTest, r"Test run summary: (Failed!|Aborted|Minimum expected tests)", Sign::FAILED),
    Rule::fixed(DotnetTest, r"Test run summary: Zero tests ran", Sign::NO_TESTS),
];

/// A task can fail without logging an error, so the count needs the verdict above it.
fn no_errors(place: &Place) -> Option<Sign> {
    place
        .above
        .contains(&"Build succeeded.")
        .then_some(Sign::PASSED)
}

fn project(place: &Place) -> Option<Sign> {
    let count = |label| count_after(place.line, &[label]);
    let failed = count("Failed").max(place.line.starts_with("Failed!").into());
    Some(Sign::fragment(tally(count("Passed"), failed)))
}

/// `Total tests: N` follows, and then the count of passes unless it is zero.
fn verbose_project(place: &Place) -> Option<Sign> {
    Some(Sign::fragment(tally(
        count_after(place.below.get(1)?, &["Passed"]),
        0,
    )))
}

/// The terminal logger sums up all projects, and reports a crash in the build's verdict below.
fn terminal_summary(place: &Place) -> Option<Sign> {
    let count = |label| count_after(place.line, &[label]);
    Some(Sign::run(tally(count("succeeded"), count("failed"))))
}

fn platform_summary(place: &Place) -> Option<Sign> {
    let mut counts = place.below.iter().take_while(|line| line.starts_with("  "));
    let passed = counts.find(|line| line.starts_with("  succeeded: "))?;
    Some(Sign::run(tally(count_after(passed, &["succeeded"]), 0)))
}
