//! What an exit code and an output say about each check.

use dsh_receipts::internal::checks::{Lifetime, analyze, analyze_with};
use dsh_receipts::internal::shell::{Ending, Kept, Output, Shell};

use crate::support::{cases, printed, verdicts};

const PASS: &str = "..    [100%]\n2 passed in 0.01s\n";
const FAIL: &str = ".F    [100%]\n1 failed, 1 passed in 0.01s\n";
const SKIPPED: &str = "ss    [100%]\n2 skipped in 0.01s\n";
const GO_PASS: &str = "ok  \texample.com/a\t0.002s\n";
const VITEST_UNHANDLED: &str = " Test Files  1 passed (1)\n      Tests  1 passed (1)\n     Errors  1 error\n   Start at  10:00:00\n   Duration  120ms\n";

const SEEN_PASSING: &str = "succeeded/output/masked";
const SEEN_FAILING: &str = "failed/output/masked";
const MASKED: &str = "inconclusive/masked";
const AMBIGUOUS: &str = "inconclusive/ambiguous";
const NOT_FOUND: &str = "not-run/output/not-found";
const NO_TESTS: &str = "inconclusive/output/no-tests";

fn bash(command: &str, code: i32, stdout: &str) -> String {
    verdicts(
        &analyze(command, Shell::Bash),
        Ending::Exited(code),
        printed(stdout),
    )
}

#[rustfmt::skip]
cases! { bash;
    plain_pass: "cd app && pytest", 0, PASS => "succeeded/exit-code";
    plain_failure: "cd app && pytest", 1, "" => "failed/exit-code";
    claim_after_failure: "pytest; echo 'All tests pass'", 0, &format!("{FAIL}All tests pass\n") => SEEN_FAILING;
    failure_through_tail: "pytest 2>&1 | tail -15", 0, FAIL => SEEN_FAILING;
    failure_or_true: "pytest || true", 0, FAIL => SEEN_FAILING;
    failure_through_grep: "pytest | grep failed", 0, FAIL => SEEN_FAILING;
    background_job: "pytest &", 0, "" => MASKED;
    unhandled_error: "vitest run 2>&1 | tail -8", 0, VITEST_UNHANDLED => SEEN_FAILING;
    closed_pipe: "set -o pipefail; pytest | head -1", 141, "" => "inconclusive/signal";
    broken_pipe_error: "set -o pipefail; pytest | head -1", 120, "F\n" => AMBIGUOUS;
    all_skipped: "pytest", 0, SKIPPED => NO_TESTS;
    none_collected: "pytest", 5, "no tests ran in 0.01s\n" => NO_TESTS;
    one_of_two_skipped: "pytest a && pytest b", 0, &format!("{PASS}{SKIPPED}") => format!("succeeded/exit-code {NO_TESTS}");
    filter_without_match: "pnpm --filter x test", 0, "No projects matched the filters in \"/a\"\n" => NO_TESTS;
    target_taken_for_a_file: "make test", 0, "make: 'test' is up to date.\n" => NO_TESTS;
    build_up_to_date: "make", 0, "make: Nothing to be done for 'all'.\n" => "succeeded/exit-code";

    pass_through_tail: "pytest 2>&1 | tee log | tail -15", 0, PASS => SEEN_PASSING;
    pass_through_grep: "pytest | grep passed", 0, PASS => MASKED;
    pass_through_head: "pytest | head -50", 0, PASS => SEEN_PASSING;
    pass_that_fills_head: "pytest | head -2", 0, PASS => MASKED;
    silence: "tsc | tail", 0, "" => SEEN_PASSING;
    pass_of_a_script: "npm test 2>&1 | tail", 0, PASS => SEEN_PASSING;
    script_without_stderr: "npm test 2>/dev/null | tail", 0, PASS => MASKED;
    script_fails_afterwards: "npm test 2>&1 | tail", 0, &format!("{PASS}TypeError: no\n    at a.js:1\n") => MASKED;
    script_swallows_failure: "npm test", 0, FAIL => "failed/output";
    test_prints_a_failure: "pytest -s", 0, &format!("{FAIL}{PASS}") => "succeeded/exit-code";
    end_of_the_last_workspace: "npm test --workspaces 2>&1 | tail -2", 0, PASS => MASKED;
    parts: "go test ./... | tail", 0, GO_PASS => SEEN_PASSING;
    parts_that_may_be_cut_short: "timeout 9 go test ./... | tail", 0, GO_PASS => MASKED;
    one_round_of_a_loop: "for i in 1 2; do pytest | tail; done", 0, PASS => MASKED;
    read_back_from_a_file: "pytest >out.log 2>&1; tail out.log", 0, PASS => SEEN_PASSING;
    file_of_an_earlier_run: "prepare && pytest >out.log 2>&1; tail out.log", 0, PASS => MASKED;
    log_of_an_earlier_run: "pytest 2>&1 | tail; cat old.log", 0, PASS => MASKED;
    summary_of_another_program: "python all.py || pytest", 0, PASS => AMBIGUOUS;
    pass_between_chores: "git stash && pytest | tail; git stash pop", 0, PASS => SEEN_PASSING;
    echoed_summary: "prepare && pytest; echo '2 passed in 0.01s'", 0, PASS => MASKED;
    two_runs_in_order: "pytest a | tail; pytest b | tail", 0, &format!("{FAIL}{PASS}") => format!("{SEEN_FAILING} {SEEN_PASSING}");
    two_runs_one_summary: "pytest a | tail; pytest b | tail", 0, PASS => format!("{MASKED} {MASKED}");

    chain_passes: "tsc && pytest", 0, PASS => "succeeded/exit-code succeeded/exit-code";
    chain_fails_somewhere: "tsc && pytest", 1, "" => format!("{AMBIGUOUS} {AMBIGUOUS}");
    chain_fails_last: "tsc && pytest", 1, FAIL => "succeeded/output failed/output";
    chain_fails_first: "pytest && tsc", 1, FAIL => "failed/output not-run/output";
    chain_fails_in_silence: "pytest && tsc", 2, PASS => "succeeded/output failed/output";
    one_of_two_targets: "make lint test", 2, "" => format!("{AMBIGUOUS} {AMBIGUOUS}");
    fallback_may_not_run: "prepare || pytest", 0, "" => AMBIGUOUS;
    missing_directory: "cd app && pytest", 1, "bash: line 1: cd: app: No such file or directory\n" => "not-run/exit-code";
    error_inside_a_function: "f() { tsc >a/log; }; f", 1, "environment: line 1: a/log: No such file or directory\n" => AMBIGUOUS;
    status_from_before_a_loop: "prepare; for i in 1 2; do [ $? -eq 0 ] || exit 0; tsc || exit; done", 0, "" => AMBIGUOUS;
    log_cannot_be_written: "set -o pipefail; tsc | tee a/log", 1, "tee: a/log: No such file or directory\n" => AMBIGUOUS;
    missing_program: "pytest", 127, "bash: line 1: pytest: command not found\n" => NOT_FOUND;
    container_did_not_start: "docker compose run web pytest", 1, "no such service: web\n" => AMBIGUOUS;
    time_limit: "timeout 9 pytest", 124, "" => "inconclusive/timeout";
    killed: "pytest", 137, "" => "inconclusive/signal";
    crash: "pytest", 139, "" => "failed/exit-code";
    findings_with_exit_0: "gofmt -l .", 0, "a.go\n" => MASKED;
    impossible_exit_code: "pytest; exit 1", 0, "" => AMBIGUOUS;
}

