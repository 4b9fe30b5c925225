//! Python environments, packages and documentation.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["hatch", "rye"])
        .checks(&[
            check("hatch", Test)
                .on(&["test"])
                .delegates(Prints::KeepsGoing),
            check("python-build", Build).on(&["build"]),
        ])
        .wraps(&[RUN_IN_ENVIRONMENT])
        .tasks(&[tasks("task-runner", Naming::First)
            .on(&["run"])
            .valued("-e")]),
    tool(&["uv"])
        .checks(&[check("python-build", Build)
            .on(&["build"])
            .prints(&[PACKAGE])
            .valued("-o --out-dir")])
        .wraps(&[
            wrapper(Launches).on(&["tool run"]).valued(UV_VALUED),
            wrapper(Launches).on(&["run"]).valued(UV_VALUED),
        ]),
    tool(&["poetry", "pdm"])
        .checks(&[check("python-build", Build).on(&["build"])])
        .wraps(&[RUN_IN_ENVIRONMENT])
        .tasks(&[tasks("task-runner", Naming::First)
            .on(&["run"])
            .valued("-e")]),
    tool(&["mkdocs"]).checks(&[check("python-build", Build)
        .on(&["build"])
        .prints(&[MKDOCS])
        .valued("-f -d --config-file --site-dir")
        .widens("-s --strict")]),
    tool(&["flit", "maturin"]).checks(&[check("python-build", Build).on(&["build"])]),
    tool(&["setup.py"]).checks(&[check("python-build", Build).on(&[
        "build",
        "build_ext",
        "sdist",
        "bdist_wheel",
    ])]),
    tool(&["pyinstaller", "cythonize", "pyproject-build"]).checks(&[check("python-build", Build)]),
    tool(&["sphinx-build", "sphinx"]).checks(&[check("sphinx", Build)
        .prints(&[SPHINX])
        .valued("-b -M -c -d -D -j -t -w --builder")
        .widens("-W --fail-on-warning -n --nitpicky")]),
    tool(&["pipx"]).wraps(&[wrapper(Launches).on(&["run"]).valued(UV_VALUED)]),
    tool(&["uvx"]).wraps(&[wrapper(Launches).valued(UV_VALUED)]),
    tool(&["pipenv", "pixi", "devbox"])
        .wraps(&[RUN_IN_ENVIRONMENT])
        .tasks(&[tasks("task-runner", Naming::First)
            .on(&["run"])
            .valued("-e")]),
    tool(&["conda", "mamba", "micromamba"]).wraps(&[wrapper(Launches)
        .on(&["run"])
        .valued("-n -p --name")
        .directory("--cwd")]),
];

const UV_VALUED: &str = "--with --with-editable --with-requirements --extra --group \
    --only-group --no-group --from --index --spec -p -w";
const RUN_IN_ENVIRONMENT: Wrapper = wrapper(Launches)
    .on(&["run"])
    .valued("-C -e -p --environment")
    .directory("-C --directory")
    .known_only();

/// `uv build` gives a line for each file, and `python -m build` one for all.
const PACKAGE: Format = Format {
    name: "python-build",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"Successfully built .+\.(whl|tar\.gz)$"],
            Sign::part(Outcome::Passed),
        ),
        Rule::fixed(
            &[
                r"(error:|  ×) Failed to build `",
                r"ERROR Backend (subprocess exited|'.+' is not available)",
            ],
            Sign::Fails,
        ),
    ],
};

const SPHINX: Format = Format {
    name: "sphinx",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"build succeeded(, \d+ warnings?)?\.$"],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(&[r"build finished with problems"], Sign::FAILED),
        Rule::fixed(
            &[
                r"Warning, treated as error:$",
                r"The full traceback has been saved in",
            ],
            Sign::Fails,
        ),
    ],
};

const MKDOCS: Format = Format {
    name: "mkdocs",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"INFO +- +Documentation built in [\d.]+ seconds$"],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(
            &[r"Aborted with (\d+ warnings in strict mode|a configuration error|a BuildError)!$"],
            Sign::FAILED,
        ),
    ],
};
