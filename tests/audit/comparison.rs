//! `audit`: what it finds in a changed log, and what it must not take for a change.

use std::fs;

use dsh_receipts::internal::digest::{Digest, Hashing};
use dsh_receipts::internal::identifier::Identifier;
use dsh_receipts::internal::ledger::Record;
use dsh_receipts::internal::ledger::record::{Gap, GapRange, GapReason, ToolResult};
use serde_json::{Value, json};

use crate::home::{Chunks, Home};
use crate::session::Session;

/// Seqs: 0 turn/start; 1-7 and 8-14 the steps, with chunks at 2-4 and 9-11; 15 turn/end.
fn two_steps(id: &str) -> Session {
    let mut session = Session::new(id);
    session.begin().edit("a.js").bash("npm test", 1).end();
    session
}

#[track_caller]
fn audit(home: &Home, arguments: &[&str], exit: i32) -> Value {
    home.json(&[&["audit"], arguments].concat(), exit).remove(0)
}

/// Each entry of a list as `word first-last`.
fn ranges(list: &Value, word: &str) -> Vec<String> {
    let range = |it: &Value| {
        let word = it[word].as_str().unwrap_or(word);
        format!("{word} {}-{}", it["firstSeq"], it["lastSeq"])
    };
    list.as_array().unwrap().iter().map(range).collect()
}

#[track_caller]
fn findings(home: &Home) -> Vec<String> {
    ranges(&audit(home, &[], 1)["sessions"][0]["findings"], "cause")
}

#[test]
fn every_change_and_removal_is_named_in_every_mode() {
    let session = two_steps("s");
    for hashing in [Hashing::Keyed, Hashing::Plain] {
        for chunks in [Chunks::Folded, Chunks::Each] {
            let home = Home::new();
            let mut plugin = home.plugin(hashing, chunks);
            plugin.see(&session, 0);
            plugin.close();
            home.store(&session);
            assert_eq!(audit(&home, &[], 0)["sessions"][0]["events"]["matched"], 16);

            for seq in 0..session.events.len() {
                let (range, removal) = match (chunks, seq) {
                    (Chunks::Folded, 2..=4) => ("2-4".to_owned(), "partly-removed"),
                    (Chunks::Folded, 9..=11) => ("9-11".to_owned(), "partly-removed"),
                    _ => (format!("{seq}-{seq}"), "removed"),
                };
                let mut changed = session.clone();
                changed.events[seq]["data"]["x"] = 1.into();
                home.store(&changed);
                assert_eq!(findings(&home), [format!("data {range}")]);
                changed.events.remove(seq);
                home.store(&changed);
                assert_eq!(findings(&home), [format!("{removal} {range}")]);
            }
        }
    }
}

#[test]
fn changes_to_the_envelope_and_the_order_are_named() {
    type Change = fn(&mut Vec<Value>);
    let cases: [(Change, &[&str]); 7] = [
        (|events| events[5]["type"] = "x".into(), &["type 5-5"]),
        (|events| events[5]["time"] = 1.into(), &["time 5-5"]),
        (|events| events[3]["time"] = 1.into(), &["data 2-4"]),
        (|events| events[3]["type"] = "x".into(), &["type 2-4"]),
        (
            |events| events[5]["ignorable"] = true.into(),
            &["ignorable 5-5"],
        ),
        (|events| events.insert(6, events[5].clone()), &["order 5-5"]),
        (|events| events.swap(5, 6), &["removed 5-5", "order 5-5"]),
    ];
    let session = two_steps("s");
    let home = Home::with(&[&session]);
    for (change, expected) in cases {
        let mut changed = session.clone();
        change(&mut changed.events);
        home.store(&changed);
        assert_eq!(findings(&home), expected);
    }
}

#[test]
fn a_subagent_that_was_given_another_parent_differs() {
    let mut child = Session::new("parent").subagent("child");
    child.begin().end();
    let home = Home::with(&[&child]);
    child.header["parentSession"] = "other".into();
    home.store(&child);
    assert_eq!(audit(&home, &[], 1)["sessions"][0]["headerAltered"], true);
}

