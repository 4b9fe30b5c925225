//! The v1 row: its bytes, its hash and its keyword rules.

use dsh_receipts::internal::canonical::Parser;
use dsh_receipts::internal::dsh::event::Event;
use dsh_receipts::internal::receipt_v1::{Receipt, RowError};
use dsh_receipts::internal::turn::receipt_of;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::host::{Host, on_every_host, one_shot};
use crate::reply::*;

fn sha256(text: &str) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(text)))
}

fn receipt(host: &mut Host) -> Receipt {
    host.end_as("completed").receipt.unwrap()
}

/// Each signal as `source category status`.
fn signals(receipt: &Receipt) -> Vec<String> {
    let word = |signal: &Value, key| signal[key].as_str().unwrap().to_owned();
    let signals = receipt
        .verification_signals
        .iter()
        .map(|signal| json!(signal));
    signals
        .map(|it| {
            ["source", "category", "status"]
                .map(|key| word(&it, key))
                .join(" ")
        })
        .collect()
}

fn sample_row() -> String {
    receipt(Host::new(0, true).begin().bash("pytest", fail())).to_line()
}

#[test]
fn the_row_has_its_keys_in_order_and_hashes_them_in_that_order() {
    let session = sha256("dsh-verification-receipt/session/v1\nsession-0");
    let fields = format!(
        concat!(
            r#"{{"schemaVersion":1,"kind":"dsh-verification-receipt","sessionIdHash":"{}","turn":1,"#,
            r#""turnEndSeq":3,"endedAt":1786630000040,"outcome":"completed","tools":{{"calls":1,"#,
            r#""succeeded":0,"failed":1,"unresolved":0,"topLevel":1,"nested":0}},"verificationSignals":"#,
            r#"[{{"source":"command","category":"test","status":"failed"}}],"claim":"execution-trace-only""#,
        ),
        session
    );
    let hash = sha256(&format!("{fields}}}"));
    on_every_host(|host| {
        let ended = host.bash("pytest", fail()).end_as("completed");
        assert_eq!(
            ended.receipt.unwrap().to_line(),
            format!(r#"{fields},"receiptHash":"{hash}"}}"#)
        );
        assert_eq!(ended.summary.receipt_hash.unwrap().to_string(), hash);
    });
}

#[test]
fn a_stored_row_verifies_until_it_is_changed() {
    let row = sample_row();
    assert_eq!(
        Receipt::verify_row(&format!("{row}\r")).unwrap().to_line(),
        row
    );
    for changed in [
        row.replace(r#""status":"failed""#, r#""status":"succeeded""#),
        row.replace(r#""nested":0"#, r#""nested":0,"note":"ok""#),
    ] {
        assert!(
            matches!(Receipt::verify_row(&changed), Err(RowError::HashMismatch)),
            "{changed}"
        );
    }
    let with_version =
        |version| Receipt::verify_row(&row.replacen(":1,", &format!(":{version},"), 1));
    assert!(matches!(with_version(2), Err(RowError::NewerFormat(2))));
    assert!(matches!(with_version(0), Err(RowError::Malformed(_))));
}

#[test]
fn no_field_may_stand_after_the_hash() {
    let row = sample_row();
    let (fields, _) = row.rsplit_once(r#","receiptHash""#).unwrap();
    let (first, rest) = fields.split_once(',').unwrap();
    let moved = format!(
        r#"{first},"receiptHash":"{}",{rest}}}"#,
        sha256(&format!("{first}}}"))
    );
    assert!(matches!(
        Receipt::verify_row(&moved),
        Err(RowError::HashMismatch)
    ));
}

/// `src/receipt_v1` states these rules.
#[test]
fn the_keyword_rules_see_these_shapes_and_no_others() {
    let cases = [
        (
            "bash",
            json!({ "command": "npm test" }),
            Some("command test"),
        ),
        (
            "Shell_Command",
            json!({ "cmd": "ruff check ." }),
            Some("command lint"),
        ),
        ("bash", json!({ "command": "ls", "cmd": "pytest" }), None),
        (
            "pwsh",
            json!({ "command": "npm test; npx tsc" }),
            Some("command typecheck"),
        ),
        (
            "bash",
            json!({ "command": "echo \"do not run tests\"" }),
            Some("command test"),
        ),
        (
            "bash",
            json!({ "command": "cat a.test.js" }),
            Some("command test"),
        ),
        (
            "bash",
            json!({ "command": "mkdir build" }),
            Some("command build"),
        ),
        (
            "bash",
            json!({ "command": "cargo clippy && mypy . && make" }),
            None,
        ),
        ("bash", json!({ "command": "npm run runTests" }), None),
        ("bash", json!({ "command": ["npm", "test"] }), None),
        ("bash", json!({ "argv": ["npm", "test"] }), None),
        ("bash", json!({ "input": { "command": "npm test" } }), None),
        ("bash", json!("{\"command\": \"npm test"), None),
        ("terminal_send", json!({ "command": "npm test" }), None),
        ("mcp__ci__run_tests", json!({}), Some("tool-name test")),
        (
            "lint_shell",
            json!({ "command": "npm test" }),
            Some("tool-name lint"),
        ),
    ];
    for (tool, arguments, expected) in cases {
        on_every_host(|host| {
            let receipt = receipt(host.call(tool, arguments.clone(), text("done")));
            let expected = Vec::from_iter(expected.map(|signal| format!("{signal} succeeded")));
            assert_eq!(signals(&receipt), expected, "{tool} {arguments}");
        });
    }
}

#[test]
fn top_level_signals_come_before_nested_ones() {
    on_every_host(|host| {
        let program = host.open("r", "run_code", json!({ "code": "" }));
        let nested = host.open_nested("r:code:1", "bash", one_shot("pytest"));
        host.settle(&nested, &fail());
        host.settle(&program, &text("done"));
        host.bash("ruff check", exit(0, ""));
        host.open("late", "bash", one_shot("tsc"));
        let receipt = receipt(host);
        assert_eq!(
            signals(&receipt),
            [
                "command lint succeeded",
                "command typecheck unresolved",
                "command test failed"
            ]
        );
        assert_eq!(
            json!(receipt.tools),
            json!({ "calls": 4, "succeeded": 2, "failed": 1, "unresolved": 1, "topLevel": 3, "nested": 1 })
        );
    });
}

#[test]
fn a_background_call_counts_by_its_result_and_its_signal_stays_unresolved() {
    on_every_host(|host| {
        host.start_job("bash-1", "pytest");
        let receipt = receipt(host.read_job("bash-1", "", "completed, exit code: 1"));
        assert_eq!(signals(&receipt), ["command test unresolved"]);
        assert_eq!((receipt.tools.succeeded, receipt.tools.failed), (2, 0));
    });
}

#[test]
fn a_masked_failure_stays_succeeded_in_v1() {
    on_every_host(|host| {
        let receipt = receipt(host.bash("pytest | tail -3", exit(0, PYTEST_FAILED)));
        assert_eq!(signals(&receipt), ["command test succeeded"]);
    });
}

#[test]
fn an_outcome_that_is_no_identifier_is_hidden() {
    let mut host = Host::new(0, true);
    assert_eq!(
        host.begin().end_as("max-tokens").receipt.unwrap().outcome,
        "max-tokens"
    );
    assert_eq!(
        host.begin()
            .end_as("my password is x")
            .receipt
            .unwrap()
            .outcome,
        "?"
    );
}

#[test]
fn the_library_makes_the_same_row_from_a_list_of_events() {
    let mut host = Host::new(0, false);
    let first = receipt(host.begin().bash("pytest", fail()));
    let second = receipt(host.begin().bash("tsc", exit(0, "")));

    let (text, mut parser) = (
        json!(host.sessions[0].events).to_string(),
        Parser::default(),
    );
    let events: Vec<_> = parser
        .parse(&text)
        .unwrap()
        .items()
        .filter_map(Event::read)
        .collect();
    assert_eq!(receipt_of("session-0", &events, &events[3]), Some(first));
    assert_eq!(receipt_of("session-0", &events, &events[7]), Some(second));
    assert_eq!(receipt_of("session-0", &events, &events[1]), None);
}

#[test]
fn a_signal_from_a_tools_name_follows_its_result_even_in_the_background() {
    on_every_host(|host| {
        host.call(
            "run_tests",
            json!({ "run_in_background": true }),
            text("started"),
        );
        assert_eq!(signals(&receipt(host)), ["tool-name test succeeded"]);
    });
}
