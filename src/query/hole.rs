//! Places where the record may lack a turn, or part of one.

use std::collections::BTreeSet;

use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::ledger::record::{Gap, GapReason};

#[derive(Clone, Debug)]
pub struct Hole {
    pub time: i64,
    pub cause: HoleCause,
    pub sessions: BTreeSet<Digest>,
    /// It concerns more sessions than it names.
    pub is_truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HoleCause {
    Gap {
        count: u64,
        summaries: Option<u64>,
        reason: MaybeKnown<GapReason>,
    },
    /// A turn began and has no summary. It still runs, or the host was killed.
    UnfinishedTurn,
}

impl Hole {
    pub fn of_gap(gap: &Gap, collected_at: i64) -> Self {
        let (count, summaries, reason) = (gap.count, gap.summaries, gap.reason.clone());
        Self {
            time: collected_at,
            cause: HoleCause::Gap {
                count,
                summaries,
                reason,
            },
            sessions: gap.ranges.iter().map(|it| it.session_id_hash).collect(),
            is_truncated: gap.truncated,
        }
    }

    pub fn of_unfinished_turn(session: Digest, began_at: i64) -> Self {
        Self {
            time: began_at,
            cause: HoleCause::UnfinishedTurn,
            sessions: [session].into(),
            is_truncated: false,
        }
    }
}
