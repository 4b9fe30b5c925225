//! What a command printed, and how much of it the host kept.

use super::text::{last_line, marker};

/// How much of a command's output is at hand, from most to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kept {
    #[default]
    All,
    /// Something is missing, but not the end of either stream.
    End,
    /// The end may be missing, and with it a runner's last word.
    Part,
}

/// A terminal merges the two streams into `stdout`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub kept: Kept,
}

const STDERR_HEADING: &str = "[stderr]\n";

/// The notes that follow a stream whose beginning was dropped.
const TRUNCATIONS: [&str; 2] = ["[output truncated", "[some output was dropped from memory"];

impl Output {
    /// Reads the host's rendering: stdout, then stderr under a heading.
    pub(super) fn from_rendered(body: &str, mut kept: Kept) -> Self {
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
        Self {
            stdout,
            stderr,
            kept,
        }
    }

    /// Adds what a job printed next, keeping the last `limit` bytes of each stream.
    pub fn append(&mut self, next: &Self, limit: usize) {
        self.kept = self.kept.max(next.kept);
        for (stream, more) in [
            (&mut self.stdout, &next.stdout),
            (&mut self.stderr, &next.stderr),
        ] {
            stream.push_str(more);
            let excess = stream.len().saturating_sub(limit);
            if excess > 0 {
                let start = (excess..).find(|&at| stream.is_char_boundary(at));
                *stream = stream.split_off(start.unwrap_or(excess));
                self.kept = self.kept.max(Kept::End);
            }
        }
    }
}
