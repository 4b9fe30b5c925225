//! The digests that gates go by: which files a check ran on, which of them a commit may have or
//! not, and which earlier checks ran on the files that a turn ends with.

use std::cell::Cell;
use std::path::Path;
use std::sync::{Arc, Weak};

use super::{Followed, TreeState, WorkTrees};
use crate::digest::{Digest, ShortDigest};
use crate::path_kind::FileKind;
use crate::summary::CheckFiles;
use crate::tree::{self, Difference, File, Folder, View, differences_in};

/// The most optional files that a check lists.
const MAX_OPTIONAL_FILES: usize = 32;
/// The most changed paths that a work tree's record lists.
const MAX_CHANGED_PATHS: usize = 5;
/// The most sets of files that are remembered of a session's checks in one work tree.
const MAX_CHECKED_FILES: usize = 8;

/// The files that one of a session's checks ran on.
#[derive(Clone)]
pub(super) struct CheckedFiles {
    files: Weak<Folder>,
    /// The digest of all of them, optional files included.
    all_hash: Digest,
    /// The unkeyed digest without the optional files.
    own: [u8; 32],
    /// The unkeyed digest of the last files that were found to be the same.
    same_as: Cell<Option<[u8; 32]>>,
}

impl Followed {
    pub(super) fn note_checked(&mut self, files: &Arc<Folder>, all_hash: Digest) {
        let known = &mut self.checked_files;
        let own = files.digest_of(View::Files);
        known.retain(|it| (it.all_hash, it.own) != (all_hash, own));
        known.drain(..known.len().saturating_sub(MAX_CHECKED_FILES - 1));
        known.push(CheckedFiles {
            files: Arc::downgrade(files),
            all_hash,
            own,
            same_as: Cell::default(),
        });
    }
}

impl WorkTrees<'_> {
    /// A check's `filesHash`, and the other forms in which a commit may have those files.
    pub(super) fn digests_of(&self, root: &Path, files: &Arc<Folder>) -> (Digest, CheckFiles) {
        let digester = &self.digester;
        let own = files.files_hash(digester);
        let if_other = |hash: Digest| Some(hash).filter(|hash| *hash != own);
        let untracked = |wanted| move |kind, is_tracked: bool| kind == wanted && !is_tracked;
        let optional = (files
            .files_where(untracked(FileKind::Note), MAX_OPTIONAL_FILES)
            .into_iter())
        .chain(self.outputs.among(root, files))
        .chain(files.files_where(untracked(FileKind::Product), MAX_OPTIONAL_FILES))
        .take(MAX_OPTIONAL_FILES);
        let mut optional_files =
            Vec::from_iter(optional.map(|(path, it)| it.hash(&path, digester)));
        optional_files.sort();
        optional_files.dedup();
        let others = CheckFiles {
            bare_files_hash: if_other(self.outputs.strip(root, files).files_hash(digester)),
            all_files_hash: if_other(files.all_files_hash(digester)),
            optional_files,
        };
        (own, others)
    }

    /// The differences that keep a pass on `old` from counting for `new`. An untracked file that was
    /// there may since have been added to git.
    fn differing_files(&self, root: &Path, old: &Folder, new: &Folder) -> Vec<Difference> {
        let mut all = differences_in(View::Files, old, new);
        all.retain(|it| {
            let was_there = |new: File| {
                new.kind == FileKind::Litter || File::same(old.file_in(View::All, &it.path), it.new)
            };
            !(it.old.is_none() && it.new.is_some_and(was_there) || self.is_harmless(root, it))
        });
        all
    }

    /// The `sameFiles` of a work tree's record.
    pub(super) fn same_files(&self, state: &TreeState<'_>) -> Vec<Digest> {
        let (root, end) = (state.sampled.root, state.end.digest_of(View::Files));
        let mut same = Vec::new();
        for checked in (state.followed.checked_files.iter()).filter(|it| it.own != end) {
            let is_same = |it: Arc<Folder>| self.differing_files(root, &it, &state.end).is_empty();
            if checked.same_as.get() == Some(end) || checked.files.upgrade().is_some_and(is_same) {
                checked.same_as.set(Some(end));
                same.push(checked.all_hash);
            }
        }
        same
    }

    /// Some of the files that changed after the turn's last check, or else in the whole turn.
    pub(super) fn changed_paths(&self, state: &TreeState<'_>) -> Vec<ShortDigest> {
        let since = state.last_checked.as_ref().unwrap_or(&state.start);
        let mut changed = self.differing_files(state.sampled.root, since, &state.end);
        changed.sort_by_key(|it| !it.new.or(it.old).is_some_and(|file| file.kind.is_code()));
        let first = changed.iter().take(MAX_CHANGED_PATHS);
        (first.map(|it| tree::path_hash(&it.path, &self.digester))).collect()
    }
}
