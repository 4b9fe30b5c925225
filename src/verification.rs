//! What `verify` and `verifyLedger` do with a file: tell which kind it is, and check it.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::home::Home;
use crate::ledger::{self, Cause, Known, Report, Source};
use crate::receipts;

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
    /// `on_bytes` hears how much of a ledger has been read.
    pub fn verify(self, home: &Home, mut on_bytes: impl FnMut(usize)) -> Verification {
        let Self { file, known, .. } = self;
        let format = if self.chain_only {
            Format::Chain
        } else if receipts::is_receipts_file(&file) && !has_checkpoint(&file) {
            Format::Receipts
        } else {
            Format::Ledger
        };
        let is_pinned =
            known.key.is_some() || known.anchor_dir.is_some() || !known.checkpoints.is_empty();
        let report = match format {
            Format::Ledger => match Source::open(&file, known, home) {
                Ok(source) => ledger::read(&source, || (), |(), line| on_bytes(line.length())).0,
                Err(error) => Report::of_error(error),
            },
            _ if is_pinned => {
                let cause = "this check involves no signature, so no key or checkpoint applies";
                Report::of_error(Cause::Unreadable(cause.into()).in_file(&file))
            }
            Format::Receipts => receipts::verify(&file),
            Format::Chain => ledger::verify_chain_only(&file),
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
