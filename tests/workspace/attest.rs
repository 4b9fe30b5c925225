//! `attest` and `verify-attestation`.

use std::fs;

use base64::prelude::*;
use dsh_receipts::internal::ledger::secret;
use dsh_receipts::internal::tlog::Signer;
use serde_json::{Value, json};

use crate::rig::{Agent, CLI, Project};
use crate::tested::after;

fn save(project: &Project, text: impl AsRef<[u8]>) {
    fs::write(project.root.join("../a.json"), text).unwrap();
}

/// Leaves the attestation and the public key in files, and returns the envelope.
#[track_caller]
fn attest(project: &Project, arguments: &str) -> Value {
    project.sh(&format!(
        "'{CLI}' key > ../key; '{CLI}' attest {arguments} > ../a.json"
    ));
    serde_json::from_str(&project.sh("cat ../a.json")).unwrap()
}

fn statement(envelope: &Value) -> Value {
    let payload = BASE64_STANDARD.decode(envelope["payload"].as_str().unwrap());
    serde_json::from_slice(&payload.unwrap()).unwrap()
}

/// For HEAD and under the saved key, unless `options` say otherwise. There is no ledger in that home.
#[track_caller]
fn verifies(project: &Project, options: &str, exit: i32, words: &str) {
    let mut line = format!("verify-attestation ../a.json --dsh-home ../none {options}");
    for (option, value) in [
        ("--key", "../key"),
        ("--commit", &project.sh("git rev-parse HEAD")),
    ] {
        if !options.contains(option) {
            line += &format!(" {option} {value}");
        }
    }
    let (code, text) = project.cli(&line);
    assert!(code == exit && text.contains(words), "exit {code}: {text}");
}

#[test]
fn the_statement_names_the_commit_the_results_and_their_records() {
    let project = after(&[&["pytest tests/test_a.py"], &["ruff check"]]);
    let envelope = attest(&project, "--partial");
    let summaries = project.json("log");
    let run = |summary: &Value, name: &str, mut about: Value| {
        about["knownBy"] = "observed".into();
        (about["sequence"], about["endedAt"]) =
            (summary["sequence"].clone(), summary["endedAt"].clone());
        about["status"] = "succeeded".into();
        let hash = summary["recordHash"]
            .as_str()
            .unwrap()
            .strip_prefix("sha256:");
        json!({ "name": name, "digest": { "sha256": hash }, "annotations": about })
    };
    let counts = json!({ "passed": 1, "failed": 0, "skipped": 0 });
    let expected = json!({
        "_type": "https://in-toto.io/Statement/v1",
        "predicateType": "https://in-toto.io/attestation/test-result/v0.1",
        "subject": [{ "name": "commit", "digest": {
            "gitCommit": project.sh("git rev-parse HEAD"),
            "gitTree": project.sh("git rev-parse HEAD^{tree}"),
            "sha256": project.sh("git cat-file commit HEAD | openssl sha256 -r | cut -c-64"),
        }}],
        "predicate": {
            "result": "PASSED",
            "configuration": [
                run(&summaries[0], "pytest", json!({ "category": "test", "scope": "targeted", "counts": counts })),
                run(&summaries[1], "ruff", json!({ "category": "lint", "scope": "full" })),
            ],
            "dshReceipts": {
                "claim": "execution-trace-only",
                "passed": { "test": "targeted", "lint": "full" },
                "flags": [],
                "checkpoint": project.cli("checkpoint").1,
            },
        },
    });
    assert_eq!(statement(&envelope), expected);
    verifies(&project, "", 1, "only a targeted test run");
    verifies(&project, "--partial", 0, "test (targeted), lint (full)");
    verifies(
        &project,
        "--partial",
        0,
        "test: pytest, targeted, 1 passed, 0 skipped",
    );
    verifies(&project, "--partial --json", 0, &expected.to_string());
}

