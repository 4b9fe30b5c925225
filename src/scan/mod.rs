//! Folds DSH's stored session logs as the plugin folds live sessions. It streams, and never writes.

mod causes;
mod family;
mod outline;
mod playback;
mod receipt;
mod schedule;
mod sessions;
mod window;

pub use receipt::receipt_of;
pub use sessions::{Scanned, ScannedTurn, replay, scan};
pub use window::Window;
