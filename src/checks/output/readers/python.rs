//! pytest, unittest, coverage.py, mypy, Pyright and Ruff.

use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::{count_after, count_before};
use crate::checks::output::{Outcome, Tool::*};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::judged(Pytest, r"(=+ )?(no tests ran|\d+ (subtests )?(passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)(, \d+ [a-z ]+)*) in \d+\.\d+s( \([^)]+\))?( =+)?$", pytest),
    Rule::fixed(Pytest, r"(=+ )?(no tests|\d+(/\d+)? tests?) collected.* in \d+\.\d+s", Sign::NO_TESTS),
    Rule::fixed(Pytest, r"=+ (FAILURES|ERRORS) =+$", Sign::Fails),
    Rule::fixed(Pytest, r"(FAILED|ERROR) [^\s:]+\.py(::\S| - |$)", Sign::Fails),
    Rule::fixed(Pytest, r"!+ (KeyboardInterrupt|Interrupted: |stopping after \d+ failures|_pytest\.outcomes\.Exit|xdist\.dsession\.Interrupted).* !+$", Sign::Fails),
    Rule::fixed(Pytest, r"\(to show a full traceback on KeyboardInterrupt|INTERNALERROR> ", Sign::Fails),
    Rule::fixed(Pytest, r"FAIL Required test coverage of |ERROR: Coverage failure: |Tests pass, but maximum allowed warnings exceeded", Sign::Fails),
    Rule::fixed(Pytest, r"ImportError while loading conftest '", Sign::FAILED),

    Rule::judged(Unittest, r"Ran \d+ tests? in \d+\.\d+s$", unittest),
    Rule::fixed(Unittest, r"FAILED \((failures|errors|skipped|expected failures|unexpected successes)=\d+", Sign::FAILED),

    Rule::fixed(Coverage, r"Coverage failure: total of ", Sign::FAILED),

    Rule::fixed(Mypy, r"Success: no issues found in [1-9]\d* source files?$", Sign::PASSED),
    Rule::fixed(Mypy, r"Found \d+ errors? in \d+ files? \((checked \d+ source|errors prevented)", Sign::FAILED),
    Rule::fixed(Mypy, r"\S+\.pyi?(:\d+)+: error: .*  \[[a-z-]+\]$", Sign::Fails),
    Rule::fixed(Mypy, r"There are no \.py\[i\] files in directory ", Sign::NO_TESTS),

    Rule::judged(Pyright, r"\d+ errors?, \d+ warnings?, \d+ (informations?|notes?)$", pyright),

    Rule::fixed(Ruff, r"All checks passed!$|Found \d+ errors? \(\d+ fixed, 0 remaining\)\.$", Sign::PASSED),
    Rule::fixed(Ruff, r"Found \d+ errors? \(\d+ fixed, [1-9]\d* remaining\)\.$|ruff failed$", Sign::FAILED),
    Rule::judged(Ruff, r"Found \d+ errors?\.$", ruff_errors),
    Rule::fixed(Ruff, r"\[\*\] \d+ fixable with (the )?`--fix`|No fixes available \(\d+ hidden fix", Sign::Overturns),
    Rule::fixed(Ruff, r"warning: No Python files found under the given path", Sign::Empty),

    Rule::fixed(RuffFormat, r"\d+ files? would be reformatted(, \d+ files? already formatted)?$", Sign::FAILED),
    Rule::fixed(RuffFormat, r"error: Failed to (parse|format|read) \S+\.(pyi?|ipynb):", Sign::Fails),
    Rule::judged(RuffFormat, r"\d+ files? already formatted$", ruff_formatted),
];

fn pytest(place: &Place) -> Option<Sign> {
    if place
        .previous()
        .is_some_and(|line| line.ends_with(": KeyboardInterrupt"))
    {
        return Some(Sign::FAILED);
    }
    let outcome = tally(
        count_before(place.line, &["passed"]),
        count_before(place.line, &["failed", "error", "errors"]),
    );
    // A missed coverage threshold leaves the counts alone and stands above the `-r` report.
    let in_report = |line: &str| {
        line.contains("= short test summary info =")
            || ["PASSED ", "SKIPPED ", "XFAIL ", "XPASS "]
                .iter()
                .any(|word| line.starts_with(word))
    };
    let below_progress = place
        .previous()
        .is_some_and(|line| line.ends_with("[100%]"));
    Some(Sign::run_if_seen(
        outcome,
        below_progress || place.sees_past(in_report),
    ))
}

/// `OK` alone could be anyone's, and does not say how many tests ran.
fn unittest(place: &Place) -> Option<Sign> {
    let verdict = place.next()?;
    if verdict.starts_with("NO TESTS RAN") {
        return Some(Sign::NO_TESTS);
    }
    if verdict != "OK" && !verdict.starts_with("OK (") {
        return None;
    }
    // After `OK`, the only failures are expected ones.
    let idle = count_after(verdict, &["skipped", "failures"]);
    let passed = count_after(place.line, &["Ran"]).saturating_sub(idle);
    Some(Sign::run(tally(passed, 0)))
}

fn pyright(place: &Place) -> Option<Sign> {
    if count_before(place.line, &["error", "errors"]) > 0 {
        return Some(Sign::FAILED);
    }
    // Warnings fail a run under `--warnings`, and in basedpyright.
    (count_before(place.line, &["warning", "warnings"]) == 0).then_some(Sign::PASSED)
}

/// A file that does not parse gets a diagnostic, and is left out of the counts.
fn ruff_formatted(place: &Place) -> Option<Sign> {
    if place
        .above
        .iter()
        .any(|line| line.starts_with("invalid-syntax: "))
    {
        return Some(Sign::FAILED);
    }
    Some(Sign::fragment(Outcome::Passed))
}

/// Biome and `tsc --build --pretty` close with the same words, and their own rules report them.
fn ruff_errors(place: &Place) -> Option<Sign> {
    let biome = place
        .previous()
        .is_some_and(|line| line.starts_with("Checked "));
    let tsc = place.above.iter().any(|line| line.contains(" - error TS"));
    (!biome && !tsc && count_after(place.line, &["Found"]) > 0).then_some(Sign::FAILED)
}
