//! A gate does not answer while DSH has stored a turn that the ledger lacks.

use std::fs;

use dsh_receipts::internal::ledger::record::now_ms;
use serde_json::json;

use crate::home::{Home, short};
use crate::reply::*;

const GATES: [&str; 5] = [
    "--require test",
    "--fail-on failed",
    "--final --fail-on any --json",
    "--final -n 1 --require test",
    "-n 1 --fail-on failed --flagged",
];
const HOUR: i64 = 3_600_000;

pub fn passed() -> Home {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", pass()));
    home
}

pub fn fail_unrecorded(home: &mut Home) -> &mut Home {
    home.host.begin().bash("pytest", fail()).end();
    home.store_only()
}

#[track_caller]
fn assert_lacks(home: &Home, options: &str, session: usize, turn: u64) {
    let ran = home.run(&format!("log {options}"));
    let named = format!(
        "{} (session-{session}): DSH stored turn {turn} ",
        short(session)
    );
    assert!(
        ran.exit == 2 && ran.stderr.contains(&named),
        "{options}: {ran:?}"
    );
    assert!(
        ran.stderr
            .contains("evidence-receipts.jsonl lacks turns of 1 session.")
    );
}

#[track_caller]
fn assert_passes(home: &Home, options: &str) {
    let ran = home.run(&format!("log {options}"));
    assert_eq!(ran.exit, 0, "{options}: {ran:?}");
}

#[test]
fn a_later_turn_is_told_by_its_number_even_if_the_clock_was_set_back() {
    let mut home = passed();
    home.host.time -= HOUR;
    fail_unrecorded(&mut home);
    GATES
        .iter()
        .for_each(|gate| assert_lacks(&home, gate, 0, 2));
    assert_eq!(home.run("log").exit, 0);
}

#[test]
fn a_later_session_counts_within_the_selection_only() {
    let mut home = passed();
    home.host.session(json!({ "cwd": "/srv/other" }));
    fail_unrecorded(&mut home);
    GATES
        .iter()
        .for_each(|gate| assert_lacks(&home, gate, 1, 1));
    assert_lacks(&home, "--require test --project other", 1, 1);
    assert_passes(&home, "--require test --project app");
    assert_passes(&home, "--require test --session session-0");

    home.host.time += 24 * HOUR;
    home.host.session(json!({}));
    home.turn(|it| it.bash("pytest", pass()));
    assert_lacks(&home, "--require test", 1, 1);
    assert_lacks(&home, "--require test --final -n 2", 1, 1);
    assert_passes(&home, "--require test --final -n 1");
    assert_passes(&home, "--require test -n 1");
    assert_passes(&home, "--require test --since 2026-08-14");
}

#[test]
fn an_older_finding_is_no_answer_either() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", fail()));
    assert_lacks(fail_unrecorded(&mut home), "--final --require test", 0, 2);
}

#[test]
fn a_turn_between_recorded_ones_counts() {
    let mut home = passed();
    fail_unrecorded(&mut home).turn(|it| it);
    assert_lacks(&home, "--final --require test", 0, 2);
    assert_passes(&home, "-n 1 --fail-on any");
}

#[test]
fn an_old_session_that_was_resumed_counts_as_the_latest() {
    let mut home = passed();
    home.host.session(json!({}));
    home.turn(|it| it.bash("pytest", pass())).host.on(0);
    assert_lacks(
        fail_unrecorded(&mut home),
        "--final -n 1 --require test",
        0,
        2,
    );
}

#[test]
fn a_subagent_that_the_ledger_never_saw_belongs_to_its_session() {
    let mut home = passed();
    home.host.subagent();
    assert_lacks(
        home.store_only(),
        "--session session-0 --require test",
        1,
        1,
    );
}

#[test]
fn a_turn_of_which_the_ledger_has_only_the_start_passes_no_gate() {
    let mut home = passed();
    home.host.begin();
    home.record(None).host.bash("pytest", fail()).end();
    assert_lacks(home.store_only(), "--fail-on failed", 0, 2);
    assert_eq!(home.run("log --require test").exit, 1);

    let mut killed = Home::new();
    killed.host.begin();
    assert_lacks(killed.record(None), "--require test", 0, 1);
}

