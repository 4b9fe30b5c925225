//! One walk through a work tree. It reads a file only if neither the index nor the last sample has
//! it with its present stamp.

use std::cell::LazyCell;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::index::Entry;

use super::content::{Found, Storing};
use super::index::Index;
use super::listing::{Listed, Listings};
use super::reader::{Indices, Limits};
use super::repository::Repository;
use super::rules::Rules;
use super::spelling::Spelling;
use super::stamp::{self, Links};
use super::{Error, kind_of_submodule, place};
use crate::checks::PackageScripts;
use crate::clock::now_ms;
use crate::disk::{self, During};
use crate::path_kind::{FileKind, FolderKind, PathKind};
use crate::project_file::{self, ProjectFile};
use crate::tree::{File, Folder, FolderState, Mode, Name, Node, Stamp, TreePath, below};

pub struct Walk<'a> {
    pub limits: Limits,
    pub project: &'a ProjectFile,
    /// The path of DSH's home, if it lies in the tree.
    pub left_out: Option<&'a [u8]>,
    /// The indices of the last walk, and those of this one.
    pub known: Indices,
    pub indices: &'a mut Indices,
    pub listings: &'a mut Listings,
    /// The path of the file in hand. It is kept for its room.
    pub file: PathBuf,
    pub began: i64,
    /// Once `bytes` is past this, files are only counted, and the result is of no use.
    pub allowance: u64,
    /// Of the files that had to be read.
    pub bytes: u64,
    pub files: usize,
    pub new_entries: usize,
}

/// The repository that a walk is in: the work tree's own, or one inside it.
struct Git<'a> {
    root: &'a Path,
    /// Where a path in this repository begins within a path of the whole tree.
    offset: usize,
    index: &'a Index,
    rules: Rules,
    storing: Storing,
    spelling: Option<Spelling>,
}

/// A folder in its repository.
#[derive(Clone, Copy)]
struct Position<'a> {
    folder: &'a Path,
    /// What the index has below the folder.
    tracked: &'a [Entry],
    is_ignored: bool,
    is_cache: bool,
    /// The folder's files would be stored by the same rules as in the last sample.
    has_same_rules: bool,
    depth: usize,
}

