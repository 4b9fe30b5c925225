//! One stored log as the events that DSH published, holding one line at a time.

use std::path::{Path, PathBuf};

use super::decode::Decoder;
use super::lines::Lines;
use super::{Fault, MAX_HEADER_BYTES, MAX_LINE_BYTES, NEWEST_FORMAT, Problem, Progress};
use crate::canonical::{Parser, Value};
use crate::dsh::event::{Event, Header};

pub struct LogReader {
    path: PathBuf,
    header: Header,
    format: u64,
    lines: Lines,
    decoder: Decoder,
}

impl LogReader {
    /// Opens a log and reads its header. A name that ends in `.zstd` or `.zst` means compressed.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self, Fault> {
        Self::start(path, progress).map_err(|problem| Fault {
            path: path.to_owned(),
            line: None,
            problem,
        })
    }

    fn start(path: &Path, progress: &Progress) -> Result<Self, Problem> {
        let mut lines = Lines::open(path, progress)?;
        if !lines.advance(MAX_HEADER_BYTES)? {
            return Err(Problem::NotALog("it is empty"));
        }
        let (header, format) = match Parser::default().parse(lines.text()?) {
            Ok(first_line) => read_header(first_line)?,
            Err(_) => return Err(Problem::NotALog("its first line is not JSON")),
        };
        Ok(Self {
            path: path.to_owned(),
            decoder: Decoder::new(header.created_at.unwrap_or(0)),
            header,
            format,
            lines,
        })
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn format(&self) -> u64 {
        self.format
    }

    /// The next event in the order of the file, or the fault that stands in its place.
    ///
    /// Reading goes on after a bad line. After any other fault the log is at its end.
    pub fn next_event(&mut self) -> Option<Result<Event<'_>, Fault>> {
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
}

fn read_header(line: Value<'_>) -> Result<(Header, u64), Problem> {
    if line.get("type").and_then(Value::as_str).as_deref() != Some("session") {
        return Err(Problem::NotALog("its first line is not a session header"));
    }
    // A newer format may have another header, so the version is judged first.
    let format = match line.get("version").and_then(Value::as_u64) {
        None => return Err(Problem::NotALog("its header has no version")),
        Some(format) if format > NEWEST_FORMAT => return Err(Problem::NewerFormat(format)),
        Some(format) => format,
    };
    let header = Header::read(line).ok_or(Problem::NotALog("its header has no id"))?;
    Ok((header, format))
}
