//! Reads the ledger and DSH's stored logs under a progress bar.

use std::mem;

use indicatif::ProgressBar;

use crate::dsh::logs::Progress;
use crate::ledger::Report;
use crate::query::{Filter, Labels, Recorded, Selection};
use crate::render::text::terminal;

/// The bar reads the clock at each step, which would cost more than checking a record.
const STEP_BYTES: u64 = 1 << 20;

/// Moves `bar` as the logs are read.
pub fn shown_on(bar: &ProgressBar) -> Progress {
    let bar = bar.clone();
    Progress::new(move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    })
}

/// Moves `bar` by the bytes that the result is called with.
pub fn counted_on(bar: ProgressBar) -> impl FnMut(u64) {
    let mut unshown = 0;
    move |bytes| {
        unshown += bytes;
        if unshown >= STEP_BYTES {
            bar.inc(mem::take(&mut unshown));
        }
    }
}

pub fn read_on(recorded: &mut Recorded<'_>) -> Report {
    recorded.read_on(counted_on(terminal::progress(
        "verifying",
        recorded.bytes(),
    )))
}

/// Warns of each stored log that could not be read.
pub fn select<'a>(recorded: &'a mut Recorded<'_>, filter: &Filter) -> (Selection<'a>, &'a Labels) {
    let bar = terminal::progress("reading sessions", 0);
    let selected = recorded.select(filter, &shown_on(&bar));
    bar.finish_and_clear();
    selected.faults.iter().for_each(terminal::warn);
    (selected.selection, selected.labels)
}
