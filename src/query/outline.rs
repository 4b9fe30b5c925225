//! The heads of a ledger's turns and holes, from its indexes alone.

use std::collections::HashMap;

use super::list::{Head, TurnHead};
use super::{Hole, Item, Labels, Subject};
use crate::digest::Digest;
use crate::ledger::{Error, Extent, Indexed, MarkKind, Record, SummaryMark};

#[derive(Default)]
pub(super) struct Outline {
    pub heads: Vec<Head>,
    /// One for each head.
    origins: Vec<Origin>,
    /// The time of the ledger's first record.
    pub began_at: Option<i64>,
}

struct Origin {
    sequence: u64,
    /// Of a summary: its file, its place there, and whether a checkpoint covers it.
    summary: Option<(usize, Extent, bool)>,
}

impl Outline {
    /// Tells `labels` who delegated to whom. The error is the sequence of the first record that is
    /// needed and whose shape this version does not know.
    pub fn of(ledger: &Indexed<'_>, labels: &mut Labels) -> Result<Self, u64> {
        let (mut began_at, mut gaps) = (None, HashMap::new());
        ledger.notes(|line| {
            began_at.get_or_insert(line.collected_at);
            if let Some(Record::Gap(gap)) = (line.kind() == "gap").then(|| line.record()).flatten()
            {
                gaps.insert(line.sequence, Hole::of_gap(&gap, line.collected_at));
            }
        });
        let mut entries = Vec::new();
        let mut starts = OpenTurns::default();
        // By writer and session: the last progress that no summary has replaced.
        let mut progress = HashMap::new();
        for (file, index) in ledger.indexes().iter().enumerate() {
            for session in index.sessions.iter().filter(|it| it.parent.is_some()) {
                labels.session_mut(session.id_hash).parent = session.parent;
            }
            let name = |writer: usize, session: usize| {
                (
                    &*index.writers[writer].instance,
                    index.sessions[session].id_hash,
                )
            };
            for mark in &index.marks {
                let sequence = mark.sequence;
                let origin = |summary| Origin { sequence, summary };
                let turn = |mark: &SummaryMark, is_running| {
                    let head = TurnHead {
                        session: index.sessions[mark.session].id_hash,
                        turn: mark.turn,
                        ended_at: mark.ended_at,
                        is_flagged: mark.is_flagged,
                        is_running,
                    };
                    (
                        Head::Turn(head),
                        origin(Some((file, mark.extent, mark.is_signed))),
                    )
                };
                match mark.kind {
                    MarkKind::TurnStart {
                        writer,
                        session,
                        seq,
                        time,
                    } => {
                        let start = Start {
                            seq,
                            time,
                            sequence,
                        };
                        starts
                            .open
                            .entry(name(writer, session))
                            .or_default()
                            .push(start);
                    }
                    MarkKind::Summary(ref mark) => {
                        starts.end(name(mark.writer, mark.session), mark.end_seq);
                        progress.remove(&name(mark.writer, mark.session));
                        entries.push(turn(mark, false));
                    }
                    MarkKind::Progress(ref mark) => {
                        progress.insert(name(mark.writer, mark.session), turn(mark, true));
                    }
                    MarkKind::Note(_) => {
                        let gap = gaps.remove(&sequence);
                        entries.extend(gap.map(|hole| (Head::Hole(hole.into()), origin(None))));
                    }
                    MarkKind::Unreadable => return Err(sequence),
                }
            }
        }
        for (session, Start { time, sequence, .. }) in starts.unfinished() {
            let hole = Head::Hole(Hole::of_unfinished_turn(session, time).into());
            entries.push((
                hole,
                Origin {
                    sequence,
                    summary: None,
                },
            ));
        }
        entries.extend(progress.into_values());
        entries.sort_by_key(|(_, origin)| origin.sequence);
        let (heads, origins) = entries.into_iter().unzip();
        Ok(Self {
            heads,
            origins,
            began_at,
        })
    }

    /// The whole of the head at `place`. `keeps_record` asks for the ledger's own line too.
    pub fn item(
        &self,
        ledger: &Indexed<'_>,
        place: usize,
        keeps_record: bool,
    ) -> Result<Item, Error> {
        let Some((file, extent, is_signed)) = &self.origins[place].summary else {
            let hole = self.heads[place]
                .hole()
                .expect("any other head is a hole's");
            return Ok(Subject::Hole(hole.clone()).into());
        };
        let (record, summary) = ledger.summary(*file, extent)?;
        Ok(Item {
            is_unsigned: !is_signed,
            record: keeps_record.then_some(record),
            ..Subject::Turn(Box::new(summary)).into()
        })
    }

    /// The line of the summary at `place`, and whether a checkpoint covers it. `None` for a hole.
    pub fn line(
        &self,
        ledger: &Indexed<'_>,
        place: usize,
    ) -> Result<Option<(String, bool)>, Error> {
        let read = |(file, extent, is_signed)| Ok((ledger.line(file, &extent)?, is_signed));
        self.origins[place].summary.map(read).transpose()
    }

    /// The place of the first head from this record on.
    pub fn place_of(&self, sequence: u64) -> usize {
        (self.origins).partition_point(|origin| origin.sequence < sequence)
    }

    /// The sequence after that of the last head.
    pub fn end(&self) -> u64 {
        self.origins.last().map_or(0, |last| last.sequence + 1)
    }

    pub fn drop_unfinished_turns(&mut self) {
        let is_kept = |head: &Head| !head.is_unfinished();
        let mut heads = self.heads.iter();
        self.origins.retain(|_| heads.next().is_some_and(is_kept));
        self.heads.retain(is_kept);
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
