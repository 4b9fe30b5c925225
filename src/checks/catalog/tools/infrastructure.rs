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
    tool(&["terraform", "tofu"]).checks(&[TOOLCHAIN_TEST, FORMAT_CHECK]),
    tool(&["helm"]).checks(&[TOOLCHAIN_TEST, check("linter", Lint).on(&["lint"])]),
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
            check("docker-build", Build)
                .on(&["compose build", "buildx build", "image build"])
                .valued("-f -t -p")
                .idle("--check"),
            check("docker-build", Build)
                .on(&["build"])
                .valued("-f -t -p")
                .idle("--check"),
        ])
        .wraps(&[
            wrapper(Elsewhere)
                .on(&["compose run", "compose exec"])
                .valued(CONTAINER_VALUED)
                .after(1),
            DOCKER_RUN,
        ]),
    tool(&["docker-compose"])
        .checks(&[check("docker-build", Build)
            .on(&["build"])
            .valued("-f -t -p")
            .idle("--check")])
        .wraps(&[DOCKER_RUN]),
    tool(&["podman-compose"]).wraps(&[DOCKER_RUN]),
];

const CONTAINER_VALUED: &str = "-f -p -e -v -w -u -l -m --volume --workdir --user --name \
    --network --entrypoint --platform --mount --publish --project-name --project-directory \
    --memory --cpus --gpus --label --add-host --cap-add --shm-size --pull";
const DOCKER_RUN: Wrapper = wrapper(Elsewhere)
    .on(&["run", "exec"])
    .valued(CONTAINER_VALUED)
    .after(1);
