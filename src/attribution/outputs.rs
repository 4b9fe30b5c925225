//! The untracked files that checks have written. They make no check stale.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;

use crate::tree::{Change, File, Folder, TreePath};

/// The most files that are remembered, in all work trees together.
const MAX_OUTPUTS: usize = 100_000;
/// The most contents that are remembered of one file.
const MAX_VERSIONS: usize = 8;

/// By the root of each work tree and then by path, the ids that checks have left there. A path
/// without any appeared during one check, and may as well be a person's.
#[derive(Clone, Default)]
pub struct Outputs(HashMap<PathBuf, BTreeMap<TreePath, Vec<ObjectId>>>);

impl Outputs {
    pub fn has(&self, root: &Path, path: &[u8], file: File) -> bool {
        !file.is_tracked && (self.versions(root, path)).is_some_and(|it| it.contains(&file.id))
    }

    pub fn knows(&self, root: &Path, path: &[u8]) -> bool {
        self.versions(root, path).is_some()
    }

    pub fn suspects(&self, root: &Path, path: &[u8]) -> bool {
        self.versions(root, path).is_some_and(Vec::is_empty)
    }

    fn versions(&self, root: &Path, path: &[u8]) -> Option<&Vec<ObjectId>> {
        self.0.get(root)?.get(path)
    }

    /// The files of `code` that are as a check left them.
    pub fn among(&self, root: &Path, code: &Folder) -> Vec<(TreePath, File)> {
        let paths = self.0.get(root).into_iter().flat_map(BTreeMap::keys);
        let found = |path: &TreePath| {
            let file = code.file(path).filter(|file| self.has(root, path, *file))?;
            Some((path.clone(), file))
        };
        paths.filter_map(found).collect()
    }

    /// `code` without those files.
    pub fn strip(&self, root: &Path, code: &Arc<Folder>) -> Arc<Folder> {
        code.without(self.among(root, code))
    }

    pub fn make_room(&mut self) {
        if self.0.values().map(BTreeMap::len).sum::<usize>() > MAX_OUTPUTS {
            self.0.clear();
        }
    }

    pub fn add(&mut self, root: &Path, path: TreePath, changes: &[Change]) {
        let outputs = self.0.entry(root.to_owned()).or_default();
        let versions = outputs.entry(path).or_default();
        versions.extend(changes.iter().filter_map(|change| Some(change.new?.id)));
        versions.dedup();
        versions.drain(..versions.len().saturating_sub(MAX_VERSIONS));
    }
}
