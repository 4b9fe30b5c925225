//! Containers, servers and their configuration.

use super::other_languages::{FORMAT_CHECK, TOOLCHAIN_TEST};
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&[
        "dune",
        "nimble",
        "crystal",
        "dub",
        "lake",
        "scarb",
        "elm",
        "dbt",
        "scala-cli",
    ])
    .checks(&[
        TOOLCHAIN_TEST,
        check("toolchain", Build).on(&["build", "compile", "make"]),
    ]),
    tool(&["sui", "opa"]).checks(&[TOOLCHAIN_TEST]),
    tool(&["terraform", "tofu"]).checks(&[
        TOOLCHAIN_TEST,
        FORMAT_CHECK
            .prints(&[TERRAFORM])
            .silent_unless("-list=false"),
        check("subcommand", Check)
            .on(&["validate"])
            .prints(&[TERRAFORM])
            .other_suite("-chdir"),
    ]),
    tool(&["helm"]).checks(&[
        TOOLCHAIN_TEST,
        check("linter", Lint).on(&["lint"]).prints(&[HELM]),
    ]),
    tool(&["nix"]).checks(&[
        check("toolchain", Build).on(&["build", "compile", "make"]),
        check("nix", Check).on(&["flake check"]),
    ]),
    tool(&["buf"]).checks(&[
        check("toolchain", Build).on(&["build", "compile", "make"]),
        check("linter", Lint).on(&["lint"]),
    ]),
    tool(&["ansible-playbook"]).checks(&[check("validator", Check).needs("--syntax-check")]),
    tool(&["nginx"]).checks(&[check("validator", Check).needs("-t")]),
    tool(&["docker", "podman"])
        .checks(&[
            DOCKER_BUILD.on(&["compose build", "buildx build", "image build"]),
            DOCKER_BUILD.on(&["build"]),
        ])
        .wraps(&[
            wrapper(Elsewhere)
                .on(&["compose run", "compose exec"])
                .valued(CONTAINER_VALUED)
                .after(1),
            DOCKER_RUN,
        ]),
    tool(&["docker-compose"])
        .checks(&[DOCKER_BUILD.on(&["build"])])
        .wraps(&[DOCKER_RUN]),
    tool(&["podman-compose"]).wraps(&[DOCKER_RUN]),
];

const DOCKER_BUILD: Runner = check("docker-build", Build)
    .prints(&[DOCKER])
    .valued("-f -t -p --tag --build-arg --platform --progress --secret")
    .other_suite("-f --file --target")
    .idle("--check --dry-run --print");

/// One part for each image. BuildKit numbers its steps, and the classic builder does not.
const DOCKER: Format = Format {
    name: "docker-build",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[
                r"#\d+ naming to \S+( [\d.]+s)? done$",
                r"Successfully built [0-9a-f]{12}$",
            ],
            Sign::part(Outcome::Passed),
        ),
        Rule::fixed(
            &[
                r"(ERROR: )?(target \S+: )?failed to (build|solve): ",
                r"#\d+ ERROR: ",
                r"The command '.+' returned a non-zero code: \d+$",
            ],
            Sign::Fails,
        ),
    ],
};

const HELM: Format = Format {
    name: "helm",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"[1-9]\d* chart\(s\) linted, 0 chart\(s\) failed$"],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(&[r"Error: \d+ chart\(s\) linted, "], Sign::FAILED),
    ],
};

const TERRAFORM: Format = Format {
    name: "terraform",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"Success! The configuration is valid"],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(&[r"│ Error: "], Sign::Fails),
        // Without colour there is no frame.
        Rule::judged(&[r"  on \S+\.tf line \d+"], |place| {
            place
                .previous()?
                .starts_with("Error: ")
                .then_some(Sign::Fails)
        }),
    ],
};

const CONTAINER_VALUED: &str = "-f -p -e -v -w -u -l -m --volume --workdir --user --name \
    --network --entrypoint --platform --mount --publish --project-name --project-directory \
    --memory --cpus --gpus --label --add-host --cap-add --shm-size --pull";
const DOCKER_RUN: Wrapper = wrapper(Elsewhere)
    .on(&["run", "exec"])
    .valued(CONTAINER_VALUED)
    .after(1);
