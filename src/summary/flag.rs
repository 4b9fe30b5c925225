//! The flags of a turn or a session, spelled as the ledger stores them.

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

/// Something that a reviewer should look at. No flags does not mean that the work is right.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Flag {
    Failed,
    Inconclusive,
    Unresolved,
    Stale,
    UncheckedEdits,
    TestsChanged,
    Flaky,
    CutOff,
    Incomplete,
}
