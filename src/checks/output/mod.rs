//! Reads the closing summaries that test runners, compilers and linters print.
//!
//! Agents often hide a check's exit code (`| tail`, `|| true`), which leaves its output as the only
//! evidence. [`read`] finds what each tool reported of its own run and [`overall`] weighs that.
//! [`evidence`] then finds whose each summary is, and what it shows that a tool printed none.
//! `docs/tools.md` lists the formats and what output cannot show.
//!
//! Output decides nothing where an unseen setting does: for warnings of Pyright, Pylint, ty,
//! oxlint, svelte-check, Astro and webpack, Playwright's flaky tests, PHPUnit's risky tests, Bun's
//! coverage, Jest's late logs and Vitest's failed teardown.

mod attribution;
mod changes;
mod deciding;
mod duration;
pub(super) mod echoes;
pub(super) mod evidence;
mod excerpt;
mod fold;
mod format;
pub(super) mod grep;
mod hints;
mod missing;
pub(super) mod narrowing;
pub(super) mod route;
pub(super) mod rule;
mod script;
pub(super) mod section;
pub(super) mod text;

pub use format::{Format, Kind, Streams};

use super::Counts;

/// What a tool reported of a run, or about one part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    pub format: Format,
    pub outcome: Outcome,
    pub extent: Extent,
    pub details: Details,
    /// The index of the line that says so.
    pub line: usize,
}

/// What a summary says beside its outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Details {
    pub counts: Option<Counts>,
    pub is_cached: bool,
    /// The tool says that a filter left tests out.
    pub is_filtered: bool,
    /// See [`rule::Sign::unless`].
    pub failure_samples: Option<&'static [&'static str]>,
}

impl Details {
    pub const NONE: Self = Self {
        counts: None,
        is_cached: false,
        is_filtered: false,
        failure_samples: None,
    };
}

/// All that the tools said in a text.
#[derive(Debug, Default)]
pub struct Reading {
    /// In order of appearance.
    pub summaries: Vec<Summary>,
    /// The tools that began a run and did not end it.
    pub unfinished: Vec<Format>,
    /// The tools whose output leaves open whether they failed.
    pub doubted: Vec<Format>,
    /// The index of each line that said something, in order, and the tool whose it is.
    pub lines: Vec<(usize, Format)>,
    pub rewrote_snapshots: bool,
    /// Each report of a formatter, and whether it changed something.
    pub changes: Vec<(Format, bool)>,
}

/// How a run, or a part of one, ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Something was checked and nothing failed. It vouches only for the tool's own [`Kind`], and
    /// any `Failed` of the same invocation outranks it, before or after, whichever tool printed it.
    Passed,
    /// A test, the build or a threshold failed, or the run was broken off.
    Failed,
    /// Nothing was checked: no test or file was found, or all were skipped or expected to fail.
    NoTests,
}

/// How much of a run a [`Summary`] covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The whole run. A tool prints one of these each time it is invoked.
    Run,
    /// One of any number of parts: a cargo test binary, a Go package, a Maven module, or a failure
    /// whose closing summary is not in the text. If any part fails, the tool's output ends in a
    /// failure, so passing parts make a pass when the end is visible. They do not when the run may
    /// have been killed (`timeout 60 go test ./... | tail`): no line marks the last part.
    Part,
    /// A pass that earlier output could contradict without the end repeating it: a project in
    /// `dotnet test`, or a summary without the lines above it where, say, a missed coverage
    /// threshold would stand. It counts only when no output was cut.
    Fragment,
}

/// How much of an invocation's output was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Nothing was cut. That includes a `tail -n N` that gave fewer than N lines.
    Whole,
    /// The end is there, but the start may be missing (`tail`, or truncation by the host).
    Tail,
}

/// Finds the summaries in a command's output, in order of appearance, in linear time.
///
/// Pass stdout and stderr together, interleaved or one after the other. Colour codes, CRLF and
/// carriage-return progress are ignored.
pub fn read(text: &str) -> Vec<Summary> {
    let plain = text::strip_escapes(text);
    read_lines(&text::without_blanks(&text::lines(&plain))).summaries
}

/// Tasks that run side by side mix their lines, so only failures are taken from behind a prefix.
fn read_lines(lines: &[&str]) -> Reading {
    let mut reading = fold::read(rule::signs(lines));
    let (places, of_tasks): (Vec<usize>, Vec<&str>) = (lines.iter().enumerate())
        .filter_map(|(place, line)| Some((place, text::without_task_prefix(line)?)))
        .unzip();
    let of_tasks = fold::read(rule::signs(&of_tasks));
    let failures = of_tasks
        .summaries
        .into_iter()
        .filter(|summary| summary.outcome == Outcome::Failed);
    let as_part = |summary: Summary| Summary {
        line: places[summary.line],
        extent: Extent::Part,
        details: Details::NONE,
        ..summary
    };
    reading.summaries.splice(..0, failures.map(as_part));
    reading.rewrote_snapshots |= of_tasks.rewrote_snapshots;
    reading
}

/// Weighs the summaries of one invocation as a check of `kind`; `None` when they do not tell.
///
/// A failure of any tool counts, since a compiler or script runner can fail a test run. Before
/// trusting a pass, the caller must know that the end of the tool's [`Streams`] was in the text.
pub fn overall(summaries: &[Summary], kind: Kind, view: View) -> Option<Outcome> {
    if summaries.iter().any(|s| s.outcome == Outcome::Failed) {
        return Some(Outcome::Failed);
    }
    match (
        of_kind(summaries, kind, view),
        of_kind(summaries, Kind::Tasks, view),
    ) {
        (None, of_tasks) => of_tasks,
        (own, _) => own,
    }
}

fn of_kind(summaries: &[Summary], kind: Kind, view: View) -> Option<Outcome> {
    let own = || summaries.iter().filter(|s| s.format.kind == kind);
    let whole = view == View::Whole;
    if own().any(|s| s.outcome == Outcome::Passed) {
        let settled = whole || own().all(|s| s.extent != Extent::Fragment);
        return settled.then_some(Outcome::Passed);
    }
    // An empty part at the end, such as cargo's doc-tests, says nothing of the parts cut off above.
    own()
        .any(|s| whole || s.extent == Extent::Run)
        .then_some(Outcome::NoTests)
}
