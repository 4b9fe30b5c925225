//! The options of JavaScript, Python, shell and text tools, read as each tool reads them.

use dsh_receipts::internal::checks::{Invocation, Status, analyze};
use dsh_receipts::internal::shell::{Ending, Shell};

use crate::support::{assert_each, printed};

const IDLE: &str = "
tsc --noCheck
tsc --nocheck -p app
tsc -b -d
tsc --build --dry
tsc -b --clean
tsc -v
eslint --suppress-all .
eslint --suppress-rule no-var src
eslint --pass-on-no-patterns
stylelint --suppress a.css
jest --collectTests
jest --list-tests
jest --show-config
vitest --merge-reports
vitest --list-tags
npm test -v
npm run lint --versions
npm run lint --usage
npm test -- --showConfig
pnpm test --collectTests
nx test web --graph
pytest -VV
pytest -qV
PYTEST_ADDOPTS=--co pytest
MOCHA_OPTIONS=--dry-run mocha
basedpyright --writebaseline
ty check --add-ignore
ty check --update-baseline
tox --notest
tox config
nox --list-sessions
bats -c tests
yamllint --list-files .
vale sync
cspell trace word
";

/// These can exit 0 on findings.
const LENIENT: &str = "
jest --testFailureExitCode=0
npm test -- --testFailureExitCode=0
eslint --fix-dry-run .
biome lint --suppress
ruff check -qe .
ruff check --diff .
ruff check --add-ignore .
vale --no-exit .
cspell --no-exit-code .
hadolint --no-fail Dockerfile
";

/// `scope | command`, with `+` after the scope of a run that a bare one does not cover.
const SCOPES: &str = "
full | tsc --noEmit -d
full+ | tsc -b -v
targeted+ | tsc -b app
targeted+ | tsc -p app
targeted | tsc -p tsconfig.json
full | tsc -t es2022 --noEmit
targeted | eslint --pass-on-no-patterns src
full | eslint . --cache --cache-location .cache
full+ | eslint -c strict.config.js .
targeted+ | jest -c jest.e2e.js
targeted | jest -it total
full | jest -w2 --testEnvironment node
targeted+ | vitest run --root app
full | vitest run --bail 1
full | npm test -- -v
full | npm tst
full | turbo run test --output-logs errors-only
full | pytest -xvs -rf
full | pytest -n4 --cov-fail-under 90
targeted | pytest -xk total
targeted | PYTEST_ADDOPTS=--lf pytest
targeted | PYTEST_ADDOPTS=--lf npm test
targeted+ | pytest -c other.ini
full+ | mypy --strict .
full | ruff check --target-version py312 .
full+ | ruff check --extend-select I .
targeted | ruff check --select F401 .
full+ | mkdocs build --strict
targeted | nox -k total
";

/// These pass by printing nothing.
const SILENT: &str = "
tsc --noEmit
tsc -b
eslint .
stylelint a.css
prettier -l .
node --check a.js
flake8
isort --check .
ruff check -q
python -m py_compile a.py
shellcheck a.sh
bash -n a.sh
yamllint .
markdownlint .
";

/// These can fail, or hide findings, and print nothing.
const MAY_FAIL_IN_SILENCE: &str = "
eslint -o report.txt .
eslint --fix-dry-run .
ruff check -s
ruff check --diff
flake8 --output-file report.txt
python -m py_compile -q a.py
python -m compileall -q -q .
shellcheck -fquiet a.sh
markdownlint -q .
npm run lint
bun run lint
pnpm test
";

fn checks(command: &str) -> Vec<Invocation> {
    analyze(command, Shell::Bash).checks
}

#[test]
fn an_option_that_checks_nothing_makes_no_check() {
    assert_each(IDLE, |line| checks(line).is_empty());
}

#[test]
fn an_option_that_forgives_findings_masks_the_check() {
    let is_masked = |line: &str| matches!(&checks(line)[..], [check] if check.masked);
    assert_each(LENIENT, is_masked);
}

#[test]
fn options_narrow_widen_or_pick_another_suite() {
    let has_scope = |line: &str| {
        let (expected, command) = line.split_once(" | ").unwrap();
        let spell = |check: &Invocation| {
            format!(
                "{}{}",
                check.scope,
                if check.stands_alone { "+" } else { "" }
            )
        };
        checks(command).iter().map(spell).eq([expected])
    };
    assert_each(SCOPES, has_scope);
}

fn passes_through_tail(command: &str, output: &str) -> bool {
    let analysis = analyze(&format!("{command} 2>&1 | tail -20"), Shell::Bash);
    let judged = analysis.judge(Ending::Exited(0), &printed(output));
    judged.checks[0].status == Status::Succeeded
}

#[test]
fn silence_is_a_pass_only_where_findings_would_show() {
    assert_each(SILENT, |line| passes_through_tail(line, ""));
    let is_no_pass = |line: &str| !passes_through_tail(line, "");
    assert_each(MAY_FAIL_IN_SILENCE, is_no_pass);
}

#[test]
fn only_pnpm_is_sure_to_announce_a_failure() {
    let output = "$ node lint.js\nread 3 files\n";
    assert!(passes_through_tail("pnpm lint", output));
    for command in [
        "pnpm --silent lint",
        "npm run lint",
        "bun run lint",
        "yarn lint",
    ] {
        assert!(!passes_through_tail(command, output), "{command}");
    }
    let refusal = "[ERROR] This project is configured to use npm\nFor help, run: pnpm help run\n";
    assert!(!passes_through_tail("pnpm lint", refusal));
}
