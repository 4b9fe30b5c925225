//! What DSH's stored session logs tell people: past turns, and the text behind a ledger's digests.
//!
//! [`scan`] folds stored sessions as the plugin folds live ones. [`look_up`] finds the projects,
//! titles and commands of summaries that the ledger holds. Both stream, and neither writes.

mod calls;
mod family;
mod look_up;
mod playback;
mod scan;

pub use calls::CallDigests;
pub use look_up::{Found, look_up};
pub use scan::{Scanned, ScannedTurn, scan};

use crate::canonical::Value;
use crate::event::{Event, Header};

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
        if event.kind == "session/title"
            && let Some(title) = event.data.get("title").and_then(Value::as_str)
        {
            self.title = Some(title.into_owned());
        }
    }
}
