//! Reads one work tree again and again, and keeps what makes the next reading quick.

use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::index::Index;
use super::listing::Listings;
use super::repository::Repository;
use super::walk::Walk;
use super::{Error, place};
use crate::clock::now_ms;
use crate::disk::{self, During};
use crate::project_file::{self, ProjectFile};
use crate::tree::{Folder, Sample};

/// A sample that has more than this to read first counts it all, so that a tree past the limit is
/// refused quickly.
const READ_AT_ONCE_BYTES: u64 = 64 << 20;

/// The most that one work tree may hold, without what git ignores.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub files: usize,
    /// Of the files that one sample has to read.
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

/// Each index that was read, by the root of its work tree.
pub(super) type Indices = HashMap<PathBuf, Arc<Index>>;

pub struct Reader {
    root: PathBuf,
    dsh_home: PathBuf,
    limits: Limits,
    indices: Indices,
    listings: Listings,
    last: Option<Arc<Folder>>,
    project: Arc<ProjectFile>,
    /// The git folder that linked work trees have in common.
    pub repository: PathBuf,
    /// How much it has read of the work tree's files, in all samples.
    pub bytes_read: u64,
}

impl Reader {
    pub fn new(root: &Path, dsh_home: &Path, limits: Limits) -> Self {
        Self {
            root: root.to_owned(),
            dsh_home: dsh_home.to_owned(),
            limits,
            indices: Indices::new(),
            listings: Listings::default(),
            last: None,
            project: Arc::default(),
            repository: PathBuf::new(),
            bytes_read: 0,
        }
    }

    pub fn sample(&mut self) -> Result<Sample, Error> {
        let left_out = place::dsh_home_in(&self.root, &self.dsh_home)?;
        let mut allowance = READ_AT_ONCE_BYTES;
        loop {
            let began = now_ms();
            let repository = Repository::open(&self.root)?;
            let common = &repository.common_dir;
            self.repository = dunce::canonicalize(common).during("inspect", common)?;
            self.project = project_file_in(&self.root, Some(&self.project));
            let mut walk = Walk {
                project: &self.project,
                limits: self.limits,
                left_out: left_out.as_deref(),
                known: mem::take(&mut self.indices),
                indices: &mut self.indices,
                listings: &mut self.listings,
                file: PathBuf::new(),
                began,
                allowance,
                bytes: 0,
                files: 0,
                new_entries: 0,
            };
            let code = walk.whole(&repository, self.last.as_ref())?;
            let (bytes, new_entries) = (walk.bytes, walk.new_entries);
            self.bytes_read += bytes.min(allowance);
            if bytes <= allowance {
                self.listings.keep_since(began);
                self.last = Some(Arc::clone(&code));
                return Ok(Sample {
                    began,
                    ended: now_ms(),
                    code,
                    project: Arc::clone(&self.project),
                    new_entries,
                    checked_out_at: repository.checked_out_at(),
                });
            }
            allowance = u64::MAX;
        }
    }
}

/// The project file of the work tree at `root`. That is `last` again if its text is the same.
pub fn project_file_in(root: &Path, last: Option<&Arc<ProjectFile>>) -> Arc<ProjectFile> {
    let path = root.join(project_file::NAME);
    let project = match disk::optional(disk::read_small(&path, project_file::MAX_BYTES)) {
        _ if path.is_symlink() => ProjectFile::unreadable(project_file::NOT_REGULAR),
        Ok(Some(bytes)) => ProjectFile::parse(&bytes),
        Ok(None) => ProjectFile::default(),
        Err(error) => ProjectFile::unreadable(error),
    };
    last.filter(|last| last.digest == project.digest)
        .map_or_else(|| Arc::new(project), Arc::clone)
}
