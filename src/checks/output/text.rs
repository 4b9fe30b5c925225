//! Turns terminal output into the lines that a person would see, and reads the counts in them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::checks::pattern;

/// ECMA-48 control sequences, operating system commands (links, titles), short escapes and the BOM.
static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\r\x1b\[[02]?K|\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07?|[ -/]*[0-~])|\x{feff}")
});

pub fn strip_escapes(text: &str) -> Cow<'_, str> {
    ESCAPES.replace_all(text, |found: &Captures<'_>| {
        // Without the space, a line that was erased and left empty would seem to end in CRLF.
        if found[0].starts_with('\r') {
            "\r \r"
        } else {
            ""
        }
    })
}

/// The lines, each as it stands after its last carriage return.
pub fn lines(text: &str) -> Vec<&str> {
    let (mut lines, mut start, mut shown) = (Vec::new(), 0, "");
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
        if start < end {
            shown = text[start..end].trim_end();
        }
        let ends_line = text
            .as_bytes()
            .get(end)
            .map_or(!shown.is_empty(), |byte| *byte == b'\n');
        if ends_line {
            lines.push(std::mem::take(&mut shown));
        }
        start = end + 1;
    }
    lines
}

pub fn without_blanks<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    lines
        .iter()
        .copied()
        .filter(|line| !line.is_empty())
        .collect()
}

/// `app:test: ` of Turbo, `app test: ` of pnpm and Bun, and `[test] ` of mise and concurrently.
static TASK_PREFIX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)^(?:[a-z@.][\w@/.-]*[: ][a-z][\w:-]*:|\[[a-z0-9][\w:-]*\]) "));

/// What a task printed, if a task runner has put its name before the line.
pub fn without_task_prefix(line: &str) -> Option<&str> {
    // Far cheaper than the pattern, and most lines have neither.
    memchr::memchr2(b':', b']', line.as_bytes())?;
    TASK_PREFIX.find(line).map(|prefix| &line[prefix.end()..])
}

/// The sum of the numbers that stand before any of `labels`, as in `2 failed, 1 error`.
pub fn count_before(line: &str, labels: &[&str]) -> u64 {
    sum(word_pairs(line).filter_map(|(number, label)| labels.contains(&label).then_some(number)))
}

/// The sum of the numbers that stand after any of `labels`, as in `Failures: 2, Errors: 1`.
pub fn count_after(line: &str, labels: &[&str]) -> u64 {
    sum(word_pairs(line).filter_map(|(label, number)| labels.contains(&label).then_some(number)))
}

fn word_pairs(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = line
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    words.clone().zip(words.skip(1))
}

/// Saturates, so that an absurd count of failures still counts as failures.
fn sum<'a>(words: impl Iterator<Item = &'a str>) -> u64 {
    words
        .filter(|word| word.bytes().all(|byte| byte.is_ascii_digit()))
        .map(|digits| digits.parse().unwrap_or(u64::MAX))
        .fold(0, u64::saturating_add)
}
