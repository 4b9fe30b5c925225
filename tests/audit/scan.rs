//! `scan`: the turn fold over stored sessions.

use std::fs;

use serde_json::{Value, json};

use crate::home::Home;
use crate::session::{START, Session};

fn stored(sessions: &[&Session]) -> Home {
    let home = Home::new();
    for session in sessions {
        home.store(session);
    }
    home
}

/// Each turn as `session turn: statuses [flags]`.
#[track_caller]
fn turns(home: &Home, arguments: &[&str], exit: i32) -> Vec<String> {
    let words = |values: Vec<&Value>| {
        let words = values.iter().map(|value| value.as_str().unwrap());
        words.collect::<Vec<_>>().join(" ")
    };
    let line = |turn: &Value| {
        let checks = turn["checks"].as_array().unwrap().iter();
        let statuses = words(checks.map(|check| &check["status"]).collect());
        let flags = words(turn["flags"].as_array().unwrap().iter().collect());
        let id = turn["sessionId"].as_str().unwrap();
        format!("{id} {}: {statuses} [{flags}]", turn["turn"])
    };
    let lines = home.json(&[&["scan"], arguments].concat(), exit);
    lines.iter().map(line).collect()
}

#[test]
fn a_turn_comes_with_its_project_title_and_commands_and_nothing_is_written() {
    let mut session = Session::new("s");
    session.begin().bash("cd web && npm test", 1).end();
    let home = stored(&[session.title("Fix \u{1b}[31m the cart")]);
    let turn = home.json(&["scan"], 0).remove(0);
    assert_eq!(turn["project"], "/work/shop");
    assert_eq!(turn["title"], "Fix \u{1b}[31m the cart");
    assert_eq!(turn["checks"][0]["command"], "cd web && npm test");
    assert_eq!(turn["flags"], json!(["failed"]));

    let shown = home.run(&["scan"]).stdout;
    assert!(shown.contains("npm test") && shown.contains("the cart"));
    assert!(!shown.contains('\u{1b}'), "{shown}");
    let files = walkdir::WalkDir::new(home.path()).into_iter().flatten();
    assert_eq!(files.filter(|entry| entry.path().is_file()).count(), 1);
}

#[test]
fn the_copied_prefix_of_a_fork_counts_once_in_every_format() {
    let mut parent = Session::new("parent");
    parent.begin().bash("pytest", 1).end();
    let mut fork = parent.fork("fork");
    fork.begin().bash("pytest", 0).end();
    let expected = ["parent 1: failed [failed]", "fork 2: succeeded []"];
    assert_eq!(turns(&stored(&[&parent, &fork]), &[], 0), expected);

    fork.header.as_object_mut().unwrap().remove("seedLength");
    fork.header["isSeeded"] = true.into();
    fork.header["version"] = 4.into();
    fork.events[parent.events.len()]["data"]["inherited"] = true.into();
    assert_eq!(turns(&stored(&[&parent, &fork]), &[], 0), expected);
}

#[test]
fn a_migrated_session_counts_once() {
    let mut old = Session::new("s");
    old.begin().bash("pytest", 1).end();
    let mut new = old.clone();
    new.header["version"] = 3.into();
    new.resume().begin().end();
    let expected = ["s 1: failed [failed]", "s 2:  []"];
    assert_eq!(turns(&stored(&[&old, &new]), &[], 0), expected);
}

#[test]
fn a_subagent_counts_in_the_turn_that_learns_of_it() {
    let mut parent = Session::new("parent");
    parent.begin().call("subagent", json!({}));
    let mut child = parent.subagent("child");
    parent.answer("started").end();
    child.begin().at(START + 500).bash("pytest", 1).end();
    parent.at(child.time).begin().end();
    let home = stored(&[&parent, &child]);
    let expected = [
        "parent 1:  [unresolved]",
        "child 1: failed [failed]",
        "parent 2: failed [failed]",
    ];
    assert_eq!(turns(&home, &[], 0), expected);
    assert_eq!(turns(&home, &["--session", "parent"], 0), expected);
    assert_eq!(turns(&home, &["--session", "child"], 0), [expected[1]]);
}

