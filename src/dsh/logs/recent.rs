//! Which stored logs may hold recent events, by when their files were last written.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use walkdir::DirEntry;

use super::Store;

/// How far the clock that stamps files may lag behind the one that stamps events.
const FILE_CLOCK_LAG_MS: i64 = 24 * 60 * 60 * 1000;

pub fn written_at(path: &Path) -> Option<i64> {
    let time = path.metadata().ok()?.modified().ok()?;
    Some(Timestamp::try_from(time).ok()?.as_millisecond())
}

/// Whether a log that was last written then may hold an event from `time` on.
pub fn may_hold_since(written_at: Option<i64>, time: i64) -> bool {
    written_at.is_none_or(|written| written >= time.saturating_sub(FILE_CLOCK_LAG_MS))
}

/// The files of a store whose headers have not been read, each with when it was last written.
pub struct Unopened(Vec<(Option<i64>, DirEntry)>);

impl Unopened {
    /// With a store that has no log yet.
    pub fn at(path: &Path) -> (Self, Store) {
        let mut store = Store::default();
        let files = store.list(path, |_| true).into_iter();
        let files = files.map(|file| (written_at(file.path()), file));
        (Self(files.collect()), store)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each file whose time is known, with that time.
    pub fn into_paths(self) -> impl Iterator<Item = (i64, PathBuf)> {
        (self.0.into_iter()).filter_map(|(time, file)| Some((time?, file.into_path())))
    }

    /// When each was last written, the latest first.
    pub fn times(&self) -> Vec<i64> {
        let mut times = Vec::from_iter(self.0.iter().filter_map(|(time, _)| *time));
        times.sort_unstable_by(|a, b| b.cmp(a));
        times
    }

    /// Adds to `store` the logs that may hold an event from `time` on. False if there are none.
    pub fn open_since(&mut self, time: i64, store: &mut Store) -> bool {
        let recent = self
            .0
            .extract_if(.., |(written, _)| may_hold_since(*written, time));
        let files = Vec::from_iter(recent.map(|(_, file)| file));
        let has_some = !files.is_empty();
        store.open(files);
        has_some
    }
}
