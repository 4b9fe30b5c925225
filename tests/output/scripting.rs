//! What the summaries of JavaScript, Python, shell and text tools say beside their outcome.

use dsh_receipts::internal::checks::analyze;
use dsh_receipts::internal::checks::output::{Outcome, Streams, View, read};
use dsh_receipts::internal::shell::{Ending, Output, Shell};

use crate::fixture::{RUNS, Run};

fn run(name: &str) -> &'static Run {
    RUNS.iter().find(|run| run.name == name).expect(name)
}

fn printed(run: &Run) -> Output {
    Output {
        stdout: run.text(Streams::Stdout),
        stderr: run.text(Streams::Stderr),
        ..Output::default()
    }
}

#[test]
fn snapshots_are_rewritten_only_where_some_were_there() {
    for tool in ["jest", "pytest", "vitest"] {
        for (name, expected) in [("updated", true), ("written", false)] {
            let run = run(&format!("{tool}/snapshot-{name}"));
            let judged = analyze(&run.command, Shell::Bash).judge(Ending::Exited(0), &printed(run));
            assert_eq!(judged.shown[0].rewrote_snapshots, expected, "{}", run.name);
        }
    }
}

#[test]
fn a_formatter_says_whether_it_changed_a_file() {
    let expected = [
        ("biome/fixed", true),
        ("biome/write-unchanged", false),
        ("black/changed", true),
        ("black/unchanged", false),
        ("prettier/write-changed", true),
        ("prettier/write-unchanged", false),
        ("ruff/fixed", true),
        ("ruff/format-changed", true),
        ("ruff/format-unchanged", false),
    ];
    for (name, changed) in expected {
        let run = run(name);
        let judged = analyze(&run.command, Shell::Bash).judge(Ending::Exited(0), &printed(run));
        assert_eq!(
            (judged.writes, judged.reported),
            (vec![changed], vec![changed]),
            "{name}"
        );
    }
}

#[test]
fn summaries_count_passed_failed_and_skipped_tests() {
    let expected = [
        ("ava/pass", [1, 0, 2]),
        ("bun/fail", [1, 1, 0]),
        ("bun/pass", [1, 0, 1]),
        ("cypress/fail", [2, 1, 0]),
        ("cypress/pass", [1, 0, 1]),
        ("deno/fail", [1, 1, 0]),
        ("deno/ignored", [0, 0, 1]),
        ("django/fail", [0, 1, 0]),
        ("django/pass", [1, 0, 0]),
        ("jasmine/pass", [1, 0, 1]),
        ("jest/fail", [1, 1, 0]),
        ("karma/pass", [1, 0, 1]),
        ("mocha/fail", [1, 1, 0]),
        ("mocha/pass", [1, 0, 1]),
        ("node/spec-cancelled", [1, 1, 0]),
        ("node/tap-fail", [1, 1, 0]),
        ("playwright/fail", [1, 1, 0]),
        ("playwright/pass", [1, 0, 1]),
        ("pytest/deselected", [0, 0, 0]),
        ("pytest/fail", [1, 1, 0]),
        ("pytest/xfailed", [0, 0, 1]),
        ("shell/bats-fail", [1, 1, 0]),
        ("shell/bats-pass", [1, 0, 1]),
        ("vitest/fail", [1, 1, 0]),
        ("vitest/pass", [1, 0, 2]),
    ];
    for (name, counts) in expected {
        let found: Vec<_> = read(&run(name).text(Streams::Both))
            .iter()
            .filter_map(|summary| summary.details.counts)
            .map(|counts| [counts.passed, counts.failed, counts.skipped])
            .collect();
        assert_eq!(found, [counts], "{name}");
    }
}

#[test]
fn only_a_run_that_was_replayed_whole_is_cached() {
    let is_cached = |name: &&str| {
        let summaries = read(&run(name).text(Streams::Both));
        summaries.last().unwrap().details.is_cached
    };
    let runs = [
        "nx/cached",
        "nx/part-cached",
        "nx/pass",
        "turbo/cached",
        "turbo/part-cached",
        "turbo/pass",
    ];
    assert_eq!(
        Vec::from_iter(runs.into_iter().filter(is_cached)),
        ["nx/cached", "turbo/cached"]
    );
}

#[test]
fn a_failure_shows_before_its_summary() {
    let summaries = [
        ("astro/check-fail", "Result ("),
        ("biome/fail", "Checked 1 file"),
        ("black/fail", "Oh no!"),
        ("bun/fail", " 1 pass"),
        ("deno/fail", " ERRORS"),
        ("django/fail", "Ran 1 test"),
        ("eslint/fail", "✖ 1 problem"),
        ("jest/fail", "Test Suites:"),
        ("node/spec-fail", "ℹ tests"),
        ("node/tap-fail", "# tests"),
        ("oxlint/fail", "Found 0 warnings"),
        ("pytest/fail", "= FAILURES"),
        ("python-lint/ty-fail", "Found 1 diagnostic"),
        ("ruff/fail", "Found 1 error"),
        ("stylelint/fail", "✖ 1 problem"),
        ("svelte-check/fail", "svelte-check found"),
        ("text/vale-fail", "✖ 2 errors"),
        ("vitest/fail", "Failed Tests"),
    ];
    for (name, summary) in summaries {
        let text = run(name).text(Streams::Both);
        let head = text.split_once(summary).expect(name).0;
        assert_eq!(
            run(name).outcome(head, View::Whole),
            Some(Outcome::Failed),
            "{name}"
        );
    }
}

#[test]
fn a_failure_shows_below_mochas_counts() {
    let run = run("mocha/fail");
    let text = run.text(Streams::Both);
    let tail = text.split_once("1 failing\n").unwrap().1;
    assert_eq!(run.outcome(tail, View::Tail), Some(Outcome::Failed));
}

#[test]
fn like_wordings_go_to_the_tool_that_printed_them() {
    let tools = [
        ("black/fail", "black"),
        ("deno/lint-fail", "deno-lint"),
        ("eslint/fail", "eslint"),
        ("jest/fail", "jest"),
        ("node/tap-fail", "node-test"),
        ("oxlint/fail", "oxlint"),
        ("python-lint/pylint-fail", "pylint"),
        ("ruff/format-fail", "ruff-format"),
        ("text/vale-fail", "vale"),
        ("text/yamllint-fail", "yamllint"),
        ("vitest/fail", "vitest"),
    ];
    for (name, tool) in tools {
        let summaries = read(&run(name).text(Streams::Both));
        let found = Vec::from_iter(summaries.iter().map(|summary| summary.format.name));
        assert_eq!(found, [tool], "{name}");
    }
}

#[test]
fn an_install_by_yarn_is_no_pass() {
    let end = "[4/4] Building fresh packages...\nDone in 0.35s.\n";
    assert_eq!(read(end), []);
    assert_eq!(read("Done in 0.35s.\n> demo@1.0.0 test\n"), []);
}
