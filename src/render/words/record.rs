//! What the record lacks, and what to do about that. Only a terminal shows these words, so they are
//! in English alone.

use std::path::Path;

use super::local_time;
use crate::query::{UnrecordedTurn, short_hash};
use crate::text::counted;

pub const NO_TURN_MATCHED: &str = "no turn matched";
pub const NOTHING_FLAGGED: &str = "nothing is flagged";
pub const UNSIGNED: &str = "no checkpoint covers the last of these records yet";
pub const RESTARTED: &str =
    "a repair set an earlier chain aside; pin this one with --key or --checkpoint";
pub const SEE_STATUS: &str = "`scan` shows it, and `status` says what to do";
pub const LOGS_UNREADABLE: &str = "cannot tell whether DSH has stored a turn that the ledger lacks; --session or --since can leave that log out";

pub fn unrecorded(missing: &UnrecordedTurn) -> String {
    format!(
        "session {} ({}): DSH stored turn {} at {}, and the ledger has no summary of it",
        short_hash(&missing.session),
        missing.id,
        missing.turn.number,
        local_time(missing.turn.ended_at)
    )
}

/// Why a gate gives no answer.
pub fn lacks_turns(ledger: &Path, sessions: usize) -> String {
    format!(
        "cannot tell: {} lacks turns of {}. They still run, or DSH was killed, or the plugin was \
         off, could not write, or wrote another file. `scan` reads DSH's own logs",
        ledger.display(),
        counted(sessions as u64, "session"),
    )
}

pub fn latest_unrecorded(turn: &UnrecordedTurn, advice: &str) -> String {
    let missing = unrecorded(turn);
    format!("the latest work is not recorded: {missing}. {advice}")
}

/// `lacking` are the profiles that write no ledger.
pub fn why_unrecorded(turn: &UnrecordedTurn, lacking: &[String]) -> String {
    let cause = match lacking {
        _ if turn.has_hole => "DSH was killed, or the plugin could not write: see DSH's stderr",
        [] => {
            "The plugin did not load, or could not write. DSH's stderr says why, and so does its web chat"
        }
        _ => &format!(
            "The plugin is missing or switched off in: {}. Add or enable it there; if another \
             profile ran the turn, DSH's stderr says why it did not load",
            lacking.join(", ")
        ),
    };
    format!("{cause}. The next recorded turn clears this")
}
