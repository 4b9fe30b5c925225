//! The digests under which the checks of a ledger may have recorded a commit or a work tree.
//!
//! A check's `filesHash` leaves out untracked files that are no code, and a commit may have added
//! some of them. So a commit is also held against a check without its litter, and without those of
//! its files that the check lists as optional.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::Arc;

use crate::digest::{Digest, Digester, Hashing};
use crate::path_kind::FileKind;
use crate::summary::Check;
use crate::tree::Folder;

/// A commit or a work tree that is asked about.
pub struct Candidate<'a> {
    pub files: &'a Arc<Folder>,
    pub is_commit: bool,
    /// The keyed one and the plain one, since one ledger may have records of both hashings.
    pub digesters: &'a [Digester; 2],
}

impl Candidate<'_> {
    pub(super) fn tree_hashes(&self) -> Vec<Digest> {
        Vec::from_iter(self.digesters.iter().map(|it| self.files.hash(it)))
    }

    pub(super) fn files_hashes(&self) -> Vec<Digest> {
        let forms = with_and_without_litter(self.files);
        let hashes = |digester| forms.iter().map(move |form| form.files_hash(digester));
        self.digesters.iter().flat_map(hashes).collect()
    }

    /// The last of the [`Check::files_hashes`] of each check on this code from which only its optional
    /// files set the candidate apart.
    pub(super) fn with_optional<'c>(&self, checks: impl Iterator<Item = &'c Check>) -> Vec<Digest> {
        let (code, own) = (self.tree_hashes(), self.files_hashes());
        let (hashed, mut seen) = ([OnceCell::new(), OnceCell::new()], HashSet::new());
        let matching = |check: &Check| {
            let optional = &check.work_tree.as_ref()?.files.optional_files;
            let identity = check.files_hashes().last().filter(|it| seen.insert(*it))?;
            if optional.is_empty()
                || !check.tree_hashes().any(|hash| code.contains(&hash))
                || check.files_hashes().any(|hash| own.contains(&hash))
            {
                return None;
            }
            let place = usize::from(identity.hashing() == Hashing::Plain);
            let digester = &self.digesters[place];
            let files = hashed[place].get_or_init(|| {
                let files = self.files.files_where(|_, _| true, usize::MAX).into_iter();
                Vec::from_iter(files.map(|(path, file)| (file.hash(&path, digester), (path, file))))
            });
            let added = files.iter().filter(|(hash, _)| optional.contains(hash));
            let rest = self
                .files
                .without(added.map(|(_, file)| file.clone()).collect());
            let rest = with_and_without_litter(&rest).map(|form| form.files_hash(digester));
            (check.files_hashes().any(|hash| rest.contains(&hash))).then_some(identity)
        };
        checks.filter_map(matching).collect()
    }
}

fn with_and_without_litter(files: &Arc<Folder>) -> [Arc<Folder>; 2] {
    let is_litter = |kind, is_tracked| kind == FileKind::Litter && is_tracked;
    [
        files.without(files.files_where(is_litter, usize::MAX)),
        Arc::clone(files),
    ]
}
