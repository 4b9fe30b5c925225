//! What bash runs, and whose exit code survives. `?` marks a masked check.

use dsh_receipts::internal::shell::Shell;

use crate::support::{cases, masks};

fn found(command: &str) -> String {
    masks(command, Shell::Bash)
}

#[rustfmt::skip]
cases! { found;
    empty: "" => "";
    quoted_mention: "echo 'pytest; tsc' \"npm test\"" => "";
    comment: "ls # && pytest" => "";
    argument: "cat test.sh; mkdir build; test -f lint; which pytest; command -v tsc" => "";
    heredoc_body: "cat <<'EOF' >run.sh\npytest\nEOF\ntsc" => "typecheck";
    heredoc_in_substitution: "git commit -m \"$(cat <<'EOF'\nIt's fixed (mostly\n`pytest`\nEOF\n)\" && tsc" => "typecheck";
    quoted_program: "\"py\"'test' -q" => "test";
    continued_line: "cargo \\\n  test" => "test";
    carriage_return_is_part_of_a_word: "npm test\r\n" => "";
    nested_subshells: "( (pytest) ); (( ( 1 ) ))" => "test?";
    assignment_prefix: "CI=1 A='b c' npm test" => "test";
    program_in_variable: "RUN='python -m pytest'; $RUN -q" => "test";
    interpreter_in_unknown_variable: "$PYTHON -m pytest" => "test";
    windows_path: "'C:\\Program Files\\nodejs\\npm.cmd' test" => "test";
    installed_path: "./node_modules/.bin/jest && .venv/bin/python3.12 -m mypy ." => "test typecheck";
    uncalled_function: "f() { pytest; }" => "";
    called_function: "f() { pytest; }; f" => "test";
    function_arguments: "run() { echo \"$1\"; shift; \"$@\"; }; run unit pytest" => "test";
    function_shadows_runner: "pytest() { :; }; pytest" => "";
    array_and_arithmetic: "a=(1 2); (( ${#a[@]} > 1 )) && [[ $a =~ ^(1|2)$ ]] && pytest" => "test";
    extended_glob: "shopt -s extglob\nls !(a|b).py; pytest" => "test";

    pipe: "pytest 2>&1 | tail -20" => "test?";
    last_stage: "yes | pytest" => "test";
    pipefail: "set -o pipefail; pytest | tail" => "test";
    pipefail_undone: "set -eo pipefail; set +o pipefail; pytest | tail" => "test?";
    pipefail_ends_with_subshell: "(set -o pipefail); pytest | tail" => "test?";
    pipefail_is_not_inherited: "set -o pipefail; bash -c 'pytest | tail'" => "test?";
    and: "tsc && pytest && echo ok" => "typecheck test";
    or_true: "pytest || true" => "test?";
    or_exit: "pytest || exit 1; echo ok" => "test";
    or_bare_exit: "pytest || { echo no; exit; }" => "test?";
    sequence: "tsc; pytest" => "typecheck? test";
    echoed_status: "pytest; echo $?" => "test?";
    saved_status: "pytest >log; rc=$?; tail log; exit $rc" => "test";
    overwritten_status: "pytest; rc=$?; rc=0; exit $rc" => "test?";
    local_status: "f() { local rc=0; }; pytest; rc=$?; f; exit $rc" => "test?";
    first_stage_status: "pytest | tail; exit ${PIPESTATUS[0]}" => "test";
    status_of_the_outer_shell: "bash -c \"pytest; exit $?\"" => "test?";
    status_of_the_inner_shell: "bash -c 'pytest; exit $?'" => "test";
    status_as_an_argument: "f() { pytest; exit $1; }; f $?" => "test?";
    copied_status: "a=$?; b=$a; pytest; a=$?; exit $b" => "test?";
    tested_status: "pytest; if [ $? -ne 0 ]; then exit 1; fi" => "test";
    errexit: "set -e\ntsc\npytest\necho ok" => "typecheck test";
    errexit_spares_a_chain: "set -e; tsc && pytest; echo ok" => "typecheck? test";
    errexit_spares_a_condition: "set -e; f() { tsc; pytest; }; f && echo ok" => "typecheck? test";
    negation: "! pytest" => "test?";
    background: "pytest &" => "test?";
    subshell: "(cd app && pytest)" => "test";
    condition: "if pytest; then echo ok; fi" => "test?";
    condition_that_exits: "if ! pytest; then exit 1; fi" => "test";
    looped: "for f in a b; do pytest $f; done" => "test?";
    loop_that_exits: "for f in a b; do pytest $f || exit; done" => "test";
    case_in_a_subshell: "( case $1 in a) pytest;; esac )" => "test?";
    case_arm: "case $1 in a) pytest;; esac" => "test?";
    substitution: "echo \"$(pytest)\" `tsc`" => "test? typecheck?";
    assigned_substitution: "out=$(pytest)" => "test";
    process_substitution: "diff <(pytest) expected" => "test?";
    trap_that_exits: "trap 'exit 0' EXIT; pytest" => "test?";
    trap_that_cleans: "trap 'rm -f x' EXIT; pytest" => "test";
    evaluated_once: "eval \"echo $(pytest)\"" => "test?";

    time_limit: "time timeout -k 5 60s nice -n 5 pytest" => "test";
    environment: "env -u A B=1 sudo -u me pytest" => "test";
    inner_shell: "bash -lc 'cd app && pytest'" => "test";
    inner_shell_options: "bash -euo pipefail -c 'tsc | cat; pytest'" => "typecheck test";
    npx: "npx -y -p typescript@5 tsc" => "typecheck";
    versioned_package: "npx @biomejs/biome@2 check ." => "lint";
    pnpm_exec: "pnpm --filter web exec vitest run" => "test";
    yarn_binary: "yarn jest" => "test";
    uv: "uv run --with pytest-cov --no-sync python -m pytest" => "test";
    poetry: "poetry run mypy src" => "typecheck";
    bundler: "bundle exec rspec" => "test";
    coverage: "coverage run --source app -m pytest" => "test";
    compose: "docker compose run --rm -e A=1 web pytest" => "test";
    detached_container: "docker exec -d web pytest" => "test?";
    container_command_with_d: "docker exec web pytest -d" => "test";
    secrets_wrapper: "doppler run --config ci -- bun test" => "test";
    arguments_of_a_program: "cargo run -- pytest; npm run start -- tsc" => "";
    remote: "ssh host 'cd app && make test'" => "test";
    xargs: "git ls-files | xargs -n1 shellcheck" => "lint";
    find_exec: "find . -name '*.php' -exec php -l {} \\;" => "check?";
    cmd: "cmd //c 'gradlew.bat test'" => "test";
    powershell: "pwsh -NoProfile -Command 'dotnet test; echo done'" => "test?";
    inline_code: "python -c 'import pytest'; node -e 'test()'" => "";
}
