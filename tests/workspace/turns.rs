//! Flags follow the code.

use serde_json::{Value, json};

use crate::rig::{Agent, Project, flags};

/// One letter for each check: `=` if it vouches for the code at the turn's end, `x` if for other
/// code, and `-` if for none.
fn hashes(summary: &Value) -> String {
    let letter = |check: &Value| match &check["treeHash"] {
        Value::Null => '-',
        hash if *hash == summary["treeHash"] => '=',
        _ => 'x',
    };
    summary["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(letter)
        .collect()
}

/// A step is a command line, or after `!` what a person does, and `---` ends a turn.
/// A person does what follows `---` before the next turn begins.
pub fn play(project: &Project, steps: &[&str]) -> Value {
    let mut agent = Agent::new(project);
    for step in steps {
        match step.strip_prefix('!') {
            Some(line) => agent.person(line),
            None if step.starts_with("---") => agent.end().person(&step[3..]).begin(),
            None => agent.bash(step),
        };
    }
    let summary = agent.finish();
    assert_eq!(*agent.warnings.lock().unwrap(), [""; 0]);
    summary
}

/// The last turn's hashes and flags, and then the flags of the end state where those differ.
macro_rules! turns {
    ($($name:ident: [$($step:expr),*] => $hashes:expr, $flags:expr $(, $at_end:expr)?;)*) => {$(
        #[test]
        fn $name() {
            let project = Project::new();
            let summary = play(&project, &[$($step),*]);
            assert_eq!((&*hashes(&summary), &*flags(&summary)), ($hashes, $flags), "{summary:#}");
            let at_end = [$flags $(, $at_end)?];
            assert_eq!(flags(&project.json("log --final")[0]), at_end[at_end.len() - 1]);
        }
    )*};
}

const BREAK: &str = "echo bug > src/a.py";
const FIX: &str = "echo fixed > src/a.py";
const GENERATE: &str = "generate 'echo made > src/b.py'";
const WORK_TREE: &str = "!git worktree add -q .worktrees/fix";
const SUBMODULE: &str =
    "!git clone -q . ../lib; git submodule add -q ../lib lib; git commit -qm lib";

turns! {
    only_reading: ["cat src/a.py", "git status"] => "", "";
    a_persons_edit_in_a_turn_that_only_reads: ["ls", "!echo 1 > src/a.py"] => "", "";
    an_edit_and_a_pass: [FIX, "pytest"] => "=", "";
    an_edit_and_a_pass_in_one_line: ["sed -i s/one/uno/ src/a.py && pytest"] => "=", "";
    a_new_file_and_a_pass_in_one_line: ["echo 1 > src/new.py; rm src/b.py; pytest"] => "=", "";
    a_pass_and_an_edit_in_one_line: ["pytest && sed -i s/one/uno/ src/a.py"] => "-", "stale unchecked-edits";
    a_program_and_a_pass_in_one_line: ["generate 'echo 1 > src/b.py' && pytest"] => "=", "";
    a_pass_and_a_program_in_one_line: ["pytest && generate 'echo 1 > src/new.py'"] => "-", "stale unchecked-edits";
    a_program_rewrites_the_code: ["pytest", GENERATE] => "x", "stale unchecked-edits";
    a_program_alone: [GENERATE] => "", "unchecked-edits";
    a_persons_edit: ["pytest", "!rm src/b.py"] => "x", "stale unchecked-edits";
    a_persons_edit_between_turns: ["pytest", "--- echo 1 > src/b.py", "generate :"] => "", "", "stale";
    installing_packages: ["generate 'mkdir node_modules; : > node_modules/a.js'"] => "", "";
    touch: ["pytest", "touch src/a.py"] => "=", "";
    prose_and_ignored_products: ["pytest", "echo x >> README.md; generate 'mkdir out; echo 1 > out/a.py'"] => "=", "";
    an_edit_that_is_taken_back: ["pytest", FIX, "git checkout src/a.py"] => "=", "";
    an_edit_that_a_later_turn_takes_back: ["pytest", FIX, "---", "git checkout src/a.py"] => "", "";
    unchecked_edits_that_a_later_turn_takes_back: [FIX, "---", "git checkout src/a.py"] => "", "unchecked-edits", "";
    unchecked_edits_that_a_later_turn_checks: [GENERATE, "---", "pytest"] => "=", "";
    a_checkout: ["--- git switch -qc b; echo 1 > src/a.py; git commit -qam b", "pytest", "git switch main"] => "x", "stale";
    a_commit: [FIX, "pytest && git commit -qam fix"] => "=", "";

    an_edit_while_it_runs: ["DURING='echo 1 > src/b.py' pytest"] => "-", "stale unchecked-edits";
    an_edit_and_its_undoing_while_it_runs: ["DURING='echo 1 > src/b.py; echo two > src/b.py' pytest"] => "-", "";
    a_background_edit_in_its_line: [FIX, "(sleep 0.04; echo 1 >> src/a.py) & pytest; wait"] => "-", "stale unchecked-edits";
    a_rename_in_its_line: ["git mv src/b.py src/c.py && pytest"] => "=", "";
    a_deletion_while_it_runs: ["DURING='rm src/b.py' pytest"] => "-", "stale unchecked-edits";
    a_second_edit_of_the_lines_own_file: ["sed -i s/two/2/ src/b.py && DURING='sleep 0.7; echo 1 > src/b.py' pytest"] => "-", "stale unchecked-edits";
    files_that_it_creates: ["ruff check", "DURING='echo 1 > r.json' pytest", "DURING='echo 2 > r.json' pytest"] => "xx=", "";
    files_that_it_creates_in_a_later_turn: ["ruff check", "---", "DURING='echo 1 > r.json' pytest"] => "=", "";
    such_a_file_is_code_once_it_is_edited: ["DURING='echo 1 > r.json' pytest", "echo 2 > r.json"] => "x", "stale unchecked-edits";
    a_report_from_an_earlier_day: ["!echo 0 > junit.xml", "---", "DURING='echo 1 > junit.xml' pytest"] => "=", "";
    a_lock_file_that_it_updates: ["!: > uv.lock; git add -A", "DURING='sleep 0.3; echo 1 > uv.lock' pytest"] => "-", "";
    a_deleted_scratch_file: [FIX, "echo 1 > repro.py", "pytest", "rm repro.py"] => "=", "";
    a_scratch_file_deleted_in_the_line: ["echo 1 > repro.py", "pytest; rm repro.py"] => "=", "";
    a_scratch_file_deleted_in_a_later_turn: ["echo 1 > repro.py", "pytest", "---", "rm repro.py"] => "", "";
    a_file_that_is_there_only_for_it: ["echo 1 > src/c.py; pytest; rm src/c.py"] => "-", "stale";
    a_deleted_source_file: ["echo 1 > src/c.py", "pytest", "rm src/c.py"] => "x", "stale";

    a_failure_stands_through_edits: [BREAK, "pytest", FIX] => "x", "failed unchecked-edits";
    a_failure_stands_through_a_revert: [BREAK, "pytest", "git checkout src/a.py"] => "x", "failed";
    a_failure_is_back_with_its_code: [BREAK, "pytest", FIX, "pytest", BREAK] => "=x", "failed stale";
    a_failure_is_back_in_a_later_turn: [BREAK, "pytest", "git stash", "pytest", "---", "git stash pop"] => "", "unchecked-edits", "failed stale";
    a_pass_under_a_stash: [BREAK, "pytest", "git stash && pytest && git stash pop"] => "=-", "failed";
    a_pass_under_a_stash_after_more_edits: [BREAK, "pytest", "echo 1 > src/b.py", "git stash", "pytest", "git stash pop"] => "xx", "failed unchecked-edits";
    a_failure_under_a_stash: ["!echo bug > src/a.py; git commit -qam bug", FIX, "pytest", "git stash; pytest; git stash pop"] => "=-", "";
    the_same_in_three_calls: ["!echo bug > src/a.py; git commit -qam bug", FIX, "pytest", "git stash", "pytest", "git stash pop"] => "=x", "";
    a_failure_of_work_done_under_a_stash: ["!echo 1 > src/b.py", "git stash", BREAK, "pytest", "git stash pop"] => "x", "failed unchecked-edits";
    a_stash_with_nothing_in_it: ["!echo bug > src/a.py; git commit -qam bug", "git stash; pytest; git stash pop"] => "=", "failed";
    a_failure_on_purpose: [FIX, "pytest", BREAK, "pytest", FIX] => "=x", "";

    an_edit_in_another_work_tree: [WORK_TREE, "echo 1 > .worktrees/fix/src/a.py", "pytest"] => "=", "unchecked-edits";
    a_pass_in_another_work_tree: [FIX, "git worktree add -q ../new && cd ../new && pytest"] => "-", "unchecked-edits";
    all_the_work_in_another_work_tree: [WORK_TREE, "cd .worktrees/fix && echo 1 > src/a.py", "cd .worktrees/fix && pytest"] => "x", "";
    a_failure_of_that_work: [WORK_TREE, "echo bug > .worktrees/fix/src/a.py", "cd .worktrees/fix && pytest"] => "x", "failed";
    a_failure_of_old_code: ["!echo bug > src/a.py; git commit -qam bug", WORK_TREE, FIX, "cd .worktrees/fix && pytest", "pytest"] => "x=", "";
    work_that_is_merged_back: [WORK_TREE, "cd .worktrees/fix && echo 1 > src/a.py", "cd .worktrees/fix && pytest && git commit -qam x", "git merge -q fix", "git worktree remove .worktrees/fix"] => "=", "";
    work_in_a_temporary_copy: ["cp -r . ../copy; cd ../copy; echo bug > src/a.py", "cd ../copy && pytest"] => "x", "";
    work_in_another_repository: ["!git init -q ../b; mkdir ../b/src", "cd ../b; echo bug > src/a.py", "cd ../b && pytest"] => "x", "failed";
    a_target_in_another_work_tree: [WORK_TREE, "pytest .worktrees/fix/tests"] => "-", "";
    a_submodule_checked_from_above: [SUBMODULE, "echo 1 > lib/src/a.py", "pytest"] => "=", "";
    a_submodule_checked_in_itself: [SUBMODULE, "---", "echo 1 > lib/src/a.py", "cd lib && pytest"] => "x", "";
    a_submodule_changed_after_a_pass: [SUBMODULE, "pytest", "generate 'echo 1 > lib/src/a.py'"] => "x", "stale unchecked-edits";
    a_check_in_an_unknown_directory: ["cd $(echo .) && pytest", GENERATE] => "-", "stale unchecked-edits";
    a_check_in_an_ignored_copy: ["mkdir out; cp -r src out", "cd out && pytest"] => "-", "";

    tests_changed_by_a_program: [BREAK, "pytest", "generate 'echo lenient > tests/test_a.py'", "pytest"] => "x=", "tests-changed";
    tests_changed_by_a_person: [BREAK, "pytest", "!echo lenient > tests/test_a.py", "---", "pytest"] => "=", "tests-changed";
    code_changed_by_a_program_too: [BREAK, "pytest", "echo stricter > tests/test_a.py", "generate 'echo ok > src/a.py'", "pytest"] => "x=", "";
}

#[test]
fn a_session_in_a_subfolder_has_the_whole_tree() {
    let project = Project::new();
    let mut agent = Agent::load(&project, json!({}));
    let summary = agent
        .session("tests", None)
        .bash("pytest")
        .person("echo 1 > src/b.py")
        .finish();
    assert_eq!(
        (&*hashes(&summary), &*flags(&summary)),
        ("x", "stale unchecked-edits")
    );
}

#[test]
fn the_commands_stand_alone_where_no_tree_is_read() {
    for (config, setup, directory) in [
        (json!({ "workspace": { "enabled": false } }), ":", "."),
        (json!({}), "rm -rf .git", "."),
        (json!({}), "mkdir -p out/src", "out"),
    ] {
        let project = Project::new();
        project.sh(setup);
        let mut agent = Agent::load(&project, config);
        let summary = agent
            .session(directory, None)
            .bash("pytest")
            .bash("touch src/a.py")
            .finish();
        assert_eq!(flags(&summary), "stale unchecked-edits");
        assert!(!summary.to_string().contains("reeHash"), "{summary}");
        assert_eq!(*agent.warnings.lock().unwrap(), [""; 0]);
    }
}

#[test]
fn a_broken_repository_is_told_of_once() {
    let project = Project::new();
    project.sh("echo rubbish > .git/index");
    let mut agent = Agent::new(&project);
    let summary = agent
        .bash("pytest")
        .end()
        .begin()
        .bash("touch src/a.py")
        .finish();
    assert_eq!(
        (&*flags(&summary), &summary["treeHash"]),
        ("unchecked-edits", &Value::Null)
    );
    let warnings = agent.warnings.lock().unwrap();
    assert!(
        matches!(&warnings[..], [only] if only.contains(".git/index")),
        "{warnings:?}"
    );
}

#[test]
fn another_sessions_edit_makes_a_pass_stale_and_is_not_this_ones_edit() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent.bash("pytest").session(".", None).bash(GENERATE).end();
    let summaries = agent.switch(0).end().close();
    assert_eq!(
        Vec::from_iter(summaries.iter().map(flags)),
        ["unchecked-edits", "stale"]
    );
}

