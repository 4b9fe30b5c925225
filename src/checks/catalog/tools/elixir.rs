//! Elixir and Erlang.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["mix"])
        .checks(&[
            check("mix-test", Test)
                .on(&["test", "coveralls"])
                .prints(&[EX_UNIT])
                .valued("--seed --max-cases")
                .filters("--failed --stale"),
            check("mix-compile", Build).on(&["compile", "release"]),
            check("mix-format", Lint)
                .on(&["format"])
                .formats_unless("--check-formatted"),
            check("credo", Lint)
                .on(&["credo", "sobelow"])
                .lenient_with("--mute-exit-status"),
            DIALYZER,
        ])
        .tasks(&[tasks("task-runner", Naming::First)]),
    tool(&["rebar3"]).checks(&[
        DIALYZER,
        check("rebar3", Test).on(&["eunit", "ct"]),
        check("rebar3", Build).on(&["compile"]),
    ]),
];

const DIALYZER: Runner = check("dialyzer", Typecheck)
    .on(&["dialyzer"])
    .idle("--plt")
    .lenient_with("--ignore-exit-status");

const EX_UNIT: Format = Format {
    name: "ex-unit",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[Rule::judged(
        &[concat!(
            r"(\d+ (doctests?|property|properties|features?|tests?), )+\d+ failures?",
            r"(, \d+ (excluded|invalid|skipped))*( \(\d+ excluded\))?$"
        )],
        counts,
    )],
};

/// An umbrella project prints these counts for each application, and nothing at the end.
fn counts(place: &Place) -> Option<Sign> {
    // Excluded tests in brackets are not part of the total.
    let counted = place.line.split('(').next()?;
    let count = |labels| count_before(counted, labels);
    let total = count(&[
        "test",
        "tests",
        "doctest",
        "doctests",
        "property",
        "properties",
        "feature",
        "features",
    ]);
    let passed = total.saturating_sub(count(&["excluded", "skipped"]));
    Some(Sign::fragment(tally(
        passed,
        count(&["failure", "failures", "invalid"]),
    )))
}
