//! A folder of a tree, and its digests. `docs/formats.md` defines them.

use std::sync::Arc;

use sha2::{Digest as _, Sha256};

use super::{File, Stamp, TreePath, View, below};
use crate::checks::PackageScripts;
use crate::digest::{Digest, Digester, Label};
use crate::path_kind::FileKind;

/// The most entries in one chunk. A change to one file of a large folder copies only its chunk.
const CHUNK: usize = 128;

pub type Name = Arc<[u8]>;
type Chunk = Arc<[(Name, Node)]>;

#[derive(Clone, Debug)]
pub enum Node {
    File(File),
    Folder(Arc<Folder>),
}

impl Node {
    fn is_in(&self, view: View) -> bool {
        match self {
            Self::File(file) => file.is_in(view),
            Self::Folder(folder) => view != View::Code || !folder.state.is_cache,
        }
    }
}

/// What a reading says of a folder itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FolderState {
    pub stamp: Stamp,
    pub inode: u64,
    /// The fingerprint of git's rules for storing its files. Under other rules they get other ids.
    pub conversions: u64,
    /// The folder is a cache, so none of its files is code.
    pub is_cache: bool,
}

#[derive(Debug, Default)]
pub struct Folder {
    /// The entries by name. Folders without files are kept for their stamps.
    chunks: Box<[Chunk]>,
    pub state: FolderState,
    /// The scripts of the folder's `package.json`. Only a work tree's folders have them.
    pub scripts: Option<Arc<PackageScripts>>,
    code: Sum,
    files: Sum,
    all: Sum,
    /// Each kind of file that lies in it at any depth, and whether that file is tracked.
    kinds: Box<[(FileKind, bool)]>,
    /// The entries that it does not share with the folder from which it was made.
    copied: usize,
}

/// What the entries of one view come to.
#[derive(Clone, Copy, Debug, Default)]
struct Sum {
    digest: [u8; 32],
    has_files: bool,
    /// Files and folders, at any depth.
    size: usize,
}

impl Folder {
    /// This folder with other nodes, or with none, under some names. `changes` are in order of name.
    pub fn updated(&self, changes: Vec<(Name, Option<Node>)>, state: FolderState) -> Self {
        let mut changes = changes.into_iter().peekable();
        let (mut chunks, mut copied) = (Vec::with_capacity(self.chunks.len()), 0);
        for index in 0..self.chunks.len().max(1) {
            let (chunk, next) = (self.chunks.get(index), self.chunks.get(index + 1));
            let belongs = |(name, _): &(Name, _)| next.is_none_or(|next| *name < next[0].0);
            if !changes.peek().is_some_and(belongs) {
                chunks.extend(chunk.cloned());
                continue;
            }
            let mut kept = chunk.into_iter().flat_map(|it| it.iter()).peekable();
            let mut entries = Vec::new();
            while let Some((name, node)) = changes.next_if(belongs) {
                entries.extend(std::iter::from_fn(|| kept.next_if(|it| it.0 < name)).cloned());
                kept.next_if(|it| it.0 == name);
                entries.extend(node.map(|node| (name, node)));
            }
            entries.extend(kept.cloned());
            copied += entries.len();
            let mut entries = entries.into_iter();
            for parts in (1..=entries.len().div_ceil(CHUNK)).rev() {
                let length = entries.len() / parts;
                chunks.push(entries.by_ref().take(length).collect());
            }
        }
        let mut folder = Self {
            copied: 1 + copied + chunks.len() / 4,
            chunks: chunks.into(),
            state,
            scripts: self.scripts.clone(),
            ..Self::default()
        };
        let mut kinds = Vec::new();
        for (_, node) in folder.entries() {
            let own = match node {
                Node::File(file) => &[(file.kind, file.is_tracked)][..],
                Node::Folder(folder) => &folder.kinds,
            };
            for kind in own {
                if !kinds.contains(kind) {
                    kinds.push(*kind);
                }
            }
        }
        folder.kinds = kinds.into();
        folder.all = folder.sum_up(View::All);
        [folder.code, folder.files] = [View::Code, View::Files].map(|view| {
            let is_whole = |(_, node): &(Name, Node)| match node {
                Node::File(file) => file.is_in(view),
                Node::Folder(inner) => node.is_in(view) && inner.sum(view).size == inner.all.size,
            };
            let has_all = folder.entries().all(is_whole);
            if has_all {
                folder.all
            } else {
                folder.sum_up(view)
            }
        });
        folder
    }

