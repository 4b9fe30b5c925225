//! Reads a JSON Lines file in blocks, examining the lines on several cores.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::{mem, panic, thread};

use crate::disk::{self, During};
use crate::ledger::{Cause, Error};

/// The longest line that is read or written. A turn summary with 10,000 checks takes 3 MiB.
pub const MAX_LINE_BYTES: usize = 32 << 20;
/// A `segment` record is far shorter than this.
const MAX_FIRST_LINE_BYTES: u64 = 256 << 10;
const BLOCK_BYTES: usize = 1 << 20;
/// How far reading runs ahead of the line in hand. Each block in between has a thread.
const AHEAD_BYTES: usize = 4 * BLOCK_BYTES;
const BOM: &[u8] = "\u{feff}".as_bytes();

/// A place in a file, between two lines.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FilePlace {
    pub offset: u64,
    /// How many line feeds come before it.
    pub newlines: u64,
}

impl FilePlace {
    pub fn line_number(self) -> u64 {
        self.newlines + 1
    }
}

/// One line as it is in the file.
pub(crate) struct RawLine<'a> {
    pub start: FilePlace,
    /// With its line feed, if it has one.
    pub bytes: &'a [u8],
}

impl<'a> RawLine<'a> {
    pub fn is_terminated(&self) -> bool {
        self.bytes.ends_with(b"\n")
    }

    pub fn end(&self) -> FilePlace {
        FilePlace {
            offset: self.start.offset + self.bytes.len() as u64,
            newlines: self.start.newlines + u64::from(self.is_terminated()),
        }
    }

    /// The line without a BOM and line ending.
    pub fn content(&self) -> &'a [u8] {
        content(self.bytes)
    }
}

fn content(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix(BOM).unwrap_or(line);
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

fn split_lines(block: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = block;
    std::iter::from_fn(move || {
        let end = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
        rest.split_off(..end).filter(|line| !line.is_empty())
    })
}

/// The content of each line of `block` that is not blank.
pub(crate) fn contents(block: &[u8]) -> impl Iterator<Item = &[u8]> {
    (split_lines(block).map(content)).filter(|line| !line.trim_ascii().is_empty())
}

/// The bytes of a file from `start` up to the offset `end`.
pub(crate) struct Stretch<'a> {
    pub file: &'a File,
    pub path: &'a Path,
    pub start: FilePlace,
    pub end: u64,
}

impl<'a> Stretch<'a> {
    pub fn whole(file: &'a File, path: &'a Path) -> disk::Result<Self> {
        Ok(Self::up_to(disk::length(file, path)?, file, path))
    }

    pub fn up_to(end: u64, file: &'a File, path: &'a Path) -> Self {
        Self {
            file,
            path,
            start: FilePlace::default(),
            end,
        }
    }

    /// Calls `examine` on the content of each line that is not blank, in parallel, and then `take`
    /// on every line in order, until it answers false. A line past the limit is handed over cut.
    pub fn scan<Scratch: Default, Found: Send>(
        &self,
        examine: impl Fn(&mut Scratch, &[u8]) -> Found + Sync,
        mut take: impl FnMut(RawLine<'_>, Option<Found>) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let examine_block = &|block: Vec<u8>| {
            let mut scratch = Scratch::default();
            let found = |line: &[u8]| {
                let text = content(line);
                let is_blank = text.trim_ascii().is_empty() && text.len() <= MAX_LINE_BYTES;
                (line.len(), (!is_blank).then(|| examine(&mut scratch, text)))
            };
            (split_lines(&block).map(found).collect::<Vec<_>>(), block)
        };
        let mut file = self.file;
        (file.seek(SeekFrom::Start(self.start.offset))).during("read", self.path)?;
        let mut blocks = Blocks {
            unread: file.take(self.end.saturating_sub(self.start.offset)),
            carried: Vec::new(),
        };
        let (mut place, mut spare) = (self.start, Vec::new());
        thread::scope(|scope| {
            let (mut ahead, mut ahead_bytes) = (VecDeque::new(), 0);
            loop {
                let (found, block) = if ahead_bytes < AHEAD_BYTES && !blocks.is_done() {
                    let block = (blocks.next(mem::take(&mut spare))).during("read", self.path)?;
                    if !ahead.is_empty() || !blocks.is_done() {
                        ahead_bytes += block.len();
                        ahead.push_back(scope.spawn(move || examine_block(block)));
                        continue;
                    }
                    // Most stretches are a few lines, which are not worth a thread.
                    examine_block(block)
                } else if let Some(oldest) = ahead.pop_front() {
                    let (found, block) =
                        oldest.join().unwrap_or_else(|it| panic::resume_unwind(it));
                    ahead_bytes -= block.len();
                    (found, block)
                } else {
                    return Ok(());
                };
                let mut at = 0;
                for (length, found) in found {
                    let line = RawLine {
                        start: place,
                        bytes: &block[at..at + length],
                    };
                    (at, place) = (at + length, line.end());
                    if !take(line, found)? {
                        return Ok(());
                    }
                }
                spare = block;
            }
        })
    }

