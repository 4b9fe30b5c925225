//! Finding stored logs. DSH keeps them as `sessions/<project>/<id>/session[.vN].jsonl[.zstd]`.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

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
                if let Ok(event) = event
                    && event.ends_inherited_seed()
                {
                    mark = event.seq;
                }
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

    /// The log at `path`, or those anywhere under it.
    pub fn at(path: &Path) -> Self {
        let mut store = Self::default();
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        let is_entered = |entry: &walkdir::DirEntry| entry.file_name() != "node_modules";
        for entry in walk.into_iter().filter_entry(is_entered) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() == 0 => store.add(entry.into_path(), true),
                Ok(entry) if entry.file_type().is_file() => store.consider(entry.into_path()),
                Ok(_) => {}
                Err(error) => store.unreadable.push(Fault {
                    path: error.path().unwrap_or(path).to_owned(),
                    line: None,
                    problem: Problem::Io(
                        (error.into_io_error())
                            .unwrap_or_else(|| io::Error::other("the links form a loop")),
                    ),
                }),
            }
        }
        store.logs.sort_by_key(|log| log.header.created_at);
        store
    }

    fn consider(&mut self, path: PathBuf) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let endings = [".jsonl", ".jsonl.zstd", ".jsonl.zst"];
        if name == "sessions.sqlite" {
            self.unreadable.push(Fault {
                path,
                line: None,
                problem: Problem::Database,
            });
        } else if endings.iter().any(|ending| name.ends_with(ending)) {
            let is_expected = has_generation_name(&path);
            self.add(path, is_expected);
        }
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
        // The folder is named after its session, with `~` to escape unusual characters.
        let id = self.path.parent()?.file_name()?.to_str()?;
        (has_generation_name(&self.path) && !id.contains('~')).then(|| Digest::of_session_id(id))
    }
}

fn has_generation_name(path: &Path) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^session(\.v[0-9]+)?\.jsonl(\.zstd)?$").expect("the pattern is valid")
    });
    (path.file_name()).is_some_and(|name| NAME.is_match(&name.to_string_lossy()))
}
