//! The progress bar of the commands that read DSH's stored logs.

use indicatif::ProgressBar;

use crate::store::Progress;

/// Moves `bar` as the logs are read.
pub fn shown_on(bar: &ProgressBar) -> Progress {
    let bar = bar.clone();
    Progress::new(move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    })
}
