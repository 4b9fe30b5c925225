//! Copies of the checkpoint in a folder elsewhere, one for each chain.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::disk::{self, Lock};
use crate::ledger::format::snapshot::{KeptCheckpoint, read_checkpoint, read_optional_checkpoint};
use crate::ledger::record::LogId;
use crate::ledger::{Cause, Error, Follower, Layout, Source};
use crate::tlog::SignedCheckpoint;

const LOCK_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct Anchor {
    pub file: PathBuf,
    /// From the file's name, so that a repair can answer even for an anchor that is unreadable.
    pub log_id: LogId,
    content: Result<KeptCheckpoint, Arc<Cause>>,
}

impl Anchor {
    pub(crate) fn checkpoint(&self) -> Result<&KeptCheckpoint, Error> {
        (self.content.as_ref()).map_err(|cause| Cause::BadAnchor(cause.clone()).in_file(&self.file))
    }
}

/// The anchors of a ledger in `folder`. Read them before the ledger, so that none is ahead of it.
pub fn read_all(folder: &Path, layout: &Layout) -> disk::Result<Vec<Anchor>> {
    let mut anchors = Vec::new();
    for name in disk::list(folder)? {
        let Some(log_id) = layout.anchor_log_id(&name) else {
            continue;
        };
        let file = folder.join(name);
        let content = match read_checkpoint(&file) {
            Ok(kept) => Ok(kept),
            Err(Error::Fault(fault)) => Err(Arc::new(fault.cause)),
            Err(Error::Disk(error)) => return Err(error),
        };
        anchors.push(Anchor {
            file,
            log_id,
            content,
        });
    }
    Ok(anchors)
}

/// Keeps the anchor of one writer's ledger up to date.
pub struct Keeper {
    folder: PathBuf,
    source: Source,
    /// Our own last copy. The writer has confirmed that its later checkpoints extend it.
    written: Option<SignedCheckpoint>,
}

impl Keeper {
    pub fn new(folder: PathBuf, source: Source) -> Self {
        Self {
            folder,
            source,
            written: None,
        }
    }

    /// Replaces the anchor with `note` if that is larger and both are true of the ledger.
    pub fn update(&mut self, note: SignedCheckpoint) -> Result<(), Error> {
        let layout = &self.source.layout;
        let ours = KeptCheckpoint {
            file: layout.checkpoint(),
            note,
        };
        let Some(log_id) = ours.log_id() else {
            return Ok(());
        };
        let path = self.folder.join(layout.anchor_name(&log_id));
        let _lock = Lock::exclusive(&layout.anchor_lock(), LOCK_PATIENCE)?;
        disk::create_folder(&self.folder)?;
        if let Some(found) = read_optional_checkpoint(&path)? {
            let is_larger = ours.size() > found.size();
            let is_known = found.note == ours.note || Some(&found.note) == self.written.as_ref();
            if !(is_known || self.holds([found, ours.clone()], &log_id)?) || !is_larger {
                return Ok(());
            }
        }
        disk::replace(&path, ours.note.to_string().as_bytes())?;
        disk::sync_folder(&self.folder)?;
        self.written = Some(ours.note);
        Ok(())
    }

    /// An error if the ledger disagrees with either. False if their chain was set aside meanwhile.
    fn holds(&self, checkpoints: [KeptCheckpoint; 2], log_id: &LogId) -> Result<bool, Error> {
        let mut source = self.source.clone();
        source.trust.checkpoints = checkpoints.into();
        let (report, ()) = Follower::of_recent(&source).read_on(|| (), |(), _| {});
        match report.fault {
            Some(fault) => Err(fault.into()),
            None => Ok(report.log_id.as_ref() == Some(log_id)),
        }
    }
}
