//! ExUnit.

use crate::checks::output::Tool::ExUnit;
use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::count_before;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::judged(ExUnit, r"(\d+ (doctests?|property|properties|features?|tests?), )+\d+ failures?(, \d+ (excluded|invalid|skipped))*( \(\d+ excluded\))?$", counts),
];

/// An umbrella project prints these counts for each application, and nothing at the end.
fn counts(place: &Place) -> Option<Sign> {
    // Excluded tests in brackets are not part of the total.
    let counted = place.line.split('(').next()?;
    let count = |labels| count_before(counted, labels);
    let total = count(&[
        "test",
        "tests",
        "doctest",
        "doctests",
        "property",
        "properties",
        "feature",
        "features",
    ]);
    let passed = total.saturating_sub(count(&["excluded", "skipped"]));
    Some(Sign::fragment(tally(
        passed,
        count(&["failure", "failures", "invalid"]),
    )))
}
