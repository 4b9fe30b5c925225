//! `status`, `show` and `log` say when DSH has stored a turn since the ledger's last.

use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

use dsh_receipts::internal::ledger::record::now_ms;
use serde_json::json;

use crate::home::Home;
use crate::reply::*;
use crate::settings::{evidence, install};
use crate::unrecorded::{fail_unrecorded, passed};

const VIEWS: [&str; 5] = [
    "show",
    "show --json",
    "log",
    "log --json",
    "log --final -n 1",
];
const HOUR: i64 = 3_600_000;

fn named(session: usize, turn: u64) -> String {
    format!("(session-{session}): DSH stored turn {turn} ")
}

/// `exit` is that of the views.
#[track_caller]
fn assert_told(home: &Home, session: usize, turn: u64, exit: i32) {
    let status = home.run("status");
    let is_told = status.stdout.contains(&named(session, turn));
    assert!(status.exit == 1 && is_told, "{status:?}");
    for view in VIEWS {
        let ran = home.run(view);
        let is_told = ran.stderr.contains(&named(session, turn));
        assert!(ran.exit == exit && is_told, "{view}: {ran:?}");
    }
}

#[track_caller]
fn assert_quiet(home: &Home, status_exit: i32) {
    assert_eq!(home.run("status").exit, status_exit);
    for line in VIEWS.into_iter().chain(["status"]) {
        let ran = home.run(line);
        let output = ran.stdout + &ran.stderr;
        assert!(!output.contains("latest work"), "{line}: {output}");
    }
}

fn stamp(home: &Home, name: &str, time: i64) {
    let time = UNIX_EPOCH + Duration::from_millis(time as u64);
    let mut options = File::options();
    // To set the time of a folder, Windows needs FILE_WRITE_ATTRIBUTES and FILE_FLAG_BACKUP_SEMANTICS.
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        options.access_mode(0x100).custom_flags(0x0200_0000);
    }
    let file = options.read(true).open(home.path(name)).unwrap();
    file.set_modified(time).unwrap();
}

#[test]
fn a_newer_turn_is_named_until_another_is_recorded() {
    let mut home = passed();
    assert_quiet(&home, 0);
    let shown = home.output("show");
    assert_told(fail_unrecorded(&mut home), 0, 2, 0);
    assert_eq!(home.run("show").stdout, shown);

    home.host.session(json!({}));
    fail_unrecorded(&mut home);
    stamp(
        &home,
        "sessions/app/session-0/session.jsonl",
        now_ms() - HOUR,
    );
    assert_told(&home, 1, 1, 0);
    assert_quiet(home.turn(|it| it.bash("pytest", pass())), 0);
}

#[test]
fn a_session_or_project_that_is_asked_for_answers_for_itself() {
    let mut home = passed();
    fail_unrecorded(&mut home)
        .host
        .session(json!({ "cwd": "/srv/other" }));
    home.turn(|it| it.bash("pytest", pass()));
    for line in [
        "show session-0",
        "log --session session-0",
        "log --project app",
    ] {
        assert!(home.run(line).stderr.contains(&named(0, 2)), "{line}");
    }
    home.host.on(0);
    fail_unrecorded(&mut home);
    for line in [
        "show session-1",
        "log --session session-1",
        "log --project other",
    ] {
        home.output(line);
    }
}

#[test]
fn a_running_turn_and_one_whose_summary_is_on_its_way_raise_nothing() {
    let mut home = passed();
    home.host.begin().bash("pytest", fail());
    assert_quiet(home.store_only(), 0);

    for (age, is_on_its_way) in [(HOUR, false), (100, true)] {
        let mut home = passed();
        home.host.time = now_ms() - age;
        home.host.begin();
        home.record(None).host.end();
        home.store_only();
        assert_eq!(home.run("status").exit == 0, is_on_its_way);
    }
}

#[test]
fn turns_from_before_the_ledger_raise_nothing() {
    let mut home = Home::new();
    fail_unrecorded(&mut home).host.session(json!({}));
    assert_quiet(home.title("No turn yet").record(None), 0);
}

#[test]
fn with_no_ledger_only_turns_since_the_install_count() {
    let mut home = Home::new();
    fail_unrecorded(&mut home);
    assert!(!home.ledger().exists());
    assert_quiet(&home, 2);
    install(&home, "web", "[]");
    assert_quiet(&home, 2);

    stamp(
        &home,
        "profiles/web/node_modules/dsh-receipts",
        home.host.time - HOUR,
    );
    assert_told(&home, 0, 1, 2);
    install(&home, "web", evidence(json!({ "enabled": false })));
    assert_quiet(&home, 2);
}

#[test]
fn status_names_the_profiles_that_do_not_record() {
    let mut home = passed();
    install(&home, "web", "[]");
    assert!(
        fail_unrecorded(&mut home)
            .run("status")
            .stdout
            .contains("did not load")
    );
    install(&home, "sdk", "[{ id: dsh-receipts, disabled: true }]");
    fs::create_dir(home.path("profiles/headless")).unwrap();
    fs::write(home.path("profiles/headless/package.json"), "{}").unwrap();
    assert!(
        home.run("status")
            .stdout
            .contains("switched off in: headless, sdk.")
    );
}

#[test]
fn a_turn_that_another_ledger_may_have_raises_nothing() {
    let mut home = passed();
    let copy = passed();
    fail_unrecorded(&mut home);
    let ran = home.run(&format!("log --ledger {}", copy.ledger().display()));
    assert!(!ran.stderr.contains("latest work"), "{ran:?}");

    install(&home, "web", "[]");
    install(
        &home,
        "sdk",
        evidence(json!({ "outputPath": home.path("other.jsonl") })),
    );
    assert_told(&home, 0, 2, 0);
    fs::write(home.path("other.jsonl"), "").unwrap();
    assert_quiet(&home, 0);
}

#[test]
fn only_logs_written_since_the_last_turn_are_read() {
    let mut home = passed();
    home.host.time += HOUR;
    home.host.session(json!({}));
    home.turn(|it| it);
    for session in 0..2 {
        home.write_log(&home.stored_log(session), &json!({ "version": 99 }), &[]);
    }
    let ran = home.run("status");
    assert!(ran.exit == 0 && ran.stderr.contains("format 99"), "{ran:?}");

    stamp(
        &home,
        "sessions/app/session-0/session.jsonl",
        home.host.time - HOUR / 2,
    );
    stamp(
        &home,
        "sessions/app/session-1/session.jsonl",
        home.host.time + 200,
    );
    home.output("status");
}
