//! The untracked files that checks have written. They make no check stale.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;

use crate::tree::{Change, File, Folder, TreePath};

/// The most files that are remembered, in all work trees together.
const MAX_OUTPUTS: usize = 100_000;
/// The most contents that are remembered of one file.
const MAX_VERSIONS: usize = 8;

/// The outputs of each work tree, by its root.
#[derive(Default)]
pub struct Outputs(HashMap<PathBuf, HashMap<TreePath, Output>>);

struct Output {
    ids: Vec<ObjectId>,
    /// A check created the file, so no earlier code had it.
    is_created: bool,
}

impl Outputs {
    pub fn has(&self, root: &Path, path: &[u8], file: File) -> bool {
        let output = self.0.get(root).and_then(|outputs| outputs.get(path));
        !file.is_tracked && output.is_some_and(|output| output.ids.contains(&file.id))
    }

    /// `code` without the files that checks created.
    pub fn strip(&self, root: &Path, code: &Arc<Folder>) -> Arc<Folder> {
        let outputs = self.0.get(root).into_iter().flatten();
        let created = outputs.filter(|(path, output)| {
            output.is_created && (code.file(path)).is_some_and(|file| self.has(root, path, file))
        });
        code.with(&Vec::from_iter(
            created.map(|(path, _)| (path.clone(), None)),
        ))
    }

    pub fn make_room(&mut self) {
        if self.0.values().map(HashMap::len).sum::<usize>() > MAX_OUTPUTS {
            self.0.clear();
        }
    }

    pub fn add(&mut self, root: &Path, path: TreePath, changes: &[Change]) {
        let outputs = self.0.entry(root.to_owned()).or_default();
        let output = outputs.entry(path).or_insert(Output {
            ids: Vec::new(),
            is_created: changes[0].old.is_none(),
        });
        (output.ids).extend(changes.iter().filter_map(|change| Some(change.new?.id)));
        output.ids.dedup();
        output
            .ids
            .drain(..output.ids.len().saturating_sub(MAX_VERSIONS));
    }
}
