//! Go.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["go"])
        .checks(&[
            GO_BUILD.on(&["test"]).needs("-c"),
            GO_TESTS.on(&["test"]).idle("-list -n -exec --exec"),
            GO_BUILD.on(&["build"]),
            check("go-vet", Lint)
                .on(&["vet"])
                .prints(&[GO])
                .idle("-n")
                .valued(GO_VALUED)
                .other_suite("-C -tags -vettool")
                .by_package()
                .includes(&["go-build"])
                .lenient_with("-json")
                .rewrites_with("-fix")
                .silent_unless("-json"),
        ])
        .wraps(&[wrapper(Launches).on(&["tool", "run"]).known_only()])
        .chores("mod work get install list env version help doc clean fmt fix generate")
        .options_from(&["GOFLAGS"]),
    tool(&["gotestsum"]).checks(&[check("go-test", Test)
        .prints(&[GO_TEST, GOTESTSUM, GO])
        .idle("tool")
        .valued(GO_VALUED)
        .filters("-run -skip -short --packages")]),
    tool(&["richgo", "gotest"]).checks(&[GO_TESTS.modes("test")]),
    tool(&["ginkgo"]).checks(&[check("ginkgo", Test)
        .idle("bootstrap generate build watch version help outline labels --dry-run")
        .modes("run")
        .filters("--focus --label-filter")]),
    tool(&["golangci-lint"]).checks(&[
        check("golangci-lint", Lint)
            .on(&["run"])
            .prints(&[GOLANGCI, GO_FINDINGS, GO])
            .valued(
                "-c -D -E -j --enable --disable --enable-only --default \
                --build-tags --color --new-from-rev --new-from-patch --new-from-merge-base \
                --issues-exit-code --max-issues-per-linter --max-same-issues --out-format",
            )
            .filters(
                "-n -D --new --new-from-rev --new-from-patch \
                --new-from-merge-base --disable --enable-only --disable-all --default --fast \
                --fast-only",
            )
            .other_suite("-c --no-config --build-tags")
            .widens("-E --enable --enable-all")
            .lenient_with("--issues-exit-code")
            .silent_unless("--out-format --show-stats --output.text.path"),
        check("golangci-lint", Lint)
            .on(&["fmt"])
            .prints(&[GOFMT])
            .formats_unless("--diff -d")
            .silent(),
    ]),
    tool(&["staticcheck", "errcheck", "ineffassign"]).checks(&[check("staticcheck", Lint)
        .prints(&[GO_FINDINGS, GO])
        .idle("-list-checks -explain")
        .valued("-checks -tags -go -f -fail")
        .filters("-checks")
        .by_package()
        .lenient_with("-fail")
        .silent()]),
    tool(&["gosec"]).checks(&[check("staticcheck", Lint).lenient_with("-no-fail")]),
    tool(&["golint", "revive"]).checks(&[check("golint", Lint)
        .lenient_unless("-set_exit_status")
        .silent()]),
    tool(&["gofmt", "gofumpt", "goimports"]).checks(&[check("gofmt", Lint)
        .needs("-l -d")
        .prints(&[GOFMT, GO])
        .valued("-r -local")
        .only_rewrites_with("-w")
        .always_lenient()
        .silent()]),
];

const GO_VALUED: &str = "-C -o -tags -timeout -count -p -parallel -ldflags -gcflags \
    -coverprofile -covermode -coverpkg -mod -run -skip -bench -benchtime -fuzz -fuzztime -cpu \
    -shuffle -exec -vet --junitfile --jsonfile";
const GO_BUILD: Runner = check("go-build", Build)
    .prints(&[GO])
    .idle("-n")
    .valued(GO_VALUED)
    .other_suite("-C -tags")
    .by_package()
    .silent();
const GO_TESTS: Runner = check("go-test", Test)
    .prints(&[GO_TEST, GO])
    .valued(GO_VALUED)
    .filters("-run -skip -short")
    .other_suite("-C")
    .widens("-tags -race")
    .by_package()
    .includes(&["go-build"]);

/// The compiler, `go vet` and the loader of packages. They print nothing when all is well.
const GO: Format = Format {
    name: "go",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[
        Rule::judged(&[r"(vet(\.exe)?: )?\S+\.go:\d+:\d+: "], |place| {
            (!names_linter(place.line)).then_some(Sign::Fails)
        }),
        Rule::fixed(
            &[
                r"go: (updates to go\.mod needed|errors parsing go\.mod|inconsistent vendoring)",
                r"\s+imports \S+( from \S+)?: import cycle not allowed",
            ],
            Sign::Fails,
        ),
        Rule::fixed(
            &[r#"go: warning: ".+" matched no packages$"#],
            Sign::part(Outcome::NoTests),
        ),
    ],
};

/// A finding of golangci-lint or Staticcheck, which ends in the name of its linter or rule.
const GO_FINDINGS: Format = Format {
    name: "go-findings",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::fixed(
        &[r"\S+\.go:\d+(:\d+)?: .+ \(\w+\)$"],
        Sign::Fails,
    )],
};

