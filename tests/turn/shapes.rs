//! How a result is paired with its call, and how its ending is read.

use dsh_receipts::internal::turn::Origin;
use serde_json::json;

use crate::host::{Host, assert_turn, on_every_host, one_shot, verdict};
use crate::reply::*;

const RESET: &str =
    "The persistent bash shell was reset; the next bash call starts from the workspace.";

/// The verdict on one `pytest`, and whether v1 counts the call as failed.
#[track_caller]
fn assert_reads(arguments: &serde_json::Value, reply: &Reply, expected: &str, has_failed: bool) {
    on_every_host(|host| {
        let summary = host.call("bash", arguments.clone(), reply.clone()).end();
        let end = &reply.text[reply.text.len().saturating_sub(200)..];
        assert_eq!(verdict(&summary.checks[0]), expected, "{end}");
        assert_eq!(summary.tools.failed == 1, has_failed, "{end}");
    });
}

#[test]
fn endings_of_the_one_shot_shell() {
    let long = "ok\n".repeat(40_000) + PYTEST_PASSED;
    let denial = [
        "[sandbox: file access denied under read-only mode]",
        "[exit code: 1]",
    ];
    let cases = [
        (pass(), "succeeded exit-code", false),
        (exit(0, ""), "inconclusive ambiguous", false),
        (exit(1, "no newline"), "failed exit-code", true),
        (exit(1, "[exit code: 0]\n"), "failed exit-code", true),
        (
            exit(0, &format!("{PYTEST_PASSED}[exit code: 1]\n")),
            "succeeded exit-code",
            false,
        ),
        (spilled(exit(1, &long)), "failed exit-code", true),
        (spilled(exit(0, &long)), "succeeded exit-code", false),
        (
            foreground(
                PYTEST_PASSED,
                &["[timed out after 5ms]"],
                json!({ "timedOut": true }),
            ),
            "inconclusive timeout",
            true,
        ),
        (
            foreground(
                "",
                &["[killed by signal: SIGKILL]"],
                json!({ "exitCode": null, "signal": "SIGKILL" }),
            ),
            "inconclusive signal",
            true,
        ),
        (
            foreground(
                "",
                &["[stopped: by the\nuser]"],
                json!({ "stopped": "by the\nuser" }),
            ),
            "inconclusive cancelled",
            true,
        ),
        (
            foreground(
                "",
                &denial,
                json!({ "exitCode": 1, "sandbox": { "denied": true } }),
            ),
            "inconclusive ambiguous",
            true,
        ),
    ];
    for (reply, expected, has_failed) in cases {
        assert_reads(&one_shot("pytest"), &reply, expected, has_failed);
    }
}

#[test]
fn endings_of_the_old_and_the_new_persistent_shell() {
    let timeout = "Your command timed out after 3 seconds or experienced an OOM error. Below is partial output:";
    let cases = [
        ("x\n[exit code: 1]".to_owned(), "failed exit-code", true),
        (
            format!("{PYTEST_PASSED}[Command finished with exit code 0]"),
            "succeeded exit-code",
            false,
        ),
        (
            "x\n[Command finished with exit code 1]".into(),
            "failed exit-code",
            true,
        ),
        (
            format!("{timeout}\n{PYTEST_PASSED}\n{RESET}"),
            "inconclusive timeout",
            true,
        ),
        (
            format!("{timeout}\nx\n[Command timed out or OOM]\n{RESET}"),
            "inconclusive timeout",
            true,
        ),
        (
            format!("x\n[shell exited: code 1]\n{RESET}"),
            "failed exit-code",
            true,
        ),
        (
            format!("[shell killed by signal: SIGKILL]\n{RESET}"),
            "inconclusive signal",
            true,
        ),
        (
            format!("[shell exited]\n{RESET}"),
            "inconclusive ambiguous",
            true,
        ),
        // With no marker, the old one has either exited 0 or left the command waiting for input.
        (
            "test_a.py ..\n(Pdb) ".into(),
            "inconclusive ambiguous",
            false,
        ),
        (PYTEST_PASSED.trim_end().into(), "succeeded output", false),
        (
            format!("{PYTEST_PASSED}<response clipped><NOTE>n</NOTE>"),
            "inconclusive ambiguous",
            false,
        ),
    ];
    for (output, expected, has_failed) in cases {
        assert_reads(
            &json!({ "command": "pytest" }),
            &typed(&output),
            expected,
            has_failed,
        );
    }
}

