//! Rust.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["cargo"])
        .checks(&[
            CARGO_TEST_NO_RUN,
            CARGO_TESTS,
            check("nextest", Test)
                .on(&["nextest run", "nextest r"])
                .prints(&[NEXTEST, CARGO, RUSTC])
                .valued(CARGO_VALUED)
                .filters("-p -E --lib --bin --test --partition --filterset")
                .other_suite(CARGO_SUITES)
                .widens(CARGO_MORE)
                .includes(COMPILES),
            check("cargo-test", Test)
                .on(&["miri test", "insta test"])
                .prints(&[CARGO_TEST, CARGO, RUSTC])
                .valued(CARGO_VALUED)
                .filters(CARGO_PARTS),
            check("cargo-test", Test)
                .on(&["llvm-cov", "tarpaulin"])
                .prints(&[CARGO_TEST, NEXTEST, CARGO, RUSTC])
                .idle("report clean show-env run --no-run")
                .filters(CARGO_PARTS)
                .lenient_with("--ignore-run-fail"),
            CARGO_CHECK,
            CLIPPY,
            CARGO_BUILD,
            compiling("cargo-doc", Build).on(&["doc"]),
            check("rustfmt", Lint)
                .on(&["fmt"])
                .formats_unless("--check")
                .prints(&[RUSTFMT, RUSTC])
                .valued("-p --edition")
                .filters("-p")
                .widens("--all")
                .silent_unless("-q --quiet"),
            check("cargo-deny", Check)
                .on(&["deny check"])
                .prints(&[CARGO_DENY]),
        ])
        .tasks(&[tasks("task-runner", Naming::First).on(&["xtask", "make"])])
        .chores(
            "add remove rm update upgrade fetch vendor tree metadata search info clean new init \
             install uninstall generate-lockfile locate-project pkgid verify-project version help \
             login logout owner package publish yank fix fmt expand",
        ),
    tool(&["cross"]).checks(&[
        CARGO_TEST_NO_RUN,
        CARGO_TESTS,
        CARGO_CHECK,
        CLIPPY,
        CARGO_BUILD,
    ]),
    tool(&["rustfmt"]).checks(&[check("rustfmt", Lint)
        .formats_unless("--check")
        .prints(&[RUSTFMT, RUSTC])
        .valued("--edition --config-path")
        .idle("-V --print-config")
        .silent_unless("-q --quiet")]),
    tool(&["rustc"]).checks(&[check("rustc", Build)
        .prints(&[RUSTC])
        .idle("-V -vV -Vv --print --explain")
        .valued("-o -C -L --edition --crate-type --emit")
        .silent()]),
    tool(&["wasm-pack", "anchor", "tinygo", "mdbook"]).checks(&[
        check("wasm", Build).on(&["build"]),
        check("wasm", Test).on(&["test"]),
    ]),
    tool(&["trunk", "napi"]).checks(&[check("wasm", Build).on(&["build"])]),
    tool(&["rustup"]).wraps(&[wrapper(Launches).on(&["run"]).after(1)]),
];

const CARGO_VALUED: &str = "-j -F -Z -D -W -A --color --deny --skip --test-threads --target-dir";
const CARGO_PARTS: &str = "-p --lib --bin --bins --test --doc --example --bench";
const CARGO_SUITES: &str = "--target --no-default-features";
const CARGO_MORE: &str = "--all --all-features --all-targets --features --tests --examples \
    --benches --include-ignored -D --deny";
const COMPILES: &[&str] = &["cargo-check", "cargo-build"];

/// A subcommand that compiles. With `-q` it prints only warnings and errors.
const fn compiling(name: &'static str, category: Category) -> Runner {
    check(name, category)
        .prints(&[CARGO, CARGO_DEV, RUSTC])
        .valued(CARGO_VALUED)
        .filters(CARGO_PARTS)
        .other_suite(CARGO_SUITES)
        .widens(CARGO_MORE)
        .silent()
}

const CARGO_TEST_NO_RUN: Runner = compiling("cargo-build", Build)
    .on(&["test", "t", "bench", "nextest"])
    .needs("--no-run");
const CARGO_TESTS: Runner = check("cargo-test", Test)
    .on(&["test", "t"])
    .prints(&[CARGO_TEST, CARGO, RUSTC])
    .idle("--list")
    .valued(CARGO_VALUED)
    .filters("-p --lib --bin --bins --test --doc --example")
    .one_part_with(picks_one_binary)
    .other_suite("--target --no-default-features --ignored")
    .widens(CARGO_MORE)
    .includes(COMPILES);
const CARGO_CHECK: Runner = compiling("cargo-check", Typecheck).on(&["check", "c"]);
const CLIPPY: Runner = compiling("clippy", Lint)
    .on(&["clippy"])
    .idle("--explain -V")
    .lenient_with("--cap-lints")
    .includes(&["cargo-check"]);
const CARGO_BUILD: Runner = compiling("cargo-build", Build)
    .on(&["build", "b", "rustc", "zigbuild"])
    .idle("--build-plan --unit-graph")
    .includes(&["cargo-check"]);

