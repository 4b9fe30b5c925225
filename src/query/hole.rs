//! Places where the record may lack a turn, or part of one.

use std::collections::BTreeSet;

use crate::digest::Digest;
use crate::ledger::record::Gap;

#[derive(Clone, Debug)]
pub struct Hole {
    pub time: i64,
    pub sessions: BTreeSet<Digest>,
    /// `None` for a turn that began and has no summary. It still runs, or the host was killed.
    pub gap: Option<Gap>,
}

impl Hole {
    /// Whether the hole concerns more sessions than it names.
    pub fn is_truncated(&self) -> bool {
        self.gap.as_ref().is_some_and(|gap| gap.truncated)
    }
}
