//! Asks for the samples that the fold wants, and lets each summary wait a short while for its last.

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::warnings::Warnings;
use crate::digest::Digest;
use crate::fold::{ClosedTurn, Fold};
use crate::ledger::record::now_ms;
use crate::receipt_v1::Receipt;
use crate::summary::TurnSummary;
use crate::workspace::{Sampler, Tally, Ticket};

/// How long a summary waits after its sample was asked for. Time that the turn spent in the queue, as
/// behind a slow sync, does not count: the sampler had no chance to use it.
const PATIENCE: Duration = Duration::from_millis(1800);
/// A check that has ended is in the ledger within half a second, with its sample or without.
const PROGRESS_PATIENCE: Duration = Duration::from_millis(350);
/// More turns than this do not wait.
const MAX_WAITING: usize = 1024;

pub struct Waiting {
    sampler: Sampler,
    tally: Arc<Tally>,
    /// How many samples there had been when the fold was last told of their project files.
    noted_samples: u64,
    /// Oldest first.
    turns: VecDeque<Wait>,
}

struct Wait {
    turn: ClosedTurn,
    last_sample: Ticket,
    until: Instant,
    /// For a turn that has not ended: when to record its checks although the sample is still to come.
    early: Option<Instant>,
}

impl Waiting {
    pub fn start(dsh_home: &Path, tally: Arc<Tally>, warnings: Warnings) -> Self {
        Self {
            tally: Arc::clone(&tally),
            noted_samples: 0,
            sampler: Sampler::start(dsh_home, tally, move |line| warnings.once(line)),
            turns: VecDeque::new(),
        }
    }

    /// Tells the fold which checks the latest samples declare.
    pub fn note_projects(&mut self, fold: &mut Fold) {
        // A sample is counted just before it is stored, so the count is final only once the sampler rests.
        let samples = self.tally.samples.load(Ordering::SeqCst);
        let is_busy = self.tally.is_busy.load(Ordering::SeqCst);
        if samples != self.noted_samples {
            self.sampler.with_trees(|trees| fold.note_projects(trees));
            self.noted_samples = if is_busy { self.noted_samples } else { samples };
        }
    }

    /// Takes over the fold's turns and asks for its samples. Returns the rows of the turns that have
    /// ended. A running turn is copied only while no other of its session waits.
    pub fn ask(&mut self, fold: &mut Fold) -> Vec<Receipt> {
        let mut new = fold.take_waiting();
        while let Some(copy) = fold.next_progress(|session| {
            let mut all = self.turns.iter().map(|wait| &wait.turn).chain(&new);
            all.all(|turn| turn.summary.session_id_hash != *session)
        }) {
            new.push(copy);
        }
        let now = now_ms();
        // Each turn asks for its own paths, so that it waits for no other work tree.
        let mut paths = HashSet::<_>::from_iter(fold.take_wanted(now));
        for path in new.iter().flat_map(|turn| &turn.extent.paths) {
            paths.remove(path);
        }
        if !paths.is_empty() {
            self.sampler.ask(paths);
        }
        let rows = new.iter().filter_map(|turn| turn.receipt.clone()).collect();
        for turn in new {
            let queued = Duration::from_millis((now - turn.extent.ended.ms).max(0) as u64);
            let early = Instant::now() + PROGRESS_PATIENCE.saturating_sub(queued);
            self.turns.push_back(Wait {
                last_sample: self.sampler.ask(turn.extent.paths.clone()),
                until: Instant::now() + PATIENCE,
                early: turn.summary.is_running().then_some(early),
                turn,
            });
        }
        rows
    }

    /// Some of the session's records were lost after they were folded.
    pub fn mark_lost(&mut self, session: &Digest) {
        for Wait { turn, .. } in &mut self.turns {
            turn.findings.is_incomplete |= turn.summary.session_id_hash == *session;
        }
    }

    /// The next summary that has its sample, or has waited long enough or past `deadline`. It may
    /// pass those of other families.
    pub fn next(&mut self, fold: &mut Fold, deadline: Option<Instant>) -> Option<TurnSummary> {
        let (is_crowded, now) = (self.turns.len() > MAX_WAITING, Instant::now());
        let is_over = |wait: &Wait| {
            if is_crowded || self.sampler.has_answered(&wait.last_sample) {
                return true;
            }
            let is_late = wait.until <= now || deadline.is_some_and(|deadline| deadline <= now);
            if is_late {
                self.sampler.warn_of_delay();
            }
            is_late
        };
        let mut families = HashSet::new();
        let mut firsts =
            (0..self.turns.len()).filter(|&at| families.insert(self.turns[at].turn.family));
        let (place, is_over) = firsts.find_map(|place| {
            let (wait, is_over) = (&self.turns[place], is_over(&self.turns[place]));
            (is_over || wait.early.is_some_and(|early| early <= now)).then_some((place, is_over))
        })?;
        let turn = if is_over {
            self.turns.remove(place)?.turn
        } else {
            self.turns[place].early = None;
            self.turns[place].turn.clone()
        };
        Some((self.sampler).with_trees(|trees| fold.conclude(turn, Some(trees))))
    }

    pub fn turns(&self) -> usize {
        self.turns.len()
    }
}
