//! Which turns a stored log holds.

use super::{Fault, Progress, StoredLog};
use crate::dsh::event::starts_turn;
use crate::observation::Observation;

/// Its times are epoch milliseconds.
#[derive(Clone, Copy, Debug)]
pub struct StoredTurn {
    pub number: u64,
    pub began_at: i64,
    /// The time of its end, or of its last event if it has none.
    pub ended_at: i64,
    /// False while it runs, and after DSH was killed in it.
    pub has_ended: bool,
}

impl StoredTurn {
    /// Whether a summary with this number and time is of this turn. The host uses a turn's number
    /// again if it died before it had stored that turn.
    pub fn is_summed_up(&self, number: u64, ended_at: i64) -> bool {
        number == self.number && ended_at >= self.began_at.min(self.ended_at)
    }
}

impl StoredLog {
    /// The turns that began in this session, and not in one that it was forked from. Also the first
    /// damage, which may hide more.
    pub fn own_turns(&self, progress: &Progress) -> (Vec<StoredTurn>, Option<Fault>) {
        let inherited = self.inherited_events();
        let mut reader = match self.open(progress) {
            Ok(reader) => reader,
            Err(fault) => return (Vec::new(), Some(fault)),
        };
        let (mut turns, mut damage, mut is_open) = (Vec::new(), None, false);
        while let Some(event) = reader.next_event() {
            let event = match event {
                Ok(event) if event.seq < inherited => continue,
                Ok(event) => event,
                Err(fault) => {
                    damage = damage.or(Some(fault).filter(Fault::is_damage));
                    continue;
                }
            };
            if starts_turn(&event.kind)
                && let Some(Observation::TurnStarted(turn)) = event.observation()
            {
                is_open = true;
                turns.push(StoredTurn {
                    number: turn,
                    began_at: event.time,
                    ended_at: event.time,
                    has_ended: false,
                });
            } else if is_open && let Some(turn) = turns.last_mut() {
                turn.ended_at = event.time;
                is_open = event.kind != "turn/end";
                turn.has_ended = !is_open;
            }
        }
        (turns, damage)
    }
}
