//! The commits that a revision names, and their files.

use std::collections::HashMap;
use std::mem;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::tree::EntryKind;
use gix::objs::{CommitRefIter, TreeRef};
use gix::revision::plumbing::Spec;
use sha2::{Digest as _, Sha256};

use super::objects::Objects;
use super::repository::Repository;
use super::{Error, Limits, kind_of_submodule, place};
use crate::disk;
use crate::path_kind::{FolderKind, PathKind};
use crate::project_file::{self, ProjectFile};
use crate::tree::{File, Folder, FolderState, Mode, Name, Node, TreePath, below};

const MAX_RANGE: usize = 10_000;
/// An entry counts against the limit of files once more for each this many bytes of its path, since
/// git stores a name of any length, and each path of a folder is kept.
const PATH_BYTES_PER_FILE: usize = 256;

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub subject: String,
    /// Of what `git cat-file commit` prints.
    pub sha256: [u8; 32],
}

type Known = HashMap<(ObjectId, TreePath), Arc<Folder>>;

pub struct Commits<'a> {
    repository: gix::Repository,
    files: CommitFiles<'a>,
}

/// Where a repository's objects come from.
enum Store {
    /// The git library, which maps packs into memory. It never runs in the host.
    Mapped(Box<gix::Repository>),
    Read(Objects),
}

pub(super) struct CommitFiles<'a> {
    root: &'a Path,
    store: Rc<Store>,
    /// The path of DSH's home, if it lies in the work tree.
    left_out: Option<TreePath>,
    limits: Limits,
    /// The folders of earlier commits, most of which the next will have too.
    known: Known,
    /// Both are of the commit that is being read.
    project: Arc<ProjectFile>,
    size: usize,
}

impl<'a> Commits<'a> {
    pub fn open(root: &'a Path, dsh_home: &Path) -> Result<Self, Error> {
        let repository = open(root)?;
        let files = CommitFiles::new(root, dsh_home, Store::Mapped(repository.clone().into()))?;
        Ok(Self { repository, files })
    }

    /// One commit, or those of `A..B` with `B` first. `B` is there even if the range is empty.
    pub fn named(&self, revision: &str) -> Result<Vec<Commit>, Error> {
        let commit = |id: ObjectId| {
            let object = self.repository.find_object(id).map_err(Error::git)?;
            let commit = object.peel_to_commit().map_err(Error::git)?;
            Ok::<_, Error>(Commit {
                id: commit.id,
                tree: commit.tree_id().map_err(Error::git)?.detach(),
                sha256: Sha256::digest(&commit.data).into(),
                subject: commit.message().map_err(Error::git)?.summary().to_string(),
            })
        };
        let storage = self
            .repository
            .config_snapshot()
            .string("extensions.refStorage");
        let parsed = self
            .repository
            .rev_parse(revision)
            .map_err(|error| match storage {
                Some(storage) if storage == "reftable" => Error::Reftable,
                _ => Error::git(error),
            });
        let (from, to) = match parsed?.detach() {
            Spec::Include(id) => return Ok(vec![commit(id)?]),
            Spec::Range { from, to } => (commit(from)?, commit(to)?),
            _ => return Err(Error::Git("expected a commit, or a range A..B".into())),
        };
        let walk = self.repository.rev_walk([to.id]).with_hidden([from.id]);
        let mut commits = vec![to];
        for info in walk.all().map_err(Error::git)? {
            let id = info.map_err(Error::git)?.id;
            if commits.len() == MAX_RANGE {
                return Err(Error::Git(format!("it has more than {MAX_RANGE} commits")));
            } else if id != commits[0].id {
                commits.push(commit(id)?);
            }
        }
        Ok(commits)
    }

    /// The commit that `revision` names, which must be no range.
    pub fn single(&self, revision: &str) -> Result<Commit, Error> {
        match revision.contains("..") {
            true => Err(Error::Git(
                "expected one commit; `tested --run` takes a range".into(),
            )),
            false => Ok(self.named(revision)?.remove(0)),
        }
    }

    /// The commit and its first parent, that one's, and so on.
    pub fn line_of(&self, commit: ObjectId, limit: usize) -> Vec<ObjectId> {
        let parent = |id: &ObjectId| {
            let commit = self.repository.find_commit(*id).ok()?;
            commit.parent_ids().next().map(gix::Id::detach)
        };
        std::iter::successors(Some(commit), parent)
            .take(limit)
            .collect()
    }

    pub fn code_and_project(
        &mut self,
        commit: ObjectId,
    ) -> Result<(Arc<Folder>, Arc<ProjectFile>), Error> {
        self.files.code_and_project(commit)
    }

    pub fn code(&mut self, commit: ObjectId) -> Result<Arc<Folder>, Error> {
        Ok(self.code_and_project(commit)?.0)
    }
}

impl Store {
    fn unmapped(root: &Path) -> Result<Self, Error> {
        Objects::open(&Repository::open(root)?).map(Self::Read)
    }

    /// The same kind of store, for the submodule at `root`.
    fn of_submodule(&self, root: &Path) -> Result<Self, Error> {
        match self {
            Self::Mapped(_) => Ok(Self::Mapped(open(root)?.into())),
            Self::Read(_) => Self::unmapped(root),
        }
    }

    fn tree_of(&self, commit: ObjectId) -> Result<ObjectId, Error> {
        (CommitRefIter::from_bytes(&self.read(commit)?, commit.kind()).tree_id())
            .map_err(Error::git)
    }

    fn read(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        match self {
            Self::Mapped(library) => Ok(library.find_object(id).map_err(Error::git)?.detach().data),
            Self::Read(objects) => objects.read(id),
        }
    }
}

