//! Finding stored logs. DSH keeps them as `sessions/<project>/<id>/session[.vN].jsonl[.zstd]`.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::{Fault, LogReader, Problem, Progress};
use crate::digest::Digest;
use crate::dsh::event::Header;

/// One file whose header could be read.
#[derive(Clone, Debug)]
pub struct StoredLog {
    pub path: PathBuf,
    pub header: Header,
    pub format: u64,
}

impl StoredLog {
    pub fn open(&self, progress: &Progress) -> Result<LogReader, Fault> {
        LogReader::open(&self.path, progress)
    }

    /// How many events at its start were copied from another session. May read the whole log.
    pub fn inherited_events(&self) -> u64 {
        if self.header.seed_length.is_some() || !self.header.is_seeded {
            return self.header.seed_length.unwrap_or(0);
        }
        // A fork of a fork holds several marks, and the last one is its own.
        let mut mark = 0;
        if let Ok(mut reader) = self.open(&Progress::default()) {
            while let Some(event) = reader.next_event() {
                mark = (event.ok().and_then(|event| event.ends_inherited_seed())).unwrap_or(mark);
            }
        }
        mark
    }
}

#[derive(Debug, Default)]
pub struct Store {
    /// Every generation of every session, oldest session first.
    pub logs: Vec<StoredLog>,
    /// What should be a stored log, or may hold some, and cannot be read.
    pub unreadable: Vec<Fault>,
    /// JSON Lines files of other kinds that lie in the same folders.
    pub other_files: Vec<Fault>,
}

impl Store {
    /// The logs of a DSH home. A home that has never held a session has none.
    pub fn in_home(dsh_home: &Path) -> Self {
        let root = dsh_home.join("sessions");
        match root.try_exists() {
            Ok(false) => Self::default(),
            _ => Self::at(&root),
        }
    }

    /// The logs of these sessions, and perhaps others. They are looked for in the folders that are
    /// named after them, and only then everywhere.
    pub fn of_sessions(dsh_home: &Path, sessions: &HashSet<Digest>) -> Self {
        let is_entered = |folder: &DirEntry| {
            folder.depth() != 2
                || session_of(folder.file_name()).is_none_or(|it| sessions.contains(&it))
        };
        let mut store = Self::default();
        let files = store.list(&dsh_home.join("sessions"), is_entered);
        store.open(files);
        let found: HashSet<_> = store.logs.iter().map(|log| log.header.id_hash).collect();
        match sessions.is_subset(&found) {
            true => store,
            false => Self::in_home(dsh_home),
        }
    }

    /// The log at `path`, or those anywhere under it.
    pub fn at(path: &Path) -> Self {
        let mut store = Self::default();
        let files = store.list(path, |_| true);
        store.open(files);
        store
    }

    /// The files that may be logs. Whatever cannot be listed is noted as unreadable.
    pub(super) fn list(
        &mut self,
        path: &Path,
        is_entered: impl Fn(&DirEntry) -> bool,
    ) -> Vec<DirEntry> {
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        let is_kept = |entry: &DirEntry| {
            entry.file_name() != "node_modules"
                && (!entry.file_type().is_dir() || is_entered(entry))
        };
        let mut files = Vec::new();
        for entry in walk.into_iter().filter_entry(is_kept) {
            let (path, problem) = match entry {
                Ok(entry) if may_be_log(&entry) => {
                    files.push(entry);
                    continue;
                }
                Ok(entry)
                    if entry.file_type().is_file() && entry.file_name() == "sessions.sqlite" =>
                {
                    (entry.into_path(), Problem::Database)
                }
                Ok(_) => continue,
                Err(error) => (
                    error.path().unwrap_or(path).to_owned(),
                    Problem::Io(
                        (error.into_io_error())
                            .unwrap_or_else(|| io::Error::other("the links form a loop")),
                    ),
                ),
            };
            self.unreadable.push(Fault {
                path,
                line: None,
                problem,
            });
        }
        files
    }

    /// Reads the header of each.
    pub(super) fn open(&mut self, files: Vec<DirEntry>) {
        for file in files {
            let is_expected = file.depth() == 0 || has_generation_name(file.path());
            self.add(file.into_path(), is_expected);
        }
        (self.logs)
            .sort_by(|a, b| (a.header.created_at, &a.path).cmp(&(b.header.created_at, &b.path)));
    }

    fn add(&mut self, path: PathBuf, is_expected: bool) {
        match LogReader::open(&path, &Progress::default()) {
            Ok(reader) => self.logs.push(StoredLog {
                format: reader.format(),
                header: reader.header().clone(),
                path,
            }),
            Err(fault) if !is_expected && matches!(fault.problem, Problem::NotALog(_)) => {
                self.other_files.push(fault);
            }
            Err(fault) => self.unreadable.push(fault),
        }
    }

    /// Each session once. A migration leaves the older generations beside the one that DSH uses.
    pub fn current(&self) -> Vec<&StoredLog> {
        let mut current: Vec<&StoredLog> = Vec::new();
        let mut places = HashMap::new();
        for log in &self.logs {
            let place = match has_generation_name(&log.path) {
                true => log.path.parent(),
                false => Some(log.path.as_path()),
            };
            let index = *(places.entry((place, log.header.id_hash))).or_insert(current.len());
            match current.get_mut(index) {
                Some(kept) if kept.format < log.format => *kept = log,
                Some(_) => {}
                None => current.push(log),
            }
        }
        current
    }

    /// Whether a session that was not found may be in one of the places that could not be read.
    pub fn may_hide(&self, session_id_hash: &Digest) -> bool {
        (self.unreadable.iter())
            .any(|fault| fault.session().is_none_or(|it| it == *session_id_hash))
    }
}

impl Fault {
    /// The session whose log this is, where the path tells.
    pub fn session(&self) -> Option<Digest> {
        session_at(&self.path)
    }
}

/// The session whose log is at `path`, where the path tells.
pub fn session_at(path: &Path) -> Option<Digest> {
    session_of(path.parent()?.file_name()?).filter(|_| has_generation_name(path))
}

/// A folder is named after its session, with `~` to escape unusual characters.
fn session_of(folder: &OsStr) -> Option<Digest> {
    (folder.to_str().filter(|id| !id.contains('~'))).map(Digest::of_session_id)
}

/// A file that was named by itself may have any name.
fn may_be_log(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    let has_ending = [".jsonl", ".jsonl.zstd", ".jsonl.zst"]
        .iter()
        .any(|it| name.ends_with(it.as_bytes()));
    match entry.depth() {
        0 => !entry.file_type().is_dir(),
        _ => entry.file_type().is_file() && has_ending,
    }
}

fn has_generation_name(path: &Path) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^session(\.v[0-9]+)?\.jsonl(\.zstd)?$").expect("the pattern is valid")
    });
    (path.file_name()).is_some_and(|name| NAME.is_match(&name.to_string_lossy()))
}
