//! The form of a format's rules, and the one pass over the lines that applies them all.

use std::sync::LazyLock;

use regex::bytes::{RegexSet, RegexSetBuilder};

use super::{Details, Extent, Format, Outcome, hints};
use crate::checks::{Counts, catalog};

/// What one line says about a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// A run, or a part of one, ended.
    Ends(Outcome, Extent, Details),
    /// The run under way has failed, whatever its summary goes on to say.
    Fails,
    /// The run that was just summed up has failed after all.
    Overturns,
    /// The run had nothing to check, though the tool words that as a pass, before or after.
    Empty,
    /// The run may have failed, depending on settings that its output does not show.
    Doubts,
    /// A run or a part began. Nothing of the tool's is a pass unless it ends.
    Begins,
    /// The run rewrote snapshots that were there before.
    Snapshots,
    /// A formatter or fixer changed a file, or left it as it was.
    Changes(bool),
}

impl Sign {
    pub const PASSED: Self = Self::run(Outcome::Passed);
    pub const FAILED: Self = Self::run(Outcome::Failed);
    pub const NO_TESTS: Self = Self::run(Outcome::NoTests);

    pub const fn run(outcome: Outcome) -> Self {
        Self::Ends(outcome, Extent::Run, Details::NONE)
    }

    pub const fn part(outcome: Outcome) -> Self {
        Self::Ends(outcome, Extent::Part, Details::NONE)
    }

    pub const fn fragment(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Passed => Self::Ends(outcome, Extent::Fragment, Details::NONE),
            Outcome::Failed | Outcome::NoTests => Self::part(outcome),
        }
    }

    /// The end of a run whose pass holds only if what stands above it is in view.
    pub fn run_if_seen(outcome: Outcome, seen: bool) -> Self {
        if outcome == Outcome::Passed && !seen {
            Self::fragment(outcome)
        } else {
            Self::run(outcome)
        }
    }

    /// With the numbers of tests in the run or part that ended.
    pub const fn counting(mut self, counts: Counts) -> Self {
        if let Self::Ends(.., details) = &mut self {
            details.counts = Some(counts);
        }
        self
    }

    /// The run or part was replayed from a cache.
    pub const fn cached(mut self) -> Self {
        if let Self::Ends(.., details) = &mut self {
            details.is_cached = true;
        }
        self
    }

    /// The tool says whether a filter left tests out of the run or part.
    pub const fn filtered_if(mut self, is_filtered: bool) -> Self {
        if let Self::Ends(.., details) = &mut self {
            details.is_filtered = is_filtered;
        }
        self
    }

    /// Lets a pass count through `grep`. Each sample is what one kind of failing run prints, and
    /// the filter must let a line of each through. With no samples, the line alone settles the run.
    pub const fn unless(mut self, samples: &'static [&'static str]) -> Self {
        if let Self::Ends(.., details) = &mut self {
            details.failure_samples = Some(samples);
        }
        self
    }
}

/// The outcome of a run with these counts.
pub fn tally(passed: u64, failed: u64) -> Outcome {
    match (passed, failed) {
        (_, 1..) => Outcome::Failed,
        (1.., 0) => Outcome::Passed,
        (0, 0) => Outcome::NoTests,
    }
}

/// A line that matched a rule, with its surroundings. Blank lines are left out.
///
/// Both sides stop short of the neighbouring matches of the same rule, which keeps the whole pass
/// linear however far a rule looks.
pub struct Place<'a> {
    pub above: &'a [&'a str],
    pub line: &'a str,
    pub below: &'a [&'a str],
}

impl<'a> Place<'a> {
    pub fn previous(&self) -> Option<&'a str> {
        self.above.last().copied()
    }

    /// Whether the view reaches past the lines that are `part_of_summary`, up to where a failure
    /// would stand. The topmost line proves nothing: a cut may have taken its start.
    pub fn sees_past(&self, part_of_summary: impl Fn(&str) -> bool) -> bool {
        self.above.iter().skip(1).any(|line| !part_of_summary(line))
    }

    pub fn next(&self) -> Option<&'a str> {
        self.below.first().copied()
    }

    /// The nearest line above that `is_wanted`, within the same summary.
    pub fn find_above(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
        find_in_summary(self.above.iter().rev(), is_wanted)
    }

    /// The nearest line below that `is_wanted`, within the same summary.
    pub fn find_below(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
        find_in_summary(self.below.iter(), is_wanted)
    }
}

/// The most lines that are searched for another line of the same summary.
pub const SUMMARY_LINES: usize = 6;

/// Tools add lines to their summaries with each version and plugin. Those are passed over, unless
/// they speak of an error.
fn find_in_summary<'a>(
    lines: impl Iterator<Item = &'a &'a str>,
    is_wanted: impl Fn(&str) -> bool,
) -> Option<&'a str> {
    let mut lines = lines.copied().take(SUMMARY_LINES);
    let found = lines.find(|line| is_wanted(line) || hints::has_error(&[line]));
    found.filter(|line| is_wanted(line))
}

enum Meaning {
    Fixed(Sign),
    Judged(fn(&Place) -> Option<Sign>),
}

/// The lines that mean one thing. A pattern takes a tool's own wording, and is matched from the
/// start of a line with ASCII classes, so that a log line which merely mentions an error matches
/// none.
pub struct Rule {
    pub patterns: &'static [&'static str],
    meaning: Meaning,
}

impl Rule {
    pub const fn fixed(patterns: &'static [&'static str], sign: Sign) -> Self {
        let meaning = Meaning::Fixed(sign);
        Self { patterns, meaning }
    }

    /// For a line whose meaning depends on its counts or on the lines around it.
    pub const fn judged(
        patterns: &'static [&'static str],
        judge: fn(&Place) -> Option<Sign>,
    ) -> Self {
        let meaning = Meaning::Judged(judge);
        Self { patterns, meaning }
    }
}

static RULES: LazyLock<Vec<(Format, &Rule)>> = LazyLock::new(|| {
    let rules = |format: &'static Format| format.rules.iter().map(|rule| (*format, rule));
    catalog::formats().flat_map(rules).collect()
});

static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSetBuilder::new(
        RULES
            .iter()
            .map(|(_, rule)| format!("^(?:{})", rule.patterns.join("|"))),
    )
    .unicode(false)
    .build()
    .expect("the patterns are valid")
});

/// What the lines say, in their order, each with its index.
pub fn signs(lines: &[&str]) -> Vec<(usize, Format, Sign)> {
    let mut hits = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if PATTERNS.is_match(line.as_bytes()) {
            let rules = PATTERNS.matches(line.as_bytes());
            hits.extend(rules.into_iter().map(|rule| (rule, index)));
        }
    }
    hits.sort_unstable();

    let mut signs = Vec::new();
    for hits in hits.chunk_by(|one, next| one.0 == next.0) {
        let (format, rule) = &RULES[hits[0].0];
        let mut start = 0;
        for (nth, &(_, index)) in hits.iter().enumerate() {
            let end = hits.get(nth + 1).map_or(lines.len(), |next| next.1);
            let sign = match rule.meaning {
                Meaning::Fixed(sign) => Some(sign),
                Meaning::Judged(judge) => judge(&Place {
                    above: &lines[start..index],
                    line: lines[index],
                    below: &lines[index + 1..end],
                }),
            };
            signs.extend(sign.map(|sign| (index, *format, sign)));
            start = index + 1;
        }
    }
    signs.sort_by_key(|&(index, ..)| index);
    signs
}
