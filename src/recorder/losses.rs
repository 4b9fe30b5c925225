//! A tally of observations that were not recorded, in space that does not grow with their number.

use std::collections::BTreeMap;

use super::item::{SessionHandle, Stub};
use crate::digest::Digest;
use crate::ledger::record::{Gap, GapRange, GapReason, losses_in_words};

/// How many sessions one `gap` record lists.
const MAX_RANGES: usize = 256;

/// The first and last seq of lost events.
pub type Seqs = (u64, u64);

/// Losses by reason, and in each by session.
#[derive(Debug, Default)]
pub struct Losses<Session>(BTreeMap<GapReason, LossCount<Session>>);

#[derive(Debug, Default)]
struct LossCount<Session> {
    count: u64,
    summaries: u64,
    sessions: BTreeMap<Session, Option<Seqs>>,
    truncated: bool,
}

impl<Session: Copy + Default + Ord> Losses<Session> {
    pub fn add(
        &mut self,
        reason: GapReason,
        count: u64,
        session: Option<Session>,
        seqs: Option<Seqs>,
    ) {
        let tally = self.0.entry(reason).or_default();
        tally.count += count;
        if let Some(session) = session {
            let known = tally.sessions.entry(session).or_default();
            let span = |a: Seqs, b: Seqs| (a.0.min(b.0), a.1.max(b.1));
            *known = known.iter().copied().chain(seqs).reduce(span);
        }
    }

    /// Counts the summary of a turn of `session`.
    pub fn add_summary(&mut self, reason: GapReason, session: Session) {
        self.add(reason, 0, Some(session), None);
        self.0.entry(reason).or_default().summaries += 1;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> u64 {
        self.0.values().map(|tally| tally.count).sum()
    }

    pub fn in_words(&self) -> String {
        let summaries = self.0.values().map(|tally| tally.summaries).sum();
        losses_in_words(self.count(), Some(summaries).filter(|&count| count > 0))
    }

    pub fn sessions(&self) -> impl Iterator<Item = Session> {
        (self.0.values()).flat_map(|tally| tally.sessions.keys().copied())
    }

    /// One record for each reason. `name` gives a session's hash.
    pub fn into_gaps(self, name: impl Fn(Session) -> Option<Digest>) -> impl Iterator<Item = Gap> {
        let tallies = self
            .0
            .into_iter()
            .filter(|(_, tally)| tally.count + tally.summaries > 0);
        tallies.map(move |(reason, tally)| {
            let range = |(&session, seqs): (&Session, &Option<Seqs>)| {
                Some(GapRange {
                    session_id_hash: name(session)?,
                    first_event_seq: seqs.map(|(first, _)| first),
                    last_event_seq: seqs.map(|(_, last)| last),
                })
            };
            let listed = tally.sessions.iter().take(MAX_RANGES);
            Gap {
                count: tally.count,
                summaries: Some(tally.summaries).filter(|&count| count > 0),
                reason: reason.into(),
                ranges: listed.filter_map(range).collect(),
                truncated: tally.truncated || tally.sessions.len() > MAX_RANGES,
            }
        })
    }
}

impl Losses<SessionHandle> {
    pub(super) fn add_item(&mut self, reason: GapReason, item: Stub) {
        let seqs = item.seq.map(|seq| (seq, seq));
        self.add(reason, item.count, item.session, seqs);
    }
}

impl Losses<Digest> {
    /// Takes back a record that could not be written.
    pub fn add_gap(&mut self, gap: &Gap) {
        let reason = gap.reason.known().unwrap_or(GapReason::WriteFailed);
        let tally = self.0.entry(reason).or_default();
        tally.count += gap.count;
        tally.summaries += gap.summaries.unwrap_or(0);
        tally.truncated |= gap.truncated;
        for range in &gap.ranges {
            let seqs = range.first_event_seq.zip(range.last_event_seq);
            self.add(reason, 0, Some(range.session_id_hash), seqs);
        }
    }
}
