//! What a DeepSeek Harness agent checked in each turn, and a tamper-evident record of its work.
//!
//! `docs/architecture.md` describes the modules and the direction in which they depend on each other.

pub mod audit;
pub mod canonical;
pub mod checks;
pub mod cli;
pub mod digest;
pub mod disk;
pub mod dsh;
pub mod identifier;
pub mod ledger;
// In a test binary napi registers no exports, which would leave them all unused.
#[cfg(not(test))]
mod node;
pub mod query;
pub mod receipt_v1;
pub mod recorder;
mod render;
pub mod scan;
pub mod shell;
pub mod text;
pub mod tlog;
pub mod turn;
