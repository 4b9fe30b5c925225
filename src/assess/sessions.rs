//! The timelines of the sessions in a list of summaries. Each run is in one of them, as a rule: a
//! subagent has no timeline of its own once an ancestor's turns have counted all of its work.

use std::collections::HashMap;

use super::Timeline;
use crate::digest::Digest;
use crate::summary::TurnSummary;

/// A session's summaries, each with its place in the list.
type Turns<'a> = Vec<(usize, &'a TurnSummary)>;

/// In the order in which the sessions last worked. `summaries` come with their places, in the order
/// in which they were written, and `ancestors` gives the sessions that delegated to one.
pub fn timelines<'a>(
    summaries: impl IntoIterator<Item = (usize, &'a TurnSummary)>,
    ancestors: impl Fn(&Digest) -> Vec<Digest>,
) -> Vec<Timeline> {
    let mut sessions: HashMap<Digest, Turns<'_>> = HashMap::new();
    for (place, summary) in summaries {
        let turns = sessions.entry(summary.session_id_hash).or_default();
        turns.push((place, summary));
    }
    let is_counted = |session: &Digest, turns: &Turns<'_>| {
        let others = ancestors(session)
            .into_iter()
            .filter(|other| other != session);
        let mut of_ancestors = others.filter_map(|ancestor| sessions.get(&ancestor));
        of_ancestors.any(|ancestor| turns.iter().all(|turn| is_counted_in(ancestor, turn)))
    };
    let uncounted = (sessions.iter()).filter(|(session, turns)| !is_counted(session, turns));
    let mut listed = Vec::from_iter(uncounted.map(|(_, turns)| turns));
    listed.sort_by_key(|turns| turns.last().map(|(place, _)| *place));
    let timeline = |turns: &Turns<'_>| Timeline::of(turns.iter().copied());
    listed.into_iter().map(timeline).collect()
}

/// Whether the ancestor's next turn has the checks and edits of a subagent's turn. It lacks them if
/// the plugin or the host was restarted in between.
fn is_counted_in(ancestor: &Turns<'_>, (place, turn): &(usize, &TurnSummary)) -> bool {
    let next = ancestor.get(ancestor.partition_point(|(earlier, _)| earlier < place));
    let count = |summary: &TurnSummary, caller| {
        let checks = summary.checks.iter();
        checks
            .filter(|check| check.session_id_hash == caller)
            .count()
    };
    next.is_some_and(|(_, next)| {
        next.edits >= turn.edits && count(next, Some(turn.session_id_hash)) >= count(turn, None)
    })
}
