//! Turns what was observed into ledger entries and v1 rows. No I/O.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use super::config::{Chunks, Config};
use super::digested::Digested;
use super::item::{Item, SessionHandle};
use super::losses::Losses;
use super::queue::{Block, Message};
use super::recall::Recall;
use super::runs::{CHUNK, Chunk, ChunkRuns};
use super::waiting::Waiting;
use crate::attribution::Sampling;
use crate::canonical::Value;
use crate::digest::{Digest, Digester, Label, Secret};
use crate::dsh::event::{Event, Header, ended_job, live_result};
use crate::dsh::home::Home;
use crate::fold::{Fold, SessionRef};
use crate::identifier::Identifier;
use crate::ledger::record::{GapReason, Session, SessionEvent, now_ms};
use crate::ledger::{Entry, Record};
use crate::observation::{Arrival, Observation};
use crate::receipt_v1::Receipt;
use crate::summary::TurnSummary;

/// What is ready to be written.
#[derive(Default)]
pub struct Observed {
    pub entries: Vec<Entry>,
    pub rows: Vec<Receipt>,
}

pub struct Observer {
    /// `None` under plain hashing.
    secret: Option<Secret>,
    /// `None` when there is no ledger, so that events are only folded.
    chunks: Option<Chunks>,
    home: Home,
    fold: Fold,
    /// `None` when no work tree is read.
    waiting: Option<Waiting>,
    /// By handle. `None` for a session whose header could not be read.
    sessions: Vec<Option<Known>>,
    handles: HashMap<Digest, SessionHandle>,
    runs: ChunkRuns,
    pub output: Observed,
}

struct Known {
    in_fold: SessionRef,
    record: Arc<Session>,
    digester: Digester,
    /// The reading of the turns of the session that the fold lacks.
    recall: Option<Recall>,
}

impl Observer {
    pub fn new(config: &Config, secret: Option<Secret>, waiting: Option<Waiting>) -> Self {
        let fold = Fold::new(secret.clone()).with_declared(config.checks.clone());
        Self {
            fold: match waiting {
                Some(_) => fold.with_samples(),
                None => fold,
            },
            waiting,
            secret,
            chunks: config.evidence.as_ref().map(|evidence| evidence.chunks),
            home: config.home.clone(),
            sessions: Vec::new(),
            handles: HashMap::new(),
            runs: ChunkRuns::default(),
            output: Observed::default(),
        }
    }

    /// Drains a block, given what [`Digesting`](super::digested::Digesting) has made of it.
    pub fn take(&mut self, block: &mut Block, digested: Vec<Option<Digested>>) {
        if let Some(waiting) = &mut self.waiting {
            waiting.note_projects(&mut self.fold);
        }
        let (mut digested, mut text) = (digested.into_iter(), String::new());
        for message in block.messages.drain(..) {
            match message {
                Message::Meet(_) => {
                    let header = digested.next().flatten();
                    self.meet(header.and_then(|it| Header::read(it.json.root())));
                }
                Message::Lost(losses) => self.lost(losses),
                Message::Observed {
                    item,
                    texts,
                    collected_at,
                } => {
                    // A fault of ours, or of a parser's, costs this one observation.
                    let observe = AssertUnwindSafe(|| match item {
                        Item::Delta { session, delta } => {
                            text.clear();
                            delta.write_data(block.texts.get(texts), &mut text);
                            let chunk = Chunk {
                                seq: delta.seq,
                                time: delta.time,
                                data: &text,
                                collected_at,
                            };
                            self.chunk(session, &chunk, false)
                        }
                        _ => self.observe(item, digested.next()??, collected_at),
                    });
                    if catch_unwind(observe).ok().flatten().is_none() {
                        self.reject(item);
                    }
                }
            }
        }
    }

    /// Some records of this session did not reach the ledger.
    pub fn mark_lost(&mut self, session: &Digest) {
        if let Some(known) = self.find(session) {
            self.fold.lost(known.in_fold);
        }
        (self.waiting.iter_mut()).for_each(|waiting| waiting.mark_lost(session));
    }