/// Cargo's compile step, in `build`, `check`, `clippy` and before tests.
const CARGO: Format = Format {
    name: "cargo",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[
        Rule::judged(
            &[r" *Finished (`[\w-]+` profile|\w+) \[[^\]]+\] target\(s\) in "],
            |place| (!place.line.contains("`dev`")).then_some(Sign::PASSED.unless(&[])),
        ),
        Rule::fixed(
            &[
                r"error: could not (compile|document) `",
                r"error: failed to run custom build command for `",
                r"error: failed to (get `.+` as a dependency|select a version for)",
                r"error: failed to (parse|load) manifest",
                r"error: no matching package ",
                r"  process didn't exit successfully: `.+build.script.build` \(",
                r"  thread 'main' (\(\d+\) )?panicked at .*build\.rs:\d+",
            ],
            Sign::part(Outcome::Failed),
        ),
        Rule::fixed(
            &[r"warning: build failed, waiting for other jobs to finish"],
            Sign::part(Outcome::Failed),
        ),
    ],
};

/// The end of a compile step in the `dev` profile. Tests have a profile of their own, so in
/// `cargo clippy | tail && cargo test | tail` this line is Clippy's.
const CARGO_DEV: Format = Format {
    name: "cargo-dev",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[r" *Finished `dev` profile \[[^\]]+\] target\(s\) in "],
        Sign::PASSED.unless(&[]),
    )],
};

/// The compiler's errors, which `head` and `grep` show without cargo's closing line.
const RUSTC: Format = Format {
    name: "rustc",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[
        Rule::fixed(
            &[
                r"error\[E\d{4}\]: ",
                r"\S+\.rs:\d+:\d+: error(\[E\d{4}\])?: ",
                r"error: (aborting due to |linking with `.+` failed)",
                r"For more information about (this|an) error, try `rustc --explain ",
            ],
            Sign::Fails,
        ),
        // Syntax errors and denied lints have no code.
        Rule::judged(&[r" +--> .*(\.rs|Cargo\.toml):\d+:\d+$"], source_of_error),
    ],
};

const CARGO_DENY: Format = Format {
    name: "cargo-deny",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::judged(
        &[r"advisories (ok|FAILED)(, (bans|licenses|sources) (ok|FAILED))*$"],
        |place| Some(Sign::run(tally(1, place.line.contains("FAILED").into())).unless(&[])),
    )],
};

const RUSTFMT: Format = Format {
    name: "rustfmt",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[Rule::fixed(
        &[r"Diff in .+\.rs(:| at line )\d+:$"],
        Sign::Fails,
    )],
};

/// One part for each test binary, and a closing line on stderr only if one failed.
const CARGO_TEST: Format = Format {
    name: "cargo-test",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(&[r"running \d+ tests?$"], Sign::Begins),
        Rule::fixed(&[r"test \S.* \.\.\. FAILED$"], Sign::Fails),
        Rule::judged(
            &[r"test result: (ok|FAILED)\. \d+ passed; \d+ failed; "],
            test_binary,
        ),
        Rule::fixed(
            &[
                r"error: ((doc)?test|bench) failed, to rerun pass ",
                r"error: \d+ targets? failed:$",
            ],
            Sign::FAILED,
        ),
    ],
};

const NEXTEST: Format = Format {
    name: "nextest",
    kind: Kind::Test,
    streams: Streams::Stderr,
    rules: &[
        Rule::judged(
            &[r" *Summary \[ *\d+\.\d+s\] \d+(/\d+)? tests? run: "],
            nextest,
        ),
        Rule::fixed(
            &[r" +(FAIL|TIMEOUT|SIG[A-Z]+) \[ *\d+\.\d+s\] "],
            Sign::Fails,
        ),
        Rule::fixed(&[r"error: test run failed$"], Sign::Overturns),
    ],
};

/// `--lib` alone picks the library of each member of a workspace.
fn picks_one_binary(filters: &[String]) -> bool {
    let mut names = Vec::from_iter(filters.iter().filter_map(|it| it.split('=').next()));
    names.sort_unstable();
    matches!(names[..], ["--test"] | ["--test" | "--lib" | "--bin", "-p"])
        && !filters.iter().any(|filter| filter.contains(['*', '?']))
}

/// Another program's line can come between a warning and its place in the source.
fn source_of_error(place: &Place) -> Option<Sign> {
    let is_warning = |line: &&str| line.starts_with("warning: ") && !line.contains(" generated ");
    let is_error = place.previous()?.starts_with("error: ") && !place.above.iter().any(is_warning);
    is_error.then_some(Sign::Fails)
}

/// A binary that crashes prints no result, so a filter must also let cargo's error through.
fn test_binary(place: &Place) -> Option<Sign> {
    let count = |label| count_before(place.line, &[label]);
    let sign = counted(
        Sign::part,
        count("passed"),
        count("failed"),
        count("ignored"),
    );
    Some(sign.filtered_if(count("filtered") > 0).unless(&[
        "running 1 test\nerror: test failed, to rerun pass `--lib`\n  \
        process didn't exit successfully: `demo` (signal: 6, SIGABRT: process abort signal)",
    ]))
}

fn nextest(place: &Place) -> Option<Sign> {
    let count = |labels| count_before(place.line, labels);
    // `2/5 tests run` is a run that was cancelled.
    let was_cancelled = place.line.contains('/');
    let (passed, failed) = (count(&["passed"]), count(&["failed", "timed", "exec"]));
    // Its count of skipped tests includes those that were filtered out.
    let counts = Counts {
        passed,
        failed,
        skipped: 0,
    };
    Some(
        Sign::run(tally(passed, failed.max(was_cancelled.into())))
            .counting(counts)
            .unless(&[]),
    )
}
