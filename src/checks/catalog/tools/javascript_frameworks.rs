//! JavaScript frameworks and site builders.

use super::javascript_build::{ESBUILD, VITE, WEBPACK};
use super::javascript_static::{ESLINT, TSC};
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["ng"]).checks(&[TEST, LINT, BUILD.prints(&[ANGULAR, ESBUILD])]),
    tool(&["react-scripts", "craco"]).checks(&[TEST, BUILD.prints(&[NEXT])]),
    tool(&["ember", "stencil"]).checks(&[TEST, BUILD]),
    tool(&["rstest", "detox"]).checks(&[TEST]),
    tool(&["expo"]).checks(&[LINT]),
    tool(&["vp"])
        .checks(&[TEST, LINT, BUILD])
        .tasks(&[tasks("task-runner", Naming::First)
            .on(&["run"])
            .valued("-e")]),
    tool(&["hardhat", "truffle"]).checks(&[TEST, check("hardhat", Build).on(&["compile"])]),
    tool(&["next"]).checks(&[LINT, BUILD.prints(&[NEXT, ESLINT])]),
    tool(&["vue-cli-service"]).checks(&[LINT, BUILD]),
    tool(&["astro"]).checks(&[
        check("astro-check", Typecheck)
            .on(&["check"])
            .prints(&[ASTRO_CHECK]),
        BUILD.prints(&[ASTRO, VITE]),
    ]),
    tool(&["nuxi", "nuxt"]).checks(&[
        check("nuxt-typecheck", Typecheck)
            .on(&["typecheck"])
            .prints(&[TSC]),
        BUILD.on(&["build", "generate"]).prints(&[NUXT, VITE, TSC]),
    ]),
    tool(&["docusaurus"]).checks(&[BUILD.prints(&[DOCUSAURUS])]),
    tool(&["vitepress"]).checks(&[BUILD.prints(&[VITEPRESS, VITE])]),
    tool(&["nest"]).checks(&[BUILD.prints(&[WEBPACK, TSC]).silent()]),
    tool(&[
        "gatsby",
        "remix",
        "react-router",
        "parcel",
        "rsbuild",
        "rslib",
        "storybook",
        "tauri",
        "electron-vite",
        "wxt",
        "ncc",
    ])
    .checks(&[BUILD]),
];

const TEST: Runner = check("js-framework", Test)
    .on(&["test", "e2e"])
    .delegates(Prints::Delegated);
const LINT: Runner = check("js-framework", Lint).on(&["lint"]).prints(&[ESLINT]);
const BUILD: Runner = check("js-framework", Build)
    .on(&["build"])
    .prints(&[VITE, TSC]);

const ANGULAR: Format = Format {
    name: "angular",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"Application bundle generation complete\. \["],
            Sign::PASSED,
        ),
        Rule::fixed(
            &[r"Application bundle generation failed\. \["],
            Sign::FAILED,
        ),
    ],
};

/// `Compiled successfully` is no pass: types and pages come after it. The legend of the table of
/// routes is last. Create React App fails with the same words.
const NEXT: Format = Format {
    name: "next",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[
                r"(○|●) +\((Static|SSG)\) +(prerendered|automatically) ",
                r"(ƒ|λ) +\((Dynamic|Server)\) +server-",
            ],
            Sign::part(Outcome::Passed).unless(&[]),
        ),
        Rule::fixed(
            &[
                r"Failed to (compile|type check)\.$",
                r"> Build (error occurred|failed because of \w+ errors)$",
                r#"Error occurred prerendering page ""#,
                r"Export encountered an error on .+, exiting the build\.$",
                r" ?(⨯ )?Next\.js build worker exited with code: [1-9]",
            ],
            Sign::Fails,
        ),
    ],
};

const ASTRO: Format = Format {
    name: "astro",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"[\d:]+( [AP]M)? \[build\] Complete!$"],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(
            &[r"[\d:]+( [AP]M)? \[ERROR\] \[build\] Caught error rendering "],
            Sign::Fails,
        ),
    ],
};

const ASTRO_CHECK: Format = Format {
    name: "astro-check",
    kind: Kind::Typecheck,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"Result \(\d+ files?\):$"], astro_result),
        Rule::fixed(&[r"\S+:\d+:\d+ - error ts\(\d+\): "], Sign::Fails),
    ],
};

const NUXT: Format = Format {
    name: "nuxt",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"(\[nitro\] )?(◆|✔) You can preview this build using "],
            Sign::PASSED,
        ),
        Rule::fixed(
            &[r" ERROR  (Nuxt [Bb]uild [Ee]rror: |Exiting due to prerender errors)"],
            Sign::Fails,
        ),
    ],
};

/// One part for each locale.
const DOCUSAURUS: Format = Format {
    name: "docusaurus",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r#"\[SUCCESS\] Generated static files in ""#],
            Sign::part(Outcome::Passed).unless(&[
                "[ERROR] Error: Unable to build website for locale fr.",
                "[ERROR] Client bundle compiled with errors therefore further build is impossible.",
            ]),
        ),
        Rule::fixed(
            &[
                r"\[ERROR\] (Error: )?Unable to build website for locale ",
                r"\[ERROR\] Client bundle compiled with errors ",
            ],
            Sign::Fails,
        ),
    ],
};

const VITEPRESS: Format = Format {
    name: "vitepress",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(&[r"build complete in [\d.]+s\.$"], Sign::PASSED.unless(&[])),
        Rule::fixed(
            &[r"build error:$", r"\[vitepress\] \d+ dead link\(s\) found"],
            Sign::Fails,
        ),
    ],
};

/// Warnings fail a run under `--minimumFailingSeverity`.
fn astro_result(place: &Place) -> Option<Sign> {
    let count = |labels: &[&str]| {
        let is_count = |line: &str| line.starts_with("- ") && line.contains(labels[0]);
        Some(count_before(place.find_below(is_count)?, labels))
    };
    let errors = count(&["error", "errors"])?;
    let outcome = tally(count_before(place.line, &["file", "files"]), errors);
    let is_clean = count(&["warning", "warnings"]) == Some(0);
    (errors > 0 || is_clean).then_some(Sign::run(outcome))
}
