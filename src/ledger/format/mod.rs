//! What a ledger's files are called and what they hold.

pub(super) mod chain;
pub(super) mod event_line;
pub(super) mod intent;
pub(super) mod layout;
pub(super) mod leaves;
pub(super) mod lines;
pub mod record;
pub(super) mod sealer;
pub mod secret;
pub(super) mod snapshot;