    fn sum_up(&self, view: View) -> Sum {
        let (mut hasher, mut sum) = (Sha256::new(), Sum::default());
        for (name, node) in self.entries_in(view) {
            sum.size += 1;
            let (mode, id) = match node {
                Node::Folder(folder) => {
                    let inner = folder.sum(view);
                    sum.size += inner.size;
                    if !inner.has_files {
                        continue;
                    }
                    ("40000", &inner.digest[..])
                }
                Node::File(file) => (file.mode.digits(), file.id.as_bytes()),
            };
            for part in [mode.as_bytes(), b" ", name, &[0, id.len() as u8], id] {
                hasher.update(part);
            }
            sum.has_files = true;
        }
        sum.digest = hasher.finalize().into();
        sum
    }

    fn sum(&self, view: View) -> &Sum {
        match view {
            View::Code => &self.code,
            View::Files => &self.files,
            View::All => &self.all,
        }
    }

    /// All entries, in order of name.
    pub fn entries(&self) -> impl Iterator<Item = &(Name, Node)> {
        self.chunks.iter().flat_map(|chunk| chunk.iter())
    }

    pub fn entries_in(&self, view: View) -> impl Iterator<Item = &(Name, Node)> {
        self.entries().filter(move |(_, node)| node.is_in(view))
    }

    /// How many files and folders of the code lie in it, at any depth.
    pub fn size(&self) -> usize {
        self.code.size
    }

    /// The memory that it takes by itself, in entries.
    pub fn held(&self) -> usize {
        self.all.size
    }

    /// The memory that it added to the folder from which it was made, in entries.
    pub fn copied(&self) -> usize {
        self.copied
    }

    /// The unkeyed digest of the code.
    pub fn digest(&self) -> [u8; 32] {
        self.code.digest
    }

    pub fn digest_of(&self, view: View) -> [u8; 32] {
        self.sum(view).digest
    }

    /// The `treeHash` of this code.
    pub fn hash(&self, digester: &Digester) -> Digest {
        keyed(digester, Label::Tree, self.code.digest)
    }

    /// The `filesHash` of these files.
    pub fn files_hash(&self, digester: &Digester) -> Digest {
        keyed(digester, Label::Files, self.files.digest)
    }

    /// The `filesHash` of a commit that has all untracked files too.
    pub fn all_files_hash(&self, digester: &Digester) -> Digest {
        keyed(digester, Label::Files, self.all.digest)
    }

    /// The first files, up to `limit`, for whose kind and tracking `is_wanted` holds.
    pub fn files_where(
        &self,
        is_wanted: impl Fn(FileKind, bool) -> bool,
        limit: usize,
    ) -> Vec<(TreePath, File)> {
        let mut found = Vec::new();
        self.collect(&is_wanted, limit, &mut Vec::new(), &mut found);
        found
    }

    fn collect(
        &self,
        is_wanted: &impl Fn(FileKind, bool) -> bool,
        limit: usize,
        path: &mut TreePath,
        found: &mut Vec<(TreePath, File)>,
    ) {
        if !(self.kinds.iter()).any(|(kind, is_tracked)| is_wanted(*kind, *is_tracked)) {
            return;
        }
        for (name, node) in self.entries() {
            match node {
                _ if found.len() == limit => return,
                Node::File(file) if is_wanted(file.kind, file.is_tracked) => {
                    found.push((below(path, name, |path| path.clone()), *file));
                }
                Node::File(_) => {}
                Node::Folder(inner) => below(path, name, |path| {
                    inner.collect(is_wanted, limit, path, found)
                }),
            }
        }
    }

    fn child(&self, name: &[u8]) -> Option<&Node> {
        let after = self.chunks.partition_point(|chunk| *chunk[0].0 <= *name);
        let chunk = &self.chunks[after.checked_sub(1)?];
        let found = chunk.binary_search_by(|it| (*it.0).cmp(name));
        Some(&chunk[found.ok()?].1)
    }

    pub fn node_in(&self, view: View, path: &[u8]) -> Option<&Node> {
        let (name, rest) = split_first(path);
        match (self.child(name).filter(|node| node.is_in(view))?, rest) {
            (node, None) => Some(node),
            (Node::Folder(folder), Some(rest)) => folder.node_in(view, rest),
            (Node::File(_), Some(_)) => None,
        }
    }

    /// The folder of the code at `path`. The empty path names this folder.
    pub fn folder(&self, path: &[u8]) -> Option<&Self> {
        match self.node_in(View::Code, path) {
            Some(Node::Folder(folder)) => Some(folder),
            _ => path.is_empty().then_some(self),
        }
    }

