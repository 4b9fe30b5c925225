//! A row of the receipts file, format v1. The order of the fields is part of the format.

use serde::de::Error as _;
use serde::{Deserialize, Serialize};

use crate::checks::Category;
use crate::digest::Digest;

const SCHEMA_VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Receipt {
    schema_version: u64,
    kind: RowKind,
    pub session_id_hash: Digest,
    pub turn: u64,
    pub turn_end_seq: u64,
    pub ended_at: i64,
    /// An identifier in our rows. Other writers of this format copy any text.
    pub outcome: String,
    pub tools: ToolCounts,
    pub verification_signals: Vec<Signal>,
    claim: Claim,
    pub receipt_hash: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum RowKind {
    #[serde(rename = "dsh-verification-receipt")]
    Receipt,
}

/// All that a receipt or summary asserts: this is what the trace showed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    #[default]
    ExecutionTraceOnly,
}

/// A turn's own tool calls, by result and by depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCounts {
    pub calls: u64,
    pub succeeded: u64,
    pub failed: u64,
    pub unresolved: u64,
    pub top_level: u64,
    pub nested: u64,
}

/// A call whose name or command holds a keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal {
    pub source: SignalSource,
    pub category: Category,
    pub status: CallStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SignalSource {
    ToolName,
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallStatus {
    Succeeded,
    Failed,
    Unresolved,
}

/// What is wrong with a stored row.
#[derive(Debug, thiserror::Error)]
pub enum RowError {
    #[error("the row is not a v1 receipt: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("the row has schemaVersion {0}, and this program reads only version 1")]
    NewerFormat(u64),
    #[error("the row's receiptHash does not match its fields")]
    HashMismatch,
}

/// The facts of a `turn/end` event.
pub struct TurnEnd {
    pub turn: u64,
    pub seq: u64,
    pub time: i64,
    pub outcome: crate::identifier::Identifier,
}

impl Receipt {
    pub fn new(
        session_id_hash: Digest,
        end: &TurnEnd,
        tools: ToolCounts,
        signals: Vec<Signal>,
    ) -> Self {
        let mut receipt = Self {
            schema_version: SCHEMA_VERSION,
            kind: RowKind::Receipt,
            session_id_hash,
            turn: end.turn,
            turn_end_seq: end.seq,
            ended_at: end.time,
            outcome: end.outcome.to_string(),
            tools,
            verification_signals: signals,
            claim: Claim::ExecutionTraceOnly,
            receipt_hash: Digest::from_sha256([0; 32]),
        };
        receipt.receipt_hash = hash_of_fields(&receipt.to_line());
        receipt
    }

    /// The row as compact JSON, with no newline.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a receipt holds only strings, numbers and lists")
    }

    /// Reads one stored row and recomputes its hash.
    pub fn verify_row(line: &str) -> Result<Self, RowError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Versioned {
            schema_version: u64,
        }
        let receipt = serde_json::from_str::<Self>(line);
        let schema_version = match &receipt {
            Ok(receipt) => receipt.schema_version,
            Err(_) => serde_json::from_str::<Versioned>(line)?.schema_version,
        };
        if schema_version > SCHEMA_VERSION {
            return Err(RowError::NewerFormat(schema_version));
        }
        if schema_version != SCHEMA_VERSION {
            return Err(serde_json::Error::custom("its schemaVersion is 0").into());
        }
        let receipt = receipt?;
        // The row's own text is hashed, so that a field added to a nested object shows too. What
        // stood after the hash would not be covered by it.
        let (line, hash) = (line.trim(), receipt.receipt_hash);
        if line.ends_with(&format!("\"{hash}\"}}")) && hash_of_fields(line) == hash {
            Ok(receipt)
        } else {
            Err(RowError::HashMismatch)
        }
    }
}

/// The digest of a row without its last field, `receiptHash`.
fn hash_of_fields(line: &str) -> Digest {
    let fields = line
        .rsplit_once(",\"receiptHash\":")
        .map_or(line, |(fields, _)| fields);
    Digest::sha256([fields, "}"].concat())
}
