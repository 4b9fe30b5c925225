//! The line of a check's output that gives its result.

use dsh_receipts::internal::checks::analyze;
use dsh_receipts::internal::checks::output::Streams;
use dsh_receipts::internal::shell::{Ending, Output, Shell};

use crate::fixture::RUNS;

fn lines(command: &str, stdout: &str) -> Vec<Option<String>> {
    let output = Output {
        stdout: stdout.into(),
        ..Output::default()
    };
    let judgement = analyze(command, Shell::Bash).judge(Ending::Exited(0), &output);
    judgement.shown.into_iter().map(|it| it.line).collect()
}

#[test]
fn it_is_the_summary_of_the_checks_own_tool_and_a_failure_before_any_pass() {
    let cargo = |result: &str, failed: u8| {
        format!(
            "test result: {result}. 2 passed; {failed} failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s"
        )
    };
    let (ok, failed) = (cargo("ok", 0), cargo("FAILED", 1));
    let cases: [(&str, &str, &[Option<&str>]); 5] = [
        (
            "pytest -q | tail",
            "FAILED t.py::a - assert 0\n\n\x1b[31m1 failed, 2 passed in 0.31s\x1b[0m\r\n",
            &[Some("1 failed, 2 passed in 0.31s")],
        ),
        (
            "ruff check .; pytest -q",
            "All checks passed!\n3 passed in 0.1s\n",
            &[Some("All checks passed!"), Some("3 passed in 0.1s")],
        ),
        (
            "cargo test --no-fail-fast | cat",
            &format!("running 3 tests\n{failed}\nrunning 2 tests\n{ok}\n"),
            &[Some(&failed)],
        ),
        ("tsc", "", &[None]),
        (
            "pytest -q; cat old.log",
            "3 passed in 0.1s\n1 failed in 9.0s\n",
            &[None],
        ),
    ];
    for (command, stdout, expected) in cases {
        let found = lines(command, stdout);
        assert_eq!(
            Vec::from_iter(found.iter().map(Option::as_deref)),
            expected,
            "{command}"
        );
    }
}

#[test]
fn in_a_summary_of_several_lines_it_is_the_one_that_tells() {
    let cases = [
        ("ava/pass", "1 test passed"),
        ("googletest/fail", "[  FAILED  ] 1 test, listed below:"),
        ("meson/fail", "Fail:              1"),
        ("node/colour", "ℹ pass 1"),
        ("playwright/fail", "1 failed"),
        ("vitest/suite", "Test Files  1 failed | 1 passed (2)"),
    ];
    for (name, expected) in cases {
        let run = RUNS.iter().find(|run| run.name == name).unwrap();
        let found = lines(
            &format!("{} 2>&1 | cat", run.command),
            &run.text(Streams::Both),
        );
        assert_eq!(found, [Some(expected.to_owned())], "{name}");
    }
}

#[test]
fn an_excerpt_has_the_failing_tests_name_and_cause_however_much_else_is_printed() {
    let cases = [
        ("cargo-test/fail", "test bad ... FAILED", "explicit panic"),
        ("django/fail", "FAIL: test_a", "0 is not true"),
        ("gradle/fail", "ATest > bad FAILED", "AssertionError"),
        ("jest/fail", "✕ bad", "new Error(\"no\")"),
        (
            "pytest/fail",
            "test_a.py::test_bad",
            "E       assert 1 == 2",
        ),
        ("vitest/fail", "a.test.mjs > bad", "Error: no"),
    ];
    for (name, test, cause) in cases {
        let run = RUNS.iter().find(|run| run.name == name).unwrap();
        let output = Output {
            stdout: "a log line\n".repeat(500) + &run.text(Streams::Both),
            ..Output::default()
        };
        let analysis = analyze(&format!("{} 2>&1 | cat", run.command), Shell::Bash);
        let mut shown = analysis.judge(Ending::Exited(0), &output).shown;
        let excerpt = shown.pop().unwrap().excerpt.unwrap();
        let is_short = excerpt.lines().count() < 20;
        assert!(
            is_short && excerpt.contains(test) && excerpt.contains(cause),
            "{excerpt}"
        );
    }
}
