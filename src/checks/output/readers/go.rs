//! `go test`.

use crate::checks::output::rule::{Place, Rule, Sign};
use crate::checks::output::{Outcome, Tool::GoTest};

// A terminal may have turned the tabs between the columns into spaces.
#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::judged(GoTest, r"ok  \s+\S+\s+(\d+\.\d+s|\(cached\))", package),
    Rule::fixed(GoTest, r"\?   \s+\S+\s+\[no test files\]$", Sign::part(Outcome::NoTests)),
    Rule::fixed(GoTest, r"FAIL\s+\S+\s+(\d+\.\d+s|\[(build|setup) failed\])$", Sign::part(Outcome::Failed)),
    Rule::fixed(GoTest, r"--- FAIL: \S+ \(\d+\.\d+s\)$|FAIL$", Sign::Fails),
];

/// Only `-v` shows that a package's tests were all skipped.
fn package(place: &Place) -> Option<Sign> {
    let shows = |mark| place.above.iter().any(|line| line.starts_with(mark));
    let idle = place.line.contains("[no tests to run]") || shows("--- SKIP") && !shows("--- PASS");
    Some(Sign::part(if idle {
        Outcome::NoTests
    } else {
        Outcome::Passed
    }))
}
