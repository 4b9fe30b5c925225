//! Words that a later version wrote are shown by name, count as findings and are never a pass.

use dsh_receipts::internal::turn::TurnSummary;
use serde_json::{Value, json};

use crate::home::Home;
use crate::reply::*;
use crate::report::data;

const CHECK_FIELDS: [&str; 6] = ["status", "reason", "basis", "category", "scope", "origin"];

/// A home with one turn whose tests passed, as `change` leaves its summary.
fn home_with(change: impl FnOnce(&mut Value)) -> Home {
    let mut home = Home::new();
    let mut summary = json!(home.host.begin().bash("pytest", pass()).end());
    change(&mut summary);
    home.record(serde_json::from_value::<TurnSummary>(summary).unwrap());
    home
}

#[track_caller]
fn assert_is_a_finding(home: &Home) {
    for line in [
        "log",
        "log --flagged",
        "log --final --flagged",
        "log --json",
        "log --final --json",
    ] {
        let listing = home.output(line);
        assert!(listing.contains("shaky"), "{line}: {listing}");
    }
    for gate in [
        "--fail-on any",
        "--fail-on cut-off",
        "--require test",
        "--final --fail-on failed",
    ] {
        let ran = home.run(&format!("log {gate}"));
        assert_eq!(ran.exit, 1, "{gate}: {ran:?}");
        assert!(
            ran.stderr.contains("does not know shaky"),
            "{gate}: {ran:?}"
        );
    }
    home.output("verify");
    home.output("report --out r.html");
    assert_eq!(data(home)["turns"][0]["outcome"], "doubtful");
}

#[test]
fn an_unknown_flag_is_a_finding() {
    let home = home_with(|summary| summary["flags"] = json!(["shaky"]));
    assert_is_a_finding(&home);
    assert_eq!(
        data(&home)["flags"].as_array().unwrap().last().unwrap()["name"],
        "shaky"
    );
}

#[test]
fn an_unknown_flag_outlasts_later_turns() {
    let mut home = home_with(|summary| summary["flags"] = json!(["shaky"]));
    home.turn(|it| it.bash("pytest", pass()));
    assert_eq!(home.json("log --final")[0]["flags"], json!(["shaky"]));
    assert_eq!(home.run("log --final --require test").exit, 1);
    home.output("log -n 1 --fail-on any");
}

#[test]
fn a_check_with_an_unknown_word_is_no_pass() {
    for field in CHECK_FIELDS {
        let home = home_with(|summary| summary["checks"][0][field] = json!("shaky"));
        assert_is_a_finding(&home);
        assert_eq!(
            home.json("log --final")[0]["flags"],
            json!(["inconclusive"]),
            "{field}"
        );
        let check = &data(&home)["turns"][0]["checks"][0];
        assert_eq!(check["status"], "inconclusive", "{field}");
        assert_eq!(check["notes"], "3 passed, unknown: shaky", "{field}");
    }
}

#[test]
fn a_later_success_replaces_a_check_with_an_unknown_word() {
    let mut home = home_with(|summary| summary["checks"][0]["status"] = json!("shaky"));
    home.turn(|it| it.bash("pytest", pass()));
    home.output("log --final --fail-on any --require test");
}

#[test]
fn a_failure_with_an_unknown_reason_is_still_a_failure() {
    let home = home_with(|summary| {
        summary["checks"][0]["status"] = json!("failed");
        summary["checks"][0]["reason"] = json!("shaky");
    });
    assert_eq!(home.json("log --final")[0]["flags"], json!(["failed"]));
}

#[test]
fn a_gap_for_an_unknown_reason_is_a_hole() {
    let mut home = home_with(|_| {});
    home.gap_for(serde_json::from_value(json!("shaky")).unwrap(), &[0], false);
    for command in ["log", "verify"] {
        let printed = home.output(command);
        assert!(
            printed.contains("for an unknown reason: shaky"),
            "{printed}"
        );
    }
    assert_eq!(home.run("log --require test").exit, 1);
}
