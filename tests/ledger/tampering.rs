//! The tamper table of SECURITY.md, a test for each row.

use std::fs;
use std::path::Path;

use dsh_receipts::internal::ledger::Durability;
use serde_json::json;

use crate::feed::Feed;
use crate::lab::*;

fn ledger() -> Lab {
    Lab::with_events(10, NO_ROTATION)
}

#[track_caller]
fn assert_fault(lab: &Lab, pins: &[&str], file: &Path, line: Option<u64>, cause: &str) {
    let fault = &lab.assert_status(pins, "damaged")["fault"];
    assert_eq!(fault["file"], file.to_str().unwrap(), "{fault}");
    assert_eq!(fault["line"].as_u64(), line, "{fault}");
    assert!(fault["cause"].as_str().unwrap().contains(cause), "{fault}");
}

/// Also checks that a writer refuses the ledger and leaves it as it is.
#[track_caller]
fn assert_refused(lab: &Lab, file: &Path, line: Option<u64>, cause: &str) {
    assert_fault(lab, &[], file, line, cause);
    let files = || [lab.active(), &lab.layout.checkpoint()].map(|path| fs::read(path).ok());
    let before = files();
    assert!(lab.start().is_err());
    assert_eq!(files(), before);
}

fn forge(lab: &Lab) {
    edit_lines(lab.active(), |lines| {
        lines[4] = lines[4].replace("step/start", "step/end");
        rechain(lines);
    });
}

#[test]
fn a_changed_byte() {
    let lab = ledger();
    edit_lines(lab.active(), |it| it[4] = it[4].replace(":1000", ":1001"));
    assert_refused(&lab, lab.active(), Some(5), "it was changed");
}

#[test]
fn any_changed_byte_of_any_file() {
    let lab = Lab::with_events(4, 1200);
    let source =
        dsh_receipts::internal::ledger::Source::open(lab.active(), Default::default(), &lab.home);
    let source = source.unwrap();
    let files = lab.layout.chain_files().unwrap();
    assert!(files.len() >= 3);
    for file in files {
        let original = fs::read(&file).unwrap();
        for at in 0..original.len() {
            let mut changed = original.clone();
            changed[at] ^= 1 << (at % 8);
            // White space around a checkpoint's lines is not part of it.
            if original[at] == b'\n' && changed[at] == 0x0b {
                continue;
            }
            fs::write(&file, changed).unwrap();
            let report = dsh_receipts::internal::ledger::verify(&source);
            assert!(report.fault.is_some(), "byte {at} of {}", file.display());
        }
        fs::write(&file, original).unwrap();
    }
    lab.assert_intact();
}

#[test]
fn a_deleted_line() {
    let lab = ledger();
    edit_lines(lab.active(), |it| drop(it.remove(4)));
    assert_refused(
        &lab,
        lab.active(),
        Some(5),
        "expected sequence 4 but found 5",
    );
}

#[test]
fn an_inserted_line() {
    let lab = ledger();
    edit_lines(lab.active(), |it| it.insert(4, it[2].clone()));
    assert_refused(
        &lab,
        lab.active(),
        Some(5),
        "expected sequence 4 but found 2",
    );
}

#[test]
fn swapped_lines() {
    let lab = ledger();
    edit_lines(lab.active(), |it| it.swap(4, 5));
    assert_refused(&lab, lab.active(), Some(5), "removed, added or moved");
}

