//! Signs from the numbers in a summary.

use super::prelude::*;

/// The end of a run or part with these numbers of tests. `extent` is `Sign::run` or one of its kin.
pub fn counted(extent: fn(Outcome) -> Sign, passed: u64, failed: u64, skipped: u64) -> Sign {
    extent(tally(passed, failed)).counting(Counts {
        passed,
        failed,
        skipped,
    })
}

/// The same, where the summary gives a total in place of the passes.
pub fn counted_of(extent: fn(Outcome) -> Sign, total: u64, failed: u64, skipped: u64) -> Sign {
    let passed = total.saturating_sub(failed).saturating_sub(skipped);
    counted(extent, passed, failed, skipped)
}

/// The numbers in a line, in their order.
pub fn numbers(line: &str) -> Vec<u64> {
    line.split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
        .map(|digits| digits.parse().unwrap_or(u64::MAX))
        .collect()
}
