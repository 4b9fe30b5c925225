//! CTest.

use crate::checks::output::Tool::Ctest;
use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::{count_after, count_before};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::judged(Ctest, r"\d+% tests passed(, \d+ tests failed)? out of \d+$", counts),
    Rule::fixed(Ctest, r"The following tests FAILED:$|Errors while running CTest$", Sign::Overturns),
    Rule::fixed(Ctest, r"No tests were found!!!$", Sign::NO_TESTS),
];

/// Skipped tests count as passed, and are listed below.
fn counts(place: &Place) -> Option<Sign> {
    let skipped = place
        .below
        .iter()
        .filter(|line| line.contains(" (Skipped)"))
        .count();
    let passed = count_after(place.line, &["of"]).saturating_sub(skipped as u64);
    let failed = place
        .line
        .split_once(", ")
        .map_or(0, |(_, rest)| count_before(rest, &["tests"]));
    Some(Sign::run(tally(passed, failed)))
}
