//! The evidence ledger: hash-chained records in segments, under signed checkpoints.
//!
//! `docs/formats.md` describes the files, and `docs/architecture.md` the order of the writes.

pub mod anchor;
mod batch;
mod chain;
mod error;
mod event_line;
mod foreign;
mod intent;
mod layout;
mod leaves;
mod lines;
mod position;
mod prove;
mod prune;
mod reader;
pub mod record;
mod recovery;
mod repair;
mod report;
mod sealer;
pub mod secret;
mod snapshot;
mod source;
mod trust;
mod walk;
mod walker;
mod writer;

pub use chain::Line;
pub use error::{Cause, Error, Fault};
pub use foreign::verify_chain_only;
pub use layout::Layout;
pub use lines::{MAX_LINE_BYTES, for_each_line};
pub use prove::prove;
pub use prune::{Pruning, prune};
pub use reader::{Follower, read, verify};
pub use record::{Entry, Record};
pub use repair::{Repair, repair};
pub use report::{Report, Status};
pub use snapshot::{KeptCheckpoint, read_checkpoint};
pub use source::{Known, Source};
pub use trust::{KeySource, Trust, TrustedKey};
pub use writer::{AppendError, Durability, Writer, WriterOptions};