#[test]
fn a_crash_cuts_off_a_subagent_with_its_parent_and_not_with_a_later_turn() {
    let mut parent = Session::new("parent");
    parent.begin().call("subagent", json!({}));
    let mut child = parent.subagent("child");
    child.begin().bash("pytest", 1).call_bash("sleep 9");
    let cut_off = [
        "child 1: failed [failed cut-off]",
        "parent 1: failed [failed unresolved cut-off]",
    ];
    assert_eq!(turns(&stored(&[&parent, &child]), &[], 0), cut_off);

    parent.close_interrupted().resume().begin().end();
    let resumed = turns(&stored(&[&parent, &child]), &[], 0);
    assert_eq!(resumed, [cut_off[0], cut_off[1], "parent 2:  []"]);
}

#[test]
fn sessions_that_name_each_other_as_parents_are_read_once_each() {
    let mut one = Session::new("two").subagent("one");
    let mut two = one.subagent("two");
    let home = stored(&[one.begin().end(), two.begin().end()]);
    assert_eq!(turns(&home, &[], 0).len(), 2);
}

#[test]
fn a_turn_with_a_lost_event_has_no_success() {
    let mut session = Session::new("s");
    session.begin().bash("pytest", 0).edit("a.py").end();
    let edit = 12;
    session.begin().bash("pytest", 0).end();
    let mut garbled = session.clone();
    garbled.events[edit] = "oops".into();
    session.events.remove(edit);
    for damaged in [session, garbled] {
        let home = stored(&[&damaged]);
        let expected = [
            "s 1: inconclusive [inconclusive incomplete]",
            "s 2: succeeded []",
        ];
        assert_eq!(turns(&home, &[], 2), expected);
        assert!(home.run(&["scan"]).stderr.contains("session.jsonl"));
    }
}

#[test]
fn an_unreadable_log_is_named_and_a_torn_one_is_read() {
    let mut session = Session::new("s");
    session.begin().bash("pytest", 1);
    let home = stored(&[]);
    fs::write(home.store(&session), session.text() + r#"{"type":"tu"#).unwrap();
    let expected = ["s 1: failed [failed cut-off]"];
    assert_eq!(turns(&home, &[], 0), expected);

    let mut newer = Session::new("newer");
    newer.header["version"] = 5.into();
    home.store(&newer);
    assert_eq!(turns(&home, &[], 2), expected);
    assert_eq!(turns(&home, &["--fail-on", "failed"], 1), expected);
    let warning = home.run(&["scan"]).stderr;
    assert!(warning.contains("session.v5.jsonl: format 5 is newer"));
}

#[test]
fn the_last_turn_is_the_last_after_a_step_back() {
    let mut session = Session::new("s");
    session.at(START + 60_000).begin().bash("pytest", 0).end();
    session.at(START).begin().bash("pytest", 1).end();
    assert_eq!(
        turns(&stored(&[&session]), &["-n", "1"], 0),
        ["s 2: failed [failed]"]
    );
}

#[test]
fn filters_and_gates_choose_turns_by_when_they_ended() {
    let (mut long, mut short) = (Session::new("long"), Session::new("short"));
    long.begin().bash("pytest", 1).end().at(START + 9000);
    long.begin().edit("a.py").bash("pytest", 0).end();
    short.header["cwd"] = "/work/blog".into();
    short.at(START + 5000).begin().edit("a.js").end();
    let home = stored(&[&long, &short]);
    let (failed, passed) = ("long 1: failed [failed]", "long 2: succeeded []");
    let unchecked = "short 1:  [unchecked-edits]";

    assert_eq!(turns(&home, &["-n", "2"], 0), [unchecked, passed]);
    assert_eq!(turns(&home, &["--flagged"], 0), [failed, unchecked]);
    assert_eq!(turns(&home, &["--project", "/work/blog"], 0), [unchecked]);
    let since = ["--since", "2026-09-21T14:13:26Z"];
    assert_eq!(turns(&home, &since, 0), [passed]);

    let exit = |arguments: &[&str]| home.run(&[&["scan"], arguments].concat()).exit;
    assert_eq!(exit(&["--fail-on", "failed"]), 1);
    assert_eq!(exit(&["--fail-on", "failed", "--final"]), 0);
    assert_eq!(exit(&["--require", "test", "--final"]), 1);
    assert_eq!(
        exit(&["--require", "test", "--session", "long", "--final"]),
        0
    );
    assert_eq!(exit(&["--fail-on", "failed", "--session", "typo"]), 2);
}

#[test]
fn a_path_without_a_stored_log_says_why() {
    let home = stored(&[]);
    fs::write(home.path().join("notes.jsonl"), "{}\n").unwrap();
    for (name, why) in [
        ("notes.jsonl", "its first line is not a session header"),
        ("", "its first line is not a session header"),
        ("nowhere", "nowhere"),
    ] {
        let ran = home.run(&["scan", home.path().join(name).to_str().unwrap()]);
        assert_eq!(ran.exit, 2);
        assert!(ran.stderr.contains(why), "{}", ran.stderr);
    }
}

/// Steps of the clock, in milliseconds.
const STEPS: [i64; 3] = [0, -20_000, 20_000];

/// Puts a message into a session's inbox.
fn deliver<'a>(session: &'a mut Session, source: Value, text: &str) -> &'a mut Session {
    let message = json!({ "source": source, "content": [{ "type": "text", "text": text }] });
    session.push("agent/inbox/spliced", json!({ "inserted": [message] }))
}

