use serde_json::{Value, json};

use super::*;
use crate::checks::Category;
use crate::digest::Digest;

fn digest(name: &str) -> Digest {
    Digest::sha256(name)
}

/// A run of the whole suite on the named code.
fn pytest(status: &str, code: &str) -> Value {
    json!({
        "category": "test", "runner": "pytest", "scope": "full", "status": status, "basis": null,
        "invocationHash": digest("pytest"), "rerunHash": digest("pytest"), "stale": false,
        "origin": "self", "callSeq": 0, "startedAt": 0, "treeHash": digest(code),
        "filesHash": digest(code),
        "workTree": { "rootHash": digest("root"), "rerunHash": digest("shared") },
    })
}

/// A turn that leads from one named code to another.
fn turn(number: u64, start: &str, end: &str, check: Option<Value>) -> TurnSummary {
    let edits = u64::from(start != end);
    let mut summary: TurnSummary = serde_json::from_value(json!({
        "sessionIdHash": digest("session"), "turn": number, "turnEndSeq": number, "endedAt": 0,
        "outcome": "completed", "edits": edits, "treeHash": digest(end), "flags": [],
        "tools": { "calls": 0, "succeeded": 0, "failed": 0, "unresolved": 0, "topLevel": 0, "nested": 0 },
        "workTrees": [{
            "rootHash": digest("root"), "treeHash": digest(end), "startTreeHash": digest(start),
            "filesHash": digest(end),
            "changedFiles": edits, "editedFiles": edits, "checked": check.is_some(),
        }],
        "checks": Vec::from_iter(check), "claim": "execution-trace-only",
    }))
    .unwrap();
    (summary.checks.iter_mut()).for_each(|check| check.call_seq = number);
    summary
}

fn failure_and_fix() -> Vec<TurnSummary> {
    vec![
        turn(1, "A", "A", Some(pytest("failed", "A"))),
        turn(2, "A", "B", Some(pytest("succeeded", "B"))),
    ]
}

fn timeline(turns: &[TurnSummary]) -> Timeline {
    Timeline::of(turns.iter().enumerate())
}

fn told(assessment: &Assessment) -> String {
    let runs =
        (assessment.runs.iter()).map(|run| format!("{:?} {:?}", run.bearing, run.settlement));
    let flags = assessment.flags.iter().map(ToString::to_string);
    Vec::from_iter(runs.chain(flags)).join(", ")
}

#[test]
fn the_example_holds_for_every_target() {
    let mut turns = failure_and_fix();
    let fixed = timeline(&turns);
    let on = |code| {
        let hashes = &[digest(code)];
        let set = FileSet {
            code: hashes,
            files: hashes,
            is_commit: true,
        };
        told(&assess(Target::Files(set), &[&fixed]))
    };
    assert_eq!(
        told(&Assessment::of_turn(&turns[0])),
        "Certain None, failed"
    );
    assert_eq!(on("A"), "Certain None, failed");
    assert_eq!(on("B"), "BeforeEdits Some(Fixed), Certain None");
    assert_eq!(told(&assess(Target::SessionEnd(&fixed), &[])), on("B"));

    turns.push(turn(3, "B", "A", None));
    let back = assess(Target::SessionEnd(&timeline(&turns)), &[]);
    assert_eq!(told(&back), "Certain None, BeforeEdits None, failed, stale");
}

#[test]
fn a_gate_and_tested_differ_only_by_their_parameter() {
    let mut lint = pytest("failed", "A");
    lint["category"] = "lint".into();
    let timeline = timeline(&[
        turn(1, "A", "A", Some(pytest("succeeded", "A"))),
        turn(2, "A", "A", Some(lint)),
    ]);
    let end = assess(Target::SessionEnd(&timeline), &[]);
    let shortfalls = |is_about_files| {
        let require = vec![Category::Test];
        (Policy {
            require,
            accepts_partial: false,
            is_about_files,
            needs_fresh_checkout: false,
        })
        .shortfalls(&end)
    };
    assert_eq!(shortfalls(false), []);
    assert!(matches!(shortfalls(true)[..], [Shortfall::Failed { .. }]));
}

#[test]
fn a_turns_flag_is_cleared_only_while_the_end_state_has_its_cause_settled() {
    let mut turns = failure_and_fix();
    add_flags(&mut turns[0]);
    let cleared = |turns: &[TurnSummary]| {
        let states = Vec::from_iter(EndState::of(turns));
        Hindsight::of(&states).cleared_flags(&turns[0], [digest("session")])
    };
    assert_eq!(cleared(&turns), [Flag::Failed]);
    turns.push(turn(3, "B", "A", None));
    assert_eq!(cleared(&turns), []);
}
