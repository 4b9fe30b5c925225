//! Whether a run was on a target's very files. A [`Bearing`](super::Bearing) goes by the code alone,
//! which is enough for flags. Gates also ask this.

use super::timeline::{CodeHistory, TreeReading};
use super::{Run, Timeline};
use crate::digest::Digest;
use crate::summary::Check;

/// A commit or a work tree, by its digests under each hashing.
#[derive(Clone, Copy)]
pub struct FileSet<'a> {
    /// The set's `treeHash`.
    pub code: &'a [Digest],
    /// The set's `filesHash`, and that of each check from which only optional files set it apart.
    pub files: &'a [Digest],
    pub is_commit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileMatch {
    /// The run was on these files: by a digest, or by the commands where no work tree is read.
    Same,
    /// The run was on these files, and also had source files that git ignores, which no commit has.
    WithIgnoredSources,
    /// The code is the same. Prose, or other files that are no code, are not.
    OtherProse,
    /// The run may have been on these files, and no digest says so.
    Unknown,
    OtherCode,
}

impl FileMatch {
    /// How a check matches the end of the turn whose summary lists it.
    pub(super) fn as_recorded(check: &Check) -> Self {
        match () {
            _ if check.stale => Self::OtherCode,
            _ if check.restored => Self::Unknown,
            _ if check.prose_changed => Self::OtherProse,
            _ if check.work_tree.is_some() && check.files_hash.is_none() => Self::Unknown,
            _ => Self::Same,
        }
    }

    /// For a run on the code that its session leaves in the work tree of `root`.
    pub(super) fn at_session_end(run: &Run, root: Option<Digest>, code: &CodeHistory) -> Self {
        let check = &run.check;
        let is_edited_after = |position| code.last_prose_edit > position;
        let Some(reading) = root.and_then(|root| code.last_read.get(&root)) else {
            return match check.prose_changed || is_edited_after(run.listed_in.position) {
                _ if check.restored => Self::Unknown,
                true => Self::OtherProse,
                false => Self::Same,
            };
        };
        let TreeReading {
            files, position, ..
        } = reading;
        match () {
            _ if check.files_hash.is_none() || files.is_empty() => Self::Unknown,
            _ if is_edited_after(*position) => Self::OtherProse,
            _ if check.files_hashes().any(|hash| files.contains(&hash)) => Self::Same,
            _ => Self::OtherProse,
        }
    }

    /// `has_same_code` says whether the run was on the set's code, or most likely was.
    pub(super) fn with_set(
        run: &Run,
        set: FileSet<'_>,
        timeline: &Timeline,
        has_same_code: bool,
    ) -> Self {
        let check = &run.check;
        let is_target = |hash: Digest| {
            let mut ends = timeline.code.same_files.get(&hash).into_iter().flatten();
            set.files.contains(&hash) || ends.any(|end| set.files.contains(end))
        };
        let has_ignored = (check.work_tree.as_ref()).is_some_and(|it| it.ignored_sources > 0);
        let may_be = check.tree_hash.is_none()
            && !check.elsewhere
            && run.turn_code.is_some_and(|code| set.code.contains(&code));
        match check.files_hashes().any(is_target) {
            true if has_ignored && set.is_commit => Self::WithIgnoredSources,
            true => Self::Same,
            false if has_same_code && check.files_hash.is_some() => Self::OtherProse,
            false if has_same_code || may_be => Self::Unknown,
            false => Self::OtherCode,
        }
    }
}