#[test]
fn a_duplicate_key() {
    let lab = ledger();
    edit_lines(lab.active(), |it| {
        it[4] = it[4].replacen('{', r#"{"eventSeq":9,"#, 1)
    });
    assert_refused(&lab, lab.active(), Some(5), "duplicate key");
}

#[test]
fn a_cut_prefix() {
    let lab = ledger();
    edit_lines(lab.active(), |it| drop(it.drain(..3)));
    assert_refused(&lab, lab.active(), Some(1), "its start was cut off");
}

#[test]
fn a_cut_suffix() {
    let lab = ledger();
    edit_lines(lab.active(), |it| it.truncate(8));
    assert_refused(&lab, lab.active(), Some(9), "its end was cut off");
}

#[test]
fn a_signed_line_cut_in_the_middle_is_not_crash_debris() {
    let lab = ledger();
    let bytes = fs::read(lab.active()).unwrap();
    fs::write(lab.active(), &bytes[..bytes.len() - 20]).unwrap();
    assert_refused(&lab, lab.active(), Some(11), "ends early");
}

#[test]
fn a_deleted_file() {
    for segment_bytes in [NO_ROTATION, SMALL_SEGMENTS] {
        let lab = Lab::with_events(20, segment_bytes);
        fs::remove_file(lab.active()).unwrap();
        assert_refused(&lab, lab.active(), None, "missing or empty");
    }
}

#[test]
fn a_deleted_segment() {
    for (deleted, cause) in [(0, "no signed pruned record"), (1, "are missing")] {
        let lab = Lab::with_events(20, SMALL_SEGMENTS);
        let segments = lab.segment_paths();
        fs::remove_file(&segments[deleted]).unwrap();
        assert_fault(&lab, &[], &segments[deleted + 1], Some(1), cause);
    }
}

#[test]
fn a_rewrite_with_recomputed_hashes() {
    let lab = ledger();
    forge(&lab);
    assert_refused(&lab, lab.active(), None, "they were rewritten");
}

#[test]
fn a_deleted_checkpoint() {
    let lab = ledger();
    fs::remove_file(lab.layout.checkpoint()).unwrap();
    assert_refused(
        &lab,
        &lab.layout.checkpoint(),
        None,
        "checkpoint is missing",
    );
}

/// A ledger of 21 records, and the files of its checkpoints at 11 and at 21.
fn with_two_checkpoints() -> (Lab, String, String) {
    let lab = ledger();
    let older = lab.keep_checkpoint("older");
    let mut writer = lab.writer(NO_ROTATION);
    writer.append(&events(10..20), Durability::Signed).unwrap();
    let newer = lab.keep_checkpoint("newer");
    (lab, older, newer)
}

#[test]
fn an_older_checkpoint_put_back_with_a_later_line_changed() {
    let (lab, older, newer) = with_two_checkpoints();
    fs::copy(older, lab.layout.checkpoint()).unwrap();
    edit_lines(lab.active(), |it| it[14] = it[14].replace(":1000", ":1001"));
    assert_refused(&lab, lab.active(), Some(15), "it was changed");

    edit_lines(lab.active(), |lines| rechain(lines));
    assert_eq!(lab.assert_intact()["unsigned"], 10);
    assert_fault(
        &lab,
        &["--checkpoint", &newer],
        lab.active(),
        None,
        "rewritten",
    );
}

#[test]
fn a_rollback_of_ledger_and_checkpoint_together() {
    let (lab, older, newer) = with_two_checkpoints();
    lab.assert_status(&["--checkpoint", &older, "--checkpoint", &newer], "intact");
    fs::copy(older, lab.layout.checkpoint()).unwrap();
    edit_lines(lab.active(), |it| it.truncate(11));
    lab.assert_intact();
    assert_fault(
        &lab,
        &["--checkpoint", &newer],
        lab.active(),
        Some(12),
        "cut off",
    );
}

#[test]
fn a_rewrite_signed_again_with_the_stolen_secret() {
    let lab = ledger();
    let (kept, key) = (lab.keep_checkpoint("kept"), lab.key());
    forge(&lab);
    lab.sign_again();
    lab.assert_status(&["--key", &key], "intact");
    assert_fault(
        &lab,
        &["--checkpoint", &kept],
        lab.active(),
        None,
        "rewritten",
    );
}

#[test]
fn a_whole_new_ledger_under_another_secret() {
    let (lab, forged) = (ledger(), ledger());
    let (kept, key) = (lab.keep_checkpoint("kept"), lab.key());
    copy_folder(forged.layout.folder(), lab.layout.folder());
    assert_refused(&lab, lab.active(), Some(1), "not signed with the secret");

    fs::copy(forged.home.secret(), lab.home.secret()).unwrap();
    lab.assert_intact();
    assert_fault(
        &lab,
        &["--key", &key],
        lab.active(),
        Some(1),
        "not by the key",
    );
    assert_fault(
        &lab,
        &["--checkpoint", &kept],
        kept.as_ref(),
        None,
        "another chain",
    );
}

#[test]
fn an_anchor_catches_a_rollback_a_new_signature_and_a_new_ledger() {
    let roll_back = |lab: &Lab| {
        edit_lines(lab.active(), |it| it.truncate(5));
        lab.sign_again();
    };
    let rewrite = |lab: &Lab| {
        forge(lab);
        lab.sign_again();
    };
    let replace = |lab: &Lab| {
        fs::remove_dir_all(lab.layout.folder()).unwrap();
        lab.start().unwrap();
    };
    let cases = [
        (roll_back as fn(&Lab), "cut off"),
        (rewrite, "rewritten"),
        (replace, "another chain"),
    ];
    for (tamper, cause) in cases {
        let lab = ledger();
        let anchors = lab.path("anchors").display().to_string();
        let config = json!({ "evidence": { "anchorDir": anchors } });
        let mut feed = Feed::start(&lab.home, config.clone()).unwrap();
        feed.whole_turn();
        crate::started::until("the anchor", || {
            lab.verify(&["--anchor-dir", &anchors])["status"] == "intact"
        });
        feed.close();

        tamper(&lab);
        lab.assert_intact();
        let report = lab.assert_status(&["--anchor-dir", &anchors], "damaged");
        assert!(report["fault"]["cause"].as_str().unwrap().contains(cause));
        let refusal = Feed::start(&lab.home, config.clone()).err().unwrap();
        assert!(refusal.contains(cause), "{refusal}");

        assert_eq!(lab.cli(&["repair", "--anchor-dir", &anchors]).exit, 0);
        Feed::start(&lab.home, config).unwrap().close();
        lab.assert_status(&["--anchor-dir", &anchors], "restarted");
    }
}

#[test]
fn changed_leaves_of_pruned_records() {
    let lab = Lab::with_events(20, SMALL_SEGMENTS);
    let before = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(1)).to_string();
    assert_eq!(lab.cli(&["prune", "--before", &before]).exit, 0);
    let mut leaves = fs::read(lab.layout.leaves()).unwrap();
    leaves[40] ^= 1;
    fs::write(lab.layout.leaves(), leaves).unwrap();
    assert_fault(&lab, &[], &lab.layout.leaves(), None, "leaf hashes");
}

#[test]
fn well_chained_records_added_after_the_last_checkpoint_are_not_detected() {
    let lab = ledger();
    edit_lines(lab.active(), |lines| {
        lines.push(lines[4].replace("session-event", "of-a-later-version"));
        rechain(lines);
    });
    assert_eq!(lab.assert_intact()["unsigned"], 1);
    lab.start().unwrap();
    assert_eq!(lab.assert_intact()["unsigned"], 0);
}

#[test]
fn a_newer_format_is_unverifiable_and_left_alone() {
    let lab = ledger();
    edit_lines(lab.active(), |lines| {
        lines.push(r#"{"schemaVersion":2,"anything":"else"}"#.into());
    });
    let report = lab.assert_status(&[], "unverifiable");
    assert_eq!(report["fault"]["line"], 12);
    assert!(lab.start().unwrap_err().contains("upgrade"));
    assert_eq!(lab.cli(&["repair"]).exit, 2);
    assert_eq!(lines(lab.active()).len(), 12);
}
