//! The readers of runner output, against recorded and live runs.

use dsh_receipts::checks::output::{Kind, Outcome, View, overall, read};

#[test]
fn a_failure_after_a_pass_is_a_failure() {
    let summaries = read("  2 passing (3ms)\n  1 failing\n");
    assert_eq!(
        overall(&summaries, Kind::Test, View::Whole),
        Some(Outcome::Failed)
    );
}
