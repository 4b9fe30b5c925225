//! Takes one sample of a work tree. It reads only the files whose stamp has changed since the last.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Read};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gix::bstr::ByteSlice;
use gix::index::{self, entry::Mode as IndexMode};

use super::listing::{Listed, Listings};
use super::repository::{self, Indices};
use super::rules::Rules;
use super::{Error, place, stamp};
use crate::disk::During;
use crate::fold::{is_cache, is_code};
use crate::ledger::record::now_ms;
use crate::tree::{Entry, File, Folder, Mode, Node, Sample, Stamp, TreePath, below};

/// The most that one work tree may hold, without what git ignores.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub files: usize,
    pub bytes: u64,
    pub depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            files: 1_000_000,
            bytes: 32 << 30,
            depth: 256,
        }
    }
}

/// Reads one work tree again and again.
pub struct Reader {
    root: PathBuf,
    limits: Limits,
    indices: Indices,
    listings: Listings,
    last: Option<Arc<Folder>>,
    /// The git folder that linked work trees have in common.
    pub repository: PathBuf,
}

impl Reader {
    pub fn new(root: PathBuf, limits: Limits) -> Self {
        Self {
            root,
            limits,
            indices: Indices::new(),
            listings: Listings::default(),
            last: None,
            repository: PathBuf::new(),
        }
    }

    /// `progress` grows for as long as the file system answers.
    pub fn sample(&mut self, progress: &AtomicU64) -> Result<Sample, Error> {
        let (root, last) = (self.root.clone(), self.last.clone());
        let repository = repository::open(&root)?;
        let common = repository.common_dir();
        self.repository = common.canonicalize().during("inspect", common)?;
        let mut take = |reads_files| {
            let mut walk = Walk {
                limits: self.limits,
                known: mem::take(&mut self.indices),
                indices: &mut self.indices,
                listings: &mut self.listings,
                file: PathBuf::new(),
                progress,
                reads_files,
                began: now_ms(),
                files: 0,
                bytes: 0,
                new_entries: 0,
            };
            let (path, last) = (&mut Vec::new(), last.as_ref());
            let code = walk.repository(repository.clone(), &root, path, last, 0)?;
            Ok::<_, Error>(Sample {
                began: walk.began,
                ended: now_ms(),
                code,
                new_entries: walk.new_entries,
            })
        };
        // A tree past the limits is refused before any of it is read.
        if last.is_none() {
            take(false)?;
        }
        let sample = take(true)?;
        self.listings.keep_since(sample.began);
        self.last = Some(Arc::clone(&sample.code));
        Ok(sample)
    }
}

struct Walk<'a> {
    limits: Limits,
    /// Those of the last walk, and of this one.
    known: Indices,
    indices: &'a mut Indices,
    listings: &'a mut Listings,
    /// The path of the file in hand. It is kept for its room.
    file: PathBuf,
    progress: &'a AtomicU64,
    reads_files: bool,
    began: i64,
    files: usize,
    bytes: u64,
    new_entries: usize,
}

/// A folder in its repository.
#[derive(Clone, Copy)]
struct Position<'a> {
    folder: &'a Path,
    root: &'a Path,
    /// Where a path in that repository begins within a path of the whole tree.
    offset: usize,
    /// What the index has below the folder.
    tracked: &'a [index::Entry],
    is_ignored: bool,
    depth: usize,
}