impl<'a> CommitFiles<'a> {
    /// Maps no file into memory.
    pub fn in_host(root: &'a Path, dsh_home: &Path) -> Result<Self, Error> {
        Self::new(root, dsh_home, Store::unmapped(root)?)
    }

    fn new(root: &'a Path, dsh_home: &Path, store: Store) -> Result<Self, Error> {
        Ok(Self {
            root,
            store: store.into(),
            left_out: place::dsh_home_in(root, dsh_home)?,
            limits: Limits::default(),
            known: Known::new(),
            project: Arc::default(),
            size: 0,
        })
    }

    /// The files of a commit, without those that its project file ignores, and that project file.
    pub fn code_and_project(
        &mut self,
        commit: ObjectId,
    ) -> Result<(Arc<Folder>, Arc<ProjectFile>), Error> {
        let project = self.project_file(commit)?;
        let has_other_rules = project.digest != self.project.digest;
        if mem::take(&mut self.size) + self.known.len() > self.limits.files || has_other_rules {
            self.known.clear();
            self.project = Arc::new(project);
        }
        let code = self.commit(&Rc::clone(&self.store), commit, &mut Vec::new(), 0)?;
        Ok((code, Arc::clone(&self.project)))
    }

    fn project_file(&self, commit: ObjectId) -> Result<ProjectFile, Error> {
        let tree = self.store.read(self.store.tree_of(commit)?)?;
        let entries = TreeRef::from_bytes(&tree, commit.kind())
            .map_err(Error::git)?
            .entries;
        Ok(
            match entries.iter().find(|it| it.filename == project_file::NAME) {
                None => ProjectFile::default(),
                Some(entry) if entry.mode.is_blob() => {
                    ProjectFile::parse(&self.store.read(entry.oid.to_owned())?)
                }
                Some(_) => ProjectFile::unreadable(project_file::NOT_REGULAR),
            },
        )
    }

    fn commit(
        &mut self,
        store: &Store,
        id: ObjectId,
        path: &mut TreePath,
        depth: usize,
    ) -> Result<Arc<Folder>, Error> {
        self.folder(store, store.tree_of(id)?, path, depth)
    }

    fn folder(
        &mut self,
        store: &Store,
        id: ObjectId,
        path: &mut TreePath,
        depth: usize,
    ) -> Result<Arc<Folder>, Error> {
        if let Some(known) = self.known.get(&(id, path.clone())) {
            return Ok(Arc::clone(known));
        } else if depth > self.limits.depth {
            return Err(Error::TooDeep(self.limits.depth));
        }
        let (tree, mut entries) = (store.read(id)?, Vec::new());
        let kind = FolderKind::of(path);
        let state = FolderState {
            is_cache: kind.is_cache,
            ..FolderState::default()
        };
        let listed = TreeRef::from_bytes(&tree, id.kind()).map_err(Error::git)?;
        // All are counted first, since they stay in memory while the folders among them are read.
        for entry in &listed.entries {
            self.size += 1 + (path.len() + entry.filename.len()) / PATH_BYTES_PER_FILE;
            if self.size > self.limits.files {
                return Err(Error::TooManyFiles(self.limits.files));
            }
        }
        for entry in listed.entries {
            let (name, id) = (entry.filename.as_bytes(), entry.oid.to_owned());
            let node = below(path, name, |path| {
                let file = |mode, kind| {
                    Node::File(File {
                        kind,
                        ..File::committed(mode, id)
                    })
                };
                Ok::<_, Error>(Some(match entry.mode.kind() {
                    _ if self.left_out.as_ref() == Some(path) => return Ok(None),
                    kind if (self.project).ignores_entry(
                        path,
                        matches!(kind, EntryKind::Tree | EntryKind::Commit),
                    ) =>
                    {
                        return Ok(None);
                    }
                    EntryKind::Tree => Node::Folder(self.folder(store, id, path, depth + 1)?),
                    EntryKind::Commit => match self.root.join(path.to_path_lossy()) {
                        root if place::is_root(&root) => Node::Folder(self.commit(
                            &store.of_submodule(&root)?,
                            id,
                            path,
                            depth + 1,
                        )?),
                        _ => file(
                            Mode::Commit,
                            kind_of_submodule(PathKind::of(path).lies_in_cache()),
                        ),
                    },
                    EntryKind::Blob => file(Mode::Plain, kind.kind_of(name)),
                    EntryKind::BlobExecutable => file(Mode::Executable, kind.kind_of(name)),
                    EntryKind::Link => file(Mode::Symlink, kind.kind_of(name)),
                }))
            })?;
            entries.push((Name::from(name), node));
        }
        entries.sort_by(|one, other| one.0.cmp(&other.0));
        let folder = Arc::new(Folder::default().updated(entries, state));
        self.known.insert((id, path.clone()), Arc::clone(&folder));
        Ok(folder)
    }
}

/// The repository whose `.git` is in `root`, with its refs and objects. The library maps those into
/// memory, so this is for the CLI, and never runs in the host.
fn open(root: &Path) -> Result<gix::Repository, Error> {
    // This refuses a config that is a FIFO, which the library would wait for.
    let git_dir = Repository::open(root)?.git_dir;
    disk::open(&git_dir.join("HEAD"))?;
    let mut options = gix::open::Options::default();
    // Otherwise the library asks `git` where its own config is.
    options.permissions.config.git_binary = false;
    options.permissions.attributes.git_binary = false;
    // On Windows it would also look for the system's by running programs.
    options.permissions.config.system = !cfg!(windows);
    let opened = gix::open_opts(root.join(".git"), options.open_path_as_is(true));
    let mut repository = opened.map_err(Error::git)?;
    // After `git replace` an id would stand for other code here than wherever it is pushed.
    repository.objects.ignore_replacements = true;
    Ok(repository)
}
