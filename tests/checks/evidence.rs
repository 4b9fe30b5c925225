//! Verdicts that rest on silence, echoed codes, filters, neighbours and missing programs.

use dsh_receipts::internal::checks::analyze;
use dsh_receipts::internal::shell::{Ending, Shell};

use crate::support::{cases, printed};

const PASS: &str = "..    [100%]\n2 passed in 0.01s\n";
const FAIL: &str = ".F    [100%]\n1 failed, 1 passed in 0.01s\n";
const GO: &str = "ok  \tshop/cart\t0.01s\n";
const DOTNET: &str = "Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2, Duration: 1 s - Shop.Tests.dll (net8.0)\n";
const CARGO: &str = "running 1 test\ntest result: ok. 1 passed; 0 failed; 0 ignored\n";

/// The statuses of the named checks, then the category and status of those that showed themselves.
fn statuses(command: &str, code: i32, stdout: &str) -> String {
    let judgement = analyze(command, Shell::Bash).judge(Ending::Exited(code), &printed(stdout));
    let named = judgement
        .checks
        .iter()
        .map(|verdict| verdict.status.to_string());
    let evident = judgement
        .unnamed
        .iter()
        .filter(|unnamed| unnamed.is_evident);
    let unnamed =
        evident.map(|unnamed| format!("{}:{}", unnamed.check.category, unnamed.verdict.status));
    Vec::from_iter(named.chain(unnamed)).join(" ")
}

