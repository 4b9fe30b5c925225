//! Which turns `log` lists.

use std::fs;
use std::io::BufRead;

use jiff::Timestamp;
use serde_json::json;

use crate::history::DAY_MS;
use crate::home::{Home, hash, short};
use crate::reply::*;

const HOUR_MS: i64 = DAY_MS / 24;

/// Session 0 works on 13 August. A day later come session 1, its subagent, and session 0 again.
fn three_sessions() -> Home {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", fail())).turn(|it| it);
    home.host.time += DAY_MS;
    home.host.session(json!({ "cwd": "/srv/work/shop" }));
    home.host.begin().delegate();
    home.host.session(
        json!({ "cwd": "/srv/work/shop", "parentSession": "session-1", "origin": "subagent" }),
    );
    home.turn(|it| it.edit("a.py"))
        .host
        .on(1)
        .bash("pytest", pass());
    home.end().host.on(0);
    home.turn(|it| it);
    home
}

#[test]
fn filters_of_turns() {
    let home = three_sessions();
    let cases: [(&str, &[&str]); 15] = [
        ("log", &["0.1", "0.2", "2.1", "1.1", "0.3"]),
        ("log --session session-0", &["0.1", "0.2", "0.3"]),
        ("log --session session-1", &["2.1", "1.1"]),
        (&format!("log --session {}", hash(2)), &["2.1"]),
        (&format!("log --session {}", short(2)), &["2.1"]),
        ("log --project shop", &["2.1", "1.1"]),
        ("log --project /srv/work/", &["2.1", "1.1"]),
        ("log --project /srv/wo", &[]),
        ("log --since 2026-08-14", &["2.1", "1.1", "0.3"]),
        ("log --since 2026-08-14T14:07Z", &[]),
        ("log --flagged", &["0.1", "2.1"]),
        ("log -n 2", &["1.1", "0.3"]),
        ("log -n 0", &[]),
        ("log --flagged -n 1", &["2.1"]),
        ("log --project app --since 2026-08-14 -n 9", &["0.3"]),
    ];
    for (line, expected) in cases {
        assert_eq!(home.listed(line), expected, "{line}");
    }
}

#[test]
fn filters_of_end_states() {
    let home = three_sessions();
    assert_eq!(home.listed("log --final"), ["1.1", "0.3"]);
    assert_eq!(home.listed("log --final -n 1"), ["0.3"]);
    assert_eq!(home.listed("log --final --flagged"), ["0.3"]);
    assert_eq!(home.listed("log --final --session session-2"), ["2.1"]);
    let since = home.json("log --final --since 2026-08-14 --project app");
    assert_eq!(
        (&since[0]["kind"], &since[0]["flags"]),
        (&json!("end-state"), &json!(["failed"]))
    );
}

#[test]
fn a_dot_is_the_working_directory() {
    let mut home = Home::new();
    home.turn(|it| it);
    let here = dunce::canonicalize(home.folder.path()).unwrap();
    home.host.session(json!({ "cwd": here.join("api") }));
    assert_eq!(home.turn(|it| it).listed("log --project ."), ["1.1"]);
}

#[test]
fn a_folder_without_sessions_means_the_nearest_workspace_around_it() {
    let mut home = Home::new();
    let user = dunce::canonicalize(home.folder.path())
        .unwrap()
        .join("user");
    for folder in [
        "code/shop/src/api",
        "code/shop/docs",
        "code/clone/.git",
        "code/notes",
        "music",
    ] {
        fs::create_dir_all(user.join(folder)).unwrap();
    }
    fs::write(user.join("code/clone/.git/HEAD"), "").unwrap();
    for workspace in ["/", "", "code", "code/shop", "code/shop/docs"] {
        home.host.session(json!({ "cwd": user.join(workspace) }));
        home.turn(|it| it);
    }
    let cases: [(&str, &str, &[usize]); 7] = [
        ("code/shop/src/api", ".", &[4]),
        ("code/shop/src/api", "..", &[4]),
        ("code/shop", ".", &[4, 5]),
        ("code/notes", ".", &[3]),
        ("code/shop", "./typo", &[]),
        ("code/clone", ".", &[]),
        ("music", ".", &[]),
    ];
    for (folder, project, expected) in cases {
        for command in ["log", "log --json", "scan -n 9"] {
            let mut run = home.command(&format!("{command} --project {project}"));
            let output = run
                .current_dir(user.join(folder))
                .envs([("HOME", &user), ("USERPROFILE", &user)])
                .output();
            let shown = String::from_utf8(output.unwrap().stdout).unwrap();
            let listed = Vec::from_iter((1..=5).filter(|&it| shown.contains(&short(it))));
            assert_eq!(listed, expected, "{command} in {folder}");
        }
    }
}

