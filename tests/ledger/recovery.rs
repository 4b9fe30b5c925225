//! What a crash leaves behind, and what the next start makes of it.

use std::fs;

use dsh_receipts::internal::digest::Digest;
use dsh_receipts::internal::ledger::{Durability, Entry};

use crate::lab::*;

#[test]
fn the_unsigned_last_line_may_be_cut_at_any_byte() {
    let lab = Lab::with_events(2, NO_ROTATION);
    let signed = fs::read(lab.active()).unwrap().len();
    let mut writer = lab.writer(NO_ROTATION);
    writer.append(&[event(2)], Durability::Written).unwrap();
    let (whole, checkpoint) = (fs::read(lab.active()).unwrap(), lab.keep_checkpoint("kept"));
    let source =
        dsh_receipts::internal::ledger::Source::open(lab.active(), Default::default(), &lab.home);
    let source = source.unwrap();
    let status = || {
        dsh_receipts::internal::ledger::verify(&source)
            .status
            .to_string()
    };

    for length in signed + 1..whole.len() {
        fs::write(lab.active(), &whole[..length]).unwrap();
        fs::copy(&checkpoint, lab.layout.checkpoint()).unwrap();
        assert_eq!(status(), "torn-tail", "cut at {length}");
        lab.start().unwrap();
        assert_eq!(status(), "intact", "cut at {length}");
        let debris = &lab.records_of("recovery")[0]["files"][0];
        let side_file = lab.layout.folder().join(debris["name"].as_str().unwrap());
        let cut_off = &whole[signed..length];
        assert_eq!(fs::read(side_file).unwrap(), cut_off);
        assert_eq!(debris["fileHash"], Digest::sha256(cut_off).to_string());
    }
}

#[test]
fn a_signed_last_line_without_its_newline_is_kept_and_not_joined() {
    let lab = Lab::with_events(2, NO_ROTATION);
    let text = fs::read_to_string(lab.active()).unwrap();
    fs::write(lab.active(), text.trim_end()).unwrap();
    lab.assert_intact();
    lab.start().unwrap();
    assert_eq!(lab.assert_intact()["records"], 4);
    assert_eq!(lab.event_seqs(), [0, 1]);
}

#[test]
fn a_tail_that_starts_with_a_hole_of_zeros_is_debris() {
    let lab = Lab::with_events(2, NO_ROTATION);
    let tail = [&b"{\"collec"[..], &[0; 4096], b"\"}\n{\"later\":1}\n"].concat();
    append_bytes(lab.active(), &tail);
    lab.assert_status(&[], "torn-tail");
    lab.start().unwrap();
    let report = lab.assert_intact();
    assert_eq!(report["recoveries"][0]["files"][0]["bytes"], tail.len());
}

#[test]
fn a_whole_bad_line_past_the_checkpoint_is_damage() {
    let lab = Lab::with_events(2, NO_ROTATION);
    append_bytes(lab.active(), b"not a record\n");
    assert_eq!(lab.assert_status(&[], "damaged")["fault"]["line"], 4);
    assert!(lab.start().is_err());
}

#[test]
fn killed_between_a_rotation_and_its_first_append() {
    let lab = Lab::with_events(5, NO_ROTATION);
    fs::rename(lab.active(), lab.layout.segment(0)).unwrap();
    lab.assert_intact();
    lab.start().unwrap();
    assert_eq!(lab.assert_intact()["segments"], 2);
}

#[test]
fn a_running_writer_never_signs_a_log_that_was_cut_short() {
    let lab = Lab::with_events(5, NO_ROTATION);
    let mut writer = lab.writer(NO_ROTATION);
    writer.append(&events(5..8), Durability::Written).unwrap();
    // Only its own unsigned records are gone, so no checkpoint can tell.
    edit_lines(lab.active(), |it| it.truncate(7));
    for _ in 0..2 {
        let failure = writer.append(&[event(8)], Durability::Signed).unwrap_err();
        assert!(failure.error.to_string().contains("cut off"));
    }
    assert_eq!(lab.assert_intact()["checkpointSize"], 6);
}

#[test]
fn start_up_reads_no_closed_segment() {
    let lab = Lab::with_events(40, SMALL_SEGMENTS);
    for segment in lab.segment_paths() {
        fs::write(segment, "unreadable").unwrap();
    }
    lab.start().unwrap();
    lab.assert_status(&[], "damaged");
}

#[test]
fn the_clock_may_step_back() {
    let lab = Lab::with_events(5, NO_ROTATION);
    let earlier = Entry {
        collected_at: -1,
        ..event(5)
    };
    let mut writer = lab.writer(NO_ROTATION);
    writer.append(&[earlier], Durability::Signed).unwrap();
    lab.assert_intact();
}
