//! The receipts file as the plugin writes it: rows wait while the disk does not take them.

use std::path::PathBuf;

use super::warnings::{Topic, Warnings};
use crate::disk;
use crate::receipt_v1::{self, Receipt};
use crate::text::counted;

const MAX_WAITING: usize = 4096;

pub struct ReceiptsSink {
    path: PathBuf,
    waiting: Vec<Receipt>,
    lost: u64,
    warnings: Warnings,
}

impl ReceiptsSink {
    /// Creates the file. Only a path that waiting will not mend is an error.
    pub fn open(path: PathBuf, warnings: Warnings) -> disk::Result<Self> {
        let sink = Self {
            path,
            waiting: Vec::new(),
            lost: 0,
            warnings,
        };
        match receipt_v1::append(&sink.path, &[]) {
            Err(error) if error.is_unusable_path() => return Err(error),
            Err(error) => sink.warn(&error),
            Ok(()) => {}
        }
        Ok(sink)
    }

    /// The rows wait, unless `is_due`.
    pub fn write(&mut self, rows: impl Iterator<Item = Receipt>, is_due: bool) {
        self.waiting.extend(rows);
        if self.waiting.is_empty() || !is_due {
            return;
        }
        match receipt_v1::append(&self.path, &self.waiting) {
            Ok(()) => self.waiting.clear(),
            Err(error) => {
                self.warn(&error);
                self.lost += self.waiting.len().saturating_sub(MAX_WAITING) as u64;
                self.waiting.truncate(MAX_WAITING);
            }
        }
    }

    pub fn has_waiting_rows(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Announces the rows that never reached the file.
    pub fn finish(self) {
        let lost = self.lost + self.waiting.len() as u64;
        if lost > 0 {
            let (lost, path) = (counted(lost, "receipt"), self.path.display());
            (self.warnings).once(format!("{lost} could not be written to {path}"));
        }
    }

    fn warn(&self, error: &disk::Error) {
        let message = format!("receipts wait until writing works again: {error}");
        self.warnings.about(Topic::Receipts, message);
    }
}
