//! A verified ledger with an index of each file, from which single records are read on demand.
//!
//! The index of a closed segment is stored. While that segment stays untouched, its index takes the
//! place of its lines in the walk. Whatever is read later is held against the index.

mod build;
mod content;
mod file;
mod growth;
mod prove;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};

use sha2::{Digest as _, Sha256};

pub use content::{Extent, Index, MarkKind};
pub(crate) use file::remove_unused;

use crate::assess;
use crate::canonical::Parser;
use crate::digest::{Digest, Secret};
use crate::disk;
use crate::ledger::format::chain::Link;
use crate::ledger::format::lines::{as_text, contents};
use crate::ledger::verify::position::Position;
use crate::ledger::verify::reader::{attempt, verify};
use crate::ledger::verify::walk::Walk;
use crate::ledger::verify::walker::Walked;
use crate::ledger::{Cause, Error, Line, Report, Source};
use crate::summary::TurnSummary;
use crate::tlog::{self, Hash, SignedCheckpoint, Signer};
use build::Builder;
use content::{Mark, SummaryMark};
use file::IndexFile;

pub struct Indexed<'a> {
    source: &'a Source,
    /// Where the last walk ended.
    position: Position,
    /// One for each file, oldest first.
    indexes: Vec<Index>,
    closed_segments: usize,
    /// What made the index of the active file, and can go on with its next lines.
    active_builder: Option<Builder>,
    /// The handle stays good if the file is rotated meanwhile.
    active: Option<File>,
    /// The closed segment that was read last, by its place.
    segment: RefCell<Option<(usize, File)>>,
}

/// The record that has the last word on a turn.
pub struct IndexedTurn<'a> {
    pub sequence: u64,
    pub file: usize,
    pub session: Digest,
    pub mark: &'a SummaryMark,
    /// The record is a `turn-progress`: the turn has not ended, or was killed.
    pub is_running: bool,
}

impl<'a> Indexed<'a> {
    /// Verifies the ledger, and stores the indexes that it lacks. After a fault there is nothing
    /// but the report. `on_bytes` is told of the progress.
    pub fn open(source: &'a Source, mut on_bytes: impl FnMut(u64)) -> (Report, Option<Self>) {
        let (mut indexes, mut last) = (BTreeMap::new(), None);
        let (report, found) = attempt(source, |walk, report| {
            indexes.clear();
            let secret = source.trust.secret_for_indexes();
            index_all(walk, secret, &mut indexes, &mut last, report, &mut on_bytes)
        });
        let indexed = found.map(|(snapshot, position)| Self {
            source,
            position,
            active_builder: last,
            indexes: indexes.into_values().collect(),
            closed_segments: snapshot.segments.len(),
            active: snapshot.active.map(|(file, _)| file),
            segment: RefCell::default(),
        });
        (report, indexed)
    }

    /// Like [`open`](Self::open), for one who has no use for a report with a fault.
    pub fn sound(source: &'a Source, on_bytes: impl FnMut(u64)) -> Result<(Report, Self), Error> {
        let (mut report, indexed) = Self::open(source, on_bytes);
        match (report.fault.take(), indexed) {
            (None, Some(indexed)) => Ok((report, indexed)),
            (fault, _) => Err(fault.expect("only a fault leaves no indexes").into()),
        }
    }

    pub fn checkpoint(&self) -> &SignedCheckpoint {
        &self.position.checkpoint
    }

    /// The key that signed the checkpoint, if its secret is at hand.
    pub fn signer(&self) -> Option<Signer> {
        self.source
            .trust
            .signer_of(&self.position.chain.identity.key)
    }

    /// A file is named by its place among these.
    pub fn indexes(&self) -> &[Index] {
        &self.indexes
    }

    /// Each session, once for every file that it is in.
    pub fn sessions(&self) -> impl Iterator<Item = Digest> {
        (self.indexes.iter().flat_map(|index| &index.sessions)).map(|session| session.id_hash)
    }

