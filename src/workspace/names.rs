//! Finds the paths behind the digests of a summary, among the files that a work tree has now.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use super::index::Index;
use super::repository::Repository;
use super::watch::in_thread;
use super::{Limits, Reader, root_of};
use crate::digest::{Digester, ShortDigest};
use crate::tree::{View, path_hash};

/// A view does without the names rather than wait longer, as it would on a mount that hangs.
const PATIENCE: Duration = Duration::from_secs(2);

/// The path of each `wanted` digest that a file has in the work tree around `folder`, or in its index.
pub fn names_of(
    folder: &Path,
    dsh_home: &Path,
    digesters: Vec<Digester>,
    wanted: HashSet<ShortDigest>,
) -> HashMap<ShortDigest, String> {
    let (folder, dsh_home) = (folder.to_owned(), dsh_home.to_owned());
    let find = move || {
        let folder = dunce::canonicalize(folder).ok()?;
        let root = root_of(&folder)?;
        let sample = Reader::new(root, &dsh_home, Limits::default())
            .sample()
            .ok()?;
        let files = sample.code.files_where(|_, _| true, usize::MAX);
        let index = Index::read(&Repository::open(root).ok()?, None).ok()?;
        let deleted = index
            .paths()
            .filter(|path| sample.code.node_in(View::All, path).is_none());
        let mut names = HashMap::new();
        for path in files.iter().map(|(path, _)| &path[..]).chain(deleted) {
            let hashes = digesters.iter().map(|digester| path_hash(path, digester));
            let name = |hash| (hash, String::from_utf8_lossy(path).into_owned());
            names.extend(hashes.filter(|hash| wanted.contains(hash)).map(name));
        }
        Some(names)
    };
    (in_thread(find).recv_timeout(PATIENCE).ok().flatten()).unwrap_or_default()
}