#[test]
fn gaps_stay_with_the_sessions_that_they_may_concern() {
    let mut home = Home::new();
    home.gap(&[], true)
        .turn(|it| it)
        .gap(&[1], false)
        .gap(&[1], true);
    home.host.session(json!({}));
    home.turn(|it| it).turn(|it| it);
    assert_eq!(
        home.listed("log"),
        ["0.1", "1.1", "1.2", "hole", "hole", "hole"]
    );
    assert_eq!(home.listed("log --session session-0"), ["0.1", "hole"]);
    assert_eq!(home.listed("log -n 2"), ["1.1", "1.2", "hole", "hole"]);
    assert_eq!(home.listed("log -n 1"), ["1.2"]);
    let states = home.json("log --final");
    assert_eq!(
        (&states[0]["flags"], &states[1]["flags"]),
        (&json!([]), &json!(["incomplete"]))
    );
}

#[test]
fn today_and_yesterday_begin_at_local_midnight() {
    // A zone in which it is about noon, so that no day ends while this runs.
    let now = Timestamp::now().as_millisecond();
    let hours_west = (now % DAY_MS) / HOUR_MS - 12;
    let midnight = now - now % HOUR_MS - 12 * HOUR_MS;
    let mut home = Home::new();
    for time in [-DAY_MS - 60_000, -DAY_MS, -60_000, 0] {
        home.host.time = midnight + time;
        home.turn(|it| it);
    }
    for (word, turns) in [("today", 1), (" Yesterday", 3)] {
        let mut command = home.command("log --json --since");
        let output = command
            .arg(word)
            .env("TZ", format!("LOC{hours_west}"))
            .output();
        assert_eq!(output.unwrap().stdout.lines().count(), turns, "{word}");
    }
}

#[test]
fn words_may_have_any_case_and_spaces_around_them() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", pass()).edit("a.py"));
    for (option, words, exit) in [
        ("--fail-on", "Failed", 0),
        ("--fail-on", "failed, STALE ", 1),
        ("--fail-on", " Any", 1),
        ("--require", "Test , lint", 1),
    ] {
        let output = home.command("log").args([option, words]).output().unwrap();
        assert_eq!(output.status.code(), Some(exit), "{words}");
    }
}

#[test]
fn an_empty_list_says_why() {
    let mut home = Home::new();
    home.turn(|it| it);
    for (line, reason) in [
        ("log --session x", "no turn matched"),
        ("log --flagged", "nothing is flagged"),
    ] {
        let ran = home.run(line);
        assert_eq!(
            (ran.exit, &*ran.stdout, ran.stderr),
            (0, "", format!("dsh-receipts: {reason}\n"))
        );
    }
}

#[test]
fn bad_usage_names_what_was_expected() {
    let cases = [
        ("log --fail-on faild", "unchecked-edits"),
        ("log --require tests", "typecheck"),
        ("log --since tomorrow", "2026-03-01"),
        ("log --require test,", "typecheck"),
        ("log --key absent.key", "as a file: cannot open"),
        (
            "audit --session-key evidence-keys/secret",
            "secret holds no key",
        ),
        ("log --session sha256:12", "64"),
        ("log --follow --require test", "cannot be used with"),
    ];
    for (line, hint) in cases {
        let ran = Home::new().run(line);
        assert!(ran.exit == 2 && ran.stderr.contains(hint), "{ran:?}");
    }
}
