//! Every recorded run, whole and cut. The lists of exceptions are exact, and are explained in
//! `docs/tools.md`.

use dsh_receipts::internal::checks::output::{Outcome, Streams, View, read};

use crate::fixture::{RUNS, Run, last_lines, tails};

/// Runs that checked nothing, yet print exactly what a pass prints and exit 0.
const LOOK_LIKE_A_PASS: &[&str] = &[
    "go/skipped",
    "gradle/skipped",
    "pyright/none",
    "rspec/dry-run",
];

/// Runs with a tail that reads as a pass.
const TAIL_LOOKS_LIKE_A_PASS: &[&str] = &[
    "eslint/ignored",
    "go/skipped-verbose",
    "go/subtests-skipped",
    "minitest/interrupted",
    "rspec/interrupted",
    "ruff/none",
    "scripts/npm-workspaces",
];

/// Passes that `tail -20` leaves in doubt.
const PASS_NEEDS_MORE_THAN_20_LINES: &[&str] =
    &["maven/modules", "node/tap-failing-todo", "node/tap-suite"];

fn telling() -> impl Iterator<Item = &'static Run> {
    RUNS.iter()
        .filter(|run| !LOOK_LIKE_A_PASS.contains(&run.name.as_str()))
}

fn names<'a>(runs: impl Iterator<Item = &'a Run>) -> Vec<&'a str> {
    runs.map(|run| run.name.as_str()).collect()
}

fn assert_all_read_as_labelled(render: impl Fn(&Run) -> String) {
    let misread = RUNS
        .iter()
        .filter(|run| run.outcome(&render(run), View::Whole) != run.expected);
    assert_eq!(names(misread), LOOK_LIKE_A_PASS);
}

#[test]
fn no_run_labelled_as_passed_exited_with_an_error() {
    let wrong = RUNS
        .iter()
        .filter(|run| run.passed() && run.exit.is_some_and(|code| code != 0));
    assert_eq!(names(wrong), [""; 0]);
}

#[test]
fn interleaved_streams_read_as_labelled() {
    assert_all_read_as_labelled(|run| run.text(Streams::Both));
}

#[test]
fn stdout_followed_by_stderr_reads_as_labelled() {
    assert_all_read_as_labelled(|run| {
        format!("{}{}", run.text(Streams::Stdout), run.text(Streams::Stderr))
    });
}

#[test]
fn windows_text_reads_as_labelled() {
    assert_all_read_as_labelled(|run| {
        format!("\u{feff}{}", run.text(Streams::Both).replace('\n', "\r\n"))
    });
}

#[test]
fn progress_that_was_overwritten_is_ignored() {
    assert_all_read_as_labelled(|run| {
        let text = run.text(Streams::Both);
        let overwritten = |line| format!("  9 failing\r\x1b[2K{line}\n");
        text.lines().map(overwritten).collect()
    });
}

/// Cuts at every character, as `tail -c` and the host's truncation do.
#[test]
fn no_tail_of_a_run_that_failed_or_ran_nothing_is_a_pass() {
    let fooled = telling().filter(|run| !run.passed()).filter(|run| {
        let text = run.text(Streams::Both);
        let mut cuts = text.char_indices().map(|(index, _)| &text[index..]);
        cuts.any(|tail| run.outcome(tail, View::Tail) == Some(Outcome::Passed))
    });
    assert_eq!(names(fooled), TAIL_LOOKS_LIKE_A_PASS);
}

#[test]
fn the_streams_that_a_tool_names_are_enough_to_refute_its_pass() {
    let fooled = telling().filter(|run| !run.passed()).filter(|run| {
        [Streams::Stdout, Streams::Stderr].into_iter().any(|only| {
            let text = run.text(only);
            let vouches = read(&text).iter().any(|summary| {
                summary.outcome == Outcome::Passed && summary.format.streams == only
            });
            vouches && run.outcome(&text, View::Whole) == Some(Outcome::Passed)
        })
    });
    // The failure is on npm's stream, not on that of the runner which passed in another workspace.
    assert_eq!(names(fooled), ["scripts/npm-workspaces"]);
}

#[test]
fn no_tail_of_a_pass_is_a_failure() {
    let blamed = RUNS.iter().filter(|run| run.passed()).filter(|run| {
        tails(&run.text(Streams::Both))
            .any(|tail| run.outcome(tail, View::Tail) == Some(Outcome::Failed))
    });
    assert_eq!(names(blamed), [""; 0]);
}

#[test]
fn the_last_20_lines_show_a_pass() {
    let lost = RUNS.iter().filter(|run| run.passed()).filter(|run| {
        let text = run.text(Streams::Both);
        let (tail, view) = last_lines(&text, 20);
        run.outcome(tail, view) != run.expected
    });
    assert_eq!(names(lost), PASS_NEEDS_MORE_THAN_20_LINES);
}
