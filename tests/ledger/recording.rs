//! The recorder when the ledger is locked, failing, damaged or anchored.

use std::fs;
use std::time::Duration;

use dsh_receipts::internal::disk::Lock;
use dsh_receipts::internal::recorder::QUEUE_BYTES;
use serde_json::{Value, json};

use crate::feed::{Feed, account};
use crate::lab::*;
use crate::started::until;

/// Of each summary: the turn, its checks' statuses and its flags.
fn summaries(lab: &Lab) -> Value {
    let brief = |summary: &Value| {
        let checks = summary["checks"].as_array().unwrap().iter();
        let statuses: Vec<_> = checks.map(|check| &check["status"]).collect();
        json!([summary["turn"], statuses, summary["flags"]])
    };
    lab.records_of("turn-summary").iter().map(brief).collect()
}

fn receipt_turns(lab: &Lab) -> Vec<u64> {
    let turn = |line: &String| serde_json::from_str::<Value>(line).unwrap()["turn"].as_u64();
    lines(&lab.home.receipts())
        .iter()
        .filter_map(turn)
        .collect()
}

fn hold_lock(lab: &Lab) -> Lock {
    Lock::exclusive(&lab.layout.lock(), Duration::from_secs(60)).unwrap()
}

fn has_warning(feed: &Feed, text: &str) -> bool {
    feed.warnings().iter().any(|line| line.contains(text))
}

#[test]
fn a_full_queue_drops_and_counts_but_keeps_turn_boundaries() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    let lock = hold_lock(&lab);
    feed.begin_turn();
    feed.pass_tests();
    // So many records that the writer stops taking more, and then more bytes than the queue holds.
    (0..10_000).for_each(|_| feed.event("step/start", json!({})));
    let text = "x".repeat(1 << 19);
    (0..QUEUE_BYTES >> 19).for_each(|_| feed.event("assistant/message", json!(text)));
    (0..10_000).for_each(|_| feed.event("step/start", json!({})));
    feed.end_turn();
    drop(lock);
    feed.settle();
    feed.whole_turn();
    let sent = feed.seq;
    let warnings = feed.close();

    lab.assert_intact();
    let (recorded, lost) = account(&lab.records());
    assert!(lost > 0);
    assert_eq!(recorded + lost, sent);
    let seqs = lab.event_seqs();
    let ranges = lab.records_of("gap").into_iter().flat_map(|gap| {
        let seq = |key| gap["ranges"][0][key].as_u64().unwrap();
        seq("firstEventSeq")..=seq("lastEventSeq")
    });
    let mut all: Vec<_> = ranges.chain(seqs).collect();
    all.sort();
    assert_eq!(all, Vec::from_iter(0..sent));
    let expected = json!([
        [1, ["inconclusive"], ["inconclusive", "incomplete"]],
        [2, ["succeeded"], []]
    ]);
    assert_eq!(summaries(&lab), expected);
    assert_eq!(receipt_turns(&lab), [2]);
    let about_losses = warnings
        .iter()
        .filter(|it| it.contains("could not keep up"));
    assert_eq!(about_losses.count(), 1);
}

#[test]
fn a_backlog_at_disposal_keeps_its_order_and_its_losses() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    let lock = hold_lock(&lab);
    // The writer stops taking blocks after so many records.
    (0..5000).for_each(|_| feed.event("step/start", json!({})));
    let text = json!("x".repeat(1 << 18));
    let mut lost = Vec::new();
    for turn in 1..=8 {
        feed.begin_turn();
        feed.pass_tests();
        feed.event("assistant/message", text.clone());
        if turn % 4 == 0 {
            lost.push(feed.seq);
            feed.malformed_event();
        }
        feed.end_turn();
    }
    feed.recorder.reject(None, None);
    feed.recorder.close();
    drop(lock);
    let sent = feed.seq;
    feed.close();

    lab.assert_intact();
    let kept = Vec::from_iter((0..sent).filter(|seq| !lost.contains(seq)));
    assert_eq!(lab.event_seqs(), kept);
    assert_eq!(account(&lab.records()), (sent - 2, 3));
    assert_eq!(receipt_turns(&lab), [1, 2, 3, 5, 6, 7]);
}

