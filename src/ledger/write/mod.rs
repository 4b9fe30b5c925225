//! Everything that changes a ledger.

pub(super) mod batch;
pub(super) mod copy;
pub(super) mod prune;
pub(super) mod recovery;
pub(super) mod repair;
pub(super) mod writer;
