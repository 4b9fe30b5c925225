//! Takes a chain's lines one after another, and tells crash debris from damage.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::position::{ActiveFile, Landmark, Position};
use super::trust::{KeySource, Pin};
use crate::digest::Digest;
use crate::ledger::format::chain::{Chain, Line, Link};
use crate::ledger::format::leaves;
use crate::ledger::format::lines::{FilePlace, RawLine, Stretch};
use crate::ledger::format::snapshot::KeptCheckpoint;
use crate::ledger::{Cause, Error, Layout};
use crate::tlog::Frontier;

pub(crate) type Visit<'a> = &'a mut dyn FnMut(&Line<'_>);

pub(crate) struct Walked {
    pub position: Position,
    /// Where crash debris begins in the active file.
    pub debris: Option<FilePlace>,
}

/// Where a closed segment took an earlier walk. It holds for as long as the file is not touched.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Shortcut {
    pub first: u64,
    /// The hash of the record before the segment.
    pub follows: Option<Digest>,
    pub tree: Frontier,
    pub last_hash: Option<Digest>,
    pub pruned_before: u64,
}

/// The state of a walk from one line to the next.
pub(crate) struct Walker<'a> {
    chain: Chain,
    /// Those not reached yet, largest first.
    pub pins: Vec<Pin>,
    /// The size of the largest checkpoint.
    signed: u64,
    /// What the signed `pruned` records so far excuse.
    pub pruned_before: u64,
    /// The file being read, once it has a record.
    pub file: Option<ActiveFile>,
    visit: Visit<'a>,
}

impl<'a> Walker<'a> {
    pub fn new(
        chain: Chain,
        checkpoints: impl IntoIterator<Item = Pin>,
        own_head: Option<Pin>,
        visit: Visit<'a>,
    ) -> Self {
        let mut pins: Vec<_> = checkpoints.into_iter().collect();
        let signed = pins.iter().map(|pin| pin.size).max().unwrap_or(0);
        pins.extend(own_head);
        pins.sort_by_key(|pin| std::cmp::Reverse(pin.size));
        Self {
            chain,
            pins,
            signed,
            pruned_before: 0,
            file: None,
            visit,
        }
    }

    pub fn check_pins(&mut self, path: &Path) -> Result<(), Error> {
        check_pins(&mut self.pins, &self.chain.tree, path)
    }

    /// Rebuilds the tree of the pruned records from their leaves, for the checkpoints among them.
    pub fn cross_pruned(&mut self, layout: &Layout, start: &Frontier) -> Result<(), Error> {
        let path = layout.leaves();
        let mut tree = Frontier::default();
        leaves::for_each(layout, start.size(), |leaf| {
            check_pins(&mut self.pins, &tree, &path)?;
            tree.push(leaf);
            Ok(())
        })?;
        if tree != *start {
            return Err(Cause::WrongLeaves.in_file(&path));
        }
        Ok(())
    }

    /// Passes a segment without its lines. False if it does not continue the chain, or if a
    /// checkpoint lies within it or before it: only its lines can tell then.
    pub fn skip(&mut self, shortcut: &Shortcut) -> bool {
        let end = shortcut.tree.size();
        let is_next =
            (shortcut.first, shortcut.follows) == (self.chain.size(), self.chain.last_hash);
        if !is_next || self.has_pin_before(end) || self.signed < end {
            return false;
        }
        (self.chain.tree, self.chain.last_hash) = (shortcut.tree.clone(), shortcut.last_hash);
        self.pruned_before = self.pruned_before.max(shortcut.pruned_before);
        true
    }

    pub fn has_pin_before(&self, size: u64) -> bool {
        self.pins.last().is_some_and(|pin| pin.size < size)
    }

    /// Reads on to the end of a file, or to where crash debris begins.
    pub fn read(
        &mut self,
        stretch: &Stretch<'_>,
        is_active: bool,
    ) -> Result<Option<FilePlace>, Error> {
        let mut debris = None;
        stretch.scan(Link::check, |line, link| {
            let Some(link) = link else {
                self.file.iter_mut().for_each(|file| file.pass(&line));
                return Ok(true);
            };
            // JSON holds no NUL, so a line that checks needs no search for one.
            let is_torn = !line.is_terminated() || (link.is_err() && line.bytes.contains(&0));
            let is_whole_line = line.is_terminated() || line.end().offset == stretch.end;
            if is_active && is_torn && self.pins.is_empty() {
                debris = (is_whole_line || line.bytes.contains(&0)).then_some(line.start);
            }
            if debris.is_none() {
                (link.and_then(|link| self.take(&line, &link)))
                    .map_err(|cause| cause.at(stretch.path, line.start.line_number()))?;
                self.check_pins(stretch.path)?;
            }
            Ok(debris.is_none())
        })?;
        Ok(debris)
    }

    fn take(&mut self, raw: &RawLine<'_>, link: &Link) -> Result<(), Cause> {
        let (bytes, size) = (raw.content(), self.chain.size());
        if self.file.is_none() && link.is_segment && link.sequence > size {
            return Err(Cause::MissingRecords {
                from: size,
                to: link.sequence - 1,
            });
        }
        self.chain.extend(link, bytes, self.file.is_none())?;
        let landmark = Landmark::of(raw, link.leaf);
        let file = (self.file).get_or_insert_with(|| ActiveFile::new(link.sequence, landmark));
        file.last = landmark;
        file.pass(raw);
        let place = raw.start.offset..raw.end().offset;
        let line = Line::new(bytes, link, link.sequence < self.signed, place);
        self.pruned_before = self.pruned_before.max(line.pruned_before());
        (self.visit)(&line);
        Ok(())
    }

    pub fn finish(
        self,
        layout: &Layout,
        local: &KeptCheckpoint,
        debris: Option<FilePlace>,
        key_source: KeySource,
    ) -> Result<Walked, Error> {
        let found = self.chain.size();
        match (&self.file, self.pins.first().cloned()) {
            (Some(_), None) => {}
            (None, None) if local.size() == found => {}
            (None, _) => return Err(Cause::NoActiveFile.in_file(layout.active())),
            (Some(file), Some(Pin { size, by, .. })) => {
                let cause = Cause::CutShort { found, size, by };
                return Err(cause.at(layout.active(), file.end.line_number()));
            }
        }
        let position = Position {
            chain: self.chain,
            checkpoint: local.note.clone(),
            active: self.file,
            key_source,
        };
        Ok(Walked { position, debris })
    }
}

fn check_pins(pins: &mut Vec<Pin>, tree: &Frontier, path: &Path) -> Result<(), Error> {
    while let Some(Pin { size, root, by }) = pins.pop_if(|pin| pin.size <= tree.size()) {
        if size != tree.size() || root != tree.root() {
            return Err(Cause::Rewritten { size, by }.in_file(path));
        }
    }
    Ok(())
}
