//! Which summary counts when a turn has several. A reload of the plugin cuts a turn off and then
//! sees it end, and two instances can overlap.

use std::collections::{HashMap, HashSet};

use crate::summary::{Check, Flag, TurnSummary};

/// For each summary, given in the order in which they were written, whether it counts.
pub fn standing<'a>(summaries: impl IntoIterator<Item = &'a TurnSummary>) -> Vec<bool> {
    let summaries = Vec::from_iter(summaries);
    let mut standing = vec![true; summaries.len()];
    let mut places = HashMap::new();
    for (place, later) in summaries.iter().enumerate() {
        let key = (later.session_id_hash, later.turn);
        let Some(earlier) = places.insert(key, place) else {
            continue;
        };
        match choose(summaries[earlier], later) {
            Keep::Later => standing[earlier] = false,
            Keep::Earlier => {
                standing[place] = false;
                places.insert(key, earlier);
            }
            Keep::Both => {}
        }
    }
    standing
}

enum Keep {
    Earlier,
    Later,
    Both,
}

fn choose(earlier: &TurnSummary, later: &TurnSummary) -> Keep {
    let is_whole = |summary: &TurnSummary| !summary.has(Flag::Incomplete);
    let call = |check: &Check| (check.session_id_hash, check.call_seq, check.started_at);
    let has_other_calls = || {
        let known: HashSet<_> = earlier.checks.iter().map(call).collect();
        (later.checks.iter()).any(|check| !known.contains(&call(check)))
    };
    let end = |summary: &TurnSummary| (summary.turn_end_seq, summary.ended_at);
    match (earlier.turn_end_seq, later.turn_end_seq) {
        // The turn's own writer would have replaced it, so it is all that is left of a killed turn.
        (None, _) if earlier.is_running() => Keep::Both,
        (None, _) => Keep::Later,
        // The host uses a turn's number again if it died before it had stored that turn.
        (Some(_), Some(_)) if end(earlier) != end(later) => Keep::Both,
        (Some(_), None) if has_other_calls() => Keep::Both,
        (Some(_), Some(_)) if is_whole(later) && !is_whole(earlier) => Keep::Later,
        // An instance that came later had only the stored text of the turn's first results.
        (Some(_), _) => Keep::Earlier,
    }
}
