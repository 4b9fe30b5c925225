//! The note that a recovery or repair writes first, so that the next start can finish it.

use serde::{Deserialize, Serialize};

use super::record::{FileDigest, LogId, Restart};
use super::{Cause, Error, Layout, MAX_LINE_BYTES};
use crate::disk;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "intent", rename_all = "camelCase")]
pub(super) enum Intent {
    Recovery(RecoveryPlan),
    Repair(RepairPlan),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct RecoveryPlan {
    /// The size of the chain before the debris.
    pub size: u64,
    pub files: Vec<FileDigest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RepairPlan {
    pub log_id: LogId,
    pub public_key: String,
    pub restarted_from: Vec<LogId>,
    pub restart: Restart,
}

pub(super) fn read(layout: &Layout) -> Result<Option<Intent>, Error> {
    let path = layout.intent();
    let bytes = disk::optional(disk::read_small(&path, MAX_LINE_BYTES as u64))?;
    (bytes
        .map(|bytes| serde_json::from_slice(&bytes))
        .transpose())
    .map_err(|_| Cause::BadIntent.in_file(&path))
}

pub(super) fn write(layout: &Layout, intent: &Intent) -> disk::Result<()> {
    let json = serde_json::to_vec(intent).expect("an intent is a JSON object");
    disk::replace(&layout.intent(), json.as_slice())?;
    disk::sync_folder(layout.folder())
}

/// Makes the finished work durable, and then withdraws the note.
pub(super) fn clear(layout: &Layout) -> disk::Result<()> {
    disk::sync_folder(layout.folder())?;
    disk::remove(&layout.intent())?;
    disk::sync_folder(layout.folder())
}
