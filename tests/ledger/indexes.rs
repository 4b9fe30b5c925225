//! Proofs from stored subtree roots, and records that are read through an index.

use std::thread::sleep;
use std::time::Duration;

use dsh_receipts::internal::ledger::record::now_ms;
use dsh_receipts::internal::ledger::{self, Durability, Indexed, Source};
use dsh_receipts::internal::tlog::{check_inclusion, leaf_hash};

use crate::lab::*;

/// A segment gets no index while its next change could leave its ctime as it is.
pub fn settle() {
    sleep(Duration::from_millis(100));
}

fn source(lab: &Lab) -> Source {
    Source::open(lab.active(), Default::default(), &lab.home).unwrap()
}

#[test]
fn proofs_hold_at_the_edges_of_blocks_and_segments_and_after_a_prune() {
    const SEGMENT_BYTES: u64 = 180_000;
    let lab = Lab::with_events(700, SEGMENT_BYTES);
    settle();
    let halfway = now_ms();
    (lab.writer(SEGMENT_BYTES)
        .append(&events(700..1400), Durability::Signed))
    .unwrap();
    for before in [0, halfway] {
        let pruned = ledger::prune(lab.options(NO_ROTATION), before, |_| {})
            .unwrap()
            .records;
        assert_eq!(pruned > 0, before > 0);
        settle();
        let source = source(&lab);
        Indexed::sound(&source, |_| {}).unwrap();
        assert_eq!(
            lab.layout.indexes().unwrap(),
            lab.layout.segments().unwrap()
        );
        let (_, ledger) = Indexed::sound(&source, |_| {}).unwrap();

        let (tree, records) = (ledger.checkpoint().claim(), lab.records());
        let edges = (lab.layout.segments().unwrap().into_iter()).chain((0..tree.size).step_by(256));
        for sequence in edges
            .chain([tree.size])
            .flat_map(|it| [it.saturating_sub(1), it])
        {
            let proof = ledger.prove(sequence).unwrap();
            assert_eq!(proof.is_some(), (pruned..tree.size).contains(&sequence));
            if let Some(proof) = proof {
                let record: serde_json::Value = serde_json::from_slice(&proof.record).unwrap();
                assert_eq!(record, records[(sequence - pruned) as usize]);
                let leaf = leaf_hash(&proof.record);
                check_inclusion(leaf, sequence, tree.size, &proof.path, &tree.root).unwrap();
            }
        }
    }
}

#[test]
fn a_record_that_changes_after_the_walk_is_reported_and_not_handed_out() {
    let lab = Lab::with_events(20, SMALL_SEGMENTS);
    let source = source(&lab);
    let (_, ledger) = Indexed::sound(&source, |_| {}).unwrap();
    edit_lines(&lab.segment_paths()[0], |it| {
        it[2] = it[2].replace("step/start", "step/stars")
    });
    let error = ledger.prove(2).unwrap_err().to_string();
    assert!(error.contains("line 3"), "{error}");
}

#[test]
fn a_reader_keeps_its_place_when_the_active_file_is_rotated() {
    let lab = Lab::with_events(2, SMALL_SEGMENTS);
    let source = source(&lab);
    let (_, ledger) = Indexed::sound(&source, |_| {}).unwrap();
    (lab.writer(SMALL_SEGMENTS)
        .append(&events(2..20), Durability::Signed))
    .unwrap();
    assert!(ledger.prove(1).unwrap().is_some());
}

#[cfg(unix)]
#[test]
fn an_index_is_private_and_is_not_written_through_a_link() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let lab = Lab::with_events(8, SMALL_SEGMENTS);
    let (index, secret) = (lab.layout.index(0), fs::read(lab.home.secret()).unwrap());
    symlink(lab.home.secret(), &index).unwrap();
    settle();
    assert_eq!(lab.cli(&["checkpoint"]).exit, 0);
    assert_eq!(fs::read(lab.home.secret()).unwrap(), secret);
    assert_eq!(
        index.symlink_metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}
