//! Dart and Flutter.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[tool(&["dart", "flutter"]).checks(&[
    check("dart-test", Test)
        .on(&["test"])
        .prints(&[DART_TEST])
        .valued("-r -j -d -p -n -N -t -x --name --plain-name --tags --exclude-tags")
        .filters(
            "-n -N -t -x --name --plain-name --tags --exclude-tags \
            --shard-index",
        )
        .lenient_with("--update-goldens"),
    check("dart-analyze", Lint)
        .on(&["analyze"])
        .prints(&[DART_ANALYZE])
        .widens("--fatal-infos"),
    check("dart-format", Lint)
        .on(&["format"])
        .formats_unless("--set-exit-if-changed")
        .prints(&[DART_FORMAT])
        .valued("-o -l"),
    check("dart-build", Build).on(&["build", "compile"]),
])];

/// Each line opens with the counts so far: `+passed ~skipped -failed`.
const DART_TEST: Format = Format {
    name: "dart-test",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[concat!(
                r"(\d+:\d\d )?\+\d+( ~\d+)?( -\d+)?: ",
                r"(All (other )?tests (passed!|skipped\.)|Some tests failed\.)$"
            )],
            counts,
        ),
        Rule::fixed(&[r"(\d+:\d\d )?\+\d+( ~\d+)? -\d+: .+ \[E\]$"], Sign::Fails),
    ],
};

/// Whether notes and warnings fail it differs between Dart and Flutter, and with their options.
const DART_ANALYZE: Format = Format {
    name: "dart-analyze",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(
            &[r"No issues found!( \(ran in [\d.,]+s\))?$"],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(&[r" *error (-|•) .*\.dart:\d+:\d+ (-|•) "], Sign::Fails),
    ],
};

const DART_FORMAT: Format = Format {
    name: "dart-format",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::judged(
        &[r"Formatted \d+ files? \(\d+ changed\) in "],
        |place| Some(Sign::Changes(count_before(place.line, &["changed"]) > 0)),
    )],
};

fn counts(place: &Place) -> Option<Sign> {
    let (counts, verdict) = place.line.split_once(": ")?;
    let count = |mark| {
        counts
            .split(' ')
            .find_map(|word| word.strip_prefix(mark)?.parse().ok())
            .unwrap_or(0)
    };
    let failed = count('-').max(verdict.starts_with("Some").into());
    Some(counted(Sign::run, count('+'), failed, count('~')).unless(&[]))
}