impl Walk<'_> {
    fn repository(
        &mut self,
        repository: gix::Repository,
        root: &Path,
        path: &mut TreePath,
        last: Option<&Arc<Folder>>,
        depth: usize,
    ) -> Result<Arc<Folder>, Error> {
        let (stamp, index) = repository::index(&repository, self.known.remove(root))?;
        (self.indices).insert(root.to_owned(), (stamp, Arc::clone(&index)));
        let position = Position {
            folder: root,
            root,
            offset: path.len() + usize::from(!path.is_empty()),
            tracked: index.entries(),
            is_ignored: false,
            depth,
        };
        let mut rules = Rules::new(repository, Arc::clone(&index))?;
        let listed = self
            .listings
            .get(root, path, self.began)
            .during("list", root)?;
        self.folder(&listed, position, &mut rules, path, last)
    }

    fn folder(
        &mut self,
        listed: &[Listed],
        position: Position<'_>,
        rules: &mut Rules,
        path: &mut TreePath,
        last: Option<&Arc<Folder>>,
    ) -> Result<Arc<Folder>, Error> {
        if position.depth > self.limits.depth {
            return Err(Error::TooDeep(self.limits.depth));
        }
        let depth = rules.depth();
        for it in listed.iter().filter(|it| it.kind.is_file()) {
            match &*it.name {
                b".gitignore" => {
                    rules.add_ignored(&it.path_in(position.folder), Some(position.root))
                }
                b".gitattributes" => {
                    rules.add_attributes(&it.path_in(position.folder), Some(position.root))
                }
                _ => {}
            }
        }
        let known = last.map_or(&[][..], |last| last.entries());
        let mut known_entries = known.iter().peekable();
        let (mut entries, mut is_same) = (Vec::with_capacity(listed.len()), true);
        for it in listed {
            self.progress.fetch_add(1, Ordering::Relaxed);
            while known_entries
                .next_if(|known| known.name < it.name)
                .is_some()
            {}
            let old = known_entries.next_if(|known| known.name == it.name);
            let old = old.map(|entry| &entry.node);
            let node = below(path, &it.name, |path| match it.kind.is_dir() {
                true => self.subfolder(it, position, rules, path, old),
                false => self.file(it, position, rules, path, old),
            })?;
            let Some(node) = node else { continue };
            is_same &= match (old, &node) {
                (Some(Node::File(old)), Node::File(new)) => old == new,
                (Some(Node::Folder(old)), Node::Folder(new)) => Arc::ptr_eq(old, new),
                _ => false,
            };
            self.files += 1;
            if self.files > self.limits.files {
                return Err(Error::TooManyFiles(self.limits.files));
            }
            let name = Arc::clone(&it.name);
            entries.push(Entry { name, node });
        }
        rules.return_to(depth);
        // Last of all, so that the stamp shows whatever happened to the folder while it was read.
        let metadata = position.folder.symlink_metadata();
        let (stamp, inode) = metadata.map_or((self.unsure(), 0), |it| stamp::of(&it));
        match last {
            Some(last) if is_same && known.len() == entries.len() && last.stamp == stamp => {
                Ok(Arc::clone(last))
            }
            _ => {
                self.new_entries += entries.len() + 1;
                Ok(Arc::new(Folder::new(entries, stamp, inode)))
            }
        }
    }

    fn subfolder(
        &mut self,
        listed: &Listed,
        above: Position<'_>,
        rules: &mut Rules,
        path: &mut TreePath,
        old: Option<&Node>,
    ) -> Result<Option<Node>, Error> {
        let (index, own) = (Arc::clone(&rules.index), &path[above.offset..]);
        let submodule = find(&index, above.tracked, own).filter(|it| it.mode.is_submodule());
        let tracked = Some(within(&index, above.tracked, own)).filter(|it| !it.is_empty());
        let is_ignored = above.is_ignored || rules.is_ignored(own, true);
        if is_cache(&listed.name) || is_ignored && tracked.is_none() && submodule.is_none() {
            return Ok(None);
        }
        let (folder, depth) = (listed.path_in(above.folder), above.depth + 1);
        let last = match old {
            Some(Node::Folder(last)) => Some(last),
            _ => None,
        };
        let listed = match self.listings.get(&folder, path, self.began) {
            Err(error) if is_out_of_reach(&error) => return Ok(None),
            listed => listed.during("list", &folder)?,
        };
        let has_git = tracked.is_none() && listed.iter().any(|it| *it.name == *b".git");
        if has_git && place::is_root(&folder) {
            match repository::open(&folder) {
                Ok(inner) if repository::is_linked(&inner) && submodule.is_none() => {
                    return Ok(None);
                }
                Ok(inner) => {
                    let code = self.repository(inner, &folder, path, last, depth)?;
                    return Ok(Some(Node::Folder(code)));
                }
                Err(error) if submodule.is_some() => return Err(error),
                // To git too it is then a plain folder.
                Err(_) => {}
            }
        }
        if let Some(entry) = submodule {
            return Ok(Some(Node::File(File::committed(Mode::Commit, entry.id))));
        }
        let position = Position {
            folder: &folder,
            tracked: tracked.unwrap_or_default(),
            is_ignored,
            depth,
            ..above
        };
        let code = self.folder(&listed, position, rules, path, last)?;
        Ok(Some(Node::Folder(code)))
    }

    fn file(
        &mut self,
        listed: &Listed,
        position: Position<'_>,
        rules: &mut Rules,
        path: &[u8],
        old: Option<&Node>,
    ) -> Result<Option<Node>, Error> {
        let old = match old {
            Some(Node::File(old)) => Some(old),
            _ => None,
        };
        let own = &path[position.offset..];
        let tracked = find(&rules.index, position.tracked, own).cloned();
        if tracked.is_none() && (position.is_ignored || rules.is_ignored(own, false))
            || old.is_none() && !is_code(path)
        {
            return Ok(None);
        }
        position.folder.clone_into(&mut self.file);
        self.file.push(listed.name.to_path_lossy());
        let metadata = match self.file.symlink_metadata() {
            Err(error) if is_out_of_reach(&error) => return Ok(None),
            metadata => metadata.during("inspect", &self.file)?,
        };
        let Some(mode) = mode(&metadata, tracked.as_ref(), rules) else {
            return Ok(None);
        };
        self.bytes = self.bytes.saturating_add(metadata.len());
        if self.bytes > self.limits.bytes {
            return Err(Error::TooManyBytes(self.limits.bytes));
        }
        let (mut stamp, _) = stamp::of(&metadata);
        let id = match old {
            Some(old) if old.stamp == stamp && !old.is_recent => old.id,
            _ if !self.reads_files => File::unknown().id,
            _ => {
                let (file, tracked) = (&self.file, tracked.as_ref());
                let id = read(file, &metadata, own, tracked, rules, self.progress);
                stamp = (file.symlink_metadata()).map_or(self.unsure(), |it| stamp::of(&it).0);
                // What cannot be read is known by its stamp alone, and so matches no commit.
                let unread = || rules.id_of(format!("unread {}", stamp.fingerprint).as_bytes());
                id.or_else(|_| unread()).during("read", file)?
            }
        };
        Ok(Some(Node::File(File {
            mode,
            id,
            stamp,
            is_tracked: tracked.is_some(),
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

fn find<'a>(
    index: &index::State,
    among: &'a [index::Entry],
    path: &[u8],
) -> Option<&'a index::Entry> {
    let found = among.binary_search_by(|entry| entry.path(index).cmp(path.into()));
    Some(&among[found.ok()?])
}

fn within<'a>(
    index: &index::State,
    among: &'a [index::Entry],
    folder: &[u8],
) -> &'a [index::Entry] {
    let prefix = [folder, b"/"].concat();
    let from = &among[among.partition_point(|entry| entry.path(index)[..] < *prefix)..];
    &from[..from.partition_point(|entry| entry.path(index).starts_with(&prefix))]
}

/// Counts each read as progress, since one file can take long.
struct Watched<'a>(&'a fs::File, &'a AtomicU64);

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.read(buffer)
    }
}

