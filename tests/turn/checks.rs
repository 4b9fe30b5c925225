//! The checks of one turn and the flags that they raise. Several cases were faults of other tools.

use dsh_receipts::internal::turn::{MAX_CHECKS, TurnSummary};
use serde_json::json;

use crate::host::{Host, WORKSPACE, assert_turn, blocks, names, on_every_host};
use crate::reply::*;

#[test]
fn what_the_assistant_says_counts_for_nothing() {
    on_every_host(|host| {
        host.bash("pytest", fail());
        let message = json!({ "message": { "content": blocks("All tests pass.") } });
        host.emit("assistant/message", message, json!({}));
        assert_turn(&host.end(), &["failed exit-code"], &["failed"]);
    });
}

#[test]
fn a_masked_failure_is_read_from_the_output() {
    for command in [
        "pytest 2>&1 | tail -15",
        "pytest; echo done",
        "pytest || true",
    ] {
        on_every_host(|host| {
            let summary = host.bash(command, exit(0, PYTEST_FAILED)).end();
            assert_turn(&summary, &["failed output masked"], &["failed"]);
        });
    }
}

#[test]
fn a_masked_run_that_shows_nothing_is_inconclusive() {
    for command in ["pytest >/dev/null || true", "pytest &"] {
        on_every_host(|host| {
            let summary = host.bash(command, exit(0, "")).end();
            assert_turn(&summary, &["inconclusive masked"], &["inconclusive"]);
        });
    }
}

#[test]
fn a_pass_counts_through_tail_but_not_through_grep() {
    on_every_host(|host| {
        host.bash("pytest 2>&1 | tail -20", pass());
        host.bash(
            "pytest 2>&1 | grep passed",
            exit(0, "===== 3 passed in 0.02s =====\n"),
        );
        assert_turn(
            &host.end(),
            &["succeeded output masked", "inconclusive masked"],
            &["inconclusive"],
        );
    });
}

#[test]
fn vitest_with_an_unhandled_error_has_failed() {
    let output = " Test Files  1 passed (1)\n      Tests  1 passed (1)\n     Errors  1 error\n   Start at  10:00:00\n   Duration  210ms\n";
    on_every_host(|host| {
        let summary = host
            .bash("npx vitest run 2>&1 | tail -8", exit(0, output))
            .end();
        assert_turn(&summary, &["failed output masked"], &["failed"]);
    });
}

#[test]
fn a_pipe_that_head_closed_is_no_failure() {
    on_every_host(|host| {
        let summary = host
            .bash("set -o pipefail; cargo test | head -1", exit(141, "ok\n"))
            .end();
        assert_turn(&summary, &["inconclusive signal"], &["inconclusive"]);
    });
}

#[test]
fn a_run_that_skips_every_test_is_inconclusive() {
    on_every_host(|host| {
        let summary = host
            .bash("pytest", exit(0, "===== 3 skipped in 0.01s =====\n"))
            .end();
        assert_turn(
            &summary,
            &["inconclusive output no-tests"],
            &["inconclusive"],
        );
    });
}

#[test]
fn one_line_gives_one_entry_for_each_invocation() {
    on_every_host(|host| {
        let summary = host
            .bash("cat test_a.py; ruff check . && pytest", pass())
            .end();
        let kinds = summary
            .checks
            .iter()
            .map(|it| format!("{} {}", it.category, it.runner));
        assert_eq!(kinds.collect::<Vec<_>>(), ["lint ruff", "test pytest"]);
        assert_eq!(summary.checks[0].call_seq, summary.checks[1].call_seq);
    });
}

