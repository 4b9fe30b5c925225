//! Runs that were refused, and runs of which a pipe left only a part.

use dsh_receipts::internal::checks::Status::{self, Failed, Inconclusive, NotRun, Succeeded};
use dsh_receipts::internal::checks::analyze;
use dsh_receipts::internal::shell::{Ending, Output, Shell};

fn status(line: &str, exit: i32, stdout: &str) -> Status {
    let output = Output {
        stdout: stdout.into(),
        ..Output::default()
    };
    let judged = analyze(line, Shell::Bash).judge(Ending::Exited(exit), &output);
    judged.checks[0].status
}

#[test]
fn a_command_that_its_tool_refuses_has_not_run() {
    let no_folder = "pattern ./b/...: lstat ./b/: no such file or directory\n";
    let no_setup = format!("# ./b/...\n{no_folder}FAIL\t./b/... [setup failed]\nFAIL\n");
    let refusals = [
        ("go build ./b/...", no_folder),
        ("go test ./b/...", &no_setup),
        ("go test ./b", "FAIL\t./b [setup failed]\nFAIL\n"),
        (
            "python -m pytest --late=3",
            "__main__.py: error: unrecognized arguments: --late=3\n",
        ),
        (
            "python -m pytest --late=3",
            "python -m pytest: error: unrecognized arguments: --late=3\n",
        ),
        ("npm run lint -- --late", "error: unknown option '--late'\n"),
        (
            "cargo test --late",
            "error: unexpected argument '--late' found\n",
        ),
        (
            "biome check --late",
            "Error: `--late` is not expected in this context\n",
        ),
        (
            "pnpm test",
            " ERR_PNPM_VERIFY_DEPS_BEFORE_RUN  Cannot check whether dependencies are outdated\n",
        ),
    ];
    for (line, text) in refusals {
        assert_eq!(status(line, 1, text), NotRun, "{line}");
        let piped = format!("{line} 2>&1 | tail -20");
        assert_eq!(status(&piped, 0, text), NotRun, "{piped}");
    }
}

#[test]
fn a_refusal_of_the_program_under_test_is_a_failure() {
    let refusal = "error: unknown option '--late'\n";
    assert_eq!(status("npm test", 1, refusal), Failed);
    let report = format!("{refusal}1 failed in 0.10s\n");
    assert_eq!(status("pytest --late", 1, &report), Failed);
}

#[test]
fn one_line_above_the_counts_of_bun_rules_out_a_coverage_table() {
    let below = |above: &str| {
        let text = format!("{above}\n\n 2 pass\n 0 fail\nRan 2 tests across 1 file. [9.00ms]\n");
        status("bun test 2>&1 | tail -5", 0, &text)
    };
    assert_eq!(below("bun test v1.5.0 (9749a871a)"), Succeeded);
    assert_eq!(below("(pass) adds [0.06ms]"), Succeeded);
    assert_eq!(below("-----------|---------|---------"), Inconclusive);
}

#[test]
fn the_progress_of_pytest_is_a_pass_only_if_all_of_it_is_there() {
    let progress = "....s... [ 50%]\n........ [100%]\n";
    assert_eq!(status("pytest -qq | tail -5", 0, progress), Succeeded);
    assert_eq!(status("pytest -qq | tail -2", 0, progress), Inconclusive);
    assert_eq!(status("pytest -qq | head -2", 0, progress), Inconclusive);
    assert_eq!(status("pytest -qq | grep %", 0, progress), Inconclusive);
    let failing = progress.replace('s', "F");
    assert_eq!(status("pytest -qq | tail -5", 0, &failing), Failed);
}

#[test]
fn an_error_of_mise_fails_a_task_only_where_it_ends_the_run() {
    let error = "mise ERROR error parsing config file: /demo/in/mise.toml\n\
        mise ERROR Run with --verbose or MISE_VERBOSE=1 for more information\n";
    assert_eq!(status("mise run build 2>&1 | tail", 0, error), Failed);
    let recovered = format!("[build] $ sh build.sh\n{error}built without mise\n");
    assert_eq!(status("mise run build", 0, &recovered), Succeeded);
}

#[test]
fn a_failure_shows_without_a_summary() {
    let failures = [
        (
            "biome lint 2>&1 | head -3",
            " at a.js:1:1 lint/suspicious/noDebugger  FIXABLE  ━━━━━━\n\n  × This is an unexpected use of the debugger statement.\n",
        ),
        (
            "bun run tsc 2>&1 | tail -1",
            "error: \"tsc\" exited with code 2\n",
        ),
        (
            "swift build 2>&1 | tail",
            "error: 'demo': unknown package 'Kit' in dependencies of target 'App'\n",
        ),
    ];
    for (line, text) in failures {
        assert_eq!(status(line, 0, text), Failed, "{line}");
    }
}