#[test]
fn people_are_told_the_session_the_seq_and_what_is_outside() {
    let mut session = two_steps("s");
    session.header["id"] = "s\u{202e}".into();
    let home = Home::with(&[&session]);
    let digest = Digest::sha256("");
    let mut plugin = home.plugin(Hashing::Plain, Chunks::Folded);
    plugin.write(Record::ToolResult(ToolResult {
        tool_name: Identifier::new("bash"),
        call_id_hash: digest,
        root_call_id_hash: digest,
        session_id_hash: Some(session.hash()),
        arguments_hash: None,
        outcome_hash: digest,
        is_error: false,
        has_parent: false,
        error_code: None,
    }));
    let path = home.store(&session);
    fs::write(path, session.text().replace("code: 1", "code: 0")).unwrap();
    let ran = home.run(&["audit"]);
    assert_eq!(ran.exit, 1);
    for expected in [
        "session s\\u{202e}: differs",
        "15 matched, 1 altered",
        "seq 13 (tool/result): its data differs",
        "1 tool-result record: DSH does not store those values",
    ] {
        assert!(ran.stdout.contains(expected), "{}", ran.stdout);
    }
}

#[test]
fn deleted_and_unrecorded_sessions_are_listed_apart() {
    let (kept, deleted) = (two_steps("kept"), two_steps("deleted"));
    let home = Home::with(&[&kept, &deleted]);
    fs::remove_file(home.store(&deleted)).unwrap();
    home.store(&two_steps("older"));
    let found = audit(&home, &[], 0);
    assert_eq!(found["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(found["absent"][0]["sessionIdHash"], json!(deleted.hash()));
    assert_eq!(found["absent"][0]["events"], 16);
    assert_eq!(found["unrecorded"][0]["sessionId"], "older");
}

#[test]
fn people_get_two_lines_when_all_is_well_and_else_the_sessions_that_differ() {
    let [mut longer, mut other, deleted] = ["longer", "other", "deleted"].map(two_steps);
    let home = Home::with(&[&longer, &other, &deleted]);
    fs::remove_file(home.store(&deleted)).unwrap();
    home.store(longer.begin().end());
    assert_eq!(
        home.run(&["audit"]).stdout,
        "consistent: nothing recorded is altered or missing in 2 stored logs\n  \
         32 events matched, 2 events never observed, 1 log absent; --json has the details\n"
    );
    other.events.remove(5);
    home.store(&other);
    let shown = home.run(&["audit"]).stdout;
    assert!(
        shown.contains("session other: differs") && !shown.contains("longer"),
        "{shown}"
    );
    assert!(shown.contains(&deleted.hash().to_string()), "{shown}");
}

#[test]
fn an_unreadable_log_is_named_and_the_rest_go_on() {
    let (mut good, bad) = (two_steps("good"), two_steps("bad"));
    let home = Home::with(&[&good, &bad]);
    let path = home.store(&bad);
    fs::write(&path, "nonsense").unwrap();
    let found = audit(&home, &[], 2);
    assert_eq!(found["unreadable"][0]["file"], json!(path));
    assert_eq!(found["absent"][0]["maybeUnreadable"], true);
    assert_eq!(found["sessions"][0]["status"], "consistent");
    audit(&home, &["--session", "good"], 0);
    assert_eq!(home.run(&["audit", "--session", "typo"]).exit, 2);

    good.events.remove(5);
    home.store(&good);
    assert_eq!(findings(&home), ["removed 5-5"]);
}

#[test]
fn a_damaged_ledger_is_compared_with_nothing() {
    let home = Home::with(&[&two_steps("s")]);
    let text = fs::read_to_string(home.ledger()).unwrap();
    fs::write(home.ledger(), text.replace("tool/call", "tool/cell")).unwrap();
    let ran = home.run(&["audit"]);
    assert_eq!((ran.exit, &*ran.stdout), (2, ""));
    assert!(ran.stderr.contains("evidence-receipts.jsonl"));
}

#[test]
fn what_was_never_observed_is_explained() {
    let mut fork = two_steps("parent").fork("fork");
    let home = Home::new();
    let mut plugin = home.plugin(Hashing::Keyed, Chunks::Folded);
    plugin.see(fork.begin(), 17);
    plugin.write(Record::Gap(Gap {
        summaries: None,
        count: 1,
        reason: GapReason::QueueFull.into(),
        ranges: vec![GapRange {
            session_id_hash: fork.hash(),
            first_event_seq: Some(18),
            last_event_seq: Some(18),
        }],
        truncated: false,
    }));
    plugin.close();
    // The mode may change at a reload.
    let mut plugin = home.plugin(Hashing::Plain, Chunks::Each);
    plugin.see(fork.title("a").title("b").end(), 20);
    plugin.close();
    home.store(fork.title("c"));
    assert_eq!(
        ranges(
            &audit(&home, &[], 0)["sessions"][0]["neverObserved"],
            "reason"
        ),
        [
            "inherited 0-15",
            "before-first-record 16-16",
            "dropped 18-18",
            "between-records 19-19",
            "after-last-record 21-21"
        ]
    );

    fork.events.remove(3);
    home.store(&fork);
    assert_eq!(findings(&home), ["removed 3-3"]);
}

/// The plugin saw `two_steps` up to its last result and crashed.
fn crashed() -> (Home, Session) {
    let (home, mut session) = (Home::new(), two_steps("s"));
    session.events.truncate(14);
    (home.plugin(Hashing::Keyed, Chunks::Folded)).see(&session, 0);
    (home, session)
}

#[test]
fn a_crash_excuses_only_what_dsh_may_not_have_stored() {
    let (home, session) = crashed();
    for stored in 0..14 {
        let mut cut = session.clone();
        cut.events.truncate(stored);
        home.store(&cut);
        // DSH flushes before each step, and the second began at seq 8.
        let found = audit(&home, &[], i32::from(stored < 8));
        let events = &found["sessions"][0]["events"];
        let (missing, unconfirmed) = (&events["missing"], &events["unconfirmed"]);
        match stored {
            0..=7 => assert_eq!((missing, unconfirmed), (&json!(14 - stored), &json!(0))),
            9..=11 => assert_eq!((missing, unconfirmed), (&json!(0), &json!(5))),
            _ => assert_eq!((missing, unconfirmed), (&json!(0), &json!(14 - stored))),
        }
    }
}

#[test]
fn a_crash_does_not_excuse_a_changed_last_event() {
    let (home, mut session) = crashed();
    session.events[13]["data"]["x"] = 1.into();
    home.store(&session);
    assert_eq!(findings(&home), ["data 13-13"]);
}

#[test]
fn a_crash_does_not_excuse_events_that_were_long_since_written() {
    let (home, mut session) = (Home::new(), two_steps("s"));
    let mut later = Session::new("later");
    let mut plugin = home.plugin(Hashing::Keyed, Chunks::Folded);
    plugin.see(&session, 0);
    plugin.see(later.at(session.time + 60_000).begin(), 0);
    session.events.pop();
    home.store(&session);
    assert_eq!(findings(&home), ["removed 15-15"]);
}

#[test]
fn a_resume_may_write_other_events_at_the_lost_seqs() {
    let (home, mut session) = crashed();
    session.events.truncate(13);
    session.close_interrupted().resume();
    let mut plugin = home.plugin(Hashing::Keyed, Chunks::Folded);
    plugin.see(session.begin().end(), 17);
    plugin.close();
    home.store(&session);
    let found = &audit(&home, &[], 0)["sessions"][0];
    assert_eq!(ranges(&found["unconfirmed"], "lost"), ["lost 13-13"]);
    assert_eq!(found["events"]["matched"], 15);

    session.events[12]["data"]["name"] = "read".into();
    home.store(&session);
    assert_eq!(findings(&home)[0], "data 12-12");
}

#[test]
fn each_generation_is_held_against_the_records_of_its_format() {
    let old = two_steps("s");
    let home = Home::with(&[&old]);
    let mut migrated = Session::new("s");
    migrated.header["version"] = 4.into();
    home.store(migrated.begin().end());
    assert_eq!(audit(&home, &[], 0)["unrecorded"][0]["format"], 4);

    let mut plugin = home.plugin(Hashing::Keyed, Chunks::Folded);
    plugin.see(migrated.resume().begin().end(), 3);
    plugin.close();
    home.store(&migrated);
    let sessions = &audit(&home, &[], 0)["sessions"];
    assert_eq!(sessions[0]["events"]["matched"], 16);
    assert_eq!(sessions[1]["events"]["matched"], 2);

    fs::remove_file(home.store(&old)).unwrap();
    assert_eq!(audit(&home, &[], 0)["absent"][0]["format"], 0);
}

#[test]
fn a_reviewer_can_test_the_one_session_that_was_handed_over() {
    let (mut shared, private) = (two_steps("shared"), two_steps("private"));
    let owner = Home::with(&[&shared, &private]);
    let public_key = owner.run(&["key"]).stdout;
    let session_key = owner.run(&["key", "--session", "shared"]).stdout;
    fs::remove_file(owner.secret()).unwrap();
    let ledger = owner.ledger();
    let pinned = [
        "--ledger",
        ledger.to_str().unwrap(),
        "--key",
        public_key.trim(),
    ];
    let handed = [&pinned[..], &["--session-key", session_key.trim()]].concat();

    // The second reviewer has a ledger and a secret of their own.
    for (reviewer, problem) in [
        (Home::new(), "no-secret"),
        (Home::with(&[]), "wrong-secret"),
    ] {
        let log = reviewer.store(&shared);
        let found = audit(
            &reviewer,
            &[&[log.to_str().unwrap()], &handed[..]].concat(),
            0,
        );
        assert_eq!(found["sessions"][0]["events"]["matched"], 16);
        assert_eq!(
            audit(&reviewer, &pinned, 2)["sessions"][0]["keyProblem"],
            problem
        );

        // Even the right guess at every event of the other session confirms nothing.
        reviewer.store(&private);
        let found = &audit(&reviewer, &handed, 2)["sessions"][0];
        assert_eq!(found["keyProblem"], "session-key-does-not-fit");
        assert_eq!(found["events"]["matched"], 0);
    }

    let reviewer = Home::new();
    shared.events[12]["data"]["name"] = "read".into();
    reviewer.store(&shared);
    let found = audit(&reviewer, &handed, 1);
    assert_eq!(
        ranges(&found["sessions"][0]["findings"], "cause"),
        ["data 12-12"]
    );
}

#[test]
fn a_path_that_holds_no_recorded_log_proves_nothing() {
    let home = Home::with(&[&two_steps("s")]);
    let other = home.store(&two_steps("other"));
    for path in [other, home.path().join("nowhere")] {
        assert_eq!(
            audit(&home, &[path.to_str().unwrap()], 2)["status"],
            "cannot-tell"
        );
    }
}

#[test]
fn the_digits_that_log_shows_name_a_session_everywhere_unless_several_have_them() {
    // The hashes of the first two begin with the same eight digits.
    let sessions = ["s20850", "s86034", "other"].map(two_steps);
    let home = Home::with(&sessions.each_ref());
    let digits =
        |place: usize, count| hex::encode(sessions[place].hash().bytes())[..count].to_owned();
    let run = |command: &[&str], name: &str| home.run(&[command, &["--session", name]].concat());
    for command in [&["key"][..], &["audit", "--json"], &["scan"]] {
        for (place, name) in [(2, digits(2, 8).to_uppercase()), (1, digits(1, 12))] {
            let (ran, by_id) = (run(command, &name), run(command, sessions[place].id()));
            assert_eq!((ran.exit, ran.stdout), (0, by_id.stdout), "{command:?}");
        }
    }
    for command in [
        &["key"][..],
        &["audit"],
        &["scan"],
        &["log"],
        &[
            "report",
            "--out",
            home.path().join("r.html").to_str().unwrap(),
        ],
        &["prove", "--turn", "1"],
    ] {
        let ran = run(command, &digits(0, 8));
        assert_eq!((ran.exit, &*ran.stdout), (2, ""), "{command:?}");
        for candidate in &sessions[..2] {
            assert!(
                ran.stderr.contains(&candidate.hash().to_string()),
                "{}",
                ran.stderr
            );
        }
    }
    assert_eq!(run(&["key"], &digits(2, 7)).exit, 2);
}
