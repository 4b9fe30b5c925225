//! Folds a session's events into one v1 receipt and one summary per turn. `docs/turns.md` has the
//! rules. Nothing here does I/O or reads a clock, so live sessions and stored logs share it.

mod calls;
pub mod close;
mod command;
mod coverage;
mod detail;
pub mod files;
pub mod findings;
mod history;
mod jobs;
mod open_turn;
pub mod session;
mod sessions;

pub use close::Ended;
pub use detail::{CheckText, Detail, EditText};
pub use jobs::MAX_JOBS;
pub use sessions::{Fold, MAX_ANCESTORS, SessionRef, receipt_of};
