//! The lines of a stored log, plain or compressed, one at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::{Problem, Progress};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Lines {
    source: Box<dyn BufRead>,
    line: Vec<u8>,
    number: u64,
    finished: bool,
}

impl Lines {
    pub fn open(path: &Path, progress: &Progress) -> Result<Self, Problem> {
        let file = progress.watch(File::open(path).map_err(Problem::Io)?);
        let source: Box<dyn BufRead> = if is_compressed(path) {
            // The decoder goes on from frame to frame, and DSH writes one frame for each batch.
            let frames = zstd::Decoder::new(file).map_err(Problem::Io)?;
            Box::new(BufReader::new(frames))
        } else {
            Box::new(BufReader::new(file))
        };
        Ok(Self {
            source,
            line: Vec::new(),
            number: 0,
            finished: false,
        })
    }

    /// Moves to the next line that is not blank. False at the end, and ever after an error.
    pub fn advance(&mut self, max_bytes: u64) -> Result<bool, Problem> {
        while !self.finished {
            self.line.clear();
            self.number += 1;
            let read = (self.source.by_ref().take(max_bytes + 1)).read_until(b'\n', &mut self.line);
            self.finished = !self.is_terminated();
            read.map_err(read_problem)?;
            if self.finished && self.line.len() as u64 > max_bytes {
                return Err(Problem::LineTooLong { max_bytes });
            }
            if self.number == 1 && self.line.starts_with(BYTE_ORDER_MARK) {
                self.line.drain(..BYTE_ORDER_MARK.len());
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn text(&self) -> Result<&str, Problem> {
        str::from_utf8(&self.line).map_err(|_| Problem::NotUtf8)
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn is_terminated(&self) -> bool {
        self.line.ends_with(b"\n")
    }
}

fn is_compressed(path: &Path) -> bool {
    (path.extension()).is_some_and(|extension| extension == "zstd" || extension == "zst")
}

fn read_problem(error: io::Error) -> Problem {
    match error.kind() {
        _ if error.raw_os_error().is_some() => Problem::Io(error),
        io::ErrorKind::UnexpectedEof => Problem::Torn,
        _ => Problem::Corrupt(error),
    }
}
