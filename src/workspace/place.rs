//! Which work tree a path lies in.

use std::path::{Path, PathBuf};

use crate::tree::{Place, path_of};

/// The innermost folder at or above `path` that holds a repository.
pub fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_root(folder))
}

/// A `.git` folder without a `HEAD` is no repository to git either.
pub(super) fn is_root(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("HEAD").symlink_metadata().is_ok()
}

/// Where a path of a session leads, and whether anything is there.
pub(super) fn resolve(named: &str) -> Option<(Place, bool)> {
    let path = match named.strip_prefix('~') {
        Some(rest) => dirs::home_dir()?.join(rest.trim_start_matches('/')),
        None => Some(PathBuf::from(named)).filter(|path| path.has_root())?,
    };
    let (existing, mut real) =
        (path.ancestors()).find_map(|existing| Some((existing, existing.canonicalize().ok()?)))?;
    let root = root_of(&real).map(Path::to_owned);
    real.extend(path.strip_prefix(existing).ok()?);
    let in_tree = root.and_then(|root| {
        let path = path_of(real.strip_prefix(&root).ok()?);
        Some((root, path))
    });
    Some((Place { real, in_tree }, existing == path))
}
