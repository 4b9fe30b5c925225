//! Languages with a tool or two each.

use super::c::CC;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["zig"]).checks(&[
        check("zig", Test)
            .on(&["build test"])
            .prints(&[ZIG_TEST, ZIG_BUILD, CC])
            .idle("-l --list-steps"),
        check("zig", Test)
            .on(&["test"])
            .prints(&[ZIG_TEST, CC])
            .idle("--test-no-exec")
            .valued("--test-filter")
            .filters("--test-filter"),
        check("zig", Build)
            .on(&["build", "build-exe", "build-lib"])
            .prints(&[ZIG_BUILD, CC])
            .idle("run -l --list-steps --fetch")
            .silent(),
        check("zig", Lint)
            .on(&["fmt"])
            .formats_unless("--check")
            .prints(&[CC])
            .silent(),
    ]),
    tool(&["cabal", "stack"])
        .checks(&[
            TOOLCHAIN_TEST,
            check("toolchain", Build).on(&["build", "compile", "make"]),
        ])
        .wraps(&[wrapper(Launches).on(&["exec"])]),
    tool(&["forge"]).checks(&[
        TOOLCHAIN_TEST
            .prints(&[FORGE])
            .idle("-l --list")
            .valued(FORGE_FILTERS)
            .filters(FORGE_FILTERS)
            .lenient_with("--allow-failure"),
        check("toolchain", Build).on(&["build", "compile", "make"]),
        FORMAT_CHECK,
    ]),
    tool(&["gleam"]).checks(&[
        TOOLCHAIN_TEST,
        check("toolchain", Build).on(&["build", "compile", "make"]),
        FORMAT_CHECK,
    ]),
    tool(&[
        "zola",
        "sam",
        "typst",
        "arduino-cli",
        "idf.py",
        "colcon",
        "goreleaser",
    ])
    .checks(&[check("toolchain", Build).on(&["build", "compile", "make"])]),
    tool(&["luac"]).checks(&[check("luac", Check).needs("-p").silent()]),
];

pub(super) const TOOLCHAIN_TEST: Runner =
    check("toolchain", Test).on(&["test", "runtest", "spec", "unittest"]);
pub(super) const FORMAT_CHECK: Runner = check("formatter", Lint)
    .on(&["fmt", "format"])
    .formats_unless("-check --check");

const FORGE_FILTERS: &str = "--match-test --match-contract --match-path --mt --mc --mp";

const FORGE: Format = Format {
    name: "forge",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[r"Ran \d+ test suites?.*: \d+ tests passed, \d+ failed, \d+ skipped "],
            |place| {
                let count = |label| count_before(place.line, &[label]);
                Some(
                    counted(Sign::run, count("tests"), count("failed"), count("skipped"))
                        .unless(&[]),
                )
            },
        ),
        Rule::fixed(&[r"Suite result: FAILED\. "], Sign::Fails),
        Rule::fixed(
            &[r"Encountered (a total of )?\d+ failing tests?\b"],
            Sign::Overturns,
        ),
    ],
};

const ZIG_TEST: Format = Format {
    name: "zig-test",
    kind: Kind::Test,
    streams: Streams::Stderr,
    rules: &[
        Rule::judged(
            &[
                r"All \d+ tests passed\.$",
                r"\d+ passed; \d+ skipped; \d+ failed\.$",
            ],
            |place| {
                let count = |labels| count_before(place.line, labels);
                Some(counted(
                    Sign::run,
                    count(&["tests", "passed"]),
                    count(&["failed"]),
                    count(&["skipped"]),
                ))
            },
        ),
        // A leak is reported below the counts.
        Rule::fixed(
            &[r"error: the following test command (failed|crashed|terminated)"],
            Sign::Overturns,
        ),
    ],
};

const ZIG_BUILD: Format = Format {
    name: "zig-build",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[r"error: the following build command (failed|crashed|terminated)"],
        Sign::FAILED,
    )],
};
