//! What a ledger says about each session, gathered in one pass over its records.

use std::collections::{BTreeMap, HashMap};
use std::io;

use serde::{Deserialize, Serialize};

use super::seqs::{SeqSet, Span};
use super::spool::{Items, ListId, Spool};
use super::tail::{Durability, InstanceEnd};
use crate::digest::Digest;
use crate::identifier::Identifier;
use crate::ledger::record::Session;
use crate::ledger::{Error, Indexed, Line, Record};

/// One `session-event` or `session-event-run` record.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub seqs: Span,
    pub event_type: Identifier,
    /// The event's time. A run has none of its own, and this is when it was collected.
    pub time: i64,
    pub digest: Digest,
    pub ignorable: bool,
    pub is_run: bool,
}

/// What one plugin instance saw of one session while the seqs went up.
pub(super) struct Stretch {
    /// The `session` record that introduced it.
    pub session: Option<Session>,
    pub seqs: Span,
    pub events: u64,
    pub durability: Durability,
    instance: usize,
    entries: ListId,
}

impl Stretch {
    pub fn format(&self) -> Option<u64> {
        self.session.as_ref()?.format_version
    }
}

#[derive(Default)]
pub(super) struct RecordedSession {
    pub stretches: Vec<Stretch>,
    /// The seqs that `gap` records name.
    pub dropped: SeqSet,
    pub tool_results: u64,
    /// The latest `session` record of each instance.
    introductions: Vec<(usize, Session)>,
}

#[derive(Default)]
pub struct RecordedEvents {
    pub(super) sessions: BTreeMap<Digest, RecordedSession>,
    pub(super) is_pruned: bool,
    instances: HashMap<String, usize>,
    endings: Vec<InstanceEnd>,
    spool: Spool,
    failure: Option<io::Error>,
}

impl RecordedEvents {
    /// Those of one session alone. `None` if the ledger has no event of it.
    pub fn of_session(ledger: &Indexed<'_>, session: Digest) -> Result<Option<Self>, Error> {
        let mut recorded = Self::default();
        ledger.notes(|line| recorded.take(line));
        ledger.records_of(&[session].into(), |_| true, |line| recorded.take(line))?;
        for writer in ledger.indexes().iter().flat_map(|index| &index.writers) {
            let instance = recorded.instance(&writer.instance);
            let ending = &mut recorded.endings[instance];
            ending.last_record_at = writer.last_record_at;
            ending.is_closed |= writer.is_open == Some(false);
        }
        (recorded.sessions).retain(|hash, one| *hash == session && !one.stretches.is_empty());
        Ok((!recorded.sessions.is_empty()).then_some(recorded))
    }

    /// Takes the ledger's next record.
    pub fn take(&mut self, line: &Line<'_>) {
        let (instance, collected_at) = (self.instance(line.instance()), line.collected_at);
        self.endings[instance].last_record_at = collected_at;
        match &line.record() {
            Some(Record::Close) => self.endings[instance].is_closed = true,
            Some(Record::Pruned(_)) => self.is_pruned = true,
            Some(Record::Session(session)) => {
                let introductions = &mut self.session(session.session_id_hash).introductions;
                introductions.retain(|(by, _)| *by != instance);
                introductions.push((instance, session.clone()));
            }
            Some(Record::SessionEvent(event)) => {
                let entry = Entry {
                    seqs: Span::of(event.event_seq),
                    event_type: event.event_type.clone(),
                    time: event.event_time,
                    digest: event.event_data_hash,
                    ignorable: event.ignorable == Some(true),
                    is_run: false,
                };
                self.add(instance, event.session_id_hash, &entry);
            }
            Some(Record::SessionEventRun(run)) => {
                let entry = Entry {
                    seqs: Span::new(run.first_event_seq, run.last_event_seq),
                    event_type: run.event_type.clone(),
                    time: collected_at,
                    digest: run.events_hash,
                    ignorable: false,
                    is_run: true,
                };
                self.add(instance, run.session_id_hash, &entry);
            }
            Some(Record::ToolResult(result)) => {
                if let Some(session) = result.session_id_hash {
                    self.session(session).tool_results += 1;
                }
            }
            Some(Record::Gap(gap)) => {
                for range in &gap.ranges {
                    if let Some((first, last)) = range.first_event_seq.zip(range.last_event_seq) {
                        let dropped = &mut self.session(range.session_id_hash).dropped;
                        dropped.insert(Span::new(first, last));
                    }
                }
            }
            _ => {}
        }
    }

    fn instance(&mut self, name: &str) -> usize {
        if let Some(&index) = self.instances.get(name) {
            return index;
        }
        self.instances.insert(name.to_owned(), self.endings.len());
        self.endings.push(InstanceEnd::default());
        self.endings.len() - 1
    }

    fn session(&mut self, hash: Digest) -> &mut RecordedSession {
        self.sessions.entry(hash).or_default()
    }

    fn add(&mut self, instance: usize, hash: Digest, entry: &Entry) {
        let RecordedSession {
            stretches,
            introductions,
            ..
        } = self.sessions.entry(hash).or_default();
        let introduction = introductions.iter().rfind(|(by, _)| *by == instance);
        let session = introduction.map(|(_, session)| session);
        let latest = stretches.iter().rposition(|one| one.instance == instance);
        let continued = latest.filter(|&index| {
            let stretch = &stretches[index];
            stretch.seqs.last < entry.seqs.first && stretch.session.as_ref() == session
        });
        let index = continued.unwrap_or_else(|| {
            stretches.push(Stretch {
                session: session.cloned(),
                seqs: entry.seqs,
                events: 0,
                durability: Durability::default(),
                instance,
                entries: self.spool.new_list(),
            });
            stretches.len() - 1
        });
        let stretch = &mut stretches[index];
        stretch.seqs.last = entry.seqs.last;
        stretch.events = stretch.events.saturating_add(entry.seqs.count());
        (stretch.durability).observe(entry.event_type.as_str(), entry.seqs.first);
        if self.failure.is_none() {
            self.failure = self.spool.push(stretch.entries, entry).err();
        }
    }

    /// Fails if some records could not be set aside for the comparison.
    pub(super) fn check(&mut self) -> io::Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub(super) fn entries(&self, stretch: &Stretch) -> Items<'_, Entry> {
        self.spool.read(stretch.entries)
    }

    pub(super) fn ending(&self, stretch: &Stretch) -> InstanceEnd {
        self.endings[stretch.instance]
    }
}