#[test]
fn an_empty_queue_admits_one_item_larger_than_itself() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    feed.begin_turn();
    feed.event("assistant/message", json!("x".repeat(QUEUE_BYTES / 2 + 1)));
    feed.end_turn();
    feed.close();
    assert_eq!(account(&lab.records()), (3, 0));
}

#[test]
fn a_busy_lock_starts_degraded_and_loses_nothing() {
    let lab = Lab::with_events(0, NO_ROTATION);
    let lock = hold_lock(&lab);
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    assert!(has_warning(&feed, "another process holds it"));
    feed.whole_turn();
    assert_eq!(receipt_turns(&lab), [1]);
    drop(lock);
    feed.close();
    assert_eq!(summaries(&lab), json!([[1, ["succeeded"], []]]));
    assert_eq!(lab.assert_intact()["gaps"], json!([]));
}

/// Puts a folder in a file's place until the result is called.
fn obstruct(path: std::path::PathBuf) -> impl FnOnce() {
    let away = path.with_extension("away");
    fs::rename(&path, &away).unwrap();
    fs::create_dir(&path).unwrap();
    move || {
        fs::remove_dir(&path).unwrap();
        fs::rename(away, path).unwrap();
    }
}

#[test]
fn turns_during_a_failing_disk_are_incomplete_and_get_no_row() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    let restore = obstruct(lab.layout.lock());
    feed.whole_turn();
    feed.begin_turn();
    feed.settle();
    restore();
    until("the gap, with no further event", || {
        fs::read_to_string(lab.active())
            .unwrap()
            .contains("write-failed")
    });
    feed.pass_tests();
    feed.end_turn();
    feed.whole_turn();
    feed.close();

    assert_eq!(account(&lab.records()), (7, 5));
    let incomplete = |turn| json!([turn, ["inconclusive"], ["inconclusive", "incomplete"]]);
    let expected = json!([incomplete(1), incomplete(2), [3, ["succeeded"], []]]);
    assert_eq!(summaries(&lab), expected);
    assert_eq!(receipt_turns(&lab), [3]);
    lab.assert_intact();
}

#[test]
fn losses_that_no_gap_could_record_are_announced_at_disposal() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    let _restore = obstruct(lab.layout.lock());
    feed.whole_turn();
    let last = feed.close().pop().unwrap();
    assert_eq!(
        last,
        "4 observations and 1 turn summary could not be written, and no gap record says so"
    );
}

#[test]
fn rows_wait_for_the_receipts_file_and_never_join_a_torn_one() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    append_bytes(&lab.home.receipts(), b"{\"schemaVer");
    let restore = obstruct(dsh_receipts::internal::disk::with_suffix(
        &lab.home.receipts(),
        ".lock",
    ));
    feed.whole_turn();
    assert!(has_warning(&feed, "receipts wait"));
    restore();
    feed.close();
    let rows = lines(&lab.home.receipts());
    assert_eq!((rows.len(), &*rows[0]), (2, "{\"schemaVer"));
    assert!(dsh_receipts::internal::receipt_v1::Receipt::verify_row(&rows[1]).is_ok());
}

#[test]
fn damage_while_running_stops_the_ledger_until_a_repair_and_receipts_go_on() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    feed.whole_turn();
    edit_lines(lab.active(), |it| drop(it.pop()));
    let damaged = fs::read(lab.active()).unwrap();
    feed.whole_turn();
    // On Windows the program's path is quoted if it has a backslash, which that of a cross build lacks.
    let endings: &[&str] = if cfg!(windows) {
        &[".exe", ".exe'"]
    } else {
        &[""]
    };
    let is_advised = |end| has_warning(&feed, &format!("dsh-receipts{end} repair --ledger"));
    assert!(endings.iter().any(is_advised));
    assert_eq!(fs::read(lab.active()).unwrap(), damaged);
    feed.begin_turn();
    feed.settle();

    assert_eq!(lab.cli(&["repair"]).exit, 0);
    feed.pass_tests();
    feed.end_turn();
    feed.settle();
    feed.whole_turn();
    feed.close();
    assert_eq!(receipt_turns(&lab), [1, 2, 3, 4]);
    let (recorded, lost) = account(&lab.records());
    assert_eq!(recorded + lost, 12);
    let incomplete = |turn| json!([turn, ["inconclusive"], ["inconclusive", "incomplete"]]);
    let expected = json!([incomplete(2), incomplete(3), [4, ["succeeded"], []]]);
    assert_eq!(summaries(&lab), expected);
    assert_eq!(
        lab.assert_status(&[], "restarted")["unclosedInstances"],
        json!([])
    );
}

