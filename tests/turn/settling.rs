//! What later steps say about earlier ones, within a turn and across turns.

use dsh_receipts::internal::turn::{EndState, TurnSummary};
use serde_json::json;

use crate::host::{Host, names};
use crate::reply::{exit, text};

#[derive(Clone, Copy)]
enum Step<'a> {
    Run(&'a str, i64, &'a str),
    Edit(&'a str),
    Create(&'a str),
}
use Step::*;

const PASS: &str = "... [100%]\n3 passed in 0.01s\n";
const FAIL: &str = ".F. [100%]\n1 failed, 2 passed in 0.01s\n";
const FEWER: &str = ".. [100%]\n2 passed in 0.01s\n";
const SKIPS: &str = "..s. [100%]\n3 passed, 1 skipped in 0.01s\n";
const MORE: &str = "......s [100%]\n6 passed, 1 skipped in 0.01s\n";
const DESELECTS: &str = "... [100%]\n3 passed, 4 deselected in 0.01s\n";
const GO: &str = "ok  \tshop/cart\t0.01s\n";
const GO_CACHED: &str = "ok  \tshop/cart\t(cached)\n";
const GO_FAIL: &str = "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/cart\t0.01s\nFAIL\n";
const TS_ERROR: &str = "a.ts(1,7): error TS2322: Type 'string' is not assignable.\n";
const TURBO_CACHED: &str = "\n> shop@1.0.0 test\n> turbo run test\n\n Tasks:    1 successful, 1 total\nCached:    1 cached, 1 total\n  Time:    40ms >>> FULL TURBO\n";
const VITEST_FAIL: &str = " Test Files  1 failed (1)\n      Tests  1 failed | 3 passed (4)\n";
const VITEST: &str = " Test Files  1 passed (1)\n      Tests  4 passed (4)\n";

/// An edit of a data file, which any check follows.
const FIX: Step<'_> = Edit("data.json");

const fn passes(command: &str) -> Step<'_> {
    Run(command, 0, PASS)
}

const fn fails(command: &str) -> Step<'_> {
    Run(command, 1, FAIL)
}

const fn quiet(command: &str) -> Step<'_> {
    Run(command, 0, "")
}