    /// The number and content of the first line that is not blank.
    pub fn first_line(&self) -> Result<Option<(u64, Vec<u8>)>, Error> {
        let start = disk::read_at(self.file, self.path, 0, self.end.min(MAX_FIRST_LINE_BYTES))?;
        let mut lines = (1..).zip(split_lines(&start).map(content));
        let first = lines.find(|(_, line)| !line.trim_ascii().is_empty());
        Ok(first.map(|(number, line)| (number, line.to_vec())))
    }
}

/// Cuts a stretch at line ends.
struct Blocks<'a> {
    unread: io::Take<&'a File>,
    /// The start of the line that the last block did not hold whole.
    carried: Vec<u8>,
}

impl Blocks<'_> {
    fn is_done(&self) -> bool {
        self.unread.limit() == 0
    }

    /// Reads on until there is a whole line, into the memory of `block`.
    fn next(&mut self, mut block: Vec<u8>) -> io::Result<Vec<u8>> {
        block.clear();
        block.append(&mut self.carried);
        loop {
            let (kept, wanted) = (block.len(), self.unread.limit().min(BLOCK_BYTES as u64));
            block.reserve(wanted as usize);
            if self.unread.by_ref().take(wanted).read_to_end(&mut block)? == 0 {
                self.unread.set_limit(0);
            }
            if self.is_done() {
                return Ok(block);
            } else if let Some(at) = memchr::memrchr(b'\n', &block[kept..]) {
                self.carried.extend(block.drain(kept + at + 1..));
                return Ok(block);
            } else if block.len() > MAX_LINE_BYTES + 8 {
                return Ok(block);
            }
        }
    }
}

pub(crate) fn as_text(content: &[u8]) -> Result<&str, Cause> {
    if content.len() > MAX_LINE_BYTES {
        return Err(Cause::LineTooLong);
    }
    simdutf8::basic::from_utf8(content).map_err(|_| Cause::NotUtf8)
}

/// Has `examine` look at each line of a file that is not blank, in parallel. `check` gets each in
/// order, with the result and whether a line feed ends it. The first complaint becomes an error with
/// the line's number.
pub fn for_each_line<Found: Send>(
    path: &Path,
    examine: impl Fn(&str) -> Found + Sync,
    mut check: impl FnMut(&str, Found, bool) -> Result<(), Cause>,
) -> Result<(), Error> {
    let file = disk::open(path)?;
    let examine = |(): &mut (), content: &[u8]| as_text(content).map(&examine);
    Stretch::whole(&file, path)?.scan(examine, |line, found| {
        let check = |found| check(as_text(line.content())?, found, line.is_terminated());
        (found.map_or(Ok(()), |found| found.and_then(check)))
            .map_err(|cause| cause.at(path, line.start.line_number()))?;
        Ok(true)
    })
}
