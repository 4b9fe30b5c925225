//! Checkpoints that a witness has cosigned. The last of each witness is kept beside the ledger.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::disk::{self, Lock};
use crate::ledger::format::snapshot::{KeptCheckpoint, read_optional_checkpoint};
use crate::ledger::{Cause, Error, Layout};
use crate::tlog::{FormatError, WitnessKey};

const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// Its cosignature holds. Whether it is true of the ledger is for a walk to find.
#[derive(Clone, Debug)]
pub struct Cosigned {
    pub kept: KeptCheckpoint,
    pub witness: WitnessKey,
    time: i64,
}

/// What a witness vouches for.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Witnessed {
    pub witness_key: WitnessKey,
    /// How many of the first records.
    pub size: u64,
    /// Epoch milliseconds, by the witness's clock.
    pub cosigned_at: i64,
    #[serde(serialize_with = "crate::text::serialize_path")]
    pub file: PathBuf,
}

impl Cosigned {
    pub fn new(kept: KeptCheckpoint, witness: &WitnessKey) -> Result<Self, FormatError> {
        Ok(Self {
            time: kept.note.cosigned_at(witness)?,
            witness: witness.clone(),
            kept,
        })
    }

    /// The one that `witness` kept, if any.
    pub fn read(layout: &Layout, witness: &WitnessKey) -> Result<Option<Self>, Error> {
        let kept = read_optional_checkpoint(&layout.cosigned(witness));
        let kept = kept.map_err(|it| it.wrapped_in(Cause::BadCosigned))?;
        kept.map(|it| Self::saved(&it, witness)).transpose()
    }

    /// Its cosignature must hold.
    pub(super) fn saved(kept: &KeptCheckpoint, witness: &WitnessKey) -> Result<Self, Error> {
        Self::new(kept.clone(), witness)
            .map_err(|it| Cause::BadCosigned(Cause::BadCheckpoint(it).into()).in_file(&kept.file))
    }

    pub fn store(&self, layout: &Layout) -> disk::Result<()> {
        let _lock = Lock::exclusive(&layout.witness_lock(), LOCK_PATIENCE)?;
        disk::replace(&self.kept.file, self.kept.note.to_string().as_bytes())?;
        disk::sync_folder(layout.folder())
    }

    pub fn witnessed(&self) -> Witnessed {
        Witnessed {
            witness_key: self.witness.clone(),
            size: self.kept.size(),
            cosigned_at: self.time,
            file: self.kept.file.clone(),
        }
    }
}
