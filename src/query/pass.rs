//! What one pass over a ledger gathers for the views. Nothing vouches for it until the pass has
//! ended without a fault.

use std::collections::HashMap;

use super::{CallDigests, Hole, Item, Subject};
use crate::digest::Digest;
use crate::ledger::{Line, Record};

const TURN_START: &str = r#""eventType":"turn/start""#;

/// What a command needs beside the summaries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Nothing,
    /// The ledger's own lines.
    Records,
    /// Projects, titles and commands.
    Text,
}

#[derive(Default)]
pub struct Pass {
    /// A turn's start stands here as a hole, until its summary takes that away.
    pub items: Vec<Option<Item>>,
    /// The place of that hole, by writer and session.
    open_turns: HashMap<(String, Digest), usize>,
    pub calls: CallDigests,
    /// The session that delegated to each subagent.
    pub parents: HashMap<Digest, Digest>,
    /// The first record that we need and whose shape this version does not know.
    pub unreadable: Option<u64>,
}

impl Pass {
    pub fn take(&mut self, line: &Line<'_>, wanted: Wanted) {
        if wanted == Wanted::Text {
            self.calls.observe(line);
        }
        // Most lines are of no interest, and this spares parsing them.
        let is_needed = match line.kind() {
            "session-event" => line.text().contains(TURN_START),
            kind => matches!(kind, "turn-summary" | "gap" | "session"),
        };
        if is_needed && let Some(subject) = self.read(line) {
            self.items.push(Some(Item {
                is_unsigned: !line.signed && matches!(subject, Subject::Turn(_)),
                record: (wanted == Wanted::Records).then(|| line.text().to_owned()),
                subject,
            }));
        }
    }

    fn read(&mut self, line: &Line<'_>) -> Option<Subject> {
        let turn_of = |session| (line.instance().to_owned(), session);
        match line.record() {
            Some(Record::SessionEvent(start)) => {
                let session = start.session_id_hash;
                self.open_turns.insert(turn_of(session), self.items.len());
                let hole = Hole::of_unfinished_turn(session, start.event_time);
                Some(Subject::Hole(hole))
            }
            Some(Record::TurnSummary(summary)) => {
                if let Some(start) = self.open_turns.remove(&turn_of(summary.session_id_hash)) {
                    self.items[start] = None;
                }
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