#[rustfmt::skip]
cases! { statuses;
    silence_through_tail: "go vet ./... 2>&1 | tail -1", 0, "" => "succeeded";
    silence_through_head: "npx eslint . 2>&1 | head -50", 0, "" => "succeeded";
    silence_beside_a_neighbour: "go build ./... 2>&1 | tail -5 && echo BUILT && go test ./... 2>&1 | tail", 0, &format!("BUILT\n{GO}") => "succeeded succeeded";
    silence_of_a_script: "npm run lint 2>&1 | tail", 0, "\n> a@1.0.0 lint\n> eslint .\n\n" => "succeeded";
    silence_of_an_unknown_script: "npm run lint 2>&1 | tail", 0, "\n> a@1.0.0 lint\n> ./rules\n\n" => "inconclusive";
    silence_of_a_script_that_hides_it: "npm run lint 2>&1 | tail", 0, "\n> a@1.0.0 lint\n> eslint . >/dev/null\n\n" => "inconclusive";
    silence_of_two_scripts: "bun run typecheck 2>&1 | tail -3 && bun run lint 2>&1 | tail -3", 0, "$ tsc --noEmit\n$ eslint .\n" => "succeeded succeeded";
    the_second_of_two_scripts_fails: "npm run typecheck | tail && npm run lint | tail", 0, "\n> a@1.0.0 typecheck\n> tsc\n\n\n> a@1.0.0 lint\n> eslint .\n\n✖ 1 problem (1 error, 0 warnings)\n" => "succeeded failed";
    a_script_after_one_whose_heading_is_cut: "bun run test 2>&1 | tail -2 && bun run typecheck 2>&1 | tail -3", 0, &format!("{FAIL}$ tsc --noEmit\n") => "failed succeeded";
    a_heading_of_another_script: "bun run lint 2>&1 | tail -3 && bun run typecheck 2>&1 | tail -1", 0, "$ tsc\n$ eslint .\noops\n" => "inconclusive inconclusive";
    silence_through_grep: "tsc | grep src/", 1, "" => "inconclusive";
    silence_without_stderr: "go vet ./... 2>/dev/null | tail", 0, "" => "inconclusive";
    silence_of_no_lines: "tsc | tail -0", 0, "" => "inconclusive";
    the_blank_end_of_a_report: "eslint . | tail -1", 0, "\n" => "inconclusive";
    silence_into_a_file: "eslint -o report.txt . | tail", 0, "" => "inconclusive";
    silence_of_a_skipped_tool: "test -d app && tsc | tail", 1, "" => "not-run";
    silence_of_a_tool_that_may_be_skipped: "test -d app && tsc | tail; true", 0, "" => "inconclusive";
    unknown_words_are_no_silence: "tsc 2>&1 | tail", 0, "out of memory\n" => "inconclusive";
    a_runner_that_announces_failures: "pnpm build 2>&1 | tail -5", 0, "wrote dist/a.js\n" => "succeeded";
    unless_it_is_silenced: "pnpm -s build 2>&1 | tail -5", 0, "wrote dist/a.js\n" => "inconclusive";
    npm_announces_none: "npm run build 2>&1 | tail -5", 0, "wrote dist/a.js\n" => "inconclusive";

    a_runner_without_its_summary: "pytest", 0, "collected 2 items\n\ntest_a.py F" => "inconclusive";
    the_same_through_a_task: "npm test", 0, "\n> a@1.0.0 test\n> mocha\n\n  cart\n    ✔ adds\n" => "inconclusive";
    the_same_unseen: "make test", 0, "  cart\n    ✔ adds\n    1) totals\n" => "inconclusive";
    one_of_two_runs_without_it: "pytest a.py && pytest b.py", 0, PASS => "inconclusive inconclusive";
    a_binary_that_exits_midway: "cargo test", 0, &format!("running 2 tests\n{CARGO}") => "inconclusive";
    a_failure_mark_after_a_zero_count: "make test", 0, "3 passed\n0 errors ✗ totals\n" => "inconclusive";
    another_reporter: "pytest -qq", 0, "..   [100%]\n" => "succeeded";
    output_out_of_view: "pytest > out.log 2>&1", 0, "" => "succeeded";
    a_file_that_only_defines_tests: "python3 test_price.py", 0, "" => "inconclusive";
    a_script_whose_total_is_on_a_later_line: "./test.sh", 0, "starting\n1..3\ndone\n" => "succeeded";
    a_script_that_skips_on_a_later_line: "./test.sh", 0, "testing\nskipping the database\ndone\n" => "inconclusive";
    a_script_whose_line_ends_in_a_failure: "./test.sh", 0, "testing\nlogin: failed\ndone\n" => "inconclusive";
    a_script_that_says_it_has_none: "npm test", 0, "\n> a@1.0.0 test\n> echo no tests yet\n\nno tests yet\n" => "inconclusive";
    a_script_that_tests: "./test.sh", 0, "all 4 cases are correct\n" => "succeeded";
    a_script_that_fails_with_exit_0: "./test.sh", 0, "ok total\nFAIL tax\n" => "inconclusive";
    a_script_that_counts_a_failure: "./test.sh", 0, "1 passed, 1 failed\n" => "inconclusive";
    a_script_that_skips_its_tests: "./test.sh", 0, "Skipping tests: no database\nBuild successful\n" => "inconclusive";
    a_script_that_only_echoes: "npm run lint", 0, "\n> a@1.0.0 lint\n> echo todo\n\ntodo\n" => "inconclusive";
    a_script_that_runs_dry: "npm test", 0, "\n> a@1.0.0 test\n> mocha --dry-run\n\n  2 passing (3ms)\n" => "inconclusive";
    a_runner_among_the_steps_of_a_script: "npm test", 0, "\n> a@1.0.0 test\n> eslint . && mocha\n\n  ✔ adds\n" => "inconclusive";
    a_log_without_the_summary: "npm test >o.log 2>&1 && cat o.log", 0, "\n> a@1.0.0 test\n> mocha\n\n  1) total\n" => "inconclusive";
    a_log_that_is_shown_after_a_failure: "pytest >o.log 2>&1 || { cat o.log; exit 1; }", 0, "" => "succeeded";
    a_commit_message_is_no_sign_of_tests: "python3 test_a.py && git commit -m x", 0, "[main 0bd3c9c] Make tests pass\n" => "inconclusive";
    an_echo_is_no_sign_of_tests: "python3 test_price.py && echo 'tests passed'", 0, "tests passed\n" => "inconclusive";

    a_bare_echoed_code: "tsc >/dev/null; echo $?", 0, "2\n" => "failed";
    a_code_among_numbers: "./lint.sh; echo $?", 0, "0\n1\n" => "inconclusive";
    a_saved_code: "./lint.sh; rc=$?; date; echo \"lint: $rc.\"", 0, "today\nlint: 0.\n" => "succeeded";
    the_code_of_tail: "./lint.sh | tail; echo EXIT=$?", 0, "hm\nEXIT=0\n" => "inconclusive";
    the_code_of_the_first_stage: "./lint.sh | tail; echo EXIT=${PIPESTATUS[0]}", 0, "hm\nEXIT=1\n" => "failed";
    two_codes: "./lint.sh; echo rc=$?; ./build.sh; echo rc=$?", 0, "rc=1\nrc=0\n" => "failed succeeded";
    the_code_of_a_timeout: "timeout 5 ./lint.sh; echo rc=$?", 0, "rc=124\n" => "inconclusive";
    a_code_through_printf: "./lint.sh; printf 'rc=%d\\n' $?", 0, "rc=1\n" => "failed";
    a_code_joined_to_the_output: "./lint.sh; echo EXIT=$?", 0, "EXIT=0\nxEXIT=1\n" => "inconclusive";
    words_that_a_log_holds_too: "./lint.sh && echo 'lint ok'; cat old.log", 0, "lint ok\n" => "inconclusive";
    a_quoted_code: "./lint.sh; echo 'rc=$?'", 0, "rc=$?\n" => "inconclusive";
    a_word_for_each_way: "./lint.sh && echo OK || echo BAD", 0, "OK\n" => "succeeded";
    a_word_that_the_script_prints: "./lint.sh && echo OK; true", 0, "OK\n" => "inconclusive";
    headings_part_two_runs: "go test ./a | tail; echo '== again =='; go test ./b | tail", 0, &format!("FAIL\tshop/a\t0.01s\n== again ==\n{GO}") => "failed succeeded";

    lines_of_a_neighbour_do_not_fill_a_tail: "go test ./... && golangci-lint run 2>&1 | tail -2", 0, &format!("{GO}0 issues.\n") => "succeeded succeeded";
    nor_do_they_show_what_a_tail_cut: "mypy . | tail; ruff check | tail; pytest -q | tail -1", 0, "Success: no issues found in 1 source file\nAll checks passed!\n2 passed in 0.01s\n" => "succeeded succeeded inconclusive";
    the_end_of_one_project: "dotnet test Shop.Tests/ | tail -1", 0, DOTNET => "succeeded";
    the_end_of_a_solution: "dotnet test Shop.sln | tail -1", 0, DOTNET => "inconclusive";
    head_before_grep: "mypy . | head -3 | grep -v note", 0, "" => "inconclusive";
    grep_that_shows_any_failure: "cargo test 2>&1 | grep -E '^(running|test result)'", 0, CARGO => "succeeded";
    grep_that_shows_only_passes: "go test ./... | grep ^ok", 0, GO => "inconclusive";
    grep_in_basic_syntax: "go test ./... 2>&1 | grep '^ok\\|FAIL'", 0, GO => "succeeded";
    a_bar_that_is_no_operator: "go test ./... 2>&1 | grep -e '^ok' -e 'x|FAIL'", 0, GO => "inconclusive";
    grep_that_drops_failures: "go test ./... 2>&1 | grep -vi fail", 0, GO => "inconclusive";

    a_log_before: "cat last.json; pytest | tail", 0, PASS => "inconclusive";
    a_log_through_a_substitution: "pytest | tail; echo \"$(<old.log)\"", 0, PASS => "inconclusive";
    a_log_of_ci: "pytest | tail; gh run view --log", 0, PASS => "inconclusive";
    a_log_under_its_own_heading: "pytest | tail; echo '== old =='; cat old.log", 0, &format!("{PASS}== old ==\n{FAIL}") => "succeeded";
    source_is_no_log: "cat a.py; pytest | tail; git status", 0, PASS => "succeeded";
    an_installed_program_before: "migrate up && pytest | tail -3", 0, PASS => "succeeded";
    an_installed_program_after_a_crash: "pytest | tail -3; report", 0, &format!("Killed\n{PASS}") => "inconclusive";
    inline_code: "pytest | tail -3; python3 -c \"print(open('a').read())\"", 0, PASS => "inconclusive";
    inline_code_that_shows_nothing: "eval \"$(mise activate bash)\" && python3 -c 'import a' && pytest | tail", 0, PASS => "succeeded";
    a_commit_after_the_tests: "pytest | tail -3 && git commit -m x", 0, &format!("{PASS}[main 1a2b] x\n") => "succeeded";
    a_hook_after_a_crash: "pytest | tail -3 && git commit -m x", 0, &format!("Killed\n{PASS}") => "inconclusive";
    a_script_that_passes: "./ci.sh", 0, &format!("All checks passed!\n{PASS}") => "lint:succeeded test:succeeded";
    a_script_that_fails_in_one_kind: "./ci.sh", 1, &format!("All checks passed!\n{FAIL}") => "test:failed";
    a_script_that_fails_after_its_tests: "./ci.sh", 1, PASS => "test:inconclusive";
    a_failure_of_either_script: "./a.sh; ./b.sh", 0, FAIL => "check:inconclusive check:inconclusive";
    a_script_that_compiles: "./serve.sh", 0, "    Finished `dev` profile [unoptimized] target(s) in 1s\n" => "";

    a_missing_tool_of_a_script: "npm run lint", 127, "\n> a@1.0.0 lint\n> eslint .\n\nsh: 1: eslint: not found\n" => "not-run";
    a_missing_helper_of_a_script: "./test.sh", 1, "./test.sh: line 9: seed: command not found\n" => "failed";
    a_missing_target: "make test && make lint", 2, "make: *** No rule to make target 'test'.  Stop.\n" => "not-run not-run";
    a_missing_source: "make test", 2, "make: *** No rule to make target 'a.c', needed by 'test'.  Stop.\n" => "failed";
    a_missing_path: "pytest tests/tpyo.py", 4, "ERROR: file or directory not found: tests/tpyo.py\n\nno tests ran in 0.00s\n" => "not-run";
    a_missing_import: "python3 test_a.py", 1, "ModuleNotFoundError: No module named 'a'\n" => "failed";
    such_a_message_among_other_lines: "make test", 2, "starting\nmake: *** No rule to make target 'test'.  Stop.\nleaving\n" => "not-run";
    such_a_message_across_two_lines: "npm test", 1, "ERR_PNPM_NO_SCRIPT\nMissing script: test\n" => "failed";
    a_test_that_prints_such_a_message: "pytest", 1, &format!("sh: 1: pytest: not found\n{FAIL}") => "failed";
}

