//! Every recorded run with its own command line, through the analysis and the verdict. The lists
//! of exceptions are exact, and are explained in `docs/tools.md`.

use dsh_receipts::internal::checks::output::{Outcome, Streams};
use dsh_receipts::internal::checks::{Status, analyze};
use dsh_receipts::internal::shell::{Ending, Output, Shell};

use crate::fixture::{RUNS, Run, last_lines};

/// The status of the line's only check, if it has one.
fn status(line: &str, exit: i32, stdout: &str, stderr: &str) -> Option<Status> {
    let output = Output {
        stdout: stdout.into(),
        stderr: stderr.into(),
        ..Output::default()
    };
    match analyze(line, Shell::Bash)
        .judge(Ending::Exited(exit), &output)
        .checks[..]
    {
        [verdict] => Some(verdict.status),
        _ => None,
    }
}

fn plain(run: &Run) -> Option<Status> {
    status(
        &run.command,
        run.exit?,
        &run.text(Streams::Stdout),
        &run.text(Streams::Stderr),
    )
}

fn through_tail(run: &Run, count: usize) -> Option<Status> {
    let line = format!("{{ {}; }} 2>&1 | tail -{count}", run.command);
    status(&line, 0, last_lines(&run.text(Streams::Both), count).0, "")
}

fn names(chosen: impl Fn(&Run) -> bool) -> Vec<&'static str> {
    RUNS.iter()
        .filter(|run| chosen(run))
        .map(|run| run.name.as_str())
        .collect()
}

#[test]
fn a_run_that_failed_never_succeeds_through_any_tail() {
    let fooled = names(|run| {
        let failed =
            run.expected == Some(Outcome::Failed) || run.exit.is_some_and(|code| code != 0);
        // Every longer tail shows the same.
        let longest = run.text(Streams::Both).lines().count().min(39) + 1;
        failed && (1..=longest).any(|count| through_tail(run, count) == Some(Status::Succeeded))
    });
    assert_eq!(fooled, ["rspec/interrupted"]);
}

#[test]
fn a_plain_run_succeeds_only_if_it_looks_like_a_pass() {
    let succeeding = names(|run| {
        run.expected.is_some() && !run.passed() && plain(run) == Some(Status::Succeeded)
    });
    // With `-DskipTests`, Maven's run is a build.
    assert_eq!(
        succeeding,
        [
            "go/skipped",
            "gradle/skipped",
            "maven/skip-tests",
            "pyright/none"
        ]
    );
}

#[test]
fn a_plain_pass_succeeds() {
    let lost =
        names(|run| run.passed() && plain(run).is_some_and(|status| status != Status::Succeeded));
    assert_eq!(lost, [""; 0]);
}

#[test]
fn a_pass_succeeds_through_tail() {
    let lost = names(|run| {
        run.passed() && through_tail(run, 20).is_some_and(|status| status != Status::Succeeded)
    });
    assert_eq!(
        lost,
        [
            "maven/modules",
            "node/spec-failing-todo",
            "node/tap-failing-todo",
            "node/tap-suite"
        ]
    );
}

#[test]
fn a_failure_fails_when_its_exit_code_is_masked() {
    let missed = names(|run| {
        run.expected == Some(Outcome::Failed)
            && through_tail(run, 1000).is_some_and(|status| status != Status::Failed)
    });
    assert_eq!(missed, [""; 0]);
}

#[test]
fn nine_in_ten_recorded_commands_are_one_check() {
    let recognised = names(|run| through_tail(run, 20).is_some()).len();
    assert!(
        recognised * 10 >= RUNS.len() * 9,
        "{recognised} of {}",
        RUNS.len()
    );
}
