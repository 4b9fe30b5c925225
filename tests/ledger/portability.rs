//! Files that have travelled, and secrets that have not.

use std::fs;
use std::path::Path;

use dsh_receipts::internal::ledger::Durability;

use crate::lab::*;

fn through_windows(path: &Path) {
    let text = fs::read_to_string(path).unwrap().replace('\n', "\r\n");
    fs::write(path, format!("\u{feff}{text}\r\n")).unwrap();
}

#[test]
fn a_ledger_checkpoint_and_proof_that_went_through_windows_read_like_clean_ones() {
    let lab = Lab::with_events(20, SMALL_SEGMENTS);
    let (clean, key, kept) = (lab.assert_intact(), lab.key(), lab.keep_checkpoint("kept"));
    let proof = lab.cli(&["prove", "--sequence", "3"]).stdout;
    fs::write(lab.path("proof"), &proof).unwrap();
    let others = [lab.path("proof"), lab.path("kept")];
    for file in lab.layout.chain_files().unwrap().iter().chain(&others) {
        through_windows(file);
    }

    assert_eq!(lab.verify(&["--checkpoint", &kept]), clean);
    assert_eq!(lab.cli(&["prove", "--sequence", "3"]).stdout, proof);
    let checked = lab.cli(&["verify-proof", others[0].to_str().unwrap(), "--key", &key]);
    assert_eq!(checked.exit, 0, "{}", checked.stderr);

    let mut writer = lab.writer(SMALL_SEGMENTS);
    writer.append(&events(20..30), Durability::Signed).unwrap();
    lab.assert_status(&["--checkpoint", &kept], "intact");
}

#[test]
fn a_checkpoint_that_powershell_saved_as_utf16_is_refused_by_name() {
    let lab = Lab::with_events(2, NO_ROTATION);
    let text = format!("\u{feff}{}", lab.cli(&["checkpoint"]).stdout);
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(lab.path("kept"), bytes).unwrap();
    let kept = lab.path("kept").display().to_string();
    let fault = &lab.assert_status(&["--checkpoint", &kept], "unverifiable")["fault"];
    assert_eq!(fault["file"], kept);
    assert_eq!(fault["cause"], "the file is not UTF-8");
}

#[test]
fn a_copied_folder_verifies_without_the_secret_and_says_whose_word_it_took() {
    let (lab, elsewhere) = (Lab::with_events(20, SMALL_SEGMENTS), Lab::new());
    copy_folder(lab.layout.folder(), &elsewhere.path("copy"));
    let copy = elsewhere.path("copy").join("evidence-receipts.jsonl");
    let (copy, key) = (copy.to_str().unwrap(), lab.key());

    let report = elsewhere.assert_status(&[copy], "intact");
    assert_eq!(report["trustedKey"]["source"], "ledger");
    assert!(!elsewhere.home.secret().exists());

    // The other machine now has a ledger and a secret of its own.
    elsewhere.start().unwrap();
    let report = elsewhere.assert_status(&[copy], "unverifiable");
    assert!(report["fault"]["cause"].as_str().unwrap().contains("--key"));
    let report = elsewhere.assert_status(&[copy, "--key", &key], "intact");
    assert_eq!(report["trustedKey"]["source"], "given");
}

#[test]
fn a_lost_secret_is_named_and_needs_a_repair() {
    let lab = Lab::with_events(2, NO_ROTATION);
    fs::remove_file(lab.home.secret()).unwrap();
    assert!(lab.start().unwrap_err().contains("the secret is missing"));
    assert!(!lab.home.secret().exists());
    let status = lab.cli(&["status"]);
    assert_eq!(status.exit, 1);
    assert!(status.stdout.contains("the secret is missing"));

    assert_eq!(lab.cli(&["repair"]).exit, 0);
    lab.start().unwrap();
    lab.assert_status(&[], "restarted");
}

#[test]
fn a_secret_of_the_wrong_length_is_named_and_never_replaced() {
    let lab = Lab::with_events(2, NO_ROTATION);
    append_bytes(&lab.home.secret(), b"\r\n");
    assert!(lab.start().unwrap_err().contains("exactly 32 bytes"));
    assert_eq!(lab.cli(&["repair"]).exit, 2);
    assert_eq!(fs::read(lab.home.secret()).unwrap().len(), 34);
}
