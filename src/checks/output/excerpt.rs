//! The part of a check's output that shows what failed. No verdict depends on this.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;

/// An output of this many lines is shown whole, and as many of its last where nothing stands out.
const SHORT: usize = 12;
const MAX_NAMES: usize = 12;
const LINES_OF_CAUSE: usize = 7;
const MAX_LINE_CHARS: usize = 200;

/// A line that names a failing test, or gives a compiler's or linter's finding.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let starts = r"FAIL|ERROR|Failed |not ok |--- FAIL|[✖✗✘✕×●] |[0-9]+\) |rspec \./|\(fail\)|\[(ERROR|FAIL|  FAILED)";
    let pattern =
        format!(r"^[ \t]*({starts})| (FAILED|FAIL|ERROR)($| )|(^| )error(:|\[| TS| {{2}})");
    Regex::new(&pattern).expect("the pattern is valid")
});
/// A line that begins to say why a test failed.
static CAUSE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^E  |Error(:| \[)|Exception:|panicked at|[Ee]xpected|[Aa]ssert(ion)? ?[Ff]ail";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The lines that name failures, and those around the first cause. `…` stands for lines left out.
pub fn of(lines: &[&str]) -> Option<String> {
    let is_stack_frame =
        |line: &str| line.starts_with("  ") && line.trim_start().starts_with("at ");
    let first = |pattern: &Regex| lines.iter().position(|line| pattern.is_match(line));
    let mut kept = BTreeSet::new();
    if let Some(cause) = first(&CAUSE).or_else(|| first(&NAME)) {
        let around = cause.saturating_sub(1)..lines.len().min(cause + LINES_OF_CAUSE);
        kept.extend(around.take_while(|&at| at <= cause || !is_stack_frame(lines[at])));
    }
    let mut seen = HashSet::<_>::from_iter(kept.iter().map(|&at| lines[at]));
    let names = (0..lines.len()).filter(|&at| NAME.is_match(lines[at]) && seen.insert(lines[at]));
    kept.extend(names.take(MAX_NAMES));
    if kept.is_empty() || lines.len() <= SHORT {
        kept.extend(lines.len().saturating_sub(SHORT)..lines.len());
    }
    let mut excerpt = Vec::new();
    for &at in &kept {
        if !excerpt.is_empty() && !kept.contains(&(at - 1)) {
            excerpt.push("…".to_owned());
        }
        excerpt.push(lines[at].chars().take(MAX_LINE_CHARS).collect());
    }
    (!excerpt.is_empty()).then(|| excerpt.join("\n"))
}
