//! `backup`, of a ledger at rest and of one that is being written.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use dsh_receipts::internal::ledger::{self, Durability, Source, Status};
use serde_json::{Value, json};

use crate::feed::Feed;
use crate::lab::*;
use crate::sharing::append;

/// Backs up into an empty home of its own. Returns that home and the answer.
#[track_caller]
fn back_up(lab: &Lab, options: &[&str]) -> (Lab, Value) {
    let copy = Lab::new();
    let command = ["backup", "--json", copy.home.path().to_str().unwrap()];
    let ran = lab.cli(&[&command, options].concat());
    assert_eq!((ran.exit, &*ran.stderr), (0, ""));
    (copy, ran.json())
}

/// Each file below a folder with its content, apart from locks and indexes.
fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name();
    let paths = entries.into_iter().map(|it| it.unwrap().into_path());
    let is_left_out = |name: &str| name.ends_with("lock") || name.ends_with(".index");
    (paths.filter(|path| path.is_file() && !is_left_out(path.to_str().unwrap())))
        .map(|path| {
            let name = path.strip_prefix(folder).unwrap().to_owned();
            (name, fs::read(&path).unwrap())
        })
        .collect()
}

#[test]
fn each_backup_is_intact_while_another_process_writes_rotates_and_prunes() {
    let lab = Lab::with_events(1, SMALL_SEGMENTS);
    let is_over = AtomicBool::new(false);
    let write = |durability, prunes: bool| {
        let mut writer = lab.writer(SMALL_SEGMENTS);
        for round in (1..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
            append(&mut writer, 0..3, durability);
            if prunes && round % 3 == 0 {
                ledger::prune(lab.options(NO_ROTATION), i64::MAX, |_| {}).unwrap();
            }
            // As the plugin does between batches, the writer lets others have the lock.
            thread::sleep(std::time::Duration::from_millis(2));
        }
    };
    let back_up_until_pruned_often = || {
        let (mut size, mut pruned) = (0, Vec::new());
        while pruned.len() < 12 {
            let (copy, answer) = back_up(&lab, &[]);
            let report = copy.assert_intact();
            assert_eq!(report["records"], answer["records"]);
            let signed = report["checkpointSize"].as_u64().unwrap();
            assert!(signed >= size);
            size = signed;
            pruned.push(report["pruned"].clone());
            pruned.dedup();
            // The copy is a true past of the ledger, and not merely sound in itself.
            let checkpoint = copy.keep_checkpoint("kept");
            lab.assert_status(&["--checkpoint", &checkpoint], "intact");
            if is_over.load(Ordering::Relaxed) {
                break;
            }
        }
    };
    thread::scope(|scope| {
        // Whichever thread ends first, also by a panic, ends the others.
        struct Ending<'a>(&'a AtomicBool);
        impl Drop for Ending<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        let _ending = Ending(&is_over);
        for (durability, prunes) in [(Durability::Written, false), (Durability::Signed, true)] {
            let (ending, write) = (Ending(&is_over), &write);
            scope.spawn(move || {
                let _ending = ending;
                write(durability, prunes);
            });
        }
        back_up_until_pruned_often();
    });
}

#[test]
fn a_writer_and_a_prune_get_the_lock_in_the_middle_of_a_copy() {
    // A copy outlasts the prune of a few segments. After that of many it begins again.
    for (segments, begins_again) in [(5, false), (70, true)] {
        let lab = Lab::with_events(segments, 1);
        let before = lab.assert_intact();
        let source = Source::open(lab.active(), Default::default(), &lab.home).unwrap();
        let mut writer = Some(lab.writer(1));
        let meanwhile = |_| {
            if let Some(mut writer) = writer.take() {
                writer.append(&events(0..2), Durability::Signed).unwrap();
                ledger::prune(lab.options(NO_ROTATION), i64::MAX, |_| {}).unwrap();
            }
        };
        let copy = Lab::new();
        let report = ledger::copy(&source, copy.layout.folder(), meanwhile).unwrap();
        assert_eq!(report.status, Status::Intact);

        let after = lab.assert_intact();
        assert_ne!(after["pruned"], 0);
        let (expected, found) = (if begins_again { after } else { before }, copy.verify(&[]));
        for field in ["status", "records", "pruned", "checkpointSize"] {
            assert_eq!(found[field], expected[field], "{field} of {segments}");
        }
    }
}

