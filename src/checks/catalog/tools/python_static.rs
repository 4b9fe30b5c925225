//! Python type checkers, linters and formatters.

use super::javascript_static::errors_and_warnings;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["mypy"]).checks(&[check("mypy", Typecheck)
        .prints(&[MYPY])
        .idle("-V")
        .valued("-p -m --config-file --python-version --follow-imports --disable-error-code")
        .filters("-p -m --disable-error-code")
        .other_suite("--config-file")
        .widens("--strict")]),
    tool(&["dmypy"]).checks(&[check("mypy", Typecheck)
        .on(&["run", "check"])
        .prints(&[MYPY])]),
    tool(&["pyright", "basedpyright"]).checks(&[check("pyright", Typecheck)
        .prints(&[PYRIGHT])
        .idle("-w --createstub --writebaseline")
        .valued("--pythonpath --pythonversion --level -p")
        .filters("-p")
        .other_suite("-p --project")]),
    // ty's pass is Ruff's, word for word.
    tool(&["ty"]).checks(&[TYPE_CHECKER.prints(&[RUFF, TY])]),
    tool(&["pyrefly"]).checks(&[TYPE_CHECKER.prints(&[PYREFLY])]),
    tool(&["zuban"]).checks(&[TYPE_CHECKER.prints(&[MYPY])]),
    tool(&["pyre"]).checks(&[TYPE_CHECKER]),
    tool(&["pytype"]).checks(&[check("pytype", Typecheck)]),
    tool(&["ruff"]).clusters("o").checks(&[
        check("ruff-format", Lint)
            .on(&["format"])
            .formats_unless("--check --diff")
            .valued("--target-version --range")
            .prints(&[RUFF_FORMAT]),
        check("ruff", Lint)
            .prints(&[RUFF, FLAKE8])
            .modes("check")
            .idle(
                "rule config linter clean server version help analyze --show-files \
                --show-settings -w -V",
            )
            .valued("-o --output-file --select --extend-select --extend-exclude --target-version")
            .filters("--select --extend-exclude")
            .widens("--extend-select --preview")
            .other_suite("--isolated")
            .rewrites_with("--fix --fix-only --add-noqa --add-ignore")
            .lenient_with("--exit-zero -e --fix-only --diff --add-noqa --add-ignore")
            .silent_unless(
                "-s --silent -o --output-file --fix-only --diff --add-noqa --add-ignore",
            ),
    ]),
    tool(&["flake8"]).checks(&[check("flake8", Lint)
        .prints(&[FLAKE8])
        .idle("--bug-report")
        .valued("--max-line-length --max-complexity --select --extend-ignore --output-file -j")
        .filters("--select --extend-ignore --extend-exclude")
        .lenient_with("--exit-zero")
        .silent_unless("-q -qq --quiet --output-file")]),
    tool(&["pylint"]).checks(&[check("pylint", Lint)
        .prints(&[PYLINT])
        .idle("--list-msgs --list-msgs-enabled --help-msg --generate-rcfile --generate-toml-config")
        .valued("--rcfile -j -d -e -f --disable --enable --fail-under")
        .other_suite("--rcfile")
        .filters("--disable -d -E --errors-only")
        .lenient_with("--exit-zero --fail-under")]),
    tool(&["pycodestyle"]).checks(&[PYTHON_LINT
        .prints(&[FLAKE8])
        .silent_unless("-q -qq --quiet")]),
    tool(&["pyflakes", "pydocstyle", "vulture"]).checks(&[PYTHON_LINT.silent()]),
    tool(&["bandit", "lint-imports", "deptry", "djlint"]).checks(&[PYTHON_LINT]),
    tool(&["black"]).checks(&[check("black", Lint)
        .formats_unless("--check --diff")
        .prints(&[BLACK])
        .valued("-l -t --target-version")
        .lenient_unless("--check")]),
    tool(&["isort"]).checks(&[check("isort", Lint)
        .formats_unless("--check --check-only -c --diff")
        .prints(&[ISORT])
        .idle("--show-config --show-files")
        .lenient_unless("--check --check-only -c")
        .silent()]),
    tool(&["yapf", "autopep8", "autoflake"]).checks(&[check("python-format", Lint)
        .needs("--diff -d --check")
        .only_rewrites_with("-i --in-place")
        .lenient_unless("--check --exit-code")]),
    tool(&["py_compile"]).checks(&[check("py-compile", Check).silent_unless("-q --quiet")]),
    tool(&["compileall"]).checks(&[check("py-compile", Check)]),
];

const TYPE_CHECKER: Runner = check("ty", Typecheck)
    .on(&["check"])
    .idle("-W --add-ignore --update-baseline --suppress-errors")
    .valued("--python-version --config-file --error --warn")
    .other_suite("--config-file")
    .lenient_with("--exit-zero");
const PYTHON_LINT: Runner = check("python-lint", Lint).lenient_with("--exit-zero");

