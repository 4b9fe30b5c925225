//! Reads a ledger while others write it. Every line that is handed out has been checked.

use super::position::Position;
use super::walk::{Start, Walk};
use super::walker::Walked;
use crate::ledger::format::snapshot::{Snapshot, read_optional_checkpoint};
use crate::ledger::{Cause, Error, KeptCheckpoint, Layout, Line, Report, Source};

/// A prune or repair can take files away under a reader, which then begins again.
const ATTEMPTS: usize = 10;

pub fn verify(source: &Source) -> Report {
    read(source, || (), |(), _| {}).0
}

/// Verifies the whole ledger, and folds its lines into a state on the way.
///
/// A rewrite shows only when a checkpoint is reached, so the state is vouched for only if the report
/// has no fault. `begin` is called anew if the reading has to start over.
pub fn read<State>(
    source: &Source,
    begin: impl FnMut() -> State,
    visit: impl FnMut(&mut State, &Line<'_>),
) -> (Report, State) {
    let mut follower = Follower {
        start: Start::Beginning,
        ..Follower::of_recent(source)
    };
    follower.read_on(begin, visit)
}

/// Reads a ledger again and again, each time from where it stopped.
pub struct Follower<'a> {
    source: &'a Source,
    start: Start,
    position: Option<Position>,
}

impl<'a> Follower<'a> {
    /// Reads no further back than the checkpoints in `source` require.
    pub fn of_recent(source: &'a Source) -> Self {
        Self {
            source,
            start: Start::ActiveFile,
            position: None,
        }
    }

    /// Like [`read`], for the lines that are new since the last call that found no fault. The
    /// report counts those lines only. After a repair they are all of the new chain's.
    pub fn read_on<State>(
        &mut self,
        mut begin: impl FnMut() -> State,
        mut visit: impl FnMut(&mut State, &Line<'_>),
    ) -> (Report, State) {
        let mut state = begin();
        let (report, found) = attempt(self.source, |walk, report| {
            state = begin();
            let mut take = |line: &Line<'_>| {
                report.take(line);
                visit(&mut state, line);
            };
            match &self.position {
                Some(known) => walk.since(known, &mut take),
                None => (walk.from(self.start, &mut take)?)
                    .ok_or_else(|| Cause::NoLedger.in_file(walk.layout.active())),
            }
        });
        if let Some((_, position)) = found {
            self.position = Some(position);
        }
        (report, state)
    }
}

/// Has `walk` read the ledger as it is now, and again if files were taken away meanwhile. It tells
/// the report of the lines. Without a fault, the files that were read and their end come with that.
pub(crate) fn attempt(
    Source { layout, trust }: &Source,
    mut walk: impl FnMut(&Walk<'_>, &mut Report) -> Result<Walked, Error>,
) -> (Report, Option<(Snapshot, Position)>) {
    let mut attempts = 1..ATTEMPTS;
    loop {
        let mut report = Report::default();
        let snapshot = match Snapshot::take_between_batches(layout) {
            Ok(snapshot) => snapshot,
            Err(error) => return (report.with_fault(error), None),
        };
        let files = Walk {
            layout,
            snapshot: &snapshot,
            trust,
        };
        match walk(&files, &mut report) {
            Ok(walked) => {
                return (
                    report.with_end(&walked, trust),
                    Some((snapshot, walked.position)),
                );
            }
            Err(_) if files_were_taken(layout, &snapshot) && attempts.next().is_some() => {}
            Err(error) => return (report.with_fault(error), None),
        }
    }
}

fn files_were_taken(layout: &Layout, then: &Snapshot) -> bool {
    let origin = |kept: &KeptCheckpoint| kept.note.claim().origin.clone();
    let checkpoint = read_optional_checkpoint(&layout.checkpoint()).unwrap_or_default();
    checkpoint.as_ref().map(origin) != then.checkpoint.as_ref().map(origin)
        || (layout.segments()).is_ok_and(|now| !now.starts_with(&then.segments))
}