#[test]
fn a_turn_number_that_the_host_used_again_is_another_turn() {
    let mut home = passed();
    home.host.sessions[0].events.iter_mut().for_each(|event| {
        event["time"] = json!(event["time"].as_i64().unwrap() + HOUR);
    });
    assert_lacks(home.store_only(), "--require test", 0, 1);
}

#[test]
fn history_from_before_the_ledger_and_sessions_with_no_turn_raise_nothing() {
    let mut home = Home::new();
    fail_unrecorded(&mut home).host.session(json!({}));
    // This one goes on under the plugin, after the clock was set back.
    home.host.time += HOUR;
    fail_unrecorded(&mut home).host.time -= HOUR / 2;
    home.turn(|it| it.edit("a.py").bash("pytest", pass()))
        .host
        .session(json!({}));
    home.title("No turn yet").store_only();
    fs::create_dir(home.stored_log(3).parent().unwrap()).unwrap();
    fs::write(home.stored_log(3), "").unwrap();
    GATES.iter().for_each(|gate| assert_passes(&home, gate));
}

#[test]
fn pruned_turns_raise_nothing() {
    let mut home = Home::with_segments_of(1);
    home.host.time = now_ms() - HOUR;
    home.turn(|it| it.bash("pytest", fail()))
        .host
        .session(json!({}));
    home.turn(|it| it.bash("pytest", fail()));
    home.turn(|it| it.edit("a.py").bash("pytest", pass()));
    home.output("prune --before 2999-01-01");
    assert_eq!(home.listed("log"), ["1.2"]);
    GATES.iter().for_each(|gate| assert_passes(&home, gate));
}

#[test]
fn a_fork_answers_for_its_own_turns_only() {
    for marks_its_seed in [false, true] {
        let mut home = passed();
        home.turn(|it| it);
        let mut rows = home.host.sessions[0].events.clone();
        let mut header = json!({ "type": "session", "id": "session-1", "version": 0, "parentSession": "session-0" });
        let event = |kind, seq, data| json!({ "type": kind, "seq": seq, "time": 5, "data": data });
        if marks_its_seed {
            header["isSeeded"] = true.into();
            rows.push(event(
                "session/end-seed",
                rows.len(),
                json!({ "inherited": true }),
            ));
        } else {
            header["seedLength"] = rows.len().into();
        }
        home.write_log(&home.stored_log(1), &header, &rows);
        assert_passes(&home, "--require test");

        rows.push(event("turn/start", rows.len(), json!({ "turn": 3 })));
        home.write_log(&home.stored_log(1), &header, &rows);
        assert_lacks(&home, "--require test", 1, 3);
    }
}

#[test]
fn a_migrated_log_is_the_same_session() {
    let mut home = passed();
    let migrate = |home: &Home| {
        let session = &home.host.sessions[0];
        let (mut header, mut rows) = (session.header.clone(), session.events.clone());
        header["version"] = 3.into();
        for row in &mut rows {
            row["seq"] = json!(row["seq"].as_u64().unwrap() + 100);
        }
        let path = home.stored_log(0).with_file_name("session.v3.jsonl");
        home.write_log(&path, &header, &rows);
    };
    migrate(&home);
    GATES.iter().for_each(|gate| assert_passes(&home, gate));
    home.host.begin().end();
    migrate(&home);
    assert_lacks(&home, "--require test", 0, 2);
}

#[test]
fn a_log_that_cannot_be_read_may_hold_a_turn() {
    let home = passed();
    let newer = |session| home.write_log(&home.stored_log(session), &json!({ "version": 99 }), &[]);
    newer(0);
    let ran = home.run("log --require test");
    assert!(
        ran.exit == 0 && ran.stderr.contains("takes the ledger's word"),
        "{ran:?}"
    );
    newer(1);
    let ran = home.run("log --require test");
    assert!(ran.exit == 2 && ran.stderr.contains("format 99"), "{ran:?}");
    assert_passes(&home, "--require test --session session-0");
}

#[test]
fn a_ledger_from_elsewhere_is_not_held_against_this_home() {
    let (theirs, mut ours) = (passed(), Home::new());
    ours.host.time += HOUR;
    ours.host.session(json!({}));
    fail_unrecorded(&mut ours);
    assert_passes(
        &ours,
        &format!("--require test --ledger {}", theirs.ledger().display()),
    );
}
