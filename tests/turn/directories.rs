//! Sessions whose working directory moves.

use dsh_receipts::internal::turn::EndState;
use serde_json::json;

use crate::host::{Host, WORKSPACE, assert_turn, names, on_every_host, one_shot};
use crate::reply::*;

const API: &str = "/home/me/app/api";

fn move_to<'a>(host: &'a mut Host, kind: &str, directory: &str) -> &'a mut Host {
    host.emit(kind, json!({ "cwd": directory }), json!({}));
    host
}

#[test]
fn a_pass_after_a_move_settles_only_the_failures_of_its_own_directory() {
    for kind in ["working-directory/change", "workspace-root/change"] {
        for (failing, flags) in [("pytest", &["failed"][..]), ("cd api && pytest", &[])] {
            on_every_host(|host| {
                move_to(host.bash(failing, fail()), kind, API)
                    .edit("a.py")
                    .bash("pytest", pass());
                assert_eq!(names(&host.end().flags), flags);
            });
        }
    }
}

#[test]
fn a_result_tells_of_a_move_that_was_not_seen() {
    on_every_host(|host| {
        host.bash("pytest", fail().ran_in(WORKSPACE));
        assert_eq!(
            names(&host.bash("pytest", pass().ran_in(API)).end().flags),
            ["failed"]
        );

        let call = host.begin().open_nested("r:1", "bash", one_shot("ls"));
        host.settle(&call, &exit(0, "").ran_in("/tmp/copy"));
        assert_turn(
            &host.edit("/tmp/copy/a.py").end(),
            &[],
            &["unchecked-edits"],
        );
    });
}

#[test]
fn a_calls_own_workdir_does_not_move_the_session() {
    on_every_host(|host| {
        let mut arguments = one_shot("ls");
        arguments["workdir"] = "link".into();
        host.call("bash", arguments, exit(0, "").ran_in("/tmp"));
        assert_turn(&host.edit("/tmp/repro.py").end(), &[], &[]);
    });
}

#[test]
fn edits_count_in_a_temporary_workspace_and_above_a_directory_inside_it() {
    on_every_host(|host| {
        move_to(host, "workspace-root/change", "/tmp/copy").edit("a.py");
        move_to(host, "working-directory/change", "/tmp/copy/api").edit("../b.py");
        assert_eq!(host.edit("../../repro.py").end().edits, 2);
    });
}

#[test]
fn a_persistent_shell_that_runs_stays_where_it_is() {
    on_every_host(|host| {
        host.type_in("pytest", "[Command finished with exit code 1]");
        move_to(host, "working-directory/change", API).edit("a.py");
        let passed = format!("{PYTEST_PASSED}[Command finished with exit code 0]");
        assert!(host.type_in("pytest", &passed).end().flags.is_empty());
    });
}

#[test]
fn without_samples_a_check_follows_only_the_edits_of_its_own_work_tree() {
    const MOVE: &str = "working-directory/change";
    for tree in ["/home/me/app/.agents/worktrees/fix", "/home/me/fix"] {
        on_every_host(|host| {
            move_to(host.edit("a.py"), MOVE, tree).bash("pytest", pass());
            let mut turns = vec![host.end()];
            turns.push(host.begin().edit("b.py").bash("pytest", pass()).end());
            assert_turn(&turns[0], &["succeeded exit-code"], &["unchecked-edits"]);
            assert!(turns[1].edits == 1 && turns[1].flags.is_empty());
            assert_eq!(
                names(&EndState::of(&turns).unwrap().flags),
                ["unchecked-edits"]
            );

            move_to(host.begin(), MOVE, API).bash("pytest", pass());
            turns.push(host.end());
            assert!(EndState::of(&turns).unwrap().flags.is_empty());
        });
    }
}

#[test]
fn a_subagent_works_where_it_was_sent_and_not_in_the_directory_of_its_header() {
    on_every_host(|host| {
        host.edit("a.py").delegate();
        let header = json!({ "parentSession": "session-0", "origin": "subagent" });
        let mut elsewhere = header.clone();
        elsewhere["directory"] = "/home/me/clean".into();
        host.session(elsewhere);
        host.begin().bash("pytest", pass()).end();
        assert_eq!(names(&host.on(0).end().flags), ["unchecked-edits"]);

        host.begin().edit("a.py").delegate().session(header);
        host.begin().bash("pytest", pass()).end();
        assert!(host.on(0).end().flags.is_empty());
    });
}
