//! Both commands read a log that is larger than the memory that they are allowed.

use std::fs;
use std::process::Command;

use crate::home::Home;
use crate::session::Session;

const LIMIT_KIB: u64 = 24 << 10;

fn run_within_the_limit(home: &Home, arguments: &str) -> Option<String> {
    let script = format!(r#"ulimit -c 0 -d {LIMIT_KIB} && exec "$0" {arguments}"#);
    let mut bash = Command::new("bash");
    bash.args(["-c", &script, env!("CARGO_BIN_EXE_dsh-receipts")]);
    let output = bash.env("DSH_HOME", home.path()).output().unwrap();
    (output.status.success()).then(|| String::from_utf8(output.stdout).unwrap())
}

#[test]
fn memory_does_not_grow_with_the_log() {
    let mut session = Session::new("s");
    let command = format!("pytest # {}", "x".repeat(32 << 10));
    for _ in 0..1000 {
        session.begin().bash(&command, 1).end();
    }
    let home = Home::with(&[&session]);
    assert!(fs::metadata(home.store(&session)).unwrap().len() > LIMIT_KIB << 10);

    let audited = run_within_the_limit(&home, "audit").unwrap();
    assert!(audited.contains("9000 events matched"), "{audited}");
    let scanned = run_within_the_limit(&home, "scan").unwrap();
    assert_eq!(scanned.matches("! failed").count(), 1000);
    // The limit is real: this keeps every turn's command.
    assert_eq!(run_within_the_limit(&home, "scan --final"), None);
}
