//! Makes the index of a file from its lines, as a walk hands them over.

use std::collections::HashMap;
use std::mem;

use sha2::{Digest as _, Sha256};

use super::content::{
    BLOCK_RECORDS, Extent, Index, IndexedSession, IndexedWriter, Mark, MarkKind, SummaryMark,
};
use crate::dsh::event::starts_turn;
use crate::ledger::format::chain::Chain;
use crate::ledger::record::event_type_in;
use crate::ledger::verify::walker::Shortcut;
use crate::ledger::{Line, Record};

#[derive(Clone)]
pub(super) struct Builder {
    index: Index,
    writers: Places,
    sessions: Places,
    /// The bytes and the leaves of the block that is not complete yet.
    block: Option<(u64, u64, Sha256)>,
    /// By writer and session, the last `turn-progress` record that no summary has replaced, and its
    /// line. Nearly all are replaced, so they are parsed only at the file's end.
    progress: HashMap<(usize, usize), (SummaryLine, Vec<u8>)>,
}

/// Where a `turn-summary` or `turn-progress` record lies, and whose it is.
#[derive(Clone)]
struct SummaryLine {
    sequence: u64,
    writer: usize,
    session: usize,
    is_signed: bool,
    extent: Extent,
}

/// Numbers texts in the order in which they come.
#[derive(Clone, Default)]
struct Places {
    all: HashMap<String, usize>,
    /// Most lines have the text of the line before, and comparing is cheaper than hashing.
    last: Option<(String, usize)>,
}

impl Places {
    /// `add` stores what a new text stands for, and gives its place.
    fn of(&mut self, text: &str, add: impl FnOnce() -> Option<usize>) -> Option<usize> {
        if self.last.as_ref().is_none_or(|(last, _)| last != text) {
            let place = self.all.get(text).copied().or_else(add)?;
            self.all.insert(text.to_owned(), place);
            self.last = Some((text.to_owned(), place));
        }
        self.last.as_ref().map(|(_, place)| *place)
    }
}

impl Builder {
    /// `None` unless `line` is the `segment` record that begins a file.
    pub fn before(line: &Line<'_>) -> Option<Self> {
        let chain = Chain::before_segment(line.link, line.bytes).ok()?;
        let index = Index {
            subtrees: chain.tree.placed_subtrees().collect(),
            shortcut: Shortcut {
                first: line.sequence,
                follows: chain.last_hash,
                tree: chain.tree,
                ..Shortcut::default()
            },
            ..Index::default()
        };
        Some(Self {
            index,
            writers: Places::default(),
            sessions: Places::default(),
            block: None,
            progress: HashMap::new(),
        })
    }

    pub fn take(&mut self, line: &Line<'_>) {
        let (writer, session) = (self.writer(line), self.session(line));
        let sequence = line.sequence;
        let kind = self.mark(line, writer, session);
        (self.index.marks).extend(kind.map(|kind| Mark { sequence, kind }));

        let index = &mut self.index;
        index.unsigned += u64::from(!line.signed);
        index.last_collected_at = line.collected_at;
        index.shortcut.last_hash = Some(line.link.hash);
        index.shortcut.tree.grow(*line.leaf, |leaves, root| {
            if leaves.end - leaves.start >= BLOCK_RECORDS {
                index.subtrees.push((leaves, *root));
            }
        });
        let begin = || (line.offset, line.end, Sha256::new());
        let (_, end, leaves) = self.block.get_or_insert_with(begin);
        *end = line.end;
        leaves.update(line.leaf);
        if (sequence + 1).is_multiple_of(BLOCK_RECORDS) {
            self.end_block();
        }
    }

    pub fn finish(mut self) -> Index {
        self.end_block();
        for (line, bytes) in mem::take(&mut self.progress).into_values() {
            let sequence = line.sequence;
            let mark = self.mark_summary(line, &bytes);
            let kind = mark.map_or(MarkKind::Unreadable, MarkKind::Progress);
            let place = (self.index.marks).partition_point(|mark| mark.sequence < sequence);
            self.index.marks.insert(place, Mark { sequence, kind });
        }
        for session in &mut self.index.sessions {
            session.codes.sort_unstable();
            session.codes.dedup();
        }
        self.index
    }

