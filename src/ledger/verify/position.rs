//! How far a reader or writer has come, and how it finds that place again.

use std::fs::File;
use std::path::Path;

use super::trust::{KeySource, Pin};
use crate::disk;
use crate::ledger::format::chain::{Chain, Identity};
use crate::ledger::format::lines::{FilePlace, RawLine};
use crate::ledger::{Cause, Error, Layout};
use crate::tlog::{self, Hash, SignedCheckpoint};

#[derive(Clone, Debug)]
pub(crate) struct Position {
    pub chain: Chain,
    /// The local checkpoint, which is known to agree with `chain`.
    pub checkpoint: SignedCheckpoint,
    /// `None` between a rotation's two steps, and before the first record.
    pub active: Option<ActiveFile>,
    pub key_source: KeySource,
}

impl Position {
    pub fn has_unsigned_records(&self) -> bool {
        self.checkpoint.claim().size < self.chain.size()
    }

    /// This head as something that `found` must contain, unless `found` has replaced our chain.
    pub fn pin_in(&self, found: &Identity, layout: &Layout) -> Result<Option<Pin>, Error> {
        let log_id = &self.chain.identity.log_id;
        if found.replaces(log_id) {
            return Ok(None);
        }
        if found.log_id != *log_id {
            return Err(Cause::OtherChain(found.log_id.origin()).in_file(layout.active()));
        }
        Ok(Some(Pin {
            size: self.chain.size(),
            root: self.chain.tree.root(),
            by: "this process's last look at it".to_owned(),
        }))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ActiveFile {
    pub first_sequence: u64,
    pub first: Landmark,
    pub last: Landmark,
    pub end: FilePlace,
    /// False where an editor has dropped the last line feed of a signed line.
    pub ends_in_newline: bool,
}

impl ActiveFile {
    pub fn new(first_sequence: u64, first: Landmark) -> Self {
        Self {
            first_sequence,
            first,
            last: first,
            end: FilePlace::default(),
            ends_in_newline: true,
        }
    }

    pub fn pass(&mut self, line: &RawLine<'_>) {
        self.end = line.end();
        self.ends_in_newline = line.is_terminated();
    }

    /// Whether `file` is this segment with our last record in its place. Inodes get reused, so
    /// only content can tell.
    pub fn is_still(&self, file: &File, length: u64, path: &Path) -> disk::Result<bool> {
        Ok(self.ends_in_newline
            && length >= self.end.offset
            && self.first.stands_in(file, path)?
            && self.last.stands_in(file, path)?)
    }
}

/// A record's line, and where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Landmark {
    start: FilePlace,
    length: u64,
    leaf: Hash,
}

impl Landmark {
    pub fn of(line: &RawLine<'_>, leaf: Hash) -> Self {
        Self {
            start: line.start,
            length: line.bytes.len() as u64,
            leaf,
        }
    }

    fn stands_in(&self, file: &File, path: &Path) -> disk::Result<bool> {
        let line = RawLine {
            start: self.start,
            bytes: &disk::read_at(file, path, self.start.offset, self.length)?,
        };
        Ok(line.is_terminated() && tlog::leaf_hash(line.content()) == self.leaf)
    }
}
