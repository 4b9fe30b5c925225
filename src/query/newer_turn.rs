//! Whether DSH has gone on working since the ledger's last turn, with nothing recorded.
//!
//! Views ask this on every run, so it reads only the logs that were written since that turn. A gate
//! asks more, and pays for it: see `unrecorded.rs`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::UnrecordedTurn;
use crate::digest::Digest;
use crate::dsh::logs::{self, Fault, Problem, Progress, Store, StoredTurn, Unopened};
use crate::ledger::record::now_ms;
use crate::ledger::{Indexed, MarkKind, SummaryMark};

/// How long a turn that has ended may take to reach the ledger. Its last sample can take seconds.
pub const SUMMARY_PATIENCE_MS: i64 = 10_000;
/// DSH stores a turn's end within this time: it gathers events for 200 ms before it writes them.
const STORING_MS: i64 = 500;
/// How much earlier than the event that it holds a file may be stamped. FAT counts in steps of 2 s.
const FILE_CLOCK_STEP_MS: i64 = 2000;

/// The files of DSH's stored logs at one moment.
pub struct LogFiles {
    /// A turn that ends later may be missing from the ledger that is read beside this list.
    listed_at: i64,
    /// Each with the time at which it was last written, the latest first.
    files: Vec<(i64, PathBuf)>,
}

/// Where to look for a newer turn.
pub struct Search<'a> {
    /// `None` if there is no ledger.
    pub ledger: Option<&'a Indexed<'a>>,
    /// A turn that began before this time does not count.
    pub since: i64,
    pub admits: &'a dyn Fn(&Digest) -> bool,
    /// The search gives up after reading this many logs.
    pub max_logs: usize,
}

/// The latest turn that the ledger lacks, or else a log that cannot be read and may hold one.
pub enum Newer {
    Turn(UnrecordedTurn),
    Unreadable(Fault),
}

/// What the ledger has of one session.
#[derive(Default)]
struct RecordedTurns {
    /// The number of each turn that has a summary, and the time of its end.
    summaries: Vec<(u64, i64)>,
    start_times: Vec<i64>,
}

impl LogFiles {
    /// `listed_at` is a time before the ledger is read.
    pub fn list(sessions_folder: &Path, listed_at: i64) -> Self {
        let mut files = Vec::from_iter(Unopened::at(sessions_folder).0.into_paths());
        files.sort_unstable_by_key(|&(written_at, _)| Reverse(written_at));
        Self { listed_at, files }
    }
}

impl Search<'_> {
    /// Looks for a turn that has ended, has no summary, and began after the last turn that the ledger
    /// has of the admitted sessions.
    pub fn among(&self, logs: &LogFiles) -> Option<Newer> {
        let since = self.since.max(self.recorded_until());
        let may_hold_one = |(written_at, path): &&(i64, PathBuf)| {
            logs::session_at(path).is_none_or(|session| {
                (self.admits)(&session) && !self.recorded(&session).accounts_for(*written_at)
            })
        };
        let recent = (logs.files.iter())
            .take_while(|(written_at, _)| *written_at >= since.saturating_sub(FILE_CLOCK_STEP_MS));
        let mut unreadable = None;
        for (_, path) in recent.filter(may_hold_one).take(self.max_logs) {
            let mut store = Store::at(path);
            for log in (store.logs.iter()).filter(|log| (self.admits)(&log.header.id_hash)) {
                let (session, (turns, damage)) =
                    (log.header.id_hash, log.own_turns(&Progress::default()));
                let recorded = self.recorded(&session);
                let is_missing = |turn: &StoredTurn| {
                    turn.has_ended
                        && turn.began_at >= since
                        && turn.ended_at <= logs.listed_at
                        && !recorded.has_or_awaits(turn)
                };
                if let Some(turn) = turns.into_iter().rfind(is_missing) {
                    return Some(Newer::Turn(UnrecordedTurn {
                        session,
                        id: log.header.id.clone(),
                        turn,
                        has_hole: recorded.start_times.contains(&turn.began_at),
                    }));
                }
                store.unreadable.extend(damage);
            }
            let hides_turns =
                |fault: &Fault| fault.is_damage() && !matches!(fault.problem, Problem::NotALog(_));
            unreadable = unreadable.or(store.unreadable.into_iter().find(hides_turns));
        }
        unreadable.map(Newer::Unreadable)
    }

    /// The end of the last admitted turn, or else the time of the ledger's first record. What came
    /// before that record was never observed, or was pruned or set aside.
    fn recorded_until(&self) -> i64 {
        let mut until = None;
        self.for_each_mark(self.admits, |mark| {
            if let MarkKind::Summary(summary) = mark {
                until = until.max(Some(summary.ended_at));
            }
        });
        if let (None, Some(ledger)) = (until, self.ledger) {
            ledger.notes(|line| _ = until.get_or_insert(line.collected_at));
        }
        until.unwrap_or(i64::MIN)
    }

    fn recorded(&self, session: &Digest) -> RecordedTurns {
        let mut recorded = RecordedTurns::default();
        self.for_each_mark(&|other| other == session, |mark| match *mark {
            MarkKind::Summary(SummaryMark { turn, ended_at, .. }) => {
                recorded.summaries.push((turn, ended_at))
            }
            MarkKind::TurnStart { time, .. } => recorded.start_times.push(time),
            _ => {}
        });
        recorded
    }

    /// Visits the starts and summaries of the sessions that `is_wanted`.
    fn for_each_mark(&self, is_wanted: &dyn Fn(&Digest) -> bool, mut visit: impl FnMut(&MarkKind)) {
        for index in self.ledger.iter().flat_map(|ledger| ledger.indexes()) {
            let sessions = index.sessions.iter();
            let wanted = Vec::from_iter(sessions.map(|session| is_wanted(&session.id_hash)));
            for mark in index.marks.iter().filter(|_| wanted.contains(&true)) {
                if let MarkKind::Summary(SummaryMark { session, .. })
                | MarkKind::TurnStart { session, .. } = mark.kind
                    && wanted[session]
                {
                    visit(&mark.kind);
                }
            }
        }
    }
}

impl RecordedTurns {
    /// Whether a recorded turn's end explains why the session's log was last written at that time.
    fn accounts_for(&self, written_at: i64) -> bool {
        (self.summaries.iter()).any(|&(_, end)| written_at <= end.saturating_add(STORING_MS))
    }

    fn has_or_awaits(&self, turn: &StoredTurn) -> bool {
        let is_on_its_way = self.start_times.contains(&turn.began_at)
            && now_ms().saturating_sub(turn.ended_at) < SUMMARY_PATIENCE_MS;
        is_on_its_way
            || (self.summaries.iter()).any(|&(number, end)| turn.is_summed_up(number, end))
    }
}
