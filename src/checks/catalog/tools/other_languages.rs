//! Languages with a tool or two each.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["zig"]).checks(&[
        check("zig", Test).on(&["build test"]),
        check("zig", Test).on(&["test"]),
        check("zig", Build)
            .on(&["build", "build-exe", "build-lib"])
            .idle("run"),
        check("zig", Lint).on(&["fmt"]).formats_unless("--check"),
    ]),
    tool(&["dart", "flutter"]).checks(&[
        check("dart-test", Test)
            .on(&["test"])
            .valued("-r -j -d")
            .filters("-n -N -t --name --plain-name --tags"),
        check("dart-analyze", Lint).on(&["analyze"]),
        check("dart-format", Lint)
            .on(&["format"])
            .formats_unless("--set-exit-if-changed")
            .valued("-o -l"),
        check("dart-build", Build).on(&["build", "compile"]),
    ]),
    tool(&["cabal", "stack"])
        .checks(&[
            TOOLCHAIN_TEST,
            check("toolchain", Build).on(&["build", "compile", "make"]),
        ])
        .wraps(&[wrapper(Launches).on(&["exec"])]),
    tool(&["gleam", "forge"]).checks(&[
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
    tool(&["luac"]).checks(&[check("luac", Check).needs("-p")]),
];

pub(super) const TOOLCHAIN_TEST: Runner =
    check("toolchain", Test).on(&["test", "runtest", "spec", "unittest"]);
pub(super) const FORMAT_CHECK: Runner = check("formatter", Lint)
    .on(&["fmt", "format"])
    .formats_unless("-check --check");
