//! Cargo, its test harness and cargo-nextest.

use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::count_before;
use crate::checks::output::{Outcome, Tool::*};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::fixed(Cargo, r" *Finished (`[\w-]+` profile|\w+) \[[^\]]+\] target\(s\) in ", Sign::PASSED),
    Rule::fixed(Cargo, r"error: (could not compile `|could not document `|failed to run custom build command for `)", Sign::part(Outcome::Failed)),
    Rule::fixed(Cargo, r"warning: build failed, waiting for other jobs to finish", Sign::part(Outcome::Failed)),

    Rule::fixed(CargoTest, r"running \d+ tests?$", Sign::Begins),
    Rule::judged(CargoTest, r"test result: (ok|FAILED)\. \d+ passed; \d+ failed; ", test_binary),
    Rule::fixed(CargoTest, r"error: ((doc)?test|bench) failed, to rerun pass |error: \d+ targets? failed:$", Sign::FAILED),

    Rule::judged(Nextest, r" *Summary \[ *\d+\.\d+s\] \d+(/\d+)? tests? run: ", nextest),
    Rule::fixed(Nextest, r"error: test run failed$", Sign::Overturns),
];

fn test_binary(place: &Place) -> Option<Sign> {
    Some(Sign::part(tally(
        count_before(place.line, &["passed"]),
        count_before(place.line, &["failed"]),
    )))
}

fn nextest(place: &Place) -> Option<Sign> {
    // `2/5 tests run` is a run that was cancelled.
    if place.line.contains('/') {
        return Some(Sign::FAILED);
    }
    Some(Sign::run(tally(
        count_before(place.line, &["passed"]),
        count_before(place.line, &["failed", "timed", "exec"]),
    )))
}
