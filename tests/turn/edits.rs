//! Edits, and the checks that they make stale.

use serde_json::json;

use crate::host::{Host, assert_turn, names, on_every_host};
use crate::reply::*;

/// Plays `change` after a pass.
#[track_caller]
fn assert_edits(is_edit: bool, change: impl Fn(&mut Host) -> &mut Host) {
    on_every_host(|host| {
        let summary = change(host.bash("pytest", pass())).end();
        if is_edit {
            assert_turn(
                &summary,
                &["succeeded exit-code stale"],
                &["stale", "unchecked-edits"],
            );
        } else {
            assert_turn(&summary, &["succeeded exit-code"], &[]);
        }
        assert_eq!(summary.edits, u64::from(is_edit));
    });
}

#[test]
fn an_edit_with_nothing_run_is_unchecked() {
    on_every_host(|host| assert_turn(&host.edit("a.py").end(), &[], &["unchecked-edits"]));
}

#[test]
fn a_markdown_file_alone_raises_no_flag() {
    on_every_host(|host| assert_turn(&host.edit("NOTES.md").end(), &[], &[]));
}

#[test]
fn the_file_tools() {
    let editor = |command| json!({ "command": command, "path": "/home/me/app/a.py" });
    assert_edits(true, |host| host.edit("a.py"));
    assert_edits(true, |host| {
        host.call("write", json!({ "file_path": "a.py" }), text("ok"))
    });
    assert_edits(true, |host| {
        host.call("str_replace_editor", editor("insert"), text("ok"))
    });
    assert_edits(false, |host| {
        host.call("str_replace_editor", editor("view"), text("ok"))
    });
    assert_edits(false, |host| {
        host.call("read", json!({ "file_path": "a.py" }), text("ok"))
    });
    assert_edits(false, |host| host.edit("/tmp/repro.py"));
}

#[test]
fn an_edit_with_an_error_counts_if_it_may_have_happened() {
    let cases = [
        (error("read it first", Some("FS_NOT_OBSERVED")), false),
        (error("denied by a PreToolUse hook", None), false),
        (
            error(
                "tool call aborted before dispatch",
                Some("ABORTED_BEFORE_DISPATCH"),
            ),
            false,
        ),
        (error("tool call aborted", Some("ABORTED")), true),
        (error("unknown", Some("TOOL_OUTCOME_UNKNOWN")), true),
        (hook_feedback(), true),
    ];
    for (reply, is_edit) in cases {
        assert_edits(is_edit, |host| {
            host.call("edit", json!({ "file_path": "a.py" }), reply.clone())
        });
    }
    assert_edits(true, |host| {
        host.open("never-answered", "edit", json!({ "file_path": "a.py" }));
        host
    });
}

#[test]
fn shell_writes() {
    let cases = [
        ("rm src/a.py", true),
        ("sed -i s/a/b/ a.py", true),
        ("cat > a.py <<'EOF'\npytest\nEOF", true),
        ("git apply fix.patch", true),
        ("ruff format .", true),
        ("git add -A && git commit -m done", false),
        ("echo done > build.log", false),
        ("cd /tmp && echo x > a.py", false),
        ("ls >/dev/null", false),
    ];
    for (command, is_edit) in cases {
        println!("{command}");
        assert_edits(is_edit, |host| host.bash(command, exit(0, "")));
    }
    assert_edits(false, |host| {
        host.bash("rm a.py", error("the user rejected it", None))
    });
}

#[test]
fn the_order_within_one_line_decides() {
    on_every_host(|host| {
        let before = host.bash("sed -i s/a/b/ a.py && pytest", pass()).end();
        assert_turn(&before, &["succeeded exit-code"], &[]);
        let after = host
            .begin()
            .bash("pytest && sed -i s/a/b/ a.py", pass())
            .end();
        assert_turn(
            &after,
            &["succeeded exit-code stale"],
            &["stale", "unchecked-edits"],
        );
    });
}

