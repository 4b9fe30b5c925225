//! What a command printed, from the host's rendering of it.

use super::text::{last_line, marker};
use crate::shell::{Kept, Output};

const STDERR_HEADING: &str = "[stderr]\n";

/// The notes that follow a stream whose beginning was dropped.
const TRUNCATIONS: [&str; 2] = ["[output truncated", "[some output was dropped from memory"];

/// Reads the host's rendering: stdout, then stderr under a heading.
pub(super) fn from_rendered(body: &str, mut kept: Kept) -> Output {
    let mut headings = body.match_indices(STDERR_HEADING).map(|(at, _)| at);
    let (stdout, stderr) = match headings.find(|&at| at == 0 || body[..at].ends_with('\n')) {
        Some(at) => (&body[..at], &body[at + STDERR_HEADING.len()..]),
        None if matches!(body, "(no output)" | "(no new output)") => ("", ""),
        None => (body, ""),
    };
    let [stdout, stderr] = [stdout, stderr].map(|stream| {
        let (before, line) = last_line(stream.strip_suffix('\n').unwrap_or(stream));
        if TRUNCATIONS.iter().any(|note| marker(line, note).is_some()) {
            kept = kept.max(Kept::End);
            return before.to_owned();
        }
        stream.to_owned()
    });
    Output {
        stdout,
        stderr,
        kept,
    }
}
