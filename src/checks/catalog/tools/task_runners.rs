//! Task runners and build systems of no one language.

use super::other_languages::TOOLCHAIN_TEST;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["pre-commit", "prek"]).checks(&[check("pre-commit", Lint)
        .on(&["run"])
        .prints(&[PRE_COMMIT])
        .idle("--dry-run")
        .valued("-c --from-ref --to-ref --hook-stage --color")
        .filters("--files --from-ref")
        .other_suite("-c --hook-stage")
        .widens("-a --all-files")]),
    tool(&["bazel", "bazelisk", "buck", "buck2"]).checks(&[
        BAZEL_TEST,
        check("bazel", Build)
            .on(&["build"])
            .prints(&[BAZEL])
            .idle("--nobuild"),
    ]),
    tool(&["pants"]).checks(&[BAZEL_TEST]),
    tool(&["moon"])
        .checks(&[TOOLCHAIN_TEST])
        .tasks(&[tasks("task-runner", Naming::First)
            .on(&["run"])
            .valued("-e")]),
    tool(&["make", "gmake", "mingw32-make"])
        .tasks(&[MAKE_TARGETS.announces_failure("")])
        .clusters("CEfIjlOoW")
        .options_from(&["MAKEFLAGS", "GNUMAKEFLAGS"])
        .also_prints(&[MAKE]),
    tool(&["nmake"]).tasks(&[MAKE_TARGETS]),
    tool(&["ninja"])
        .tasks(&[tasks("ninja", Naming::Each)
            .valued("-C -f -k")
            .directory("-C")
            .idle("-n -t")
            .names(binary_target)
            .announces_failure("")
            .by_default(Build)])
        .clusters("Cdfjkltw")
        .also_prints(&[NINJA]),
    tool(&["cmake"])
        .tasks(&[tasks("cmake", Naming::ValueOf(List("--target -t")))
            .needs("--build")
            .directory("--build")
            .names(binary_target)
            .announces_failure("")
            .by_default(Build)])
        .also_prints(&[CMAKE]),
    tool(&["scons"]).tasks(&[tasks("scons", Naming::Each).idle("-n -c").by_default(Build)]),
    // Its options do not cluster here, as those after a recipe are the recipe's.
    tool(&["just"])
        .tasks(&[tasks("just", Naming::Each)
            .valued(
                "-f -d -E --justfile --working-directory --dotenv-path \
                --shell --color",
            )
            .directory("-d --working-directory")
            .idle(
                "-n -vn -nv -l -s -e -V --show --summary --dump --evaluate \
                --fmt --edit --json --usage --variables --groups --init",
            )
            .lenient_with("--allow-missing")
            .announces_failure("-q --quiet")])
        .also_prints(&[JUST]),
    tool(&["task", "go-task"])
        .tasks(&[tasks("task", Naming::Each)
            .valued("-d -t -o -C -I --taskfile")
            .directory("-d --dir")
            .idle("-n -l -a -i --list-all --summary --status --init -w")
            .announces_failure("")])
        .clusters("CIdot")
        .also_prints(&[TASK, TASK_REPLAY]),
    tool(&["mise"])
        .tasks(&[
            tasks("mise", Naming::First)
                .on(&["run", "r"])
                .valued("-C -j -o -s -t -E --cd --shell --tool")
                .directory("-C --cd")
                .idle("-n")
                .announces_failure("-c --continue-on-error"),
            tasks("mise", Naming::First)
                .reserved("activate env use install exec x tasks watch trust fmt")
                .announces_failure(""),
        ])
        .also_prints(&[MISE]),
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
    .prints(&[BAZEL_TESTS, BAZEL])
    .idle("--nobuild --check_tests_up_to_date")
    .filters("--test_filter --test_tag_filters --test_size_filters --test_arg");

const MAKE_TARGETS: TaskRunner = tasks("make", Naming::Each)
    .valued("-C -E -f -I -o -W --makefile --include-dir")
    .directory("-C --directory")
    .idle("-n -q -p -t -v --just-print --recon --question --touch")
    .filters("-f --file --makefile")
    .lenient_with("-i")
    .names(make_target)
    .by_default(Build);

/// One line for each hook, and none at the end. They also show under `git commit`.
const PRE_COMMIT: Format = Format {
    name: "pre-commit",
    kind: Kind::Tasks,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r".+\.\.\.(Passed|Failed|(\(no files to check\))?Skipped)$"],
            hook,
        ),
        Rule::fixed(
            &[r"- files were modified by this hook$"],
            Sign::Changes(true),
        ),
    ],
};

