//! Rust.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["cargo"])
        .checks(&[
            CARGO_TEST_NO_RUN,
            CARGO_TESTS,
            check("nextest", Test)
                .on(&["nextest run", "nextest r"])
                .prints(&[NEXTEST, CARGO])
                .valued(CARGO_VALUED)
                .filters("-p -E --lib --bin --test --partition --manifest-path"),
            check("cargo-test", Test)
                .on(&["miri test", "insta test"])
                .prints(&[CARGO_TEST, CARGO])
                .valued(CARGO_VALUED)
                .filters(CARGO_PARTS),
            check("cargo-test", Test)
                .on(&["llvm-cov", "tarpaulin"])
                .prints(&[CARGO_TEST, NEXTEST, CARGO])
                .idle("report clean show-env run --no-run")
                .filters(CARGO_PARTS)
                .lenient_with("--ignore-run-fail"),
            CARGO_CHECK,
            CLIPPY,
            CARGO_BUILD,
            check("rustfmt", Lint)
                .on(&["fmt"])
                .formats_unless("--check")
                .valued("-p")
                .filters("-p"),
            check("cargo-deny", Check).on(&["deny check"]),
        ])
        .tasks(&[tasks("task-runner", Naming::First).on(&["xtask", "make"])]),
    tool(&["cross"]).checks(&[
        CARGO_TEST_NO_RUN,
        CARGO_TESTS,
        CARGO_CHECK,
        CLIPPY,
        CARGO_BUILD,
    ]),
    tool(&["rustfmt"]).checks(&[check("rustfmt", Lint)
        .formats_unless("--check")
        .valued("--edition")
        .idle("-V")]),
    tool(&["rustc"]).checks(&[check("rustc", Build).idle("-V -vV -Vv --print --explain")]),
    tool(&["wasm-pack", "anchor", "tinygo", "mdbook"]).checks(&[
        check("wasm", Build).on(&["build"]),
        check("wasm", Test).on(&["test"]),
    ]),
    tool(&["trunk", "napi"]).checks(&[check("wasm", Build).on(&["build"])]),
    tool(&["rustup"]).wraps(&[wrapper(Launches).on(&["run"]).after(1)]),
];

const CARGO_VALUED: &str = "-j -F -Z -D -W -A --color --test-threads --target-dir";
const CARGO_PARTS: &str = "-p --lib --bin --bins --test --doc --example --bench \
    --manifest-path";
const CARGO_TEST_NO_RUN: Runner = check("cargo-build", Build)
    .on(&["test", "t", "bench", "nextest"])
    .needs("--no-run")
    .prints(&[CARGO])
    .valued(CARGO_VALUED)
    .filters(CARGO_PARTS);
const CARGO_TESTS: Runner = check("cargo-test", Test)
    .on(&["test", "t"])
    .prints(&[CARGO_TEST, CARGO])
    .idle("--list")
    .valued(CARGO_VALUED)
    .filters("-p --lib --bin --bins --test --doc --example --manifest-path --ignored");
const CARGO_CHECK: Runner = check("cargo-check", Typecheck)
    .on(&["check", "c"])
    .prints(&[CARGO])
    .valued(CARGO_VALUED)
    .filters(CARGO_PARTS);
const CLIPPY: Runner = check("clippy", Lint)
    .on(&["clippy"])
    .prints(&[CARGO])
    .idle("--explain -V")
    .valued(CARGO_VALUED)
    .filters(CARGO_PARTS);
const CARGO_BUILD: Runner = check("cargo-build", Build)
    .on(&["build", "b", "rustc", "zigbuild", "doc"])
    .prints(&[CARGO])
    .valued(CARGO_VALUED)
    .filters(CARGO_PARTS);

/// Cargo's compile step, in `build`, `check`, `clippy` and before tests.
const CARGO: Format = Format {
    name: "cargo",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[
        Rule::fixed(
            &[r" *Finished (`[\w-]+` profile|\w+) \[[^\]]+\] target\(s\) in "],
            Sign::PASSED,
        ),
        Rule::fixed(
            &[
                r"error: could not (compile|document) `",
                r"error: failed to run custom build command for `",
            ],
            Sign::part(Outcome::Failed),
        ),
        Rule::fixed(
            &[r"warning: build failed, waiting for other jobs to finish"],
            Sign::part(Outcome::Failed),
        ),
    ],
};

/// One part for each test binary, and a closing line on stderr only if one failed.
const CARGO_TEST: Format = Format {
    name: "cargo-test",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(&[r"running \d+ tests?$"], Sign::Begins),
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
        Rule::fixed(&[r"error: test run failed$"], Sign::Overturns),
    ],
};

fn test_binary(place: &Place) -> Option<Sign> {
    Some(Sign::part(tally(
        count_before(place.line, &["passed"]),
        count_before(place.line, &["failed"]),
    )))
}

fn nextest(place: &Place) -> Option<Sign> {
    // `2/5 tests run` is a run that was cancelled.
    if place.line.contains('/') {
        return Some(Sign::FAILED);
    }
    Some(Sign::run(tally(
        count_before(place.line, &["passed"]),
        count_before(place.line, &["failed", "timed", "exec"]),
    )))
}