#[test]
fn damage_refuses_a_first_load_but_not_a_reload() {
    let lab = Lab::with_events(3, NO_ROTATION);
    edit_lines(lab.active(), |it| drop(it.remove(1)));
    let refusal = Feed::start(&lab.home, Value::Null).err().unwrap();
    assert!(refusal.contains("line 2"), "{refusal}");

    let mut feed = Feed::load(&lab.home, Value::Null, true).unwrap();
    assert!(has_warning(&feed, "the ledger is stopped"));
    feed.whole_turn();
    feed.close();
    assert_eq!(receipt_turns(&lab), [1]);
    assert_eq!(lines(lab.active()).len(), 3);
}

#[test]
fn an_offline_anchor_is_a_warning_and_is_caught_up_later() {
    let lab = Lab::new();
    let anchors = lab.path("mount").join("anchors");
    fs::write(lab.path("mount"), "not mounted").unwrap();
    let mut feed = Feed::start(&lab.home, json!({ "evidence": { "anchorDir": anchors } })).unwrap();
    feed.whole_turn();
    until("the warning", || {
        has_warning(&feed, "not copied to anchorDir")
    });

    fs::remove_file(lab.path("mount")).unwrap();
    feed.whole_turn();
    feed.close();
    let log_id = lab.assert_intact()["logId"].as_str().unwrap().to_owned();
    let anchor = anchors.join(format!("evidence-receipts.jsonl.{log_id}.checkpoint"));
    until("the last checkpoint", || {
        fs::read(&anchor).ok() == fs::read(lab.layout.checkpoint()).ok()
    });
}

#[test]
fn an_anchor_that_comes_online_ahead_of_the_ledger_is_kept_and_stops_it() {
    let lab = Lab::with_events(100, NO_ROTATION);
    let (ahead, log_id) = (
        lab.keep_checkpoint("ahead"),
        lab.assert_intact()["logId"].clone(),
    );
    edit_lines(lab.active(), |it| it.truncate(5));
    lab.sign_again();
    let anchors = lab.path("anchors");
    let mut feed = Feed::start(&lab.home, json!({ "evidence": { "anchorDir": anchors } })).unwrap();

    let name = format!(
        "evidence-receipts.jsonl.{}.checkpoint",
        log_id.as_str().unwrap()
    );
    fs::create_dir(&anchors).unwrap();
    fs::copy(&ahead, anchors.join(&name)).unwrap();
    until("the ledger to stop", || {
        feed.whole_turn();
        has_warning(&feed, "the ledger is stopped")
    });
    feed.close();
    assert_eq!(
        fs::read(anchors.join(name)).unwrap(),
        fs::read(ahead).unwrap()
    );
}

#[test]
fn summaries_beyond_those_that_wait_are_counted() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    let restore = obstruct(lab.layout.lock());
    for _ in 0..260 {
        feed.begin_turn();
        feed.end_turn();
    }
    feed.settle();
    restore();
    feed.close();

    assert_eq!(lab.records_of("turn-summary").len(), 256);
    assert_eq!(lab.assert_intact()["gaps"][0]["summaries"], 4);
    for command in ["log", "verify"] {
        let shown = lab.cli(&[command]).stdout;
        assert!(
            shown.contains("520 observations and 4 turn summaries lost"),
            "{shown}"
        );
    }
}

