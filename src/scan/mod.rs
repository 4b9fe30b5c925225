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

use crate::dsh::event::{Event, Header};

/// What people know a session by. None of it is held against the ledger.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionText {
    pub id: String,
    /// The working directory.
    pub project: Option<String>,
    /// The latest one.
    pub title: Option<String>,
    pub is_subagent: bool,
}

impl SessionText {
    fn new(header: &Header) -> Self {
        Self {
            id: header.id.clone(),
            project: header.cwd.clone(),
            title: None,
            is_subagent: header.is_subagent,
        }
    }

    fn observe(&mut self, event: &Event<'_>) {
        if let Some(title) = event.title() {
            self.title = Some(title.into_owned());
        }
    }
}
