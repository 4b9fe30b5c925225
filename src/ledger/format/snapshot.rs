//! A ledger's files at one instant, and checkpoints as files.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::intent::{self, Intent};
use crate::disk::{self, Lock};
use crate::ledger::record::LogId;
use crate::ledger::{Cause, Error, Layout};
use crate::tlog::SignedCheckpoint;

const MAX_CHECKPOINT_BYTES: u64 = 1 << 20;
/// How long a reader waits for a writer's batch to end.
const READER_PATIENCE: Duration = Duration::from_secs(5);

/// A checkpoint, and the file that it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptCheckpoint {
    pub file: PathBuf,
    pub note: SignedCheckpoint,
}

impl KeptCheckpoint {
    pub fn size(&self) -> u64 {
        self.note.claim().size
    }

    pub fn log_id(&self) -> Option<LogId> {
        LogId::from_origin(&self.note.claim().origin)
    }
}

pub fn read_checkpoint(file: &Path) -> Result<KeptCheckpoint, Error> {
    let bytes = match disk::read_small(file, MAX_CHECKPOINT_BYTES) {
        Err(error) if error.source.kind() == std::io::ErrorKind::FileTooLarge => {
            return Err(Cause::CheckpointTooLong.in_file(file));
        }
        other => other?,
    };
    let text = String::from_utf8(bytes).map_err(|_| Cause::CheckpointNotUtf8.in_file(file))?;
    Ok(KeptCheckpoint {
        file: file.to_owned(),
        note: (text.parse()).map_err(|error| Cause::BadCheckpoint(error).in_file(file))?,
    })
}

pub(crate) fn read_optional_checkpoint(file: &Path) -> Result<Option<KeptCheckpoint>, Error> {
    match read_checkpoint(file) {
        Err(Error::Disk(error)) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) struct Snapshot {
    pub checkpoint: Option<KeptCheckpoint>,
    /// The active file and its length. The handle stays good if the file is rotated meanwhile.
    pub active: Option<(File, u64)>,
    pub segments: Vec<u64>,
}

impl Snapshot {
    /// For one who holds the lock. The checkpoint is read first, so it is never ahead of the records.
    pub fn take(layout: &Layout) -> Result<Self, Error> {
        let checkpoint = read_optional_checkpoint(&layout.checkpoint())?;
        let active = match disk::optional(disk::open(layout.active()))? {
            Some(file) => {
                let length = disk::length(&file, layout.active())?;
                (length > 0).then_some((file, length))
            }
            None => None,
        };
        Ok(Self {
            checkpoint,
            active,
            segments: layout.segments()?,
        })
    }

    /// For a reader. It holds the lock only for this moment, which keeps half a batch out of view.
    pub fn take_between_batches(layout: &Layout) -> Result<Self, Error> {
        // A copied or read-only folder has no usable lock, and no writer either.
        let _lock = Lock::shared(&layout.lock(), READER_PATIENCE);
        if let Some(Intent::Repair(_)) = intent::read(layout)? {
            return Err(Cause::UnfinishedRepair.in_file(&layout.intent()));
        }
        Self::take(layout)
    }

    pub fn has_records(&self) -> bool {
        self.active.is_some() || !self.segments.is_empty()
    }
}