fn pwsh(command: &str, code: i32, stdout: &str) -> String {
    verdicts(
        &analyze(command, Shell::Pwsh),
        Ending::Exited(code),
        printed(stdout),
    )
}

#[rustfmt::skip]
cases! { pwsh;
    pwsh_failure: "cd app; pytest 2>&1 | Select-Object -Last 5", 1, "" => "failed/exit-code";
    pwsh_later_statement: "pytest 2>&1 | Select-Object -Last 5; echo done", 0, PASS => SEEN_PASSING;
    pwsh_missing_program: "pytest; exit $LASTEXITCODE", 0, "pytest: The term 'pytest' is not recognized as a name of a cmdlet" => NOT_FOUND;
    pwsh_code_from_a_substitution: "\"$(tsc)\"; if ($LASTEXITCODE) { exit 1 }; mypy", 1, "" => format!("{MASKED} {AMBIGUOUS}");
    pwsh_return_keeps_the_status: "tsc; if (-not $?) { return }; mypy", 1, "oops" => format!("{MASKED} {AMBIGUOUS}");
 pwsh_catch_after_an_exit: "try { prepare; exit 0 } catch { tsc }", 0, "" => MASKED;
    pwsh_5_takes_stderr_for_failure: "cargo build 2>&1", 1, "+ FullyQualifiedErrorId : NativeCommandError" => AMBIGUOUS;
}

fn persistent(command: &str, shell: Shell, code: i32) -> String {
    verdicts(
        &analyze_with(command, shell, Lifetime::Persistent, &[]),
        Ending::Exited(code),
        printed(if code == 0 && !command.contains("git") {
            PASS
        } else {
            ""
        }),
    )
}

#[rustfmt::skip]
cases! { persistent;
    persistent_pass: "cd app; pytest", Shell::Bash, 0 => "succeeded/exit-code";
    errexit_may_be_left_on: "prepare; pytest", Shell::Bash, 1 => AMBIGUOUS;
    one_program_in_pwsh: "cd app; pytest | Select-Object -Last 5", Shell::Pwsh, 0 => "succeeded/exit-code";
    code_of_either_program_in_pwsh: "git status; pytest", Shell::Pwsh, 0 => MASKED;
}

fn ended(ending: Ending) -> String {
    verdicts(&analyze("pytest", Shell::Bash), ending, printed(FAIL))
}

#[rustfmt::skip]
cases! { ended;
    timed_out: Ending::TimedOut => "inconclusive/timeout";
    signalled: Ending::Signalled => "inconclusive/signal";
    cancelled: Ending::Cancelled => "inconclusive/cancelled";
    rejected: Ending::Rejected => "not-run/tool-result/rejected";
    running: Ending::Running => "unresolved/running";
    exit_code_unknown: Ending::Unknown => "failed/output";
}

#[test]
fn cut_output_may_hide_the_complaint_of_an_earlier_step() {
    let cut = Output {
        kept: Kept::End,
        ..Output::default()
    };
    assert_eq!(
        verdicts(
            &analyze("cd app && tsc", Shell::Bash),
            Ending::Exited(1),
            cut
        ),
        AMBIGUOUS
    );
}
