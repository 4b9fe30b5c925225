//! The ledger's digests of tool calls. A check's `invocationHash` covers only its own words, so it
//! takes the digest of the call to vouch for the pipes and other commands around them.

use std::collections::HashMap;

use super::collect::{Collector, is_event};
use crate::digest::Digest;
use crate::ledger::{Line, Record};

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

impl Collector for CallDigests {
    fn wants(&self, line: &Line<'_>) -> bool {
        is_event(line, &CALL_TYPES)
    }

    fn take(&mut self, _: &Line<'_>, record: Option<Record>) {
        if let Some(Record::SessionEvent(call)) = record {
            let place = CallPlace {
                seq: call.event_seq,
                time: call.event_time,
            };
            let calls = self.0.entry(call.session_id_hash).or_default();
            calls.insert(place, call.event_data_hash);
        }
    }
}

impl CallDigests {
    /// Adds what a later reading of the same ledger gathered.
    pub fn append(&mut self, later: Self) {
        for (session, calls) in later.0 {
            self.0.entry(session).or_default().extend(calls);
        }
    }

    pub(super) fn get(&self, session: &Digest, place: CallPlace) -> Option<Digest> {
        self.0.get(session)?.get(&place).copied()
    }
}
