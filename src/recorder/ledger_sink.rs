//! The ledger as the plugin writes it: what happens to entries when it cannot take them.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem;

use super::anchoring::Anchoring;
use super::losses::Losses;
use super::repair_hint::RepairHint;
use super::warnings::{Topic, Warnings};
use crate::assess;
use crate::digest::Digest;
use crate::ledger::record::GapReason;
use crate::ledger::{AppendError, Durability, Entry, Error, Record, Writer};
use crate::summary::TurnSummary;

/// How many entries wait for a busy lock before the queue has to hold the rest.
const MAX_WAITING: usize = 4096;
/// How many turn summaries outlast a failing disk. Their other records do not.
const MAX_KEPT_SUMMARIES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Health {
    Sound,
    /// Another process holds the lock. Entries wait.
    Busy,
    /// The disk is full or failing. Entries are dropped and counted.
    Failing,
    /// The ledger is damaged. Only a turn's end makes us look whether it has been repaired.
    Stopped,
}

/// What a failed write cost.
#[derive(Default)]
pub struct Dropped {
    /// The sessions whose open turn, if any, lacks records.
    pub sessions: HashSet<Digest>,
    /// The rows of the turns that ended without all their records.
    pub receipt_hashes: HashSet<Digest>,
}

pub struct LedgerSink {
    writer: Writer,
    anchoring: Option<Anchoring>,
    health: Health,
    waiting: Vec<Entry>,
    losses: Losses<Digest>,
    kept_summaries: VecDeque<Entry>,
    /// The sessions whose turn lost records to a stopped ledger, each with the seq of the last one. The
    /// fold is not told.
    incomplete: HashMap<Digest, u64>,
    owes_signature: bool,
    repair_hint: RepairHint,
    warnings: Warnings,
}

impl LedgerSink {
    pub fn new(
        writer: Writer,
        anchoring: Option<Anchoring>,
        repair_hint: RepairHint,
        warnings: Warnings,
    ) -> Self {
        Self {
            writer,
            anchoring,
            health: Health::Sound,
            waiting: Vec::new(),
            losses: Losses::default(),
            kept_summaries: VecDeque::new(),
            incomplete: HashMap::new(),
            owes_signature: false,
            repair_hint,
            warnings,
        }
    }

    /// Writes `entries`, after the account of any earlier loss.
    pub fn write(&mut self, entries: &mut Vec<Entry>, durability: Durability) -> Dropped {
        if self.health != Health::Sound {
            self.queue_account_of_losses();
        }
        for entry in entries.iter_mut() {
            match &mut entry.record {
                Record::TurnSummary(summary) if self.take_loss(summary) => {
                    assess::mark_incomplete(summary)
                }
                Record::TurnProgress(summary)
                    if self.incomplete.contains_key(&summary.session_id_hash) =>
                {
                    assess::mark_incomplete(summary)
                }
                _ => {}
            }
        }
        self.waiting.append(entries);
        self.owes_signature |= durability == Durability::Signed;
        let is_worth_trying = match self.health {
            Health::Sound => !self.waiting.is_empty() || self.owes_signature,
            Health::Busy | Health::Failing => true,
            Health::Stopped => durability == Durability::Signed,
        };
        if is_worth_trying {
            self.append_waiting();
        }
        match self.health {
            Health::Sound | Health::Busy => Dropped::default(),
            Health::Failing => self.drop_waiting(GapReason::WriteFailed),
            Health::Stopped => {
                // The receipts go on, since the fold has seen everything.
                self.drop_waiting(GapReason::LedgerStopped);
                Dropped::default()
            }
        }
    }

    /// Takes note of a failure, and tells the user.
    pub fn suffer(&mut self, error: &Error) {
        self.health = match error {
            Error::Disk(error) if error.is_busy() => Health::Busy,
            Error::Disk(_) => Health::Failing,
            Error::Fault(_) => Health::Stopped,
        };
        let (topic, consequence) = match self.health {
            Health::Stopped => (Topic::Damage, "the ledger is stopped"),
            Health::Busy => (Topic::Ledger, "records are waiting"),
            _ => (Topic::Ledger, "records are lost until writing works again"),
        };
        let explanation = self.repair_hint.explain(error, self.writer.log_id());
        (self.warnings).about(topic, format!("{consequence}: {explanation}"));
    }

