//! The files of one work tree as they are now, for a view that asks again and again. Each sample is
//! taken on a thread of its own, so a mount that hangs holds nobody up.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use gix::ObjectId;

use super::commit::CommitFiles;
use super::repository::Repository;
use super::{Error, Limits, Reader, objects, root_of};
use crate::project_file::ProjectFile;
use crate::tree::Folder;

/// While a sample is overdue, the one before it serves for this long.
const GRACE: Duration = Duration::from_secs(10);
const COMMIT_PATIENCE: Duration = Duration::from_secs(3);
const READER_STOPPED: &str = "its reader has stopped";

/// A work tree at one time.
#[derive(Clone)]
pub struct Seen {
    pub root: PathBuf,
    pub files: Arc<Folder>,
    pub project: Arc<ProjectFile>,
    /// The commit that is checked out, or why that is not known.
    pub head: Result<Option<ObjectId>, String>,
}

/// Why the files around a folder are not known.
#[derive(Clone, Debug)]
pub enum Unseen {
    NoWorkTree,
    /// The folder is not known, or the config has work trees left unread.
    NotFound,
    Slow,
    Unreadable(String),
}

/// How often a work tree is read.
#[derive(Clone, Copy)]
pub struct Pace {
    pub shortest_pause: Duration,
    /// The pause is also at least this many times as long as a sample takes.
    pub pause_per_cost: u32,
}

type RootReader = Option<(PathBuf, Reader)>;

struct Sampled {
    reader: RootReader,
    result: Result<Seen, Unseen>,
    began: Instant,
    cost: Duration,
}

type CommitResult = Result<Arc<Folder>, String>;

pub struct Watch {
    folder: PathBuf,
    dsh_home: PathBuf,
    last: Option<Sampled>,
    /// A sample's cost is the lesser of the last two, since a first reading is slower than the rest.
    earlier_cost: Duration,
    running: Option<Receiver<Sampled>>,
    is_outdated: bool,
    /// The commit that was read last, and its files.
    commit: Option<(ObjectId, Arc<Folder>)>,
    /// No second commit is read beside one that is overdue.
    running_commit: Option<(ObjectId, Receiver<CommitResult>)>,
}

impl Watch {
    /// Watches the work tree around `folder`.
    pub fn new(folder: &Path, dsh_home: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            dsh_home: dsh_home.to_owned(),
            last: None,
            earlier_cost: Duration::ZERO,
            running: None,
            is_outdated: true,
            commit: None,
            running_commit: None,
        }
    }

    /// The files are known to have changed, so the next look takes a sample whatever its pace.
    pub fn outdate(&mut self) {
        self.is_outdated = true;
    }

    /// Takes a sample if one is due, and waits for that until `deadline`.
    pub fn look(&mut self, pace: Pace, deadline: Instant) -> Result<Seen, Unseen> {
        self.collect(Instant::now());
        let cost = (self.last.as_ref()).map_or(Duration::ZERO, |last| last.cost);
        let pause = (cost.min(self.earlier_cost) * pace.pause_per_cost).max(pace.shortest_pause);
        let is_due = (self.last.as_ref()).is_none_or(|last| last.began.elapsed() >= pause);
        if self.running.is_none() && (is_due || self.is_outdated) {
            self.start();
            self.collect(deadline);
        }
        let is_usable = |last: &&Sampled| last.began.elapsed() < last.cost + pause + GRACE;
        let last = self.last.as_ref().filter(is_usable);
        last.map_or(Err(Unseen::Slow), |last| last.result.clone())
    }

    /// The files of a commit of the work tree. A broken project file leaves them unknown.
    pub fn commit(&mut self, root: &Path, id: ObjectId) -> CommitResult {
        let deadline = Instant::now() + COMMIT_PATIENCE;
        loop {
            if let Some((_, files)) = self.commit.as_ref().filter(|(known, _)| *known == id) {
                return Ok(Arc::clone(files));
            }
            let (running_id, running) = self.running_commit.take().unwrap_or_else(|| {
                let (root, dsh_home) = (root.to_owned(), self.dsh_home.clone());
                (id, in_thread(move || read_commit(&root, &dsh_home, id)))
            });
            match running.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(Ok(files)) => self.commit = Some((running_id, files)),
                Err(RecvTimeoutError::Timeout) => {
                    self.running_commit = Some((running_id, running));
                    return Err("it is still being read; look again in a moment".into());
                }
                _ if running_id != id => {}
                Ok(Err(cause)) => return Err(cause),
                Err(RecvTimeoutError::Disconnected) => return Err(READER_STOPPED.into()),
            }
        }
    }

    fn start(&mut self) {
        let (folder, dsh_home) = (self.folder.clone(), self.dsh_home.clone());
        let mut reader = self.last.as_mut().and_then(|last| last.reader.take());
        self.is_outdated = false;
        self.running = Some(in_thread(move || {
            let began = Instant::now();
            Sampled {
                result: sample(&folder, &dsh_home, &mut reader),
                reader,
                began,
                cost: began.elapsed(),
            }
        }));
    }

    fn collect(&mut self, deadline: Instant) {
        let Some(running) = &self.running else { return };
        match running.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Err(RecvTimeoutError::Timeout) => return,
            Err(RecvTimeoutError::Disconnected) => {
                self.last = Some(Sampled {
                    reader: None,
                    result: Err(Unseen::Unreadable(READER_STOPPED.into())),
                    began: Instant::now(),
                    cost: GRACE,
                });
            }
            Ok(sampled) => {
                let earlier = self.last.replace(sampled);
                self.earlier_cost = earlier.map_or(Duration::ZERO, |earlier| earlier.cost);
            }
        }
        self.running = None;
    }
}

fn read_commit(root: &Path, dsh_home: &Path, id: ObjectId) -> CommitResult {
    let read = CommitFiles::in_host(root, dsh_home).and_then(|mut it| it.code_and_project(id));
    let (files, project) = read.map_err(|it| it.to_string())?;
    (project.error.as_ref()).map_or(Ok(files), |error| Err(error.to_string()))
}

fn sample(folder: &Path, dsh_home: &Path, kept: &mut RootReader) -> Result<Seen, Unseen> {
    let unreadable = |cause: &dyn ToString| Unseen::Unreadable(cause.to_string());
    let folder = dunce::canonicalize(folder).map_err(|it| unreadable(&it))?;
    let root = root_of(&folder).ok_or(Unseen::NoWorkTree)?;
    kept.take_if(|(earlier_root, _)| earlier_root != root);
    let open = || (root.into(), Reader::new(root, dsh_home, Limits::default()));
    let sample = match kept.get_or_insert_with(open).1.sample() {
        Ok(sample) => sample,
        Err(Error::Home(_)) => return Err(Unseen::NoWorkTree),
        Err(error) => return Err(unreadable(&error)),
    };
    let head = Repository::open(root).and_then(|repository| objects::head(&repository));
    Ok(Seen {
        root: root.to_owned(),
        files: sample.code,
        project: sample.project,
        head: head.map_err(|error| error.to_string()),
    })
}

/// Starts `work`, which reads a repository. The receiver is disconnected if that panics or cannot start.
pub(super) fn in_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    let builder = thread::Builder::new().name("dsh-receipts-git".into());
    drop((builder.stack_size(16 << 20)).spawn(move || sender.send(work())));
    receiver
}
