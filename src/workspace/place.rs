//! Which work tree a path lies in.

use std::path::{Path, PathBuf};

use super::Error;
use crate::tree::{Place, TreePath, path_of};

/// The innermost folder at or above `path` that holds a repository.
pub fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_root(folder))
}

/// A `.git` folder without a `HEAD` is no repository to git either.
pub(super) fn is_root(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("HEAD").symlink_metadata().is_ok()
}

/// The path in the work tree at `root` of DSH's home, which is no part of its files.
///
/// A repository of dotfiles has the user's home for its root. It says nothing of a project that lies
/// in that home, and reading it would read all that the user has, so it is refused.
pub(super) fn dsh_home_in(root: &Path, dsh_home: &Path) -> Result<Option<TreePath>, Error> {
    let inside = |folder: &Path| {
        Some(path_of(
            dunce::canonicalize(folder).ok()?.strip_prefix(root).ok()?,
        ))
    };
    if std::env::home_dir().is_some_and(|home| inside(&home).is_some()) {
        return Err(Error::Home("the user's home folder"));
    }
    match inside(dsh_home) {
        Some(path) if path.is_empty() => Err(Error::Home("DSH's home folder")),
        path => Ok(path),
    }
}

/// Where a path of a session leads.
pub(super) fn resolve(named: &str, dsh_home: &Path) -> Option<Place> {
    let path = match named.strip_prefix('~') {
        Some(rest) => std::env::home_dir()?.join(rest.trim_start_matches('/')),
        None => Some(PathBuf::from(named)).filter(|path| path.has_root())?,
    };
    let (existing, mut real) =
        (path.ancestors()).find_map(|it| Some((it, dunce::canonicalize(it).ok()?)))?;
    let root = root_of(&real).map(Path::to_owned);
    let missing = path.strip_prefix(existing).ok()?;
    real.extend(missing);
    let in_tree = root.and_then(|root| {
        let path = path_of(real.strip_prefix(&root).ok()?);
        // On Windows a long path keeps its `\\?\`, which the same root has for no other path.
        let root = dunce::simplified(&root).to_owned();
        dsh_home_in(&root, dsh_home).is_ok().then_some((root, path))
    });
    Some(Place {
        real,
        in_tree,
        missing_parts: missing.iter().count(),
    })
}
