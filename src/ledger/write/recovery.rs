//! Moves what a crash left at the end of the active file into a side file, and records that.

use std::io::{Seek, SeekFrom};

use crate::digest::Digest;
use crate::disk::{self, During};
use crate::ledger::format::intent::{self, Intent, RecoveryPlan};
use crate::ledger::format::lines::FilePlace;
use crate::ledger::record::{FileDigest, Recovery};
use crate::ledger::verify::position::Position;
use crate::ledger::{Error, Record, Writer};

impl Writer {
    /// Deals with `debris`, and finishes the recovery that `begun` describes.
    pub(crate) fn recover(
        &mut self,
        position: &mut Position,
        debris: Option<FilePlace>,
        begun: Option<RecoveryPlan>,
    ) -> Result<(), Error> {
        if debris.is_none() && begun.is_none() {
            return Ok(());
        }
        // Nothing is appended while an intent stands, so a longer chain holds its record already.
        let size = position.chain.size();
        let unrecorded = begun.filter(|plan| plan.size == size);
        let mut files = unrecorded.map(|plan| plan.files).unwrap_or_default();
        if let Some(start) = debris {
            self.set_aside(start.offset, size, &mut files)?;
        }
        if files.is_empty() {
            self.sign(position)?;
        } else {
            self.note(position, &Record::Recovery(Recovery { files }))?;
        }
        Ok(intent::clear(&self.options.layout)?)
    }

    fn set_aside(&self, offset: u64, size: u64, files: &mut Vec<FileDigest>) -> disk::Result<()> {
        let layout = &self.options.layout;
        let path = layout.active();
        let active = disk::open_output(path, false)?;
        let tail = || (&active).seek(SeekFrom::Start(offset)).map(|_| &active);
        let (bytes, file_hash) = tail().and_then(Digest::of_reader).during("read", path)?;
        let side_file = FileDigest {
            name: layout.debris_name(size, &file_hash),
            bytes,
            file_hash,
        };
        let side_path = layout.folder().join(&side_file.name);
        if !files.contains(&side_file) {
            files.push(side_file);
        }
        let files = files.clone();
        intent::write(layout, &Intent::Recovery(RecoveryPlan { size, files }))?;
        disk::replace(&side_path, tail().during("read", path)?)?;
        disk::sync_folder(layout.folder())?;
        disk::truncate(&active, path, offset)
    }
}
