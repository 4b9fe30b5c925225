//! Task runners and build systems of no one language.

use super::other_languages::TOOLCHAIN_TEST;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["pre-commit", "prek"]).checks(&[check("pre-commit", Lint)
        .on(&["run"])
        .filters("--files --from-ref")]),
    tool(&["bazel", "bazelisk", "buck", "buck2"]).checks(&[
        BAZEL_TEST,
        check("bazel", Build).on(&["build"]).idle("--nobuild"),
    ]),
    tool(&["pants"]).checks(&[BAZEL_TEST]),
    tool(&["moon"])
        .checks(&[TOOLCHAIN_TEST])
        .tasks(&[tasks("task-runner", Naming::First)
            .on(&["run"])
            .valued("-e")]),
    tool(&["make", "gmake", "mingw32-make", "nmake"])
        .tasks(&[tasks("make", Naming::Each)
            .valued("-C -f -I -o -W")
            .directory("-C --directory")
            .idle("-n -q -p -t -v --just-print --recon --question --touch")
            .filters("-f")
            .lenient_with("-i -ik -ki")
            .names(make_target)
            .by_default(Build)])
        .also_prints(&[MAKE]),
    tool(&["ninja"]).tasks(&[tasks("ninja", Naming::Each)
        .valued("-C -f -k")
        .directory("-C")
        .idle("-n -t")
        .names(binary_target)
        .by_default(Build)]),
    tool(&["cmake"]).tasks(&[tasks("cmake", Naming::ValueOf(List("--target -t")))
        .needs("--build")
        .names(binary_target)
        .by_default(Build)]),
    tool(&["scons"]).tasks(&[tasks("scons", Naming::Each).idle("-n -c").by_default(Build)]),
    tool(&["just"])
        .tasks(&[tasks("just", Naming::Each)
            .valued("-f -d --justfile --working-directory")
            .idle("-n -l -s --show --summary --dump --evaluate --fmt")])
        .also_prints(&[JUST]),
    tool(&["task", "go-task"]).tasks(&[tasks("task", Naming::Each)
        .valued("-d -t")
        .directory("-d --dir")
        .idle("-n -l -a --list-all --summary --status -w")]),
    tool(&["mise"]).tasks(&[
        tasks("mise", Naming::First)
            .on(&["run", "r"])
            .valued("-C")
            .directory("-C --cd")
            .idle("-n"),
        tasks("mise", Naming::First).reserved("use install exec x tasks watch trust"),
    ]),
    tool(&["melos"]).tasks(&[tasks("task-runner", Naming::First)
        .on(&["run"])
        .valued("-e")]),
    tool(&[
        "poe", "invoke", "inv", "mage", "gulp", "grunt", "rush", "lein", "ant", "mill", "fastlane",
        "earthly", "doit", "spin",
    ])
    .tasks(&[tasks("task-runner", Naming::First)]),
];

const BAZEL_TEST: Runner = check("bazel", Test)
    .on(&["test", "coverage"])
    .idle("--nobuild")
    .filters("--test_filter");

const MAKE: Format = Format {
    name: "make",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[
            r"(g|mingw32-)?make(\[\d+\])?: \*\*\* ",
            r"(g|mingw32-)?make(\[\d+\])?: Target .+ not remade because of errors\.$",
        ],
        Sign::Fails,
    )],
};

const JUST: Format = Format {
    name: "just",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[r"error: [Rr]ecipe `.+` (failed|was terminated) "],
        Sign::Fails,
    )],
};

fn make_target(target: &str) -> Option<Category> {
    if List("all release debug dist").has(target) || target.ends_with(".o") {
        Some(Category::Build)
    } else {
        names::task_category(target)
    }
}

/// CMake and Ninja name targets after what they build, so `unit_tests` runs nothing.
fn binary_target(target: &str) -> Option<Category> {
    match names::task_category(target) {
        Some(Category::Test) if target != "test" => Some(Category::Build),
        None if !names::is_chore(target) && !names::task_rewrites(target) => Some(Category::Build),
        named => named,
    }
}