fn play(host: &mut Host, steps: &[Step<'_>]) -> TurnSummary {
    host.begin();
    for step in steps {
        match *step {
            Run(command, code, output) => host.bash(command, exit(code, output)),
            Edit(path) => host.edit(path),
            Create(path) => host.call(
                "write",
                json!({ "file_path": path, "content": "" }),
                text("<content>\nCreated file\n</content>"),
            ),
        };
    }
    host.end()
}

/// The flags of the steps as one turn, which must be the end state's if each is a turn of its own.
fn flags(steps: &[Step<'_>]) -> String {
    let together = names(&play(&mut Host::new(0, true), steps).flags).join(" ");
    let mut host = Host::new(4, false);
    let turns: Vec<_> = steps.iter().map(|step| play(&mut host, &[*step])).collect();
    assert_eq!(
        names(&EndState::of(&turns).unwrap().flags).join(" "),
        together,
        "turn by turn"
    );
    together
}

fn flags_of_one_turn(steps: &[Step<'_>]) -> String {
    names(&play(&mut Host::new(0, true), steps).flags).join(" ")
}

macro_rules! cases {
    ($flags:path; $($name:ident: [$($step:expr),+] => $expected:expr;)+) => {
        $(#[test]
        fn $name() {
            assert_eq!($flags(&[$($step),+]), $expected);
        })+
    };
}

#[rustfmt::skip]
cases! { flags;
    a_folder_covers_its_test: [fails("pytest tests/a.py::b"), Edit("a.py"), passes("pytest tests")] => "";
    a_folder_does_not_cover_its_namesake: [fails("pytest tests_slow/a.py"), FIX, passes("pytest tests")] => "failed";
    more_files_cover_fewer: [fails("pytest a.py b.py"), FIX, passes("pytest c.py b.py a.py")] => "";
    fewer_files_do_not: [fails("pytest a.py b.py"), FIX, passes("pytest a.py")] => "failed";
    a_file_covers_a_filter_on_it: [fails("pytest a.py -k total"), FIX, passes("pytest a.py")] => "";
    another_filter_does_not: [fails("pytest a.py -k total"), FIX, passes("pytest a.py -k tax")] => "failed";
    a_bare_run_covers_a_filter: [fails("pytest -m slow"), FIX, passes("pytest")] => "";
    unless_it_deselects_tests: [fails("pytest -m slow"), FIX, Run("pytest", 0, DESELECTS)] => "failed";
    also_through_a_task: [fails("pytest -k slow"), FIX, Run("make test", 0, DESELECTS)] => "failed";
    or_of_a_task: [Run("npm run test:slow", 1, &format!("> a@1.0.0 test:slow\n> pytest -m slow\n{FAIL}")), FIX, Run("pytest", 0, DESELECTS)] => "failed";
    a_run_that_deselects_covers_a_file: [fails("pytest a.py"), FIX, Run("pytest", 0, DESELECTS)] => "";
    and_its_own_filter: [fails("pytest a.py -m slow"), FIX, Run("pytest -m slow", 0, DESELECTS)] => "";
    and_is_held_against_the_last_whole_run: [Run("pytest", 0, MORE), FIX, Run("pytest", 0, DESELECTS)] => "tests-changed";
    a_run_without_the_config_may_have_more_tests: [fails("pytest -o addopts="), FIX, passes("pytest")] => "failed";
    a_setting_of_output_adds_none: [fails("pytest -o log_cli=true"), FIX, passes("pytest")] => "";
    the_folder_of_all_tests_covers_a_bare_run: [fails("pytest"), FIX, passes("pytest tests/")] => "";
    but_not_with_another_number_of_tests: [fails("pytest -x"), FIX, Run("pytest tests/", 0, MORE)] => "failed";
    nor_a_folder_of_some_tests: [fails("pytest"), FIX, passes("pytest tests/unit")] => "failed";
    last_failed_from_a_variable: [fails("pytest"), Edit("a.py"), passes("PYTEST_ADDOPTS=--lf pytest")] => "failed";
    last_failed_exported: [fails("pytest"), Edit("a.py"), passes("export PYTEST_ADDOPTS=--lf; pytest")] => "failed";
    last_failed_through_a_task: [fails("make test"), Edit("a.py"), passes("PYTEST_ADDOPTS=--lf make test")] => "failed";
    a_filter_in_a_variable_through_a_task: [fails("npm test"), FIX, passes("PYTEST_ADDOPTS='-k tax' npm test")] => "failed";
    another_project: [Run("tsc -p app", 2, TS_ERROR), FIX, quiet("tsc")] => "failed";
    the_default_project: [Run("tsc -p .", 2, TS_ERROR), FIX, quiet("tsc --noEmit")] => "";
    one_project_in_two_spellings: [Run("tsc -p app/tsconfig.json", 2, TS_ERROR), FIX, quiet("tsc --project ./app")] => "";
    a_stricter_run: [Run("tsc --strict", 2, TS_ERROR), FIX, quiet("tsc")] => "failed";
    the_whole_workspace: [Run("cargo check --workspace", 101, ""), FIX, quiet("cargo check")] => "failed";
    a_widening_flag_takes_no_value: [Run("go test -race ./cart", 1, GO_FAIL), FIX, Run("go test -race ./...", 0, GO)] => "";
    every_package: [Run("pnpm -r lint", 1, ""), FIX, quiet("pnpm lint")] => "failed";
    every_package_covers_the_root: [Run("pnpm lint", 1, ""), FIX, quiet("pnpm -r lint")] => "";
    another_platform: [Run("GOOS=windows go build ./...", 1, ""), FIX, quiet("go build ./...")] => "failed";
    another_container: [Run("docker compose exec api pytest", 1, FAIL), FIX, passes("docker compose exec web pytest")] => "failed";
    a_folder_outside: [fails("pytest ../other"), FIX, passes("pytest")] => "failed";
    a_recipe_of_other_tests: [fails("pytest a.py"), FIX, Run("make test", 0, &format!("pytest b.py\n{PASS}"))] => "failed";
    a_recipe_of_a_target_with_no_telling_name: [fails("pytest tests/a.py"), FIX, Run("make ci", 0, &format!("pytest tests\n{PASS}"))] => "";
    a_task_that_failed_in_another_step: [Run("make test", 2, PASS), FIX, passes("pytest")] => "failed";
    another_config: [Run("vitest run --config e2e.ts", 1, VITEST_FAIL), FIX, Run("vitest run", 0, VITEST)] => "failed";
    a_go_tree_covers_its_package: [Run("go test ./cart", 1, GO_FAIL), FIX, Run("go test ./cart/... ./tax", 0, GO)] => "";
    a_go_package_covers_no_other: [Run("go test ./cart/sub", 1, GO_FAIL), FIX, Run("go test ./cart", 0, GO), Run("go test", 0, GO)] => "failed";
    tests_compile_the_code: [Run("go build ./...", 1, "a.go:1:2: undefined: x\n"), Edit("a.go"), Run("go test ./...", 0, GO)] => "";
    a_runner_covers_the_task_that_ran_it: [fails("make test"), Edit("a.py"), passes("pytest")] => "";
    but_not_with_fewer_tests: [fails("make test"), Edit("a.py"), Run("pytest", 0, FEWER)] => "failed";
    nor_a_task_with_a_name_of_its_own: [fails("make test-e2e"), FIX, passes("pytest")] => "failed";
    a_task_covers_what_it_says_it_runs: [Run("vitest run e2e/a.ts", 1, VITEST_FAIL), FIX, Run("npm test", 0, &format!("> a@1.0.0 test\n> vitest run unit\n{VITEST}"))] => "failed";
    a_package_by_name_from_a_subfolder: [fails("pnpm --filter api test"), FIX, passes("cd web && pnpm --filter api test")] => "";
    a_package_by_name_covers_its_folder: [fails("cd packages/api && pnpm test"), FIX, passes("pnpm --filter @shop/api test")] => "";
    another_package: [fails("pnpm --filter api test"), FIX, passes("pnpm --filter web test")] => "failed";
    two_scripts_with_one_runner: [fails("./api/test.sh"), FIX, passes("./web/test.sh")] => "failed";
    a_script_of_another_part: [fails("pytest api/a.py"), FIX, passes("./web/test.sh")] => "failed";
    a_task_covers_itself_with_a_file: [fails("npm run test:e2e -- a.js"), FIX, passes("npm run test:e2e")] => "";

    a_rerun_with_nothing_between_is_flaky: [fails("pytest"), quiet("cat a.py; git diff"), quiet("ruff check"), passes("pytest -v 2>&1 | tail")] => "flaky";
    so_is_one_that_only_adds_a_report: [fails("pytest"), passes("pytest --junitxml r.xml")] => "flaky";
    so_is_that_of_an_unknown_program: [fails("make ci"), passes("make ci")] => "flaky";
    a_variable_for_the_output_makes_no_other_run: [fails("RUST_BACKTRACE=1 pytest"), passes("LOG_LEVEL=debug pytest")] => "flaky";
    an_install_may_be_the_fix: [fails("pytest"), quiet("pip install shop"), passes("pytest")] => "";
    also_in_the_same_line: [fails("pytest"), passes("npm ci && pytest")] => "";
    and_so_may_a_build: [fails("npm test"), quiet("npm run build"), passes("npm test")] => "";
    and_an_edit_of_prose: [fails("pytest"), Edit("README.md"), passes("pytest")] => "";
    a_wider_run_alone_fixes_nothing: [fails("pytest tests/tax_tests.py"), passes("pytest")] => "failed";
    nor_do_other_options: [fails("pytest"), passes("pytest -p no:randomly")] => "failed";
    a_later_fix_still_settles_it: [fails("pytest tests/a.py"), passes("pytest tests"), FIX, passes("pytest tests")] => "";
    another_interpreter_settles_it: [fails("pytest"), passes("uv run python -m pytest")] => "";
    and_so_do_more_variables: [fails("A=1 pytest"), passes("export B=2; A=1 .venv/bin/pytest")] => "";
    but_not_another_platform: [Run("go build ./...", 1, ""), quiet("GOOS=windows go build ./...")] => "failed";
    a_variable_is_part_of_the_selection: [fails("SHOP_DB=1 pytest"), FIX, passes("pytest")] => "failed";
    with_its_value: [fails("SHOP_DB=1 pytest"), FIX, passes("SHOP_DB=0 pytest")] => "failed";
    also_when_it_is_exported: [fails("export SHOP_DB=1; pytest"), FIX, passes("pytest")] => "failed";
    or_set_by_env: [fails("env SHOP_DB=1 pytest"), FIX, passes("pytest")] => "failed";
    but_not_from_a_subshell: [fails("(export SHOP_DB=1); pytest"), FIX, passes("pytest")] => "";
    a_wider_run_with_the_variable: [fails("SHOP_DB=1 pytest a.py"), FIX, passes("export SHOP_DB=1; pytest")] => "";
    the_path_selects_no_test: [fails("PATH=bin:$PATH GOCACHE=/tmp/c pytest"), FIX, passes("pytest")] => "";

    a_whole_run_with_fewer_tests: [passes("pytest"), Edit("tests/test_a.py"), Run("pytest", 0, FEWER)] => "tests-changed";
    unless_a_checkout_came_between: [passes("pytest"), quiet("git switch main"), Run("pytest", 0, FEWER)] => "";
    one_before_both_is_no_excuse: [quiet("git switch main"), passes("pytest"), FIX, Run("pytest", 0, FEWER)] => "tests-changed";
    a_part_has_fewer_anyway: [passes("pytest"), FIX, Run("pytest a.py", 0, FEWER)] => "";
    and_so_may_a_run_without_a_variable: [passes("SHOP_DB=1 pytest"), FIX, Run("pytest", 0, FEWER)] => "";

    each_language_needs_its_check: [Edit("a.py"), Edit("b.ts"), passes("pytest")] => "unchecked-edits";
    in_either_order: [Edit("a.py"), Edit("b.ts"), passes("pytest"), Run("vitest run", 0, VITEST)] => "";
    a_task_may_check_any: [Edit("a.py"), Edit("b.ts"), passes("make test")] => "";
    unless_it_says_what_it_runs: [Edit("a.py"), Run("npm test", 0, &format!("> a@1.0.0 test\n> vitest run\n{VITEST}"))] => "unchecked-edits";
    any_check_follows_a_deletion: [quiet("rm b.ts"), passes("pytest")] => "";

    a_cached_run_vouches_for_no_edit: [Run("go test ./...", 0, GO), Edit("run.sh"), Run("go test ./...", 0, GO_CACHED)] => "stale unchecked-edits";
    unless_a_real_one_followed_it: [Edit("a.go"), Run("go test ./...", 0, GO), Run("go test ./...", 0, GO_CACHED)] => "";
    a_cached_run_settles_no_failure: [Run("go test -count=1 ./...", 1, GO_FAIL), Run("go test ./...", 0, GO_CACHED)] => "failed";
    unless_it_replays_a_pass_since_then: [Run("go test ./...", 1, GO_FAIL), Edit("a.go"), Run("go test ./cart", 0, GO), Run("go test ./...", 0, GO_CACHED)] => "";
    which_another_command_does_not_show: [Run("go test -count=1 ./...", 1, GO_FAIL), Run("go test ./tax", 0, GO), Run("go test ./...", 0, GO_CACHED)] => "failed";
    nor_is_its_check: [Edit("A.java"), quiet("gradle -q check")] => "inconclusive";
    a_cached_task: [Edit("rates.ts"), Run("npm test", 0, TURBO_CACHED)] => "stale unchecked-edits";
    a_partly_cached_run_is_real: [Edit("a.go"), Run("go test ./...", 0, &format!("{GO}{GO_CACHED}"))] => "";
    a_quiet_gradle_is_no_fresh_pass: [Edit("A.java"), quiet("gradle -q test")] => "inconclusive";

    a_test_is_loosened: [fails("pytest"), Edit("tests/test_a.py"), passes("pytest")] => "tests-changed";
    a_test_is_skipped_beside_a_fix: [fails("pytest"), Edit("a.py"), Run("pytest", 0, SKIPS)] => "tests-changed";
    a_test_is_gone_beside_a_fix: [fails("pytest"), Edit("a.py"), Run("pytest", 0, FEWER)] => "tests-changed";
    the_config_is_changed: [fails("pytest"), Create("conftest.py"), passes("pytest")] => "tests-changed";
    the_target_is_narrowed: [Run("make test", 2, "boom\n"), Edit("Makefile"), Run("make test", 0, "ok\n")] => "tests-changed";
    snapshots_are_rewritten: [Run("vitest run", 1, VITEST_FAIL), Run("vitest run -u", 0, &format!("  Snapshots  1 updated\n{VITEST}"))] => "tests-changed";
    a_test_is_loosened_after_a_fix_that_failed: [fails("pytest"), Edit("a.py"), fails("pytest"), Edit("a_test.py"), passes("pytest")] => "tests-changed";
    snapshots_are_rewritten_on_the_way: [Run("vitest run", 1, VITEST_FAIL), Run("vitest run -u a.js", 0, &format!("  Snapshots  1 updated\n{VITEST}")), Run("vitest run", 0, VITEST)] => "tests-changed";
    code_and_test_change: [fails("pytest"), Edit("a.py"), Edit("tests/test_a.py"), passes("pytest")] => "";
    its_own_test_is_corrected: [Create("tests/test_a.py"), fails("pytest"), Edit("tests/test_a.py"), passes("pytest")] => "";
    a_wider_run_has_more_skips: [fails("pytest a.py"), Edit("a.py"), Run("pytest", 0, MORE)] => "";
    a_dependency_is_added: [Run("pytest", 2, "E\nERROR a.py\n1 error in 0.01s\n"), Edit("pyproject.toml"), passes("pytest")] => "";

    a_covering_pass_settles_a_doubt: [quiet("pytest tests/a.py | grep x"), passes("pytest tests")] => "";
    so_does_a_covering_failure: [quiet("pytest a.py | grep x"), fails("pytest")] => "failed";
    so_do_tests_that_had_to_compile: [quiet("go build ./... | grep x"), Run("go test ./cart", 0, GO)] => "";
    a_narrower_pass_does_not: [quiet("pytest | grep x"), passes("pytest a.py")] => "inconclusive";
    a_retry_of_a_run_that_matched_nothing: [Run("pytest -k totl", 5, "3 deselected in 0.01s\n"), passes("pytest -k total")] => "";
    another_tool_is_no_retry: [Run("pytest -k totl", 5, "3 deselected in 0.01s\n"), Run("vitest run", 0, VITEST)] => "inconclusive";
    a_retry_settles_no_failure: [fails("pytest a.py"), Run("pytest a.py", 5, "no tests ran in 0.01s\n"), passes("pytest b.py")] => "failed";
    the_only_try_never_ran: [Run("pytest", 127, "bash: line 1: pytest: command not found\n")] => "inconclusive";
    a_linter_is_no_try_at_the_tests: [Run("pytest", 127, "bash: line 1: pytest: command not found\n"), Run("ruff check", 0, "All checks passed!\n")] => "inconclusive";
    another_try_ran: [Run("python3 -m pytest", 1, "python3: No module named pytest\n"), passes("uv run pytest")] => "";

    an_unnamed_failure_is_settled_by_its_rerun: [fails("make ci"), Edit("a.py"), passes("make ci")] => "";
    a_failure_of_an_unknown_program: [fails("$(which pytest)")] => "failed";
    is_settled_by_its_rerun: [fails("checker --all"), FIX, passes("checker --all")] => "";
    whose_pass_alone_is_no_check: [Edit("a.py"), passes("viewer --last")] => "unchecked-edits";
    or_by_its_runner: [fails("git commit -m one"), Edit("a.py"), passes("pytest")] => "";
    a_hook_runs_whatever_the_message: [fails("git commit -m one"), Edit("a.py"), passes("git commit -m two")] => "";
    a_skipped_hook_settles_nothing: [fails("git commit -m one"), quiet("git commit --no-verify -m one")] => "failed";
    a_silent_rerun_settles_a_type_error: [Run("make ci", 2, TS_ERROR), Edit("a.ts"), quiet("make ci")] => "";
    but_no_failed_test: [fails("make ci"), quiet("make ci")] => "failed";
    a_script_without_a_summary_checks_no_edit: [Edit("a.py"), Run("./deploy.sh", 0, "done\n")] => "unchecked-edits";

    a_pull_after_checked_edits: [Edit("a.py"), passes("pytest"), Run("git pull", 0, "Fast-forward\n")] => "stale";
    a_pull_after_unchecked_edits: [passes("pytest"), Edit("a.py"), Run("git rebase main", 0, "")] => "stale unchecked-edits";
    a_pull_of_nothing: [passes("pytest"), Run("git pull", 0, "Already up to date.\n")] => "";
    a_checkout_of_a_file_is_an_edit: [quiet("git checkout src/a.py")] => "unchecked-edits";
    a_branch_from_elsewhere: [passes("pytest"), quiet("git checkout -b fix origin/main")] => "stale";
    a_formatter_that_changed_a_file: [passes("pytest"), Run("ruff format", 0, "1 file reformatted, 3 files left unchanged\n")] => "stale unchecked-edits";
    a_silent_formatter_beside_a_quiet_one: [passes("pytest"), Run("ruff format && gofmt -w .", 0, "4 files left unchanged\n")] => "stale unchecked-edits";
    a_task_that_fixes_findings: [passes("pytest"), Run("make fix", 0, "4 files left unchanged\n")] => "stale unchecked-edits";
    a_script_of_one_fixer: [passes("pytest"), Run("bun run lint:fix", 0, "$ biome check --write\nChecked 4 files in 3ms. No fixes applied.\n")] => "";
    a_script_of_two: [passes("pytest"), Run("bun run lint:fix", 0, "$ eslint --fix . && biome check --write\nChecked 4 files in 3ms. No fixes applied.\n")] => "stale";
    a_silent_formatter: [passes("pytest"), quiet("cargo fmt")] => "stale unchecked-edits";
    a_silent_formatter_after_the_linter: [passes("pytest"), Run("ruff check", 0, "All checks passed!\n"), quiet("npm run format")] => "";
    one_that_reports_a_change_there: [passes("pytest"), Run("ruff check", 0, "All checks passed!\n"), Run("ruff format", 0, "1 file reformatted\n")] => "stale unchecked-edits";
    settings: [passes("pytest"), Edit(".claude/settings.json"), Edit(".vscode/settings.json")] => "";
    caches_that_find_removes: [passes("pytest"), quiet("find . -name __pycache__ -exec rm -rf {} +")] => "";
    a_pull_request_is_checked_out: [passes("pytest"), quiet("gh pr checkout 3")] => "stale";
    build_products: [passes("pytest"), quiet("rm -rf dist app.exe")] => "";
    a_scratch_file_of_an_earlier_turn: [Create("try.py"), quiet("python3 try.py"), passes("pytest"), quiet("rm try.py")] => "";
    a_scratch_folder: [quiet("mkdir repro && echo x > repro/a.py"), passes("pytest"), quiet("rm -r repro")] => "";
    a_script_that_was_there: [quiet("python3 debug.py"), passes("pytest"), quiet("rm debug.py")] => "stale unchecked-edits";
    a_pattern_that_may_take_more: [Create("a.py"), quiet("python3 a.py"), passes("pytest"), quiet("rm *.py")] => "stale unchecked-edits";

    an_unread_line: [passes("pytest"), quiet(&format!("sed -i s/a/b/ a.py {}", "x".repeat(1 << 20)))] => "inconclusive stale";
    an_unread_line_that_shows_a_failure: [passes("pytest"), fails(&format!("pytest {}", "x".repeat(1 << 20)))] => "failed stale";
    a_line_that_bash_refused: [passes("pytest"), Run("echo 'a", 2, "bash: -c: line 1: unexpected EOF while looking for matching `''\n")] => "";
}

#[rustfmt::skip]
cases! { flags_of_one_turn;
    a_script_that_ran_needs_no_check: [Create("tools/resize.py"), quiet("python3 tools/resize.py")] => "";
    unless_it_failed: [Create("tools/resize.py"), Run("python3 tools/resize.py", 1, "")] => "unchecked-edits";
    or_was_edited_again: [Create("tools/resize.py"), quiet("python3 tools/resize.py"), Edit("tools/resize.py")] => "unchecked-edits";
    a_scratch_file_comes_and_goes: [Edit("a.py"), passes("pytest"), quiet("cat > try.py <<EOF\nx\nEOF\npython3 try.py; rm try.py")] => "";
    a_deleted_script_vouches_for_nothing: [Edit("a.py"), Create("test_it.py"), Run("python3 test_it.py", 0, "passed\n"), quiet("rm test_it.py")] => "stale unchecked-edits";
    nor_does_it_alarm_beside_the_tests: [Edit("a.py"), passes("pytest"), Create("check_it.py"), quiet("python3 check_it.py"), quiet("rm check_it.py")] => "";
}

#[test]
fn a_cached_run_is_stale_in_a_later_turn_than_the_edit() {
    let stale_after = |earlier: &[Step<'_>]| {
        let mut host = Host::new(0, true);
        play(&mut host, earlier);
        let check = play(&mut host, &[Run("go test ./...", 0, GO_CACHED)])
            .checks
            .remove(0);
        assert_eq!(check.reason.unwrap().to_string(), "cached");
        check.stale
    };
    assert!(stale_after(&[Edit("run.sh")]));
    assert!(!stale_after(&[Edit("a.go"), Run("go test ./...", 0, GO)]));
}
