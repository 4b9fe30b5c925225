//! Output that is not a summary changes nothing, and no output makes the readers panic.

use dsh_receipts::internal::checks::output::{Outcome, Streams, View, read};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::fixture::RUNS;

const LOG_LINES: &[&str] = &[
    "error: connection refused, retrying",
    "Error: request failed with status 500",
    "ERROR    app.db:pool.py:41 connection failed",
    "ERROR root: 3 failed, 2 passed",
    "[ERROR] c.e.Service - upload failed",
    "[error] GenServer terminating",
    "FAILED to connect to the cache",
    "FAIL: expected in this test",
    "Failed: 3",
    "  3 failed",
    "2 failed attempts in 0.50s",
    "Found 2 errors in the submitted form",
    "test errors::failed_login ... ok",
    "tests/test_error.py::test_failed PASSED",
    "    x_test.go:3: --- FAIL is only a message here",
    "  ✓ reports 1 failing job (3 ms)",
    "npm warn deprecated error-ex@1.0.0",
    "make: [Makefile:2: clean] Error 1 (ignored)",
    "warning: build failed to use the cache",
    "Traceback (most recent call last):",
    "OK",
    "PASS",
    "All tests passed!",
    "ok 200 GET /health",
];

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[test]
fn log_lines_are_not_summaries() {
    for line in LOG_LINES {
        assert_eq!(read(line), [], "{line}");
    }
    assert_eq!(read("checking the port\nFAIL\n"), []);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn log_lines_never_fail_a_pass(
        run: Index,
        noise in prop::collection::vec((any::<Index>(), select(LOG_LINES)), 1..8),
    ) {
        let passes: Vec<_> = RUNS.iter().filter(|run| run.passed()).collect();
        let run = run.get(&passes);
        let text = run.text(Streams::Both);
        let mut lines: Vec<_> = text.lines().collect();
        // Among Playwright's own counts, that line is one of them.
        let is_noise = |line| !(line == "  3 failed" && run.name.starts_with("playwright/"));
        for (place, line) in noise.into_iter().filter(|(_, line)| is_noise(*line)) {
            lines.insert(place.index(lines.len() + 1), line);
        }
        prop_assert_ne!(run.outcome(&lines.join("\n"), View::Whole), Some(Outcome::Failed), "{}", run.name);
    }

    #[test]
    fn escapes_anywhere_change_nothing(
        run: Index,
        step in 1..40usize,
        escape in select(&["\x1b[0m", "\x1b[38;5;196m", "\x1b(B", "\x1b[?25l", "\x1b]8;;file:///a\x1b\\", "\x1b]0;title\x07"][..]),
    ) {
        let plain: Vec<_> = RUNS.iter().map(|run| run.text(Streams::Both)).filter(|text| !text.contains('\x1b')).collect();
        let text = run.get(&plain);
        let characters: Vec<_> = text.chars().collect();
        let pieces: Vec<_> = characters.chunks(step).map(String::from_iter).collect();
        prop_assert_eq!(read(&pieces.join(escape)), read(text));
    }

    /// Rules look at the lines around a match, which can be anything or missing.
    #[test]
    fn shuffled_lines_never_give_more_summaries_than_a_line_can_hold(
        run: Index,
        picks in prop::collection::vec(any::<Index>(), 0..12),
        junk in "\\PC{0,12}",
    ) {
        let text = run.get(&RUNS).text(Streams::Both);
        let pool: Vec<_> = text.lines().chain([junk.as_str()]).collect();
        let lines: Vec<_> = picks.iter().map(|pick| *pick.get(&pool)).collect();
        // Gradle's verdict speaks for both the build and its tests.
        prop_assert!(read(&lines.join("\n")).len() <= 2 * lines.len());
    }
}

/// A new version or a plugin adds a line to a summary, as Vitest did with `Type Errors`.
#[test]
fn a_line_that_no_reader_knows_changes_no_outcome() {
    let mut changed = Vec::new();
    for run in RUNS.iter() {
        let text = run.text(Streams::Both);
        let lines = Vec::from_iter(text.lines());
        let outcome = run.outcome(&text, View::Whole);
        let is_changed = |place: &usize| {
            let added = [&lines[..*place], &["Leak Errors  none"], &lines[*place..]];
            let now = run.outcome(&added.concat().join("\n"), View::Whole);
            (now == Some(Outcome::Passed)) != (outcome == Some(Outcome::Passed))
        };
        let places = (lines.len().saturating_sub(12).max(1)..lines.len()).filter(is_changed);
        changed.extend(places.map(|place| format!("{}: above {:?}", run.name, lines[place])));
    }
    assert!(changed.is_empty(), "{changed:#?}");
}
