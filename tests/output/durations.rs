//! How long each tool says that it ran, in its recorded runs.

use dsh_receipts::internal::checks::analyze;
use dsh_receipts::internal::checks::output::Streams;
use dsh_receipts::internal::shell::{Ending, Output, Shell};

use crate::fixture::RUNS;

fn duration(line: &str, stdout: &str, stderr: &str) -> Option<u64> {
    let output = Output {
        stdout: stdout.into(),
        stderr: stderr.into(),
        ..Output::default()
    };
    let judgement = analyze(line, Shell::Bash).judge(Ending::Exited(0), &output);
    judgement.shown.last()?.duration_ms
}

#[test]
fn the_common_runners_give_theirs() {
    let tools = "bun cargo-test ctest deno dotnet-test exunit go gradle jasmine jest maven minitest \
                 mocha nextest node phpunit playwright pytest rspec unittest vitest";
    let lacks_one = |tool: &&str| {
        let mut runs = RUNS
            .iter()
            .filter(|run| run.name.starts_with(&format!("{tool}/")));
        !runs.any(|run| {
            let [stdout, stderr] = [Streams::Stdout, Streams::Stderr].map(|it| run.text(it));
            run.passed() && duration(&run.command, &stdout, &stderr).is_some()
        })
    };
    assert_eq!(Vec::from_iter(tools.split(' ').filter(lacks_one)), [""; 0]);
}

#[test]
fn it_is_the_runners_own_time_in_any_unit() {
    let cargo = "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.25s";
    let compiled = "    Finished `test` profile [unoptimized] target(s) in 1m 31s";
    for (line, stdout, stderr, expected) in [
        (
            "pytest",
            "=== 3 passed in 65.12s (0:01:05) ===",
            "",
            Some(65_120),
        ),
        (
            "pnpm add x && pytest",
            "Done in 12s\n=== 3 passed in 0.5s ===",
            "",
            Some(500),
        ),
        ("mocha", "  5 passing (2m)", "", Some(120_000)),
        (
            "go test ./...",
            "ok  \ta/b\t4.5s\nok  \ta/c\t0.01s",
            "",
            Some(4500),
        ),
        ("go test ./...", "ok  \ta/b\t(cached)", "", None),
        ("cargo test", cargo, compiled, Some(91_250)),
        (
            "cargo test",
            &format!("{cargo}\n{cargo}"),
            compiled,
            Some(91_500),
        ),
        (
            "phpunit",
            "Time: 01:02.500, Memory: 4.00 MB\n\nOK (1 test, 1 assertion)",
            "",
            Some(62_500),
        ),
        ("tsc", "", "", None),
    ] {
        assert_eq!(duration(line, stdout, stderr), expected, "{line}");
    }
}