/// Runs the command that a message ends in, and returns what it printed.
#[track_caller]
fn paste(lab: &Lab, message: &str) -> String {
    let (_, command) = message.split_once(", run: ").expect(message);
    let mut shell = std::process::Command::new(if cfg!(windows) { "pwsh" } else { "sh" });
    // CREATE_NO_WINDOW. Under Wine, PowerShell runs only in the console that this gives it.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut shell, 0x0800_0000);
    shell.env("DSH_HOME", lab.home.path());
    let ran = shell.args(["-c", command]).output().unwrap();
    assert!(ran.status.success(), "{ran:?}");
    String::from_utf8(ran.stdout).unwrap()
}

#[test]
fn a_secret_that_is_deleted_stops_the_ledger_until_it_is_back() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    feed.whole_turn();
    fs::rename(lab.home.secret(), lab.path("away")).unwrap();
    feed.whole_turn();
    assert!(has_warning(&feed, "the secret is missing"));
    assert_eq!(lab.records_of("turn-summary").len(), 1);

    fs::rename(lab.path("away"), lab.home.secret()).unwrap();
    feed.whole_turn();
    feed.whole_turn();
    feed.close();
    assert_eq!(summaries(&lab)[1][2], json!(["inconclusive", "incomplete"]));
    assert_eq!(summaries(&lab)[3], json!([4, ["succeeded"], []]));
    assert_eq!(receipt_turns(&lab), [1, 2, 3, 4]);
    lab.assert_intact();
}

#[test]
fn the_advice_for_a_deleted_secret_works_after_a_restart() {
    let lab = Lab::new();
    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    fs::remove_file(lab.home.secret()).unwrap();
    feed.whole_turn();
    assert!(has_warning(&feed, "at DSH's next start"));
    paste(&lab, &feed.warnings()[0]);
    feed.whole_turn();
    feed.close();

    let mut feed = Feed::start(&lab.home, Value::Null).unwrap();
    feed.whole_turn();
    feed.close();
    assert_eq!(summaries(&lab), json!([[1, ["succeeded"], []]]));
    lab.assert_status(&[], "restarted");
}

#[test]
fn the_advice_for_a_deleted_folder_lets_the_running_plugin_go_on() {
    for (is_anchored, is_begun_anew) in [(false, false), (true, false), (false, true)] {
        let lab = Lab::new();
        let anchors = is_anchored.then(|| lab.path("anchors"));
        let mut feed =
            Feed::start(&lab.home, json!({ "evidence": { "anchorDir": anchors } })).unwrap();
        feed.whole_turn();
        if let Some(anchors) = &anchors {
            let is_anchor = |file: fs::DirEntry| file.path().extension().unwrap() == "checkpoint";
            until("the anchor", || {
                fs::read_dir(anchors).is_ok_and(|it| it.flatten().any(is_anchor))
            });
        }
        fs::remove_dir_all(lab.layout.folder()).unwrap();
        if is_begun_anew {
            lab.start().unwrap();
        }
        feed.whole_turn();
        let advice = feed.warnings().remove(0);
        assert!(paste(&lab, &advice).contains("Started a new chain"));
        assert!(paste(&lab, &advice).contains("Nothing to repair"));

        feed.whole_turn();
        feed.whole_turn();
        feed.close();
        assert_eq!(summaries(&lab)[2], json!([4, ["succeeded"], []]));
        lab.assert_status(&[], "restarted");
    }
}

#[test]
fn the_advice_for_a_deleted_folder_lets_an_anchored_plugin_load() {
    let lab = Lab::new();
    let config = json!({ "evidence": { "anchorDir": lab.path("anchors") } });
    let mut feed = Feed::start(&lab.home, config.clone()).unwrap();
    feed.whole_turn();
    feed.close();
    fs::remove_dir_all(lab.layout.folder()).unwrap();
    paste(&lab, &Feed::start(&lab.home, config.clone()).err().unwrap());
    assert_eq!(Feed::start(&lab.home, config).unwrap().close(), [""; 0]);
}
