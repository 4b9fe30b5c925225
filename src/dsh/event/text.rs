//! The rendered text of a result, and the notes that the host adds to its end.

use std::borrow::Cow;

use super::string;
use crate::canonical::{Parser, Value};
use crate::shell::Kept;

/// More than all the markers and notices that can end a result.
const END_BYTES: usize = 4096;

/// How much of a result is wanted. Most commands hold no check, and their output is never decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Status,
    StatusAndOutput,
}

impl Reading {
    pub(super) fn decode(self, text: Value<'_>) -> Option<Cow<'_, str>> {
        match self {
            Self::Status => ends(text),
            Self::StatusAndOutput => text.as_str(),
        }
    }
}

/// The strings in a list of content blocks.
pub(super) fn blocks<'a>(content: Value<'a>) -> impl Iterator<Item = Value<'a>> {
    let is_text = |block: &Value| string(*block, "type").as_deref() == Some("text");
    content
        .items()
        .filter(is_text)
        .filter_map(|block| block.get("text"))
}

/// The first line and the last lines of a string, without decoding what lies between them.
fn ends(text: Value<'_>) -> Option<Cow<'_, str>> {
    let source = text.source();
    let early = &source.as_bytes()[..source.len().saturating_sub(END_BYTES)];
    let first = memchr::memmem::find(early, b"\\n");
    let (Some(first), Some(last)) = (first, memchr::memmem::rfind(early, b"\\n")) else {
        return text.as_str();
    };
    // Either match may be the end of `\\n`. The join is a valid string all the same.
    let joined = [&source[..first], &source[last..]].concat();
    let ends = Parser::default()
        .parse(&joined)
        .ok()?
        .as_str()?
        .into_owned();
    Some(ends.into())
}

pub(super) fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// The text from its last line that begins with one of `openings`, and what stands before that.
pub(super) fn from_last_line_with<'a>(
    text: &'a str,
    openings: &[&str],
) -> Option<(&'a str, &'a str)> {
    let starts = memchr::memrchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let is_opened = |at: &usize| openings.iter().any(|it| text[*at..].starts_with(it));
    starts
        .chain([0])
        .find(is_opened)
        .map(|at| text.split_at(at))
}

/// Splits off the last line, which is empty when the text ends in a newline.
pub(super) fn last_line(text: &str) -> (&str, &str) {
    text.rsplit_once('\n').unwrap_or(("", text))
}

/// What stands between `opening` and the closing bracket of a marker.
pub(super) fn marker<'a>(line: &'a str, opening: &str) -> Option<&'a str> {
    line.strip_prefix(opening)?.strip_suffix(']')
}

/// Splits off a final marker whose content is free text, and so may span lines.
pub(super) fn long_marker<'a>(text: &'a str, opening: &str) -> Option<(&'a str, &'a str)> {
    let inside = text.strip_suffix(']')?;
    let starts_line = |at: &usize| *at == 0 || inside[..*at].ends_with('\n');
    let at = inside
        .rmatch_indices(opening)
        .map(|(at, _)| at)
        .find(starts_line)?;
    Some((
        &inside[..at.saturating_sub(1)],
        &inside[at + opening.len()..],
    ))
}

/// The text without the notice of a result too large for the log, and how much of it was kept: of
/// such a result only a head and a tail, and the middle may be where stdout ended.
pub(super) fn without_spill_notice(text: &str) -> (&str, Kept) {
    const WORDS: &str = " Full formatted result stored at: ";
    let (preview, notice) = last_line(text);
    if notice.starts_with('(') && notice.ends_with(')') && notice.contains(WORDS) {
        return (preview.strip_suffix('\n').unwrap_or(preview), Kept::Part);
    }
    let is_followed = from_last_line_with(text, &["(Omitted "])
        .is_some_and(|(_, rest)| first_line(rest).contains(WORDS));
    (text, if is_followed { Kept::Part } else { Kept::All })
}
