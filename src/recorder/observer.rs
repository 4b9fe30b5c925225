//! Turns what was observed into ledger entries and v1 rows. No I/O.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use super::config::Chunks;
use super::item::{Item, SessionHandle};
use super::losses::Losses;
use super::queue::Message;
use super::runs::{CHUNK, Chunk, Runs};
use super::texts::{Strings, Texts};
use super::waiting::Waiting;
use crate::canonical::{Parser, Value};
use crate::checks::DeclaredCheck;
use crate::digest::{Digest, Digester, Label, Secret};
use crate::dsh::event::{Event, Header};
use crate::identifier::Identifier;
use crate::ledger::record::{GapReason, Session, SessionEvent, ToolResult, now_ms};
use crate::ledger::{Entry, Record};
use crate::receipt_v1::Receipt;
use crate::turn::{Fold, Sampling, SessionRef, TurnSummary};

/// Buffers that one huge value has grown past this are given back.
const KEPT_BUFFER_BYTES: usize = 1 << 20;

/// What is ready to be written.
#[derive(Default)]
pub struct Observed {
    pub entries: Vec<Entry>,
    pub rows: Vec<Receipt>,
}

pub struct Observer {
    state: SessionState,
    parser: Parser,
    text: String,
}

struct SessionState {
    /// `None` under plain hashing.
    secret: Option<Secret>,
    /// `None` when there is no ledger, so that events are only folded.
    chunks: Option<Chunks>,
    fold: Fold,
    /// `None` when no work tree is read.
    waiting: Option<Waiting>,
    /// By handle. `None` for a session whose header could not be read.
    sessions: Vec<Option<Known>>,
    handles: HashMap<Digest, SessionHandle>,
    runs: Runs,
    output: Observed,
}

struct Known {
    in_fold: SessionRef,
    record: Arc<Session>,
    digester: Digester,
}

impl Observer {
    pub fn new(
        secret: Option<Secret>,
        chunks: Option<Chunks>,
        declared: &[DeclaredCheck],
        waiting: Option<Waiting>,
    ) -> Self {
        let fold = Fold::new(secret.clone()).with_declared(declared.to_vec());
        Self {
            state: SessionState {
                fold: if waiting.is_some() {
                    fold.with_samples()
                } else {
                    fold
                },
                waiting,
                secret,
                chunks,
                sessions: Vec::new(),
                handles: HashMap::new(),
                runs: Runs::default(),
                output: Observed::default(),
            },
            parser: Parser::default(),
            text: String::new(),
        }
    }

    pub fn take(&mut self, message: Message, all: &Texts) {
        match message {
            Message::Meet(header) => {
                let header = parse(&mut self.parser, &mut self.text, all.get(header));
                self.state.meet(header.and_then(Header::read));
            }
            Message::Lost(losses) => self.state.lost(losses),
            Message::Observed {
                item,
                texts,
                collected_at,
            } => {
                // A fault of ours, or of a parser's, costs this one observation.
                let observe = AssertUnwindSafe(|| self.observe(item, all.get(texts), collected_at));
                if catch_unwind(observe).ok().flatten().is_none() {
                    let (stub, mut losses) = (item.stub(), Losses::default());
                    let seqs = stub.seq.map(|seq| (seq, seq));
                    losses.add(
                        GapReason::InvalidObservation,
                        stub.count,
                        stub.session,
                        seqs,
                    );
                    self.state.lost(losses);
                }
            }
        }
        if self.text.capacity() > KEPT_BUFFER_BYTES {
            (self.parser, self.text) = Default::default();
        }
    }

    pub fn output(&mut self) -> &mut Observed {
        &mut self.state.output
    }

    /// Some records of this session did not reach the ledger.
    pub fn mark_lost(&mut self, session: &Digest) {
        let state = &mut self.state;
        let handle = state.handles.get(session);
        if let Some(known) = handle.and_then(|&handle| known(&state.sessions, handle)) {
            state.fold.lost_records(known.in_fold);
        }
    }

    /// Asks for samples, and sums up the turns that have theirs or have waited until `deadline`.
    pub fn attend_to_trees(&mut self, deadline: Option<Instant>) {
        let state = &mut self.state;
        if let Some(waiting) = &mut state.waiting {
            state.output.rows.extend(waiting.ask(&mut state.fold));
        }
        while let Some(waiting) = &mut state.waiting {
            // A fault of ours costs this one summary, whose turn then shows as a hole.
            match catch_unwind(AssertUnwindSafe(|| waiting.next(&mut state.fold, deadline))) {
                Ok(Some(summary)) => state.summarize(summary, now_ms()),
                Ok(None) => break,
                Err(_) => {}
            }
        }
    }

    pub fn waiting_turns(&self) -> usize {
        self.state.waiting.as_ref().map_or(0, Waiting::turns)
    }

    pub fn sampling(&self) -> Option<&Sampling> {
        self.state.fold.sampling()
    }

    pub fn has_open_runs(&self) -> bool {
        !self.state.runs.is_empty()
    }

    pub fn end_silent_runs(&mut self, now: i64) {
        let SessionState { runs, output, .. } = &mut self.state;
        output.entries.extend(runs.end_silent(now));
    }

    /// Ends every run and closes every open turn.
    pub fn finish(&mut self, now: i64) {
        let state = &mut self.state;
        state.output.entries.extend(state.runs.end_all());
        state.fold.set_time(now);
        for summary in state.fold.cut_off(now) {
            state.summarize(summary, now);
        }
    }

