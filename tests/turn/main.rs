//! The turn fold, driven by events in the shapes of DSH's session formats 0 to 4.

mod cases;
mod checks;
mod cost;
mod directories;
mod edits;
mod end_state;
mod host;
mod interruptions;
mod jobs;
mod new_tools;
mod notes;
mod receipt;
mod reply;
mod settling;
mod shapes;
mod subagents;
