//! Options and summaries of compiled languages, Ruby, PHP, build systems and task runners.

use dsh_receipts::internal::checks::analyze;
use dsh_receipts::internal::checks::output::read;
use dsh_receipts::internal::shell::{Ending, Shell};

use crate::support::{assert_each, cases, masks, printed, verdicts};

fn checks(command: &str) -> String {
    masks(command, Shell::Bash)
}

#[test]
fn these_check_nothing() {
    let commands = "
make -sn test
make -j4 -qs test
MAKEFLAGS=n make test
GNUMAKEFLAGS=--dry-run make test
ninja -vn
just -vn test
task -sn test
mvn test -v
./gradlew test -x test
gradle test --test-dry-run
GOFLAGS=-n go test ./...
dotnet msbuild -t:Restore
dotnet pack --no-build
rake -W test
SPEC_OPTS=--dry-run rspec
rubocop --regenerate-todo
phpstan analyse -b
mix test --dry-run
zig test a.zig --test-no-exec
swiftlint --fix
bazel test --check_tests_up_to_date //...";
    assert_each(commands, |command| checks(command).is_empty());
}

#[test]
fn these_can_exit_0_on_findings() {
    let commands = "
make -si test
MAKEFLAGS=-i make test
MAKEFLAGS=ik make test
MAVEN_ARGS=-fn mvn test
just --allow-missing test
golangci-lint run --issues-exit-code 0
cargo clippy -- --cap-lints warn
dotnet test --ignore-exit-code 2
rspec --failure-exit-code 0
rubocop --fail-level E
mix test --exit-status 0
flutter test --update-goldens";
    assert_each(commands, |command| checks(command).ends_with('?'));
}

fn has_scope(command: &str, scope: &str) -> bool {
    matches!(&analyze(command, Shell::Bash).checks[..], [check] if check.scope.to_string() == scope && !check.masked)
}

#[test]
fn these_cover_a_part() {
    let commands = "
go test
go test .
go vet ./a
GOFLAGS=-short go test ./...
golangci-lint run --new-from-rev main
dotnet test -f net8.0
ctest -R parser
SPEC_OPTS='--tag fast' rspec";
    assert_each(commands, |command| has_scope(command, "targeted"));
}

#[test]
fn these_cover_everything() {
    let commands = "
go test -count 1 -race ./...
cargo test --all-features
make -sj4 test
make -Ctests -j test
nmake -nologo test
just test -xvs
dotnet test -v n
golangci-lint run --max-same-issues 0
sshpass -p secret make test";
    assert_each(commands, |command| has_scope(command, "full"));
}

/// The numbers of each test summary as `passed/failed/skipped`, and whether it was replayed.
fn details(text: &str) -> String {
    let mut words = Vec::new();
    for details in read(text).iter().map(|summary| summary.details) {
        words.extend(
            details
                .counts
                .map(|it| format!("{}/{}/{}", it.passed, it.failed, it.skipped)),
        );
        words.extend(details.is_cached.then(|| "cached".to_owned()));
    }
    words.join(" ")
}

