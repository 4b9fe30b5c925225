//! The checks that the config declares.

use dsh_receipts::internal::checks::{DeclaredCheck, Lifetime, analyze_with};
use dsh_receipts::internal::shell::{Ending, Shell};
use serde_json::json;

use crate::support::{cases, printed};

fn declared(command: &str, code: i32, stdout: &str) -> String {
    let declared: Vec<DeclaredCheck> = serde_json::from_value(json!([
        { "command": "make  ci", "categories": ["Lint", "test"] },
        { "command": "./tools/gate", "categories": ["check"] },
    ]))
    .unwrap();
    let analysis = analyze_with(command, Shell::Bash, Lifetime::Fresh, &declared);
    let verdicts = analysis
        .judge(Ending::Exited(code), &printed(stdout))
        .checks;
    let spelled = analysis.checks.iter().zip(verdicts);
    let spelled = spelled
        .map(|(check, verdict)| format!("{} {} {}", check.category, check.scope, verdict.status));
    Vec::from_iter(spelled).join(", ")
}

#[rustfmt::skip]
cases! { declared;
    a_pass: "make ci", 0, "" => "lint full succeeded, test full succeeded";
    a_failure_fails_each_category: "make ci", 2, "" => "lint full failed, test full failed";
    after_wrappers: "cd a && timeout 60 uv run bash tools/gate", 1, "" => "check full failed";
    further_words: "tools/gate api", 0, "" => "check targeted succeeded";
    masked: "tools/gate | tail", 0, "" => "check full inconclusive";
    a_dry_run: "make ci -n", 0, "" => "";
    a_longer_word: "make circle", 0, "" => "";
    a_mention: "echo make ci", 0, "" => "";
}
