//! Reads a ledger and holds it against its checkpoints.

pub mod anchor;
pub(super) mod cosigned;
pub(super) mod foreign;
pub(super) mod position;
pub(super) mod reader;
pub(super) mod report;
pub(super) mod source;
pub(super) mod trust;
pub(super) mod walk;
pub(super) mod walker;
