//! The walk along one stretch of the ledger, in step with the stored log.

use std::io;

use super::recorded::{Entry, Stretch};
use super::report::{Cause, Finding, MAX_LISTED};
use super::seqs::{SeqSet, Span};
use super::spool::Items;
use super::tail::InstanceEnd;
use crate::digest::{Digest, Digester, Hashing, Label, RunDigest, SessionKey};
use crate::dsh::event::Event;
use crate::identifier::Identifier;

/// Records that the stored log does not bear out.
#[derive(Default)]
pub(super) struct Differences {
    pub seqs: SeqSet,
    pub listed: Vec<Finding>,
    pub not_listed: u64,
}

impl Differences {
    pub fn push(&mut self, finding: Finding) {
        self.seqs.insert(finding.seqs);
        self.list(finding);
    }

    pub fn append(&mut self, other: Self) {
        self.seqs.add(&other.seqs);
        self.not_listed += other.not_listed;
        (other.listed.into_iter()).for_each(|finding| self.list(finding));
    }

    pub fn list(&mut self, finding: Finding) {
        if self.listed.len() >= MAX_LISTED {
            self.not_listed += 1;
        // Two instances may have recorded the same event.
        } else if !self.listed.contains(&finding) {
            self.listed.push(finding);
        }
    }
}

/// What the cursors of one log have found.
#[derive(Default)]
pub(super) struct CursorFindings {
    pub matched: SeqSet,
    pub not_compared: SeqSet,
    pub unconfirmed: SeqSet,
    pub differences: Differences,
    pub keyed_matches: u64,
    pub keyed_mismatches: u64,
}

pub(super) struct Cursor<'a> {
    pub stretch: &'a Stretch,
    key: Option<&'a SessionKey>,
    entries: Items<'a, Entry>,
    current: Option<Comparison>,
    /// The differences since the last record that the log bore out: a crash may explain them.
    trailing: Differences,
    /// The last seq and the time of the first of those.
    first_trailing: Option<(u64, i64)>,
    confirmed_below: u64,
}

impl<'a> Cursor<'a> {
    pub fn new(
        stretch: &'a Stretch,
        mut entries: Items<'a, Entry>,
        key: Option<&'a SessionKey>,
    ) -> io::Result<Self> {
        Ok(Self {
            stretch,
            key,
            current: (entries.next_item()?).map(|entry| Comparison::new(entry, key)),
            entries,
            trailing: Differences::default(),
            first_trailing: None,
            confirmed_below: 0,
        })
    }

    pub fn is_done(&self) -> bool {
        self.current.is_none()
    }

    /// Takes the next stored event. Seqs ascend, and may skip.
    pub fn offer(&mut self, event: &Event<'_>, tally: &mut CursorFindings) -> io::Result<()> {
        while let Some(current) = &mut self.current {
            let seqs = current.entry.seqs;
            if (seqs.first..=seqs.last).contains(&event.seq) {
                current.feed(event);
            }
            if event.seq < seqs.last {
                break;
            }
            self.settle(tally)?;
        }
        Ok(())
    }

    /// Judges the records that lie past the end of the log.
    pub fn run_out(&mut self, tally: &mut CursorFindings) -> io::Result<()> {
        while !self.is_done() {
            self.settle(tally)?;
        }
        Ok(())
    }

    fn settle(&mut self, tally: &mut CursorFindings) -> io::Result<()> {
        let next = (self.entries.next_item()?).map(|entry| Comparison::new(entry, self.key));
        let Some(comparison) = std::mem::replace(&mut self.current, next) else {
            return Ok(());
        };
        let (entry, verdict) = comparison.finish();
        let is_keyed = entry.digest.hashing() == Hashing::Keyed;
        match verdict {
            Verdict::Matches => {
                tally.keyed_matches += u64::from(is_keyed);
                tally.matched.insert(entry.seqs);
            }
            Verdict::NotCompared => tally.not_compared.insert(entry.seqs),
            Verdict::Differs(cause) => {
                tally.keyed_mismatches += u64::from(is_keyed && cause == Cause::Data);
                (self.first_trailing).get_or_insert((entry.seqs.last, entry.time));
                let finding = Finding::new(cause, entry.seqs, Some(entry.event_type));
                self.trailing.push(finding);
                return Ok(());
            }
        }
        // The `step/end` that a resume makes up can equal the lost one to the millisecond.
        if entry.event_type.as_str() != "step/end" {
            self.confirmed_below = entry.seqs.last.saturating_add(1);
            self.first_trailing = None;
            tally.differences.append(std::mem::take(&mut self.trailing));
        }
        Ok(())
    }

