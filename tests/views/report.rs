//! The file that `report` writes. `__test__/report/` opens it in a browser.

use std::fs;

use serde_json::{Value, json};

use crate::history::DAY_MS;
use crate::home::Home;

use crate::reply::*;
use crate::trust::{pass_then_failure, tamper};

fn page(home: &Home) -> String {
    fs::read_to_string(home.path("r.html")).unwrap()
}

pub fn data(home: &Home) -> Value {
    let page = page(home);
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn each(list: &Value, field: &str) -> Vec<Value> {
    let entries = list.as_array().unwrap().iter();
    entries.map(|entry| entry[field].clone()).collect()
}

/// Makes a report, and returns the outcome of each turn in it.
fn outcomes(home: &Home, options: &str) -> Vec<Value> {
    home.output(&format!("report --out r.html{options}"));
    each(&data(home)["turns"], "outcome")
}

#[test]
fn it_prints_the_full_path() {
    let home = pass_then_failure();
    let output = home.output("report --out new/r.html");
    let path = output
        .strip_prefix("2 turns, ledger intact: ")
        .unwrap()
        .trim_end();
    assert_eq!(
        fs::canonicalize(path).unwrap(),
        home.path("new/r.html").canonicalize().unwrap()
    );
    let expected = json!({ "file": path, "status": "intact", "turns": 2 });
    assert_eq!(home.json("report --out new/r.html"), [expected]);
}

#[test]
fn plain_text_needs_reveal() {
    let mut home = Home::new();
    home.host.session(json!({ "cwd": "/srv/canary-project" }));
    home.title("canary-title")
        .turn(|it| it.bash("pytest -k canary-command", pass()));
    let canaries = [
        "canary-project",
        "canary-title",
        "canary-command",
        "session-1",
    ];

    home.output("report --out r.html --project canary-project");
    assert_eq!(data(&home)["turns"].as_array().unwrap().len(), 1);
    let folder = home.folder.path().file_name().unwrap().to_str().unwrap();
    assert_eq!(
        canaries
            .iter()
            .chain([&folder])
            .find(|it| page(&home).contains(**it)),
        None
    );

    home.output("report --out r.html --reveal");
    assert_eq!(canaries.iter().find(|it| !page(&home).contains(**it)), None);
}

#[test]
fn a_check_at_the_end_of_a_long_script_is_not_cut_off() {
    let mut home = Home::new();
    let script = format!("cat > a.py <<E\n{}E\npytest a.py", "x = 1\n".repeat(500));
    home.turn(|it| it.bash(&script, pass()))
        .output("report --out r.html --reveal");
    assert_eq!(
        data(&home)["turns"][0]["checks"][0]["command"],
        "… pytest a.py"
    );
}

#[test]
fn each_turn_has_one_outcome() {
    let mut home = pass_then_failure();
    home.turn(|it| it.edit("a.py"))
        .turn(|it| it)
        .gap(&[0], false);
    assert_eq!(outcomes(&home, ""), ["good", "bad", "doubtful", "plain"]);
    let data = data(&home);
    assert_eq!(
        each(&data["sessions"][0]["flags"], "name"),
        ["failed", "stale", "unchecked-edits", "incomplete"]
    );
    let hole = data["holes"][0].as_str().unwrap();
    assert!(hole.contains("7 observations lost"), "{hole}");
}

#[test]
fn a_session_ends_as_all_its_turns_say_whatever_since_leaves_out() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", fail()));
    home.host.time += DAY_MS;
    home.turn(|it| it.bash("ruff check", pass()));
    assert_eq!(outcomes(&home, " --since 2026-08-14"), ["good"]);
    let data = data(&home);
    let session = &data["sessions"][0];
    assert_eq!(session["outcome"], "bad");
    assert_eq!(each(&session["flags"], "name"), ["failed"]);
    assert_eq!(session["earlierTurns"], 1);
    assert_eq!(
        home.json("report --out r.html --since 2026-08-14")[0]["turns"],
        1
    );
}

#[test]
fn a_partial_page_says_what_it_leaves_out() {
    let home = pass_then_failure();
    for (options, expected) in [
        ("", None),
        (" --session session-0", Some("all but one session")),
        (" --project app", Some("other projects")),
        (
            " --since 2026-09-01",
            Some("2 turns from before 2026-09-01"),
        ),
    ] {
        home.output(&format!("report --out r.html{options}"));
        let left_out = &data(&home)["leftOut"];
        match expected {
            Some(words) => assert!(left_out[0].as_str().unwrap().contains(words), "{left_out}"),
            None => assert_eq!(*left_out, json!([])),
        }
    }
}

