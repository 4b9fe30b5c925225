//! The ledger's digests of tool calls. A check's `invocationHash` covers only its own words, so it
//! takes the digest of the call to vouch for the pipes and other commands around them.

use std::collections::{HashMap, HashSet};

use crate::digest::Digest;
use crate::ledger::{Error, Indexed, Record};

const CALL_TYPES: [&str; 3] = [
    r#""eventType":"tool/call""#,
    r#""eventType":"tool/code-dispatch-start""#,
    r#""eventType":"tool/ptc-dispatch-start""#,
];

/// Where a call stands in its session. After a crash DSH gives a seq out again, at a later time.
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
        let is_call = |text: &str| CALL_TYPES.iter().any(|member| text.contains(member));
        ledger.records_of(sessions, is_call, |line| {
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
