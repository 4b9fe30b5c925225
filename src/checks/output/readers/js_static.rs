//! JavaScript tools that check code without running it: tsc, ESLint, Biome, Prettier and Vite.

use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::count_after;
use crate::checks::output::{Outcome, Tool::*};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::fixed(Tsc, r"(\S.*(\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: ", Sign::Fails),
    Rule::fixed(Tsc, r"Found \d+ errors? in (\d+ files\.|the same file, starting at: .+|\S+:\d+)$", Sign::FAILED),

    Rule::fixed(Eslint, r"✖ \d+ problems? \([1-9]\d* errors?, \d+ warnings?\)$|Oops! Something went wrong! :\($", Sign::FAILED),
    Rule::judged(Eslint, r"✖ \d+ problems? \(0 errors, \d+ warnings?\)$", eslint_warnings),
    Rule::fixed(Eslint, r"ESLint found too many warnings \(maximum: \d+\)", Sign::Overturns),

    Rule::judged(Biome, r"Checked \d+ files? in [\d.]+(µs|ms|s)\. ", biome),
    Rule::fixed(Biome, r"  (×|✖) Some (errors|warnings) were emitted while ", Sign::Overturns),

    Rule::judged(Prettier, r"All matched files use Prettier code style!$", prettier),
    Rule::fixed(Prettier, r"\[warn\] Code style issues found in |Error occurred when checking code style in ", Sign::FAILED),
    Rule::fixed(Prettier, r"\[error\] (No files matching the pattern|No supported files|No parser could be inferred)", Sign::Fails),

    // One part for each environment, such as client and server.
    Rule::fixed(Vite, r"✓ built in [\dm. ]+s$", Sign::part(Outcome::Passed)),
    Rule::fixed(Vite, r"(✗|x) Build failed in \d|error during build:$", Sign::Overturns),
];

/// A file that ESLint was told to ignore gives a warning too, though nothing was checked.
fn eslint_warnings(place: &Place) -> Option<Sign> {
    let is_finding = |line: &&str| line.contains("  warning  ") && !line.contains("File ignored");
    place.above.iter().any(is_finding).then_some(Sign::PASSED)
}

fn biome(place: &Place) -> Option<Sign> {
    let errors = |line: &str| {
        line.starts_with("Found ") && (line.ends_with(" error.") || line.ends_with(" errors."))
    };
    let failed = place.next().is_some_and(errors);
    Some(Sign::run(tally(
        count_after(place.line, &["Checked"]),
        failed.into(),
    )))
}

/// Prettier says this even when a pattern matched no file, just below its complaint.
fn prettier(place: &Place) -> Option<Sign> {
    let seen = place.previous() == Some("Checking formatting...");
    Some(Sign::run_if_seen(Outcome::Passed, seen))
}
