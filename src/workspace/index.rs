//! Git's index: which files are tracked, and the id of each that has not changed since git read it.

use std::iter;
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::hash::Kind;
use gix::index::entry::stat::Time;
use gix::index::entry::{Flags, Stage};
use gix::index::{Entry, State, decode};

use super::Error;
use super::repository::Repository;
use super::stamp::{self, Inspected, Links};
use crate::disk::{self, During};
use crate::tree::Stamp;

/// Several times the index of a tree with as many files as are allowed.
const MAX_INDEX_BYTES: u64 = 1 << 30;

pub struct Index {
    state: State,
    stamp: Stamp,
    /// When git wrote it, in nanoseconds.
    written: i64,
}

impl Index {
    /// Returns `known` without reading the index again if the file's stat data have not changed.
    pub fn read(repository: &Repository, known: Option<Arc<Self>>) -> Result<Arc<Self>, Error> {
        let (path, hash) = (repository.git_dir.join("index"), repository.hash);
        let file = stamp::inspect(&path, Links::Followed).during("inspect", &path);
        let Some(file) = disk::optional(file)? else {
            return Ok(Arc::new(Self {
                state: State::new(hash),
                stamp: Stamp::default(),
                written: 0,
            }));
        };
        let (stamp, written) = (file.stamp(), file.modified_ns);
        if let Some(known) = known.filter(|known| known.stamp == stamp) {
            return Ok(known);
        }
        let mut state = decode(&path, hash)?;
        if let Some(link) = state.link() {
            let id = link.shared_index_checksum;
            if !id.is_null() {
                let shared = decode(&repository.git_dir.join(format!("sharedindex.{id}")), hash)?;
                let unfit =
                    || Error::Git(format!("{} does not fit its shared part", path.display()));
                state = join(shared, &state).ok_or_else(unfit)?;
            }
        }
        Ok(Arc::new(Self {
            state,
            stamp,
            written,
        }))
    }

    pub fn entries(&self) -> &[Entry] {
        self.state.entries()
    }

    pub fn paths(&self) -> impl Iterator<Item = &[u8]> {
        self.entries()
            .iter()
            .map(|entry| &**entry.path(&self.state))
    }

    pub fn find<'a>(&self, among: &'a [Entry], path: &[u8]) -> Option<&'a Entry> {
        let found = among.binary_search_by(|entry| entry.path(&self.state).cmp(path.into()));
        Some(&among[found.ok()?])
    }

    pub fn below<'a>(&self, among: &'a [Entry], folder: &[u8]) -> &'a [Entry] {
        let (prefix, state) = ([folder, b"/"].concat(), &self.state);
        let from = &among[among.partition_point(|entry| entry.path(state)[..] < *prefix)..];
        &from[..from.partition_point(|entry| entry.path(state).starts_with(&prefix))]
    }

    /// The names of the files and folders that `among` has in the folder whose path, with its last
    /// `/`, has this length.
    pub fn names_in<'a>(
        &'a self,
        mut among: &'a [Entry],
        length: usize,
    ) -> impl Iterator<Item = &'a [u8]> {
        iter::from_fn(move || {
            let path = among.first()?.path(&self.state);
            let end = path[length..].find_byte(b'/').map(|it| length + it);
            let count = end.map_or(1, |end| {
                among.partition_point(|it| it.path(&self.state).starts_with(&path[..=end]))
            });
            among = &among[count..];
            Some(&path.as_bytes()[length..end.unwrap_or(path.len())])
        })
    }

    /// The entry's id, if the file is as git found it. This is stricter than git: times must agree to
    /// the nanosecond, ctime included, whatever the config or the entry's flags would let pass.
    pub fn id_of_unchanged(&self, entry: &Entry, file: &Inspected) -> Option<ObjectId> {
        let nanoseconds = |time: Time| i64::from(time.secs) * 1_000_000_000 + i64::from(time.nsecs);
        let (changed, modified) = (file.changed_ns, file.modified_ns);
        let stat = entry.stat;
        let is_same = nanoseconds(stat.mtime) == modified
            && stat.size == file.metadata.len() as u32
            && match cfg!(windows) {
                // On Windows the index holds the creation time in place of ctime. So an entry counts
                // only if the file's last change was its creation, or the write that git saw.
                true => nanoseconds(stat.ctime).max(modified) == changed,
                false => nanoseconds(stat.ctime) == changed && stat.ino == file.inode as u32,
            };
        // A second change within one step of the clock leaves the times as they are. Git marks an entry
        // that it has caught in that by a size of 0.
        let is_racy = changed >= self.written || stat.size == 0 && !entry.id.is_empty_blob();
        let is_staged =
            entry.stage() == Stage::Unconflicted && !entry.flags.contains(Flags::INTENT_TO_ADD);
        (is_same && !is_racy && is_staged).then_some(entry.id)
    }
}

/// The library would map the file, and the host would die if it were cut short meanwhile.
fn decode(path: &Path, hash: Kind) -> Result<State, Error> {
    let options = decode::Options {
        thread_limit: Some(1),
        alloc_limit_bytes: Some(MAX_INDEX_BYTES as usize),
        ..Default::default()
    };
    let bytes = disk::read_small(path, MAX_INDEX_BYTES)?;
    let decoded = State::from_bytes(&bytes, State::new(hash).timestamp(), hash, options);
    Ok(decoded.map_err(|error| Error::in_file(path, error))?.0)
}

/// A split index marks entries of its shared part as replaced or deleted. Its own entries are the
/// replacements in order, and then those that are new.
fn join(mut shared: State, split: &State) -> Option<State> {
    let mut own = split.entries().iter();
    if let Some(marks) = &split.link()?.bitmaps {
        marks.replace.for_each_set_bit(|at| {
            let (old, new) = (shared.entries_mut().get_mut(at)?, own.next()?);
            (old.stat, old.id, old.flags, old.mode) = (new.stat, new.id, new.flags, new.mode);
            Some(())
        })?;
        marks.delete.for_each_set_bit(|at| {
            shared.entries_mut().get_mut(at)?.flags |= Flags::REMOVE;
            Some(())
        })?;
    }
    shared.remove_entries(|_, _, entry| entry.flags.contains(Flags::REMOVE));
    for new in own {
        shared.dangerously_push_entry(new.stat, new.id, new.flags, new.mode, new.path(split));
    }
    shared.sort_entries();
    Some(shared)
}
