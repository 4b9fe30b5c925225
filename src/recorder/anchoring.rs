//! The thread that copies checkpoints to `anchorDir`, which may be slow, offline or hung.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::warnings::{Topic, Warnings};
use crate::ledger::anchor::{self, Anchor, Keeper};
use crate::ledger::{Error, Layout, Source, Trust};
use crate::tlog::SignedCheckpoint;

/// How long start-up waits to read the anchors, and disposal to write the last.
const PATIENCE: Duration = Duration::from_secs(1);

/// Only the latest checkpoint is worth copying.
type Latest = Arc<Mutex<Option<SignedCheckpoint>>>;

pub struct Anchoring {
    latest: Latest,
    wake: SyncSender<()>,
    found: Receiver<Vec<Anchor>>,
    warnings: Warnings,
}

struct Copier {
    folder: PathBuf,
    layout: Layout,
    found: Sender<Vec<Anchor>>,
    warnings: Warnings,
}

impl Anchoring {
    /// Also returns the anchors that are there now, if they can be read in time.
    pub fn start(folder: PathBuf, layout: Layout, warnings: &Warnings) -> (Self, Vec<Anchor>) {
        let (wake, woken) = mpsc::sync_channel(1);
        let (sender, found) = mpsc::channel();
        let latest = Latest::default();
        let copier = Copier {
            folder: folder.clone(),
            layout,
            found: sender,
            warnings: warnings.clone(),
        };
        let theirs = Arc::clone(&latest);
        thread::spawn(move || copier.run(&theirs, &woken));
        let anchors = found.recv_timeout(PATIENCE).unwrap_or_else(|_| {
            let message = format!("anchorDir {} does not answer", folder.display());
            warnings.about(Topic::Anchor, message);
            Vec::new()
        });
        let anchoring = Self {
            latest,
            wake,
            found,
            warnings: warnings.clone(),
        };
        (anchoring, anchors)
    }

    pub fn copy(&self, note: &SignedCheckpoint) {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(note.clone());
        // If the channel is full, the thread has a wake-up before it already.
        let _ = self.wake.try_send(());
    }

    /// Anchors that the ledger must be checked against: read late, or found to disagree with it.
    pub fn news(&self) -> Option<Vec<Anchor>> {
        self.found.try_iter().last()
    }

    /// Gives the last copy a moment.
    pub fn finish(self) {
        drop(self.wake);
        let deadline = Instant::now() + PATIENCE;
        let patience = || deadline.saturating_duration_since(Instant::now());
        loop {
            match self.found.recv_timeout(patience()) {
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        let message = "anchorDir does not answer, so it may lack the last checkpoint";
        self.warnings.about(Topic::Anchor, message);
    }
}

impl Copier {
    fn run(self, latest: &Latest, woken: &Receiver<()>) {
        self.report_anchors();
        let source = Source {
            layout: self.layout.clone(),
            trust: Trust::default(),
        };
        let mut keeper = Keeper::new(self.folder.clone(), source);
        for () in woken {
            let note = latest.lock().unwrap_or_else(PoisonError::into_inner).take();
            match note.map_or(Ok(()), |note| keeper.update(note)) {
                Ok(()) => {}
                Err(Error::Fault(fault)) if fault.cause.is_damage() => {
                    let message = format!("the ledger disagrees with its anchor: {fault}");
                    self.warnings.about(Topic::Anchor, message);
                    self.report_anchors();
                }
                Err(error) => self.warn_offline(&error),
            }
        }
    }

    fn report_anchors(&self) {
        let anchors = anchor::read_all(&self.folder, &self.layout);
        let anchors = anchors.inspect_err(|error| self.warn_offline(error));
        // The writer may have ended meanwhile.
        let _ = self.found.send(anchors.unwrap_or_default());
    }

    fn warn_offline(&self, error: &dyn std::error::Error) {
        let message = format!("checkpoints are not copied to anchorDir: {error}");
        self.warnings.about(Topic::Anchor, message);
    }
}
