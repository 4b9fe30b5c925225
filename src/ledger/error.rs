//! What can be wrong with a ledger.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::canonical::ParseError;
use crate::receipt_v1::RowError;
use crate::{disk, tlog};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error("{0}")]
    Fault(Box<Fault>),
}

/// A finding, and where it was made.
#[derive(Debug, Serialize)]
pub struct Fault {
    #[serde(serialize_with = "crate::text::serialize_path")]
    pub file: PathBuf,
    pub line: Option<u64>,
    #[serde(serialize_with = "as_text")]
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("the line is longer than 32 MiB")]
    LineTooLong,
    #[error("the line is not UTF-8")]
    NotUtf8,
    #[error("{0}")]
    NotJson(ParseError),
    #[error("the line is not canonical JSON, so it was edited")]
    NotCanonical,
    #[error("`{0}` is missing or malformed")]
    BadField(&'static str),
    #[error("the record does not match its recordHash, so it was changed")]
    WrongHash,
    #[error("expected sequence {expected} but found {found}: records were removed, added or moved")]
    WrongSequence { expected: u64, found: u64 },
    #[error("previousRecordHash does not match the record before: one of the two was replaced")]
    BrokenLink,
    #[error("the file does not begin with a segment record: its start was cut off")]
    NoSegmentRecord,
    #[error("the segment record does not continue the chain before it")]
    WrongSegment,
    #[error("the segment's name does not fit its place in the chain")]
    MisplacedSegment,
    #[error("the file is missing or empty, and the checkpoint does not end at the last segment")]
    NoActiveFile,
    #[error("records {from} to {to} are missing: the segment that held them was deleted or cut")]
    MissingRecords { from: u64, to: u64 },
    #[error("records before {0} are missing, and no signed pruned record excuses that")]
    MissingPrefix(u64),
    #[error("the leaf hashes of the pruned records are missing or changed")]
    WrongLeaves,
    #[error("the checkpoint is missing")]
    NoCheckpoint,
    #[error("{0}")]
    BadCheckpoint(tlog::FormatError),
    #[error("the ledger ends after {found} records, but {by} covers {size}: its end was cut off")]
    CutShort { found: u64, size: u64, by: String },
    #[error("the first {size} records are not the ones that {by} covers: they were rewritten")]
    Rewritten { size: u64, by: String },
    #[error("it belongs to another chain, {0}, and no restart record explains the change")]
    OtherChain(String),
    #[error("the ledger is signed by {0}, not by the key that was given")]
    OtherKey(String),
    #[error(
        "the ledger is not signed with the secret in {}: it was signed anew, or the secret was replaced",
        .0.display()
    )]
    OtherSecret(PathBuf),
    #[error(
        "the ledger is not signed with the secret in {}; give its own with --secret, or its public key with --key",
        .0.display()
    )]
    UnrelatedSecret(PathBuf),
    #[error("the secret is missing, so the ledger cannot be continued; restore it, or start anew")]
    LostSecret,
    #[error("a secret is exactly 32 bytes; restore this file, or move it away")]
    BadSecret,
    #[error("the note of an unfinished recovery or repair is unreadable")]
    BadIntent,
    #[error("a repair was interrupted; the next start of DSH, or `repair`, finishes it")]
    UnfinishedRepair,
    #[error(
        "this is a chain like those of qiushi-dsh-evidence-audit, with no checkpoint; `verify --chain-only` checks it"
    )]
    ForeignChain,
    #[error("schemaVersion {0} is newer than this version of dsh-receipts reads; upgrade it")]
    NewerFormat(u64),
    #[error("there is no ledger here")]
    NoLedger,
    #[error("the ledger is missing or empty, although {by} shows that it was not")]
    Vanished { by: String },
    #[error("a checkpoint is at most 1 MiB")]
    CheckpointTooLong,
    #[error("the file is not UTF-8")]
    CheckpointNotUtf8,
    #[error("{0}")]
    BadAnchor(Arc<Cause>),
    #[error("the cosigned checkpoint was changed: {0}")]
    BadCosigned(Box<Cause>),
    #[error("{0} has cosigned no checkpoint of this chain that is at hand; run `witness`")]
    NotCosigned(String),
    #[error("{0}")]
    BadRow(RowError),
    /// A file that the user named. Its fault says nothing about the ledger.
    #[error("{0}")]
    BadGivenFile(Box<Cause>),
    #[error("there is no secret here")]
    NoSecret,
    #[error("there is no such folder")]
    NoAnchorFolder,
    #[error("the folder holds no checkpoint of this ledger")]
    NoAnchor,
    #[error("this check involves no signature, so no key or checkpoint applies")]
    NothingSigned,
    #[error("record {0} has a shape that this version does not know")]
    UnknownShape(u64),
    #[error("no checkpoint covers record {0} yet; one follows each turn's end")]
    NotSignedYet(u64),
    #[error("the ledger changed while it was read; try again")]
    ChangedWhileRead,
    #[error("another prune or a repair ran meanwhile; try again")]
    PrunedMeanwhile,
    #[error(
        "this is not the secret that the plugin started with; restore that, or restart DSH to use this one"
    )]
    NewSecret,
    #[error("the repair has set a file of this name aside already; move this one away")]
    SetAsideAlready,
    #[error("cannot {} it: {}", .0.operation, .0.source)]
    Disk(disk::Error),
}

impl Cause {
    pub fn at(self, file: &Path, line: u64) -> Error {
        self.fault(file, Some(line))
    }

    pub fn in_file(self, file: &Path) -> Error {
        self.fault(file, None)
    }

    fn fault(self, file: &Path, line: Option<u64>) -> Error {
        Error::Fault(Box::new(Fault {
            file: file.to_owned(),
            line,
            cause: self,
        }))
    }

    /// False where we cannot tell whether the ledger is sound.
    pub fn is_damage(&self) -> bool {
        !matches!(
            self,
            Self::UnrelatedSecret(_)
                | Self::LostSecret
                | Self::BadSecret
                | Self::UnfinishedRepair
                | Self::ForeignChain
                | Self::NewerFormat(_)
                | Self::NoLedger
                | Self::BadGivenFile(_)
                | Self::NoSecret
                | Self::NoAnchorFolder
                | Self::NoAnchor
                | Self::NotCosigned(_)
                | Self::NothingSigned
                | Self::UnknownShape(_)
                | Self::NotSignedYet(_)
                | Self::ChangedWhileRead
                | Self::PrunedMeanwhile
                | Self::NewSecret
                | Self::SetAsideAlready
                | Self::Disk(_)
        )
    }

    /// Whether starting a new chain is the way out.
    pub fn needs_repair(&self) -> bool {
        match self {
            Self::LostSecret | Self::ForeignChain => true,
            Self::BadCosigned(_) => false,
            _ => self.is_damage(),
        }
    }
}

impl Error {
    /// Says more of a fault. A failure of the disk stays as it is.
    pub(crate) fn wrapped_in(self, outer: fn(Box<Cause>) -> Cause) -> Self {
        match self {
            Self::Fault(fault) => outer(Box::new(fault.cause)).in_file(&fault.file),
            disk => disk,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Fault(fault) => *fault,
            Error::Disk(failure) => Self {
                line: None,
                file: failure.path.clone(),
                cause: Cause::Disk(failure),
            },
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(formatter, ", line {line}")?;
        }
        write!(formatter, ": {}", self.cause)
    }
}

fn as_text<S: Serializer>(cause: &Cause, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(cause)
}
