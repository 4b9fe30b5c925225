//! Whether DSH has gone on working since the ledger's last turn, with nothing recorded.
//!
//! Views ask this on every run, so it reads only the logs that were written since that turn. A gate
//! asks more, and pays for it: see `unrecorded.rs`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::list::Head;
use super::{Hole, Outline, UnrecordedTurn};
use crate::digest::Digest;
use crate::dsh::logs::{self, Fault, Problem, Progress, Store, StoredTurn, Unopened};
use crate::ledger::record::now_ms;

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
    pub ledger: &'a Outline,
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
                (self.admits)(&session) && !self.accounts_for(session, *written_at)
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
                let is_missing = |turn: &StoredTurn| {
                    turn.has_ended
                        && turn.began_at >= since
                        && turn.ended_at <= logs.listed_at
                        && !self.has_or_awaits(session, turn)
                };
                if let Some(turn) = turns.into_iter().rfind(is_missing) {
                    return Some(Newer::Turn(UnrecordedTurn {
                        session,
                        id: log.header.id.clone(),
                        turn,
                        has_hole: self.has_only_start(session, &turn),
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
        let admitted =
            (self.ledger.ended_turns()).filter(|turn| !turn.is_run && (self.admits)(&turn.session));
        let until = admitted.map(|turn| turn.ended_at).max();
        until.or(self.ledger.began_at).unwrap_or(i64::MIN)
    }

    /// Whether a recorded turn's end explains why the session's log was last written at that time.
    fn accounts_for(&self, session: Digest, written_at: i64) -> bool {
        let mut own = self.ledger.ended_turns().filter(|it| it.session == session);
        own.any(|turn| written_at <= turn.ended_at.saturating_add(STORING_MS))
    }

    fn has_or_awaits(&self, session: Digest, turn: &StoredTurn) -> bool {
        let is_on_its_way = self.has_only_start(session, turn)
            && now_ms().saturating_sub(turn.ended_at) < SUMMARY_PATIENCE_MS;
        let mut own = self.ledger.ended_turns().filter(|it| it.session == session);
        is_on_its_way || own.any(|summary| turn.is_summed_up(summary.turn, summary.ended_at))
    }

    fn has_only_start(&self, session: Digest, turn: &StoredTurn) -> bool {
        let is_its = |hole: &Hole| hole.time == turn.began_at && hole.sessions.contains(&session);
        let unfinished = self.ledger.heads.iter().filter(|head| head.is_unfinished());
        unfinished.filter_map(Head::hole).any(is_its)
    }
}
