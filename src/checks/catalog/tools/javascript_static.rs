//! JavaScript type checkers, linters and formatters.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["expo"]).checks(&[check("js-framework", Lint).on(&["lint"]).prints(&[ESLINT])]),
    tool(&["tsc", "tsgo", "vue-tsc"]).checks(&[check("tsc", Typecheck)
        .prints(&[TSC])
        .idle("-w -v --init --showConfig --listFilesOnly --clean --dry --all")
        .valued("--pretty --outDir --module --moduleResolution --lib --jsx")
        .filters("-p")]),
    tool(&["svelte-check"])
        .checks(&[check("svelte-check", Typecheck).valued("--tsconfig --threshold")]),
    tool(&["flow"]).checks(&[check("flow", Typecheck).on(&["check", "status"])]),
    tool(&["tsd"]).checks(&[check("tsd", Typecheck)]),
    tool(&["eslint", "eslint_d"]).checks(&[check("eslint", Lint)
        .prints(&[ESLINT])
        .idle("--init --print-config --env-info --inspect-config -v")
        .valued("-c -f -o")]),
    tool(&["oxlint"]).checks(&[check("oxlint", Lint)
        .idle("--rules --init --print-config -V")
        .valued("-c -D -A -W -f")]),
    tool(&["biome"]).checks(&[
        check("biome", Lint)
            .on(&["check", "lint", "ci"])
            .prints(&[BIOME])
            .rewrites_with("--write --fix --apply --apply-unsafe"),
        check("biome", Lint)
            .on(&["format"])
            .prints(&[BIOME])
            .only_rewrites_with("--write --fix"),
    ]),
    tool(&["prettier"]).checks(&[check("prettier", Lint)
        .needs("--check -c -l --list-different")
        .prints(&[PRETTIER])
        .only_rewrites_with("--write -w")]),
    tool(&["oxfmt"]).checks(&[check("oxfmt", Lint).formats_unless("--check --list-different")]),
    tool(&["dprint"]).checks(&[check("dprint", Lint).on(&["check"])]),
    tool(&["stylelint"]).checks(&[check("stylelint", Lint).idle("--print-config")]),
    tool(&[
        "standard",
        "ts-standard",
        "xo",
        "jshint",
        "tslint",
        "htmlhint",
        "knip",
        "lint-staged",
        "publint",
        "depcruise",
        "commitlint",
        "solhint",
    ])
    .checks(&[check("js-lint", Lint)]),
];

/// Never a pass: tsc succeeds in silence.
pub(super) const TSC: Format = Format {
    name: "tsc",
    kind: Kind::Typecheck,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(
            &[r"(\S.*(\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: "],
            Sign::Fails,
        ),
        Rule::fixed(
            &[r"Found \d+ errors? in (\d+ files\.|the same file, starting at: .+|\S+:\d+)$"],
            Sign::FAILED,
        ),
    ],
};

/// A pass only when there are warnings: a clean run is silent.
pub(super) const ESLINT: Format = Format {
    name: "eslint",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[
                r"✖ \d+ problems? \([1-9]\d* errors?, \d+ warnings?\)$",
                r"Oops! Something went wrong! :\($",
            ],
            Sign::FAILED,
        ),
        Rule::judged(
            &[r"✖ \d+ problems? \(0 errors, \d+ warnings?\)$"],
            eslint_warnings,
        ),
        Rule::fixed(
            &[r"ESLint found too many warnings \(maximum: \d+\)"],
            Sign::Overturns,
        ),
    ],
};

const BIOME: Format = Format {
    name: "biome",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"Checked \d+ files? in [\d.]+(µs|ms|s)\. "], biome),
        Rule::fixed(
            &[r"  (×|✖) Some (errors|warnings) were emitted while "],
            Sign::Overturns,
        ),
    ],
};

const PRETTIER: Format = Format {
    name: "prettier",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"All matched files use Prettier code style!$"], prettier),
        Rule::fixed(
            &[
                r"\[warn\] Code style issues found in ",
                r"Error occurred when checking code style in ",
            ],
            Sign::FAILED,
        ),
        Rule::fixed(
            &[
                r"\[error\] No files matching the pattern",
                r"\[error\] No supported files",
                r"\[error\] No parser could be inferred",
            ],
            Sign::Fails,
        ),
    ],
};

/// A file that ESLint was told to ignore gives a warning too, though nothing was checked.
fn eslint_warnings(place: &Place) -> Option<Sign> {
    let is_finding = |line: &&str| line.contains("  warning  ") && !line.contains("File ignored");
    place.above.iter().any(is_finding).then_some(Sign::PASSED)
}

fn biome(place: &Place) -> Option<Sign> {
    let errors = |line: &str| {
        line.starts_with("Found ") && (line.ends_with(" error.") || line.ends_with(" errors."))
    };
    let failed = place.next().is_some_and(errors);
    Some(Sign::run(tally(
        count_after(place.line, &["Checked"]),
        failed.into(),
    )))
}

/// Prettier says this even when a pattern matched no file, just below its complaint.
fn prettier(place: &Place) -> Option<Sign> {
    let seen = place.previous() == Some("Checking formatting...");
    Some(Sign::run_if_seen(Outcome::Passed, seen))
}
