//! A shell command's language, how it ended and what it printed.
//!
//! `dsh::event` reads these from the host's results, and `checks` judges by them.

use crate::identifier::fixed_words;

fixed_words! {
    /// The language that a command is written in.
    pub enum Shell {
        Bash,
        Pwsh,
    }
}

/// How the call that ran a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// It exited with an error after the sandbox had denied it something.
    SandboxDenied,
    /// It failed, and said that the disk is full.
    DiskFull,
    TimedOut,
    Signalled,
    /// The user or the agent stopped it.
    Cancelled,
    /// Refused before anything ran.
    Rejected,
    Running,
    /// An older persistent shell gave no marker: the command exited 0, or it waits for input.
    Unmarked,
    /// It ended, with an exit code that the trace does not hold.
    Unknown,
}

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

/// What a command printed. A terminal merges the two streams into `stdout`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub kept: Kept,
}

impl Output {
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
