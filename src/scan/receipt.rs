//! The v1 receipt of one turn, for the library's `createReceipt`.

use crate::digest::Digest;
use crate::dsh::event::Event;
use crate::fold::Fold;
use crate::observation::{Arrival, Observation, SessionStart};
use crate::receipt_v1::Receipt;

/// The receipt of the turn that `end` closes, from a session's events in order. `None` when `end`
/// ends no turn. The events may hold other turns, and `end` itself.
pub fn receipt_of(session_id: &str, events: &[Event<'_>], end: &Event<'_>) -> Option<Receipt> {
    let ending @ Observation::TurnEnded(number, _) = end.observation()? else {
        return None;
    };
    let earlier = events.iter().take_while(|event| event.seq < end.seq);
    let own = (events[..earlier.count()].rsplit(Event::is_turn_boundary)).next()?;
    let mut fold = Fold::new(None);
    let session = fold.meet(Digest::of_session_id(session_id), SessionStart::default());
    fold.observe(session, Arrival::Unlogged, Observation::TurnStarted(number));
    for event in own {
        match event.observation() {
            Some(Observation::CallStarted(Some(turn), _)) if turn != number => {}
            Some(observation) => drop(fold.observe(session, event.arrival(), observation)),
            None => {}
        }
    }
    fold.observe(session, end.arrival(), ending)?.receipt
}
