//! The code of a work tree or a commit, as a tree of git's object ids. No I/O.
//!
//! A tree never changes, and two trees share the folders that are the same in both. So comparing
//! them costs as much as their differences.

mod diff;
mod timeline;

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;
use sha2::{Digest as _, Sha256};

pub use diff::{Difference, differences};
pub use timeline::{Change, Place, Sample, Trees, Window};

use crate::digest::{Digest, Digester, Label};

/// A path inside a tree, with `/` between its parts. Like git's, it need not be UTF-8.
pub type TreePath = Vec<u8>;

/// The first and the last millisecond in which something may have happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub from: i64,
    pub to: i64,
}

/// What the file system says of a file's or folder's last change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// By its ctime, which no program can set back.
    pub changed: Span,
    /// When its inode was made, or 0 where the file system does not say.
    pub born: i64,
    /// Of its times, size and inode.
    pub fingerprint: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Plain,
    Executable,
    Symlink,
    /// A submodule that is not checked out.
    Commit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct File {
    pub mode: Mode,
    pub id: ObjectId,
    pub stamp: Stamp,
    pub is_tracked: bool,
    /// It was read so soon after a change that the next change may leave its stamp as it is.
    pub is_recent: bool,
}

impl File {
    pub fn committed(mode: Mode, id: ObjectId) -> Self {
        Self {
            mode,
            id,
            stamp: Stamp::default(),
            is_tracked: true,
            is_recent: false,
        }
    }

    /// Stands for whatever was at a path before the first sample. It equals no real file.
    pub fn unknown() -> Self {
        Self::committed(Mode::Plain, gix::hash::Kind::Sha1.null())
    }

    pub fn is_unknown(&self) -> bool {
        self.id.is_null()
    }

    /// Whether two files, each of which may be absent, are the same code.
    pub fn same(one: Option<Self>, other: Option<Self>) -> bool {
        let code = |file: Self| (file.mode, file.id);
        one.map(code) == other.map(code)
    }
}

#[derive(Clone, Debug)]
pub enum Node {
    File(File),
    Folder(Arc<Folder>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: Arc<[u8]>,
    pub node: Node,
}

#[derive(Debug, Default)]
pub struct Folder {
    /// By name. Folders without code are kept for their stamps.
    entries: Box<[Entry]>,
    pub stamp: Stamp,
    pub inode: u64,
    digest: [u8; 32],
    /// At any depth.
    files: usize,
    size: usize,
}

impl Folder {
    pub fn new(mut entries: Vec<Entry>, stamp: Stamp, inode: u64) -> Self {
        entries.sort_by(|one, other| one.name.cmp(&other.name));
        let (mut hasher, mut files) = (Sha256::new(), 0);
        for Entry { name, node } in &entries {
            let (mode, id, count) = match node {
                Node::Folder(folder) if folder.files == 0 => continue,
                Node::Folder(folder) => ("40000 ", &folder.digest[..], folder.files),
                Node::File(file) => {
                    let mode = match file.mode {
                        Mode::Plain => "100644 ",
                        Mode::Executable => "100755 ",
                        Mode::Symlink => "120000 ",
                        Mode::Commit => "160000 ",
                    };
                    (mode, file.id.as_bytes(), 1)
                }
            };
            for part in [mode.as_bytes(), name, &[0, id.len() as u8], id] {
                hasher.update(part);
            }
            files += count;
        }
        let size = |entry: &Entry| match &entry.node {
            Node::File(_) => 1,
            Node::Folder(folder) => 1 + folder.size,
        };
        Self {
            size: entries.iter().map(size).sum(),
            entries: entries.into(),
            stamp,
            inode,
            digest: hasher.finalize().into(),
            files,
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// How many files and folders lie in it, at any depth.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn digest(&self) -> [u8; 32] {
        self.digest
    }

    /// The `treeHash` of this code.
    pub fn hash(&self, digester: &Digester) -> Digest {
        digester.digest_canonical(Label::Tree, &format!("\"{}\"", hex::encode(self.digest)))
    }

    pub fn child(&self, name: &[u8]) -> Option<&Node> {
        let found = self.entries.binary_search_by(|it| (*it.name).cmp(name));
        Some(&self.entries[found.ok()?].node)
    }

    /// The empty path names this folder.
    pub fn folder(&self, path: &[u8]) -> Option<&Self> {
        let mut names = path.split(|byte| *byte == b'/').filter(|it| !it.is_empty());
        names.try_fold(self, |folder, name| match folder.child(name)? {
            Node::Folder(child) => Some(&**child),
            Node::File(_) => None,
        })
    }

    pub fn file(&self, path: &[u8]) -> Option<File> {
        let (folder, name) = path.split_at(parent(path).len());
        match (self.folder(folder)?).child(name.strip_prefix(b"/").unwrap_or(name))? {
            Node::File(file) => Some(*file),
            Node::Folder(_) => None,
        }
    }

    /// This code with other files, or with none, at some paths.
    pub fn with(self: &Arc<Self>, files: &[(TreePath, Option<File>)]) -> Arc<Self> {
        let mut files = Vec::from_iter(files.iter().map(|(path, file)| (&path[..], *file)));
        files.sort_by_key(|(path, _)| split_first(path));
        if files.is_empty() {
            return Arc::clone(self);
        }
        let is_same_name =
            |one: &(&[u8], _), other: &(&[u8], _)| split_first(one.0).0 == split_first(other.0).0;
        let (mut names, mut entries) = (Vec::new(), Vec::new());
        for group in files.chunk_by(is_same_name) {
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
            names.push(name);
            entries.push(Entry {
                name: name.into(),
                node,
            });
        }
        let is_kept = |entry: &&Entry| names.binary_search(&&*entry.name).is_err();
        entries.extend(self.entries.iter().filter(is_kept).cloned());
        Arc::new(Self::new(entries, self.stamp, self.inode))
    }
}

/// The path in a tree that a relative path of this system stands for.
pub fn path_of(path: &Path) -> TreePath {
    Vec::from_iter(path.iter().map(OsStr::as_encoded_bytes)).join(&b'/')
}

/// The folder that holds `path`.
pub fn parent(path: &[u8]) -> &[u8] {
    &path[..memchr::memrchr(b'/', path).unwrap_or(0)]
}

/// Whether `path` is `folder` or lies in it.
pub fn is_within(path: &[u8], folder: &[u8]) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest[0] == b'/')
}

/// Adds a name to `path` while `visit` runs.
pub fn below<T>(path: &mut TreePath, name: &[u8], visit: impl FnOnce(&mut TreePath) -> T) -> T {
    let length = path.len();
    path.extend((length > 0).then_some(b'/'));
    path.extend_from_slice(name);
    let result = visit(path);
    path.truncate(length);
    result
}

fn split_first(path: &[u8]) -> (&[u8], Option<&[u8]>) {
    match memchr::memchr(b'/', path) {
        Some(slash) => (&path[..slash], Some(&path[slash + 1..])),
        None => (path, None),
    }
}
