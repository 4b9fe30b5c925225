//! C and C++.

use super::prelude::*;
use super::task_runners::NINJA;

pub const TOOLS: &[Tool] = &[
    tool(&["gcc", "g++", "cc", "c++", "clang", "clang++"]).checks(&[
        check("cc", Check)
            .needs("-fsyntax-only")
            .prints(&[CC])
            .valued(CC_VALUED)
            .silent(),
        COMPILE,
    ]),
    tool(&[
        "cl", "clang-cl", "nvcc", "gfortran", "emcc", "em++", "mpicc", "mpicxx",
    ])
    .checks(&[COMPILE]),
    tool(&["ctest"])
        .checks(&[check("ctest", Test)
            .prints(&[CTEST])
            .idle("-N --show-only --list-presets --print-labels")
            .valued(
                "-j -C -R -E -L -LE -I --test-dir --preset --parallel \
                --repeat --output-junit --tests-regex --exclude-regex --label-regex",
            )
            .filters(
                "-R -E -L -LE -I --rerun-failed --tests-regex \
                --exclude-regex --label-regex",
            )
            .other_suite("--test-dir --preset")])
        .also_prints(&[GOOGLETEST, CATCH2]),
    tool(&["meson"]).checks(&[
        check("meson", Test)
            .on(&["test"])
            .prints(&[MESON, NINJA, CC])
            .idle("--list")
            .valued("-C -t -j --suite --no-suite")
            .filters("--suite --no-suite")
            .other_suite("-C"),
        check("meson", Build)
            .on(&["compile"])
            .prints(&[CC, NINJA])
            .idle("--clean")
            .valued("-C"),
    ]),
    tool(&["clang-tidy", "run-clang-tidy"]).checks(&[check("clang-tidy", Lint)
        .idle("--list-checks --dump-config")
        .valued("-p")
        .lenient_unless("--warnings-as-errors -warnings-as-errors")]),
    tool(&["cppcheck"]).checks(&[check("cppcheck", Lint).lenient_unless("--error-exitcode")]),
    tool(&["cpplint"]).checks(&[check("cpplint", Lint)]),
    tool(&["clang-format"]).checks(&[check("clang-format", Lint)
        .needs("--dry-run -n")
        .only_rewrites_with("-i")
        .prints(&[CC])
        .silent()
        .lenient_unless("--Werror -Werror")]),
    tool(&["pio", "platformio"]).checks(&[
        check("platformio", Build).on(&["run"]),
        check("platformio", Test).on(&["test"]),
    ]),
];

const CC_VALUED: &str = "-o -I -L -D -x -include -isystem -MF -MT -framework";
const COMPILE: Runner = check("cc", Build)
    .prints(&[CC])
    .valued(CC_VALUED)
    .silent_unless("-fdiagnostics-format")
    .idle("-E -M -MM -### -dumpversion -dumpmachine -print-search-dirs -print-file-name")
    .needs_operand();

/// Errors of GCC, Clang, MSVC and their linkers. Swift and Zig word theirs alike.
pub(super) const CC: Format = Format {
    name: "cc",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[
            r"\S.*\.([ch](c|h|pp|xx|\+\+)?|mm?|cu|swift|zig):\d+:\d+: (fatal )?error: ",
            r"\S.*\.[ch](c|pp|xx)?\(\d+(,\d+)?\) ?: (fatal )?error C\d+: ",
            r"(collect2(\.exe)?|cc1(plus)?|ld\.lld): (fatal )?error: ",
            r"cc1(plus)?: (all|some) warnings being treated as errors$",
            r"(clang(\+\+)?|cc|c\+\+)(-\d+)?: error: linker command failed ",
            r"(\d+ warnings? and )?\d+ errors? generated\.$",
            r"compilation terminated\.$",
        ],
        Sign::Fails,
    )],
};

const GOOGLETEST: Format = Format {
    name: "googletest",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(&[r"\[==========\] Running \d+ tests? from "], Sign::Begins),
        Rule::judged(&[r"\[  PASSED  \] \d+ tests?\.$"], |place| {
            let count = |line: &&str| count_before(line, &["test", "tests"]);
            let listed = |mark| {
                place
                    .below
                    .iter()
                    .find(|line| line.starts_with(mark))
                    .map_or(0, count)
            };
            let sign = counted(
                Sign::run,
                count(&place.line),
                listed("[  FAILED  ] "),
                listed("[  SKIPPED ] "),
            );
            Some(sign.unless(&["[  FAILED  ] 1 test, listed below:\n 1 FAILED TEST"]))
        }),
        Rule::fixed(&[r"\[  FAILED  \] \S.* \(\d+ ms\)$"], Sign::Fails),
        Rule::fixed(&[r" ?\d+ FAILED TEST(S| SUITES?)?$"], Sign::Overturns),
    ],
};

const CATCH2: Format = Format {
    name: "catch2",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[r"All tests passed \(\d+ assertions? in \d+ test cases?\)$"],
            |place| Some(counted(Sign::run, count_before(place.line, &["test"]), 0, 0).unless(&[])),
        ),
        Rule::judged(
            &[r"test cases: +\d+( \| +\d+ (passed|failed|skipped))+$"],
            |place| {
                let count = |label| count_before(place.line, &[label]);
                Some(counted(
                    Sign::run,
                    count("passed"),
                    count("failed"),
                    count("skipped"),
                ))
            },
        ),
    ],
};

/// The counts stand one to a line, and newer versions leave out those that are zero.
const MESON: Format = Format {
    name: "meson",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(&[r"Ok: {2,}\d+$"], |place| {
            let count = |labels: &[&str]| {
                let lines = place
                    .below
                    .iter()
                    .take(5)
                    .filter(|line| labels.iter().any(|label| line.starts_with(label)));
                lines
                    .flat_map(|line| numbers(line))
                    .reduce(u64::saturating_add)
            };
            let failed = count(&["Fail: ", "Unexpected Pass: ", "Timeout: "])?;
            let skipped = count(&["Skipped: ", "Expected Fail: "]).unwrap_or(0);
            Some(counted(
                Sign::run,
                count_after(place.line, &["Ok"]),
                failed,
                skipped,
            ))
        }),
        Rule::fixed(
            &[r"(Fail|Unexpected Pass|Timeout): {4,}[1-9]\d*$"],
            Sign::Overturns,
        ),
    ],
};

const CTEST: Format = Format {
    name: "ctest",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"\d+% tests passed(, \d+ tests failed)? out of \d+$"],
            counts,
        ),
        Rule::fixed(
            &[
                r"The following tests FAILED:$",
                r"Errors while running CTest$",
            ],
            Sign::Overturns,
        ),
        Rule::fixed(
            &[r" *\d+/\d+ Test +#\d+: .+\*\*\*(Failed|Exception|Timeout)"],
            Sign::Fails,
        ),
        Rule::fixed(&[r"No tests were found!!!$"], Sign::NO_TESTS),
    ],
};

/// Skipped tests count as passed, and are listed below.
fn counts(place: &Place) -> Option<Sign> {
    let skipped = place
        .below
        .iter()
        .filter(|line| line.contains(" (Skipped)"))
        .count();
    let failed = place
        .line
        .split_once(", ")
        .map_or(0, |(_, rest)| count_before(rest, &["tests"]));
    let sign = counted_of(
        Sign::run,
        count_after(place.line, &["of"]),
        failed,
        skipped as u64,
    );
    Some(sign.unless(&["The following tests did not run:\n\t  1 - a (Skipped)"]))
}