    /// `None` if the item is not of the expected shape.
    fn observe(&mut self, item: Item, strings: Strings<'_>, collected_at: i64) -> Option<()> {
        let Self {
            state,
            parser,
            text,
        } = self;
        match item {
            Item::Delta { session, delta } => {
                text.clear();
                delta.write_data(strings, text);
                let chunk = Chunk {
                    seq: delta.seq,
                    time: delta.time,
                    data: text,
                    collected_at,
                };
                state.chunk(session, &chunk, false)
            }
            Item::Event { session, .. } => {
                let event = Event::read(parse(parser, text, strings)?)?;
                state.event(session, &event, collected_at)
            }
            Item::Past { session } => {
                let mut event = Event::read(parse(parser, text, strings)?)?;
                event.is_past = true;
                state.fold_event(session, &event, collected_at)
            }
            Item::ToolResult { session } => {
                state.tool_result(session, parse(parser, text, strings)?, collected_at)
            }
        }
    }
}

fn parse<'a>(parser: &'a mut Parser, text: &'a mut String, json: Strings<'_>) -> Option<Value<'a>> {
    text.clear();
    let strings = json.write_json(text);
    parser.parse_around(text, &strings).ok()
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

    fn event(&self, kind: &str, seq: u64, time: i64, data: Digest, ignorable: bool) -> Record {
        Record::SessionEvent(SessionEvent {
            session_id_hash: self.record.session_id_hash,
            event_type: Identifier::new(kind),
            event_seq: seq,
            event_time: time,
            event_data_hash: data,
            ignorable: ignorable.then_some(true),
        })
    }
}

impl SessionState {
    fn meet(&mut self, header: Option<Header>) {
        let known = header.map(|header| {
            let handle = self.sessions.len() as SessionHandle;
            self.handles.insert(header.id_hash, handle);
            Known {
                in_fold: self.fold.meet(&header),
                digester: Digester::for_session(self.secret.as_ref(), Some(&header.id_hash)),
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
                let data = (known.digester).digest_canonical(Label::EventData, chunk.data);
                let record = known.event(CHUNK, chunk.seq, chunk.time, data, ignorable);
                Some(known.entry(record, chunk.collected_at))
            }
        };
        self.output.entries.extend(entry);
        Some(())
    }

    fn event(&mut self, handle: SessionHandle, event: &Event<'_>, collected_at: i64) -> Option<()> {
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
        let entry = self.chunks.map(|_| {
            let data = known.digester.digest(Label::EventData, event.data);
            let record = known.event(&event.kind, seq, time, data, event.ignorable);
            known.entry(record, collected_at)
        });
        let entries = self.runs.end(handle).into_iter().chain(entry);
        self.output.entries.extend(entries);
        self.fold_event(handle, event, collected_at)
    }

    fn fold_event(&mut self, handle: SessionHandle, event: &Event<'_>, now: i64) -> Option<()> {
        let session = known(&self.sessions, handle)?.in_fold;
        self.fold
            .set_time(if event.is_past { event.time } else { now });
        if let Some(ended) = self.fold.event(session, event) {
            self.output.rows.extend(ended.receipt);
            self.summarize(ended.summary, now);
        }
        Some(())
    }

    fn summarize(&mut self, summary: TurnSummary, now: i64) {
        let handle = self.handles.get(&summary.session_id_hash);
        if let Some(known) = handle.and_then(|&handle| known(&self.sessions, handle)) {
            let record = Record::TurnSummary(Box::new(summary));
            self.output.entries.push(known.entry(record, now));
        }
    }

    fn tool_result(
        &mut self,
        handle: Option<SessionHandle>,
        observation: Value<'_>,
        collected_at: i64,
    ) -> Option<()> {
        let known = match handle {
            Some(handle) => Some(known(&self.sessions, handle)?),
            None => None,
        };
        if self.chunks.is_some() {
            let digester = match known {
                Some(known) => known.digester.clone(),
                None => Digester::for_session(self.secret.as_ref(), None),
            };
            let session = known.map(|known| Arc::clone(&known.record));
            let id_hash = session.as_ref().map(|session| session.session_id_hash);
            self.output.entries.push(Entry {
                collected_at,
                record: Record::ToolResult(tool_record(observation, id_hash, &digester)?),
                session,
            });
        }
        if let Some(known) = known {
            self.fold.set_time(collected_at);
            self.fold.tool_result(known.in_fold, observation);
        }
        Some(())
    }
}

fn tool_record(
    observation: Value<'_>,
    session_id_hash: Option<Digest>,
    digester: &Digester,
) -> Option<ToolResult> {
    let digest = |label, key| Some(digester.digest(label, observation.get(key)?));
    let is_true = |value: Option<Value<'_>>| value.and_then(Value::as_bool) == Some(true);
    let result = observation.get("result").filter(|it| it.is_object())?;
    let code = result.path(&["error", "info", "code"]);
    let code = code.map(|code| Identifier::new(&code.as_str().unwrap_or_default()));
    // The model chooses the name, so one that the host does not know may be any text.
    let is_known = is_true(observation.get("isKnown"))
        && code.as_ref().is_none_or(|it| it.as_str() != "UNKNOWN_TOOL");
    let name = observation.get("name")?.as_str()?;
    Some(ToolResult {
        tool_name: Identifier::new(if is_known { &name } else { "" }),
        call_id_hash: digest(Label::CallId, "callId")?,
        root_call_id_hash: digest(Label::CallId, "rootCallId")?,
        session_id_hash,
        arguments_hash: digest(Label::Arguments, "arguments"),
        outcome_hash: digester.digest(Label::Outcome, result),
        is_error: is_true(result.get("isError")),
        has_parent: is_true(observation.get("hasParent")),
        error_code: code,
    })
}
