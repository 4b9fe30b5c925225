//! What `verify` and `verifyLedger` do with a file: tell which kind it is, and check it.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::dsh::home::Home;
use crate::ledger::{self, Cause, Known, Report, Source};
use crate::receipt_v1::{self, Receipt, RowError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Ledger,
    /// A v1 receipts file.
    Receipts,
    /// One file's hash chain alone.
    Chain,
}

#[derive(Debug, Serialize)]
pub struct Verification {
    #[serde(serialize_with = "crate::text::serialize_path")]
    pub file: PathBuf,
    pub format: Format,
    #[serde(flatten)]
    pub report: Report,
}

pub struct Request {
    pub file: PathBuf,
    pub known: Known,
    pub chain_only: bool,
}

impl Request {
    /// `on_bytes` is told how much of a ledger has been read.
    pub fn verify(self, home: &Home, mut on_bytes: impl FnMut(u64)) -> Verification {
        let Self { file, known, .. } = self;
        let format = if self.chain_only {
            Format::Chain
        } else if receipt_v1::is_receipts_file(&file) && !has_checkpoint(&file) {
            Format::Receipts
        } else {
            Format::Ledger
        };
        let witnesses = known.witnesses.clone();
        let is_pinned = known.key.is_some()
            || !witnesses.is_empty()
            || known.anchor_dir.is_some()
            || !known.checkpoints.is_empty();
        let report = match format {
            Format::Ledger => match Source::open(&file, known, home) {
                Ok(source) => ledger::read(&source, || (), |(), line| on_bytes(line.length())).0,
                Err(error) => Report::of_error(error),
            },
            _ if is_pinned => Report::of_error(Cause::NothingSigned.in_file(&file)),
            Format::Receipts => verify_receipts(&file),
            Format::Chain => ledger::verify_chain_only(&file),
        };
        let has_cosigned = |key: &&_| report.witnessed.iter().any(|it| it.witness_key == **key);
        let report = match witnesses.iter().find(|key| !has_cosigned(key)) {
            Some(key) if report.fault.is_none() => {
                report.with_fault(Cause::NotCosigned(key.name().to_owned()).in_file(&file))
            }
            _ => report,
        };
        Verification {
            file,
            format,
            report,
        }
    }
}

/// A ledger that was overwritten with receipts must not pass as those.
fn has_checkpoint(file: &Path) -> bool {
    ledger::Layout::new(file).checkpoint().exists()
}

/// Recomputes the hash of each row. Rows are independent, so a deleted one goes unnoticed.
pub fn verify_receipts(path: &Path) -> Report {
    let (mut rows, mut torn_tail) = (0, false);
    let examine = |text: &str| Receipt::verify_row(text).map(drop);
    let result = ledger::for_each_line(path, examine, |_, row, is_terminated| {
        match row {
            Ok(()) => rows += 1,
            Err(RowError::Malformed(error)) if error.is_eof() && !is_terminated => torn_tail = true,
            Err(RowError::NewerFormat(version)) => return Err(Cause::NewerFormat(version)),
            Err(error) => return Err(Cause::BadRow(error)),
        }
        Ok(())
    });
    Report::of_unsigned_file(rows, torn_tail, result)
}