    /// The file of the code at `path`.
    pub fn file(&self, path: &[u8]) -> Option<File> {
        self.file_in(View::Code, path)
    }

    pub fn file_in(&self, view: View, path: &[u8]) -> Option<File> {
        match self.node_in(view, path)? {
            Node::File(file) => Some(*file),
            Node::Folder(_) => None,
        }
    }

    /// This tree without some of its files.
    pub fn without(self: &Arc<Self>, files: Vec<(TreePath, File)>) -> Arc<Self> {
        self.with(&Vec::from_iter(
            files.into_iter().map(|(path, _)| (path, None)),
        ))
    }

    /// This tree with other files, or with none, at some paths.
    pub fn with(self: &Arc<Self>, files: &[(TreePath, Option<File>)]) -> Arc<Self> {
        let mut files = Vec::from_iter(files.iter().map(|(path, file)| (&path[..], *file)));
        files.sort_by_key(|(path, _)| split_first(path));
        if files.is_empty() {
            return Arc::clone(self);
        }
        let is_same_name =
            |one: &(&[u8], _), other: &(&[u8], _)| split_first(one.0).0 == split_first(other.0).0;
        let change = |group: &[(&[u8], Option<File>)]| {
            let name = split_first(group[0].0).0;
            let below = |(path, file): &(&[u8], _)| Some((split_first(path).1?.to_vec(), *file));
            let below = Vec::from_iter(group.iter().filter_map(below));
            let own = group.iter().rfind(|(path, _)| *path == name);
            let node = match (own.map(|(_, file)| *file), self.child(name)) {
                (Some(Some(file)), _) => Node::File(file),
                (None, Some(Node::File(file))) if below.iter().all(|(_, it)| it.is_none()) => {
                    Node::File(*file)
                }
                (_, Some(Node::Folder(folder))) => Node::Folder(folder.with(&below)),
                _ => Node::Folder(Arc::<Self>::default().with(&below)),
            };
            (name.into(), Some(node))
        };
        let changes = files.chunk_by(is_same_name).map(change).collect();
        Arc::new(self.updated(changes, self.state))
    }
}

fn keyed(digester: &Digester, label: Label, digest: [u8; 32]) -> Digest {
    digester.digest_canonical(label, &format!("\"{}\"", hex::encode(digest)))
}

fn split_first(path: &[u8]) -> (&[u8], Option<&[u8]>) {
    match memchr::memchr(b'/', path) {
        Some(slash) => (&path[..slash], Some(&path[slash + 1..])),
        None => (path, None),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use gix::ObjectId;
    use proptest::prelude::RngExt;
    use proptest::test_runner::{RngAlgorithm, TestRng};

    use super::*;
    use crate::tree::Mode;

    fn file(content: u8) -> File {
        File::committed(Mode::Plain, ObjectId::from([content; 20]))
    }

    fn made_of(files: impl IntoIterator<Item = (String, File)>) -> Folder {
        let change = |(name, file): (String, _)| (name.as_bytes().into(), Some(Node::File(file)));
        Folder::default().updated(files.into_iter().map(change).collect(), Default::default())
    }

    #[test]
    fn updates_give_the_folder_that_the_same_files_make_at_once() {
        let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[1; 16]);
        let (mut folder, mut expected) = (Folder::default(), BTreeMap::new());
        for round in 0..60_u8 {
            let mut changes = BTreeMap::new();
            for _ in 0..random.random_range(1..400) {
                let is_kept = random.random_range(0..60) >= round;
                let name = random.random_range(0..900).to_string();
                changes.insert(name, is_kept.then(|| file(round)));
            }
            for (name, file) in changes.clone() {
                match file {
                    Some(file) => expected.insert(name, file),
                    None => expected.remove(&name),
                };
            }
            let change = |(name, file): (String, Option<File>)| {
                (name.as_bytes().into(), file.map(Node::File))
            };
            folder = folder.updated(changes.into_iter().map(change).collect(), folder.state);
            assert_eq!(folder.digest(), made_of(expected.clone()).digest());
            for name in (0..900).map(|it| it.to_string()) {
                assert_eq!(folder.file(name.as_bytes()), expected.get(&name).copied());
            }
        }
    }

    #[test]
    fn one_more_file_in_a_large_folder_copies_little() {
        let large = Arc::new(made_of(
            (10_000..40_000).map(|it| (it.to_string(), file(1))),
        ));
        let larger = large.with(&[(b"25000a".to_vec(), Some(file(2)))]);
        assert_eq!(larger.held(), 30_001);
        assert!(larger.copied() < 300, "{}", larger.copied());
    }
}