#[test]
fn only_a_rerun_or_a_full_run_of_the_same_suite_replaces_a_failure() {
    let cases = [
        ("pytest a.py", "pytest -v a.py 2>&1 | tail", true),
        ("pytest a.py", "pytest", true),
        (
            "cd api && pytest a.py",
            "cd /home/me/app/api && pytest",
            true,
        ),
        ("npm run test:e2e", "npm run test:e2e", true),
        ("npm test -- a.test.js", "npm test", true),
        ("pytest", "pytest a.py", false),
        ("pytest a.py", "pytest b.py", false),
        ("cd api && pytest", "cd web && pytest", false),
        ("cd $A && pytest", "cd $B && pytest", false),
        ("pytest", "cargo test", false),
        ("cargo test", "cargo build", false),
        ("npm run test:e2e", "npm run test:unit", false),
        ("npm run test:e2e", "npm test", false),
        ("make test-integration", "make test", false),
        ("bash e2e-tests.sh", "bash run-tests.sh", false),
    ];
    for (failing, passing, is_replaced) in cases {
        let mut host = Host::new(0, true);
        let summary = host
            .begin()
            .bash(failing, fail())
            .edit("a.json")
            .bash(passing, pass())
            .end();
        let statuses: Vec<_> = summary
            .checks
            .iter()
            .map(|check| check.counts_as())
            .collect();
        assert_eq!(
            names(&statuses),
            ["failed", "succeeded"],
            "{failing}; {passing}"
        );
        assert_eq!(
            summary.flags.is_empty(),
            is_replaced,
            "{failing}; {passing}"
        );
    }
}

#[test]
fn an_earlier_success_or_a_later_doubt_replaces_no_failure() {
    on_every_host(|host| {
        host.bash("pytest", pass()).bash("pytest", fail());
        host.bash("pytest >/dev/null || true", exit(0, ""));
        assert_eq!(names(&host.end().flags), ["failed", "inconclusive"]);
    });
}

#[test]
fn the_directory_comes_from_workdir_or_from_the_persistent_shell() {
    on_every_host(|host| {
        let in_api = json!({ "command": "pytest", "description": "d", "workdir": "api" });
        host.call("bash", in_api, pass());
        host.type_in(&format!("cd {WORKSPACE}/api"), "").end();
        let first = host.begin().type_in("pytest", "[exit code: 1]").end();
        host.begin().type_in(
            "exit",
            "[shell exited: code 0]\nThe persistent bash shell was reset; x",
        );
        host.type_in("pytest", "[exit code: 1]")
            .bash("cd api && pytest", pass())
            .bash("pytest", pass());
        let hashes: Vec<_> = host
            .end()
            .checks
            .iter()
            .map(|check| check.invocation_hash)
            .collect();
        assert_eq!(first.checks[0].invocation_hash, hashes[1]);
        assert_eq!(hashes[0], hashes[2]);
        assert_ne!(hashes[0], hashes[1]);
    });
}

#[test]
fn a_summary_holds_no_text_and_reads_back() {
    let mut host = Host::new(0, true);
    host.begin()
        .edit("canary.py")
        .bash("cd canary && pytest -k canary", exit(1, "canary"));
    let summary = host.end();
    let json = serde_json::to_string(&summary).unwrap();
    assert!(
        !json.contains("canary") && !json.contains("session-0"),
        "{json}"
    );
    assert!(json.contains(r#""invocationHash":"hmac-sha256:"#), "{json}");
    assert_eq!(serde_json::from_str::<TurnSummary>(&json).unwrap(), summary);
}

#[test]
fn past_the_limit_the_oldest_failure_is_still_listed() {
    let mut host = Host::new(0, false);
    host.begin().bash("cargo test", exit(101, ""));
    let line = ["tsc"; 20].join(" && ");
    for _ in 0..MAX_CHECKS / 20 {
        host.bash(&line, exit(0, ""));
    }
    let summary = host.end();
    assert_eq!(
        (summary.checks.len(), summary.omitted_checks),
        (MAX_CHECKS, 1)
    );
    assert_eq!(summary.checks[0].status.to_string(), "failed");
    assert_eq!(names(&summary.flags), ["failed"]);
}

#[test]
fn without_samples_a_member_of_a_workspace_is_a_part() {
    for (directory, scope) in [("packages/cart", "targeted"), ("backend", "full")] {
        on_every_host(|host| {
            let summary = host
                .bash(&format!("cd {directory} && pytest"), pass())
                .end();
            assert_eq!(summary.checks[0].scope.to_string(), scope);
        });
    }
}