    /// Whether to call [`write`](Self::write) again soon, even with nothing new.
    pub fn wants_retry(&self) -> bool {
        matches!(self.health, Health::Busy | Health::Failing)
    }

    pub fn is_busy(&self) -> bool {
        self.health == Health::Busy
    }

    pub fn is_stopped(&self) -> bool {
        self.health == Health::Stopped
    }

    pub fn is_backed_up(&self) -> bool {
        self.waiting.len() >= MAX_WAITING
    }

    /// Announces whatever never reached the ledger.
    pub fn finish(mut self) {
        self.drop_waiting(GapReason::WriteFailed);
        self.drop_summaries_beyond(0, GapReason::WriteFailed);
        if !self.losses.is_empty() {
            let lost = self.losses.in_words();
            let message = format!("{lost} could not be written, and no gap record says so");
            self.warnings.once(message);
        }
        if let Some(anchoring) = self.anchoring {
            anchoring.finish();
        }
    }

    /// Whether the turn lost records. A summary that waited for a sample may come after the first
    /// losses of the next turn, and these are kept.
    fn take_loss(&mut self, summary: &TurnSummary) -> bool {
        let session = summary.session_id_hash;
        let lost = self.incomplete.remove(&session);
        let is_later = |seq: &u64| summary.turn_end_seq.is_some_and(|end| *seq > end);
        (self.incomplete).extend(lost.filter(is_later).map(|seq| (session, seq)));
        lost.is_some()
    }

    fn queue_account_of_losses(&mut self) {
        let gaps = mem::take(&mut self.losses).into_gaps(Some);
        (self.waiting).extend(gaps.map(Record::Gap).map(Entry::now));
        self.waiting.extend(self.kept_summaries.drain(..));
    }

    fn append_waiting(&mut self) {
        if let Some(anchors) = self.anchoring.as_ref().and_then(Anchoring::news) {
            self.writer.hold_against(anchors);
        }
        let must_sign = self.owes_signature || self.health != Health::Sound;
        let durability = if must_sign {
            Durability::Signed
        } else {
            Durability::Written
        };
        if let Err(AppendError { written, error }) = self.writer.append(&self.waiting, durability) {
            self.waiting.drain(..written);
            return self.suffer(&error);
        }
        self.waiting.clear();
        (self.health, self.owes_signature) = (Health::Sound, false);
        if let (true, Some(anchoring), Some(note)) =
            (must_sign, &self.anchoring, self.writer.checkpoint())
        {
            anchoring.copy(note);
        }
    }

    fn drop_waiting(&mut self, reason: GapReason) -> Dropped {
        let mut dropped = Dropped::default();
        for mut entry in mem::take(&mut self.waiting) {
            let session = entry.session.as_ref().map(|it| it.session_id_hash);
            let (count, seqs) = match &mut entry.record {
                Record::SessionEvent(event) => (1, Some((event.event_seq, event.event_seq))),
                Record::SessionEventRun(run) => {
                    let (first, last) = (run.first_event_seq, run.last_event_seq);
                    (last - first + 1, Some((first, last)))
                }
                Record::ToolResult(_) => (1, None),
                Record::Gap(gap) => {
                    self.losses.add_gap(gap);
                    continue;
                }
                Record::TurnSummary(summary) => {
                    dropped.receipt_hashes.extend(summary.receipt_hash);
                    assess::mark_incomplete(summary);
                    self.take_loss(summary);
                    self.kept_summaries.push_back(entry);
                    continue;
                }
                _ => continue,
            };
            self.losses.add(reason, count, session, seqs);
            if let (GapReason::LedgerStopped, Some(session)) = (reason, session) {
                let last = self.incomplete.entry(session).or_default();
                *last = seqs.map_or(*last, |(_, seq)| seq);
            }
            dropped.sessions.extend(session);
        }
        self.drop_summaries_beyond(MAX_KEPT_SUMMARIES, reason);
        dropped
    }

    /// Drops and counts all but the latest `kept`.
    fn drop_summaries_beyond(&mut self, kept: usize, reason: GapReason) {
        let surplus = self.kept_summaries.len().saturating_sub(kept);
        for entry in self.kept_summaries.drain(..surplus) {
            if let Record::TurnSummary(summary) = entry.record {
                self.losses.add_summary(reason, summary.session_id_hash);
            }
        }
    }
}
