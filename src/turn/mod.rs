//! Folds a session's events into one v1 receipt and one summary per turn. `docs/turns.md` has the
//! rules. Nothing here does I/O or reads a clock, so live sessions and stored logs share it.

mod calls;
mod close;
mod command;
mod coverage;
mod detail;
mod edits;
mod end_state;
mod files;
mod findings;
mod flags;
mod fold;
mod history;
mod jobs;
mod latest;
mod open_turn;
mod roles;
mod session;
mod summary;

pub use close::Ended;
pub use detail::{CheckText, Detail};
pub use end_state::EndState;
pub use flags::{Flag, MAX_CHECKS};
pub use fold::{Fold, MAX_ANCESTORS, SessionRef, receipt_of};
pub use jobs::MAX_JOBS;
pub use latest::{latest_summaries, standing};
pub use summary::{Check, Origin, TurnSummary};