/// Version 1 prints no counts.
const GOLANGCI: Format = Format {
    name: "golangci-lint",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        // A package that did not load is an error above this line, and no issue.
        Rule::judged(&[r"0 issues\.$"], |place| {
            Some(Sign::run_if_seen(
                Outcome::Passed,
                place.sees_past(|_| false),
            ))
        }),
        Rule::fixed(&[r"[1-9]\d* issues:$"], Sign::FAILED),
        Rule::judged(&[r"\* [a-z][a-z0-9_]+: [1-9]\d*$"], |place| {
            let is_listed = |line: &str| line.ends_with(" issues:");
            place
                .previous()
                .is_none_or(is_listed)
                .then_some(Sign::Overturns)
        }),
        Rule::judged(&[r#"(level=error msg="|ERRO )Running error: "#], |place| {
            let is_empty = place.line.contains(": no go files to analyze");
            Some(if is_empty {
                Sign::NO_TESTS
            } else {
                Sign::Fails
            })
        }),
        Rule::fixed(
            &[
                r#"(level=error msg="|ERRO )Timeout exceeded: "#,
                r#"(level=error msg="|ERRO )\[linters.context\] "#,
                r"(The command is terminated due to an|Failed executing command with) error: ",
            ],
            Sign::Fails,
        ),
    ],
};

const GOFMT: Format = Format {
    name: "gofmt",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::fixed(
        &[r"diff (-u )?\S+\.go\.orig \S+\.go$"],
        Sign::Fails,
    )],
};

const GOTESTSUM: Format = Format {
    name: "gotestsum",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[Rule::judged(
        &[r"DONE \d+ tests(, \d+ (skipped|failures?|errors?))* in \d"],
        |place| {
            let count = |labels| count_before(place.line, labels);
            let failed = count(&["failure", "failures", "error", "errors"]);
            Some(counted_of(Sign::run, count(&["tests"]), failed, count(&["skipped"])).unless(&[]))
        },
    )],
};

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
        Rule::judged(
            &[r"FAIL\s+\S+\s+(\d+\.\d+s|\[(build|setup) failed\])$"],
            |place| {
                Some(if is_no_package(place.line) {
                    Sign::Doubts
                } else {
                    Sign::part(Outcome::Failed)
                })
            },
        ),
        Rule::fixed(&[r"no packages to test$"], Sign::NO_TESTS),
        Rule::judged(&[r"FAIL$"], closing_failure),
        Rule::fixed(
            &[
                r" *--- FAIL: \S+ \(\d+\.\d+s\)$",
                r"panic: test timed out after \d",
                r#"\{"Time":"[^"]+","Action":"fail","Package":"#,
            ],
            Sign::Fails,
        ),
    ],
};

/// The bare word could come from `|| echo FAIL`, so it needs one of Go's own lines above it.
fn closing_failure(place: &Place) -> Option<Sign> {
    let marks = ["ok  ", "?   ", "FAIL\t", "--- FAIL: "];
    let is_go =
        |line: &&str| marks.iter().any(|mark| line.starts_with(mark)) && !is_no_package(line);
    place
        .above
        .iter()
        .any(is_go)
        .then_some(Sign::part(Outcome::Failed))
}

/// An operand that leads to no package is reported as it was typed, not by an import path.
fn is_no_package(line: &str) -> bool {
    let operand = line.split_whitespace().nth(1);
    line.ends_with("[setup failed]") && operand.is_some_and(|path| path.starts_with("./"))
}

fn package(place: &Place) -> Option<Sign> {
    let idle = place.line.contains("[no tests to run]") || all_skipped(place.above);
    let sign = Sign::part(tally((!idle).into(), 0)).unless(&[
        "FAIL\tdemo/a\t0.004s\nFAIL",
        "FAIL\tdemo/a [build failed]\nFAIL",
    ]);
    Some(if place.line.contains("(cached)") {
        sign.cached()
    } else {
        sign
    })
}

/// Only `-v` shows skips. A test whose subtests were all skipped is itself listed as passed.
fn all_skipped(lines: &[&str]) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is = |line: &str, mark| line.trim_start().starts_with(mark);
    let is_passed_leaf = |pair: &[&str]| {
        is(pair[0], "--- PASS") && !(is(pair[1], "--- ") && indent(pair[1]) > indent(pair[0]))
    };
    let results = lines.iter().copied().filter(|line| is(line, "--- "));
    let results = Vec::from_iter(results.chain([""]));
    results.iter().any(|line| is(line, "--- SKIP")) && !results.windows(2).any(is_passed_leaf)
}

fn names_linter(line: &str) -> bool {
    let name = line
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(" ("));
    name.is_some_and(|(_, name)| {
        name.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}
