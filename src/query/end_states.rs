//! The end states of the sessions in a list of turns.

use super::list::{self, List};
use super::{Item, Labels};
use crate::assess::{EndState, Timeline};
use crate::ledger::Error;
use crate::summary::Flag;

/// How many other sessions an end state takes into account, the latest first.
const MAX_OTHER_SESSIONS: usize = 32;

/// In the order in which the sessions last worked. Other sessions of `list` may have run on a
/// session's last files. They are read where a failure stands that one of them may have settled, and
/// for a gate, which one of their failures would stop.
pub(super) fn end_states(
    items: &[Item],
    list: List<'_>,
    labels: &Labels,
    is_gated: bool,
) -> Result<Vec<EndState>, Error> {
    let mut states = Vec::new();
    for timeline in list::timelines(items, labels) {
        let mut state = EndState::of_timeline(&timeline, &[]);
        let has_failure = state.iter().any(|it| it.assessment.has(Flag::Failed));
        if is_gated || has_failure {
            let others = others(&timeline, list, labels)?;
            state = EndState::of_timeline(&timeline, &Vec::from_iter(&others));
        }
        states.extend(state);
    }
    Ok(states)
}

/// The sessions of other families that name the last code of `timeline`.
fn others(timeline: &Timeline, list: List<'_>, labels: &Labels) -> Result<Vec<Timeline>, Error> {
    let own_root = timeline.session().map(|session| labels.root(&session));
    let mut naming = (list.naming)(&timeline.last_codes());
    naming.retain(|session| Some(labels.root(session)) != own_root);
    let mut latest = Vec::new();
    for turn in list.heads.iter().rev().filter_map(|head| head.turn()) {
        if naming.is_empty() || latest.len() == MAX_OTHER_SESSIONS {
            break;
        }
        latest.extend(naming.take(&turn.session));
    }
    if latest.is_empty() {
        return Ok(Vec::new());
    }
    let items = list.items(&list.current(|session| latest.contains(session))?)?;
    Ok(list::timelines(&items, labels))
}
