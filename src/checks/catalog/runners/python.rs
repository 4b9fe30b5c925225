//! Python.

use crate::checks::Category::*;
use crate::checks::catalog::Prints;
use crate::checks::catalog::runner::{Runner, entry};
use crate::checks::output::Tool::*;

#[rustfmt::skip]
pub const RUNNERS: &[Runner] = &[
    entry("pytest", Test, "pytest|py.test").prints(&[Pytest, Coverage]).idle("--collect-only --collectonly --co --fixtures --fixtures-per-test --markers --setup-plan --setup-only --cache-show -V -f").valued("-n -p -c -o -W -r --dist --durations --rootdir --cov --cov-report --junitxml --junit-xml --basetemp --log-cli-level").filters("-k -m --lf --last-failed --deselect --sw --stepwise --ignore-glob").lenient_with("--suppress-tests-failed-exit-code"),
    entry("unittest", Test, "unittest|nose2|nosetests|nose").prints(&[Unittest]).modes("discover").filters("-k -p -s"),
    entry("django-test", Test, "manage.py|django-admin|django test").prints(&[Unittest, Pytest]).valued("--settings --parallel -v").filters("-k --tag --exclude-tag"),
    entry("django-check", Check, "manage.py|django-admin|django check"),
    entry("django-check", Check, "manage.py|django-admin|django makemigrations|migrate").needs("--check"),
    entry("python-test", Test, "doctest|behave|robot|trial|stestr").idle("--dry-run --dryrun"),
    entry("hatch", Test, "hatch|rye test").delegates(Prints::KeepsGoing),
    entry("mypy", Typecheck, "mypy").prints(&[Mypy]).idle("-V").valued("--config-file --python-version --follow-imports").filters("-p -m"),
    entry("mypy", Typecheck, "dmypy run|check").prints(&[Mypy]),
    entry("pyright", Typecheck, "pyright|basedpyright").prints(&[Pyright]).idle("-w --createstub").valued("--pythonpath --pythonversion --level").filters("-p"),
    entry("ty", Typecheck, "ty|pyrefly|pyre|zuban check").lenient_with("--exit-zero"),
    entry("pytype", Typecheck, "pytype"),
    entry("ruff-format", Lint, "ruff format").formats_unless("--check --diff").prints(&[RuffFormat]),
    entry("ruff", Lint, "ruff").prints(&[Ruff]).modes("check").idle("rule config linter clean server version help analyze --show-files --show-settings -w -V").filters("--select").rewrites_with("--fix --fix-only --add-noqa").lenient_with("--exit-zero -e --fix-only --add-noqa"),
    entry("flake8", Lint, "flake8").valued("--max-line-length").filters("--select").lenient_with("--exit-zero"),
    entry("pylint", Lint, "pylint").idle("--list-msgs --generate-rcfile --generate-toml-config").valued("--rcfile -j").filters("--disable -d -E --errors-only").lenient_with("--exit-zero"),
    entry("python-lint", Lint, "pyflakes|pycodestyle|pydocstyle|bandit|vulture|lint-imports|deptry|djlint").lenient_with("--exit-zero"),
    entry("black", Lint, "black").formats_unless("--check --diff").valued("-l").lenient_unless("--check"),
    entry("isort", Lint, "isort").formats_unless("--check --check-only -c --diff").lenient_unless("--check --check-only -c"),
    entry("python-format", Lint, "yapf|autopep8|autoflake").needs("--diff -d --check").only_rewrites_with("-i --in-place").lenient_unless("--check --exit-code"),
    entry("pre-commit", Lint, "pre-commit|prek run").filters("--files --from-ref"),
    entry("py-compile", Check, "py_compile|compileall"),
    entry("python-build", Build, "uv|poetry|hatch|pdm|flit|rye|maturin|mkdocs build"),
    entry("python-build", Build, "setup.py build|build_ext|sdist|bdist_wheel"),
    entry("python-build", Build, "pyinstaller|cythonize|pyproject-build"),
    entry("sphinx", Build, "sphinx-build|sphinx"),
];
