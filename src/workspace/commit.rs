//! The commits that a revision names, and their code.

use std::collections::HashMap;
use std::mem;
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::tree::EntryKind;
use gix::revision::plumbing::Spec;
use sha2::{Digest as _, Sha256};

use super::{Error, Limits, place, repository};
use crate::fold::{is_cache, is_code};
use crate::tree::{Entry, File, Folder, Mode, Node, Stamp, TreePath, below};

const MAX_RANGE: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: ObjectId,
    pub subject: String,
    /// Of what `git cat-file commit` prints.
    pub sha256: [u8; 32],
}

type Known = HashMap<(ObjectId, TreePath), Arc<Folder>>;

pub struct Commits<'a> {
    root: &'a Path,
    repository: gix::Repository,
    limits: Limits,
    /// The folders of earlier commits, most of which the next will have too.
    known: Known,
    /// Of the commit that is being read.
    size: usize,
}

impl<'a> Commits<'a> {
    pub fn open(root: &'a Path) -> Result<Self, Error> {
        Ok(Self {
            root,
            repository: repository::open(root)?,
            limits: Limits::default(),
            known: Known::new(),
            size: 0,
        })
    }

    /// One commit, or those of `A..B` with `B` first. `B` is there even if the range is empty.
    pub fn named(&self, revision: &str) -> Result<Vec<Commit>, Error> {
        let commit = |id: ObjectId| {
            let object = self.repository.find_object(id).map_err(Error::git)?;
            let commit = object.peel_to_commit().map_err(Error::git)?;
            Ok::<_, Error>(Commit {
                id: commit.id,
                sha256: Sha256::digest(&commit.data).into(),
                subject: commit.message().map_err(Error::git)?.summary().to_string(),
            })
        };
        let (from, to) = match self
            .repository
            .rev_parse(revision)
            .map_err(Error::git)?
            .detach()
        {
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

    pub fn code(&mut self, commit: ObjectId) -> Result<Arc<Folder>, Error> {
        if mem::take(&mut self.size) + self.known.len() > self.limits.files {
            self.known.clear();
        }
        self.commit(&self.repository.clone(), commit, &mut Vec::new(), 0)
    }

    fn commit(
        &mut self,
        repository: &gix::Repository,
        id: ObjectId,
        path: &mut TreePath,
        depth: usize,
    ) -> Result<Arc<Folder>, Error> {
        let tree = repository.find_commit(id).map_err(Error::git)?.tree_id();
        self.folder(repository, tree.map_err(Error::git)?.detach(), path, depth)
    }

    fn folder(
        &mut self,
        repository: &gix::Repository,
        id: ObjectId,
        path: &mut TreePath,
        depth: usize,
    ) -> Result<Arc<Folder>, Error> {
        if let Some(known) = self.known.get(&(id, path.clone())) {
            return Ok(Arc::clone(known));
        } else if depth > self.limits.depth {
            return Err(Error::TooDeep(self.limits.depth));
        }
        let (tree, mut entries) = (repository.find_tree(id).map_err(Error::git)?, Vec::new());
        for entry in tree.decode().map_err(Error::git)?.entries {
            self.size += 1;
            if self.size > self.limits.files {
                return Err(Error::TooManyFiles(self.limits.files));
            }
            let (name, id) = (entry.filename.as_bytes(), entry.oid.to_owned());
            let node = below(path, name, |path| {
                let file = |mode| Node::File(File::committed(mode, id));
                Ok::<_, Error>(match entry.mode.kind() {
                    EntryKind::Tree | EntryKind::Commit if is_cache(name) => None,
                    EntryKind::Tree => Some(Node::Folder(self.folder(
                        repository,
                        id,
                        path,
                        depth + 1,
                    )?)),
                    EntryKind::Commit => Some(match self.root.join(path.to_path_lossy()) {
                        root if place::is_root(&root) => {
                            let inner = repository::open(&root)?;
                            Node::Folder(self.commit(&inner, id, path, depth + 1)?)
                        }
                        _ => file(Mode::Commit),
                    }),
                    _ if !is_code(path) => None,
                    EntryKind::Blob => Some(file(Mode::Plain)),
                    EntryKind::BlobExecutable => Some(file(Mode::Executable)),
                    EntryKind::Link => Some(file(Mode::Symlink)),
                })
            })?;
            entries.extend(node.map(|node| Entry {
                name: name.into(),
                node,
            }));
        }
        let folder = Arc::new(Folder::new(entries, Stamp::default(), 0));
        self.known.insert((id, path.clone()), Arc::clone(&folder));
        Ok(folder)
    }
}
