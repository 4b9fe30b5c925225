//! tox and nox.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["tox"])
        .tasks(&[tasks("tox", Naming::ValueOf(List("-e")))
            .idle(
                "-l -a -n --listenvs --listenvs-all --notest --showconfig -b --pkg-only \
                --sdistonly list l config c devenv d depends de quickstart q",
            )
            .names(tox_environment)
            .prints(Prints::KeepsGoing)
            .by_default(Test)])
        .also_prints(&[TOX]),
    tool(&["nox"])
        .tasks(&[
            tasks("nox", Naming::ValueOf(List("-s -e --session --sessions")))
                .idle("-l --list-sessions --install-only")
                .filters("-k --keywords -t --tags -p --python")
                .prints(Prints::KeepsGoing)
                .by_default(Test),
        ])
        .also_prints(&[NOX]),
];

const TOX: Format = Format {
    name: "tox",
    kind: Kind::Tasks,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(&[r"  congratulations :\)"], Sign::PASSED),
        Rule::fixed(&[r"  evaluation failed :\("], Sign::FAILED),
        Rule::fixed(
            &[
                r"  \S+: FAIL code -?\d+ \(",
                r"ERROR: +\S+: commands failed$",
            ],
            Sign::Fails,
        ),
    ],
};

/// One part for each session. After several, a list repeats their results.
const NOX: Format = Format {
    name: "nox",
    kind: Kind::Tasks,
    streams: Streams::Stderr,
    rules: &[
        Rule::fixed(
            &[r"nox > Session .+ was successful"],
            Sign::part(Outcome::Passed),
        ),
        Rule::fixed(
            &[r"nox > Session .+ skipped[:.]"],
            Sign::part(Outcome::NoTests),
        ),
        Rule::fixed(
            &[
                r"nox > Session .+ (failed\.|aborted[:.]|raised exception )",
                r"nox > \* .+: (failed|aborted)",
            ],
            Sign::part(Outcome::Failed),
        ),
    ],
};

fn tox_environment(name: &str) -> Option<Category> {
    names::task_category(name).or_else(|| name.starts_with("py").then_some(Category::Test))
}