const MYPY: Format = Format {
    name: "mypy",
    kind: Kind::Typecheck,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(
            &[r"Success: no issues found in [1-9]\d* source files?$"],
            Sign::PASSED.unless(&[]),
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
    rules: &[
        Rule::judged(
            &[r"\d+ errors?, \d+ warnings?, \d+ (informations?|notes?)$"],
            errors_and_warnings,
        ),
        Rule::fixed(&[r"  \S.*\.pyi?:\d+:\d+ - error: "], Sign::Fails),
    ],
};

const TY: Format = Format {
    name: "ty",
    kind: Kind::Typecheck,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"Found [1-9]\d* diagnostics?$"], ty_diagnostics),
        Rule::judged(&[r"error\[[a-z-]+\]: "], |place| {
            points_at_python(place).then_some(Sign::Fails)
        }),
        Rule::fixed(&[r"\S+\.pyi?:\d+:\d+: error\[[a-z-]+\] "], Sign::Fails),
    ],
};

const PYREFLY: Format = Format {
    name: "pyrefly",
    kind: Kind::Typecheck,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(&[r" INFO 0 errors( \(.+\))?$"], Sign::PASSED),
        Rule::fixed(&[r" INFO [1-9][\d,]* errors?( \(.+\))?$"], Sign::FAILED),
    ],
};

/// Also pycodestyle, and Ruff's concise form.
const FLAKE8: Format = Format {
    name: "flake8",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::fixed(
        &[r"\S+\.pyi?:\d+:\d+: [A-Z]+\d{3,4} "],
        Sign::Fails,
    )],
};

/// The score is rounded, and with `fail-under` a run passes in spite of its messages.
const PYLINT: Format = Format {
    name: "pylint",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[r"Your code has been rated at 10\.00/10( \(.+\))?$"],
            |place| {
                let seen = place.sees_past(|line| line.starts_with("---"));
                Some(Sign::run_if_seen(Outcome::Passed, seen))
            },
        ),
        Rule::fixed(
            &[r"Your code has been rated at .+ below fail-under threshold"],
            Sign::FAILED,
        ),
        Rule::fixed(&[r"\S+:\d+:\d+: [EF]\d{4}: "], Sign::Fails),
        Rule::fixed(&[r"\S+:\d+:\d+: [CRW]\d{4}: "], Sign::Doubts),
    ],
};

const BLACK: Format = Format {
    name: "black",
    kind: Kind::Lint,
    streams: Streams::Stderr,
    rules: &[
        Rule::judged(&[r"\d+ files? would be left unchanged\.$"], |place| {
            // A cut may leave only this much of a failure's last line.
            let seen = place.previous().is_some();
            Some(Sign::run_if_seen(Outcome::Passed, seen))
        }),
        Rule::fixed(
            &[
                r"\d+ files? would be reformatted(, \d+ files? would be left unchanged)?\.$",
                r"(\d+ files? [a-z ]+, )*\d+ files? would fail to reformat\.$",
            ],
            Sign::FAILED,
        ),
        Rule::fixed(&[r"would reformat \S+\.(pyi?|ipynb)$"], Sign::Fails),
        Rule::fixed(
            &[r"No Python files are present to be formatted\. "],
            Sign::NO_TESTS,
        ),
        Rule::fixed(
            &[r"\d+ files? reformatted(, \d+ files? [a-z ]+)*\.$"],
            Sign::Changes(true),
        ),
        Rule::fixed(&[r"\d+ files? left unchanged\.$"], Sign::Changes(false)),
    ],
};

const ISORT: Format = Format {
    name: "isort",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(&[r"ERROR: .+ Imports are incorrectly sorted"], Sign::Fails),
        Rule::fixed(&[r"Fixing \S+\.pyi?$"], Sign::Changes(true)),
    ],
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
            &[r"(warning: No Python|WARN No python) files found under the given path"],
            Sign::Empty,
        ),
        Rule::judged(&[r"[A-Z]+\d{3,4} \S"], |place| {
            points_at_python(place).then_some(Sign::Fails)
        }),
        Rule::fixed(&[r"Would fix \d+ errors?"], Sign::FAILED),
        Rule::fixed(
            &[
                r"Found \d+ errors? \([1-9]\d* fixed, ",
                r"Fixed \d+ errors?",
            ],
            Sign::Changes(true),
        ),
        Rule::fixed(&[r"All checks passed!$"], Sign::Changes(false)),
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
        Rule::fixed(
            &[
                r"Would reformat: \S+\.(pyi?|ipynb)$",
                r"unformatted: File would be reformatted$",
            ],
            Sign::Fails,
        ),
        Rule::fixed(
            &[r"\d+ files? reformatted(, \d+ files? left unchanged)?$"],
            Sign::Changes(true),
        ),
        Rule::fixed(&[r"\d+ files? left unchanged$"], Sign::Changes(false)),
    ],
};

/// Whether the next line gives a place in Python source, as under the head of a diagnostic.
fn points_at_python(place: &Place) -> bool {
    place
        .next()
        .is_some_and(|line| line.trim_start().starts_with("--> ") && line.contains(".py"))
}

/// Whether warnings alone fail a run depends on the version.
fn ty_diagnostics(place: &Place) -> Option<Sign> {
    let shows = |severity| place.above.iter().any(|line| line.contains(severity));
    (shows("error[") || !shows("warning[")).then_some(Sign::FAILED)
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
