//! What a DeepSeek Harness agent checked in each turn, and a tamper-evident record of its work.
//!
//! `docs/architecture.md` describes the modules and the direction in which they depend on each other.

pub mod canonical;
pub mod checks;
pub mod digest;
pub mod event;
pub mod identifier;
pub mod store;
pub mod turn;
