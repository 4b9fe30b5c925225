//! One stored log as the events that DSH published, holding one line at a time.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::decode::{Decoder, StoredEvent};
use super::lines::Lines;
use super::{Fault, MAX_HEADER_BYTES, MAX_LINE_BYTES, NEWEST_FORMAT, Problem};
use crate::canonical::{Parser, Value};

/// The first line of a stored log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogHeader {
    pub format: u64,
    pub id: String,
    pub created_at: i64,
    pub cwd: Option<String>,
    pub parent: Option<String>,
    pub is_subagent: bool,
    seed: Seed,
}

/// How a header says that its log begins with a copy of another session's events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Seed {
    /// Formats 0 and 1 count the events.
    Length(u64),
    /// Later formats end the copy with a marked event.
    Marked,
}

impl LogHeader {
    fn read(line: Value<'_>) -> Result<Self, Problem> {
        let text = |key| line.get(key)?.as_str().map(Cow::into_owned);
        let number = |key| line.get(key)?.as_u64();
        if text("type").as_deref() != Some("session") {
            return Err(Problem::NotALog("its first line is not a session header"));
        }
        let format = number("version").ok_or(Problem::NotALog("its header has no version"))?;
        if format > NEWEST_FORMAT {
            return Err(Problem::NewerFormat(format));
        }
        Ok(Self {
            format,
            id: text("id").ok_or(Problem::NotALog("its header has no id"))?,
            created_at: (line.get("createdAt").and_then(Value::as_i64))
                .ok_or(Problem::NotALog("its header has no creation time"))?,
            cwd: text("cwd"),
            parent: text("parentSession"),
            is_subagent: text("origin").as_deref() == Some("subagent"),
            seed: match line.get("isSeeded").and_then(Value::as_bool) {
                Some(true) => Seed::Marked,
                _ => Seed::Length(number("seedLength").unwrap_or(0)),
            },
        })
    }

    /// How many events at the start of the log at `path` were copied from another session.
    pub(super) fn inherited_events(&self, path: &Path) -> u64 {
        match self.seed {
            Seed::Length(length) => length,
            // A fork of a fork holds several marks, and the last one is its own.
            Seed::Marked => LogReader::open(path).map_or(0, LogReader::last_inherited_mark),
        }
    }
}

pub struct LogReader {
    path: PathBuf,
    header: LogHeader,
    lines: Lines,
    decoder: Decoder,
}

impl LogReader {
    /// Opens a log and reads its header. A name that ends in `.zstd` or `.zst` means compressed.
    pub fn open(path: &Path) -> Result<Self, Fault> {
        Self::read_header(path).map_err(|problem| Fault {
            path: path.to_owned(),
            line: None,
            problem,
        })
    }

    fn read_header(path: &Path) -> Result<Self, Problem> {
        let mut lines = Lines::open(path)?;
        if !lines.advance(MAX_HEADER_BYTES)? {
            return Err(Problem::NotALog("it is empty"));
        }
        let header = match Parser::default().parse(lines.text()?) {
            Ok(first_line) => LogHeader::read(first_line)?,
            Err(_) => return Err(Problem::NotALog("its first line is not JSON")),
        };
        Ok(Self {
            path: path.to_owned(),
            decoder: Decoder::new(header.created_at),
            header,
            lines,
        })
    }

    pub fn header(&self) -> &LogHeader {
        &self.header
    }

    /// The next event in the order of the file, or the fault that stands in its place.
    ///
    /// Reading goes on after a bad line. After any other fault the log is at its end.
    pub fn next_event(&mut self) -> Option<Result<StoredEvent<'_>, Fault>> {
        let event = if self.decoder.is_inside_row() {
            self.decoder.next_of_row()
        } else {
            match self.lines.advance(MAX_LINE_BYTES) {
                Ok(true) => (self.lines.text()).and_then(|line| self.decoder.first_of_line(line)),
                Ok(false) => return None,
                Err(problem) => Err(problem),
            }
        };
        let is_whole_line = self.lines.is_terminated();
        Some(event.map_err(|problem| Fault {
            path: self.path.clone(),
            line: Some(self.lines.number()),
            problem: match problem {
                Problem::NotUtf8 | Problem::NotJson(_) if !is_whole_line => Problem::Torn,
                problem => problem,
            },
        }))
    }

    fn last_inherited_mark(mut self) -> u64 {
        let mut mark = 0;
        while let Some(event) = self.next_event() {
            if let Ok(event) = event
                && event.event_type == "session/end-seed"
                && event.data.get("inherited").and_then(Value::as_bool) == Some(true)
            {
                mark = event.seq;
            }
        }
        mark
    }
}