impl Walk<'_> {
    pub fn whole(
        &mut self,
        repository: &Repository,
        last: Option<&Arc<Folder>>,
    ) -> Result<Arc<Folder>, Error> {
        let root = Position {
            folder: &repository.root,
            tracked: &[],
            is_ignored: false,
            is_cache: false,
            has_same_rules: false,
            depth: 0,
        };
        let listed = self.listings.get(root.folder, b"", self.began);
        let listed = listed.during("list", root.folder)?;
        self.repository(repository, &listed, root, &mut Vec::new(), last)
    }

    fn repository(
        &mut self,
        repository: &Repository,
        listed: &[Listed],
        position: Position<'_>,
        path: &mut TreePath,
        last: Option<&Arc<Folder>>,
    ) -> Result<Arc<Folder>, Error> {
        let root = position.folder;
        let index = Index::read(repository, self.known.remove(root))?;
        self.indices.insert(root.to_owned(), Arc::clone(&index));
        let mut git = Git {
            root,
            offset: path.len() + usize::from(!path.is_empty()),
            index: &index,
            rules: Rules::new(repository)?,
            storing: Storing::new(repository),
            spelling: Spelling::of(repository),
        };
        let position = Position {
            tracked: index.entries(),
            is_ignored: false,
            ..position
        };
        self.folder(listed, position, &mut git, path, last)
    }

    fn folder(
        &mut self,
        listed: &[Listed],
        mut position: Position<'_>,
        git: &mut Git<'_>,
        path: &mut TreePath,
        last: Option<&Arc<Folder>>,
    ) -> Result<Arc<Folder>, Error> {
        if position.depth > self.limits.depth {
            return Err(Error::TooDeep(self.limits.depth));
        }
        let respelled = git.spelling.and_then(|spelling| {
            let length = path.len() + usize::from(!path.is_empty()) - git.offset;
            let exists = |name: &[u8]| {
                (position.folder.join(name.to_path_lossy()))
                    .symlink_metadata()
                    .is_ok()
            };
            spelling.respell(listed, git.index.names_in(position.tracked, length), exists)
        });
        let listed = respelled.as_deref().unwrap_or(listed);
        let (mark, root) = (git.rules.mark(), Some(git.root));
        for it in listed.iter().filter(|it| it.kind.is_file()) {
            match &*it.name {
                b".gitignore" => git.rules.add_ignored(&it.path_in(position.folder), root),
                b".gitattributes" => git.rules.add_attributes(&it.path_in(position.folder), root),
                _ => {}
            }
        }
        let conversions = git.rules.fingerprint ^ git.storing.fingerprint;
        position.has_same_rules = last.is_some_and(|it| it.state.conversions == conversions);
        // Most samples meet no new file in a folder.
        let own_path = path.clone();
        let kind = LazyCell::new(|| FolderKind::of(&own_path));
        let empty = Folder::default();
        let base = last.map_or(&empty, |last| &**last);
        let (mut known, mut changes) = (base.entries().peekable(), Vec::new());
        for it in listed {
            while let Some((gone, _)) = known.next_if(|(name, _)| *name < it.name) {
                changes.push((Arc::clone(gone), None));
            }
            let old = known.next_if(|(name, _)| *name == it.name);
            let old = old.map(|(_, node)| node);
            let node = below(path, &it.name, |path| match it.kind.is_dir() {
                _ if it.name.eq_ignore_ascii_case(b".git") => Ok(None),
                is_folder if self.project.ignores_entry(path, is_folder) => Ok(None),
                true => self.subfolder(it, position, git, path, old),
                false => self.file(it, position, git, path, old, || kind.kind_of(&it.name)),
            })?;
            self.files += usize::from(node.is_some());
            if self.files > self.limits.files {
                return Err(Error::TooManyFiles(self.limits.files));
            }
            match (old, &node) {
                (None, None) => {}
                (Some(Node::File(old)), Some(Node::File(new))) if old == new => {}
                (Some(Node::Folder(old)), Some(Node::Folder(new))) if Arc::ptr_eq(old, new) => {}
                _ => changes.push((Arc::clone(&it.name), node)),
            }
        }
        changes.extend(known.map(|(gone, _)| (Arc::clone(gone), None)));
        git.rules.return_to(mark);
        // Last of all, so that the stamp shows whatever happened to the folder while it was read.
        let folder = stamp::inspect(position.folder, Links::Kept);
        let (stamp, inode) =
            folder.map_or_else(|_| (self.unsure(), 0), |it| (it.stamp(), it.inode));
        let state = FolderState {
            stamp,
            inode,
            conversions,
            is_cache: position.is_cache,
        };
        if let Some(last) = last.filter(|last| changes.is_empty() && last.state == state) {
            return Ok(Arc::clone(last));
        }
        let is_manifest = |(name, _): &(Name, _)| **name == *PackageScripts::FILE.as_bytes();
        let has_new_scripts = !position.is_cache && changes.iter().any(is_manifest);
        let mut folder = base.updated(changes, state);
        if has_new_scripts {
            let manifest = position.folder.join(PackageScripts::FILE);
            let bytes = disk::read_small(&manifest, PackageScripts::MAX_BYTES).ok();
            folder.scripts = bytes.map(|bytes| Arc::new(PackageScripts::parse(&bytes)));
        }
        self.new_entries += folder.copied();
        Ok(Arc::new(folder))
    }

    fn subfolder(
        &mut self,
        listed: &Listed,
        above: Position<'_>,
        git: &mut Git<'_>,
        path: &mut TreePath,
        old: Option<&Node>,
    ) -> Result<Option<Node>, Error> {
        let own = &path[git.offset..];
        let submodule = (git.index.find(above.tracked, own)).filter(|it| it.mode.is_submodule());
        let tracked = git.index.below(above.tracked, own);
        let is_ignored = above.is_ignored
            || PathKind::of(&listed.name).is_staging_folder()
            || git.rules.is_ignored(own, true);
        if is_ignored && tracked.is_empty() && submodule.is_none() || self.left_out == Some(path) {
            return Ok(None);
        }
        let folder = listed.path_in(above.folder);
        let position = Position {
            folder: &folder,
            tracked,
            is_ignored,
            is_cache: above.is_cache || PathKind::of(&listed.name).is_cache(),
            depth: above.depth + 1,
            ..above
        };
        let last = match old {
            Some(Node::Folder(last)) => Some(last),
            _ => None,
        };
        let listed = match self.listings.get(&folder, path, self.began) {
            Err(error) if is_out_of_reach(&error) => return Ok(None),
            listed => listed.during("list", &folder)?,
        };
        let has_git = tracked.is_empty() && listed.iter().any(|it| *it.name == *b".git");
        if has_git && place::is_root(&folder) {
            match Repository::open(&folder) {
                Ok(inner) if inner.is_linked() && submodule.is_none() => return Ok(None),
                Ok(inner) => {
                    let files = self.repository(&inner, &listed, position, path, last)?;
                    return Ok(Some(Node::Folder(files)));
                }
                Err(error) if submodule.is_some() => return Err(error),
                // To git too it is then a plain folder.
                Err(_) => {}
            }
        }
        Ok(Some(match submodule {
            Some(entry) => Node::File(File {
                kind: kind_of_submodule(position.is_cache),
                ..File::committed(Mode::Commit, entry.id)
            }),
            None => Node::Folder(self.folder(&listed, position, git, path, last)?),
        }))
    }

    fn file(
        &mut self,
        listed: &Listed,
        position: Position<'_>,
        git: &mut Git<'_>,
        path: &[u8],
        old: Option<&Node>,
        find_kind: impl FnOnce() -> FileKind,
    ) -> Result<Option<Node>, Error> {
        let old = match old {
            Some(Node::File(old)) if old.mode != Mode::Commit => Some(old),
            _ => None,
        };
        let own = &path[git.offset..];
        let tracked = git.index.find(position.tracked, own);
        // The project file counts even where git ignores it, since it says what the other files prove.
        if tracked.is_none()
            && path != project_file::NAME.as_bytes()
            && (position.is_ignored || git.rules.is_ignored(own, false))
        {
            return Ok(None);
        }
        position.folder.clone_into(&mut self.file);
        self.file.push(listed.name.to_path_lossy());
        let file = &self.file;
        let inspected = match stamp::inspect(file, Links::Kept) {
            Err(error) if is_out_of_reach(&error) => return Ok(None),
            inspected => inspected.during("inspect", file)?,
        };
        let metadata = &inspected.metadata;
        let found = Found {
            file,
            metadata,
            path: own,
            tracked,
        };
        let Some(mode) = git.storing.mode(&found) else {
            return Ok(None);
        };
        let mut stamp = inspected.stamp();
        let unchanged =
            old.filter(|old| old.stamp == stamp && !old.is_recent && position.has_same_rules);
        let known = tracked.and_then(|entry| git.index.id_of_unchanged(entry, &inspected));
        let mut id = known.or(unchanged.map(|old| old.id));
        if id.is_none() && !found.is_too_large() {
            self.bytes = self.bytes.saturating_add(metadata.len());
            if self.bytes > self.limits.bytes {
                return Err(Error::TooManyBytes(self.limits.bytes));
            } else if self.bytes <= self.allowance {
                id = git.storing.read(&found, &git.rules).ok();
                let after = stamp::inspect(file, Links::Kept);
                stamp = after.map_or_else(|_| self.unsure(), |it| it.stamp());
            }
        }
        let id = id.map_or_else(|| git.storing.id_of_unread(stamp), Ok);
        Ok(Some(Node::File(File {
            mode,
            id: id.during("read", file)?,
            stamp,
            is_tracked: tracked.is_some(),
            kind: old.map_or_else(find_kind, |old| old.kind),
            is_recent: stamp::is_recent(stamp, self.began),
        })))
    }

    /// The stamp of something that went while it was read.
    fn unsure(&self) -> Stamp {
        let mut stamp = Stamp::default();
        (stamp.changed.from, stamp.changed.to) = (self.began, now_ms());
        stamp
    }
}

/// It has just gone, or belongs to another user. Git passes over these too.
fn is_out_of_reach(error: &io::Error) -> bool {
    use ErrorKind::*;
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied)
}
