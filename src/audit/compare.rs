//! One stored log against everything that the ledger has of it, in one pass over the log.
//!
//! The comparison leaves out an event's `surfaceOp` and `sourceEventSeqs`, and a log's header
//! beyond its id, format, parent and origin. DSH shows plugins neither a subagent's first events,
//! nor a fork's copied events, nor what it adds on a resume or copies in a migration, so those
//! count as never observed.

use std::io;

use super::cursor::{Cursor, CursorFindings};
use super::recorded::{RecordedEvents, RecordedSession, Stretch};
use super::report::{
    AuditStatus, Cause, Counts, Finding, KeyProblem, MAX_LISTED, SessionAudit, Unobserved,
    UnobservedReason,
};
use super::seqs::{SeqSet, Span};
use super::tail::Resumes;
use crate::digest::SessionKey;
use crate::dsh::logs::{Fault, Problem, Progress, StoredLog};
use crate::identifier::Identifier;

/// A stored log, and the stretches that were recorded in its format.
pub(super) struct Pairing<'a> {
    pub recorded: &'a RecordedEvents,
    pub session: &'a RecordedSession,
    /// In the order of their first seqs.
    pub stretches: Vec<&'a Stretch>,
    pub log: &'a StoredLog,
}

#[derive(Default)]
pub(super) struct Compared {
    tally: CursorFindings,
    stored: SeqSet,
    out_of_order: u64,
    faults: Vec<Fault>,
    /// The rest of the log could not be read, for a reason that says nothing about its content.
    is_abandoned: bool,
}

impl Compared {
    /// Under the right key, some digest matches unless every single event was altered.
    pub fn doubts_the_key(&self) -> bool {
        self.tally.keyed_matches == 0 && self.tally.keyed_mismatches > 0
    }

    fn note(&mut self, fault: Fault) {
        self.is_abandoned |= matches!(fault.problem, Problem::Io(_) | Problem::LineTooLong { .. });
        if self.faults.len() < MAX_LISTED {
            self.faults.push(fault);
        }
    }
}

impl Pairing<'_> {
    pub fn compare(&self, key: Option<&SessionKey>, progress: &Progress) -> io::Result<Compared> {
        let mut compared = Compared::default();
        let mut reader = match self.log.open(progress) {
            Ok(reader) => reader,
            Err(fault) => {
                compared.note(fault);
                compared.is_abandoned = true;
                return Ok(compared);
            }
        };
        let begin = |stretch| Cursor::new(stretch, self.recorded.entries(stretch), key);
        let mut waiting = self.stretches.iter().copied().peekable();
        let (mut active, mut done) = (Vec::new(), Vec::new());
        let mut resumes = Resumes::default();
        while let Some(event) = reader.next_event() {
            let event = match event {
                Ok(event) => event,
                Err(fault) => {
                    compared.note(fault);
                    continue;
                }
            };
            if event.seq < compared.stored.end() {
                let event_type = Some(Identifier::new(&event.kind));
                let finding = Finding::new(Cause::Order, Span::of(event.seq), event_type);
                compared.tally.differences.list(finding);
                compared.out_of_order += 1;
                continue;
            }
            compared.stored.insert(Span::of(event.seq));
            resumes.observe(&event);
            while let Some(stretch) = waiting.next_if(|stretch| stretch.seqs.first <= event.seq) {
                active.push(begin(stretch)?);
            }
            for cursor in &mut active {
                cursor.offer(&event, &mut compared.tally)?;
            }
            done.extend(active.extract_if(.., |cursor| cursor.is_done()));
        }
        let resumes = resumes.finish(compared.stored.end());
        let begun = done.into_iter().chain(active).map(Ok);
        for cursor in begun.chain(waiting.map(begin)) {
            let mut cursor = cursor?;
            if !compared.is_abandoned {
                cursor.run_out(&mut compared.tally)?;
            }
            let ending = self.recorded.ending(cursor.stretch);
            cursor.finish(ending, &resumes, &mut compared.tally);
        }
        Ok(compared)
    }

    /// `key_problem` is the reason if keyed digests turn out not to have been compared.
    pub fn report(&self, compared: Compared, key_problem: Option<KeyProblem>) -> SessionAudit {
        let (mut tally, stored) = (compared.tally, compared.stored);
        // DSH numbers its events from 0 without a hole, whether or not the plugin saw them.
        let mut holes = SeqSet::below(stored.end());
        holes.take(&stored);
        holes.take(&tally.differences.seqs);
        for &hole in holes.spans() {
            (tally.differences).push(Finding::new(Cause::Removed, hole, None));
        }

        // Where two instances saw one event, the worse finding stands.
        let mut missing = tally.differences.seqs;
        let mut unobserved = stored.clone();
        unobserved.take(&missing);
        let altered = missing.take(&stored);
        let matched = unobserved.take(&tally.matched);
        let not_compared = unobserved.take(&tally.not_compared);
        unobserved.take(&tally.unconfirmed);
        let events = Counts {
            matched: matched.count(),
            altered: altered.count() + compared.out_of_order,
            missing: missing.count(),
            never_observed: unobserved.count(),
            unconfirmed: tally.unconfirmed.count(),
            not_compared: not_compared.count(),
        };

        let header_altered = self.is_header_altered();
        let status = if events.altered > 0 || events.missing > 0 || header_altered {
            AuditStatus::Differs
        } else if events.not_compared > 0
            || compared.is_abandoned
            || compared.faults.iter().any(Fault::is_damage)
        {
            AuditStatus::CannotTell
        } else {
            AuditStatus::Consistent
        };
        let mut findings = tally.differences.listed;
        findings.sort_by_key(|finding| finding.seqs.first);
        SessionAudit {
            session_id: self.log.header.id.clone(),
            session_id_hash: self.log.header.id_hash,
            file: self.log.path.display().to_string(),
            format: self.log.format,
            status,
            events,
            header_altered,
            findings,
            findings_not_listed: tally.differences.not_listed,
            unconfirmed: tally.unconfirmed,
            never_observed: self.explain(unobserved),
            key_problem: key_problem.filter(|_| events.not_compared > 0),
            faults: compared.faults,
        }
    }

    fn is_header_altered(&self) -> bool {
        let header = &self.log.header;
        (self.stretches.iter().flat_map(|stretch| &stretch.session)).any(|session| {
            session.subagent != header.is_subagent
                || session.parent_session_id_hash != header.parent_id_hash
        })
    }

    fn explain(&self, mut unobserved: SeqSet) -> Vec<Unobserved> {
        let first = self.stretches.first().map_or(0, |one| one.seqs.first);
        let last = self.stretches.iter().map(|one| one.seqs.last).max();
        let before = match self.recorded.is_pruned {
            true => UnobservedReason::MaybePruned,
            false => UnobservedReason::BeforeFirstRecord,
        };
        let inherited = self.log.inherited_events().min(first);
        let mut explained = Vec::new();
        for (reason, seqs) in [
            (UnobservedReason::Inherited, &SeqSet::below(inherited)),
            (UnobservedReason::Dropped, &self.session.dropped),
            (before, &SeqSet::below(first)),
            (
                UnobservedReason::BetweenRecords,
                &SeqSet::below(last.unwrap_or(0)),
            ),
            (UnobservedReason::AfterLastRecord, &SeqSet::below(u64::MAX)),
        ] {
            let taken = unobserved.take(seqs);
            explained.extend((taken.spans().iter()).map(|&seqs| Unobserved { reason, seqs }));
        }
        explained.sort_by_key(|part| part.seqs.first);
        explained
    }
}
