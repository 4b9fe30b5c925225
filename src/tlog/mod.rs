//! Transparency-log formats: the RFC 6962 tree, and C2SP's signed notes, checkpoints,
//! cosignatures and proofs.

mod checkpoint;
mod consistency;
mod cosignature;
mod note;
mod proof;
mod tree;

pub use checkpoint::{Checkpoint, SignedCheckpoint};
pub use consistency::{check_consistency, prove_consistency};
pub use cosignature::WitnessKey;
pub use note::{Signer, Verifier};
pub use proof::Proof;
pub use tree::{Frontier, Hash, StoredTree, check_inclusion, leaf_hash, prove_inclusion};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("not a verifier key (name+id+key, as `dsh-receipts key` prints it): {0}")]
    MalformedKey(&'static str),
    #[error("not a witness's key (name+id+key, as its operator gives it): {0}")]
    MalformedWitnessKey(&'static str),
    #[error("not a signed checkpoint: {0}")]
    MalformedCheckpoint(&'static str),
    #[error("not a tlog-proof: {0}")]
    MalformedProof(&'static str),
    #[error("the proof is in a format that this version does not know")]
    NewerProof,
    #[error("it is not signed by the key {0}")]
    NotSigned(String),
    #[error("its signature does not match its text")]
    BadSignature,
    #[error("the record is not in the tree that the checkpoint signs")]
    NotIncluded,
    #[error("the tree does not begin with the older one")]
    NotConsistent,
    #[error("its cosignature has no real time")]
    BadTime,
}

/// A text without what editors add around it: a BOM, a carriage return and other white space.
fn tidy(text: &str) -> &str {
    text.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}')
}

fn tidy_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(tidy).filter(|line| !line.is_empty())
}

/// A decimal number without a sign or leading zeros.
fn decimal(text: &str) -> Option<u64> {
    (text.parse().ok()).filter(|number: &u64| number.to_string() == text)
}
