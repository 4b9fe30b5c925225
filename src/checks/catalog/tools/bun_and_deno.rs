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
                .valued("--preload -t --test-name-pattern --rerun-each --retry --seed")
                .filters("-t --test-name-pattern --path-ignore-patterns"),
            check("bun-build", Build)
                .on(&["build"])
                .prints(&[BUN_BUILD])
                .valued("--outdir --outfile"),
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
            check("deno-check", Typecheck)
                .on(&["check"])
                .prints(&[DENO_CHECK])
                .silent(),
            check("deno-lint", Lint)
                .on(&["lint"])
                .prints(&[DENO_LINT])
                .idle("--rules"),
            check("deno-fmt", Lint)
                .on(&["fmt"])
                .prints(&[DENO_LINT])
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
        Rule::fixed(&[r"bun test v\d\S* \("], Sign::Begins),
        Rule::judged(&[r"Ran \d+ tests? across \d+ files?\. \["], bun),
        Rule::fixed(
            &[
                r"\(fail\) ",
                r" +[1-9]\d* fail$",
                r"# Unhandled error between tests$",
            ],
            Sign::Fails,
        ),
        // A missed coverage threshold sets the exit code and prints nothing beyond the usual table.
        Rule::judged(&[r" +\d+ pass$"], |place| {
            place
                .find_above(|line| line.contains("---|---"))
                .map(|_| Sign::Doubts)
        }),
        Rule::fixed(&[r"Bailed out after \d+ failures?$"], Sign::Overturns),
        Rule::fixed(
            &[
                r"No tests found!$",
                r"The following filters did not match any test files",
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
        Rule::judged(
            &[r"(ok|FAILED) \| \d+ passed( \(\d+ steps?\))? \| \d+ failed "],
            deno,
        ),
        Rule::fixed(&[r"\S.* \.\.\. FAILED \(\d+m?s\)$"], Sign::Fails),
        Rule::fixed(
            &[r#"error: Test failed( because the "only" option was used)?$"#],
            Sign::Overturns,
        ),
        Rule::fixed(&[r"error: No test modules found$"], Sign::NO_TESTS),
    ],
};

const DENO_CHECK: Format = Format {
    name: "deno-check",
    kind: Kind::Typecheck,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[
            r"(error: )?TS\d+ \[ERROR\]: ",
            r"error: Type checking failed\.$",
        ],
        Sign::Fails,
    )],
};

/// `deno lint` and `deno fmt --check`.
const DENO_LINT: Format = Format {
    name: "deno-lint",
    kind: Kind::Lint,
    streams: Streams::Stderr,
    rules: &[
        Rule::judged(&[r"Checked [1-9]\d* files?$"], deno_checked),
        Rule::fixed(
            &[r"error: Found \d+ not formatted files? in "],
            Sign::FAILED,
        ),
    ],
};

const BUN_BUILD: Format = Format {
    name: "bun-build",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(&[r"Bundled [1-9]\d* modules? in \d+ms$"], Sign::PASSED),
        Rule::fixed(&[r#"error: Could not resolve: ""#], Sign::Fails),
    ],
};

/// `bun run`, which says nothing of exit code 2.
const BUN_RUN: Format = Format {
    name: "bun-run",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[
            r#"error: (script )?".+" (exited with code \d+|was terminated by signal)"#,
            r"\S+ \S+: Exited with code [1-9]\d*$",
        ],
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
    let counts = Counts {
        passed: count(&["pass"])?,
        failed: count(&["fail"])?.saturating_add(count(&["error", "errors"])?),
        skipped: count(&["skip"])?.saturating_add(count(&["todo"])?),
    };
    let outcome = tally(counts.passed, counts.failed);
    // A cut leaves only dashes of the line that closes a coverage table.
    let is_no_table = |line: &&str| !line.starts_with("$ ") && line.contains(char::is_alphanumeric);
    let seen = before.len() > 1 || before.iter().any(is_no_table);
    let is_filtered = place
        .find_above(|line| line.ends_with(" filtered out"))
        .is_some();
    match top {
        Some(_) => Some(
            Sign::run_if_seen(outcome, seen)
                .counting(counts)
                .filtered_if(is_filtered),
        ),
        None => (outcome == Outcome::Failed).then_some(Sign::FAILED),
    }
}

fn deno(place: &Place) -> Option<Sign> {
    let counts = Counts {
        passed: count_before(place.line, &["passed"]),
        failed: count_before(place.line, &["failed"]),
        skipped: count_before(place.line, &["ignored"]),
    };
    let outcome = tally(counts.passed, place.line.starts_with("FAILED").into());
    let failures = &["error: Test failed"];
    let is_filtered = place.line.contains(" filtered out");
    Some(
        Sign::run(outcome)
            .counting(counts)
            .filtered_if(is_filtered)
            .unless(failures),
    )
}

/// The count of problems stands just above.
fn deno_checked(place: &Place) -> Option<Sign> {
    let is_count = |line: &str| line.starts_with("Found ") && line.contains(" problem");
    if place.find_above(is_count).is_some() {
        return Some(Sign::FAILED);
    }
    Some(Sign::run_if_seen(
        Outcome::Passed,
        place.sees_past(|_| false),
    ))
}
