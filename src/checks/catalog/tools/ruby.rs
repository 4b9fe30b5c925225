//! Ruby, and Perl, which shares its syntax check.

use super::coverage::{COVERAGE, MISSED_IN_SIMPLECOV};
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["rspec", "parallel_rspec"])
        .checks(&[check("rspec", Test)
            .prints(&[RSPEC, COVERAGE, RUBY])
            .idle("--dry-run --init -v")
            .valued(
                "-f -r -I -o -e -E -t -P --seed --order --out --example \
                --tag --pattern --exclude-pattern",
            )
            .filters(
                "-e -E -t -n -P --example --example-matches --tag \
                --only-failures --next-failure --pattern --exclude-pattern",
            )
            .lenient_with("--failure-exit-code")])
        .options_from(&["SPEC_OPTS"]),
    tool(&["ruby"])
        .checks(&[SYNTAX_CHECK])
        .also_prints(&[MINITEST]),
    tool(&["perl"]).checks(&[SYNTAX_CHECK]),
    tool(&["rubocop", "standardrb"]).checks(&[check("rubocop", Lint)
        .prints(&[RUBOCOP])
        .idle(
            "--show-cops --show-docs-url --auto-gen-config --regenerate-todo \
            --generate-todo --init -V -v -L --list-target-files --lsp",
        )
        .valued("-c -f -o -r --only --except --fail-level --out")
        .filters("-l --lint --except")
        .other_suite("-c")
        .lenient_with("--fail-level")
        .rewrites_with(
            "-a -A -x --autocorrect --autocorrect-all --auto-correct \
            --auto-correct-all --fix-layout --fix --fix-unsafely",
        )]),
    tool(&[
        "brakeman",
        "reek",
        "erb_lint",
        "erblint",
        "haml-lint",
        "slim-lint",
    ])
    .checks(&[check("ruby-lint", Lint).lenient_with("--no-exit-on-warn")]),
    tool(&["srb"]).checks(&[check("sorbet", Typecheck).on(&["tc", "typecheck"])]),
    tool(&["steep"]).checks(&[check("steep", Typecheck).on(&["check"])]),
    tool(&["gem", "jekyll"]).checks(&[check("ruby-build", Build).on(&["build"])]),
    tool(&["bundle", "rbenv", "pyenv", "asdf", "opam"]).wraps(&[wrapper(Launches).on(&["exec"])]),
    tool(&["rake"])
        .tasks(&[tasks("rake", Naming::Each)
            .valued("-C -f -I -r -R")
            .directory("-C")
            .idle("-n -T -D -P -W -V -e -p --tasks --describe --prereqs --where")])
        .options_from(&["RAKEOPT"])
        .also_prints(&[RAKE]),
    tool(&["rails"]).tasks(&[tasks("rails", Naming::First).reserved("generate g runner new")]),
];

const SYNTAX_CHECK: Runner = check("ruby", Check)
    .needs("-c -wc -cw")
    .prints(&[SYNTAX])
    .valued("-I -r");

/// Each reads only one file.
const SYNTAX: Format = Format {
    name: "ruby-syntax",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"Syntax OK$", r"\S+\.(p[lm]|t) syntax OK$"],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(&[r"\S+ had compilation errors\.$"], Sign::FAILED),
        Rule::fixed(
            &[r"(\S*ruby: )?\S+:\d+: syntax error(,|s? found)"],
            Sign::FAILED,
        ),
    ],
};

/// An exception that ended the process. One in a thread lets the run go on to its summary.
const RUBY: Format = Format {
    name: "ruby",
    kind: Kind::Test,
    streams: Streams::Stderr,
    rules: &[Rule::judged(
        &[r"\S+\.rb>?:\d+:in [`'].+': .+ \([A-Z][\w:]*(Error|Exception)\)$"],
        |place| {
            let goes_on = place.below.iter().any(|line| line.contains(", 0 failures"));
            (!goes_on).then_some(Sign::Fails)
        },
    )],
};

const RAKE: Format = Format {
    name: "rake",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[
            r"(rake|(bin/)?rails) aborted!$",
            r"\(See full trace by running task with --trace\)$",
        ],
        Sign::Fails,
    )],
};