    /// Decides the trailing differences. `resumes` holds the seqs at which the log may have ended.
    pub fn finish(self, ending: InstanceEnd, resumes: &SeqSet, tally: &mut CursorFindings) {
        let was_never_stored = self.first_trailing.is_some_and(|(seq, time)| {
            let losable_from = self.stretch.durability.losable_from(time, ending);
            losable_from.is_some_and(|from| {
                resumes.overlaps(Span::new(from.max(self.confirmed_below), seq))
            })
        });
        if was_never_stored {
            tally.unconfirmed.add(&self.trailing.seqs);
        } else {
            tally.differences.append(self.trailing);
        }
    }
}

enum Verdict {
    Matches,
    NotCompared,
    Differs(Cause),
}

/// One record, and the stored events at its seqs so far.
struct Comparison {
    entry: Entry,
    digest: Recomputed,
    events_found: u64,
    envelope_differs: Option<Cause>,
}

enum Recomputed {
    NoKey,
    Event(Digester, Option<Digest>),
    Run(Box<RunDigest>),
}

impl Comparison {
    fn new(entry: Entry, key: Option<&SessionKey>) -> Self {
        let digester = match entry.digest.hashing() {
            Hashing::Plain => Some(Digester::Plain),
            Hashing::Keyed => key.cloned().map(Digester::Keyed),
        };
        Self {
            digest: match digester {
                None => Recomputed::NoKey,
                Some(digester) if entry.is_run => Recomputed::Run(RunDigest::new(&digester).into()),
                Some(digester) => Recomputed::Event(digester, None),
            },
            entry,
            events_found: 0,
            envelope_differs: None,
        }
    }

    fn feed(&mut self, event: &Event<'_>) {
        let entry = &self.entry;
        self.events_found += 1;
        if Identifier::new(&event.kind) != entry.event_type {
            self.envelope_differs = Some(Cause::Type);
        // The times of a run are under its digest.
        } else if !entry.is_run && event.time != entry.time {
            self.envelope_differs = Some(Cause::Time);
        } else if !entry.is_run && event.ignorable != entry.ignorable {
            self.envelope_differs = Some(Cause::Ignorable);
        }
        match &mut self.digest {
            Recomputed::NoKey => {}
            Recomputed::Event(digester, digest) => {
                *digest = Some(digester.digest(Label::EventData, event.data));
            }
            Recomputed::Run(run) => run.push(&event.data.canonical(), event.seq, event.time),
        }
    }

    fn finish(self) -> (Entry, Verdict) {
        let digest = match self.digest {
            Recomputed::NoKey => None,
            Recomputed::Event(_, digest) => digest,
            Recomputed::Run(run) => Some(run.finish()),
        };
        let verdict = match (self.events_found, self.envelope_differs, digest) {
            (0, _, _) => Verdict::Differs(Cause::Removed),
            (found, _, _) if found < self.entry.seqs.count() => {
                Verdict::Differs(Cause::PartlyRemoved)
            }
            (_, Some(cause), _) => Verdict::Differs(cause),
            (_, None, None) => Verdict::NotCompared,
            (_, None, Some(digest)) if digest == self.entry.digest => Verdict::Matches,
            (_, None, Some(_)) => Verdict::Differs(Cause::Data),
        };
        (self.entry, verdict)
    }
}
