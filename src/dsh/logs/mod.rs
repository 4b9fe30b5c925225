//! DSH's stored session logs, formats 0 to 4: finding them, and reading them one event at a time.
//!
//! Nothing here writes. The layout and the rows are those of DSH's `session-persistence-jsonl`.

mod decode;
mod discover;
mod lines;
mod packed;
mod progress;
mod reader;
mod recent;
mod turns;

use std::fmt;
use std::io;
use std::path::PathBuf;

pub use discover::{Store, StoredLog, session_at};
pub use progress::Progress;
pub use reader::LogReader;
pub use recent::{Unopened, may_hold_since, written_at};
pub use turns::StoredTurn;

use crate::canonical::ParseError;

/// The newest format of stored log that is read.
pub const NEWEST_FORMAT: u64 = 4;

/// The longest line that is read. DSH moves tool output over 50 KB out of the log.
pub const MAX_LINE_BYTES: u64 = 256 << 20;

/// The longest first line, so that a large file of another kind is refused quickly.
const MAX_HEADER_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Io(io::Error),
    #[error("not a stored session log: {0}")]
    NotALog(&'static str),
    #[error("format {0} is newer than this program reads (0 to {NEWEST_FORMAT})")]
    NewerFormat(u64),
    #[error("sessions that DSH keeps in SQLite are not read")]
    Database,
    #[error("the line is longer than the limit of {} MiB", max_bytes >> 20)]
    LineTooLong { max_bytes: u64 },
    /// What a crash leaves, or a write that is still under way.
    #[error("the log ends in the middle of a write")]
    Torn,
    #[error("the zstd data is damaged: {0}")]
    Corrupt(io::Error),
    #[error("the line is not UTF-8")]
    NotUtf8,
    #[error(transparent)]
    NotJson(#[from] ParseError),
    #[error("the line is not an event: it needs a type, a whole seq and time, and data")]
    NotAnEvent,
    #[error("malformed packed row: {0}")]
    BadRow(&'static str),
    #[error("seq {found} stands where seq {expected} should")]
    OutOfSequence { expected: u64, found: u64 },
}

/// A problem, and where it is.
#[derive(Debug)]
pub struct Fault {
    pub path: PathBuf,
    /// Counted from 1, after decompression.
    pub line: Option<u64>,
    pub problem: Problem,
}

impl Fault {
    /// A torn end is no damage: DSH drops it when it next loads the session.
    pub fn is_damage(&self) -> bool {
        !matches!(self.problem, Problem::Torn)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(formatter, ", line {line}")?;
        }
        write!(formatter, ": {}", self.problem)
    }
}

impl std::error::Error for Fault {}

impl serde::Serialize for Fault {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;

        let mut fault = serializer.serialize_struct("Fault", 3)?;
        fault.serialize_field("file", &self.path.to_string_lossy())?;
        fault.serialize_field("line", &self.line)?;
        fault.serialize_field("cause", &self.problem.to_string())?;
        fault.end()
    }
}
