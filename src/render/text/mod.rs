//! Results as text in a terminal.

pub mod audit;
mod session;
pub mod terminal;
pub mod turns;
