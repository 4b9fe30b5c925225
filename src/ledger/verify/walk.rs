//! Follows a chain through its files and holds it against its checkpoints.
//!
//! This is the one check behind `verify`, start-up and every batch. They differ only in where they
//! begin: at record 0, at the segment that holds the oldest checkpoint, or where they last stopped.

use super::foreign;
use super::position::Position;
use super::trust::{Pin, Trust};
use super::walker::{Shortcut, Visit, Walked, Walker};
use crate::canonical::Parser;
use crate::disk;
use crate::ledger::format::chain::{Chain, Identity, Link};
use crate::ledger::format::lines::Stretch;
use crate::ledger::format::snapshot::{KeptCheckpoint, Snapshot};
use crate::ledger::{Cause, Error, Layout};

/// The first record that a walk must cover. It also covers whatever its checkpoints need.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    Beginning,
    ActiveFile,
}

/// By the first sequence of their segment. That of the oldest stands for the pruned leaves too.
type Shortcuts<'a> = &'a dyn Fn(u64) -> Option<&'a Shortcut>;

/// What a walk reads, and what it trusts.
pub(crate) struct Walk<'a> {
    pub layout: &'a Layout,
    pub snapshot: &'a Snapshot,
    pub trust: &'a Trust,
}

impl Walk<'_> {
    /// `None` if there is no ledger and no sign of one.
    pub fn from(&self, start: Start, visit: Visit<'_>) -> Result<Option<Walked>, Error> {
        if !self.has_ledger()? {
            return Ok(None);
        }
        let from = match start {
            Start::Beginning => 0,
            Start::ActiveFile => u64::MAX,
        };
        self.through_files(from, None, &|_| None, visit).map(Some)
    }

    /// From the beginning, without the lines of the segments whose shortcuts can be taken.
    pub fn with_shortcuts(
        &self,
        shortcuts: Shortcuts<'_>,
        visit: Visit<'_>,
    ) -> Result<Walked, Error> {
        if !self.has_ledger()? {
            return Err(Cause::NoLedger.in_file(self.layout.active()));
        }
        self.through_files(0, None, shortcuts, visit)
    }

    /// An error if there is none although there is a sign of one.
    fn has_ledger(&self) -> Result<bool, Error> {
        let exists = self.snapshot.checkpoint.is_some() || self.snapshot.has_records();
        match self.trust.sign_of_ledger() {
            Some(by) if !exists => Err(self.vanished(&by)),
            _ => Ok(exists),
        }
    }

    /// Reads what was added since `known`, and confirms that `known` is still part of the chain,
    /// unless a repair has replaced that chain.
    pub fn since(&self, known: &Position, visit: Visit<'_>) -> Result<Walked, Error> {
        if let Some(walked) = self.within_active_file(known, visit)? {
            return Ok(walked);
        }
        let log_id = (self.snapshot.checkpoint.as_ref()).and_then(KeptCheckpoint::log_id);
        let is_same_chain = log_id.as_ref() == Some(&known.chain.identity.log_id);
        let from = if is_same_chain { known.chain.size() } else { 0 };
        self.through_files(from, Some(known), &|_| None, &mut |line| {
            if line.sequence >= from {
                visit(line);
            }
        })
    }

    /// The usual case: the same file has only grown, and any new checkpoint lies in the new part.
    pub fn within_active_file(
        &self,
        known: &Position,
        visit: Visit<'_>,
    ) -> Result<Option<Walked>, Error> {
        let (Some((file, length)), Some(active), Some(local)) = (
            &self.snapshot.active,
            &known.active,
            &self.snapshot.checkpoint,
        ) else {
            return Ok(None);
        };
        let path = self.layout.active();
        let is_new = local.note != known.checkpoint;
        if (is_new && local.size() < known.chain.size()) || !active.is_still(file, *length, path)? {
            return Ok(None);
        }
        let pin = is_new.then(|| Pin::from_checkpoint(local, &known.chain.identity));
        let mut walker = Walker::new(known.chain.clone(), pin.transpose()?, None, visit);
        walker.file = Some(active.clone());
        walker.check_pins(path)?;
        let stretch = Stretch {
            file,
            path,
            start: active.end,
            end: *length,
        };
        let debris = walker.read(&stretch, true)?;
        (walker.finish(self.layout, local, debris, known.key_source)).map(Some)
    }

    fn through_files(
        &self,
        from: u64,
        known: Option<&Position>,
        shortcuts: Shortcuts<'_>,
        visit: Visit<'_>,
    ) -> Result<Walked, Error> {
        let Self {
            layout,
            snapshot,
            trust,
        } = self;
        let local = snapshot.checkpoint.as_ref();
        let oldest_pin = trust.oldest(local.and_then(KeptCheckpoint::log_id).as_ref());
        let needed = [local.map(KeptCheckpoint::size), oldest_pin];
        let from = needed.into_iter().flatten().fold(from, u64::min);
        let (segments, chain) = self.entry_point(from)?;
        let local = local.ok_or_else(|| Cause::NoCheckpoint.in_file(&layout.checkpoint()))?;

        let first_file = (segments.first()).map_or(layout.active().into(), |&n| layout.segment(n));
        let identity = &chain.identity;
        let key_source = (trust.check_key(identity)).map_err(|cause| cause.at(&first_file, 1))?;
        let mut pins = vec![Pin::from_checkpoint(local, identity)?];
        pins.extend(trust.pins(identity)?);
        let own_head = match known {
            Some(known) => known.pin_in(identity, layout)?,
            None => None,
        };
        let start = chain.tree.clone();
        let mut walker = Walker::new(chain, pins, own_head, visit);
        let is_pruned = start.size() > from;
        let needs_leaves = shortcuts(start.size()).is_none() || walker.has_pin_before(start.size());
        let leaves = (is_pruned && needs_leaves).then(|| walker.cross_pruned(layout, &start));
        if leaves.as_ref().is_none_or(Result::is_ok) {
            walker.check_pins(&first_file)?;
        } else {
            // Whether the leaves or the segments are at fault shows once the records are read.
            walker.pins.retain(|pin| pin.size > start.size());
        }

        for &first in segments {
            let path = layout.segment(first);
            if shortcuts(first).is_some_and(|shortcut| walker.skip(shortcut)) {
                walker.check_pins(&path)?;
                continue;
            }
            let file = disk::open(&path)?;
            walker.file = None;
            walker.read(&Stretch::whole(&file, &path)?, false)?;
            if (walker.file.as_ref()).is_none_or(|read| read.first_sequence != first) {
                return Err(Cause::MisplacedSegment.in_file(&path));
            }
        }
        walker.file = None;
        let debris = match &snapshot.active {
            Some((file, length)) => {
                walker.read(&Stretch::up_to(*length, file, layout.active()), true)?
            }
            None => None,
        };
        let excused = walker.pruned_before;
        let walked = walker.finish(layout, local, debris, key_source)?;
        if is_pruned && excused < start.size() {
            return Err(Cause::MissingPrefix(start.size()).at(&first_file, 1));
        }
        leaves.transpose()?;
        Ok(walked)
    }

    /// The closed segments to read so as to cover record `from`, and the chain before them.
    fn entry_point(&self, from: u64) -> Result<(&[u64], Chain), Error> {
        let (layout, segments) = (self.layout, self.snapshot.segments.as_slice());
        let active = (self.snapshot.active.as_ref())
            .map(|(file, length)| self.opening(&Stretch::up_to(*length, file, layout.active())));
        if let Some(Ok(chain)) = &active {
            if let Some(&ahead) = segments.iter().find(|&&first| first >= chain.size()) {
                return Err(Cause::MisplacedSegment.in_file(&layout.segment(ahead)));
            }
            if chain.size() <= from || segments.is_empty() {
                return Ok((&[], chain.clone()));
            }
        }
        let skipped = segments.partition_point(|&first| first <= from);
        let segments = &segments[skipped.saturating_sub(1)..];
        if let Some(&first) = segments.first() {
            let path = layout.segment(first);
            let file = disk::open(&path)?;
            let chain = self.opening(&Stretch::whole(&file, &path)?)?;
            return Ok((segments, chain));
        }
        // No record can be read. That is in order only while the chain is being created.
        let local = self.snapshot.checkpoint.as_ref();
        let unborn = local.filter(|local| local.size() == 0).and_then(|local| {
            let log_id = local.log_id()?;
            Some(Identity {
                key: self.trust.key_for(&log_id)?,
                log_id,
                restarted_from: None,
            })
        });
        match (unborn, active, local) {
            (Some(identity), ..) => Ok((&[], Chain::empty(identity))),
            (None, Some(Err(fault)), _) => Err(fault),
            (None, _, Some(local)) if local.size() == 0 => {
                Err(Cause::NoLedger.in_file(layout.active()))
            }
            (None, _, Some(_)) => Err(self.vanished("its checkpoint")),
            (None, _, None) => Err(self.vanished("an earlier reading")),
        }
    }

    /// The chain as it was before a file's first record.
    fn opening(&self, file: &Stretch<'_>) -> Result<Chain, Error> {
        let (number, line) =
            (file.first_line()?).ok_or_else(|| Cause::NoSegmentRecord.in_file(file.path))?;
        if self.snapshot.checkpoint.is_none() && foreign::is_foreign(&line) {
            return Err(Cause::ForeignChain.at(file.path, number));
        }
        Link::check(&mut Parser::default(), &line)
            .and_then(|link| Chain::before_segment(&link, &line))
            .map_err(|cause| cause.at(file.path, number))
    }

    fn vanished(&self, by: &str) -> Error {
        Cause::Vanished { by: by.to_owned() }.in_file(self.layout.active())
    }
}
