//! How runs relate, as the line, the views and the gates tell it.

use serde_json::{Value, json};

use crate::rig::{Agent, Project, flags};
use crate::started::until;
use crate::tested::{after, says};

const BREAK: &str = "echo bug > src/a.py";
const FIX: &str = "echo fixed > src/a.py";
/// Makes the next run of pytest fail, whatever the code is.
const FAIL_ONCE: &str = "echo 'echo === 1 failed in 1s ===; exit 1' > ../once";
/// It runs one test for each line of `tests/test_a.py`, and fails one on a bug.
const COUNTING: &str = r#"#!/usr/bin/env bash
count=$(wc -l < tests/test_a.py)
if grep -qs bug src/a.py && grep -q strict tests/test_a.py; then
  echo "=== 1 failed, $((count - 1)) passed in 0.01s ==="; exit 1
fi
echo "=== $count passed in 0.01s ==="
"#;

/// Each list of lines is one turn. Returns the summaries.
fn play(agent: &mut Agent<'_>, turns: &[&[&str]]) -> Vec<Value> {
    for (index, lines) in turns.iter().enumerate() {
        if index > 0 {
            agent.end().begin();
        }
        lines.iter().for_each(|line| _ = agent.bash(line));
    }
    agent.end().close()
}

fn end_flags(project: &Project) -> String {
    flags(project.json("log --final").last().unwrap())
}

#[track_caller]
fn assert_gates(project: &Project, exit: i32) {
    project.sh("git add -A; git commit -qm work --allow-empty");
    for line in ["tested HEAD", "attest", "log --final --require test"] {
        let (code, text) = project.cli(line);
        assert_eq!(code, exit, "{line}: {text}");
    }
}

fn counting_project() -> Project {
    let project = Project::new();
    project.tool("pytest", COUNTING);
    project.sh("echo other >> tests/test_a.py; git commit -qam tests");
    project
}

#[test]
fn a_bare_run_that_leaves_the_failing_file_out_settles_nothing() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent.write("tests/tax_tests.py", "new").person(FAIL_ONCE);
    let summary = agent
        .bash("pytest tests/tax_tests.py")
        .bash("pytest")
        .finish();
    assert_eq!(agent.line(&summary), "bad: Tests failed");
    assert_gates(&project, 1);
    says(
        &project,
        "HEAD",
        1,
        "next: fix the cause, and run the failed command again",
    );
}

#[test]
fn a_run_without_the_variable_settles_nothing_even_after_an_edit() {
    let project = after(&[&[FAIL_ONCE, "SHOP_DB=1 pytest", FIX, "pytest"], &["pytest"]]);
    assert_eq!(flags(&project.json("log --final")[0]), "failed");
    assert_gates(&project, 1);
    Agent::new(&project).bash("SHOP_DB=1 pytest").finish();
    assert_gates(&project, 0);
}

#[test]
fn a_pass_on_a_bare_rerun_is_flaky_and_no_fix() {
    for has_restart in [false, true] {
        let project = Project::new();
        let mut agent = Agent::new(&project);
        agent.person(FAIL_ONCE).bash("pytest").end();
        if has_restart {
            agent.restart();
        }
        let summary = agent.begin().bash("pytest").finish();
        let line = "doubtful: Tests passed (1) · flaky: it had failed, and nothing changed";
        assert_eq!(
            (&*agent.line(&summary), &*end_flags(&project)),
            (line, "flaky")
        );
        assert_eq!(project.report()["turns"][0]["flags"][0]["name"], "flaky");
        says(&project, "HEAD", 0, "! flaky");
    }
}

#[test]
fn no_view_says_fixed_unless_files_changed() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    let summaries = play(
        &mut agent,
        &[
            &[FAIL_ONCE, "pytest"],
            &[FAIL_ONCE, "pytest", "generate :", "pytest"],
        ],
    );
    let line = "good: Tests passed (1) · it had failed on the same code";
    assert_eq!(agent.line(&summaries[1]), line);
    assert!(
        !project.report()["turns"][0]["headline"]
            .as_str()
            .unwrap()
            .contains("Fixed")
    );
}

