//! JavaScript bundlers and frameworks.

use super::javascript_static::{ESLINT, TSC};
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["ng"]).checks(&[
        JS_FRAMEWORK_TEST,
        check("js-framework", Lint).on(&["lint"]).prints(&[ESLINT]),
        JS_FRAMEWORK_BUILD,
    ]),
    tool(&["react-scripts", "craco", "ember", "stencil"])
        .checks(&[JS_FRAMEWORK_TEST, JS_FRAMEWORK_BUILD]),
    tool(&["vp"])
        .checks(&[
            JS_FRAMEWORK_TEST,
            check("js-framework", Lint).on(&["lint"]).prints(&[ESLINT]),
            JS_FRAMEWORK_BUILD,
        ])
        .tasks(&[tasks("task-runner", Naming::First)
            .on(&["run"])
            .valued("-e")]),
    tool(&["hardhat", "truffle"])
        .checks(&[JS_FRAMEWORK_TEST, check("hardhat", Build).on(&["compile"])]),
    tool(&["next", "vue-cli-service"]).checks(&[
        check("js-framework", Lint).on(&["lint"]).prints(&[ESLINT]),
        JS_FRAMEWORK_BUILD,
    ]),
    tool(&["astro"]).checks(&[
        check("astro-check", Typecheck).on(&["check"]),
        JS_FRAMEWORK_BUILD,
    ]),
    tool(&["nuxi", "nuxt"]).checks(&[
        check("nuxt-typecheck", Typecheck)
            .on(&["typecheck"])
            .prints(&[TSC]),
        JS_FRAMEWORK_BUILD,
    ]),
    tool(&["vite"]).checks(&[check("vite", Build)
        .on(&["build"])
        .prints(&[VITE])
        .idle("-w")
        .valued("--mode -c --outDir")]),
    tool(&[
        "nest",
        "gatsby",
        "remix",
        "react-router",
        "parcel",
        "rsbuild",
        "rslib",
        "docusaurus",
        "vitepress",
        "storybook",
        "tauri",
        "electron-vite",
        "wxt",
        "ncc",
    ])
    .checks(&[JS_FRAMEWORK_BUILD]),
    tool(&[
        "webpack",
        "webpack-cli",
        "rspack",
        "rollup",
        "rolldown",
        "tsup",
        "tsdown",
        "unbuild",
        "babel",
        "swc",
        "electron-builder",
    ])
    .checks(&[check("bundler", Build)
        .idle("serve dev watch init info -w -v")
        .modes("build")
        .valued("-c --mode -o -d")]),
    tool(&["esbuild"]).checks(&[check("esbuild", Build).idle("--serve")]),
];

pub(super) const JS_FRAMEWORK_TEST: Runner = check("js-framework", Test)
    .on(&["test", "e2e"])
    .delegates(Prints::Delegated);
const JS_FRAMEWORK_BUILD: Runner = check("js-framework", Build)
    .on(&["build"])
    .prints(&[VITE, TSC]);

const VITE: Format = Format {
    name: "vite",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        // One part for each environment, such as client and server.
        Rule::fixed(&[r"✓ built in [\dm. ]+s$"], Sign::part(Outcome::Passed)),
        Rule::fixed(
            &[r"(✗|x) Build failed in \d", r"error during build:$"],
            Sign::Overturns,
        ),
    ],
};
