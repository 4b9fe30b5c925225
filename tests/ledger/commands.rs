//! The ledger's commands, as a user runs them.

use std::fs;

use dsh_receipts::internal::canonical::canonicalize;
use dsh_receipts::internal::digest::Digest;
use dsh_receipts::internal::ledger::{Durability, Entry};
use dsh_receipts::internal::query::short_hash;
use serde_json::{Value, json};

use crate::feed::Feed;
use crate::lab::*;

fn with_two_turns() -> Lab {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    feed.whole_turn();
    feed.whole_turn();
    assert_eq!(feed.close(), [""; 0]);
    lab
}

#[test]
fn without_a_ledger_every_command_cannot_tell_and_creates_nothing() {
    let lab = Lab::new();
    for command in [
        &["verify"][..],
        &["status"],
        &["checkpoint"],
        &["key"],
        &["prove", "--sequence", "0"],
        &["repair"],
        &["backup", lab.path("copy").to_str().unwrap()],
        &["prune", "--before", "1d"],
    ] {
        let ran = lab.cli(command);
        assert_eq!(ran.exit, 2, "{command:?}");
        let printed = ran.stdout + &ran.stderr;
        assert!(
            printed.contains("there is no ledger here"),
            "{command:?}: {printed}"
        );
    }
    assert_eq!(fs::read_dir(lab.home.path()).unwrap().count(), 0);
}

#[test]
fn a_turn_is_proved_to_someone_with_only_the_key() {
    let (lab, reviewer) = (with_two_turns(), Lab::new());
    let proof = lab.cli(&["prove", "--session", "s", "--turn", "2"]).stdout;
    let digits = short_hash(&Digest::of_session_id("s"));
    assert_eq!(
        lab.cli(&["prove", "--session", &digits, "--turn", "2"])
            .stdout,
        proof
    );
    let file = reviewer.path("turn.tlog-proof");
    let check = |text: &str, key: &str| {
        fs::write(&file, text).unwrap();
        reviewer.cli(&[
            "verify-proof",
            file.to_str().unwrap(),
            "--key",
            key,
            "--json",
        ])
    };
    let checked = check(&proof, &lab.key());
    assert_eq!(checked.exit, 0);
    assert_eq!(checked.json()["record"], lab.records_of("turn-summary")[1]);

    let other_turn = lab.cli(&["prove", "--session", "s", "--turn", "1"]).stdout;
    let extra = |text: &str| text.lines().nth(1).unwrap().to_owned();
    let swapped = check(
        &proof.replace(&extra(&proof), &extra(&other_turn)),
        &lab.key(),
    );
    assert_eq!((swapped.exit, &swapped.json()["valid"]), (1, &json!(false)));
    assert_eq!(check(&proof, &with_two_turns().key()).exit, 1);
    assert_eq!(check("not a proof", &lab.key()).exit, 2);
    assert_eq!(lab.cli(&["prove", "--session", "s", "--turn", "3"]).exit, 2);
}

#[test]
fn a_session_key_is_given_only_for_a_recorded_session() {
    let lab = with_two_turns();
    let hash = Digest::of_session_id("s");
    let expected = lab.writer(NO_ROTATION).secret().session_key(Some(&hash));
    for session in ["s", &hash.to_string()] {
        assert_eq!(
            lab.cli(&["key", "--session", session]).stdout,
            format!("{expected}\n")
        );
    }
    assert_eq!(lab.cli(&["key", "--session", "typo"]).exit, 2);
}

#[test]
fn a_damaged_ledger_gives_no_checkpoint_key_or_proof_and_is_not_pruned() {
    let lab = Lab::with_events(20, SMALL_SEGMENTS);
    edit_lines(lab.active(), |it| drop(it.pop()));
    let files = lab.layout.chain_files().unwrap();
    for command in [
        &["checkpoint"][..],
        &["key"],
        &["prove", "--sequence", "1"],
        &["prune", "--before", "2999-01-01"],
    ] {
        let ran = lab.cli(command);
        assert_eq!((ran.exit, &*ran.stdout), (1, ""), "{command:?}");
    }
    assert_eq!(lab.layout.chain_files().unwrap(), files);
}

#[test]
fn prune_deletes_only_whole_old_segments_and_old_checkpoints_still_check() {
    let lab = Lab::with_events(3, SMALL_SEGMENTS);
    let kept = lab.keep_checkpoint("kept");
    let in_year_3000 = |seq| Entry {
        collected_at: 32_503_680_000_000,
        ..event(seq)
    };
    let mut entries = events(3..40);
    entries[20] = in_year_3000(23);
    let mut writer = lab.writer(SMALL_SEGMENTS);
    writer.append(&entries, Durability::Signed).unwrap();

    assert_eq!(
        lab.cli(&["prune", "--before", "30d", "--json"]).json()["records"],
        0
    );
    let pruned = lab
        .cli(&["prune", "--before", "2999-01-01", "--json"])
        .json();
    let first_left = lab.event_seqs()[0];
    assert!((18..=23).contains(&first_left), "{first_left}");
    assert_eq!(lab.records_of("pruned")[0]["files"], pruned["files"]);
    let report = lab.assert_status(&["--checkpoint", &kept], "intact");
    assert_eq!(report["pruned"], pruned["records"]);
    assert_eq!(lab.cli(&["prune", "--before", "soon"]).exit, 2);
}