#[test]
fn tool_errors() {
    let not_run = "not-run tool-result rejected";
    let cases = [
        (error("invalid arguments: x", Some("INVALID_ARGS")), not_run),
        (
            error("the user rejected escalating this command", None),
            not_run,
        ),
        (
            error(
                "sandbox_permissions is not available in this composition",
                None,
            ),
            not_run,
        ),
        (
            error(
                "tool call aborted before dispatch",
                Some("ABORTED_BEFORE_DISPATCH"),
            ),
            not_run,
        ),
        (
            error("tool call aborted", Some("ABORTED")),
            "inconclusive cancelled",
        ),
        (error("spawn failed", None), "inconclusive ambiguous"),
        (hook_feedback(), "inconclusive ambiguous"),
        (
            error("unknown", Some("TOOL_OUTCOME_UNKNOWN")),
            "unresolved running",
        ),
    ];
    for (reply, expected) in cases {
        assert_reads(&one_shot("pytest"), &reply, expected, true);
    }
}

#[test]
fn the_structured_value_outranks_the_text() {
    let reply = Reply {
        text: "rewritten by a plugin".into(),
        ..exit(1, "")
    };
    let summary = Host::new(0, true).begin().bash("pytest", reply).end();
    assert_turn(&summary, &["failed exit-code"], &["failed"]);
}

#[test]
fn a_pass_in_output_whose_middle_is_gone_proves_nothing() {
    let reply = spilled(exit(0, &("ok\n".repeat(40_000) + PYTEST_PASSED)));
    let summary = Host::new(0, false)
        .begin()
        .bash("pytest | cat", reply)
        .end();
    assert_eq!(names_of_status(&summary), ["inconclusive"]);
}

fn names_of_status(summary: &dsh_receipts::internal::turn::TurnSummary) -> Vec<String> {
    summary
        .checks
        .iter()
        .map(|check| check.status.to_string())
        .collect()
}

#[test]
fn calls_that_share_an_id_keep_their_own_results() {
    on_every_host(|host| {
        let calls =
            ["pytest a.py", "pytest b.py"].map(|it| host.open("same", "bash", one_shot(it)));
        host.settle(&calls[0], &exit(1, ""));
        host.settle(&calls[1], &pass());
        let later = host.open("same", "bash", one_shot("true"));
        host.settle(&later, &pass());
        let summary = host.end();
        assert_turn(
            &summary,
            &["failed exit-code", "succeeded exit-code"],
            &["failed"],
        );
        assert_eq!(summary.checks[1].call_seq, calls[1].seq);
    });
}

#[test]
fn nested_calls_are_paired_whichever_ends_first() {
    on_every_host(|host| {
        let first = host.open_nested("r:1", "bash", one_shot("pytest a.py"));
        let second = host.open_nested("r:2", "bash", one_shot("pytest b.py"));
        let refused = host.open_nested("r:3", "bash", one_shot("pytest c.py"));
        host.settle(
            &refused,
            &error("invalid arguments: x", Some("INVALID_ARGS")),
        );
        host.settle(&second, &pass());
        host.settle(&first, &exit(1, ""));
        let summary = host.end();
        let verdicts = [
            "failed exit-code",
            "succeeded exit-code",
            "not-run tool-result rejected",
        ];
        assert_turn(&summary, &verdicts, &["failed"]);
        assert!(
            summary
                .checks
                .iter()
                .all(|check| check.origin == Origin::Nested)
        );
    });
}

#[test]
fn the_pruners_copy_of_a_result_settles_nothing() {
    on_every_host(|host| {
        let call = host.open("c", "bash", one_shot("pytest"));
        host.log_result(
            &call,
            &text("pruned"),
            json!({ "op": "replace", "start": 2, "end": 2 }),
        );
        host.settle(&call, &exit(1, ""));
        assert_turn(&host.end(), &["failed exit-code"], &["failed"]);
    });
}

#[test]
fn arguments_with_a_repeated_key_are_read_as_the_host_read_them() {
    let raw = json!(r#"{"command":"true","command":"pytest","description":"d"}"#);
    let summary = Host::new(0, true)
        .begin()
        .call("bash", raw, exit(1, ""))
        .end();
    assert_turn(&summary, &["failed exit-code"], &["failed"]);
}

#[test]
fn powershell_reports_its_status_without_a_sign() {
    on_every_host(|host| {
        let summary = host
            .call("pwsh", one_shot("pytest"), exit(0xC000_0005, ""))
            .end();
        assert_eq!(summary.tools.failed, 1);
        assert_ne!(names_of_status(&summary), ["succeeded"]);
        assert_eq!(summary.checks.len(), 1);
    });
}

#[test]
fn events_of_unknown_types_and_shapes_change_nothing() {
    on_every_host(|host| {
        for kind in [
            "tool/call",
            "tool/result",
            "tool/ptc-dispatch",
            "turn/end",
            "user/message",
            "x/y",
        ] {
            for data in [
                json!(null),
                json!([1]),
                json!({ "turn": "1", "message": 3 }),
            ] {
                host.emit(kind, data, json!({}));
            }
        }
        let summary = host.bash("pytest", pass()).end();
        assert_turn(&summary, &["succeeded exit-code"], &[]);
        assert_eq!(summary.tools.calls, 1);
    });
}
