//! Shell scripts, and runners that print TAP.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["bats"])
        .clusters("fjoF")
        .checks(&[check("test-runner", Test)
            .prints(&[TAP])
            .idle("--count -c -v")
            .valued("-f -j -o -F --formatter --filter-tags --filter-status")
            .filters("-f --filter-tags --filter-status")]),
    tool(&["shellspec", "busted", "prove", "elm-test"])
        .checks(&[check("test-runner", Test).idle("--count --init --list")]),
    tool(&["bash", "sh", "zsh", "dash", "ksh", "fish"])
        .checks(&[check("shell", Check).needs("-n --no-execute").silent()]),
    tool(&["shellcheck"])
        .clusters("CPSWefios")
        .options_from(&["SHELLCHECK_OPTS"])
        .checks(&[check("shellcheck", Lint)
            .prints(&[SHELLCHECK])
            .idle("-V --list-optional")
            .valued("-s -S -e -f -i -o -P -W --shell --severity --include --enable --rcfile")
            .filters("-e -i -S --include --severity")
            .widens("-o --enable")
            .silent_unless("-f --format")]),
    tool(&["shfmt"]).checks(&[check("shfmt", Lint)
        .needs("-d --diff -l --list")
        .only_rewrites_with("-w --write")
        .valued("-i -ln")
        .lenient_unless("-d --diff")
        .silent()]),
];

/// As Bats prints it: the plan first, and no summary. In `node:test`'s a dash follows each number.
const TAP: Format = Format {
    name: "tap",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(&[r"1\.\.\d+$"], plan),
        Rule::judged(&[r"not ok \d+ [^-]"], |place| {
            (!place.line.contains(" # TODO")).then_some(Sign::Overturns)
        }),
    ],
};

const SHELLCHECK: Format = Format {
    name: "shellcheck",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::fixed(
        &[
            r"\s*\^-+\^? SC\d{4}( \(\w+\))?: ",
            r"  https://www\.shellcheck\.net/wiki/SC\d{4} -- ",
            r"\S+:\d+:\d+: (error|warning|note): .+ \[SC\d{4}\]$",
        ],
        Sign::Fails,
    )],
};

/// The run has ended once as many results follow as the plan announced.
fn plan(place: &Place) -> Option<Sign> {
    let planned: u64 = place.line.strip_prefix("1..")?.parse().ok()?;
    let mut counts = Counts::default();
    for line in place.below {
        if line.starts_with("not ok ") && !line.contains(" # TODO") {
            counts.failed += 1;
        } else if line.starts_with("ok ") && !line.to_ascii_lowercase().contains(" # skip") {
            counts.passed += 1;
        } else if line.starts_with("ok ") || line.starts_with("not ok ") {
            counts.skipped += 1;
        }
    }
    let closes_a_run = place
        .next()
        .is_some_and(|line| line.starts_with("# tests "));
    (!closes_a_run && counts.passed + counts.failed + counts.skipped == planned)
        .then(|| Sign::run(tally(counts.passed, counts.failed)).counting(counts))
}