#[test]
fn repair_deletes_nothing_and_is_a_finding_until_the_new_chain_is_pinned() {
    let lab = Lab::with_events(20, SMALL_SEGMENTS);
    let (old, old_checkpoint) = (lab.assert_intact(), lab.keep_checkpoint("old"));
    assert_eq!(
        lab.cli(&["repair", "--json"]).json(),
        json!({ "repaired": false })
    );
    edit_lines(lab.active(), |it| drop(it.pop()));
    let files = lab.layout.chain_files().unwrap();
    let contents: Vec<_> = files.iter().map(|it| fs::read(it).unwrap()).collect();

    let repair = lab.cli(&["repair", "--json"]).json();
    let restart = &lab.records_of("restart")[0];
    assert_eq!(restart["previousLogId"], old["logId"]);
    assert_eq!(restart["previousCheckpoint"]["size"], old["checkpointSize"]);
    for (index, (file, content)) in files.iter().zip(contents).enumerate() {
        let folder = std::path::Path::new(repair["folder"].as_str().unwrap());
        assert_eq!(
            fs::read(folder.join(file.file_name().unwrap())).unwrap(),
            content
        );
        assert_eq!(
            restart["files"][index]["fileHash"],
            Digest::sha256(content).to_string()
        );
    }
    lab.assert_status(&[], "restarted");
    assert_eq!(
        lab.cli(&["verify", "--checkpoint", &old_checkpoint]).exit,
        1
    );
    lab.assert_status(&["--key", repair["key"].as_str().unwrap()], "intact");
    lab.assert_status(&["--checkpoint", &lab.keep_checkpoint("new")], "intact");
}

#[test]
fn the_audit_plugins_chain_is_named_checked_and_set_aside() {
    for prefix in ["", "sha256:"] {
        let lab = Lab::new();
        let mut previous = Value::Null;
        let mut text = String::new();
        for sequence in 0..3 {
            let mut record = json!({
                "schemaVersion": 1, "sequence": sequence, "collectedAt": "2026-01-01T00:00:00Z",
                "previousRecordHash": previous, "kind": "session-event",
            });
            let hash = Digest::sha256(canonicalize(&record.to_string()).unwrap());
            previous = format!("{prefix}{}", hex::encode(hash.bytes())).into();
            record["recordHash"] = previous.clone();
            text += &format!("{record}\n");
        }
        fs::create_dir_all(lab.layout.folder()).unwrap();
        fs::write(lab.active(), &text).unwrap();
        assert!(
            lab.start()
                .unwrap_err()
                .contains("qiushi-dsh-evidence-audit")
        );
        lab.assert_status(&[], "unverifiable");
        assert_eq!(lab.assert_status(&["--chain-only"], "intact")["records"], 3);

        edit_lines(lab.active(), |it| drop(it.remove(1)));
        assert_eq!(
            lab.assert_status(&["--chain-only"], "damaged")["fault"]["line"],
            2
        );
        assert_eq!(lab.cli(&["repair"]).exit, 0);
        lab.start().unwrap();
    }
}

#[test]
fn a_receipts_file_shows_a_changed_row_but_not_a_deleted_one() {
    let lab = with_two_turns();
    let path = lab.home.receipts();
    let file = [path.to_str().unwrap()];
    assert_eq!(lab.assert_status(&file, "intact")["records"], 2);
    edit_lines(&path, |it| it[1] = it[1].replace("completed", "aborted"));
    assert_eq!(lab.assert_status(&file, "damaged")["fault"]["line"], 2);
    edit_lines(&path, |it| drop(it.pop()));
    assert_eq!(lab.assert_status(&file, "intact")["records"], 1);
}

#[test]
fn status_tells_paths_sizes_and_problems() {
    let lab = with_two_turns();
    let status = lab.cli(&["status", "--json"]);
    assert_eq!((status.exit, &status.json()["problems"]), (0, &json!([])));
    assert_eq!(status.json()["receipts"]["records"], 2);
    assert_eq!(status.json()["ledger"]["bytes"], lab.layout.bytes());

    append_bytes(lab.active(), b"{");
    let status = lab.cli(&["status"]);
    assert_eq!(status.exit, 1);
    assert!(status.stdout.contains(lab.active().to_str().unwrap()));
    assert!(status.stdout.contains("crash debris"));
}

#[test]
fn control_characters_in_a_path_stay_text() {
    let ran = Lab::new().cli(&["verify", "\x1b[2Jgone"]);
    assert!(ran.stdout.contains(r"\u{1b}[2Jgone"), "{}", ran.stdout);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let lab = with_two_turns();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(CLI);
    command.arg("verify").env("DSH_HOME", lab.home.path());
    let output = command.stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let lab = Lab::with_events(2, NO_ROTATION);
    append_bytes(lab.active(), &[vec![b'['; 40 << 20], vec![b'\n']].concat());
    let fault = &lab.assert_status(&[], "damaged")["fault"];
    assert_eq!(fault["cause"], "the line is longer than 32 MiB");
}
