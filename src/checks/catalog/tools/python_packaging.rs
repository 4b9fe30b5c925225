//! Python environments and builds.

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
        .checks(&[check("python-build", Build).on(&["build"])])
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
    tool(&["flit", "maturin", "mkdocs"]).checks(&[check("python-build", Build).on(&["build"])]),
    tool(&["setup.py"]).checks(&[check("python-build", Build).on(&[
        "build",
        "build_ext",
        "sdist",
        "bdist_wheel",
    ])]),
    tool(&["pyinstaller", "cythonize", "pyproject-build"]).checks(&[check("python-build", Build)]),
    tool(&["sphinx-build", "sphinx"]).checks(&[check("sphinx", Build)]),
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
