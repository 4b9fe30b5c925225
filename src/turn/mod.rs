//! A turn's summary, and how its checks relate. `docs/turns.md` has the rules.

mod codes;
mod end_state;
pub mod flags;
mod latest;
mod on_code;
mod summary;

pub use end_state::EndState;
pub use flags::{Flag, MAX_CHECKS, stale_categories};
pub use latest::{latest_summaries, standing};
pub use on_code::{Bearing, CodeResult, results_on};
pub use summary::{Check, CheckTree, Origin, TurnSummary, WorkTree};