/// `None` for a FIFO, a socket or a device.
fn mode(metadata: &Metadata, tracked: Option<&index::Entry>, rules: &Rules) -> Option<Mode> {
    let is_tracked_as = |mode| tracked.is_some_and(|entry| entry.mode == mode);
    let is_executable = match rules.trusts_executable_bit {
        true => gix::fs::is_executable(metadata),
        false => is_tracked_as(IndexMode::FILE_EXECUTABLE),
    };
    Some(match () {
        _ if metadata.is_symlink() => Mode::Symlink,
        _ if !metadata.is_file() => return None,
        _ if !rules.has_symlinks && is_tracked_as(IndexMode::SYMLINK) => Mode::Symlink,
        _ if is_executable => Mode::Executable,
        _ => Mode::Plain,
    })
}

fn read(
    file: &Path,
    metadata: &Metadata,
    own: &[u8],
    tracked: Option<&index::Entry>,
    rules: &mut Rules,
    progress: &AtomicU64,
) -> io::Result<gix::ObjectId> {
    if metadata.is_symlink() {
        return rules.id_of(fs::read_link(file)?.as_os_str().as_encoded_bytes());
    }
    let mut options = fs::File::options();
    // Something else may have taken the file's place since it was inspected.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK,
    );
    let opened = options.read(true).open(file)?;
    let id = rules.id_of_file(Watched(&opened, progress), metadata.len(), own, tracked);
    // ext4 empties a file before it sets its ctime. This waits for the lock that is held meanwhile.
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::seek(&opened, rustix::fs::SeekFrom::Data(0));
    id
}
