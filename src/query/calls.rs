//! The ledger's digests of tool calls and their results. A check's `invocationHash` covers only its
//! own words, so it takes these to vouch for the commands around them, for output and for paths.

use std::collections::{HashMap, HashSet};

use crate::digest::Digest;
use crate::dsh::event::holds_text;
use crate::ledger::record::event_type_in;
use crate::ledger::{Error, Indexed, Record};
use crate::observation::Position;

#[derive(Debug, Default)]
pub struct CallDigests(HashMap<Digest, HashMap<Position, Digest>>);

impl CallDigests {
    pub fn of(ledger: &Indexed<'_>, sessions: &HashSet<Digest>) -> Result<Self, Error> {
        let mut digests = Self::default();
        let has_text = |line: &str| event_type_in(line).is_some_and(holds_text);
        ledger.records_of(sessions, has_text, |line| {
            if let Some(Record::SessionEvent(call)) = line.record() {
                let place = Position {
                    seq: call.event_seq,
                    time: call.event_time,
                };
                let calls = digests.0.entry(call.session_id_hash).or_default();
                calls.insert(place, call.event_data_hash);
            }
        })?;
        Ok(digests)
    }

    pub(super) fn get(&self, session: &Digest, place: Position) -> Option<Digest> {
        self.0.get(session)?.get(&place).copied()
    }
}
