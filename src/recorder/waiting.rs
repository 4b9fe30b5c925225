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
/// A check that has ended is in the ledger within half a second, with its sample or without.
const PROGRESS_PATIENCE: Duration = Duration::from_millis(350);
/// More turns than this do not wait.
const MAX_WAITING: usize = 1024;

pub struct Waiting {
    sampler: Sampler,
    /// One for each turn that waits in the fold.
    turns: VecDeque<Wait>,
}

struct Wait {
    last_sample: Ticket,
    until: Instant,
    /// For a turn that has not ended: when to record its checks although the sample is still to come.
    early: Option<Instant>,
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
            let after = |patience: Duration, ended_at| {
                Instant::now() + patience.saturating_sub(waited(ended_at))
            };
            self.turns.extend(ended.iter().map(|turn| {
                Wait {
                    last_sample: ticket.clone(),
                    until: after(PATIENCE, turn.ended_at),
                    early: turn
                        .is_running
                        .then(|| after(PROGRESS_PATIENCE, turn.ended_at)),
                }
            }));
        }
        ended
            .iter()
            .filter_map(|turn| turn.receipt.cloned())
            .collect()
    }

    /// The next summary that has its sample, or has waited long enough or past `deadline`.
    pub fn next(&mut self, fold: &mut Fold, deadline: Option<Instant>) -> Option<TurnSummary> {
        let is_crowded = self.turns.len() > MAX_WAITING;
        let Wait {
            last_sample,
            until,
            early,
        } = self.turns.front_mut()?;
        if !self.sampler.has_answered(last_sample) && !is_crowded {
            if Instant::now() < deadline.map_or(*until, |deadline| deadline.min(*until)) {
                early.take_if(|early| *early <= Instant::now())?;
                return self.sampler.with_trees(|trees| fold.conclude(trees, true));
            }
            self.sampler.warn_of_delay();
        }
        self.turns.pop_front();
        self.sampler.with_trees(|trees| fold.conclude(trees, false))
    }

    pub fn turns(&self) -> usize {
        self.turns.len()
    }
}
