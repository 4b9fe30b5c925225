//! The evidence ledger: hash-chained records in segments, under signed checkpoints.
//!
//! `docs/formats.md` describes the files, and `recorder/mod.rs` the order of the writes.

mod error;
mod format;
mod index;
mod verify;
mod write;

pub use error::{Cause, Error, Fault};
pub use format::chain::Line;
pub use format::layout::Layout;
pub use format::lines::{MAX_LINE_BYTES, for_each_line};
pub use format::record::{Entry, Record};
pub use format::snapshot::{KeptCheckpoint, read_checkpoint};
pub use format::{record, secret};
pub use index::{Extent, Indexed, MarkKind};
pub use verify::anchor;
pub use verify::cosigned::{Cosigned, Witnessed};
pub use verify::foreign::verify_chain_only;
pub use verify::reader::{Follower, read, verify};
pub use verify::report::{Report, Status};
pub use verify::source::{Known, Source};
pub use verify::trust::{KeySource, Trust};
pub use write::copy::copy;
pub use write::prune::prune;
pub use write::repair::repair;
pub use write::writer::{AppendError, Durability, Writer, WriterOptions};
