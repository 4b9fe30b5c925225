//! The one way to select turns and end states from a ledger or a scan, and the gates on them.

mod candidate;
mod commands;
mod end_states;
mod gate;
mod hole;
mod labels;
mod list;
mod look_up;
mod newer_turn;
mod outline;
mod pattern;
mod present;
mod receipts;
mod recorded;
mod reported;
mod select;
mod tested;
mod unrecorded;
pub mod verification;

pub use candidate::Candidate;
pub use commands::declared_command;
pub use gate::{Finding, Gate, Ruling};
pub use hole::Hole;
pub use labels::{Labels, SessionLabel, short_hash};
pub use list::{Item, Subject};
pub use look_up::{CallDigests, look_up};
pub use newer_turn::{LogFiles, Newer, SUMMARY_PATIENCE_MS, Search};
pub use outline::Outline;
pub use pattern::{NotOneSession, ProjectPattern, SessionPattern};
pub use present::{LastPasses, SessionRevision, SessionSoFar};
pub use receipts::{AssessedTurn, ShownTurn};
pub use recorded::{Listed, Recorded, Wanted};
pub use reported::Reported;
pub use select::{Filter, Selection};
pub use tested::{Tested, TestedCheck};
pub use unrecorded::{Unrecorded, UnrecordedTurn};