    fn end_block(&mut self) {
        let extent = mem::take(&mut self.block).map(|(offset, end, leaves)| Extent {
            offset,
            length: end - offset,
            digest: leaves.finalize().into(),
        });
        self.index.blocks.extend(extent);
    }

    fn writer(&mut self, line: &Line<'_>) -> usize {
        let (instance, writers) = (line.instance(), &mut self.index.writers);
        let add = || {
            writers.push(IndexedWriter {
                instance: instance.to_owned(),
                last_record_at: 0,
                is_open: None,
            });
            Some(writers.len() - 1)
        };
        let place = self.writers.of(instance, add).unwrap_or_default();
        writers[place].last_record_at = line.collected_at;
        place
    }

    fn session(&mut self, line: &Line<'_>) -> Option<usize> {
        let (text, sessions) = (line.session()?, &mut self.index.sessions);
        let place = self.sessions.of(text, || {
            sessions.push(IndexedSession {
                id_hash: text.parse().ok()?,
                parent: None,
                codes: Vec::new(),
                blocks: Vec::new(),
            });
            Some(sessions.len() - 1)
        })?;
        let (blocks, block) = (&mut sessions[place].blocks, self.index.blocks.len());
        if blocks.last() != Some(&block) {
            blocks.push(block);
        }
        Some(place)
    }

    fn mark(&mut self, line: &Line<'_>, writer: usize, session: Option<usize>) -> Option<MarkKind> {
        let index = &mut self.index;
        let note = || MarkKind::Note(line.text().to_owned());
        let mark = match line.kind() {
            "session-event" if !event_type_in(line.text()).is_some_and(starts_turn) => return None,
            "session-event" => match (line.record(), session) {
                (Some(Record::SessionEvent(start)), Some(session)) => Some(MarkKind::TurnStart {
                    writer,
                    session,
                    seq: start.event_seq,
                    time: start.event_time,
                }),
                _ => None,
            },
            "turn-summary" | "turn-progress" => match session {
                Some(session) => {
                    let found = SummaryLine::of(line, writer, session);
                    if line.kind() == "turn-progress" {
                        (self.progress).insert((writer, session), (found, line.bytes.to_vec()));
                        return None;
                    }
                    self.progress.remove(&(writer, session));
                    self.mark_summary(found, line.bytes).map(MarkKind::Summary)
                }
                None => None,
            },
            "session" => match (line.record(), session) {
                (Some(Record::Session(record)), Some(session)) => {
                    let session = &mut index.sessions[session];
                    let parent = record.parent_session_id_hash.filter(|_| record.subagent);
                    session.parent = parent.or(session.parent);
                    return None;
                }
                _ => None,
            },
            "gap" => line.record().map(|_| note()),
            "pruned" => {
                let excused = &mut index.shortcut.pruned_before;
                *excused = line.pruned_before().max(*excused);
                Some(note())
            }
            "segment" | "recovery" => Some(note()),
            kind @ ("open" | "close") => {
                index.writers[writer].is_open = Some(kind == "open");
                return None;
            }
            _ => return None,
        };
        Some(mark.unwrap_or(MarkKind::Unreadable))
    }

    /// Notes the code that a summary names. `None` for a shape that this version does not know.
    fn mark_summary(&mut self, line: SummaryLine, bytes: &[u8]) -> Option<SummaryMark> {
        let summary = super::summary(bytes)?;
        let roots = (summary.checks.iter()).flat_map(|check| summary.roots_of_unknown_files(check));
        (self.index.sessions[line.session].codes).extend(summary.tree_hashes().chain(roots));
        Some(SummaryMark {
            writer: line.writer,
            session: line.session,
            turn: summary.turn,
            end_seq: summary.turn_end_seq,
            ended_at: summary.ended_at,
            is_flagged: !summary.flags.is_empty(),
            is_run: summary.is_run(),
            is_signed: line.is_signed,
            extent: line.extent,
        })
    }
}

impl SummaryLine {
    fn of(line: &Line<'_>, writer: usize, session: usize) -> Self {
        Self {
            sequence: line.sequence,
            writer,
            session,
            is_signed: line.signed,
            extent: Extent {
                offset: line.offset,
                length: line.length(),
                digest: Sha256::digest(line.leaf).into(),
            },
        }
    }
}
