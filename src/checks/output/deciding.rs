//! Which line of a check's output to show for its result. No verdict depends on this.

use std::cmp::Reverse;

use super::section::Section;
use super::{Kind, Outcome, Summary};

const MAX_CHARS: usize = 300;
/// How far the lines of one summary may lie from the one that its rule matches.
const REACH: usize = 12;
const FAILURE_WORDS: [&str; 8] = [
    "fail",
    "error",
    "not",
    "abort",
    "problem",
    "issue",
    "threshold",
    "uncaught",
];
const PASS_WORDS: [&str; 3] = ["pass", "ok", "success"];

/// That of the first failure among the check's `own` summaries, or else of its last pass.
pub fn line(section: &Section<'_>, own: &[Summary], kind: Kind) -> Option<String> {
    let summary = own.iter().max_by_key(|it| {
        let is_failure = it.outcome == Outcome::Failed;
        let is_told = (
            it.format.kind == kind,
            it.outcome == Outcome::Passed,
            it.details.counts.is_some(),
        );
        (is_failure, is_told, is_failure.then_some(Reverse(it.line)))
    })?;
    let is_test = summary.format.kind == Kind::Test;
    let words: &[&str] = match summary.outcome {
        Outcome::Failed if is_test || section.checks.len() == 1 => &FAILURE_WORDS,
        Outcome::Passed if is_test => &PASS_WORDS,
        _ => &[],
    };
    // A summary of several lines is matched by its most distinctive one, such as a rule or a total.
    let is_another_tools = |place: usize| {
        let mut read = section.reading.lines.iter();
        read.any(|(line, format)| *line == place && *format != summary.format)
    };
    let nearest =
        (0..=REACH).flat_map(|by| [summary.line.checked_sub(by), Some(summary.line + by)]);
    let telling = nearest.flatten().find(|&place| {
        (section.lines.get(place)).is_some_and(|line| tells(line, words))
            && (place == summary.line || !is_another_tools(place))
    });
    let line = section.lines[telling.unwrap_or(summary.line)];
    let misleads = summary.outcome == Outcome::Failed
        && !tells(line, &FAILURE_WORDS)
        && tells(line, &PASS_WORDS);
    (!misleads).then(|| line.trim().chars().take(MAX_CHARS).collect())
}

/// Whether the line has a word that begins like one of `words`, and does not count it as 0.
fn tells(line: &str, words: &[&str]) -> bool {
    let is_break = |it: char| !it.is_alphanumeric() && it != ':';
    let tokens = Vec::from_iter(
        line.split(is_break)
            .filter(|it| !it.is_empty())
            .take(MAX_CHARS),
    );
    tokens.iter().enumerate().any(|(at, token)| {
        let begins = |word: &&str| {
            token
                .get(..word.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(word))
        };
        let before =
            (tokens[..at].last()).filter(|it| !token.ends_with(':') && it.parse::<u64>().is_ok());
        words.iter().any(begins) && before.or(tokens.get(at + 1)) != Some(&"0")
    })
}
