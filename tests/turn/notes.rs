//! Stored results to which another plugin has added a note.

use dsh_receipts::internal::turn::TurnSummary;
use serde_json::{Value, json};

use crate::host::{Host, assert_turn, notice, one_shot, verdict};
use crate::reply::*;

const NOTE: &str = "(a note from another plugin)";
const RESET: &str = "The persistent bash shell was reset; the next bash call starts afresh.";

fn stored(arguments: &Value, reply: Reply) -> TurnSummary {
    Host::new(4, false)
        .begin()
        .call("bash", arguments.clone(), reply)
        .end()
}

fn in_further_block(rendered: &str) -> Reply {
    Reply {
        note: Some(NOTE),
        ..text(rendered)
    }
}

fn in_same_block(rendered: &str) -> [Reply; 4] {
    ["\n", "\r\n\r\n", " ", ""].map(|gap| text(&format!("{rendered}{gap}{NOTE}\n")))
}

#[test]
fn an_ending_is_read_before_a_further_block_and_is_unknown_before_more_text() {
    let (fresh, persistent) = (one_shot("tsc"), json!({ "command": "tsc" }));
    let long = "ok\n".repeat(40_000);
    let cases = [
        (&fresh, "x\n[exit code: 1]".to_owned(), "failed exit-code"),
        (&fresh, spilled(exit(1, &long)).text, "failed exit-code"),
        (
            &fresh,
            "[killed by signal: SIGKILL]".into(),
            "inconclusive signal",
        ),
        (
            &fresh,
            "[timed out after 5ms]".into(),
            "inconclusive timeout",
        ),
        (
            &fresh,
            "[stopped: by the\nuser]".into(),
            "inconclusive cancelled",
        ),
        (&persistent, "[exit code: 1]".into(), "failed exit-code"),
        (
            &persistent,
            "[Command finished with exit code 1]".into(),
            "failed exit-code",
        ),
        (
            &persistent,
            "[Command finished with exit code 0]".into(),
            "succeeded exit-code",
        ),
    ];
    for (arguments, rendered, expected) in cases {
        let summary = stored(arguments, in_further_block(&rendered));
        assert_eq!(verdict(&summary.checks[0]), expected);
        let reply = text(&format!("{rendered}\n{NOTE}"));
        let summary = stored(arguments, reply);
        assert_turn(&summary, &["inconclusive ambiguous"], &["inconclusive"]);
    }
    for reply in in_same_block("x\n[exit code: 1]") {
        assert_turn(
            &stored(&fresh, reply),
            &["inconclusive ambiguous"],
            &["inconclusive"],
        );
    }
}

#[test]
fn a_summary_of_passed_tests_does_not_outweigh_a_marker_in_doubt() {
    let timeout = "Your command timed out after 3 seconds. Below is partial output:";
    for (arguments, rendered) in [
        (one_shot("pytest"), format!("{PYTEST_PASSED}[exit code: 1]")),
        (
            json!({ "command": "pytest" }),
            format!("{PYTEST_PASSED}[shell exited: code 1]\n{RESET}"),
        ),
        (
            json!({ "command": "pytest" }),
            format!("{timeout}\n{PYTEST_PASSED}{RESET}"),
        ),
    ] {
        let summary = stored(&arguments, text(&format!("{rendered}\n{NOTE}")));
        assert_turn(&summary, &["inconclusive ambiguous"], &["inconclusive"]);
    }
}

#[test]
fn a_commands_own_marker_is_no_failure_and_a_note_alone_no_doubt() {
    let summary = stored(&one_shot("tsc"), exit(0, "[exit code: 1]\nmore\n"));
    assert_turn(&summary, &["inconclusive ambiguous"], &["inconclusive"]);
    assert_eq!(summary.tools.failed, 0);
    for reply in [
        in_further_block(PYTEST_PASSED),
        text(&format!("{PYTEST_PASSED}{NOTE}")),
    ] {
        assert_turn(
            &stored(&one_shot("pytest"), reply),
            &["succeeded exit-code"],
            &[],
        );
    }
}

#[test]
fn a_job_is_followed_through_notes() {
    let failed = "completed, exit code: 1";
    let noted = |rendered: &str| {
        [
            in_further_block(rendered),
            text(&format!("{rendered}\n{NOTE}")),
        ]
    };
    let mut in_background = one_shot("pytest");
    in_background["run_in_background"] = true.into();
    let starts = [
        (in_background, "started background job j"),
        (
            one_shot("pytest"),
            "[still running after 5ms; moved to background job j]",
        ),
    ];
    let ends = [
        (
            "job_output",
            format!("[status: running]\nx\n[status: {failed}]"),
        ),
        (
            "job_kill",
            format!("job j had already finished [status: {failed}]"),
        ),
    ];
    for ((arguments, start), (tool, end)) in starts.iter().zip(&ends) {
        for (start, end) in noted(start).into_iter().zip(noted(end)) {
            let host = &mut Host::new(4, false);
            host.begin().call("bash", arguments.clone(), start);
            assert_turn(&host.end(), &["unresolved running"], &["unresolved"]);
            host.begin().call(tool, json!({ "job_id": "j" }), end);
            assert_turn(&host.end(), &["failed job"], &["failed"]);
        }
    }
    let host = &mut Host::new(4, false);
    host.begin().start_job("j", "pytest");
    host.announce(&format!("{}\n{NOTE}", notice("j", "pytest", failed)));
    assert_turn(&host.end(), &["failed job"], &["failed"]);
}

#[test]
fn a_cancelled_edit_may_have_happened_whatever_follows_the_error() {
    let cancelled = error(&format!("tool call aborted\n{NOTE}"), None);
    let host = &mut Host::new(4, false);
    host.begin()
        .call("edit", json!({ "file_path": "a.py" }), cancelled);
    assert_eq!(host.end().edits, 1);
}
