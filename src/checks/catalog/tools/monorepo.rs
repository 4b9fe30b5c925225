//! Task runners for JavaScript workspaces.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["turbo"])
        .tasks(&[
            TURBO_TASKS.on(&["run"]),
            TURBO_TASKS.reserved("watch prune ls gen query"),
        ])
        .also_prints(&[TURBO]),
    tool(&["lerna"]).tasks(&[tasks("lerna", Naming::First).on(&["run"])]),
    tool(&["nx"])
        .tasks(&[
            tasks("nx", Naming::ValueOf(List("-t --target --targets")))
                .on(&["run-many", "affected"])
                .idle("--graph")
                .filters("-p affected --exclude"),
            tasks("nx", Naming::First).on(&["run"]).idle("--graph"),
            tasks("nx", Naming::First)
                .idle("--graph")
                .reserved("show graph generate g"),
        ])
        .also_prints(&[NX]),
];

const TURBO_TASKS: TaskRunner = tasks("turbo", Naming::Each)
    .valued("-F --output-logs --log-order --log-prefix --env-mode --cache")
    .idle("--graph");

const TURBO: Format = Format {
    name: "turbo",
    kind: Kind::Tasks,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r" *Tasks: +\d+ successful, \d+ total$"], turbo),
        Rule::fixed(
            &[
                r" *ERROR +run failed: command +exited \(\d+\)",
                r"Failed: +\S+#\S+",
            ],
            Sign::Overturns,
        ),
    ],
};

/// Lerna runs its tasks through Nx, under its own name.
const NX: Format = Format {
    name: "nx",
    kind: Kind::Tasks,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"[ >]*(NX|Lerna \(powered by Nx\)) +Successfully ran targets? "],
            nx,
        ),
        Rule::fixed(
            &[r"[ >]*(NX|Lerna \(powered by Nx\)) +Running targets? .+ failed$"],
            Sign::FAILED,
        ),
        Rule::fixed(&[r"[ >]*NX +No tasks were run$"], Sign::NO_TESTS),
    ],
};

fn turbo(place: &Place) -> Option<Sign> {
    let total = count_before(place.line, &["total"]);
    if count_before(place.line, &["successful"]) < total {
        return Some(Sign::FAILED);
    }
    if total == 0 {
        return Some(Sign::NO_TESTS);
    }
    // Without this line a replay would pass for a real run.
    let cache = place.find_below(|line| line.trim_start().starts_with("Cached:"))?;
    let is_replay = count_before(cache, &["cached"]) == total;
    Some(passed(is_replay).unless(&[]))
}

fn nx(place: &Place) -> Option<Sign> {
    let cache = place.find_below(|line| line.contains("read the output from the cache"));
    let is_replay =
        cache.is_some_and(|line| count_before(line, &["out"]) == count_after(line, &["of"]));
    Some(passed(is_replay))
}

fn passed(is_replay: bool) -> Sign {
    if is_replay {
        Sign::PASSED.cached()
    } else {
        Sign::PASSED
    }
}