#[test]
fn the_reviewer_can_demand_what_tested_can_whatever_the_author_asked_for() {
    for lines in [
        &["ruff check"][..],
        &["pytest tests/test_a.py", "ruff check"],
        &["pytest", "pytest tests/test_a.py", "ruff check"],
        &[
            "pytest",
            "echo 1 > src/a.py; git commit -qam x",
            "ruff check",
        ],
        &["pytest > /dev/null || true", "ruff check"],
    ] {
        let project = after(&[lines]);
        attest(&project, "--require lint");
        for demand in [
            "",
            "--full",
            "--require lint --full",
            "--require lint,build",
        ] {
            let (exit, _) = project.cli(&format!("tested HEAD {demand}"));
            verifies(&project, demand, exit.min(1), "valid");
        }
    }
}

#[test]
fn where_tested_does_not_pass_nothing_is_printed_and_the_exit_is_the_same() {
    for (lines, options, exit, why) in [
        (&["ruff check"][..], "", 1, "no test ran on this code"),
        (&["pytest tests/test_a.py"], "--full", 1, "only a targeted"),
        (
            &["echo bug > src/a.py; git commit -qam x", "pytest"],
            "--markdown",
            1,
            "(failed)",
        ),
        (&["pytest > /dev/null || true"], "--json", 2, "inconclusive"),
        (
            &["echo 1 > src/a.py", "pytest"],
            "",
            1,
            "the commit differs in src/a.py",
        ),
        (&["pytest"], "--checkpoint ../none", 2, "none"),
    ] {
        let project = after(&[lines]);
        let ran = project.run(&format!("'{CLI}' attest {options}"), &project.root);
        assert_eq!((ran.status.code(), &*ran.stdout), (Some(exit), &b""[..]));
        assert!(
            String::from_utf8_lossy(&ran.stderr).contains(why),
            "{ran:?}"
        );
        assert_eq!(project.cli(&format!("tested HEAD {options}")).0, exit);
    }
}

#[test]
fn a_flag_is_a_warning_that_the_reviewer_can_refuse() {
    let project = after(&[&[
        "echo bug > src/a.py",
        "pytest",
        "echo lenient > tests/test_a.py",
        "pytest",
        "git commit -qam x",
    ]]);
    let envelope = attest(&project, "HEAD~..HEAD");
    assert_eq!(statement(&envelope)["predicate"]["result"], "WARNED");
    verifies(&project, "--fail-on stale", 0, "! tests-changed: ");
    verifies(
        &project,
        "--fail-on any",
        1,
        "it has the flag tests-changed",
    );
}

#[test]
fn another_commit_another_key_and_any_change_are_refused() {
    let project = after(&[&["pytest"]]);
    let envelope = attest(&project, "");
    let first = project.sh("git rev-parse HEAD");
    verifies(
        &project,
        &format!("--commit {}", first.to_uppercase()),
        0,
        "valid",
    );
    verifies(
        &project,
        &format!("--commit {}", &first[..12]),
        2,
        "a full id",
    );
    let other = after(&[&[]]).cli("key").1;
    verifies(
        &project,
        &format!("--key {other}"),
        1,
        "not signed by the key",
    );
    project.sh(&format!("'{CLI}' key --pem > ../key.pem"));
    verifies(&project, "--key ../key.pem", 2, "it is in PEM");

    project.sh("echo 1 > src/a.py; git commit -qam x");
    verifies(&project, "", 1, &format!("it is for the commit {first}"));
    let moved =
        (statement(&envelope).to_string()).replace(&first, &project.sh("git rev-parse HEAD"));
    for (field, value) in [
        ("payload", json!(BASE64_STANDARD.encode(moved))),
        ("payloadType", json!("application/json")),
        ("signatures", json!([])),
        ("signatures", json!([{ "sig": "" }])),
    ] {
        let mut changed = envelope.clone();
        changed[field] = value;
        save(&project, changed.to_string());
        verifies(&project, "--json", 1, "or it was changed\",\"valid\":false");
    }
    for text in [
        "",
        "{}",
        "[",
        &envelope
            .to_string()
            .replace("\"payload\":\"", "\"payload\":\"!"),
    ] {
        save(&project, text);
        verifies(&project, "", 2, "not an attestation");
    }
}

