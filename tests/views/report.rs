//! The file that `report` writes. `__test__/report/` opens it in a browser.

use std::fs;

use serde_json::{Value, json};

use crate::history::DAY_MS;
use crate::home::Home;

use crate::reply::*;
use crate::trust::{pass_then_failure, rolled_back, tamper};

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
        dunce::canonicalize(path).unwrap(),
        dunce::canonicalize(home.path("new/r.html")).unwrap()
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
    assert_eq!(outcomes(&home, ""), ["bad", "partial"]);

    home.turn(|it| it.edit("a.py").bash("pytest", pass()))
        .turn(|it| it.bash("pytest", fail()))
        .turn(|it| it.bash("pytest", fail()));
    assert_eq!(
        outcomes(&home, ""),
        ["fixed", "partial", "good", "bad", "bad"]
    );
}

#[test]
fn a_turn_is_not_fixed_while_one_of_its_failures_stands() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest a.py", fail()).bash("pytest b.py", fail()))
        .turn(|it| it.edit("a.py").bash("pytest a.py", pass()));
    assert_eq!(outcomes(&home, ""), ["bad", "partial"]);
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

/// Runs each step of the page that has a command, and returns the exit statuses.
fn follow_steps(home: &Home) -> Vec<i32> {
    let steps = data(home)["integrity"]["steps"].take();
    let commands = (steps.as_array().unwrap().iter()).filter_map(|step| step[1].as_str());
    let arguments = |command: &str| command.replace("dsh-receipts ", "").replace('\'', "");
    commands.map(|it| home.run(&arguments(it)).exit).collect()
}

#[test]
fn the_steps_after_a_rollback_find_it_and_lead_to_a_sound_ledger() {
    let home = rolled_back();
    assert_eq!(home.run("report --out r.html --checkpoint kept").exit, 1);
    let fault = &data(&home)["integrity"]["facts"][0][1];
    assert!(fault.as_str().unwrap().contains("rolled back"), "{fault}");
    assert_eq!(follow_steps(&home), [1, 0, 0]);

    home.run("report --out r.html");
    assert_eq!(data(&home)["integrity"]["status"], "restarted");
    assert_eq!(follow_steps(&home), [0, 0]);
}

#[test]
fn the_steps_judge_the_ledger_that_the_page_did_by_the_same_key() {
    let (home, other) = (pass_then_failure(), pass_then_failure());
    fs::write(home.path("other.key"), other.output("key")).unwrap();
    home.run("report --out r.html --key other.key");
    assert_eq!(follow_steps(&home)[0], 1);

    let home = pass_then_failure();
    tamper(&other, |lines| drop(lines.pop()));
    home.run(&format!(
        "report --out r.html --ledger {}",
        other.ledger().display()
    ));
    assert_eq!(follow_steps(&home)[0], 1);
    assert_eq!(home.run("verify").exit, 0);
}

#[test]
fn a_torn_tail_has_steps_too() {
    let home = pass_then_failure();
    let text = fs::read_to_string(home.ledger()).unwrap();
    fs::write(home.ledger(), text + r#"{"kind":"#).unwrap();
    home.run("report --out r.html");
    let integrity = &data(&home)["integrity"];
    assert_eq!(integrity["status"], "torn-tail");
    let first = integrity["steps"][0][0].as_str().unwrap();
    assert!(first.starts_with("Start DSH again"), "{first}");
    assert_eq!(integrity["steps"][1][1], "dsh-receipts verify");
}

#[test]
fn a_revealed_page_says_why_it_lacks_a_command() {
    let reasons = |home: &Home, options: &str| {
        home.run(&format!("report --out r.html{options}"));
        data(home)["noText"].to_string()
    };
    let home = pass_then_failure();
    assert_eq!(reasons(&home, " --reveal"), "[]");
    let log = fs::read_to_string(home.stored_log(0)).unwrap();
    fs::write(home.stored_log(0), log.replace("pytest", "pytest -x")).unwrap();
    assert!(reasons(&home, " --reveal").contains("differs from what the ledger recorded"));
    fs::remove_file(home.path("evidence-keys/secret")).unwrap();
    assert!(reasons(&home, " --reveal").contains("--secret"));
    fs::remove_file(home.stored_log(0)).unwrap();
    assert!(reasons(&home, " --reveal").contains("--dsh-home"));
    assert_eq!(reasons(&home, ""), "[]");
}

#[test]
fn of_the_commands_before_since_only_a_standing_failure_is_revealed() {
    let mut home = Home::new();
    home.turn(|it| {
        it.bash("pytest -k failing", fail())
            .bash("ruff check old", pass())
    });
    home.host.time += DAY_MS;
    home.turn(|it| it)
        .output("report --out r.html --reveal --since 2026-08-14");
    let failure = &data(&home)["sessions"][0]["failures"][0][1];
    assert_eq!(failure["command"], "pytest -k failing");
    assert!(!page(&home).contains("ruff check old"));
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
