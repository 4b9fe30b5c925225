//! The files of a work tree or a commit, as a tree of git's object ids. No I/O.
//!
//! A tree never changes, and two trees share the folders that are the same in both. So comparing
//! them costs as much as their differences.

mod diff;
mod folder;
mod timeline;

use std::ffi::OsStr;
use std::path::Path;

use gix::ObjectId;

pub use diff::{Difference, differences, differences_in};
pub use folder::{Folder, FolderState, Name, Node};
pub use timeline::{Change, Place, Sample, Trees, Window};

use crate::digest::{Digest, Digester, Label, ShortDigest};
use crate::path_kind::FileKind;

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
    /// The time of the last change, by the ctime. Only a copy on Windows can set that time back.
    pub changed: Span,
    /// When its inode was made, or 0 where the file system does not say.
    pub born: i64,
    /// A hash of the file's times, size and inode, and on Windows of its number in the change journal.
    pub fingerprint: u64,
}

/// Which files of a tree are meant. Flags and gates ask different things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// The files behind a `treeHash`: no prose, logs, settings or caches.
    Code,
    /// The files behind a `filesHash`: all that git tracks, and untracked code. In a commit that is
    /// every file, whatever its name.
    Files,
    /// All that git does not ignore.
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Plain,
    Executable,
    Symlink,
    /// A submodule that is not checked out.
    Commit,
}

impl Mode {
    /// As git writes it.
    fn digits(self) -> &'static str {
        match self {
            Self::Plain => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Commit => "160000",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct File {
    pub mode: Mode,
    pub id: ObjectId,
    pub stamp: Stamp,
    pub is_tracked: bool,
    pub kind: FileKind,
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
            kind: FileKind::Code,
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

    /// Names this very file at `path`, among the `optionalFiles` of a check.
    pub fn hash(&self, path: &[u8], digester: &Digester) -> ShortDigest {
        let path = String::from_utf8_lossy(path);
        let text = serde_json::json!(format!("{} {} {path}", self.mode.digits(), self.id));
        (digester.digest_canonical(Label::File, &text.to_string())).into()
    }

    pub fn is_in(&self, view: View) -> bool {
        match view {
            View::Code => self.kind.is_code(),
            View::Files => self.is_tracked || self.kind == FileKind::Code,
            View::All => true,
        }
    }

    /// Whether two files, each of which may be absent, are the same code.
    pub fn same(one: Option<Self>, other: Option<Self>) -> bool {
        match one.zip(other) {
            Some((one, other)) => {
                one.mode == other.mode && (one.id == other.id || one.is_untouched_in(&other))
            }
            None => one.is_none() && other.is_none(),
        }
    }

    /// Whether nothing wrote to the file between two readings. Its id may differ all the same: `git
    /// add` gives one to a file that was too large to read, or that is stored through a filter.
    fn is_untouched_in(&self, other: &Self) -> bool {
        self.stamp == other.stamp
            && self.stamp != Stamp::default()
            && !(self.is_recent || other.is_recent)
    }
}

/// The path in a tree that a relative path of this system stands for.
pub fn path_of(path: &Path) -> TreePath {
    Vec::from_iter(path.iter().map(OsStr::as_encoded_bytes)).join(&b'/')
}

/// Names a path among the `changedPaths` of a work tree.
pub fn path_hash(path: &[u8], digester: &Digester) -> ShortDigest {
    let text = serde_json::json!(String::from_utf8_lossy(path));
    (digester.digest_canonical(Label::Path, &text.to_string())).into()
}

/// Names a work tree by the path of its root.
pub fn root_hash(root: &Path, digester: &Digester) -> Digest {
    let path = serde_json::json!(root.to_string_lossy()).to_string();
    digester.digest_canonical(Label::WorkTree, &path)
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
