//! JavaScript bundlers.

use super::javascript_static::TSC;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["vite"]).checks(&[check("vite", Build)
        .on(&["build"])
        .prints(&[VITE])
        .idle("-w -v")
        .valued("--mode -m -c --outDir --base -l")
        .other_suite("-c")]),
    tool(&["webpack", "webpack-cli"]).checks(&[BUNDLER.prints(&[WEBPACK])]),
    tool(&["rollup"]).checks(&[BUNDLER.prints(&[ROLLUP])]),
    tool(&["tsup", "tsup-node"]).checks(&[BUNDLER.prints(&[TSUP, ESBUILD, TSC])]),
    tool(&["tsdown"]).checks(&[BUNDLER.prints(&[TSDOWN])]),
    tool(&[
        "rspack",
        "rolldown",
        "unbuild",
        "babel",
        "swc",
        "electron-builder",
    ])
    .checks(&[BUNDLER]),
    tool(&["esbuild"]).checks(&[check("esbuild", Build).prints(&[ESBUILD]).idle("--serve")]),
];

const BUNDLER: Runner = check("bundler", Build)
    .idle("serve dev watch init info version configtest -w -v")
    .modes("build")
    .valued("-c --mode -o -d -f --out-dir")
    .other_suite("-c");

pub(super) const VITE: Format = Format {
    name: "vite",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        // One part for each environment, such as client and server.
        Rule::fixed(&[r"✓ built in [\dm. ]+s$"], Sign::part(Outcome::Passed)),
        Rule::fixed(
            &[
                r"( ERROR  |[\d:]+ \[ERROR\] \[vite\] )?(✗|x) Build failed in \d",
                r"error during build:$",
            ],
            Sign::Overturns,
        ),
    ],
};

pub(super) const WEBPACK: Format = Format {
    name: "webpack",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        // Each configuration has its own line, and the last does not repeat the others.
        Rule::fixed(
            &[r"(webpack [\d.]+|\S+ \(webpack [\d.]+\)) compiled successfully"],
            Sign::fragment(Outcome::Passed),
        ),
        Rule::fixed(
            &[r"(webpack [\d.]+|\S+ \(webpack [\d.]+\)) compiled with \d+ errors?"],
            Sign::part(Outcome::Failed),
        ),
        Rule::fixed(&[r"ERROR(\[\w+\])? in \.\.?/\S+"], Sign::Fails),
        // Warnings fail a run under `--fail-on-warnings`.
        Rule::fixed(
            &[r"(webpack [\d.]+|\S+ \(webpack [\d.]+\)) compiled with \d+ warnings?"],
            Sign::Doubts,
        ),
    ],
};

const ROLLUP: Format = Format {
    name: "rollup",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[
        Rule::fixed(
            &[r"created \S+(, \S+)* in [\dm. ]+s$"],
            Sign::part(Outcome::Passed),
        ),
        Rule::fixed(&[r"\[!\] (\w*Error: |\(plugin )"], Sign::Fails),
    ],
};

/// One part for each module format, and one for the declarations.
const TSUP: Format = Format {
    name: "tsup",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(&[r"(CJS|ESM|IIFE|DTS) Build start$"], Sign::Begins),
        Rule::fixed(
            &[r"(CJS|ESM|IIFE|DTS) \S+ Build success in \d+ms$"],
            Sign::part(Outcome::Passed),
        ),
        Rule::fixed(
            &[r"(CJS|ESM|IIFE|DTS) Build (failed|error)$"],
            Sign::part(Outcome::Failed),
        ),
    ],
};

const TSDOWN: Format = Format {
    name: "tsdown",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"✔ (\[\S+\] )*Build complete in \d+ms$"],
            Sign::part(Outcome::Passed),
        ),
        Rule::fixed(
            &[r" ERROR  Error: Build failed with \d+ errors?:$"],
            Sign::Fails,
        ),
    ],
};

pub(super) const ESBUILD: Format = Format {
    name: "esbuild",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[
        Rule::fixed(&[r"⚡ Done in \d+ms$"], Sign::PASSED),
        Rule::judged(&[r"(✘|X) \[ERROR\] "], esbuild_error),
    ],
};

/// Wrangler logs in the same style while its tests pass, but gives no place in the source.
fn esbuild_error(place: &Place) -> Option<Sign> {
    let (rest, column) = place.next()?.strip_suffix(':')?.rsplit_once(':')?;
    (rest.starts_with("    ") && column.parse::<u32>().is_ok()).then_some(Sign::Fails)
}
