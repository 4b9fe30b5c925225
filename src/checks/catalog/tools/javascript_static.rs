//! JavaScript type checkers, linters and formatters.

use super::prelude::*;
use super::text::is_yamllint_finding;

pub const TOOLS: &[Tool] = &[
    tool(&["tsc", "tsgo", "vue-tsc"]).checks(&[
        // In a build, `-v` is verbose and `-d` a dry run.
        TYPESCRIPT
            .needs("-b --build")
            .idle("-w -d --dry --clean --noCheck")
            .widens("-b --build"),
        TYPESCRIPT.idle("-w -v --init --showConfig --listFilesOnly --all --noCheck"),
    ]),
    tool(&["svelte-check"]).checks(&[check("svelte-check", Typecheck)
        .prints(&[SVELTE_CHECK])
        .valued("--tsconfig --threshold --workspace --compiler-warnings --diagnostic-sources")
        .filters("--diagnostic-sources")
        .other_suite("--tsconfig")]),
    tool(&["flow"]).checks(&[check("flow", Typecheck).on(&["check", "status"])]),
    tool(&["tsd"]).checks(&[check("tsd", Typecheck).silent()]),
    tool(&["eslint", "eslint_d"]).checks(&[
        ESLINT_RUN.needs("--pass-on-no-patterns").needs_operand(),
        ESLINT_RUN,
    ]),
    tool(&["oxlint"]).checks(&[check("oxlint", Lint)
        .prints(&[OXLINT])
        .idle("--rules --init --print-config --lsp -V")
        .valued("-c -D -A -W -f --deny --allow --warn --tsconfig --ignore-pattern --threads")
        .filters("-A --allow --ignore-pattern")
        .other_suite("-c")
        .widens("-D --deny --type-aware --type-check")
        .rewrites_with("--fix --fix-suggestions --fix-dangerously")]),
    tool(&["biome"]).checks(&[
        check("biome", Lint)
            .on(&["check", "lint", "ci"])
            .prints(&[BIOME])
            .valued(BIOME_VALUED)
            .other_suite("--config-path")
            .rewrites_with("--write --fix --apply --apply-unsafe --suppress")
            .lenient_with("--suppress"),
        check("biome", Lint)
            .on(&["format"])
            .prints(&[BIOME])
            .valued(BIOME_VALUED)
            .only_rewrites_with("--write --fix"),
    ]),
    tool(&["prettier"]).checks(&[check("prettier", Lint)
        .needs("--check -c -l --list-different")
        .prints(&[PRETTIER])
        .only_rewrites_with("--write -w")
        .valued("--plugin --tab-width --print-width")
        .silent_unless("--check -c --log-level --loglevel")]),
    tool(&["oxfmt"]).checks(&[check("oxfmt", Lint)
        .prints(&[OXFMT])
        .formats_unless("--check --list-different")]),
    tool(&["dprint"]).checks(&[check("dprint", Lint).on(&["check"]).silent()]),
    tool(&["stylelint"]).checks(&[check("stylelint", Lint)
        .prints(&[ESLINT])
        .idle("--print-config --suppress -v")
        .valued("-c -f -o -i --formatter --output-file --custom-syntax --ignore-pattern")
        .other_suite("-c")
        .silent_unless("-o --output-file --custom-formatter --allow-empty-input --aei")]),
    tool(&["standard", "ts-standard", "xo", "jshint", "tslint", "knip"]).checks(&[check(
        "js-lint", Lint,
    )
    .lenient_with("--no-exit-code")
    .silent()]),
    tool(&[
        "htmlhint",
        "lint-staged",
        "publint",
        "depcruise",
        "commitlint",
        "solhint",
    ])
    .checks(&[check("js-lint", Lint)]),
];

const TYPESCRIPT: Runner = check("tsc", Typecheck)
    .prints(&[TSC])
    .valued("-p -t -m --pretty --outDir --rootDir --module --moduleResolution --lib --jsx --types")
    .filters("-p")
    .other_suite("-p --project")
    .silent();
const ESLINT_RUN: Runner = check("eslint", Lint)
    .prints(&[ESLINT])
    .idle(
        "--init --print-config --env-info --inspect-config --mcp -v --suppress-all --suppress-rule",
    )
    .valued("-c -f -o --output-file --rule --plugin --ignore-pattern --cache-location --fix-type")
    .filters("--ignore-pattern")
    .other_suite("-c --no-config-lookup --no-eslintrc")
    .widens("--rule --no-ignore")
    .lenient_with("--fix-dry-run")
    .silent_unless("-o --output-file --fix-dry-run --no-error-on-unmatched-pattern");
const BIOME_VALUED: &str = "--config-path --max-diagnostics --diagnostic-level --only --skip";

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