const VITEST: &str = " Test Files  1 passed (1)\n      Tests  4 passed (4)\n";
const FINISHED: &str = "    Finished `dev` profile [unoptimized] target(s) in 0.10s\n";

const RSPEC: &str =
    "Finished in 3.01 seconds (files took 0.13 seconds to load)\n3 examples, 0 failures\n\n";

fn script_of(line: &str, output: &str) -> String {
    format!("\n> a@1.0.0 test\n> {line}\n\n{output}")
}

#[rustfmt::skip]
cases! { statuses;
    a_summary_under_a_time_limit: "timeout 3 rspec 2>&1 | tail -3", 0, RSPEC => "succeeded";
    a_summary_that_sigint_may_have_brought_about: "timeout -s INT 3 rspec 2>&1 | tail -3", 0, RSPEC => "inconclusive";
    the_signal_by_its_number: "timeout --signal=2 3 mocha | tail", 0, "  2 passing (3s)\n" => "inconclusive";
    the_signal_joined_to_its_option: "timeout -sSIGint 3 mocha | tail", 0, "  2 passing (3s)\n" => "inconclusive";
    another_signal_that_ends_in_its_number: "timeout -s USR2 3 mocha | tail", 0, "  2 passing (3s)\n" => "succeeded";
    the_exit_code_shows_that_it_was_not_sent: "timeout -s INT 3 rspec", 0, RSPEC => "succeeded";
    grep_that_would_drop_a_missed_threshold: "rspec 2>&1 | grep -E 'example|fail'", 0, "3 examples, 0 failures\n" => "inconclusive";
    grep_that_would_show_it: "rspec 2>&1 | grep -E 'example|coverage'", 0, "3 examples, 0 failures\n" => "succeeded";

    a_step_after_the_tests_may_fail_unseen: "npm test 2>&1 | tail -20", 0, &script_of("pytest -q && ./compare", PASS) => "inconclusive";
    and_one_that_always_fails: "npm test 2>&1 | tail -20", 0, &script_of("pytest -q; false", PASS) => "inconclusive";
    unless_the_exit_code_shows: "npm test", 0, &script_of("pytest -q && ./compare", PASS) => "succeeded";
    or_the_task_runner_would_say_so: "pnpm test 2>&1 | tail -20", 0, &script_of("pytest -q && ./compare", PASS) => "succeeded";
    a_step_before_the_tests_has_passed: "npm test 2>&1 | tail -20", 0, &script_of("./generate && pytest -q", PASS) => "succeeded";
    a_known_tool_after_them_would_report: "npm test 2>&1 | tail -20", 0, &script_of("pytest -q && tsc && echo done", PASS) => "succeeded";

    a_count_that_a_passing_test_prints: "pytest -s", 0, &format!("{FAIL}{PASS}") => "succeeded";
    also_right_above_the_runners_own: "pytest -s", 0, "1 failed in 0.01s\n.\n1 passed in 0.01s\n" => "succeeded";
    needs_the_exit_code: "pytest -s | tail -20", 0, &format!("{FAIL}{PASS}") => "inconclusive";
    the_count_of_another_runner: "npm test", 0, &script_of("pytest -s", &format!("Tests:       1 failed, 1 total\n{PASS}")) => "succeeded";
    a_script_with_two_runs_quotes_neither: "npm test | tail -20", 0, &script_of("pytest a; pytest b", &format!("{FAIL}{PASS}")) => "failed";
    nor_does_a_loop: "for it in a b; do pytest $it; done", 0, &format!("{FAIL}{PASS}") => "failed";
}

