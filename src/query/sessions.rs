//! The end states of the sessions in a list of turns, and the flags that later turns have settled.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::{Item, Labels};
use crate::checks::Status;
use crate::digest::Digest;
use crate::turn::{Check, EndState, Flag, TurnSummary};

/// A session's summaries, each with its place in the list.
type Turns<'a> = Vec<(usize, &'a TurnSummary)>;

/// The flags that say how the work stands. The others say what happened, which nothing undoes.
const CAN_BE_SETTLED: [Flag; 5] = [
    Flag::Failed,
    Flag::Inconclusive,
    Flag::Unresolved,
    Flag::Stale,
    Flag::UncheckedEdits,
];

/// A flag is settled if it is gone after one of this many turns, or at the session's end. To ask
/// after every turn would take cubic time in a long session.
const NEXT_TURNS: usize = 8;

fn by_session<'a>(items: impl IntoIterator<Item = &'a Item>) -> HashMap<Digest, Turns<'a>> {
    let mut sessions: HashMap<Digest, Turns<'_>> = HashMap::new();
    for (place, item) in items.into_iter().enumerate() {
        if let Some(summary) = item.summary() {
            let turns = sessions.entry(summary.session_id_hash).or_default();
            turns.push((place, summary));
        }
    }
    sessions
}

/// In the order in which the sessions last worked. A subagent has no end state of its own once an
/// ancestor's turns have counted all of its work.
pub(super) fn end_states<'a>(
    items: impl IntoIterator<Item = &'a Item> + Clone,
    labels: &Labels,
) -> Vec<EndState> {
    let sessions = by_session(items.clone());
    let holes = items.into_iter().filter_map(Item::hole);
    let with_holes: HashSet<Digest> = (holes.flat_map(|hole| &hole.sessions))
        .flat_map(|session| labels.ancestors(session).chain([*session]))
        .collect();

    let is_counted = |session: &Digest, turns: &Turns<'_>| {
        let ancestors = labels.ancestors(session).filter(|it| it != session);
        let mut ancestors = ancestors.filter_map(|ancestor| sessions.get(&ancestor));
        ancestors.any(|theirs| turns.iter().all(|turn| counted_in(theirs, turn).is_some()))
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

/// The ancestor's next turn, if that has this turn's checks and edits. It lacks them if the plugin
/// or the host was restarted in between.
fn counted_in<'a>(
    ancestor: &Turns<'a>,
    (place, turn): &(usize, &TurnSummary),
) -> Option<(usize, &'a TurnSummary)> {
    let found @ (_, next) =
        *ancestor.get(ancestor.partition_point(|(theirs, _)| theirs < place))?;
    let own = turn.checks.iter().filter(|it| it.session_id_hash.is_none());
    let listed = (next.checks.iter()).filter(|it| it.session_id_hash == Some(turn.session_id_hash));
    (next.edits >= turn.edits && listed.count() >= own.count()).then_some(found)
}

/// Notes on each turn the flags that later turns among `items` have settled: those of its own
/// session or, for a subagent, its parent's.
pub(super) fn mark_settled(items: &mut [Item], labels: &Labels) {
    let sessions = by_session(&*items);
    let mut settled = vec![Vec::new(); items.len()];
    for turns in sessions.values() {
        let state_of = |turns: &[(usize, &TurnSummary)]| EndState::of(turns.iter().map(|it| it.1));
        let end = LazyCell::new(|| state_of(turns));
        for (at, &(place, turn)) in turns[..turns.len() - 1].iter().enumerate() {
            let is_settled = |flag: &Flag| {
                let stands = |state: &Option<EndState>| {
                    (state.as_ref()).is_none_or(|state| stands(*flag, turn, state))
                };
                let mut next = (at + 1..turns.len()).take(NEXT_TURNS);
                // A summary may have a flag for checks that it does not list.
                turn.omitted_checks == 0
                    && (next.any(|last| !stands(&state_of(&turns[at..=last]))) || !stands(&end))
            };
            settled[place].extend(open_flags(turn).filter(is_settled));
        }
    }
    // From the last, so that a parent's turn is done before those of its subagents.
    for (place, item) in items.iter().enumerate().rev() {
        let Some(turn) = item.summary() else { continue };
        let parent = labels.session(&turn.session_id_hash).parent;
        let counted = parent.and_then(|it| counted_in(sessions.get(&it)?, &(place, turn)));
        // What ran on other code raises no flag in the parent, settled or not.
        let is_here =
            |(_, theirs): &(_, &TurnSummary)| !theirs.checks.iter().any(|it| it.elsewhere);
        if let Some((their_place, theirs)) = counted.filter(is_here) {
            let is_settled = |flag: &Flag| {
                settled[place].contains(flag)
                    || settled[their_place].contains(flag)
                    || !theirs.flags.contains(&(*flag).into())
            };
            settled[place] = open_flags(turn).filter(is_settled).collect();
        }
    }
    (items.iter_mut().zip(settled)).for_each(|(item, flags)| item.settled = flags);
}

fn open_flags(turn: &TurnSummary) -> impl Iterator<Item = Flag> {
    (CAN_BE_SETTLED.into_iter()).filter(|&flag| turn.flags.contains(&flag.into()))
}

/// Whether `state` still has this flag of `turn`. The failure of another check does not keep it up.
fn stands(flag: Flag, turn: &TurnSummary, state: &EndState) -> bool {
    let is_failed = |check: &&Check| check.counts_as() == Status::Failed;
    let is_its_own = |open: &Check| {
        (turn.checks.iter().filter(is_failed)).any(|own| own.rerun_hash == open.rerun_hash)
    };
    let open = (state.checks.iter().filter(|it| !it.replaced)).map(|it| &it.check);
    state.flags.contains(&flag.into())
        && (flag != Flag::Failed || open.filter(is_failed).any(is_its_own))
}
