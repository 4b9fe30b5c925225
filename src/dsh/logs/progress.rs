//! How far the reading of some stored logs has come, in bytes of their files.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

use super::StoredLog;

/// The default tells nobody.
#[derive(Clone, Default)]
pub struct Progress(Option<Rc<Watcher>>);

struct Watcher {
    done: Cell<u64>,
    total: Cell<u64>,
    show: Box<dyn Fn(u64, u64)>,
}

impl Progress {
    /// `show` is given the bytes read so far and the bytes expected in all.
    pub fn new(show: impl Fn(u64, u64) + 'static) -> Self {
        Self(Some(Rc::new(Watcher {
            done: Cell::new(0),
            total: Cell::new(0),
            show: Box::new(show),
        })))
    }

    /// Adds a log to what will be read.
    pub fn expect(&self, log: &StoredLog) {
        if let Some(watcher) = &self.0 {
            let bytes = log.path.metadata().map_or(0, |file| file.len());
            watcher.total.update(|total| total + bytes);
        }
    }

    pub(super) fn watch<R>(&self, source: R) -> Watched<R> {
        Watched {
            source,
            progress: self.clone(),
        }
    }
}

pub(super) struct Watched<R> {
    source: R,
    progress: Progress,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        if let Some(watcher) = &self.progress.0 {
            watcher.done.update(|done| done + length as u64);
            (watcher.show)(watcher.done.get(), watcher.total.get());
        }
        Ok(length)
    }
}
