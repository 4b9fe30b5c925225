//! Asks for the samples that the fold wants, and lets each summary wait a short while for its last.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::warnings::Warnings;
use crate::fold::Fold;
use crate::ledger::record::now_ms;
use crate::receipt_v1::Receipt;
use crate::summary::TurnSummary;
use crate::workspace::{Sampler, Tally, Ticket};

/// With the time that it takes to write it, a summary is then out within 2 s.
const PATIENCE: Duration = Duration::from_millis(1800);
/// More turns than this do not wait.
const MAX_WAITING: usize = 1024;

pub struct Waiting {
    sampler: Sampler,
    /// For each turn that waits in the fold: its last sample, and until when it waits.
    turns: VecDeque<(Ticket, Instant)>,
}

impl Waiting {
    pub fn start(dsh_home: &Path, tally: Arc<Tally>, warnings: Warnings) -> Self {
        Self {
            sampler: Sampler::start(dsh_home, tally, move |line| warnings.once(line)),
            turns: VecDeque::new(),
        }
    }

    /// Passes on the fold's wishes, and returns the rows of the turns that have ended.
    pub fn ask(&mut self, fold: &mut Fold) -> Vec<Receipt> {
        let now = now_ms();
        let paths = fold.take_wanted(now);
        let ended = Vec::from_iter(fold.waiting_turns(self.turns.len()));
        if !(paths.is_empty() && ended.is_empty()) {
            let ticket = self.sampler.ask(paths);
            // The time in the queue counts, or a writer that is behind would fall further behind.
            let waited = |ended_at: i64| Duration::from_millis((now - ended_at).max(0) as u64);
            let until = |ended_at| Instant::now() + PATIENCE.saturating_sub(waited(ended_at));
            (self.turns).extend(
                ended
                    .iter()
                    .map(|(ended_at, _)| (ticket.clone(), until(*ended_at))),
            );
        }
        ended.iter().filter_map(|(_, row)| row.cloned()).collect()
    }

    /// The next summary that has its sample, or has waited long enough or past `deadline`.
    pub fn next(&mut self, fold: &mut Fold, deadline: Option<Instant>) -> Option<TurnSummary> {
        let &(ref ticket, until) = self.turns.front()?;
        if !self.sampler.has_answered(ticket) && self.turns.len() <= MAX_WAITING {
            if Instant::now() < deadline.map_or(until, |deadline| deadline.min(until)) {
                return None;
            }
            self.sampler.warn_of_delay();
        }
        self.turns.pop_front();
        self.sampler.with_trees(|trees| fold.conclude(trees))
    }

    pub fn turns(&self) -> usize {
        self.turns.len()
    }
}
