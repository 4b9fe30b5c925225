//! JavaScript package managers and monorepo tools.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["npx", "pnpx", "bunx"]).wraps(&[wrapper(Launches).valued(NPX_VALUED)]),
    tool(&["npm"])
        .wraps(&[wrapper(Launches).on(&["exec", "x"]).valued(NPX_VALUED)])
        .tasks(&[
            PACKAGE_SCRIPT
                .on(&["run", "run-script"])
                .valued(NPM_VALUED)
                .filters("-w"),
            PACKAGE_SCRIPT
                .on(&["test", "t"])
                .valued(NPM_VALUED)
                .filters("-w")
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
            PACKAGE_SCRIPT.on(&["run"]).valued(PNPM_VALUED),
            PACKAGE_SCRIPT
                .on(&["t"])
                .valued(PNPM_VALUED)
                .by_default(Test),
            PACKAGE_SCRIPT
                .valued(PNPM_VALUED)
                .reserved(PACKAGE_COMMANDS),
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
        .also_prints(&[YARN]),
    tool(&["nr"]).tasks(&[PACKAGE_SCRIPT
        .valued(PNPM_VALUED)
        .reserved(PACKAGE_COMMANDS)]),
    tool(&["run-s", "run-p", "npm-run-all"])
        .tasks(&[tasks("npm-script", Naming::Each).prints(Prints::KeepsGoing)]),
    tool(&["turbo"])
        .tasks(&[
            tasks("turbo", Naming::Each)
                .on(&["run"])
                .valued("-F")
                .idle("--graph"),
            tasks("turbo", Naming::Each)
                .valued("-F")
                .idle("--graph")
                .reserved("watch prune ls gen"),
        ])
        .also_prints(&[TURBO]),
    tool(&["lerna"]).tasks(&[tasks("lerna", Naming::First).on(&["run"])]),
    tool(&["nx"]).tasks(&[
        tasks("nx", Naming::ValueOf(List("-t --target --targets")))
            .on(&["run-many", "affected"])
            .filters("-p affected"),
        tasks("nx", Naming::First).on(&["run"]),
        tasks("nx", Naming::First).reserved("show graph generate g"),
    ]),
];

const NPM_VALUED: &str = "-w --workspace -C";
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
    tasks("npm-script", Naming::First).directory("--prefix -C --dir --cwd");

/// Silent about a failed script, but for workspaces. There it goes on after a failure and does
/// not repeat it, so the end of `npm test --workspaces` covers only the last one.
const NPM: Format = Format {
    name: "npm",
    kind: Kind::Script,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[
            r"npm (error|ERR!) (Lifecycle script `|code ELIFECYCLE|Missing script: )",
            r"npm (error|ERR!) (command failed|Test failed)",
        ],
        Sign::Fails,
    )],
};

const PNPM: Format = Format {
    name: "pnpm",
    kind: Kind::Script,
    streams: Streams::Both,
    rules: &[Rule::fixed(
        &[concat!(
            r"( |\xE2\x80\x89|\[)?(ELIFECYCLE|ERR_PNPM_",
            r"(RECURSIVE_(RUN_FIRST_FAIL|EXEC_FIRST_FAIL|FAIL)|NO_SCRIPT))\b"
        )],
        Sign::Fails,
    )],
};

const YARN: Format = Format {
    name: "yarn",
    kind: Kind::Script,
    streams: Streams::Both,
    rules: &[Rule::fixed(
        &[r"error Command failed with (exit code \d+|signal .+)\.$"],
        Sign::Fails,
    )],
};

const TURBO: Format = Format {
    name: "turbo",
    kind: Kind::Script,
    streams: Streams::Both,
    rules: &[Rule::fixed(
        &[
            r" *ERROR +run failed: command +exited \(\d+\)",
            r"Failed: +\S+#\S+",
        ],
        Sign::Fails,
    )],
};
