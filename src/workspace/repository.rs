//! One repository's config and index, read as data. The programs that it names are never started.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::index::{self, State};

use super::{Error, stamp};
use crate::disk::{self, During};
use crate::tree::Stamp;

/// Several times the index of a tree with as many files as are allowed.
const MAX_INDEX_BYTES: u64 = 1 << 30;

/// Each index that was read, by the root of its work tree.
pub type Indices = HashMap<PathBuf, (Stamp, Arc<State>)>;

/// The repository whose `.git` is in `root`.
pub fn open(root: &Path) -> Result<gix::Repository, Error> {
    let mut options = gix::open::Options::default();
    // Otherwise the library asks `git` where its own config is.
    options.permissions.config.git_binary = false;
    options.permissions.attributes.git_binary = false;
    // On Windows it would also look for the system's by running programs.
    options.permissions.config.system = !cfg!(windows);
    let git = root.join(".git");
    for name in ["HEAD", "config"].iter().filter(|_| git.is_dir()) {
        disk::optional(disk::open(&git.join(name)))?;
    }
    let mut repository = gix::open_opts(git, options.open_path_as_is(true)).map_err(Error::git)?;
    // After `git replace` an id would stand for other code here than wherever it is pushed.
    repository.objects.ignore_replacements = true;
    Ok(repository)
}

/// Whether `git worktree add` made it.
pub fn is_linked(repository: &gix::Repository) -> bool {
    repository.git_dir() != repository.common_dir()
}

/// The index, which is `known` still if its stamp is.
pub fn index(
    repository: &gix::Repository,
    known: Option<(Stamp, Arc<State>)>,
) -> Result<(Stamp, Arc<State>), Error> {
    let (path, hash) = (repository.index_path(), repository.object_hash());
    let Some(metadata) = disk::optional(path.metadata().during("inspect", &path))? else {
        return Ok((Stamp::default(), Arc::new(State::new(hash))));
    };
    let (stamp, _) = stamp::of(&metadata);
    if let Some(known) = known.filter(|(known, _)| *known == stamp) {
        return Ok(known);
    }
    let options = index::decode::Options {
        thread_limit: Some(1),
        alloc_limit_bytes: Some(MAX_INDEX_BYTES as usize),
        ..Default::default()
    };
    // The library would map the file, and the host would die if it were cut short meanwhile.
    let bytes = disk::read_small(&path, MAX_INDEX_BYTES)?;
    let (mut state, _) = State::from_bytes(&bytes, State::new(hash).timestamp(), hash, options)
        .map_err(|error| Error::Git(format!("{}: {}", path.display(), Error::git(error))))?;
    if state.link().is_some() {
        let whole = index::File::at(path, hash, true, options);
        state = whole.map_err(Error::git)?.into();
    }
    Ok((stamp, Arc::new(state)))
}
