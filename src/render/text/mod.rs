//! Results as text in a terminal.

pub mod audit;
pub mod terminal;
pub mod turns;
