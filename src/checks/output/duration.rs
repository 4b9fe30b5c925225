//! How long a tool says that it ran. That tells a change before its start from one during its run.

use std::sync::LazyLock;

use regex::Regex;

use super::Summary;
use super::section::Section;
use crate::checks::List;

/// How far from its summary a tool may print its time.
const REACH: usize = 12;

/// The formats of the runners whose clock starts before they load the tests and the code. Only a
/// set-up file comes earlier: Jest's `globalSetup`, or pytest's `conftest.py`.
const TIME_START_UP: List = List("node-test vitest jest pytest");

/// A line that gives the time of a whole run, as Jest's `Time:` and RSpec's `Finished in` do.
static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    let starts =
        r"Time|Duration|duration_ms|Total time|Total Test time|Finished in|Ran [0-9]+ test";
    Regex::new(&format!("^[^A-Za-z]*(?:INFO. +)?(?:{starts})")).expect("the pattern is valid")
});

/// In milliseconds, the longest time that one of the check's `own` summaries gives, and whether that
/// takes in the runner's start-up. Cargo compiles and then runs one test binary after another, so its
/// times are added up.
pub fn reported(section: &Section<'_>, own: &[Summary]) -> Option<(u64, bool)> {
    let lines = &section.lines;
    let of_summary = |summary: &Summary| {
        let mut nearest = (0..=REACH)
            .flat_map(|by| [Some(summary.line + by), summary.line.checked_sub(by)])
            .filter_map(|place| lines.get(place?));
        milliseconds(lines[summary.line]).or_else(|| {
            nearest.find_map(|line| TOTAL.is_match(line).then(|| milliseconds(line))?)
        })
    };
    let is_compiled = |line: &str| line.trim_start().starts_with("Finished `test` profile");
    let mut real = own
        .iter()
        .filter(|it| !it.details.is_cached && !is_compiled(lines[it.line]));
    let longest = real.clone().filter_map(of_summary).max()?;
    let compiled = lines.iter().rfind(|line| is_compiled(line));
    let Some(compiling) = compiled.and_then(|line| milliseconds(line)) else {
        return Some((longest, real.all(|it| TIME_START_UP.has(it.format.name))));
    };
    let binaries = real.filter(|it| it.format.name == "cargo-test");
    let testing = binaries.filter_map(of_summary).fold(0, u64::saturating_add);
    Some((compiling.saturating_add(testing.max(longest)), true))
}

/// The first length of time in a line: `0.31s`, `(13ms)`, `1m 31s`, `Time: 01:02.5`.
fn milliseconds(line: &str) -> Option<u64> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"duration_ms (?<ms>[0-9.]+)",
            r"[Tt]ime: +(?:(?<hours>[0-9]+):)?(?<minutes>[0-9]+):(?<seconds>[0-9.]+)",
            r"[ \t(\[](?<amount>[0-9]+(?:\.[0-9]+)?) ?(?<unit>ms|s|secs?|seconds?|m|minutes?)(?: ?(?<rest>[0-9.]+) ?s)?(?-u:\b)",
        ];
        Regex::new(&forms.join("|")).expect("the pattern is valid")
    });
    let found = TIME.captures(line)?;
    let number = |name| (found.name(name)).map_or(0.0, |it| it.as_str().parse().unwrap_or(0.0));
    let unit = match found.name("unit").map_or("", |it| it.as_str()) {
        "ms" => 0.001,
        "m" | "minute" | "minutes" => 60.0,
        _ => 1.0,
    };
    let on_clock = 3600.0 * number("hours") + 60.0 * number("minutes") + number("seconds");
    let seconds: f64 = on_clock + number("amount") * unit + number("rest");
    Some((1000.0 * seconds + number("ms")).round() as u64)
}