#[test]
fn fewer_tests_than_the_last_whole_run_are_changed_tests() {
    let project = counting_project();
    let turns: &[&[&str]] = &[
        &["pytest"],
        &["echo only > tests/test_a.py; echo 1 > src/b.py", "pytest"],
    ];
    assert_eq!(
        flags(&play(&mut Agent::new(&project), turns)[1]),
        "tests-changed"
    );
    says(&project, "", 0, "! tests-changed");
}

#[test]
fn only_a_checkout_by_a_person_excuses_fewer_tests() {
    for (line, expected) in [
        ("git switch -q fewer", ""),
        ("git merge -q fewer", ""),
        ("echo only > tests/test_a.py", "tests-changed"),
        (
            "echo only > tests/test_a.py; git commit -qam only",
            "tests-changed",
        ),
    ] {
        let project = counting_project();
        project.sh("git switch -qc fewer; echo only > tests/test_a.py; git commit -qam fewer");
        project.sh("git switch -q main");
        let mut agent = Agent::new(&project);
        agent.bash("pytest").end().person(line);
        assert_eq!(
            flags(&agent.begin().bash("pytest").finish()),
            expected,
            "{line}"
        );
    }
}

#[test]
fn a_test_that_is_deleted_after_a_restart_is_a_changed_test() {
    let project = counting_project();
    let mut agent = Agent::new(&project);
    agent.bash(BREAK).bash("pytest").end().restart().begin();
    let summary = agent
        .bash("sed -i /strict/d tests/test_a.py")
        .bash("pytest")
        .finish();
    assert_eq!([flags(&summary), end_flags(&project)], ["tests-changed"; 2]);
}

#[test]
fn a_test_that_is_deleted_after_a_kill_is_a_changed_test() {
    let project = counting_project();
    let mut agent = Agent::new(&project);
    agent.bash(BREAK).bash("pytest");
    until("the progress", || {
        !agent.records("turn-progress").is_empty()
    });
    let summary = (agent.kill_and_restart().begin())
        .bash("sed -i /strict/d tests/test_a.py")
        .bash("pytest")
        .finish();
    assert_eq!(flags(&summary), "tests-changed");
}

#[test]
fn a_part_is_not_the_whole() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    let summary = agent
        .bash("echo 1 > src/b.py")
        .bash("pytest tests/test_a.py")
        .finish();
    assert_eq!(agent.line(&summary), "plain: Tests passed (1, only a part)");
    assert_gates(&project, 1);
    says(&project, "HEAD", 1, "untested");
    says(&project, "HEAD", 1, "--partial");
    assert_eq!(project.cli("log --require test --partial").0, 0);
}

#[test]
fn runs_are_in_the_order_of_their_starts_and_not_of_their_reports() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    let report = agent.start_job("bash-1", "pytest");
    agent.person(FAIL_ONCE).bash("pytest").end().begin();
    agent.read_job("bash-1", &report).finish();
    says(&project, "HEAD", 1, "the last test run (pytest) failed");
    assert_gates(&project, 1);
}

#[test]
fn where_two_sessions_overlap_the_failure_stands() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    let report = agent.person(FAIL_ONCE).start_job("bash-1", "pytest");
    agent.session(".", None).bash("pytest").end();
    agent.switch(0).read_job("bash-1", &report).finish();
    assert_gates(&project, 1);
    let passing = project.json("log")[0]["sessionIdHash"].clone();
    let gate = format!("log --session {} --require test", passing.as_str().unwrap());
    assert_eq!(project.cli(&gate).0, 1);
}

