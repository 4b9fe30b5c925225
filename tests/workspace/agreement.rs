//! On any history, every view and gate agrees on which failures stand.
//!
//! `SEEDS=200 cargo test --test workspace agreement` runs it at length.

use std::collections::BTreeSet;
use std::{env, thread};

use dsh_receipts::internal::turn::{EndState, TurnSummary};
use serde_json::{Value, json};

use crate::histories::play;
use crate::rig::{Project, flags};

const STEPS: usize = 14;
const THREADS: u8 = 4;

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The commands whose failure stands among the checks of an end state or of `tested`.
fn failures(answer: &Value) -> BTreeSet<String> {
    let stands = |check: &&Value| {
        check["status"] == "failed" && check["replaced"] != true && check["elsewhere"] != true
    };
    let failed = list(&answer["checks"]).iter().filter(stands);
    failed
        .map(|check| check["workTree"]["rerunHash"].to_string())
        .collect()
}

/// Says whether a failure stands at the end of the history.
fn assert_agreement(seed: u8) -> bool {
    let project = Project::new();
    let (agent, steps) = play(&project, seed, STEPS);
    let history = format!("seed {seed}: {steps:#?}");
    let states = project.json("log --final");
    let standing = BTreeSet::from_iter(states.iter().flat_map(failures));
    let has_failure = !standing.is_empty();

    // `tested`, `attest` and the gates
    let tested = &project.json("tested HEAD --partial")[0];
    assert_eq!(failures(tested), standing, "tested, {history}");
    assert_eq!(flags(tested).contains("failed"), has_failure, "{history}");
    let exit = |line: &str| project.cli(line).0;
    assert_eq!(
        exit("log --final --fail-on failed") != 0,
        has_failure,
        "{history}"
    );
    for gate in [
        "tested --partial",
        "attest --partial",
        "log --require test --partial",
    ] {
        assert!(!has_failure || exit(gate) != 0, "{gate}, {history}");
    }

    // Each session's end in `show` and the report
    let report = project.report();
    for state in &states {
        let session = &state["sessionIdHash"].as_str().unwrap()[7..15];
        let own = failures(state);
        assert_eq!(
            flags(state).contains("failed"),
            !own.is_empty(),
            "{history}"
        );
        assert_eq!(
            project
                .json(&format!("show {session}"))
                .iter()
                .find(|line| {
                    line["kind"] == "end-state" && line["sessionIdHash"] == state["sessionIdHash"]
                }),
            Some(state),
            "show, {history}"
        );
        let card = list(&report["sessions"])
            .iter()
            .find(|card| card["hash"] == session);
        assert_eq!(
            list(&card.unwrap()["failures"]).len(),
            own.len(),
            "report, {history}"
        );
        let gate = format!("log --session {session} --require test --partial");
        assert!(!has_failure || exit(&gate) != 0, "{gate}, {history}");
    }

    // Each turn in the line, `log --flagged` and the report
    let turns = project.json("log");
    let (_, flagged) = project.cli("log --flagged");
    let mut blocks = flagged.split("\n\n");
    for (index, (turn, card)) in turns.iter().zip(list(&report["turns"])).enumerate() {
        let block = if flags(turn).is_empty() {
            ""
        } else {
            blocks.next().unwrap()
        };
        let is_still_failed = list(&card["flags"])
            .iter()
            .any(|flag| flag["name"] == "failed");
        assert_eq!(
            block.contains("! failed"),
            is_still_failed,
            "{block}, {history}"
        );
        assert!(!is_still_failed || has_failure, "{block}, {history}");
        let is_bad = |check: &Value| check["outcome"] == "bad";
        assert!(
            !list(&card["checks"]).iter().any(is_bad) || has_failure,
            "{history}"
        );

        // A turn's own flag is what the session's end state said of its checks at the time.
        let own = turns[..=index]
            .iter()
            .filter(|it| it["sessionIdHash"] == turn["sessionIdHash"]);
        let own = Vec::from_iter(
            own.map(|it| serde_json::from_value::<TurnSummary>(it.clone()).unwrap()),
        );
        let mut then = json!(EndState::of(&own));
        (then["checks"].as_array_mut().unwrap()).retain(|check| check["turn"] == turn["turn"]);
        let is_failed = flags(turn).contains("failed");
        assert_eq!(!failures(&then).is_empty(), is_failed, "{turn}, {history}");
        let has_job = list(&turn["checks"])
            .iter()
            .any(|check| check["status"] == "unresolved");
        assert!(
            has_job || agent.line(turn).starts_with("bad") == is_failed,
            "{turn}, {history}"
        );
    }
    has_failure
}

#[test]
fn every_view_and_gate_agrees_on_which_failures_stand() {
    let seeds = env::var("SEEDS").map_or(12, |count| count.parse().unwrap());
    let outcomes: BTreeSet<bool> = thread::scope(|scope| {
        let part = |first| {
            scope.spawn(move || {
                Vec::from_iter(
                    (first..=seeds)
                        .step_by(THREADS.into())
                        .map(assert_agreement),
                )
            })
        };
        let parts = Vec::from_iter((1..=THREADS).map(part));
        parts
            .into_iter()
            .flat_map(|part| part.join().unwrap())
            .collect()
    });
    assert_eq!(outcomes.len(), 2, "the histories should end both ways");
}
