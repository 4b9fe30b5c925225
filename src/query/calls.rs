//! The ledger's digests of tool calls and their results. A check's `invocationHash` covers only its
//! own words, so it takes these to vouch for the commands around them, for output and for paths.

use std::collections::{HashMap, HashSet};

use crate::digest::Digest;
use crate::ledger::{Error, Indexed, Record};

/// The events that hold a command, a path or a check's output.
pub(super) const TEXT_TYPES: [&str; 8] = [
    "tool/call",
    "tool/result",
    "tool/code-dispatch-start",
    "tool/code-dispatch",
    "tool/ptc-dispatch-start",
    "tool/ptc-dispatch",
    "user/message",
    "agent/inbox/spliced",
];

/// Where an event stands in its session. After a crash DSH gives a seq out again, at a later time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CallPlace {
    pub seq: u64,
    pub time: i64,
}

#[derive(Debug, Default)]
pub struct CallDigests(HashMap<Digest, HashMap<CallPlace, Digest>>);

impl CallDigests {
    pub fn of(ledger: &Indexed<'_>, sessions: &HashSet<Digest>) -> Result<Self, Error> {
        let mut digests = Self::default();
        let has_text = |line: &str| {
            let kind = line
                .split_once(r#""eventType":""#)
                .and_then(|(_, it)| it.split_once('"'));
            kind.is_some_and(|(kind, _)| TEXT_TYPES.contains(&kind))
        };
        ledger.records_of(sessions, has_text, |line| {
            if let Some(Record::SessionEvent(call)) = line.record() {
                let place = CallPlace {
                    seq: call.event_seq,
                    time: call.event_time,
                };
                let calls = digests.0.entry(call.session_id_hash).or_default();
                calls.insert(place, call.event_data_hash);
            }
        })?;
        Ok(digests)
    }

    pub(super) fn get(&self, session: &Digest, place: CallPlace) -> Option<Digest> {
        self.0.get(session)?.get(&place).copied()
    }
}