/// A subagent whose clock is `step` ahead of its parent's.
fn prompted(parent: &Session, id: &str, prompt: &str, step: i64) -> Session {
    let mut child = parent.clone().at(parent.time + step).subagent(id);
    deliver(&mut child, json!({ "kind": "user" }), prompt);
    child
}

#[test]
fn a_subagent_works_between_its_call_and_the_result_whatever_the_clock_does() {
    for (tool, before, after) in [
        ("subagent", 0, 0),
        ("subagent", -20_000, 0),
        ("subagent", 0, -20_000),
        ("subagent", 20_000, -20_000),
        ("workflow", -20_000, -20_000),
    ] {
        let mut parent = Session::new("parent");
        parent
            .begin()
            .bash("pytest", 0)
            .call(tool, json!({ "prompt": "p" }));
        let mut child = prompted(&parent, "child", "p", before);
        child.begin().edit("a.py").bash("pytest", 1).end();
        parent.at(child.time + after).answer("All good.").end();
        let expected = [
            "child 1: failed [failed]",
            "parent 1: succeeded failed [failed stale]",
        ];
        assert_eq!(turns(&stored(&[&parent, &child]), &[], 0), expected);
    }
}

#[test]
fn each_subagent_follows_its_own_call() {
    for prompts in [["test", "fix"], ["again", "again"]] {
        let mut parent = Session::new("parent");
        parent.begin();
        let children =
            [("one", prompts[0], 0), ("two", prompts[1], 1)].map(|(id, prompt, code)| {
                parent.call("subagent", json!({ "prompt": prompt }));
                let mut child = prompted(&parent, id, prompt, 0);
                child.begin().bash("pytest", code).end();
                parent
                    .at(child.time)
                    .answer("Done.")
                    .at(child.time - 20_000);
                child
            });
        let home = stored(&[parent.end(), &children[0], &children[1]]);
        assert_eq!(
            turns(&home, &[], 0)[2],
            "parent 1: succeeded failed [failed]"
        );
    }
}

#[test]
fn a_later_turn_of_a_subagent_lies_between_the_message_and_the_notice() {
    let from = |kind, id| json!({ "kind": kind, "senderSessionId": id });
    for (before, after) in STEPS.into_iter().flat_map(|it| [(it, 0), (0, it)]) {
        let mut parent = Session::new("parent");
        parent.begin().call("subagent", json!({ "prompt": "p" }));
        let mut child = prompted(&parent, "child", "p", 0);
        child.begin().end();
        parent.answer("started subagent child").at(child.time);
        deliver(&mut parent, from("subagent-settled", "child"), "finished");
        parent.at(START + 60_000).bash("pytest", 0);
        parent.call("send_message", json!({ "message": "go on" }));
        deliver(
            child.at(parent.time + before),
            from("coordinator", "parent"),
            "go on",
        );
        parent.at(child.time).answer("message queued");
        child.begin().edit("a.py").bash("pytest", 1).end();
        deliver(
            parent.at(child.time + after),
            from("subagent-settled", "child"),
            "finished",
        );
        let home = stored(&[parent.end(), &child]);
        assert_eq!(
            turns(&home, &[], 0)[2],
            "parent 1: succeeded failed [failed stale]"
        );
    }
}