#[test]
fn a_repair_that_drops_a_failure_needs_a_new_key() {
    let project = after(&[&["DURING='echo === 1 failed in 1s ===; exit 1' pytest"]]);
    let old = project.cli("key").1;
    project.cli("repair --force");
    Agent::new(&project).bash("pytest").finish();
    attest(&project, "");
    verifies(&project, &format!("--key {old}"), 1, "another chain");
    verifies(&project, "", 0, "valid");
}

#[test]
fn it_is_read_however_it_was_saved_or_encoded() {
    let project = after(&[&["pytest"]]);
    let mut envelope = attest(&project, "");
    let pretty = format!("\u{feff}{envelope:#}\n\n").replace('\n', "\r\n");
    let utf16 = Vec::from_iter(pretty.encode_utf16().flat_map(u16::to_le_bytes));
    let sig = BASE64_STANDARD.decode(envelope["signatures"][0]["sig"].as_str().unwrap());
    envelope["signatures"] = json!([
        { "keyid": "someone else", "sig": "----____" },
        { "sig": BASE64_URL_SAFE_NO_PAD.encode(sig.unwrap()), "cert": 1 },
    ]);
    for bytes in [
        pretty.into_bytes(),
        utf16,
        envelope.to_string().into_bytes(),
    ] {
        save(&project, bytes);
        verifies(&project, "", 0, "valid: ");
    }
}

#[test]
fn what_a_later_version_signs_is_never_taken_for_a_pass() {
    let project = after(&[&["pytest"]]);
    let mut envelope = attest(&project, "");
    let original = statement(&envelope);
    let secret = secret::read(&project.home().secret()).unwrap().unwrap();
    let signer = Signer::new(String::new(), &secret.signing_seed());
    for (pointer, value, exit, words) in [
        ("/subject/0/name", json!("other"), 0, "valid"),
        (
            "/predicate/configuration/0/name",
            json!("\u{1b}[2J"),
            0,
            "\\u{1b}[2J",
        ),
        ("/predicate/result", json!("FAILED"), 1, "the checks failed"),
        (
            "/predicate/dshReceipts/flags",
            json!(["shaky"]),
            1,
            "not know shaky",
        ),
        (
            "/predicate/dshReceipts/passed/test",
            json!("some"),
            1,
            "not know some",
        ),
        (
            "/predicateType",
            json!("https://example.com/v2"),
            2,
            "example.com/v2",
        ),
        (
            "/subject",
            json!([]),
            2,
            "no statement that this version reads",
        ),
    ] {
        let mut changed = original.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        let payload = changed.to_string();
        let message = format!(
            "DSSEv1 28 application/vnd.in-toto+json {} {payload}",
            payload.len()
        );
        envelope["signatures"][0]["sig"] = BASE64_STANDARD
            .encode(signer.signature(message.as_bytes()))
            .into();
        envelope["payload"] = BASE64_STANDARD.encode(payload).into();
        save(&project, envelope.to_string());
        verifies(&project, "", exit, words);
    }
}

#[test]
fn only_the_ledgers_own_secret_signs() {
    let project = Project::new();
    let mut agent = Agent::load(&project, json!({ "evidence": { "hashing": "plain" } }));
    agent.session(".", None).bash("pytest").finish();
    attest(&project, "");
    for change in ["printf %032d 0 >", "rm"] {
        project.sh(&format!("{change} ../dsh/evidence-keys/secret"));
        assert_eq!(project.cli("tested HEAD --key ../key").0, 0);
        let (exit, text) = project.cli("attest --key ../key");
        assert!(exit == 2 && text.contains("the ledger's secret"), "{text}");
    }
}

#[test]
fn a_repository_with_sha256_ids_is_attested_too() {
    let project = Project::empty();
    project.sh("git init -q --object-format=sha256; : > a.py; git add -A; git commit -qm x; git tag -am x v1");
    Agent::new(&project).pause().bash("pytest").finish();
    attest(&project, "v1");
    verifies(&project, "", 0, "valid");
}
