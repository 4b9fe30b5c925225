//! The flags of a turn or a session, spelled as the ledger stores them.

use crate::identifier::fixed_words;

fixed_words! {
    /// Something that a reviewer should look at. No flags does not mean that the work is right.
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
}
