//! RSpec, Minitest and SimpleCov.

use crate::checks::output::Tool::*;
use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::count_before;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::judged(Rspec, r"\d+ examples?, \d+ failures?(, \d+ pendings?)?(, \d+ errors? occurred outside of examples)?$", counts),
    Rule::fixed(Rspec, r"rspec '?\./\S+[:\]]\S* # ", Sign::Overturns),
    Rule::fixed(Rspec, r"RSpec is shutting down and will print the summary report", Sign::Fails),

    Rule::judged(Minitest, r"\d+ (runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips$", counts),
    Rule::fixed(Minitest, r"[.SFE]*Interrupted\. Exiting\.\.\.$", Sign::Fails),

    Rule::fixed(Coverage, r"SimpleCov failed with exit \d+", Sign::FAILED),
];

fn counts(place: &Place) -> Option<Sign> {
    let count = |labels| count_before(place.line, labels);
    let total = count(&["example", "examples", "runs", "tests"]);
    let passed = total.saturating_sub(count(&["pending", "pendings", "skips"]));
    Some(Sign::run(tally(
        passed,
        count(&["failure", "failures", "error", "errors"]),
    )))
}
