//! Reads a JSON Lines file in blocks, examining the lines on several cores.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::{Cause, Error};
use crate::disk::{self, During};

/// The longest line that is read or written. A turn summary with 10,000 checks takes 3 MiB.
pub const MAX_LINE_BYTES: usize = 32 << 20;
/// A `segment` record is far shorter than this.
const MAX_FIRST_LINE_BYTES: u64 = 256 << 10;
const BLOCK_BYTES: usize = 2 << 20;
/// Below this, starting a thread costs more than it saves.
const MIN_SHARE_BYTES: usize = 128 << 10;
const MAX_THREADS: usize = 4;
const BOM: &[u8] = "\u{feff}".as_bytes();

/// A place in a file, between two lines.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub offset: u64,
    /// How many line feeds come before it.
    pub newlines: u64,
}

impl Place {
    pub fn line_number(self) -> u64 {
        self.newlines + 1
    }
}

/// One line as it is in the file.
pub(super) struct RawLine<'a> {
    pub start: Place,
    /// With its line feed, if it has one.
    pub bytes: &'a [u8],
}

impl<'a> RawLine<'a> {
    pub fn is_terminated(&self) -> bool {
        self.bytes.ends_with(b"\n")
    }

    pub fn end(&self) -> Place {
        Place {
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

/// The bytes of a file from `start` up to the offset `end`.
pub(super) struct Stretch<'a> {
    pub file: &'a File,
    pub path: &'a Path,
    pub start: Place,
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
            start: Place::default(),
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
        let examine_share = |share: &[u8]| -> Vec<(usize, Option<Found>)> {
            let mut scratch = Scratch::default();
            let found = |line| {
                let text = content(line);
                let is_blank = text.trim_ascii().is_empty() && text.len() <= MAX_LINE_BYTES;
                (line.len(), (!is_blank).then(|| examine(&mut scratch, text)))
            };
            split_lines(share).map(found).collect()
        };
        let mut file = self.file;
        (file.seek(SeekFrom::Start(self.start.offset))).during("read", self.path)?;
        let mut unread = file.take(self.end.saturating_sub(self.start.offset));
        let mut buffer = Vec::with_capacity(unread.limit().min(2 * BLOCK_BYTES as u64) as usize);
        let mut place = self.start;
        loop {
            let block = fill(&mut buffer, &mut unread).during("read", self.path)?;
            if block == 0 {
                return Ok(());
            }
            let mut at = 0;
            let found = in_parallel(&buffer[..block], &examine_share);
            for (length, found) in found.into_iter().flatten() {
                let line = RawLine {
                    start: place,
                    bytes: &buffer[at..at + length],
                };
                (at, place) = (at + length, line.end());
                if !take(line, found)? {
                    return Ok(());
                }
            }
            buffer.drain(..block);
        }
    }

    /// The number and content of the first line that is not blank.
    pub fn first_line(&self) -> Result<Option<(u64, Vec<u8>)>, Error> {
        let start = disk::read_at(self.file, self.path, 0, self.end.min(MAX_FIRST_LINE_BYTES))?;
        let mut lines = (1..).zip(split_lines(&start).map(content));
        let first = lines.find(|(_, line)| !line.trim_ascii().is_empty());
        Ok(first.map(|(number, line)| (number, line.to_vec())))
    }
}

/// Reads on until `buffer` holds a whole line, and says how much of it is to be examined.
fn fill(buffer: &mut Vec<u8>, unread: &mut impl Read) -> std::io::Result<usize> {
    loop {
        let kept = buffer.len();
        let added = (unread.by_ref().take(BLOCK_BYTES as u64)).read_to_end(buffer)?;
        match memchr::memrchr(b'\n', &buffer[kept..]) {
            Some(at) => return Ok(kept + at + 1),
            None if added == 0 || buffer.len() > MAX_LINE_BYTES + 8 => return Ok(buffer.len()),
            None => {}
        }
    }
}

/// Cuts `block` at line ends into one share for each core.
fn in_parallel<T: Send>(block: &[u8], work: &(impl Fn(&[u8]) -> T + Sync)) -> Vec<T> {
    if block.len() < 2 * MIN_SHARE_BYTES {
        return vec![work(block)];
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let share_bytes = (block.len() / cores.min(MAX_THREADS)).max(MIN_SHARE_BYTES);
    let share_from = |start: usize| -> Range<usize> {
        let least = (start + share_bytes).min(block.len());
        start..memchr::memchr(b'\n', &block[least..]).map_or(block.len(), |at| least + at + 1)
    };
    let mut shares = std::iter::successors(Some(share_from(0)), |before| {
        (before.end < block.len()).then(|| share_from(before.end))
    });
    std::thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        let others: Vec<_> =
            (shares.map(|share| scope.spawn(move || work(&block[share])))).collect();
        let mut results = vec![work(&block[own])];
        for other in others {
            let joined = other.join();
            results.push(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}

pub(super) fn as_text(content: &[u8]) -> Result<&str, Cause> {
    if content.len() > MAX_LINE_BYTES {
        return Err(Cause::LineTooLong);
    }
    str::from_utf8(content).map_err(|_| Cause::NotUtf8)
}

/// Hands `check` each line of a file that is not blank, with whether a line feed ends it. The first
/// complaint becomes an error with the line's number.
pub fn for_each_line(
    path: &Path,
    mut check: impl FnMut(&str, bool) -> Result<(), Cause>,
) -> Result<(), Error> {
    let file = disk::open(path)?;
    let take = |line: RawLine<'_>, not_blank: Option<()>| {
        if not_blank.is_some() {
            (as_text(line.content()).and_then(|text| check(text, line.is_terminated())))
                .map_err(|cause| cause.at(path, line.start.line_number()))?;
        }
        Ok(true)
    };
    Stretch::whole(&file, path)?.scan(|(): &mut (), _| (), take)
}
