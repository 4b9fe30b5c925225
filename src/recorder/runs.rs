//! Runs of `assistant/chunk` events that are still growing, at most one for each session.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::SessionHandle;
use crate::digest::{Digester, RunDigest};
use crate::identifier::Identifier;
use crate::ledger::record::{Session, SessionEventRun};
use crate::ledger::{Entry, Record};

pub const CHUNK: &str = "assistant/chunk";
const SILENCE_MS: i64 = 5000;

/// One event of a run. `data` is canonical JSON.
pub struct Chunk<'a> {
    pub seq: u64,
    pub time: i64,
    pub data: &'a str,
    pub collected_at: i64,
}

struct ChunkRun {
    session: Arc<Session>,
    first_seq: u64,
    last_seq: u64,
    collected_at: i64,
    digest: RunDigest,
}

impl ChunkRun {
    /// A clock that was set back counts as silence, or the run could stay open for that long.
    fn is_silent(&self, now: i64) -> bool {
        (now - self.collected_at).abs() >= SILENCE_MS
    }

    fn finish(self) -> Entry {
        Entry {
            collected_at: self.collected_at,
            record: Record::SessionEventRun(SessionEventRun {
                session_id_hash: self.session.session_id_hash,
                event_type: Identifier::new(CHUNK),
                first_event_seq: self.first_seq,
                last_event_seq: self.last_seq,
                events_hash: self.digest.finish(),
            }),
            session: Some(self.session),
        }
    }
}

#[derive(Default)]
pub struct ChunkRuns(BTreeMap<SessionHandle, Box<ChunkRun>>);

impl ChunkRuns {
    /// Adds a chunk to its session's run, and returns the run before if the chunk did not fit it.
    pub fn push(
        &mut self,
        handle: SessionHandle,
        (session, digester): (&Arc<Session>, &Digester),
        chunk: &Chunk<'_>,
    ) -> Option<Entry> {
        let fits =
            |run: &ChunkRun| run.last_seq + 1 == chunk.seq && !run.is_silent(chunk.collected_at);
        let ended = match self.0.get(&handle) {
            Some(run) if !fits(run) => self.end(handle),
            _ => None,
        };
        let run = self.0.entry(handle).or_insert_with(|| {
            Box::new(ChunkRun {
                session: Arc::clone(session),
                first_seq: chunk.seq,
                last_seq: chunk.seq,
                collected_at: chunk.collected_at,
                digest: RunDigest::new(digester),
            })
        });
        run.digest.push(chunk.data, chunk.seq, chunk.time);
        (run.last_seq, run.collected_at) = (chunk.seq, chunk.collected_at);
        ended
    }

    pub fn end(&mut self, handle: SessionHandle) -> Option<Entry> {
        self.0.remove(&handle).map(|run| run.finish())
    }

    pub fn end_silent(&mut self, now: i64) -> impl Iterator<Item = Entry> {
        let silent = self.0.extract_if(.., move |_, run| run.is_silent(now));
        silent.map(|(_, run)| run.finish())
    }

    pub fn end_all(&mut self) -> impl Iterator<Item = Entry> {
        std::mem::take(&mut self.0)
            .into_values()
            .map(|run| run.finish())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
