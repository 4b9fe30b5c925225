//! A subagent's work counts in its ancestors too.

use dsh_receipts::internal::turn::{EndState, Origin};
use serde_json::json;

use crate::host::{Host, assert_turn, names, on_every_host};
use crate::reply::*;

const PARENT: usize = 0;

#[test]
fn its_failure_shows_in_both_turns_and_in_only_its_own_receipt() {
    on_every_host(|host| {
        let call = host.open("c", "subagent", json!({ "run_in_background": false }));
        host.subagent();
        let child = host.bash("pytest", fail()).end();
        host.on(PARENT).settle(&call, &text("All good."));
        let parent = host.end_as("completed");

        assert_turn(&child, &["failed exit-code"], &["failed"]);
        assert_turn(&parent.summary, &["failed exit-code"], &["failed"]);
        let (own, counted) = (&child.checks[0], &parent.summary.checks[0]);
        assert_eq!(
            (own.origin.known().unwrap(), own.session_id_hash),
            (Origin::Own, None)
        );
        assert_eq!(counted.origin.known().unwrap(), Origin::Subagent);
        assert_eq!(
            (counted.session_id_hash, counted.call_seq),
            (Some(child.session_id_hash), own.call_seq)
        );
        assert_eq!(parent.receipt.unwrap().verification_signals, []);
    });
}

#[test]
fn tests_that_fail_after_the_parents_turn_count_in_its_next() {
    on_every_host(|host| {
        let child = host.delegate().subagent();
        let first = host.on(PARENT).end();
        assert_turn(&first, &[], &["unresolved"]);
        assert_eq!(first.open_subagents, 1);
        assert_turn(&host.begin().end(), &[], &["unresolved"]);

        host.on(child).bash("pytest", fail()).end();
        assert_turn(
            &host.on(PARENT).begin().end(),
            &["failed exit-code"],
            &["failed"],
        );
        assert_turn(&host.begin().end(), &[], &[]);
    });
}

#[test]
fn one_that_has_not_begun_or_runs_in_another_program_is_unresolved() {
    for tool in [
        "subagent",
        "subagent_fork",
        "subagent_codex",
        "subagent_claude_code",
    ] {
        on_every_host(|host| {
            host.bash("pytest", pass())
                .call(tool, json!({ "prompt": "p" }), text("Done."));
            assert_turn(&host.end(), &["succeeded exit-code"], &["unresolved"]);
        });
    }
}

#[test]
fn edits_on_either_side_make_the_others_checks_stale() {
    let flags = ["stale", "unchecked-edits"];
    on_every_host(|host| {
        host.bash("pytest", pass()).delegate().subagent();
        host.edit("a.py").end();
        assert_turn(
            &host.on(PARENT).end(),
            &["succeeded exit-code stale"],
            &flags,
        );

        let child = host.begin().delegate().subagent();
        host.bash("pytest", pass())
            .on(PARENT)
            .edit("a.py")
            .on(child)
            .end();
        assert_turn(
            &host.on(PARENT).end(),
            &["succeeded exit-code stale"],
            &flags,
        );
    });
}

#[test]
fn the_parents_rerun_replaces_the_childs_failure_under_other_keys() {
    on_every_host(|host| {
        host.delegate().subagent();
        host.bash("pytest a.py", fail()).end();
        let summary = host
            .on(PARENT)
            .edit("a.py")
            .bash("pytest a.py", pass())
            .end();
        assert_turn(
            &summary,
            &["failed exit-code stale", "succeeded exit-code"],
            &[],
        );
        assert_ne!(
            summary.checks[0].invocation_hash,
            summary.checks[1].invocation_hash
        );
    });
}

#[test]
fn a_grandchild_is_counted_once_whether_or_not_its_parent_runs_again() {
    for outlives_its_parent in [false, true] {
        on_every_host(|host| {
            let child = host.delegate().subagent();
            let grandchild = host.delegate().subagent();
            host.edit("a.py").bash("pytest", fail());
            let order = if outlives_its_parent {
                [child, grandchild]
            } else {
                [grandchild, child]
            };
            for session in order {
                host.on(session).end();
            }
            let summary = host.on(PARENT).end();
            assert_turn(&summary, &["failed exit-code"], &["failed"]);
            assert_eq!(summary.edits, 1);
        });
    }
}

#[test]
fn a_users_fork_is_no_subagent_and_its_copied_events_are_skipped() {
    let mut host = Host::new(0, false);
    host.session(json!({ "parentSession": "session-0", "seedLength": 4 }));
    host.begin().bash("pytest", fail());
    host.emit(
        "turn/end",
        json!({ "turn": 1, "reason": { "kind": "completed" } }),
        json!({}),
    );
    assert!(host.abandoned.is_empty());
    assert_turn(&host.begin().edit("a.py").end(), &[], &["unchecked-edits"]);
    assert_turn(&host.on(PARENT).begin().end(), &[], &[]);
}

#[test]
fn at_disposal_the_child_is_closed_first_and_counted() {
    on_every_host(|host| {
        host.delegate().subagent();
        host.bash("pytest", fail());
        let [child, parent] = host.fold.cut_off(host.time).try_into().unwrap();
        assert_turn(&child, &["failed exit-code"], &["failed", "cut-off"]);
        assert_turn(
            &parent,
            &["failed exit-code"],
            &["failed", "unresolved", "cut-off"],
        );
    });
}

#[test]
fn a_childs_loss_is_its_parents_too() {
    on_every_host(|host| {
        host.bash("pytest", pass()).delegate().subagent();
        host.lose();
        host.end();
        assert_eq!(
            names(&host.on(PARENT).end().flags),
            ["inconclusive", "incomplete"]
        );
    });
}

#[test]
fn headers_that_name_each_other_end() {
    let mut host = Host::new(0, false);
    let one = host.session(json!({ "parentSession": "session-2", "origin": "subagent" }));
    host.session(json!({ "parentSession": "session-1", "origin": "subagent" }));
    host.begin().bash("pytest", fail()).end();
    assert_turn(
        &host.on(one).begin().end(),
        &["failed exit-code"],
        &["failed"],
    );
}

#[test]
fn a_clock_that_is_set_back_does_not_make_its_work_older_than_the_parents_pass() {
    on_every_host(|host| {
        host.bash("pytest", pass()).delegate().time -= 20_000;
        host.subagent();
        host.edit("a.py").bash("pytest", fail()).end();
        let turns = [host.on(PARENT).end()];
        let verdicts = ["succeeded exit-code stale", "failed exit-code"];
        assert_turn(&turns[0], &verdicts, &["failed", "stale"]);
        assert_eq!(EndState::of(&turns).unwrap().flags, turns[0].flags);
    });
}

#[test]
fn a_pass_from_before_the_plugin_was_loaded_is_older_than_an_edit_that_was_heard_first() {
    let mut past = Host::new(0, true);
    past.begin().bash("pytest", pass());

    let mut host = Host::new(0, true);
    host.time -= 20_000;
    host.subagent();
    host.edit("a.py").end();
    for event in &past.sessions[PARENT].events {
        host.on(PARENT).deliver_as(&event.to_string(), true);
    }
    let summary = host.fold.cut_off(0).remove(0);
    let flags = ["stale", "unchecked-edits", "cut-off"];
    assert_turn(&summary, &["succeeded exit-code stale"], &flags);
}