const BAZEL: Format = Format {
    name: "bazel",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[
        Rule::fixed(
            &[r"INFO: Build completed successfully, "],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(
            &[r"(ERROR|FAILED): Build did NOT complete successfully"],
            Sign::FAILED,
        ),
    ],
};

const BAZEL_TESTS: Format = Format {
    name: "bazel-test",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"Executed \d+ out of \d+ tests?: "], bazel_tests),
        Rule::fixed(
            &[r"@*\S*//\S+ +(FAILED|TIMEOUT) (in |TO BUILD)"],
            Sign::Fails,
        ),
    ],
};

const MAKE: Format = Format {
    name: "make",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[
        Rule::fixed(
            &[
                r"(g|mingw32-)?make(\.exe)?(\[\d+\])? ?: \*\*\* ",
                r"(g|mingw32-)?make(\[\d+\])?: Target .+ not remade because of errors\.$",
                r"\S*([Mm]akefile|\.mk):\d+: \*\*\* ",
            ],
            Sign::Fails,
        ),
        // An error that was ignored, in any language.
        Rule::fixed(
            &[r"(g|mingw32-)?make(\.exe)?(\[\d+\])? ?: \[.+\] "],
            Sign::Doubts,
        ),
    ],
};

pub(super) const NINJA: Format = Format {
    name: "ninja",
    kind: Kind::Script,
    streams: Streams::Both,
    rules: &[Rule::fixed(
        &[
            r"ninja: (build stopped|error|fatal): ",
            r"FAILED: (\[code=\d+\] |\S+\.o(bj)?$)",
        ],
        Sign::Fails,
    )],
};

const CMAKE: Format = Format {
    name: "cmake",
    kind: Kind::Script,
    streams: Streams::Both,
    rules: &[Rule::fixed(
        &[
            r"CMake Error( at \S.*)?:",
            r"-- Configuring incomplete, errors occurred!$",
            r"Error: (could not load cache|not a CMake build directory)",
        ],
        Sign::Fails,
    )],
};

const MISE: Format = Format {
    name: "mise",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[
        Rule::fixed(
            &[
                r"\[\S+\] +ERROR task failed$",
                r"mise ERROR .*(task failed$|exited with )",
            ],
            Sign::Fails,
        ),
        // It stops at an error of its own. If output follows, a task ran mise and went on.
        Rule::judged(&[r"mise ERROR Run with --verbose "], |place| {
            place.below.is_empty().then_some(Sign::Fails)
        }),
    ],
};

const TASK: Format = Format {
    name: "task",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[r#"task: (Failed to |precondition not met|Task ".+" (cancelled|is internal))"#],
        Sign::Fails,
    )],
};

const JUST: Format = Format {
    name: "just",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[
            r"error: [Rr]ecipe `.+` (failed|was terminated|could not be run) ",
            r" *——▶ \S*[Jj]ustfile:\d+:\d+$",
        ],
        Sign::Fails,
    )],
};

/// Task skips a task whose sources have not changed since it passed.
const TASK_REPLAY: Format = Format {
    name: "task-replay",
    kind: Kind::Tasks,
    streams: Streams::Stderr,
    rules: &[Rule::judged(
        &[r#"task: Task "\S+" is up to date$"#],
        |place| {
            let category = names::task_category(place.line.split('"').nth(1)?)?;
            (category != Build).then_some(Sign::fragment(Outcome::Passed).cached())
        },
    )],
};

/// The dots fill the line to 79 columns or more, which sets it apart from a script's own report.
fn hook(place: &Place) -> Option<Sign> {
    let outcome = match place.line.rsplit('.').next()? {
        "Passed" => Outcome::Passed,
        "Failed" => Outcome::Failed,
        _ => Outcome::NoTests,
    };
    (place.line.len() >= 79 || place.line.contains(&".".repeat(20)))
        .then_some(Sign::fragment(outcome))
}

/// A target that is no test can fail to build, which only the build's verdict above tells.
fn bazel_tests(place: &Place) -> Option<Sign> {
    let count = |labels| count_before(place.line, labels);
    let passed = count_before(place.line.split_once(": ")?.1, &["test", "tests"]);
    let is_built = place
        .above
        .iter()
        .any(|line| line.starts_with("INFO: Build completed"));
    let extent = if is_built { Sign::run } else { Sign::fragment };
    let sign = counted(
        extent,
        passed,
        count(&["fails", "fail"]),
        count(&["was", "were"]),
    );
    Some(if count(&["out"]) == 0 {
        sign.cached()
    } else {
        sign
    })
}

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
