//! The writer thread's loop: when to write, when to sync and when to give up.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::Shared;
use super::digested::{Digested, Digesting};
use super::ledger_sink::LedgerSink;
use super::observer::Observer;
use super::queue::{Block, Queue, Taken, URGENT_INTERVAL};
use super::receipts_sink::ReceiptsSink;
use super::start::{self, Setup};
use super::warnings::{Topic, Warnings};
use crate::attribution::Sampling;
use crate::ledger::record::now_ms;
use crate::ledger::{Durability, Entry, Record};
use crate::text::{Safe, counted};

/// Under a burst, the turns that end within this time share one sync.
const SYNC_INTERVAL: Duration = Duration::from_millis(60);
/// How often an otherwise idle writer retries a failed write and looks for silent runs.
const TICK: Duration = Duration::from_millis(500);
/// How often it does that while samples are due at set times.
const SAMPLE_TICK: Duration = Duration::from_millis(50);
/// How long the last summaries wait for their samples, of the 2.8 s that disposal may take.
const LAST_PATIENCE: Duration = Duration::from_millis(1500);
/// After disposal the host no longer waits, but a lock is still worth this many tries.
const LAST_TRIES: u32 = 30;
/// Enough for the second thread to go on while the writer syncs.
const BLOCKS_AHEAD: usize = 4;

pub fn run(setup: Setup, shared: &Shared, warnings: &Warnings) {
    let give_up = |reason: &str| {
        if shared.started.set(Err(Safe(reason).to_string())).is_err() {
            warnings.once(format!("nothing is recorded: {reason}"));
        }
    };
    let work = AssertUnwindSafe(|| match start::open(&setup, &shared.tally, warnings) {
        Ok((digesting, observer, ledger, receipts)) => {
            shared.started.get_or_init(|| Ok(()));
            let worker = Worker {
                observer,
                ledger,
                receipts,
                queue: &shared.queue,
                is_ledger_stopped: &shared.is_ledger_stopped,
                warnings,
                unsynced_since: None,
                tries_left: LAST_TRIES,
            };
            worker.run(digesting);
        }
        Err(refusal) => give_up(&refusal),
    });
    if catch_unwind(work).is_err() {
        give_up("dsh-receipts has met a fault of its own; please report it");
    }
    shared.queue.end();
}

struct Worker<'a> {
    observer: Observer,
    ledger: Option<LedgerSink>,
    receipts: Option<ReceiptsSink>,
    queue: &'a Queue,
    is_ledger_stopped: &'a AtomicBool,
    warnings: &'a Warnings,
    /// When the first turn or check ended that no sync has followed.
    unsynced_since: Option<Instant>,
    tries_left: u32,
}

