//! The turn fold, driven by events in the shapes of DSH's session formats 0 to 4.

mod checks;
mod cost;
mod edits;
mod end_state;
mod host;
mod interruptions;
mod jobs;
mod receipt;
mod reply;
mod shapes;
mod subagents;
