//! The one way to select turns and end states from a ledger or a scan, and the gates on them.

mod calls;
mod collect;
mod gate;
mod hole;
mod labels;
mod look_up;
mod pass;
mod pattern;
mod recorded;
mod select;
mod sessions;
mod stop;
mod tested;
mod unrecorded;
pub mod verification;

pub use calls::CallDigests;
pub use collect::{SessionSearch, collect};
pub use gate::{Gate, Ruling};
pub use hole::{Hole, HoleCause};
pub use labels::{Labels, SessionLabel, short_hash};
pub use look_up::{Found, look_up};
pub use pass::Wanted;
pub use pattern::{ProjectPattern, SessionPattern};
pub use recorded::Recorded;
pub use select::{Filter, Selection};
pub use stop::Stop;
pub use tested::{CodeIndex, CodeStatus, Demand, Tested, TestedCheck};
pub use unrecorded::{Unrecorded, UnrecordedTurn};

use crate::turn::{self, TurnSummary};

/// One entry of a listing. Lists of them are oldest first.
#[derive(Clone, Debug)]
pub struct Item {
    pub subject: Subject,
    /// It is a summary from a ledger, and no checkpoint covers it.
    pub is_unsigned: bool,
    /// The ledger's own line, where that is wanted.
    pub record: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Subject {
    Turn(Box<TurnSummary>),
    Hole(Hole),
}

impl From<TurnSummary> for Item {
    fn from(summary: TurnSummary) -> Self {
        Self {
            subject: Subject::Turn(Box::new(summary)),
            is_unsigned: false,
            record: None,
        }
    }
}

impl Item {
    pub fn summary(&self) -> Option<&TurnSummary> {
        match &self.subject {
            Subject::Turn(summary) => Some(summary),
            Subject::Hole(_) => None,
        }
    }

    pub fn hole(&self) -> Option<&Hole> {
        match &self.subject {
            Subject::Turn(_) => None,
            Subject::Hole(hole) => Some(hole),
        }
    }

    pub fn time(&self) -> i64 {
        match &self.subject {
            Subject::Turn(summary) => summary.ended_at,
            Subject::Hole(hole) => hole.time,
        }
    }

    /// A hole always is.
    pub fn is_flagged(&self) -> bool {
        (self.summary()).is_none_or(|summary| !summary.flags.is_empty())
    }
}

/// The items from place `start` on, less the summaries that another of the same turn replaces.
fn current(items: &[Item], start: usize) -> Vec<&Item> {
    let summaries: Vec<_> = items.iter().filter_map(Item::summary).collect();
    let mut standing = turn::standing(&summaries).into_iter();
    let counts = |item: &Item| item.summary().is_none() || standing.next() == Some(true);
    let counts: Vec<bool> = items.iter().map(counts).collect();
    let items = items.iter().zip(counts).skip(start);
    items
        .filter_map(|(item, counts)| counts.then_some(item))
        .collect()
}
