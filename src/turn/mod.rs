//! Folds a session's events into one v1 receipt and one summary per turn. `docs/turns.md` has the
//! rules. Nothing here does I/O or reads a clock, so live sessions and stored logs share it.

mod activity;
mod calls;
mod close;
mod codes;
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
mod on_code;
mod open_turn;
mod outputs;
mod ran_on;
mod reach;
mod roles;
mod sampling;
mod session;
mod summary;
mod work_trees;

pub use close::Ended;
pub use detail::{CheckText, Detail, EditText};
pub use edits::{is_cache, is_code};
pub use end_state::EndState;
pub use files::Action;
pub use flags::{Flag, MAX_CHECKS, stale_categories};
pub use fold::{Fold, MAX_ANCESTORS, SessionRef, receipt_of};
pub use jobs::MAX_JOBS;
pub use latest::{latest_summaries, standing};
pub use on_code::{Bearing, CodeResult, results_on};
pub use sampling::Sampling;
pub use summary::{Check, CheckTree, Origin, TurnSummary, WorkTree};
