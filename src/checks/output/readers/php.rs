//! PHPUnit.

use crate::checks::output::Tool::Phpunit;
use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::count_after;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::fixed(Phpunit, r"OK \([1-9]\d* tests?, \d+ assertions?\)$", Sign::PASSED),
    Rule::judged(Phpunit, r"Tests: \d+, Assertions: \d+(, [A-Za-z ]+: \d+)*\.$", counts),
    Rule::fixed(Phpunit, r"No tests executed!$", Sign::NO_TESTS),
];

fn counts(place: &Place) -> Option<Sign> {
    let count = |labels| count_after(place.line, labels);
    if count(&["Errors", "Failures"]) > 0 {
        return Some(Sign::FAILED);
    }
    // The project's `failOn…` settings decide whether these fail the run.
    if count(&["Risky", "Warnings", "Deprecations", "Notices"]) > 0 {
        return None;
    }
    let passed = count(&["Tests"]).saturating_sub(count(&["Skipped", "Incomplete"]));
    Some(Sign::run(tally(passed, 0)))
}
