//! Python type checkers, linters and formatters.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["mypy"]).checks(&[check("mypy", Typecheck)
        .prints(&[MYPY])
        .idle("-V")
        .valued("--config-file --python-version --follow-imports")
        .filters("-p -m")]),
    tool(&["dmypy"]).checks(&[check("mypy", Typecheck)
        .on(&["run", "check"])
        .prints(&[MYPY])]),
    tool(&["pyright", "basedpyright"]).checks(&[check("pyright", Typecheck)
        .prints(&[PYRIGHT])
        .idle("-w --createstub")
        .valued("--pythonpath --pythonversion --level")
        .filters("-p")]),
    tool(&["ty", "pyrefly", "pyre", "zuban"]).checks(&[check("ty", Typecheck)
        .on(&["check"])
        .lenient_with("--exit-zero")]),
    tool(&["pytype"]).checks(&[check("pytype", Typecheck)]),
    tool(&["ruff"]).checks(&[
        check("ruff-format", Lint)
            .on(&["format"])
            .formats_unless("--check --diff")
            .prints(&[RUFF_FORMAT]),
        check("ruff", Lint)
            .prints(&[RUFF])
            .modes("check")
            .idle(
                "rule config linter clean server version help analyze --show-files \
                --show-settings -w -V",
            )
            .filters("--select")
            .rewrites_with("--fix --fix-only --add-noqa")
            .lenient_with("--exit-zero -e --fix-only --add-noqa"),
    ]),
    tool(&["flake8"]).checks(&[check("flake8", Lint)
        .valued("--max-line-length")
        .filters("--select")
        .lenient_with("--exit-zero")]),
    tool(&["pylint"]).checks(&[check("pylint", Lint)
        .idle("--list-msgs --generate-rcfile --generate-toml-config")
        .valued("--rcfile -j")
        .filters("--disable -d -E --errors-only")
        .lenient_with("--exit-zero")]),
    tool(&[
        "pyflakes",
        "pycodestyle",
        "pydocstyle",
        "bandit",
        "vulture",
        "lint-imports",
        "deptry",
        "djlint",
    ])
    .checks(&[check("python-lint", Lint).lenient_with("--exit-zero")]),
    tool(&["black"]).checks(&[check("black", Lint)
        .formats_unless("--check --diff")
        .valued("-l")
        .lenient_unless("--check")]),
    tool(&["isort"]).checks(&[check("isort", Lint)
        .formats_unless("--check --check-only -c --diff")
        .lenient_unless("--check --check-only -c")]),
    tool(&["yapf", "autopep8", "autoflake"]).checks(&[check("python-format", Lint)
        .needs("--diff -d --check")
        .only_rewrites_with("-i --in-place")
        .lenient_unless("--check --exit-code")]),
    tool(&["py_compile", "compileall"]).checks(&[check("py-compile", Check)]),
];

const MYPY: Format = Format {
    name: "mypy",
    kind: Kind::Typecheck,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(
            &[r"Success: no issues found in [1-9]\d* source files?$"],
            Sign::PASSED,
        ),
        Rule::fixed(
            &[r"Found \d+ errors? in \d+ files? \((checked \d+ source|errors prevented)"],
            Sign::FAILED,
        ),
        Rule::fixed(&[r"\S+\.pyi?(:\d+)+: error: .*  \[[a-z-]+\]$"], Sign::Fails),
        Rule::fixed(
            &[r"There are no \.py\[i\] files in directory "],
            Sign::NO_TESTS,
        ),
    ],
};

const PYRIGHT: Format = Format {
    name: "pyright",
    kind: Kind::Typecheck,
    streams: Streams::Both,
    rules: &[Rule::judged(
        &[r"\d+ errors?, \d+ warnings?, \d+ (informations?|notes?)$"],
        pyright,
    )],
};

/// `ruff check`.
const RUFF: Format = Format {
    name: "ruff",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[
                r"All checks passed!$",
                r"Found \d+ errors? \(\d+ fixed, 0 remaining\)\.$",
            ],
            Sign::PASSED,
        ),
        Rule::fixed(
            &[
                r"Found \d+ errors? \(\d+ fixed, [1-9]\d* remaining\)\.$",
                r"ruff failed$",
            ],
            Sign::FAILED,
        ),
        Rule::judged(&[r"Found \d+ errors?\.$"], ruff_errors),
        Rule::fixed(
            &[
                r"\[\*\] \d+ fixable with (the )?`--fix`",
                r"No fixes available \(\d+ hidden fix",
            ],
            Sign::Overturns,
        ),
        Rule::fixed(
            &[r"warning: No Python files found under the given path"],
            Sign::Empty,
        ),
    ],
};

/// `ruff format --check`.
const RUFF_FORMAT: Format = Format {
    name: "ruff-format",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"\d+ files? would be reformatted(, \d+ files? already formatted)?$"],
            Sign::FAILED,
        ),
        Rule::fixed(
            &[r"error: Failed to (parse|format|read) \S+\.(pyi?|ipynb):"],
            Sign::Fails,
        ),
        Rule::judged(&[r"\d+ files? already formatted$"], ruff_formatted),
    ],
};

fn pyright(place: &Place) -> Option<Sign> {
    if count_before(place.line, &["error", "errors"]) > 0 {
        return Some(Sign::FAILED);
    }
    // Warnings fail a run under `--warnings`, and in basedpyright.
    (count_before(place.line, &["warning", "warnings"]) == 0).then_some(Sign::PASSED)
}

/// A file that does not parse gets a diagnostic, and is left out of the counts.
fn ruff_formatted(place: &Place) -> Option<Sign> {
    if place
        .above
        .iter()
        .any(|line| line.starts_with("invalid-syntax: "))
    {
        return Some(Sign::FAILED);
    }
    Some(Sign::fragment(Outcome::Passed))
}

/// Biome and `tsc --build --pretty` close with the same words, and their own rules report them.
fn ruff_errors(place: &Place) -> Option<Sign> {
    let biome = place
        .previous()
        .is_some_and(|line| line.starts_with("Checked "));
    let tsc = place.above.iter().any(|line| line.contains(" - error TS"));
    (!biome && !tsc && count_after(place.line, &["Found"]) > 0).then_some(Sign::FAILED)
}
