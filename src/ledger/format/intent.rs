//! The note that a recovery or repair writes first, so that the next start can finish it.

use serde::{Deserialize, Serialize};

use crate::disk;
use crate::ledger::record::{FileDigest, LogId, Restart};
use crate::ledger::{Cause, Error, Layout, MAX_LINE_BYTES};

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "intent", rename_all = "camelCase")]
pub(crate) enum Intent {
    Recovery(RecoveryPlan),
    Repair(RepairPlan),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RecoveryPlan {
    /// The size of the chain before the debris.
    pub size: u64,
    pub files: Vec<FileDigest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RepairPlan {
    pub log_id: LogId,
    pub public_key: String,
    pub restarted_from: Vec<LogId>,
    pub restart: Restart,
}

pub(crate) fn read(layout: &Layout) -> Result<Option<Intent>, Error> {
    let path = layout.intent();
    let bytes = disk::optional(disk::read_small(&path, MAX_LINE_BYTES as u64))?;
    (bytes
        .map(|bytes| serde_json::from_slice(&bytes))
        .transpose())
    .map_err(|_| Cause::BadIntent.in_file(&path))
}

pub(crate) fn write(layout: &Layout, intent: &Intent) -> disk::Result<()> {
    let json = serde_json::to_vec(intent).expect("an intent is a JSON object");
    disk::replace(&layout.intent(), json.as_slice())?;
    disk::sync_folder(layout.folder())
}

/// Makes the finished work durable, and then withdraws the note.
pub(crate) fn clear(layout: &Layout) -> disk::Result<()> {
    disk::sync_folder(layout.folder())?;
    disk::remove(&layout.intent())?;
    disk::sync_folder(layout.folder())
}
