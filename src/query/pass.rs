//! What one pass over a ledger gathers for `log` and `report`.

use std::collections::HashMap;

use super::collect::{Collector, is_event};
use super::{CallDigests, Hole, Item, Subject};
use crate::digest::Digest;
use crate::ledger::{Line, Record};

const TURN_START: &str = r#""eventType":"turn/start""#;

/// What a command needs beside the summaries.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Wanted {
    #[default]
    Nothing,
    /// The ledger's own lines.
    Records,
    /// Projects, titles and commands.
    Text,
}

#[derive(Default)]
pub struct Pass {
    wanted: Wanted,
    /// A turn's start stands here as a hole, until its summary takes that away.
    pub items: Vec<Option<Item>>,
    /// The seq of each such start and the place of its hole, by writer and session. A summary that
    /// waited for a sample may come after later turns have begun.
    open_turns: HashMap<(String, Digest), Vec<(u64, usize)>>,
    pub calls: CallDigests,
    /// The session that delegated to each subagent.
    pub parents: HashMap<Digest, Digest>,
    /// The first record that we need and whose shape this version does not know.
    pub unreadable: Option<u64>,
    /// The time of the first `segment` record.
    pub began_at: Option<i64>,
}

impl Collector for Pass {
    fn wants(&self, line: &Line<'_>) -> bool {
        matches!(line.kind(), "turn-summary" | "gap" | "session" | "segment")
            || is_event(line, &[TURN_START])
            || (self.wanted == Wanted::Text && self.calls.wants(line))
    }

    fn take(&mut self, line: &Line<'_>, record: Option<Record>) {
        if line.kind() == "segment" {
            self.began_at.get_or_insert(line.collected_at);
        } else if self.calls.wants(line) {
            self.calls.take(line, record);
        } else if let Some(subject) = self.read(line, record) {
            self.items.push(Some(Item {
                is_unsigned: !line.signed && matches!(subject, Subject::Turn(_)),
                record: (self.wanted == Wanted::Records).then(|| line.text().to_owned()),
                subject,
            }));
        }
    }
}

impl Pass {
    pub fn new(wanted: Wanted) -> Self {
        Self {
            wanted,
            ..Self::default()
        }
    }

    fn read(&mut self, line: &Line<'_>, record: Option<Record>) -> Option<Subject> {
        let turn_of = |session| (line.instance().to_owned(), session);
        match record {
            Some(Record::SessionEvent(start)) => {
                let session = start.session_id_hash;
                let starts = self.open_turns.entry(turn_of(session)).or_default();
                starts.push((start.event_seq, self.items.len()));
                let hole = Hole::of_unfinished_turn(session, start.event_time);
                Some(Subject::Hole(hole))
            }
            Some(Record::TurnSummary(mut summary)) => {
                summary.flag_unknown_checks();
                let turn = turn_of(summary.session_id_hash);
                let mut starts = self.open_turns.remove(&turn).unwrap_or_default();
                let is_its =
                    |(seq, _): &(u64, usize)| summary.turn_end_seq.is_none_or(|end| *seq < end);
                if let Some(own) = starts.iter().rposition(is_its) {
                    self.items[starts[own].1] = None;
                    starts.drain(..=own);
                }
                (self.open_turns).extend((!starts.is_empty()).then_some((turn, starts)));
                Some(Subject::Turn(summary))
            }
            Some(Record::Gap(gap)) => Some(Subject::Hole(Hole::of_gap(&gap, line.collected_at))),
            Some(Record::Session(session)) => {
                let parent = session.parent_session_id_hash.filter(|_| session.subagent);
                (self.parents).extend(parent.map(|parent| (session.session_id_hash, parent)));
                None
            }
            _ => {
                self.unreadable.get_or_insert(line.sequence);
                None
            }
        }
    }
}
