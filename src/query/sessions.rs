//! The end states of the sessions in a list of turns.

use std::collections::{HashMap, HashSet};

use super::{Item, Labels};
use crate::digest::Digest;
use crate::turn::{EndState, Flag, TurnSummary};

/// A session's summaries, each with its place in the list.
type Turns<'a> = Vec<(usize, &'a TurnSummary)>;

/// In the order in which the sessions last worked. A subagent has no end state of its own once an
/// ancestor's turns have counted all of its work.
pub(super) fn end_states<'a>(
    items: impl IntoIterator<Item = &'a Item> + Clone,
    labels: &Labels,
) -> Vec<EndState> {
    let mut sessions: HashMap<Digest, Turns<'_>> = HashMap::new();
    for (place, item) in items.clone().into_iter().enumerate() {
        if let Some(summary) = item.summary() {
            let turns = sessions.entry(summary.session_id_hash).or_default();
            turns.push((place, summary));
        }
    }
    let holes = items.into_iter().filter_map(Item::hole);
    let with_holes: HashSet<Digest> = (holes.flat_map(|hole| &hole.sessions))
        .flat_map(|session| labels.ancestors(session).chain([*session]))
        .collect();

    let is_counted = |session: &Digest, turns: &Turns<'_>| {
        let ancestors = labels.ancestors(session).filter(|it| it != session);
        let mut ancestors = ancestors.filter_map(|ancestor| sessions.get(&ancestor));
        ancestors.any(|theirs| turns.iter().all(|turn| is_counted_in(theirs, turn)))
    };
    let mut listed: Vec<_> = (sessions.iter())
        .filter(|(session, turns)| !is_counted(session, turns))
        .map(|(_, turns)| turns)
        .collect();
    listed.sort_by_key(|turns| turns.last().map(|(place, _)| *place));

    let end_state = |turns: &Turns<'_>| {
        let mut state = EndState::of(turns.iter().map(|(_, summary)| *summary))?;
        if with_holes.contains(&state.session_id_hash)
            && !state.flags.contains(&Flag::Incomplete.into())
        {
            state.flags.push(Flag::Incomplete.into());
        }
        Some(state)
    };
    listed.into_iter().filter_map(end_state).collect()
}

/// Whether the ancestor's next turn has this turn's checks and edits. It lacks them if the plugin
/// or the host was restarted in between.
fn is_counted_in(ancestor: &Turns<'_>, (place, turn): &(usize, &TurnSummary)) -> bool {
    let next = ancestor.partition_point(|(theirs, _)| theirs < place);
    let Some((_, next)) = ancestor.get(next) else {
        return false;
    };
    let own = turn.checks.iter().filter(|it| it.session_id_hash.is_none());
    let listed = (next.checks.iter()).filter(|it| it.session_id_hash == Some(turn.session_id_hash));
    next.edits >= turn.edits && listed.count() >= own.count()
}
