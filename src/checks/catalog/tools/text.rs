//! Documents and data files.

use super::other_languages::FORMAT_CHECK;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["markdownlint", "markdownlint-cli"]).checks(&[MARKDOWN
        .idle("-V")
        .valued("-c -i -o -p -r --rules")
        .filters("-i --disable")
        .rewrites_with("-f --fix")
        .silent_unless("-o --output -q --quiet")]),
    tool(&["markdownlint-cli2"]).checks(&[MARKDOWN.idle("--format")]),
    tool(&["mdl"]).checks(&[check("markdownlint", Lint).valued("-c").silent()]),
    tool(&["yamllint"]).checks(&[LINTER
        .prints(&[YAMLLINT])
        .idle("-v --list-files")
        .valued("-c -d -f --config-file --config-data")
        .other_suite("-c -d --config-file --config-data")
        .silent()]),
    tool(&["vale"]).checks(&[LINTER
        .prints(&[VALE])
        .idle("sync ls-config ls-dirs ls-vars ls-metrics -v")
        .valued("--minAlertLevel --glob")
        .lenient_with("--no-exit")]),
    tool(&["cspell"]).checks(&[LINTER
        .prints(&[CSPELL])
        .idle("trace suggestions link init dictionaries -V")
        .modes("lint")
        .valued("-c")
        .lenient_with("--no-exit-code")]),
    tool(&["codespell"]).checks(&[LINTER.prints(&[CODESPELL]).valued("-L -S -I -q").silent()]),
    tool(&["actionlint", "typos"]).checks(&[LINTER.silent_unless("--format")]),
    tool(&["tflint"]).checks(&[LINTER.lenient_with("--force")]),
    tool(&["hadolint"]).checks(&[LINTER.lenient_with("--no-fail").silent()]),
    tool(&[
        "ansible-lint",
        "cfn-lint",
        "luacheck",
        "selene",
        "hlint",
        "zizmor",
        "gdlint",
    ])
    .checks(&[LINTER]),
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
        .prints(&[HUGO])
        .valued("-s -d -e -b --source --destination --baseURL")
        .idle("server serve new version mod env config list gen")
        .modes("build")]),
    tool(&["latexmk", "pdflatex", "xelatex", "lualatex", "tectonic"])
        .checks(&[check("latex", Build).idle("-c -C -pvc")]),
];

const LINTER: Runner = check("linter", Lint).rewrites_with("--fix -w --write-changes");
const MARKDOWN: Runner = check("markdownlint", Lint)
    .prints(&[MARKDOWNLINT])
    .valued("-c")
    .other_suite("-c");

/// Only markdownlint-cli2 has a summary, and its findings follow that.
const MARKDOWNLINT: Format = Format {
    name: "markdownlint",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"Summary: \d+ (error\(s\)|issues? in \d+ files?)$"],
            markdownlint,
        ),
        Rule::fixed(&[r"\S.*:\d+ (error )?MD\d{3}/[\w/-]+ "], Sign::Overturns),
        Rule::fixed(&[r"No matching files found$"], Sign::NO_TESTS),
        Rule::fixed(
            &[r"Attempted: \d+ fix(es)? in \d+ files?$"],
            Sign::Changes(true),
        ),
    ],
};

const YAMLLINT: Format = Format {
    name: "yamllint",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::judged(
        &[r"  \d+:\d+ +error    ", r"\S.*:\d+:\d+: \[error\] "],
        |place| is_yamllint_finding(place.line).then_some(Sign::Fails),
    )],
};

const VALE: Format = Format {
    name: "vale",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[r"(✔|✖) \d+ errors?, \d+ warnings? and \d+ suggestions? in "],
            vale,
        ),
        Rule::fixed(&[r" \d+:\d+ +error  .+ \w+\.\w+$"], Sign::Fails),
    ],
};

const CSPELL: Format = Format {
    name: "cspell",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"CSpell: Files checked: \d+.*, Issues found: \d+ in \d+ files?"],
            cspell,
        ),
        Rule::fixed(
            &[r"\S.*:\d+:\d+ - (Unknown|Forbidden) word \("],
            Sign::Fails,
        ),
    ],
};

const CODESPELL: Format = Format {
    name: "codespell",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::fixed(&[r"\S+:\d+: [\w']+ ==> \w"], Sign::Fails)],
};

const HUGO: Format = Format {
    name: "hugo",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(&[r"Total in \d+ ms$"], Sign::PASSED),
        Rule::fixed(
            &[r"(Error:|ERROR) [Ee]rror building site: "],
            Sign::Overturns,
        ),
    ],
};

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

/// Warnings are counted too, though they fail no run.
fn markdownlint(place: &Place) -> Option<Sign> {
    let found = count_after(place.line, &["Summary"]);
    let is_warning = |line: &&&str| line.contains(" warning MD");
    match place.below.iter().filter(is_warning).count() as u64 {
        0 if found > 0 => return Some(Sign::FAILED),
        warnings if warnings < found => return None,
        _ => {}
    }
    let linting = place
        .above
        .iter()
        .rfind(|line| line.starts_with("Linting: "))?;
    Some(Sign::run(tally(count_after(linting, &["Linting"]), 0)).unless(&[]))
}

/// yamllint lays a finding out as ESLint does, but closes it with its rule in brackets.
pub(super) fn is_yamllint_finding(line: &str) -> bool {
    let rule = line
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(" ("));
    rule.is_some_and(|(_, rule)| {
        rule.bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
    })
}

/// Vale takes the name of a missing file for text, and reports it as `stdin`.
fn vale(place: &Place) -> Option<Sign> {
    let errors = count_before(place.line, &["error", "errors"]);
    if errors == 0 && place.line.ends_with(" stdin.") {
        return None;
    }
    Some(Sign::run(tally(count_before(place.line, &["file", "files"]), errors)).unless(&[]))
}

fn cspell(place: &Place) -> Option<Sign> {
    let problems = count_after(place.line, &["found", "with"]);
    Some(Sign::run(tally(
        count_after(place.line, &["checked"]),
        problems,
    )))
}