const RUBOCOP: Format = Format {
    name: "rubocop",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(INSPECTED, inspected),
        Rule::judged(INSPECTED, |place| {
            Some(Sign::Changes(corrected(place.line) > 0))
        }),
        Rule::judged(&[r"\S+:\d+:\d+: [RCWEF]: (\[\w+\] )?[A-Z]\w+/"], |place| {
            (!place.line.contains(": [Corrected] ")).then_some(Sign::Fails)
        }),
    ],
};
const INSPECTED: &[&str] = &[r"\d+ files? inspected, (no|\d+) offenses? detected"];

const RSPEC: Format = Format {
    name: "rspec",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[concat!(
                r"\d+ examples?, \d+ failures?(, \d+ pendings?)?",
                r"(, \d+ errors? occurred outside of examples)?$"
            )],
            counts,
        ),
        Rule::fixed(&[r"rspec '?\./\S+[:\]]\S* # "], Sign::Overturns),
        Rule::judged(&[r"  1\) \S"], |place| {
            (place.previous()? == "Failures:").then_some(Sign::Fails)
        }),
        Rule::fixed(
            &[
                r"RSpec is shutting down and will print the summary report",
                r"An error occurred while loading \S+\.$",
            ],
            Sign::Fails,
        ),
    ],
};

/// Minitest, and Test::Unit with its pendings and omissions.
const MINITEST: Format = Format {
    name: "minitest",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[
                r"\d+ (runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips$",
                r"\d+ tests, \d+ assertions, \d+ failures, \d+ errors, \d+ pendings, ",
            ],
            counts,
        ),
        Rule::fixed(&[r"# Running:$"], Sign::Begins),
        Rule::fixed(
            &[
                r"[.SFE]*Interrupted\. Exiting\.\.\.$",
                r" *\d+\) (Failure|Error):$",
            ],
            Sign::Fails,
        ),
        // Rails does not number them.
        Rule::judged(&[r"[\w:]+#test_.*:$"], |place| {
            matches!(place.previous()?, "Failure:" | "Error:").then_some(Sign::Fails)
        }),
    ],
};

fn counts(place: &Place) -> Option<Sign> {
    let count = |labels| count_before(place.line, labels);
    let sign = counted_of(
        Sign::run,
        count(&["example", "examples", "runs", "tests"]),
        count(&["failure", "failures", "error", "errors"]),
        count(&["pending", "pendings", "skips", "omissions"]),
    );
    let says = |start| place.above.iter().any(|line| line.starts_with(start));
    let is_filtered =
        says("Run options: include ") && !says("All examples were filtered out; ignoring");
    // One task can run several suites.
    Some(
        sign.filtered_if(is_filtered)
            .unless(if place.line.contains("example") {
                &[
                    "2 examples, 1 failure\nrspec ./spec/a_spec.rb:2 # A works",
                    MISSED_IN_SIMPLECOV,
                ]
            } else {
                &[
                    "  1) Failure:\n2 runs, 2 assertions, 1 failures, 0 errors, 0 skips",
                    MISSED_IN_SIMPLECOV,
                ]
            }),
    )
}

/// The offences that `-a` corrected, from `2 offenses detected, 1 offense corrected`.
fn corrected(summary: &str) -> u64 {
    let part = summary
        .split(", ")
        .find(|part| part.ends_with(" corrected") && !part.contains(" can be "));
    part.map_or(0, |part| count_before(part, &["offense", "offenses"]))
}

/// Offences of the severity `info` are counted, yet do not fail the run.
fn inspected(place: &Place) -> Option<Sign> {
    let mut parts = place.line.split(", ");
    let files = count_before(parts.next()?, &["file", "files"]);
    let left =
        count_before(parts.next()?, &["offense", "offenses"]).saturating_sub(corrected(place.line));
    let notes = place
        .above
        .iter()
        .filter(|line| line.contains(": I: "))
        .count();
    Some(Sign::run(tally(files, left.saturating_sub(notes as u64))).unless(&[]))
}
