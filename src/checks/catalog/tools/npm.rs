//! JavaScript package managers.

use super::prelude::*;
use crate::checks::NPM_SCRIPT_RUNNER;

pub const TOOLS: &[Tool] = &[
    tool(&["npx", "pnpx", "bunx"]).wraps(&[wrapper(Launches).valued(NPX_VALUED)]),
    tool(&["npm"])
        .wraps(&[wrapper(Launches).on(&["exec", "x"]).valued(NPX_VALUED)])
        .tasks(&[
            NPM_SCRIPT.on(&["run", "run-script", "rum", "urn"]),
            NPM_SCRIPT
                .on(&[
                    "test",
                    "t",
                    "tst",
                    "install-test",
                    "it",
                    "install-ci-test",
                    "cit",
                ])
                .by_default(Test),
        ])
        .also_prints(&[NPM]),
    tool(&["pnpm"])
        .wraps(&[
            wrapper(Launches)
                .on(&["exec", "dlx"])
                .valued(PNPM_VALUED)
                .directory("-C --dir --cwd"),
            RUN_PROGRAM,
            BARE_PROGRAM,
        ])
        .tasks(&[
            PNPM_SCRIPT.on(&["run", "run-script"]),
            PNPM_SCRIPT.on(&["t"]).by_default(Test),
            PNPM_SCRIPT.reserved(PACKAGE_COMMANDS),
        ])
        .also_prints(&[PNPM]),
    tool(&["yarn"])
        .wraps(&[
            wrapper(Launches)
                .on(&["exec", "dlx"])
                .valued(PNPM_VALUED)
                .directory("-C --dir --cwd"),
            wrapper(Launches).on(&["workspace"]).after(1).known_only(),
            RUN_PROGRAM,
            BARE_PROGRAM,
        ])
        .tasks(&[
            PACKAGE_SCRIPT.on(&["run"]).valued(PNPM_VALUED),
            PACKAGE_SCRIPT
                .on(&["workspaces foreach run"])
                .valued("--from --include -j")
                .prints(Prints::KeepsGoing),
            PACKAGE_SCRIPT.on(&["workspaces run"]),
            PACKAGE_SCRIPT.on(&["workspace * run"]).filters("workspace"),
            PACKAGE_SCRIPT.on(&["workspace *"]).filters("workspace"),
            PACKAGE_SCRIPT
                .valued(PNPM_VALUED)
                .reserved(PACKAGE_COMMANDS),
        ])
        .also_prints(&[YARN, YARN_DONE]),
    tool(&["nr"]).tasks(&[PACKAGE_SCRIPT
        .valued(PNPM_VALUED)
        .reserved(PACKAGE_COMMANDS)]),
    tool(&["run-s", "run-p", "npm-run-all"])
        .tasks(&[tasks(NPM_SCRIPT_RUNNER, Naming::Each).prints(Prints::KeepsGoing)]),
];

pub(super) const NPX_VALUED: &str = "-F -C -p -w --workspace";
pub(super) const PNPM_VALUED: &str = "-F -C --workspace-concurrency";
pub(super) const PACKAGE_COMMANDS: &str = "add install i ci remove update up upgrade list ls why \
    view info audit outdated link pack publish rebuild init create config store prune dedupe \
    exec dlx x pm workspace workspaces";
pub(super) const RUN_PROGRAM: Wrapper = wrapper(Launches)
    .on(&["run"])
    .valued(PNPM_VALUED)
    .directory("-C --dir --cwd")
    .known_only();
pub(super) const BARE_PROGRAM: Wrapper = wrapper(Launches)
    .valued(PNPM_VALUED)
    .directory("-C --dir --cwd")
    .known_only();
pub(super) const PACKAGE_SCRIPT: TaskRunner =
    tasks(NPM_SCRIPT_RUNNER, Naming::First).directory("--prefix -C --dir --cwd");
/// npm takes every option before `--` as its own, even after the name of the script.
const NPM_SCRIPT: TaskRunner = PACKAGE_SCRIPT
    .valued("-w --workspace -C --script-shell")
    .filters("-w")
    .idle("-v --versions --usage -H");
const PNPM_SCRIPT: TaskRunner = PACKAGE_SCRIPT
    .valued(PNPM_VALUED)
    .announces_failure("-s --silent --reporter --loglevel");

/// Silent about a failed script, but for workspaces. There it goes on after a failure and does
/// not repeat it, so the end of `npm test --workspaces` covers only the last one.
const NPM: Format = Format {
    name: "npm",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[
            r"npm (error|ERR!) (Lifecycle script `|code ELIFECYCLE)",
            r"npm (error|ERR!) (command failed|Test failed)",
        ],
        Sign::Fails,
    )],
};

const PNPM: Format = Format {
    name: "pnpm",
    kind: Kind::Script,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"( |\xE2\x80\x89|\[)?(ELIFECYCLE\b|ERR_PNPM_)"],
            pnpm_error,
        ),
        Rule::fixed(
            &[r"\[ERROR\] This project is configured to use "],
            Sign::Doubts,
        ),
    ],
};

/// Yarn 1. Later versions say nothing of a script's end.
const YARN: Format = Format {
    name: "yarn",
    kind: Kind::Script,
    streams: Streams::Both,
    rules: &[Rule::fixed(
        &[r"error Command failed with (exit code \d+|signal .+)\.$"],
        Sign::Fails,
    )],
};

const YARN_DONE: Format = Format {
    name: "yarn-done",
    kind: Kind::Tasks,
    streams: Streams::Both,
    rules: &[Rule::judged(&[r"Done in \d+\.\d+s\.$"], yarn_done)],
};

/// Any other error of pnpm's own means that the script may not have run.
fn pnpm_error(place: &Place) -> Option<Sign> {
    let codes = [
        "ELIFECYCLE",
        "_FIRST_FAIL",
        "_RECURSIVE_FAIL",
        "_RUN_FAILED",
    ];
    let failed =
        codes.iter().any(|code| place.line.contains(code)) && !place.line.ends_with("\" not found");
    Some(if failed { Sign::Fails } else { Sign::Doubts })
}

/// Yarn's other commands close with the same line, so it must be the last, and not follow theirs.
fn yarn_done(place: &Place) -> Option<Sign> {
    let is_own = |line: &&str| {
        let starts = ["success ", "info ", "[4/4] ", "[5/5] ", "└─ "];
        starts.iter().any(|start| line.starts_with(start))
    };
    let header = place
        .above
        .iter()
        .rfind(|line| line.starts_with("yarn ") && line.contains(" v1."));
    let ran_script = match header {
        Some(header) => header.starts_with("yarn run "),
        None => !place.above.iter().any(is_own),
    };
    (ran_script && place.below.is_empty()).then_some(Sign::PASSED)
}