fn after_python(code: &str) -> String {
    format!("python3 - <<'EOF'\n{code}\nEOF\nnpm test 2>&1 | tail")
}

#[rustfmt::skip]
cases! { statuses;
    an_alias_of_cargo_fails: "cargo soak | tail", 0, FAIL => "test:failed";
    an_alias_of_git_fails: "git ci", 1, FAIL => "test:failed";
    a_rebase_runs_tests: "git rebase --exec pytest main", 1, FAIL => "test:failed";
    a_tool_of_go_fails: "go tool soak ./...", 1, FAIL => "test:failed";
    a_tool_of_dotnet_fails: "dotnet retest", 1, FAIL => "test:failed";
    a_new_subcommand_of_deno_fails: "deno soak", 1, FAIL => "test:failed";
    an_alias_with_a_telling_name: "cargo +nightly test-all", 0, CARGO => "succeeded";
    which_must_show_tests: "cargo test-all", 0, "" => "inconclusive";
    a_known_subcommand_is_no_alias: "cargo nextest list", 0, "" => "";
    a_chore_is_no_rival: "cargo update && git status -s && npm test | tail", 0, VITEST => "succeeded";

    a_count_of_no_errors: "vitest run 2>&1 | tail", 0, &format!("{VITEST}Type Errors  no errors\n") => "succeeded";
    an_unknown_count_of_errors: "vitest run 2>&1 | tail", 0, &format!("{VITEST}Leak Errors  2\n") => "inconclusive";
    the_same_inside_the_summary: "vitest run 2>&1 | tail", 0, &VITEST.replacen('\n', "\n  Leaks  2 failed\n", 1) => "inconclusive";
    a_folder_named_errors: "vitest run 2>&1 | tail", 0, &format!("{VITEST} src/errors |  90 |  80 |\n") => "succeeded";
    a_commit_that_speaks_of_errors: "npm test 2>&1 | tail; git log --oneline -1", 0, &format!("{VITEST}0a1b2c3 Name the error\n") => "succeeded";
    warnings_end_above_coverage: "pytest | tail -2", 0, "-- Docs: https://docs.pytest.org/en/stable/\n2 passed, 1 warning in 0.01s\n" => "succeeded";
    clippy_before_tests: "cargo clippy 2>&1 | tail -1; cargo test 2>&1 | tail -2", 0, &format!("{FINISHED}{CARGO}") => "succeeded succeeded";
    the_compile_step_of_tests_is_not_clippys: "cargo clippy 2>&1 | tail -1; cargo test 2>&1 | tail", 0, &format!("{}{CARGO}", FINISHED.replace("dev", "test")) => "inconclusive succeeded";
    silence_before_tests: "tsc; vitest run 2>&1 | tail", 0, &format!("{VITEST}   Duration  1s\n") => "succeeded succeeded";
    usage_before_tests: "tsc; vitest run 2>&1 | tail", 0, &format!("tsc: The TypeScript Compiler\n{VITEST}") => "inconclusive succeeded";
    a_complaint_of_vet_before_tests: "go vet ./...; go test ./... | tail", 0, &format!("package x is not in std\n{GO}") => "inconclusive succeeded";
    a_list_of_files_before_tests: "gofmt -l .; go test ./... | tail", 0, &format!("Cart.txt\n{GO}") => "inconclusive succeeded";
    silence_before_git: "tsc 2>&1 | head; git status -s", 0, " M a.ts\n?? b.ts\n" => "succeeded";
    one_test_binary_under_a_time_limit: "timeout 9 cargo test -p a --lib 2>&1 | tail", 0, CARGO => "succeeded";
    which_may_be_one_of_many: "timeout 9 cargo test --lib 2>&1 | tail", 0, CARGO => "inconclusive";
    a_source_file_that_the_line_writes: "cat > a_test.go <<EOF\npackage a\nEOF\nsed -i s/a/b/ a_test.go; go test . | tail", 0, GO => "succeeded";
    silence_below_a_heading: "npm run lint 2>&1 | tail -3", 0, "> a@1.0.0 lint\n> eslint .\n\n" => "succeeded";
    a_check_script_of_one_tool: "npm run check 2>&1 | tail", 0, "> a@1.0.0 check\n> ruff check\nAll checks passed!\n" => "succeeded";
    a_check_script_of_more: "npm run check 2>&1 | tail", 0, "> a@1.0.0 check\n> ruff check && ./rules\nAll checks passed!\n" => "inconclusive";

    an_edit_in_python: &after_python("import re, pathlib\np = pathlib.Path('a.py')\np.write_text('''import x\nprint(1)''')\nprint('ok')"), 0, &format!("ok\n{VITEST}") => "succeeded";
    and_then_a_failure: &after_python("open('a', 'w').write('b')"), 0, FAIL => "failed";
    python_that_shows_a_file: &after_python("print(open('old').read())"), 0, VITEST => "inconclusive";
    python_that_prints_counts: &after_python("print('2 passed in 0.01s')"), 0, PASS => "inconclusive";
    python_that_runs_other_code: &after_python("from ci import main\nmain()"), 0, VITEST => "inconclusive";
}
