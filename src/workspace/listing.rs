//! The names in a folder, which are read again only when its stamp has changed.

use std::collections::HashMap;
use std::fs::{self, FileType};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::ByteSlice;

use super::stamp::{self, Links};
use crate::tree::{Stamp, TreePath};

/// The most names that are kept of one work tree. The folders past that are read each time.
const MAX_NAMES: usize = 1_500_000;

pub struct Listed {
    pub name: Arc<[u8]>,
    pub kind: FileType,
}

impl Listed {
    pub fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.name.to_path_lossy())
    }
}

/// By name.
pub type Listing = Arc<[Listed]>;

#[derive(Default)]
pub struct Listings {
    /// Each with the time of the last sample that used it.
    known: HashMap<TreePath, (Stamp, Listing, i64)>,
    names: usize,
}

impl Listings {
    /// `path` is that of `folder` in its tree, and `began` the time of the sample.
    pub fn get(&mut self, folder: &Path, path: &[u8], began: i64) -> io::Result<Listing> {
        let inspected = stamp::inspect(folder, Links::Kept)?;
        if !inspected.metadata.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        let stamp = inspected.stamp();
        if let Some((known, listing, used)) = self.known.get_mut(path)
            && *known == stamp
        {
            *used = began;
            return Ok(Arc::clone(listing));
        }
        let mut listed = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().as_encoded_bytes().into();
            listed.extend(entry.file_type().map(|kind| Listed { name, kind }));
        }
        listed.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        let listing = Listing::from(listed);
        // Only ctime shows every change of a folder.
        if cfg!(unix) && !stamp::is_recent(stamp, began) && self.names + listing.len() <= MAX_NAMES
        {
            self.names += listing.len();
            (self.known).insert(path.to_vec(), (stamp, Arc::clone(&listing), began));
        }
        Ok(listing)
    }

    /// Forgets those that no sample has used since `began`.
    pub fn keep_since(&mut self, began: i64) {
        self.known.retain(|_, (_, _, used)| *used >= began);
        self.names = self.known.values().map(|(_, it, _)| it.len()).sum();
    }
}