cases! { details;
    cargo_counts: "test result: FAILED. 3 passed; 1 failed; 2 ignored; 0 measured; 9 filtered out" => "3/1/2";
    nextest_counts: "     Summary [   0.010s] 4 tests run: 3 passed, 1 failed, 9 skipped" => "3/1/0";
    dotnet_counts: "失败!  - 失败:     1，通过:     3，已跳过:     2，总计:     6，持续时间: 6 ms - A.dll (net8.0)" => "3/1/2";
    dotnet_terminal_counts: "Test summary: total: 6, failed: 1, succeeded: 3, skipped: 2, duration: 1.1s" => "3/1/2";
    maven_counts: "[ERROR] Tests run: 7, Failures: 1, Errors: 1, Skipped: 2" => "3/2/2";
    sbt_counts: "[error] Failed: Total 6, Failed 1, Errors 0, Passed 3, Skipped 2" => "3/1/2";
    rspec_counts: "6 examples, 1 failure, 2 pending" => "3/1/2";
    minitest_counts: "7 runs, 9 assertions, 1 failures, 1 errors, 2 skips" => "3/2/2";
    phpunit_counts: "Tests: 6, Assertions: 9, Failures: 1, Skipped: 2." => "3/1/2";
    pest_counts: "  Tests:    1 failed, 2 skipped, 3 passed (9 assertions)" => "3/1/2";
    ex_unit_counts: "1 doctest, 9 tests, 1 failure, 4 excluded, 2 skipped" => "3/1/2";
    ctest_counts: "75% tests passed, 1 tests failed out of 4" => "3/1/0";
    googletest_counts: "[  PASSED  ] 3 tests.\n[  SKIPPED ] 2 tests, listed below:\n[  FAILED  ] 1 test, listed below:" => "3/1/2";
    dart_counts: "00:01 +3 ~2 -1: Some tests failed." => "3/1/2";
    go_replays: "ok  \tdemo/a\t(cached)\nok  \tdemo/b\t0.004s" => "cached";
    gradle_replays: "> Task :test UP-TO-DATE\nBUILD SUCCESSFUL in 3s" => "cached";
    gradle_runs: "> Task :classes UP-TO-DATE\n> Task :test\nBUILD SUCCESSFUL in 3s" => "";
    task_replays: "task: Task \"lint\" is up to date" => "cached";
    task_keeps_a_build: "task: Task \"build\" is up to date" => "";
    forge_counts: "Ran 2 test suites in 9ms: 3 tests passed, 1 failed, 2 skipped (6 total tests)" => "3/1/2";
    bazel_replays: "Executed 0 out of 3 tests: 3 tests pass." => "3/0/0 cached";
}

/// The statuses of a line that exits 0.
fn statuses(command: &str, output: &str) -> String {
    let verdicts = verdicts(
        &analyze(command, Shell::Bash),
        Ending::Exited(0),
        printed(output),
    );
    Vec::from_iter(verdicts.split(' ').filter_map(|it| it.split('/').next())).join(" ")
}

cases! { statuses;
    // A build in a sandbox can fail with neither errors nor warnings.
    dotnet_count_alone: "dotnet build | tail -3", "    0 Error(s)\n\nTime Elapsed 00:00:01.20\n" => "inconclusive";
    dotnet_count_below_warnings: "dotnet build | tail -4", "    2 个警告\n    0 个错误\n\n已用时间 00:00:01.20\n" => "succeeded";
    dotnet_build_beside_tests: "dotnet build | tail -20; dotnet test | tail -20",
        "Build succeeded.\n    0 Warning(s)\n    0 Error(s)\nFailed!  - Failed:     1, Passed:     0, Skipped:     0, Total:     1, Duration: 4 ms - A.dll\n" => "succeeded failed";
    go_errors: "go build ./... 2>&1 | tail -5 && echo OK", "# demo\n./a.go:3:23: undefined: x\nOK\n" => "failed";
    a_finding_is_not_the_compilers: "go build ./... && golangci-lint run | head -1", "a.go:3:7: func f is unused (unused)\n" => "succeeded failed";
    rust_error_without_the_end: "cargo check 2>&1 | head -2", "error: expected one of `:` or `|`\n --> src/lib.rs:1:9\n" => "failed";
    rust_warning: "cargo check 2>&1 | head -2", "warning: unused variable: `x`\n --> src/lib.rs:1:9\n" => "inconclusive";
    build_script_panic: "cargo build 2>&1 | tail -2", "  thread 'main' panicked at build.rs:1:13:\n  no library\n" => "failed";
    mix_stops_after_a_dependency: "mix compile 2>&1 | tail", "Generated jason app\n** (Mix) Could not compile dependency :a\n" => "inconclusive";
    numbered_failure: "rake test 2>&1 | grep Error:", "  8) Error:\n" => "failed";
    rails_failure: "rails test 2>&1 | head -2", "Failure:\nCartTest#test_total [test/cart_test.rb:4]:\n" => "failed";
    rubocop_note: "rubocop", "a.rb:1:1: I: Style/Foo: Prefer this.\n\n1 file inspected, 1 offense detected\n" => "succeeded";
}
