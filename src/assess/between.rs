//! What happened between two runs, which decides whether the later one can be a fix of the earlier.

use super::Assessed;
use crate::checks::Category;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Between {
    ChecksAndReads,
    /// Something may have been written, and the code is not known to differ: an install, a build,
    /// an edit that was taken back. This is also the answer where the records do not tell.
    OtherWrites,
    ChangedFiles,
}

/// For each index up to the number of runs, how many builds before it have passed.
pub(super) fn builds_before(runs: &[Assessed]) -> Vec<usize> {
    let mut counts = vec![0];
    for run in runs {
        let is_build = run.check().category == Category::Build && run.is_real_pass();
        counts.push(counts[counts.len() - 1] + usize::from(is_build));
    }
    counts
}

/// `has_build` says that a build passed between the two, which writes what later checks may use.
pub(super) fn of(earlier: &Assessed, later: &Assessed, has_build: bool) -> Between {
    let is_current = [earlier, later].map(|run| run.bearing.is_current());
    let has_code = [earlier, later].map(|run| run.run.codes().next().is_some());
    let is_same_code = is_current == [true; 2]
        || (earlier.run.codes()).any(|code| later.run.codes().any(|other| other == code));
    let is_other_code = !is_same_code && (is_current[0] != is_current[1] || has_code == [true; 2]);
    // A pass with this mark rewrote snapshots, or followed a change to the tests.
    if is_other_code || later.check().tests_changed {
        return Between::ChangedFiles;
    }
    let is_one_session =
        earlier.run.listed_in.session_id_hash == later.run.listed_in.session_id_hash;
    let (is_quiet, is_unedited) = match (earlier.run.writes_before, later.run.writes_before) {
        // A fresh checkout has other ignored files than the work tree.
        _ if earlier.is_in_fresh_checkout() != later.is_in_fresh_checkout() => (false, true),
        // Of two sessions on the same code, only the second can have prepared the later run.
        (_, Some(after)) if !is_one_session => (after.other_writes == 0, true),
        (Some(before), Some(after)) => (
            before == after,
            (before.edits, before.other_changes) == (after.edits, after.other_changes),
        ),
        _ => (false, false),
    };
    let has_files = [earlier, later].map(|run| run.check().files_hash.is_some());
    let has_other_prose = has_files == [true; 2]
        && !(earlier.check().files_hashes())
            .any(|files| later.check().files_hashes().any(|other| other == files));
    match () {
        _ if is_quiet && !has_build && !has_other_prose => Between::ChecksAndReads,
        _ if is_same_code || is_unedited => Between::OtherWrites,
        _ => Between::ChangedFiles,
    }
}

/// Whether it is known that no checkout came between two runs of one session.
pub(super) fn has_no_checkout(earlier: &Assessed, later: &Assessed) -> bool {
    let counts = earlier.run.writes_before.zip(later.run.writes_before);
    counts.is_some_and(|(before, after)| before.other_changes == after.other_changes)
}