#[test]
fn a_late_failure_on_old_code_is_not_red() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    let report = agent.bash(BREAK).start_job("bash-1", "pytest");
    agent.bash(FIX).bash("pytest").end().begin();
    let summary = agent.read_job("bash-1", &report).finish();
    assert_eq!(
        agent.line(&summary),
        "plain: Tests failed on earlier code, passed since"
    );
    assert_eq!([flags(&summary), end_flags(&project)], [""; 2]);
    assert_gates(&project, 0);
}

#[test]
fn a_failure_on_unknown_files_after_the_pass_leaves_it_in_doubt() {
    let project = after(&[&["pytest"]]);
    project.sh("cp .git/index ../index; echo rubbish > .git/index");
    let summary = Agent::new(&project)
        .person(FAIL_ONCE)
        .bash("pytest")
        .finish();
    assert_eq!(summary["checks"][0]["treeHash"], Value::Null);
    project.sh("cp ../index .git/index");
    says(&project, "HEAD", 2, "its files are not known");
    assert_eq!(project.cli("attest").0, 2);
    Agent::new(&project).bash("pytest").finish();
    says(&project, "HEAD", 0, "passed");
}

#[test]
fn a_write_in_an_unread_work_tree_stops_a_gate_until_a_turn_reads_it() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent
        .bash("pytest")
        .end()
        .person("cp .git/index ../index; echo rubbish > .git/index");
    agent.begin().bash("generate :").end().begin().end().close();
    let (exit, text) = project.cli("log --require test");
    assert!(exit == 2 && text.contains("could not be read"), "{text}");
    project.sh("cp ../index .git/index; sleep 0.1");
    agent.restart().begin().finish();
    assert_eq!(project.cli("log --require test").0, 0);
}

#[test]
fn a_build_that_went_stale_before_the_tests_is_shown() {
    let project = Project::new();
    project.tool("cc", "#!/bin/sh\nmkdir -p out; : > out/a\n");
    let build = "cc -c src/a.c -o out/a";
    play(
        &mut Agent::new(&project),
        &[&[build, "pytest", FIX, "pytest"]],
    );
    assert_gates(&project, 0);
    says(
        &project,
        "HEAD",
        0,
        "! stale: files changed after the last successful build run",
    );
    let result = || {
        let (key, commit) = (project.cli("key").1, project.sh("git rev-parse HEAD"));
        std::fs::write(project.root.join("../a.json"), project.cli("attest").1).unwrap();
        let verified = project.json(&format!(
            "verify-attestation ../a.json --key {key} --commit {commit}"
        ));
        verified[0]["statement"]["predicate"]["result"].clone()
    };
    assert_eq!(result(), "WARNED");
    Agent::new(&project).bash(build).bash("pytest").finish();
    assert_eq!(result(), "PASSED");
}

#[test]
fn a_check_counts_when_it_ends_and_outlives_a_kill() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent.bash(FIX).bash("pytest").bash("git commit -qam fix");
    until("the progress", || agent.records("turn-progress").len() == 1);
    says(&project, "HEAD", 0, "passed");
    agent.person(FAIL_ONCE).bash("pytest");
    until("the progress", || agent.records("turn-progress").len() == 2);
    says(&project, "HEAD", 1, "failed");
    assert!(project.json("log").is_empty());
    assert_eq!(end_flags(&project), "failed incomplete");
    agent.bash("generate :").bash("pytest").finish();
    assert_eq!((project.json("log").len(), &*end_flags(&project)), (1, ""));
}

#[test]
fn a_failure_stands_in_every_view_once_its_code_is_back() {
    let project = Project::new();
    play(
        &mut Agent::new(&project),
        &[&[BREAK, "pytest"], &[FIX, "pytest"], &[BREAK]],
    );
    let (_, flagged) = project.cli("log --flagged");
    assert!(
        flagged.contains("! failed") && !flagged.contains("- failed"),
        "{flagged}"
    );
    assert_eq!(project.report()["turns"][0]["outcome"], "bad");
    assert_gates(&project, 1);
}

