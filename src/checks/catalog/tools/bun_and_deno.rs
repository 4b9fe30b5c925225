//! Bun and Deno.

use super::npm::{
    BARE_PROGRAM, NPX_VALUED, PACKAGE_COMMANDS, PACKAGE_SCRIPT, PNPM_VALUED, RUN_PROGRAM,
};
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["bun"])
        .checks(&[
            check("bun-test", Test)
                .on(&["test"])
                .prints(&[BUN])
                .valued("--preload")
                .filters("-t --test-name-pattern"),
            check("bun-build", Build).on(&["build"]),
        ])
        .wraps(&[
            wrapper(Launches).on(&["exec", "x"]).valued(NPX_VALUED),
            RUN_PROGRAM,
            BARE_PROGRAM,
        ])
        .tasks(&[
            PACKAGE_SCRIPT.on(&["run"]).valued(PNPM_VALUED),
            PACKAGE_SCRIPT
                .valued(PNPM_VALUED)
                .reserved(PACKAGE_COMMANDS),
        ])
        .also_prints(&[BUN_RUN]),
    tool(&["deno"])
        .checks(&[
            check("deno-test", Test)
                .on(&["test"])
                .prints(&[DENO])
                .idle("--no-run"),
            check("deno-check", Typecheck).on(&["check"]),
            check("deno-lint", Lint).on(&["lint"]).idle("--rules"),
            check("deno-fmt", Lint)
                .on(&["fmt"])
                .formats_unless("--check"),
            check("deno-compile", Build).on(&["compile", "bundle"]),
        ])
        .wraps(&[wrapper(Launches).on(&["run"]).known_only()])
        .tasks(&[PACKAGE_SCRIPT.on(&["task"])]),
];

const BUN: Format = Format {
    name: "bun",
    kind: Kind::Test,
    streams: Streams::Stderr,
    rules: &[
        Rule::judged(&[r"Ran \d+ tests? across \d+ files?\. \["], bun),
        Rule::fixed(&[r"Bailed out after \d+ failures?$"], Sign::Overturns),
        Rule::fixed(
            &[
                r"No tests found!$",
                r#"error: regex ".*" matched 0 tests\."#,
            ],
            Sign::NO_TESTS,
        ),
    ],
};

const DENO: Format = Format {
    name: "deno",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"ok \| \d+ passed( \(\d+ steps?\))? \| 0 failed "], deno),
        Rule::fixed(
            &[r"FAILED \| \d+ passed( \(\d+ steps?\))? \| \d+ failed "],
            Sign::FAILED,
        ),
        Rule::fixed(
            &[r#"error: Test failed( because the "only" option was used)?$"#],
            Sign::Overturns,
        ),
        Rule::fixed(&[r"error: No test modules found$"], Sign::NO_TESTS),
    ],
};

/// `bun run`.
const BUN_RUN: Format = Format {
    name: "bun-run",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[r#"error: script ".+" (exited with code \d+|was terminated by signal)"#],
        Sign::Fails,
    )],
};

/// Passes, skips, todos, filtered tests, failures, errors, snapshots and `expect()` calls.
const BUN_COUNT_LINES: usize = 8;

fn bun(place: &Place) -> Option<Sign> {
    // The counts stand one to a line, from ` 3 pass` down.
    let top = place.above.iter().rposition(|line| line.ends_with(" pass"));
    let (before, counts) = place.above.split_at(top.unwrap_or(0));
    let count = |labels| {
        let near = counts.iter().rev().take(BUN_COUNT_LINES);
        let is_count = |line: &&&str| line.split_whitespace().count() == 2;
        near.filter(is_count)
            .map(|line| count_before(line, labels))
            .max()
    };
    if count(&["fail", "error", "errors"])? > 0 {
        return Some(Sign::FAILED);
    }
    top?;
    // A missed coverage threshold sets the exit code and prints nothing beyond the usual table.
    if before.last().is_some_and(|line| line.contains("---|---")) {
        return None;
    }
    Some(Sign::run_if_seen(
        tally(count(&["pass"])?, 0),
        before.len() > 1,
    ))
}

fn deno(place: &Place) -> Option<Sign> {
    Some(Sign::run(tally(count_before(place.line, &["passed"]), 0)))
}
