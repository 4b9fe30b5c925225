//! C and C++.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["gcc", "g++", "cc", "c++", "clang", "clang++"])
        .checks(&[check("cc", Check).needs("-fsyntax-only"), COMPILE]),
    tool(&[
        "cl", "clang-cl", "nvcc", "gfortran", "emcc", "em++", "mpicc", "mpicxx",
    ])
    .checks(&[COMPILE]),
    tool(&["ctest"]).checks(&[check("ctest", Test)
        .prints(&[CTEST])
        .idle("-N --show-only --list-presets --print-labels")
        .valued("-j -C --test-dir --preset --parallel")
        .filters("-R -E -L -LE -I --rerun-failed")]),
    tool(&["meson"]).checks(&[
        check("meson", Test)
            .on(&["test"])
            .idle("--list")
            .valued("-C")
            .filters("--suite"),
        check("meson", Build)
            .on(&["compile"])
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
        .lenient_unless("--Werror -Werror")]),
    tool(&["pio", "platformio"]).checks(&[
        check("platformio", Build).on(&["run"]),
        check("platformio", Test).on(&["test"]),
    ]),
];

const COMPILE: Runner = check("cc", Build)
    .idle(
        "-E -M -MM -### -dumpversion -dumpmachine -print-search-dirs \
                -print-file-name",
    )
    .needs_operand();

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
    let passed = count_after(place.line, &["of"]).saturating_sub(skipped as u64);
    let failed = place
        .line
        .split_once(", ")
        .map_or(0, |(_, rest)| count_before(rest, &["tests"]));
    Some(Sign::run(tally(passed, failed)))
}
