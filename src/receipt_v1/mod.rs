//! Receipts in format v1: the rows, the keyword rules that fill them, and their file.
//!
//! Other programs write this format too, so nothing here may change what a row says.

mod call;
mod file;
pub mod keywords;
mod row;

pub use call::RowCall;
pub use file::{append, copy, is_receipts_file};
pub use row::{CallStatus, Claim, Receipt, RowError, Signal, SignalSource, ToolCounts, TurnEnd};