/// A pass only when there are warnings: a clean run is silent. Stylelint and `next lint` print
/// much the same.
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
            &[r"(✖|⚠) \d+ problems? \(0 errors, \d+ warnings?\)$"],
            eslint_warnings,
        ),
        Rule::fixed(
            &[
                r"ESLint found too many warnings \(maximum: \d+\)",
                r"Max warnings exceeded: \d+ found",
            ],
            Sign::Overturns,
        ),
        Rule::judged(
            &[r"  +\d+:\d+ +(error|✖)  ", r"\d+:\d+  Error: "],
            |place| (!is_yamllint_finding(place.line)).then_some(Sign::Fails),
        ),
        Rule::fixed(&[r"✔ No ESLint warnings or errors$"], Sign::PASSED),
    ],
};

const OXLINT: Format = Format {
    name: "oxlint",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"Found \d+ warnings? and \d+ errors?\.$"], oxlint),
        Rule::fixed(
            &[r"(  (x|×)|\S+:\d+:\d+: error) [\w-]+\([\w/-]+\): "],
            Sign::Fails,
        ),
        Rule::fixed(
            &[r"Exceeded maximum number of warnings\. Found \d+"],
            Sign::Overturns,
        ),
        Rule::fixed(&[r"No files found to lint\. "], Sign::NO_TESTS),
    ],
};

const OXFMT: Format = Format {
    name: "oxfmt",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"All matched files use the correct format\.$"],
            Sign::PASSED,
        ),
        Rule::fixed(
            &[r"Format issues found in above \d+ files\. "],
            Sign::FAILED,
        ),
    ],
};

const SVELTE_CHECK: Format = Format {
    name: "svelte-check",
    kind: Kind::Typecheck,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[
                r"svelte-check found \d+ errors?(,| and) \d+ warnings?",
                r"\d+ COMPLETED [1-9]\d* FILES \d+ ERRORS \d+ WARNINGS",
            ],
            errors_and_warnings,
        ),
        Rule::fixed(
            &[r"Error: .+ \((ts|svelte)\)$", r#"\d+ ERROR ".+" \d+:\d+ ""#],
            Sign::Fails,
        ),
    ],
};

const BIOME: Format = Format {
    name: "biome",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"Checked \d+ files? in [\d.]+(µs|ms|s)\. "], biome),
        // In a JetBrains terminal the path follows ` at `.
        Rule::judged(
            &[r"( at )?\S+ (lint/\S+|assist/\S+|format|parse|organizeImports) .*━━━"],
            biome_finding,
        ),
        Rule::judged(
            &[r"(Checked|Formatted) \d+ files? in \S+ (No fixes applied|Fixed \d+ files?)\.$"],
            |place| Some(Sign::Changes(place.line.contains(" Fixed "))),
        ),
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
        // `--write` gives a line for each file.
        Rule::judged(
            &[r"(\S+|[\w.][^:]*\.\w+) \d+ms( \(unchanged\))?( \(cached\))?$"],
            |place| Some(Sign::Changes(place.line.ends_with("ms"))),
        ),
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
    let mut warnings = place
        .above
        .iter()
        .filter(|line| line.contains("  warning  ") || line.contains("  ⚠  "))
        .peekable();
    let are_all_ignored =
        warnings.peek().is_some() && warnings.all(|line| line.contains("File ignored"));
    (!are_all_ignored).then_some(Sign::PASSED)
}

/// For a tool whose warnings may or may not fail a run, by a setting.
pub(super) fn errors_and_warnings(place: &Place) -> Option<Sign> {
    if count_before(place.line, &["error", "errors", "ERRORS"]) > 0 {
        return Some(Sign::FAILED);
    }
    let warnings = count_before(place.line, &["warning", "warnings", "WARNINGS"]);
    (warnings == 0).then_some(Sign::PASSED.unless(&[]))
}

fn oxlint(place: &Place) -> Option<Sign> {
    if place
        .find_below(|line| line.contains(" on 0 files "))
        .is_some()
    {
        return Some(Sign::NO_TESTS);
    }
    errors_and_warnings(place)
}

/// The mark on the next line gives the severity.
fn biome_finding(place: &Place) -> Option<Sign> {
    let is_error = place.next()?.trim_start().starts_with(['×', '✖']);
    is_error.then_some(Sign::Fails)
}

fn biome(place: &Place) -> Option<Sign> {
    let errors = |line: &str| {
        line.starts_with("Found ") && (line.ends_with(" error.") || line.ends_with(" errors."))
    };
    let failed = place.find_below(errors).is_some();
    Some(Sign::run(tally(
        count_after(place.line, &["Checked"]),
        failed.into(),
    )))
}

/// Prettier says this even when a pattern matched no file, just below its complaint.
fn prettier(place: &Place) -> Option<Sign> {
    let seen = place
        .find_above(|line| line == "Checking formatting...")
        .is_some();
    Some(Sign::run_if_seen(Outcome::Passed, seen))
}
