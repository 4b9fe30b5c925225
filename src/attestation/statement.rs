//! An in-toto Statement v1 with the test-result predicate. `docs/formats.md` has an example.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::checks::{Category, Counts, Scope, Status};
use crate::identifier::MaybeKnown;
use crate::receipt_v1::Claim;
use crate::summary::{Flag, KnownBy};

#[derive(Serialize, Deserialize)]
pub struct Statement {
    #[serde(flatten)]
    pub header: Header,
    pub subject: [Descriptor<()>; 1],
    pub predicate: Predicate,
}

/// It says how to read the rest.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    #[serde(rename = "_type")]
    pub r#type: String,
    pub predicate_type: String,
}

/// What in-toto calls a ResourceDescriptor.
#[derive(Serialize, Deserialize)]
pub struct Descriptor<T> {
    pub name: String,
    pub digest: DigestSet,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotations: Option<T>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DigestSet {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git_commit: Option<String>,
    /// The id of the commit's tree, which a rebase or a squash to the same files keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git_tree: Option<String>,
    pub sha256: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Predicate {
    pub result: TestResult,
    /// One for each check: its runner, and the `recordHash` of the summary that holds it.
    pub configuration: Vec<Descriptor<Run>>,
    pub dsh_receipts: Attested,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum TestResult {
    Passed,
    /// There are flags. A verifier that knows none of our fields still sees that.
    Warned,
    Failed,
}

/// Our extension of the predicate.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attested {
    pub claim: Claim,
    /// What `tested --require` accepts, and whether it does without `--partial` too.
    pub passed: BTreeMap<MaybeKnown<Category>, MaybeKnown<Scope>>,
    /// The same for `tested --clean`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub passed_clean: BTreeMap<MaybeKnown<Category>, MaybeKnown<Scope>>,
    pub flags: Vec<MaybeKnown<Flag>>,
    /// The ledger's, as a signed note.
    pub checkpoint: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub category: MaybeKnown<Category>,
    pub scope: MaybeKnown<Scope>,
    pub status: MaybeKnown<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    /// Absent from the first attestations, whose runs were all observed.
    pub known_by: Option<MaybeKnown<KnownBy>>,
    /// The sequence of the run's summary.
    pub sequence: u64,
    /// When that turn ended, in epoch milliseconds.
    pub ended_at: i64,
}