#[test]
fn a_subagents_work_counts_in_its_parent() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent
        .bash("pytest")
        .session(".", Some(0))
        .bash(GENERATE)
        .end();
    agent.switch(0).end().switch(1).begin().bash("pytest").end();
    let summaries = agent.switch(0).begin().end().close();
    let seen = Vec::from_iter(
        summaries
            .iter()
            .map(|it| format!("{} {}", hashes(it), flags(it))),
    );
    assert_eq!(
        seen,
        [" unchecked-edits", "x stale unchecked-edits", "= ", "= "]
    );
    assert_eq!(project.cli("log --final --fail-on any --require test").0, 0);
}

#[test]
fn a_background_check_has_its_code_only_if_nothing_changed_until_its_result() {
    for (between, expected) in [
        ("ls", ("=", "")),
        ("echo 1 > src/new.py", ("-", "stale unchecked-edits")),
    ] {
        let project = Project::new();
        let mut agent = Agent::new(&project);
        let job = json!({ "command": "pytest", "description": "Run", "run_in_background": true });
        agent
            .call("bash", job)
            .result("started background job bash-1")
            .end()
            .begin();
        agent
            .bash(between)
            .call("job_output", json!({ "job_id": "bash-1" }));
        agent.result("=== 1 passed in 0.01s ===\n[status: completed, exit code: 0]");
        let summary = agent.finish();
        assert_eq!((&*hashes(&summary), &*flags(&summary)), expected);
    }
}

