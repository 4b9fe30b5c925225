//! Elixir and Erlang.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["mix"])
        .checks(&[
            check("mix-test", Test)
                .on(&["test", "coveralls"])
                .prints(&[EX_UNIT, MIX])
                .idle("--dry-run")
                .valued(
                    "--seed --max-cases --max-failures --only --include \
                    --partitions",
                )
                .filters("--failed --stale --partitions --name-pattern")
                .widens("--include")
                .lenient_with("--exit-status")
                .includes(&["mix-compile"]),
            check("mix-compile", Build)
                .on(&["compile", "release"])
                .prints(&[MIX])
                .widens("--warnings-as-errors")
                .silent(),
            check("mix-format", Lint)
                .on(&["format"])
                .formats_unless("--check-formatted")
                .prints(&[MIX_FORMAT])
                .silent(),
            check("credo", Lint)
                .on(&["credo", "sobelow"])
                .prints(&[CREDO])
                .widens("--strict")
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

/// An umbrella project compiles each application, and stops at the first that fails.
const MIX: Format = Format {
    name: "mix",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        // Dependencies print this too, so an exception of any kind below voids it.
        Rule::judged(&[r"Generated \w+ app$"], |place| {
            let raises = place.below.iter().any(|line| line.starts_with("** ("));
            Some(if raises {
                Sign::Doubts
            } else {
                Sign::part(Outcome::Passed)
            })
        }),
        Rule::fixed(
            &[
                r"== Compilation error in file ",
                r"\*\* \((Compile|Syntax|TokenMissing|MismatchedDelimiter)Error\) ",
                r"Compilation failed due to warnings ",
            ],
            Sign::Fails,
        ),
    ],
};

/// Which issues fail it is a setting of each check.
const CREDO: Format = Format {
    name: "credo",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::fixed(
        &[r"[1-9]\d* mods/funs, found no issues\.$"],
        Sign::PASSED.unless(&[]),
    )],
};

const MIX_FORMAT: Format = Format {
    name: "mix-format",
    kind: Kind::Lint,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[r"\*\* \(Mix\) mix format failed "],
        Sign::FAILED,
    )],
};

/// An umbrella project prints the counts for each application, and nothing at the end.
const EX_UNIT: Format = Format {
    name: "ex-unit",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[concat!(
                r"(\d+ (doctests?|property|properties|features?|tests?), )+\d+ failures?",
                r"(, \d+ (excluded|invalid|skipped))*( \(\d+ excluded\))?$"
            )],
            counts,
        ),
        Rule::judged(
            &[r"Result: (\d+(/\d+)? passed|0 tests)( \(.+\))?(, \d+ (excluded|invalid|skipped))*$"],
            result,
        ),
        Rule::fixed(
            &[r" +\d+\) (test|doctest|property) .+ \([A-Z][\w.]*Test\)$"],
            Sign::Fails,
        ),
    ],
};

fn counts(place: &Place) -> Option<Sign> {
    // Excluded tests in brackets are not part of the total.
    let line = place.line.split('(').next()?;
    let count = |labels| count_before(line, labels);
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
    Some(counted_of(
        Sign::fragment,
        total.saturating_sub(count(&["excluded"])),
        count(&["failure", "failures", "invalid"]),
        count(&["skipped"]),
    ))
}

/// The wording since Elixir 1.20, where `1/2 passed` has one failure. Many scripts use these words.
fn result(place: &Place) -> Option<Sign> {
    let count = |label| count_before(place.line, &[label]);
    let passed = count_after(place.line, &["Result"]);
    let failed = count("passed")
        .saturating_sub(passed)
        .saturating_add(count("invalid"));
    place.find_above(|line| line.starts_with("Finished in "))?;
    Some(counted(Sign::fragment, passed, failed, count("skipped")))
}