#[test]
fn a_step_back_that_two_logs_show_does_not_mix_what_came_before_and_after() {
    for step in STEPS {
        let mut parent = Session::new("parent");
        parent.begin().call("subagent", json!({ "prompt": "p" }));
        let mut child = prompted(&parent, "child", "p", 0);
        child.begin();
        parent
            .answer("started subagent child")
            .at(START + 1000)
            .bash("pytest", 0);
        child.at(parent.time + step).edit("a.py").end();
        let home = stored(&[parent.at(child.time).end(), &child]);
        assert_eq!(
            turns(&home, &[], 0)[1],
            "parent 1: succeeded [stale unchecked-edits]"
        );
    }
}

#[test]
fn logs_that_each_wait_for_the_other_are_read_to_their_ends() {
    let mut parent = Session::new("parent");
    let notice = json!({ "kind": "subagent-settled", "senderSessionId": "child" });
    deliver(parent.begin(), notice, "finished").call("subagent", json!({ "prompt": "p" }));
    let mut child = prompted(&parent, "child", "p", 0);
    child.begin().bash("pytest", 1).end();
    let home = stored(&[parent.answer("Done.").end(), &child]);
    let expected = ["child 1: failed [failed]", "parent 1: failed [failed]"];
    assert_eq!(turns(&home, &[], 0), expected);
}

#[test]
fn the_subagents_of_a_workflow_keep_their_order() {
    let mut parent = Session::new("parent");
    parent.begin().call("workflow", json!({}));
    let children = [("one", 0), ("two", 1)].map(|(id, code)| {
        let mark = json!({ "runId": "r", "seq": code, "childId": id });
        let mut child = prompted(
            parent.push("tool-workflow/agent-start", mark.clone()),
            id,
            "p",
            0,
        );
        child.begin().bash("pytest", code).end();
        parent
            .at(child.time)
            .push("tool-workflow/agent-end", mark)
            .at(child.time - 600_000);
        child
    });
    let home = stored(&[parent.answer("Done.").end(), &children[0], &children[1]]);
    assert_eq!(
        turns(&home, &[], 0)[2],
        "parent 1: succeeded failed [failed]"
    );
}

#[test]
fn two_steps_back_that_look_like_one_do_not_outweigh_a_cause() {
    let mut parent = Session::new("parent");
    parent.begin().bash("pytest", 0).at(START).title("t");
    parent.call("subagent", json!({ "prompt": "p" }));
    let mut child = prompted(&parent, "child", "p", 0);
    child.begin().at(START).bash("pytest", 1).end();
    let home = stored(&[parent.answer("Done.").end(), &child]);
    assert_eq!(
        turns(&home, &[], 0)[1],
        "parent 1: succeeded failed [failed]"
    );
}

#[test]
fn a_fork_in_mid_turn_has_only_its_own_turns_and_a_move_outlasts_a_fork_or_a_resume() {
    let mut parent = Session::new("parent");
    parent.header["version"] = 4.into();
    (parent.begin()).push("working-directory/change", json!({ "cwd": "/tmp/copy" }));
    let mut fork = parent.call_bash("pytest").fork("fork");
    fork.header.as_object_mut().unwrap().remove("seedLength");
    fork.header["isSeeded"] = true.into();
    fork.events[parent.events.len()]["data"]["inherited"] = true.into();
    let forked = json!({ "turn": 1, "reason": { "kind": "forked" } });
    fork.answer("Error: forked").push("turn/end", forked);
    fork.begin().edit("/tmp/copy/a.py").end();
    parent.answer("oops\n[exit code: 1]").end();
    parent.resume().begin().edit("/tmp/copy/a.py").end();
    let expected = [
        "parent 1: failed [failed]",
        "parent 2:  [unchecked-edits]",
        "fork 2:  [unchecked-edits]",
    ];
    assert_eq!(turns(&stored(&[&parent, &fork]), &[], 0), expected);
}

#[test]
fn a_pass_in_another_work_tree_covers_no_edit_from_before_a_resume() {
    let mut session = Session::new("s");
    session.begin().edit("a.py").end().resume().begin();
    let moved = json!({ "cwd": "/work/shop/.agents/worktrees/fix" });
    session.push("working-directory/change", moved);
    let home = stored(&[session.bash("pytest", 0).end()]);
    let state = home.json(&["scan", "--final", "--require", "test"], 1);
    assert_eq!(state[0]["flags"], json!(["unchecked-edits"]));
}