    /// Asks for samples, and sums up the turns that have theirs or have waited until `deadline`.
    pub fn attend_to_trees(&mut self, deadline: Option<Instant>) {
        if let Some(waiting) = &mut self.waiting {
            self.output.rows.extend(waiting.ask(&mut self.fold));
        }
        while self.chunks.is_some() {
            let next = AssertUnwindSafe(|| match &mut self.waiting {
                Some(waiting) => waiting.next(&mut self.fold, deadline),
                None => (self.fold.next_progress(|_| true)).map(|it| self.fold.conclude(it, None)),
            });
            // A fault of ours costs this one summary, whose turn then shows as a hole.
            match catch_unwind(next) {
                Ok(Some(summary)) => self.summarize(summary, now_ms()),
                Ok(None) => break,
                Err(_) => {}
            }
        }
    }

    pub fn waiting_turns(&self) -> usize {
        self.waiting.as_ref().map_or(0, Waiting::turns)
    }

    pub fn sampling(&self) -> Option<&Sampling> {
        self.fold.sampling()
    }

    pub fn has_open_runs(&self) -> bool {
        !self.runs.is_empty()
    }

    pub fn end_silent_runs(&mut self, now: i64) {
        self.output.entries.extend(self.runs.end_silent(now));
    }

    /// Ends every run and closes every open turn.
    pub fn finish(&mut self, now: i64) {
        self.output.entries.extend(self.runs.end_all());
        self.fold.set_time(now);
        for summary in self.fold.cut_off(now) {
            self.summarize(summary, now);
        }
    }

    fn find(&self, session: &Digest) -> Option<&Known> {
        known(&self.sessions, *self.handles.get(session)?)
    }

    fn meet(&mut self, header: Option<Header>) {
        let known = header.map(|header| {
            let handle = self.sessions.len() as SessionHandle;
            self.handles.insert(header.id_hash, handle);
            Known {
                in_fold: self.fold.meet(header.id_hash, header.start()),
                digester: Digester::for_session(self.secret.as_ref(), Some(&header.id_hash)),
                recall: None,
                record: Arc::new(Session {
                    session_id_hash: header.id_hash,
                    format_version: header.version,
                    parent_session_id_hash: header.parent_id_hash,
                    subagent: header.is_subagent,
                }),
            }
        });
        self.sessions.push(known);
    }

    /// `None` if the item is not of the expected shape.
    fn observe(&mut self, item: Item, digested: Digested, collected_at: i64) -> Option<()> {
        let (json, record) = (digested.json.root(), digested.record);
        match item {
            Item::Event { session, .. } => {
                self.event(session, &Event::read(json)?, record, collected_at)
            }
            Item::Past { session } => {
                let mut event = Event::read(json)?;
                event.is_past = true;
                self.fold_event(session, &event, collected_at)
            }
            Item::EndedJob { session } => {
                let session = known(&self.sessions, session)?.in_fold;
                self.fold.set_time(collected_at);
                self.fold
                    .observe(session, Arrival::Unlogged, ended_job(json)?);
                Some(())
            }
            Item::ToolResult { session } => self.tool_result(session, json, record, collected_at),
            Item::Delta { .. } => None,
        }
    }

    fn reject(&mut self, item: Item) {
        let mut losses = Losses::default();
        losses.add_item(GapReason::InvalidObservation, item.stub());
        self.lost(losses);
    }

    fn lost(&mut self, losses: Losses<SessionHandle>) {
        for handle in losses.sessions() {
            self.output.entries.extend(self.runs.end(handle));
            if let Some(known) = known(&self.sessions, handle) {
                self.fold.lost(known.in_fold);
            }
        }
        let name = |handle| Some(known(&self.sessions, handle)?.record.session_id_hash);
        let gaps = losses.into_gaps(name).map(Record::Gap);
        self.output.entries.extend(gaps.map(Entry::now));
    }

