//! Ruby, and Perl, which shares its syntax check.

use super::coverage::COVERAGE;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["rspec", "parallel_rspec"]).checks(&[check("rspec", Test)
        .prints(&[RSPEC, COVERAGE])
        .idle("--dry-run --init -v")
        .valued("-f -r -I --seed --order")
        .filters("-e -t --example --tag --only-failures --next-failure")]),
    tool(&["ruby"])
        .checks(&[check("ruby", Check).needs("-c -wc -cw").valued("-I -r")])
        .also_prints(&[MINITEST]),
    tool(&["perl"]).checks(&[check("ruby", Check).needs("-c -wc -cw").valued("-I -r")]),
    tool(&["rubocop", "standardrb"]).checks(&[check("rubocop", Lint)
        .idle("--show-cops --auto-gen-config --init -V -v -L")
        .valued("-c -f")
        .rewrites_with("-a -A -x --autocorrect --autocorrect-all --auto-correct --fix")]),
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
    tool(&["rake"]).tasks(&[tasks("rake", Naming::Each).idle("-n -T -D -P --tasks")]),
    tool(&["rails"]).tasks(&[tasks("rails", Naming::First).reserved("generate g runner new")]),
];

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
        Rule::fixed(
            &[r"RSpec is shutting down and will print the summary report"],
            Sign::Fails,
        ),
    ],
};

const MINITEST: Format = Format {
    name: "minitest",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"\d+ (runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips$"],
            counts,
        ),
        Rule::fixed(&[r"[.SFE]*Interrupted\. Exiting\.\.\.$"], Sign::Fails),
    ],
};

fn counts(place: &Place) -> Option<Sign> {
    let count = |labels| count_before(place.line, labels);
    let total = count(&["example", "examples", "runs", "tests"]);
    let passed = total.saturating_sub(count(&["pending", "pendings", "skips"]));
    Some(Sign::run(tally(
        passed,
        count(&["failure", "failures", "error", "errors"]),
    )))
}
