//! The small turns in `cases.jsonl`, each with its right answer.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::host::{Host, names};
use crate::reply::text;

#[derive(Debug, Deserialize)]
struct Case {
    calls: Vec<Call>,
    expect: Expected,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Call {
    #[serde(rename_all = "camelCase")]
    Bash {
        command: String,
        output: String,
        exit_code: i64,
    },
    Tool {
        tool: String,
        args: Value,
        output: String,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    /// What the last call's first check may be.
    status: Option<Vec<String>>,
    counts: Option<Value>,
    flags: Option<Vec<String>>,
    /// One of these is raised.
    flag: Option<Vec<String>>,
}

fn holds(case: &Case, format: u64) -> bool {
    let mut host = Host::new(format, false);
    host.begin();
    let mut last_call = 0;
    for call in &case.calls {
        last_call = host.emit("step/start", json!({}), json!({}));
        match call {
            Call::Bash {
                command,
                output,
                exit_code: 0,
            } => host.bash(command, text(output)),
            Call::Bash {
                command,
                output,
                exit_code,
            } => host.bash(command, text(&format!("{output}[exit code: {exit_code}]"))),
            Call::Tool { tool, args, output } => host.call(tool, args.clone(), text(output)),
        };
    }
    let summary = host.end();
    let check = summary
        .checks
        .iter()
        .find(|check| check.call_seq > last_call);
    let status = check.map_or("none".to_owned(), |check| check.status.to_string());
    let (flags, expected) = (names(&summary.flags), &case.expect);
    expected
        .status
        .as_ref()
        .is_none_or(|allowed| allowed.contains(&status))
        && expected
            .counts
            .as_ref()
            .is_none_or(|counts| *counts == json!(check.and_then(|check| check.counts)))
        && expected
            .flags
            .as_ref()
            .is_none_or(|exactly| *exactly == flags)
        && expected
            .flag
            .as_ref()
            .is_none_or(|any| any.iter().any(|flag| flags.contains(flag)))
}

#[test]
fn every_case_holds() {
    let lines = include_str!("cases.jsonl").lines();
    let cases: Vec<Case> = lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let wrong: Vec<_> = cases
        .iter()
        .filter(|case| !holds(case, 0) || !holds(case, 4))
        .collect();
    assert!(!cases.is_empty() && wrong.is_empty(), "{wrong:#?}");
}