#[test]
fn a_backup_has_every_file_and_the_plugin_goes_on_from_it() {
    let lab = Lab::with_events(3, NO_ROTATION);
    assert_eq!(lab.cli(&["repair", "--force"]).exit, 0);
    append_bytes(lab.active(), b"{\"torn");
    let play = |lab: &Lab| {
        let config = json!({ "evidence": { "segmentBytes": 4096 } });
        let mut feed = Feed::start(&lab.home, config).unwrap();
        (0..3).for_each(|_| feed.whole_turn());
        feed.close();
    };
    play(&lab);
    assert_eq!(lab.cli(&["prune", "--before", "2999-01-01"]).exit, 0);
    play(&lab);
    let cosigned = format!("{}.0123abcd.cosigned", lab.active().display());
    fs::copy(lab.layout.checkpoint(), cosigned).unwrap();

    let (copy, answer) = back_up(&lab, &[]);
    let files = contents(lab.home.path());
    assert!(contents(copy.home.path()) == files);
    for part in [
        ".set-aside-",
        ".debris-",
        ".leaves",
        ".cosigned",
        "secret",
        "v1",
    ] {
        let is_it = |(name, _): &(PathBuf, _)| name.to_str().unwrap().contains(part);
        assert!(files.iter().any(is_it), "{part}");
    }
    let stated = ["status", "hasSecret", "hasReceipts"].map(|field| answer[field].clone());
    assert_eq!(stated, [json!("restarted"), json!(true), json!(true)]);
    assert_eq!(fs::read_dir(copy.home.path()).unwrap().count(), 3);
    #[cfg(unix)]
    for entry in walkdir::WalkDir::new(copy.home.path()).min_depth(1) {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(entry.unwrap().path().metadata().unwrap().mode() & 0o077, 0);
    }

    play(&copy);
    let kept = lab.keep_checkpoint("kept");
    let report = copy.assert_status(&["--checkpoint", &kept], "intact");
    assert!(report["records"].as_u64() > answer["records"].as_u64());
}

#[test]
fn a_backup_says_whether_it_has_the_secret_and_never_takes_another_ledgers() {
    let (lab, other) = (Lab::with_events(9, SMALL_SEGMENTS), Lab::with_events(1, 1));
    let (key, file) = (lab.key(), lab.active().to_str().unwrap());
    for (owner, options, words) in [
        (&lab, &[][..], "included, so keep the copy private"),
        (&lab, &["--without-secret"], "left out"),
        (&other, &["--ledger", file, "--key", &key], "not found"),
    ] {
        let copy = Lab::new();
        let command = ["backup", copy.home.path().to_str().unwrap()];
        let stdout = owner.cli(&[&command, options].concat()).stdout;
        assert!(stdout.contains(words), "{stdout}");
        assert_eq!(copy.home.secret().exists(), options.is_empty());
        copy.assert_status(&["--key", &key], "intact");
    }
}

#[cfg(unix)]
#[test]
fn a_ledger_of_another_name_keeps_it_and_the_printed_command_verifies_the_copy() {
    let mut lab = Lab::new();
    lab.layout = ledger::Layout::new(lab.path("own.jsonl"));
    append(&mut lab.writer(SMALL_SEGMENTS), 0..9, Durability::Signed);
    let (file, folder) = (lab.active().to_str().unwrap(), lab.path("new/copy"));
    let ran = lab.cli(&["backup", folder.to_str().unwrap(), "--ledger", file]);
    let (_, command) = ran.stdout.split_once(" dsh-receipts ").unwrap();
    let verified = Lab::new().cli(&Vec::from_iter(command.split_whitespace()));
    assert_eq!(verified.exit, 0);
    let copied = folder.join("evidence-audit/own.jsonl");
    assert!(verified.stdout.contains(copied.to_str().unwrap()));
    assert!(verified.stdout.contains("it comes from the secret"));
}

#[test]
fn a_used_folder_or_a_damaged_ledger_is_refused_and_nothing_is_left() {
    let lab = Lab::with_events(20, SMALL_SEGMENTS);
    let (earlier, _) = back_up(&lab, &[]);
    let files = contents(earlier.home.path());
    for (target, words) in [
        (earlier.home.path(), "is not empty"),
        (earlier.active(), "cannot list"),
    ] {
        let ran = lab.cli(&["backup", target.to_str().unwrap()]);
        assert_eq!(ran.exit, 2);
        assert!(ran.stderr.contains(words), "{}", ran.stderr);
    }
    assert!(contents(earlier.home.path()) == files);

    let (segment, empty) = (lab.segment_paths().remove(0), Lab::new());
    edit_lines(&segment, |lines| drop(lines.remove(2)));
    let ran = lab.cli(&["backup", empty.home.path().to_str().unwrap()]);
    assert_eq!((ran.exit, &*ran.stdout), (1, ""));
    let place = format!("{}, line 3", segment.display());
    assert!(ran.stderr.contains(&place), "{}", ran.stderr);
    assert_eq!(fs::read_dir(empty.home.path()).unwrap().count(), 0);
}
