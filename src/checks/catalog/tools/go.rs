//! Go.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["go"])
        .checks(&[
            check("go-build", Build)
                .on(&["test"])
                .needs("-c")
                .valued(GO_VALUED),
            check("go-test", Test)
                .on(&["test"])
                .prints(&[GO_TEST])
                .idle("-list -n")
                .valued(GO_VALUED)
                .filters("-run -skip -short -C"),
            check("go-build", Build)
                .on(&["build"])
                .idle("-n")
                .valued(GO_VALUED)
                .filters("-C"),
            check("go-vet", Lint)
                .on(&["vet"])
                .idle("-n")
                .valued(GO_VALUED)
                .filters("-C")
                .lenient_with("-json"),
        ])
        .wraps(&[wrapper(Launches).on(&["tool", "run"]).known_only()]),
    tool(&["gotestsum", "richgo", "gotest"]).checks(&[check("go-test", Test)
        .prints(&[GO_TEST])
        .idle("tool")
        .modes("test")
        .valued(GO_VALUED)
        .filters("-run -skip -short")]),
    tool(&["ginkgo"]).checks(&[check("ginkgo", Test)
        .idle("bootstrap generate build watch version help outline labels --dry-run")
        .modes("run")
        .filters("--focus --label-filter")]),
    tool(&["golangci-lint"]).checks(&[
        check("golangci-lint", Lint)
            .on(&["run"])
            .valued("-c")
            .filters("--new --new-from-rev --enable-only --disable-all")
            .lenient_with("--issues-exit-code"),
        check("golangci-lint", Lint)
            .on(&["fmt"])
            .formats_unless("--diff -d"),
    ]),
    tool(&["staticcheck", "errcheck", "gosec", "ineffassign"]).checks(&[check(
        "staticcheck",
        Lint,
    )
    .idle("-list-checks -explain")
    .lenient_with("-no-fail")]),
    tool(&["golint", "revive"]).checks(&[check("golint", Lint).lenient_unless("-set_exit_status")]),
    tool(&["gofmt", "gofumpt", "goimports"]).checks(&[check("gofmt", Lint)
        .needs("-l -d")
        .only_rewrites_with("-w")
        .always_lenient()]),
];

const GO_VALUED: &str = "-C -o -tags -timeout -count -p -parallel -ldflags -gcflags \
    -coverprofile -covermode -coverpkg -mod";

/// One part for each package, and a closing `FAIL` only if one failed.
/// A terminal may have turned the tabs between the columns into spaces.
const GO_TEST: Format = Format {
    name: "go-test",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(&[r"ok  \s+\S+\s+(\d+\.\d+s|\(cached\))"], package),
        Rule::fixed(
            &[r"\?   \s+\S+\s+\[no test files\]$"],
            Sign::part(Outcome::NoTests),
        ),
        Rule::fixed(
            &[r"FAIL\s+\S+\s+(\d+\.\d+s|\[(build|setup) failed\])$"],
            Sign::part(Outcome::Failed),
        ),
        Rule::judged(&[r"FAIL$"], closing_failure),
        Rule::fixed(&[r"--- FAIL: \S+ \(\d+\.\d+s\)$"], Sign::Fails),
    ],
};

/// The bare word could come from `|| echo FAIL`, so it needs one of Go's own lines above it.
fn closing_failure(place: &Place) -> Option<Sign> {
    let marks = ["ok  ", "?   ", "FAIL\t", "--- FAIL: "];
    let is_go = |line: &&str| marks.iter().any(|mark| line.starts_with(mark));
    place
        .above
        .iter()
        .any(is_go)
        .then_some(Sign::part(Outcome::Failed))
}

fn package(place: &Place) -> Option<Sign> {
    let idle = place.line.contains("[no tests to run]") || all_skipped(place.above);
    Some(Sign::part(if idle {
        Outcome::NoTests
    } else {
        Outcome::Passed
    }))
}

/// Only `-v` shows skips. A test whose subtests were all skipped is itself listed as passed.
fn all_skipped(lines: &[&str]) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is = |line: &str, mark| line.trim_start().starts_with(mark);
    let is_passed_leaf = |pair: &[&str]| {
        is(pair[0], "--- PASS") && !(is(pair[1], "--- ") && indent(pair[1]) > indent(pair[0]))
    };
    lines.iter().any(|line| is(line, "--- SKIP")) && !lines.windows(2).any(is_passed_leaf)
}