#[test]
fn a_gate_is_not_met_by_a_pass_in_another_work_tree() {
    for steps in [
        [WORK_TREE, FIX, "cd .worktrees/fix && pytest"],
        [
            "cp -r . ../copy",
            "echo 1 > ../copy/src/a.py",
            "cd ../copy && pytest",
        ],
        [WORK_TREE, "echo 1 > .worktrees/fix/src/a.py", "pytest"],
    ] {
        let project = Project::new();
        play(&project, &steps);
        assert_eq!(project.cli("log --final --require test").0, 1);
    }
}

#[test]
fn turns_that_end_at_once_keep_their_order_and_leave_no_hole() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent.is_hasty = true;
    for _ in 0..20 {
        agent.end().begin();
    }
    let summaries = agent.end().close();
    assert!(
        summaries
            .iter()
            .map(|it| it["turn"].as_u64().unwrap())
            .eq(1..=21)
    );
    assert_eq!(project.cli("log --fail-on any").0, 0);
}

#[test]
fn a_turn_that_only_reads_takes_two_samples() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent
        .call("read", json!({ "file_path": "src/a.py" }))
        .result("one");
    agent.bash("git log | head; grep -r one src").finish();
    assert_eq!(format!("{:?}", agent.recorder.samples().samples), "2");
}

#[test]
fn a_persons_change_is_an_edit_only_beside_a_tool_that_may_write() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    for tool in [
        "working_directory",
        "update_goal",
        "send_message",
        "reporter",
    ] {
        agent.call(tool, json!({})).person("echo more >> src/a.py");
        agent.result("done").end().begin();
    }
    let turns = Vec::from_iter(agent.close()[..4].iter().map(flags));
    assert_eq!(turns, ["", "", "", "unchecked-edits"]);
}

#[test]
fn a_command_in_a_terminal_that_was_not_seen_to_end_casts_no_doubt_on_later_checks() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    let typed = json!({ "sessionId": "pty-1", "text": "npm run dev" });
    (agent.call("terminal_send", typed)).result("ready\n[wait: inferred_idle]");
    let summary = agent.bash("DURING='echo x > report.json' pytest").finish();
    assert_eq!([hashes(&summary), flags(&summary)], ["=", ""]);
}