    /// Each summary, and each `turn-progress` record that its writer has not replaced. In their order.
    pub fn turns(&self) -> Vec<IndexedTurn<'_>> {
        let (mut turns, mut running) = (Vec::new(), HashMap::new());
        for (file, index) in self.indexes.iter().enumerate() {
            for Mark { sequence, kind } in &index.marks {
                let (MarkKind::Summary(mark) | MarkKind::Progress(mark)) = kind else {
                    continue;
                };
                let turn = IndexedTurn {
                    sequence: *sequence,
                    file,
                    session: index.sessions[mark.session].id_hash,
                    mark,
                    is_running: matches!(kind, MarkKind::Progress(_)),
                };
                let whose = (&index.writers[mark.writer].instance, turn.session);
                running.remove(&whose);
                match turn.is_running {
                    true => running.extend([(whose, turn)]),
                    false => turns.push(turn),
                }
            }
        }
        turns.extend(running.into_values());
        turns.sort_by_key(|turn| turn.sequence);
        turns
    }

    pub fn summary(&self, file: usize, extent: &Extent) -> Result<TurnSummary, Error> {
        summary(self.line(file, extent)?.as_bytes()).ok_or_else(|| self.changed(file))
    }

    /// The one line at `extent`.
    pub fn line(&self, file: usize, extent: &Extent) -> Result<String, Error> {
        let mut found = None;
        self.read(file, extent, |line, _| {
            found = String::from_utf8(line.to_vec()).ok()
        })?;
        found.ok_or_else(|| self.changed(file))
    }

    /// Hands over, in order, the records of these sessions whose text `is_wanted`.
    pub fn records_of(
        &self,
        sessions: &HashSet<Digest>,
        is_wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(&Line<'_>),
    ) -> Result<(), Error> {
        let names: HashSet<_> = sessions.iter().map(Digest::to_string).collect();
        let mut parser = Parser::default();
        for (file, index) in self.indexes.iter().enumerate() {
            let own = (index.sessions.iter()).filter(|it| sessions.contains(&it.id_hash));
            let mut blocks = Vec::from_iter(own.flat_map(|it| &it.blocks));
            blocks.sort_unstable();
            blocks.dedup();
            for &block in blocks {
                self.read(file, &index.blocks[block], |line, _| {
                    if as_text(line).is_ok_and(&is_wanted) {
                        with_line(&mut parser, line, |line| {
                            if line.session().is_some_and(|it| names.contains(it)) {
                                visit(line);
                            }
                        });
                    }
                })?;
            }
        }
        Ok(())
    }

    /// Hands over each `segment`, `gap`, `recovery` and `pruned` record.
    pub fn notes(&self, mut visit: impl FnMut(&Line<'_>)) {
        (self.indexes.iter()).for_each(|index| notes(index, &mut visit));
    }

    /// Hands over each line of `extent` with its leaf, once all are seen to be what was indexed.
    fn read(
        &self,
        file: usize,
        extent: &Extent,
        mut visit: impl FnMut(&[u8], &Hash),
    ) -> Result<(), Error> {
        let bytes = disk::optional(self.bytes(file, extent))?.unwrap_or_default();
        let leaves = Vec::from_iter(contents(&bytes).map(tlog::leaf_hash));
        if Sha256::digest(leaves.as_flattened()) != extent.digest {
            return Err(self.changed(file));
        }
        (contents(&bytes).zip(&leaves)).for_each(|(line, leaf)| visit(line, leaf));
        Ok(())
    }

    fn bytes(&self, file: usize, extent: &Extent) -> disk::Result<Vec<u8>> {
        let (layout, Extent { offset, length, .. }) = (&self.source.layout, *extent);
        if let Some(active) = self
            .active
            .as_ref()
            .filter(|_| file >= self.closed_segments)
        {
            return disk::read_at(active, layout.active(), offset, length);
        }
        let path = layout.segment(self.indexes[file].shortcut.first);
        let segment = match self.segment.take().filter(|(last, _)| *last == file) {
            Some((_, segment)) => segment,
            None => disk::open(&path)?,
        };
        let bytes = disk::read_at(&segment, &path, offset, length);
        self.segment.replace(Some((file, segment)));
        bytes
    }

    /// Why a file is not what its index says. A failing disk changes bytes and leaves the stamp.
    fn changed(&self, file: usize) -> Error {
        let layout = &self.source.layout;
        let _ = fs::remove_file(layout.index(self.indexes[file].shortcut.first));
        match verify(self.source).fault {
            Some(fault) => fault.into(),
            None => Cause::ChangedWhileRead.in_file(layout.active()),
        }
    }
}

/// Walks the ledger, past each segment that has a stored index, and leaves one for each file. `last`
/// gets the builder of the last file that was read.
fn index_all(
    walk: &Walk<'_>,
    secret: Option<&Secret>,
    indexes: &mut BTreeMap<u64, Index>,
    last: &mut Option<Builder>,
    report: &mut Report,
    on_bytes: &mut impl FnMut(u64),
) -> Result<Walked, Error> {
    let segments = &walk.snapshot.segments;
    let file_of = |&first: &u64| {
        let file = IndexFile::of(walk.layout, first, first == segments[0], secret?)?;
        Some((first, file))
    };
    let files: BTreeMap<_, _> = segments.iter().filter_map(file_of).collect();
    for (&first, file) in &files {
        if let Some(index) = file.read() {
            on_bytes(file.segment_bytes);
            indexes.insert(first, index);
        }
    }

    let mut builders = Vec::new();
    let shortcuts = |first| indexes.get(&first).map(|index| &index.shortcut);
    let walked = walk.with_shortcuts(&shortcuts, &mut |line| {
        builders.extend(
            line.link
                .is_segment
                .then(|| Builder::before(line))
                .flatten(),
        );
        if let Some(builder) = builders.last_mut() {
            builder.take(line);
        }
        report.take(line);
        on_bytes(line.length());
    });
    *report = match &walked {
        Ok(_) => Report::default(),
        Err(_) if indexes.is_empty() => return walked,
        // The report of a fault counts the records before it, and some of those were passed over.
        Err(_) => {
            *report = Report::default();
            indexes.clear();
            return index_all(walk, None, indexes, last, report, on_bytes);
        }
    };

    *last = builders.last().cloned();
    let mut has_written = false;
    for index in builders.into_iter().map(Builder::finish) {
        let first = index.shortcut.first;
        if let Some(file) = files.get(&first).filter(|_| !indexes.contains_key(&first)) {
            file.write(&index);
            has_written = true;
        }
        indexes.insert(first, index);
    }
    if has_written {
        remove_unused(walk.layout);
    }
    indexes.values().for_each(|index| tally(index, report));
    walked
}

/// Adds to `report` what the lines of the index's file would have.
fn tally(index: &Index, report: &mut Report) {
    let (records, sequences) = (report.records, index.sequences());
    notes(index, |line| report.take(line));
    report.records = records + (sequences.end - sequences.start);
    report.unsigned += index.unsigned;
    report.last_collected_at = Some(index.last_collected_at);
    for writer in &index.writers {
        match writer.is_open {
            Some(true) => drop(report.unclosed_instances.insert(writer.instance.clone())),
            Some(false) => drop(report.unclosed_instances.remove(&writer.instance)),
            None => {}
        }
    }
}

fn notes(index: &Index, mut visit: impl FnMut(&Line<'_>)) {
    let mut parser = Parser::default();
    for text in index.notes() {
        with_line(&mut parser, text.as_bytes(), &mut visit);
    }
}

/// For a line that a walk has checked before. Its place in the file is not kept.
fn with_line(parser: &mut Parser, bytes: &[u8], visit: impl FnOnce(&Line<'_>)) {
    let link = Link::check(parser, bytes).expect("an indexed line has passed this check");
    visit(&Line::new(bytes, &link, true, 0..0));
}

/// As this version judges it. `None` for a shape that it does not know.
fn summary(line: &[u8]) -> Option<TurnSummary> {
    let mut summary: TurnSummary = serde_json::from_slice(line).ok()?;
    if (summary.checks.iter()).any(|check| check.unknown_words().next().is_some()) {
        assess::add_flags(&mut summary);
    }
    Some(summary)
}
