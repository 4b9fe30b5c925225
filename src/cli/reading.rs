//! Reads the ledger and DSH's stored logs under a progress bar.

use std::mem;

use indicatif::ProgressBar;

use crate::dsh::logs::Progress;
use crate::ledger::{Error, Indexed, Layout, Report, Source};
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

pub fn verifying(layout: &Layout) -> impl FnMut(u64) + use<> {
    progress("verifying", layout.bytes())
}

/// Shows a bar, and moves it by the bytes that the result is called with.
pub fn progress(label: &'static str, total: u64) -> impl FnMut(u64) + use<> {
    let (bar, mut unshown) = (terminal::progress(label, total), 0);
    move |bytes| {
        unshown += bytes;
        if unshown >= STEP_BYTES {
            bar.inc(mem::take(&mut unshown));
        }
    }
}

pub fn indexed(source: &Source) -> Result<(Report, Indexed<'_>), Error> {
    Indexed::sound(source, verifying(&source.layout))
}

pub fn read(recorded: &mut Recorded<'_>) -> Report {
    recorded.read(verifying(recorded.layout()))
}

/// Warns of each stored log that could not be read.
pub fn select<'a>(
    recorded: &'a mut Recorded<'_>,
    filter: &Filter,
) -> Result<(Selection, &'a Labels), Error> {
    let bar = terminal::progress("reading sessions", 0);
    let (selection, faults) = recorded.select(filter, &shown_on(&bar))?;
    bar.finish_and_clear();
    faults.iter().for_each(terminal::warn);
    Ok((selection, &recorded.labels))
}
