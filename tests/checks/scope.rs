//! Whether a run's words and output show it to be the whole suite.

use dsh_receipts::internal::checks::analyze;
use dsh_receipts::internal::shell::{Ending, Shell};

use crate::support::{assert_each, cases, printed};

const JEST: &str =
    "PASS a.js\nTest Suites: 1 passed, 1 total\nTests:       3 passed, 3 total\nTime: 1 s\n";

fn is_full(command: &str, stdout: &str) -> bool {
    let analysis = analyze(command, Shell::Bash);
    let judgement = analysis.judge(Ending::Exited(0), &printed(stdout));
    analysis.checks[0].scope.to_string() == "full" && !judgement.shown[0].is_part
}

fn script_is_full(name: &str, line: &str) -> bool {
    is_full(
        &format!("npm run {name}"),
        &format!("\n> shop@1.0.0 {name}\n> {line}\n\n"),
    )
}

#[test]
fn an_override_of_the_config_makes_a_part() {
    let overrides = "
pytest -o addopts=
pytest --override-ini=testpaths=unit
PYTEST_ADDOPTS=-oaddopts= pytest
pytest -c /dev/null
vitest run --config vitest.unit.config.ts
jest -c e2e/jest.config.js
mocha --no-config
cargo test -- --ignored
ruff check --isolated";
    assert_each(overrides, |command| !is_full(command, ""));
    let harmless = "
pytest -p no:cacheprovider -o log_cli=true
pytest -c pyproject.toml
jest --config ./jest.config.js
go test -C src ./...
cargo build --target wasm32-wasip1";
    assert_each(harmless, |command| is_full(command, ""));
}

#[test]
fn the_line_that_a_script_echoes_can_make_a_part() {
    let parts = "
jest --onlyChanged
tsc && vitest run --changed origin/main
vitest run -t total
mocha test/cart.js
pytest tests/unit
turbo run test --affected";
    assert_each(parts, |line| !script_is_full("test", line));
    let whole = "
jest --coverage --config config/jest.js
mocha 'test/**/*.js'
node --test test/
node --test test.js
vitest run --project a && vitest run --project b
turbo run test";
    assert_each(whole, |line| script_is_full("test", line));
    assert!(script_is_full(
        "lint",
        "eslint web scripts --ignore-pattern out"
    ));
    assert!(!script_is_full("lint", "biome check --staged"));
}

#[rustfmt::skip]
cases! { is_full;
    most_are_skipped: "jest", &JEST.replace("3 passed, 3", "60 skipped, 3 passed, 63") => false;
    some_are_skipped: "jest", &JEST.replace("3 passed, 3", "3 skipped, 3 passed, 6") => true;
    jest_ran_all: "npm test | tail", &format!("{JEST}Ran all test suites in 2 projects.\n") => true;
    jest_ran_the_changed: "npm test | tail", &format!("{JEST}Ran all test suites related to changed files.\n") => false;
    pytest_deselected: "pytest", ". [100%]\n9 passed, 1 deselected in 0.01s\n" => false;
    vitest_ran_the_affected: "vitest run", " Test Files  1 passed (1)\n   Affected  1 of 4 test files\n      Tests  2 passed (2)\n" => false;
    cargo_filtered: "make test", "test result: ok. 4 passed; 0 failed; 0 ignored; 0 measured; 2 filtered out\n" => false;
    ignored_doc_tests_below_a_cut: "cargo test | tail -1", "test result: ok. 1 passed; 0 failed; 2 ignored; 0 measured; 0 filtered out\n" => true;
    rspec_focused: "rspec", "Run options: include {focus: true}\n.\n1 example, 0 failures\n" => false;
    a_recipe_with_a_filter: "make test", "pytest -k fast\n. [100%]\n1 passed in 0.01s\n" => false;
}
