//! Shell scripts, documents and data files.

use super::other_languages::FORMAT_CHECK;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["bats", "shellspec", "busted", "prove", "elm-test"]).checks(&[check(
        "test-runner",
        Test,
    )
    .idle("--count --init --list")]),
    tool(&["bash", "sh", "zsh", "dash", "ksh", "fish"])
        .checks(&[check("shell", Check).needs("-n --no-execute")]),
    tool(&["shellcheck"]).checks(&[check("shellcheck", Lint)
        .idle("-V --list-optional")
        .valued("-s -S -e -f")]),
    tool(&["shfmt"]).checks(&[check("shfmt", Lint)
        .needs("-d -l")
        .only_rewrites_with("-w")
        .valued("-i")
        .lenient_unless("-d")]),
    tool(&[
        "markdownlint",
        "markdownlint-cli",
        "markdownlint-cli2",
        "mdl",
    ])
    .checks(&[check("markdownlint", Lint).valued("-c")]),
    tool(&[
        "yamllint",
        "actionlint",
        "hadolint",
        "tflint",
        "ansible-lint",
        "cfn-lint",
        "luacheck",
        "selene",
        "hlint",
        "vale",
        "codespell",
        "typos",
        "cspell",
        "zizmor",
        "gdlint",
    ])
    .checks(&[check("linter", Lint).rewrites_with("--fix -w --write-changes")]),
    tool(&["rumdl"]).checks(&[
        check("rumdl", Lint)
            .on(&["check"])
            .prints(&[RUMDL])
            .idle("-w")
            .valued("-c -d -e --disable --enable --include --flavor --fail-on")
            .filters("-d -e --disable --enable --include")
            .rewrites_with("-f --fix")
            .lenient_with("--fail-on"),
        check("rumdl", Lint)
            .on(&["fmt"])
            .formats_unless("--check")
            .idle("--diff")
            .prints(&[RUMDL]),
    ]),
    tool(&["sqlfluff", "spectral", "redocly", "pod"])
        .checks(&[check("linter", Lint).on(&["lint"])]),
    tool(&["taplo"]).checks(&[check("linter", Lint).on(&["lint"]), FORMAT_CHECK]),
    tool(&["stylua", "nixfmt", "alejandra", "mdformat"])
        .checks(&[check("formatter", Lint).formats_unless("--check")]),
    tool(&["hugo"]).checks(&[check("hugo", Build)
        .idle("server serve new version mod env config list gen")
        .modes("build")]),
    tool(&["latexmk", "pdflatex", "xelatex", "lualatex", "tectonic"])
        .checks(&[check("latex", Build).idle("-c -C -pvc")]),
];

const RUMDL: Format = Format {
    name: "rumdl",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"Success: No issues found in [1-9]\d* files? \("],
            Sign::PASSED,
        ),
        Rule::fixed(
            &[
                r"Issues: Found \d+ issues? in [\d/]+ files? \(",
                r"Would fix: \d+/\d+ issues? in ",
                r"Error: Failed to find markdown files: ",
            ],
            Sign::FAILED,
        ),
        Rule::fixed(&[r"No markdown files found to check\.$"], Sign::NO_TESTS),
    ],
};