#[test]
fn a_rerun_clears_the_flags() {
    on_every_host(|host| {
        let summary = host
            .bash("pytest", pass())
            .edit("a.py")
            .bash("pytest", pass())
            .end();
        assert_turn(
            &summary,
            &["succeeded exit-code stale", "succeeded exit-code"],
            &[],
        );
    });
}

#[test]
fn a_check_of_another_category_leaves_the_tests_stale() {
    on_every_host(|host| {
        host.bash("pytest", pass())
            .edit("a.py")
            .bash("ruff check", exit(0, ""));
        assert_eq!(names(&host.end().flags), ["stale"]);
    });
}

#[test]
fn a_check_that_was_refused_checks_no_edit() {
    on_every_host(|host| {
        host.edit("a.py")
            .bash("pytest", error("the user rejected it", None));
        assert_eq!(
            names(&host.end().flags),
            ["inconclusive", "unchecked-edits"]
        );
    });
}

#[test]
fn a_clock_that_steps_back_changes_no_order() {
    assert_edits(true, |host| {
        host.time -= 3_600_000;
        host.edit("a.py")
    });
}

#[test]
fn a_patch_is_an_edit_of_each_file_that_counts() {
    let patch = |body: &str| json!({ "input": format!("*** Begin Patch\n{body}\n*** End Patch") });
    let done = || text("Success. Updated the following files:");
    for (body, is_edit) in [
        ("*** Add File: a.py\n+x", true),
        ("*** Update File: a.py\n@@\n-x", true),
        ("*** Delete File: a.py", true),
        ("*** Update File: a.md\n*** Move to: a.py\n@@\n-x", true),
        ("*** Update File: a.py\n*** Move to: a.md\n@@\n-x", true),
        ("*** Add File: a.md\n+x\n*** Delete File: /tmp/a.py", false),
    ] {
        assert_edits(is_edit, |host| {
            host.call("apply_patch", patch(body), done())
        });
    }
    let two = patch("*** Delete File: a.py\n*** Delete File: b.py");
    let summary = Host::new(4, true)
        .begin()
        .call("apply_patch", two, done())
        .end();
    assert_eq!(summary.edits, 2);
}

#[test]
fn a_pass_is_not_stale_through_changes_that_commands_take_back() {
    const COPY: &str = "cp a.py /tmp/a.bak; sed -i s/1/2/ a.py";
    for (first, second, is_restored) in [
        ("git stash", "git stash pop", true),
        (COPY, "cp /tmp/a.bak a.py", true),
        ("mv a.py a.py.bak", "mv a.py.bak a.py", true),
        ("git stash", "ls", false),
        ("git stash", "sed -i s/1/2/ b.py; git stash pop", false),
        ("git stash", "git stash pop; sed -i s/1/2/ a.py", false),
        (COPY, "cp /tmp/other a.py", false),
        (COPY, "cp -n /tmp/a.bak a.py", false),
        (COPY, "echo 1 >> /tmp/a.bak; cp /tmp/a.bak a.py", false),
        (COPY, "sed -i s/1/2/ b.py; cp /tmp/a.bak a.py", false),
        (
            "sed -i s/1/2/ a.py; cp a.py /tmp/a",
            "cp /tmp/a a.py",
            false,
        ),
    ] {
        on_every_host(|host| {
            host.edit("a.py").bash("pytest", pass());
            let summary = host
                .bash(first, exit(0, ""))
                .bash(second, exit(0, ""))
                .end();
            let check = &summary.checks[0];
            let seen = [check.restored, !check.stale, summary.flags.is_empty()];
            assert_eq!(seen, [is_restored; 3], "{first}; {second}");
        });
    }
}

#[test]
fn a_pass_between_a_stash_and_its_pop_stays_stale() {
    on_every_host(|host| {
        host.edit("a.py").bash("git stash", exit(0, ""));
        let summary = (host
            .bash("pytest", pass())
            .bash("git stash pop", exit(0, "")))
        .end();
        assert_eq!(names(&summary.flags), ["stale", "unchecked-edits"]);
    });
}
