//! Several writers in one process. `__test__/ledger` has the same with several processes.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use dsh_receipts::internal::ledger::{self, Durability, Indexed, Source, Status, Writer};

use crate::lab::*;

/// Appends, however long the others hold the lock.
pub fn append(writer: &mut Writer, seqs: std::ops::Range<u64>, durability: Durability) {
    let entries = events(seqs);
    while let Err(failure) = writer.append(&entries, durability) {
        let is_busy = matches!(&failure.error, ledger::Error::Disk(error) if error.is_busy());
        assert!(is_busy, "{}", failure.error);
    }
}

#[test]
fn four_writers_and_a_pruner_raise_no_alarm_in_a_reader() {
    let lab = Lab::with_events(1, SMALL_SEGMENTS);
    let source = Source::open(lab.active(), Default::default(), &lab.home).unwrap();
    let is_over = AtomicBool::new(false);
    let meanwhile = |work: &(dyn Fn() + Sync)| {
        while !is_over.load(Ordering::Relaxed) {
            work();
        }
    };
    std::thread::scope(|scope| {
        let write = || {
            let mut writer = lab.writer(SMALL_SEGMENTS);
            for seq in 0..40 {
                let durability = [Durability::Written, Durability::Signed][seq as usize % 2];
                append(&mut writer, seq..seq + 1, durability);
            }
        };
        let writers: Vec<_> = (0..4).map(|_| scope.spawn(write)).collect();
        scope.spawn(|| {
            meanwhile(&|| {
                let report = ledger::verify(&source);
                assert_eq!(report.status, Status::Intact, "{:?}", report.fault);
                Indexed::sound(&source, |_| {}).unwrap();
            })
        });
        scope.spawn(|| {
            meanwhile(&|| {
                ledger::prune(lab.options(NO_ROTATION), i64::MAX, |_| {}).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(20));
            })
        });
        let ends: Vec<_> = writers.into_iter().map(|writer| writer.join()).collect();
        is_over.store(true, Ordering::Relaxed);
        assert!(ends.iter().all(Result::is_ok));
    });
    assert!(lab.assert_intact()["checkpointSize"].as_u64().unwrap() > 160);
}

#[test]
fn two_writers_that_create_the_ledger_together_share_one_chain() {
    for _ in 0..10 {
        let lab = Lab::new();
        std::thread::scope(|scope| {
            for seqs in [0..10, 10..20] {
                scope.spawn(|| append(&mut lab.writer(SMALL_SEGMENTS), seqs, Durability::Signed));
            }
        });
        lab.assert_intact();
        let mut seqs = lab.event_seqs();
        seqs.sort();
        assert_eq!(seqs, Vec::from_iter(0..20));
    }
}

#[test]
fn a_writer_that_idles_through_rotations_a_prune_and_a_repair_continues_in_the_right_file() {
    let lab = Lab::new();
    let (mut idler, mut other) = (lab.writer(SMALL_SEGMENTS), lab.writer(SMALL_SEGMENTS));
    let mut resume = |seq, status| {
        append(&mut idler, seq..seq + 1, Durability::Signed);
        let last = lines(lab.active()).pop().unwrap();
        assert!(last.contains(&format!(r#""eventSeq":{seq},"#)), "{last}");
        lab.assert_status(&[], status);
    };
    resume(1000, "intact");

    append(&mut other, 0..20, Durability::Signed);
    resume(1001, "intact");

    append(&mut other, 20..40, Durability::Signed);
    let pruning = ledger::prune(lab.options(NO_ROTATION), i64::MAX, |_| {}).unwrap();
    assert!(pruning.records > 30);
    resume(1002, "intact");

    fs::remove_file(lab.layout.checkpoint()).unwrap();
    assert_eq!(lab.cli(&["repair"]).exit, 0);
    resume(1003, "restarted");
    assert_eq!(lab.event_seqs(), [1003]);
}
