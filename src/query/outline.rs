//! The heads of a ledger's turns and holes, from its indexes alone.

use std::collections::HashMap;

use super::list::{Head, TurnHead};
use super::{Hole, Labels};
use crate::digest::Digest;
use crate::ledger::{Extent, Indexed, MarkKind, Record};

#[derive(Default)]
pub struct Outline {
    pub(super) heads: Vec<Head>,
    /// For each head, the sequence of its record, and where that lies if it is a summary.
    origins: Vec<(u64, Option<Stored>)>,
    /// The time of the ledger's first record. `None` while there is no ledger.
    pub began_at: Option<i64>,
}

#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub file: usize,
    pub extent: Extent,
    /// A checkpoint covers the record.
    pub is_signed: bool,
}

impl Outline {
    /// Tells `labels` who delegated to whom. The error is the sequence of the first record that is
    /// needed and whose shape this version does not know.
    pub fn of(ledger: &Indexed<'_>, labels: &mut Labels) -> Result<Self, u64> {
        let mut entries = Vec::from_iter(ledger.turns().into_iter().map(|turn| {
            let head = TurnHead {
                session: turn.session,
                turn: turn.mark.turn,
                ended_at: turn.mark.ended_at,
                is_flagged: turn.mark.is_flagged,
                is_run: turn.mark.is_run,
                is_running: turn.is_running,
            };
            let stored = Stored {
                file: turn.file,
                extent: turn.mark.extent,
                is_signed: turn.mark.is_signed,
            };
            (Head::Turn(head), (turn.sequence, Some(stored)))
        }));
        let mut add_hole = |sequence, time, sessions, gap| {
            let hole = Hole {
                time,
                sessions,
                gap,
            };
            entries.push((Head::Hole(hole.into()), (sequence, None)));
        };
        let mut began_at = None;
        ledger.notes(|line| {
            began_at.get_or_insert(line.collected_at);
            if let Some(Record::Gap(gap)) = (line.kind() == "gap").then(|| line.record()).flatten()
            {
                let sessions = gap.ranges.iter().map(|it| it.session_id_hash).collect();
                add_hole(line.sequence, line.collected_at, sessions, Some(gap));
            }
        });
        let mut starts = OpenTurns::default();
        for index in ledger.indexes() {
            for session in index.sessions.iter().filter(|it| it.parent.is_some()) {
                labels.session_mut(session.id_hash).parent = session.parent;
            }
            let name = |writer: usize, session: usize| {
                let instance = &*index.writers[writer].instance;
                (instance, index.sessions[session].id_hash)
            };
            for mark in &index.marks {
                match mark.kind {
                    MarkKind::TurnStart {
                        writer,
                        session,
                        seq,
                        time,
                    } => {
                        let open = starts.open.entry(name(writer, session)).or_default();
                        open.push(Start {
                            seq,
                            time,
                            sequence: mark.sequence,
                        });
                    }
                    MarkKind::Summary(ref mark) => {
                        starts.end(name(mark.writer, mark.session), mark.end_seq)
                    }
                    MarkKind::Progress(_) | MarkKind::Note(_) => {}
                    MarkKind::Unreadable => return Err(mark.sequence),
                }
            }
        }
        for (session, start) in starts.unfinished() {
            add_hole(start.sequence, start.time, [session].into(), None);
        }
        entries.sort_by_key(|(_, (sequence, _))| *sequence);
        let (heads, origins) = entries.into_iter().unzip();
        Ok(Self {
            heads,
            origins,
            began_at,
        })
    }

    /// Where the summary lies whose head is at `place`.
    pub(super) fn stored(&self, place: usize) -> Stored {
        self.origins[place].1.expect("only a hole has no summary")
    }

    pub(super) fn ended_turns(&self) -> impl Iterator<Item = &TurnHead> {
        self.heads.iter().filter_map(Head::ended_turn)
    }

    /// The place of the first head from this record on.
    pub fn place_of(&self, sequence: u64) -> usize {
        self.origins.partition_point(|(own, _)| *own < sequence)
    }

    /// The sequence after that of the last head.
    pub fn end(&self) -> u64 {
        self.origins.last().map_or(0, |(sequence, _)| sequence + 1)
    }
}

struct Start {
    seq: u64,
    time: i64,
    sequence: u64,
}

/// The starts of turns that have no summary yet.
#[derive(Default)]
struct OpenTurns<'a> {
    /// By writer and session.
    open: HashMap<(&'a str, Digest), Vec<Start>>,
    /// Those that a later turn's summary has passed.
    abandoned: Vec<(Digest, Start)>,
}

impl<'a> OpenTurns<'a> {
    /// A summary that waited for a sample may come after later turns have begun.
    fn end(&mut self, key @ (_, session): (&'a str, Digest), end_seq: Option<u64>) {
        let is_its = |start: &Start| end_seq.is_none_or(|end| start.seq < end);
        if let Some(starts) = self.open.get_mut(&key)
            && let Some(own) = starts.iter().rposition(is_its)
        {
            let passed = starts.drain(..=own).take(own);
            self.abandoned.extend(passed.map(|start| (session, start)));
        }
    }

    fn unfinished(self) -> impl Iterator<Item = (Digest, Start)> {
        let open = (self.open.into_iter())
            .flat_map(|((_, session), starts)| starts.into_iter().map(move |it| (session, it)));
        open.chain(self.abandoned)
    }
}