    fn chunk(&mut self, handle: SessionHandle, chunk: &Chunk<'_>, ignorable: bool) -> Option<()> {
        let known = known(&self.sessions, handle)?;
        let entry = match self.chunks {
            None => None,
            Some(Chunks::Folded) => {
                (self.runs).push(handle, (&known.record, &known.digester), chunk)
            }
            Some(Chunks::Each) => {
                let record = Record::SessionEvent(SessionEvent {
                    session_id_hash: known.record.session_id_hash,
                    event_type: Identifier::new(CHUNK),
                    event_seq: chunk.seq,
                    event_time: chunk.time,
                    event_data_hash: (known.digester)
                        .digest_canonical(Label::EventData, chunk.data),
                    ignorable: ignorable.then_some(true),
                });
                Some(known.entry(record, chunk.collected_at))
            }
        };
        self.output.entries.extend(entry);
        Some(())
    }

    fn event(
        &mut self,
        handle: SessionHandle,
        event: &Event<'_>,
        record: Option<Record>,
        collected_at: i64,
    ) -> Option<()> {
        let Event { seq, time, .. } = *event;
        if event.kind == CHUNK {
            let chunk = Chunk {
                seq,
                time,
                data: &event.data.canonical(),
                collected_at,
            };
            return self.chunk(handle, &chunk, event.ignorable);
        }
        let known = known(&self.sessions, handle)?;
        let entry = record.map(|record| known.entry(record, collected_at));
        let entries = self.runs.end(handle).into_iter().chain(entry);
        self.output.entries.extend(entries);
        self.fold_event(handle, event, collected_at)
    }

    fn fold_event(&mut self, handle: SessionHandle, event: &Event<'_>, now: i64) -> Option<()> {
        let known = self.sessions.get_mut(handle as usize)?.as_mut()?;
        self.fold
            .set_time(if event.is_past { event.time } else { now });
        let Some(observation) = event.observation() else {
            return Some(());
        };
        match observation {
            Observation::TurnStarted(number) if self.fold.wants_recall(known.in_fold) => {
                let start = || Recall::start(&self.home, known.record.session_id_hash, number);
                known.recall = (number > 1 && self.chunks.is_some()).then(start);
            }
            Observation::TurnEnded(..) => {
                if let Some(earlier) = known.recall.take().and_then(Recall::finish) {
                    self.fold.recall(known.in_fold, earlier);
                }
            }
            _ => {}
        }
        if let Some(ended) = self
            .fold
            .observe(known.in_fold, event.arrival(), observation)
        {
            self.output.rows.extend(ended.receipt);
            self.summarize(ended.summary, now);
        }
        Some(())
    }

    fn summarize(&mut self, summary: TurnSummary, now: i64) {
        if let Some(known) = self.find(&summary.session_id_hash) {
            let record = match summary.is_running() {
                true => Record::TurnProgress(Box::new(summary)),
                false => Record::TurnSummary(Box::new(summary)),
            };
            let entry = known.entry(record, now);
            self.output.entries.push(entry);
        }
    }

    fn tool_result(
        &mut self,
        handle: Option<SessionHandle>,
        observation: Value<'_>,
        record: Option<Record>,
        collected_at: i64,
    ) -> Option<()> {
        let known = match handle {
            Some(handle) => Some(known(&self.sessions, handle)?),
            None => None,
        };
        self.output.entries.extend(record.map(|record| Entry {
            collected_at,
            record,
            session: known.map(|known| Arc::clone(&known.record)),
        }));
        if let Some((known, ended)) = known.zip(live_result(observation)) {
            self.fold.set_time(collected_at);
            self.fold.observe(known.in_fold, Arrival::Unlogged, ended);
        }
        Some(())
    }
}

fn known(sessions: &[Option<Known>], handle: SessionHandle) -> Option<&Known> {
    sessions.get(handle as usize)?.as_ref()
}

impl Known {
    fn entry(&self, record: Record, collected_at: i64) -> Entry {
        Entry {
            collected_at,
            record,
            session: Some(Arc::clone(&self.record)),
        }
    }
}