impl Worker<'_> {
    fn run(mut self, mut digesting: Digesting) {
        loop {
            if self.queue.has_closed_on_backlog() {
                self.drain_on_two_threads(&mut digesting);
            }
            let waiting = self.observer.waiting_turns();
            match self.queue.take(self.next_tick(), self.is_urgent(), waiting) {
                Taken::Block(block) => {
                    let digested = digesting.block(&block);
                    self.record(block, digested);
                }
                Taken::TimedOut => self.attend(),
                Taken::End => return self.finish(),
            }
        }
    }

    /// Only at disposal, when time is short and the host waits. Earlier, a second thread would take
    /// the host's core. If none can be started, the blocks stay in the queue.
    fn drain_on_two_threads(&mut self, digesting: &mut Digesting) {
        let (queue, (sender, receiver)) = (self.queue, mpsc::sync_channel(BLOCKS_AHEAD));
        let digest_all = move || {
            std::iter::from_fn(|| queue.take_ahead())
                .try_for_each(|block| sender.send((digesting.block(&block), block)).ok())
        };
        thread::scope(|scope| {
            let builder = thread::Builder::new().name("dsh-receipts-digest".into());
            drop(builder.spawn_scoped(scope, digest_all));
            for (digested, block) in receiver {
                queue.take_in_hand(&block);
                self.record(block, digested);
            }
        });
    }

    fn record(&mut self, mut block: Block, digested: Vec<Option<Digested>>) {
        self.observer.take(&mut block, digested);
        self.queue.give_back(block);
        self.attend();
    }

    fn attend(&mut self) {
        let observer = &mut self.observer;
        observer.attend_to_trees(None);
        if !self.queue.has_backlog() {
            observer.end_silent_runs(now_ms());
        }
        let is_due = self.is_sync_due();
        self.write(is_due);
        self.retry_while(LedgerSink::is_backed_up);
    }

    /// `None` lets an idle writer sleep until the host wakes it.
    fn next_tick(&self) -> Option<Instant> {
        let observer = &self.observer;
        let has_chores = observer.has_open_runs()
            || self.ledger.as_ref().is_some_and(LedgerSink::wants_retry)
            || (self.receipts.as_ref()).is_some_and(ReceiptsSink::has_waiting_rows);
        let tick = match () {
            _ if observer.waiting_turns() > 0 => URGENT_INTERVAL,
            _ if (observer.sampling()).is_some_and(Sampling::has_samples_to_come) => SAMPLE_TICK,
            _ if has_chores => TICK,
            _ => return None,
        };
        Some(Instant::now() + tick)
    }

    /// The sample after a check must come before the next edit does.
    fn is_urgent(&self) -> bool {
        let observer = &self.observer;
        observer.waiting_turns() > 0
            || (observer.sampling()).is_some_and(Sampling::has_running_check)
    }

    fn is_sync_due(&mut self) -> bool {
        let has_checks = |entry: &Entry| {
            matches!(
                entry.record,
                Record::TurnSummary(_) | Record::TurnProgress(_)
            )
        };
        if self.observer.output.entries.iter().any(has_checks) {
            self.unsynced_since.get_or_insert_with(Instant::now);
        }
        let is_due =
            |since: &mut Instant| since.elapsed() >= SYNC_INTERVAL || !self.queue.has_backlog();
        self.unsynced_since.take_if(is_due).is_some()
    }

    fn write(&mut self, sync: bool) {
        let (observer, ledger) = (&mut self.observer, &mut self.ledger);
        let output = &mut observer.output;
        announce_gaps(&output.entries, self.warnings);
        let durability = if sync {
            Durability::Signed
        } else {
            Durability::Written
        };
        let receipt_hash = |entry: &Entry| match &entry.record {
            Record::TurnSummary(summary) => summary.receipt_hash,
            _ => None,
        };
        let summed_up: HashSet<_> = output.entries.iter().filter_map(receipt_hash).collect();
        let dropped = (ledger.as_mut()).map(|ledger| ledger.write(&mut output.entries, durability));
        let dropped = dropped.unwrap_or_default();
        let is_stopped = ledger.as_ref().is_some_and(LedgerSink::is_stopped);
        self.is_ledger_stopped.store(is_stopped, Ordering::Relaxed);
        output.entries.clear();
        let rows = output.rows.drain(..);
        let whole = rows.filter(|row| {
            let is_waiting = !summed_up.contains(&row.receipt_hash);
            !(dropped.receipt_hashes.contains(&row.receipt_hash)
                || is_waiting && dropped.sessions.contains(&row.session_id_hash))
        });
        match &mut self.receipts {
            Some(receipts) => receipts.write(whole, self.unsynced_since.is_none()),
            None => drop(whole),
        }
        (dropped.sessions.iter()).for_each(|session| observer.mark_lost(session));
    }

    /// Each try waits for the ledger's lock.
    fn retry_while(&mut self, condition: fn(&LedgerSink) -> bool) {
        while self.ledger.as_ref().is_some_and(condition) && self.tries_left > 0 {
            self.tries_left -= u32::from(self.queue.closed_at().is_some());
            self.write(false);
        }
    }

    fn finish(mut self) {
        self.unsynced_since = None;
        let observer = &mut self.observer;
        observer.finish(now_ms());
        let deadline = self
            .queue
            .closed_at()
            .map(|closed_at| closed_at + LAST_PATIENCE);
        observer.attend_to_trees(deadline);
        while self.observer.waiting_turns() > 0 {
            self.write(false);
            thread::sleep(URGENT_INTERVAL);
            self.observer.attend_to_trees(deadline);
        }
        self.observer.output.entries.push(Entry::now(Record::Close));
        self.write(true);
        self.retry_while(LedgerSink::is_busy);
        (self.receipts.into_iter()).for_each(ReceiptsSink::finish);
        (self.ledger.into_iter()).for_each(LedgerSink::finish);
    }
}

fn announce_gaps(entries: &[Entry], warnings: &Warnings) {
    for entry in entries {
        if let Record::Gap(gap) = &entry.record {
            let (lost, why) = (counted(gap.count, "observation"), gap.reason.in_words());
            warnings.about(
                Topic::Loss(gap.reason.known()),
                format!("lost {lost} {why}"),
            );
        }
    }
}
