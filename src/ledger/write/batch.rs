//! Lines that are sealed but not yet written.

use std::collections::HashSet;

use crate::digest::Digest;
use crate::ledger::format::chain::Chain;
use crate::ledger::format::lines::RawLine;
use crate::ledger::format::sealer::Sealer;
use crate::ledger::verify::position::{ActiveFile, Landmark, Position};
use crate::ledger::{Entry, Record};

/// The next bytes of the active file, and where the ledger will stand once they are written.
pub(crate) struct Batch {
    pub text: String,
    pub chain: Chain,
    pub file: ActiveFile,
    /// The sessions that this batch introduces.
    pub introduced: HashSet<Digest>,
}

impl Batch {
    /// Continues the active file, or begins a new one with its `segment` record.
    pub fn after(position: &Position, sealer: &mut Sealer, now: i64) -> Self {
        let mut chain = position.chain.clone();
        let mut text = String::new();
        let file = match position.active.clone() {
            Some(mut file) => {
                if !file.ends_in_newline {
                    text.push('\n');
                    let (start, bytes) = (file.end, text.as_bytes());
                    file.pass(&RawLine { start, bytes });
                }
                file
            }
            None => {
                let (first_sequence, record) = (chain.size(), chain.segment_record());
                let leaf = sealer.seal(&mut chain, &record, now, &mut text);
                let (start, bytes) = (Default::default(), text.as_bytes());
                let line = RawLine { start, bytes };
                let mut file = ActiveFile::new(first_sequence, Landmark::of(&line, leaf));
                file.pass(&line);
                file
            }
        };
        Self {
            text,
            chain,
            file,
            introduced: HashSet::new(),
        }
    }

    pub fn reserve(&mut self, records: usize) {
        const USUAL_LINE_BYTES: usize = 576;
        self.text.reserve(records * USUAL_LINE_BYTES);
    }

    pub fn push(&mut self, sealer: &mut Sealer, record: &Record, at: i64) {
        let begin = self.text.len();
        let leaf = sealer.seal(&mut self.chain, record, at, &mut self.text);
        let line = RawLine {
            start: self.file.end,
            bytes: &self.text.as_bytes()[begin..],
        };
        self.file.last = Landmark::of(&line, leaf);
        self.file.pass(&line);
    }

    /// Adds `entry`, after a `session` record unless its session is among the `known`.
    pub fn push_entry(&mut self, sealer: &mut Sealer, entry: &Entry, known: &HashSet<Digest>) {
        if let Some(session) = &entry.session
            && !known.contains(&session.session_id_hash)
            && self.introduced.insert(session.session_id_hash)
        {
            let record = Record::Session(session.as_ref().clone());
            self.push(sealer, &record, entry.collected_at);
        }
        self.push(sealer, &entry.record, entry.collected_at);
    }
}
