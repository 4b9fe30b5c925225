//! .NET and PowerShell.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["dotnet"])
        .checks(&[
            check("dotnet-test", Test)
                .on(&["test", "vstest"])
                .prints(&[DOTNET_TEST, DOTNET_BUILD])
                .idle("--list-tests -t")
                .valued(DOTNET_VALUED),
            check("dotnet-build", Build)
                .on(&["build", "publish", "pack", "msbuild"])
                .prints(&[DOTNET_BUILD])
                .valued(DOTNET_VALUED),
            check("dotnet-format", Lint)
                .on(&["format", "csharpier"])
                .formats_unless("--verify-no-changes --check check")
                .modes("whitespace style analyzers format check"),
        ])
        .wraps(&[wrapper(Launches).on(&["tool run"])]),
    tool(&["msbuild", "xbuild"]).checks(&[check("msbuild", Build)
        .prints(&[DOTNET_BUILD])
        .idle("-t:Clean /t:Clean -t:Restore /t:Restore")]),
    tool(&["invoke-pester"]).checks(&[check("pester", Test).lenient_unless("-CI -EnableExit")]),
    tool(&["invoke-scriptanalyzer"])
        .checks(&[check("script-analyzer", Lint).lenient_unless("-EnableExit")]),
];

const DOTNET_VALUED: &str = "-c -f -r -o -v -l --runtime --results-directory --collect";

const DOTNET_BUILD: Format = Format {
    name: "dotnet-build",
    kind: Kind::Build,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(
            &[r"Build succeeded( with \d+ warning\(s\))? in [\d.,]+s$"],
            Sign::PASSED,
        ),
        Rule::fixed(
            &[
                r"Build failed with \d+ error\(s\)",
                r"    [1-9]\d* Error\(s\)$",
            ],
            Sign::FAILED,
        ),
        Rule::judged(&[r"    0 Error\(s\)$"], no_errors),
        Rule::fixed(
            &[
                r"Build FAILED\.$",
                r"\S.*: error [A-Z]+\d+: .*\[.+proj(::.+)?\]$",
                r"MSBUILD : error MSB\d+: ",
            ],
            Sign::Fails,
        ),
    ],
};

/// One fragment for each project, with no closing line.
const DOTNET_TEST: Format = Format {
    name: "dotnet-test",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"(Passed|Failed|Skipped)! +- Failed: +\d+, Passed: +\d+, "],
            project,
        ),
        Rule::judged(&[r"Test Run Successful\.$"], verbose_project),
        Rule::fixed(
            &[
                r"Test Run (Failed\.|Canceled\.|Aborted\.|Aborted with error .*)$",
                r"The active test run was aborted\. ",
            ],
            Sign::Fails,
        ),
        Rule::fixed(
            &[r"No test (matches the given testcase filter|is available in) "],
            Sign::part(Outcome::NoTests),
        ),
        Rule::judged(
            &[r"Test summary: total: \d+, failed: \d+, succeeded: \d+"],
            terminal_summary,
        ),
        Rule::judged(&[r"Test run summary: Passed!"], platform_summary),
        Rule::fixed(
            &[r"Test run summary: (Failed!|Aborted|Minimum expected tests)"],
            Sign::FAILED,
        ),
        Rule::fixed(&[r"Test run summary: Zero tests ran"], Sign::NO_TESTS),
    ],
};

/// A task can fail without logging an error, so the count needs the verdict above it.
fn no_errors(place: &Place) -> Option<Sign> {
    place
        .above
        .contains(&"Build succeeded.")
        .then_some(Sign::PASSED)
}

fn project(place: &Place) -> Option<Sign> {
    let count = |label| count_after(place.line, &[label]);
    let failed = count("Failed").max(place.line.starts_with("Failed!").into());
    Some(Sign::fragment(tally(count("Passed"), failed)))
}

/// `Total tests: N` follows, and then the count of passes unless it is zero.
fn verbose_project(place: &Place) -> Option<Sign> {
    Some(Sign::fragment(tally(
        count_after(place.below.get(1)?, &["Passed"]),
        0,
    )))
}

/// The terminal logger sums up all projects, and reports a crash in the build's verdict below.
fn terminal_summary(place: &Place) -> Option<Sign> {
    let count = |label| count_after(place.line, &[label]);
    Some(Sign::run(tally(count("succeeded"), count("failed"))))
}

fn platform_summary(place: &Place) -> Option<Sign> {
    let mut counts = place.below.iter().take_while(|line| line.starts_with("  "));
    let passed = counts.find(|line| line.starts_with("  succeeded: "))?;
    Some(Sign::run(tally(count_after(passed, &["succeeded"]), 0)))
}