#[test]
fn a_later_weakened_test_takes_no_fix_back() {
    let project = Project::new();
    let weaken: &[&str] = &["echo lenient > tests/test_a.py", "pytest"];
    let turns: &[&[&str]] = &[
        &[BREAK, "pytest tests/test_a.py"],
        &[FIX, "pytest"],
        &["echo a bug > src/a.py", "pytest"],
        weaken,
    ];
    play(&mut Agent::new(&project), turns);
    let marks = [0, 2].map(|turn| project.report()["turns"][turn]["flags"][0]["name"].clone());
    assert_eq!(marks, ["fixed", "tests-changed"]);
}

#[test]
fn the_headline_counts_the_suite_that_still_fails() {
    let project = Project::new();
    project.tool("vitest", "#!/bin/sh\necho ' Test Files  1 failed (1)'; echo '      Tests  2 failed | 5 passed (7)'; exit 1\n");
    play(
        &mut Agent::new(&project),
        &[&[BREAK, "vitest run", "pytest"], &[FIX, "pytest"]],
    );
    let report = project.report();
    for card in [&report["turns"][0], &report["sessions"][0]] {
        assert_eq!(card["headline"], "Tests failed (2 of 7)");
    }
}

#[test]
fn one_run_from_above_follows_an_edit_in_either_of_two_repositories() {
    for (after_the_run, expected) in [
        ("ls", ""),
        ("cd app && generate 'echo 2 > src/b.py'", "unchecked-edits"),
    ] {
        let project = Project::new();
        project.sh("git clone -q . ../other");
        let mut agent = Agent::load(&project, json!({}));
        agent
            .session("..", None)
            .bash("ls")
            .bash("cd app && git status")
            .write("app/src/b.py", "1");
        let summary = agent.bash("pytest").bash(after_the_run).finish();
        assert_eq!([flags(&summary), end_flags(&project)], [expected; 2]);
    }
}

#[test]
fn a_pass_in_a_linked_work_tree_holds_once_the_main_one_has_its_code() {
    for removal in ["ls", "git worktree remove ../fix"] {
        let project = Project::new();
        project.sh("git worktree add -q ../fix");
        let work: &[&str] = &[
            "cd ../fix && echo 1 > src/a.py",
            "cd ../fix && pytest && git commit -qam fix",
        ];
        play(
            &mut Agent::new(&project),
            &[work, &["git merge -q --ff-only fix", removal]],
        );
        assert_eq!(end_flags(&project), "");
        assert_gates(&project, 0);
    }
}

#[test]
fn a_check_covers_its_own_language_from_turn_to_turn() {
    let project = Project::new();
    project.tool("tsc", "#!/bin/sh\n");
    let turns: &[&[&str]] = &[
        &["generate 'echo 1 | tee src/a.py src/cart.ts'", "pytest"],
        &["pytest"],
    ];
    let mut agent = Agent::new(&project);
    let summaries = play(&mut agent, turns);
    assert_eq!(summaries[0]["uncheckedEdits"][0]["language"], "javascript");
    assert_eq!(end_flags(&project), "unchecked-edits");
    agent.restart().begin().bash("tsc").finish();
    assert_eq!(end_flags(&project), "");
}

#[test]
fn a_script_that_ran_raises_no_flag_and_meets_no_gate() {
    let project = Project::new();
    let summary = Agent::new(&project)
        .write("resize.sh", "true")
        .bash("bash resize.sh")
        .finish();
    assert_eq!([flags(&summary), end_flags(&project)], [""; 2]);
    assert_gates(&project, 1);
}

#[test]
fn a_session_that_was_long_idle_is_judged_after_its_earlier_turns() {
    let project = Project::new();
    project.sh(FAIL_ONCE);
    let mut agent = Agent::new(&project);
    agent.bash("pytest").end().is_hasty = true;
    for _ in 0..40 {
        agent.session(".", None).end();
    }
    agent.is_hasty = false;
    let summary = agent.pause().switch(0).begin().bash("pytest").finish();
    assert_eq!(flags(&summary), "flaky");
}