#[test]
fn a_failure_is_fixed_only_by_a_later_pass_that_settles_it() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", fail()))
        .turn(|it| it.bash("pytest a.py", pass()));
    assert_eq!(outcomes(&home, ""), ["bad", "plain"]);

    home.turn(|it| it.edit("a.py").bash("pytest", pass()))
        .turn(|it| it.bash("pytest", fail()))
        .turn(|it| it.bash("pytest", fail()));
    assert_eq!(
        outcomes(&home, ""),
        ["fixed", "plain", "good", "bad", "bad"]
    );
}

#[test]
fn a_turn_is_not_fixed_while_one_of_its_failures_stands() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest a.py", fail()).bash("pytest b.py", fail()))
        .turn(|it| it.edit("a.py").bash("pytest a.py", pass()));
    assert_eq!(outcomes(&home, ""), ["bad", "plain"]);
    let checks = &data(&home)["turns"][0]["checks"];
    assert_eq!(each(checks, "outcome"), ["fixed", "bad"]);
}

#[test]
fn a_parent_can_fix_the_failure_of_its_subagent() {
    let mut home = Home::new();
    home.host.begin().delegate().subagent();
    home.host.bash("pytest", fail());
    home.end().host.on(0).edit("a.py").bash("pytest", pass());
    assert_eq!(outcomes(home.end(), ""), ["fixed", "good"]);
}

#[test]
fn a_pass_that_took_changed_tests_is_no_fix() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", fail()))
        .turn(|it| it.edit("a.py").bash("pytest", pass()))
        .turn(|it| it.bash("pytest", fail()))
        .turn(|it| it.edit("tests/test_a.py").bash("pytest", pass()));
    assert_eq!(
        outcomes(&home, ""),
        ["fixed", "good", "doubtful", "doubtful"]
    );
    let flags = &data(&home)["turns"][2]["flags"];
    assert_eq!(each(flags, "name"), ["tests-changed"]);
}

#[test]
fn a_flag_of_a_later_version_is_named_on_both_cards() {
    let mut home = Home::new();
    let mut summary = home.host.begin().bash("pytest", pass()).end();
    summary.flags = serde_json::from_value(json!(["shaky"])).unwrap();
    assert_eq!(outcomes(home.record(summary), ""), ["doubtful"]);
    let data = data(&home);
    for card in [&data["turns"][0], &data["sessions"][0]] {
        assert_eq!(card["headline"], "Tests passed (3) · shaky");
        assert_eq!(each(&card["flags"], "name"), ["shaky"]);
    }
}

#[test]
fn a_damaged_ledger_gives_a_page_that_says_only_that() {
    let home = pass_then_failure();
    home.output("report --out r.html");
    tamper(&home, |lines| drop(lines.pop()));
    assert_eq!(home.run("report --out r.html").exit, 1);
    let data = data(&home);
    assert_eq!(
        (&data["integrity"]["status"], &data["turns"]),
        (&json!("damaged"), &json!([]))
    );
    assert!(!page(&home).contains("evidence-audit"));
}

#[test]
fn without_a_ledger_nothing_is_written() {
    let home = Home::new();
    let ran = home.run("report --out r.html");
    assert!(ran.exit == 2 && ran.stderr.contains("no ledger"), "{ran:?}");
    assert!(!home.path("r.html").exists());
}

#[test]
fn no_file_but_a_report_is_overwritten() {
    let home = pass_then_failure();
    for target in [
        "evidence-audit/evidence-receipts.jsonl",
        "evidence-keys/secret",
        "sessions",
    ] {
        let ran = home.run(&format!("report --out {target}"));
        assert!(
            ran.exit == 2 && ran.stderr.contains(target.rsplit('/').next().unwrap()),
            "{ran:?}"
        );
    }
    assert_eq!(home.listed("log"), ["0.1", "0.2"]);
}

#[cfg(unix)]
#[test]
fn the_file_is_private_and_never_written_through_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let home = pass_then_failure();
    let path = home.path("r.html");
    fs::write(&path, "").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    home.output("report --out r.html");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    symlink(&path, home.path("link.html")).unwrap();
    assert!(
        home.run("report --out link.html")
            .stderr
            .contains("symbolic link")
    );
}
