//! What `.dsh-receipts.yml` makes of the runs that the plugin observes.

use serde_json::Value;

use crate::rig::{Agent, Project, flags};
use crate::running::types;
use crate::tested::says;

fn session(project: &Project, lines: &[&str]) -> Value {
    let mut agent = Agent::new(project);
    lines.iter().for_each(|line| _ = agent.bash(line));
    agent.finish()
}

fn scopes(summary: &Value) -> Vec<&str> {
    let checks = summary["checks"].as_array().unwrap().iter();
    checks
        .map(|check| check["scope"].as_str().unwrap())
        .collect()
}

#[test]
fn the_declared_command_is_the_whole_suite_and_no_other_is() {
    let project = Project::new();
    project.tool("vitest", "#!/bin/sh\nsleep 0.03; printf ' Test Files  1 passed (1)\\n      Tests  1 passed (1)\\n'\n");
    project.declare("checks:\n  - { command: pytest tests/, categories: [test] }\n");
    let summary = session(
        &project,
        &["pytest", "pytest tests/test_a.py", "ruff check ."],
    );
    assert_eq!(scopes(&summary), ["targeted", "targeted", "full"]);
    says(&project, "HEAD", 1, "only a targeted test run");
    assert_eq!(
        scopes(&session(&project, &["pytest -q tests 2>&1 | tail -3"])),
        ["full"]
    );
    says(&project, "HEAD", 0, "passed");

    project.declare("checks: [vitest run --typecheck]");
    let summary = session(&project, &["vitest run", "vitest run --typecheck"]);
    assert_eq!(scopes(&summary), ["targeted", "full"]);
}

#[test]
fn a_category_is_whole_when_each_of_its_commands_has_passed() {
    let project = Project::new();
    project.tool(
        "exercise",
        "#!/bin/sh\nsleep 0.03; test ! -e $HOME/broken\n",
    );
    project.declare(
        "checks:\n- pytest\n- { command: exercise all, directory: src, categories: [test] }\n",
    );
    let mut agent = Agent::new(&project);
    let summary = agent.bash("pytest").bash("exercise all").finish();
    assert!(
        !agent.line(&summary).starts_with("good"),
        "{}",
        agent.line(&summary)
    );
    for gate in ["tested HEAD", "attest", "log --require test"] {
        types(
            &project,
            &format!("dsh-receipts {gate}"),
            1,
            "only some of the test commands",
        );
    }
    says(&project, "HEAD --partial", 0, "passed");
    // A command that no table knows fails by its exit code alone.
    assert_eq!(
        flags(&session(
            &project,
            &["touch ../broken; cd src && exercise all"]
        )),
        "failed"
    );
    session(
        &project,
        &["rm ../broken; generate :", "cd src && exercise all"],
    );
    says(&project, "HEAD", 0, "passed");
}

#[test]
fn the_declared_suite_settles_no_failure_that_it_leaves_out() {
    let project = Project::new();
    project.declare("checks: [pytest tests/]");
    let lines = [
        "echo bug > src/a.py; pytest e2e",
        "echo fine > src/a.py",
        "pytest tests/",
    ];
    assert_eq!(flags(&session(&project, &lines)), "failed");
}

#[test]
fn what_is_ignored_bears_on_no_check() {
    let project = Project::new();
    project.sh("mkdir docs; echo 0 > report.json; echo 0 > docs/conf.py; git add -A");
    let stamps = "DURING='date +%N > report.json' pytest";
    project.declare("checks: [pytest]");
    session(&project, &[stamps]);
    project.sh("git commit -qam stamp");
    says(&project, "HEAD", 1, "untested");

    project.declare("checks: [pytest]\nignore: [/report.json, docs/]");
    let summary = session(
        &project,
        &[stamps, "echo 1 > docs/conf.py; echo 1 > docs/new.py"],
    );
    assert_eq!(flags(&summary), "");
    assert_eq!(project.cli("log -n 1 --final --require test").0, 0);
    project.sh("git add -A; git commit -qm stamp");
    for revision in ["", "HEAD", "HEAD~"] {
        says(&project, revision, 0, "passed");
    }
    says(&project, "HEAD~2", 1, "untested");
}

#[test]
fn the_file_is_code_and_test_config_even_where_git_ignores_it() {
    let project = Project::new();
    project.sh("echo .dsh-receipts.yml >> .git/info/exclude; echo 'checks: [pytest -k one]' > .dsh-receipts.yml");
    session(&project, &["pytest -k one"]);
    says(&project, "HEAD", 1, "the commit lacks .dsh-receipts.yml");

    let fails_once = "echo 'echo \"=== 1 failed in 0.01s ===\"; exit 1' > ../once; pytest -k one";
    let project = Project::new();
    project.declare("checks: [pytest -k one]\n");
    let lines = [
        fails_once,
        "echo 'ignore: [docs/]' >> .dsh-receipts.yml",
        "pytest -k one",
    ];
    assert_eq!(flags(&session(&project, &lines)), "tests-changed");
}

#[test]
fn a_broken_file_is_reported_with_its_line_and_meets_no_gate() {
    let project = Project::new();
    project.declare("checks:\n  - command: pytest\n    categories: [tests]\n");
    let mut agent = Agent::new(&project);
    assert_eq!(scopes(&agent.bash("pytest").finish()), ["targeted"]);
    assert!(format!("{:?}", agent.warnings).contains("line 3"));
    for command in [
        "tested",
        "tested --run HEAD",
        "attest --partial",
        "run",
        "run --commit HEAD",
        "log --require test",
    ] {
        types(&project, &format!("dsh-receipts {command}"), 2, "line 3");
    }
    project.sh("ln -sf README.md .dsh-receipts.yml; git commit -qam link");
    for revision in ["", "HEAD"] {
        says(&project, revision, 2, "not a regular file");
    }
}

#[test]
fn with_no_file_one_is_printed_that_works_as_pasted() {
    let project = Project::new();
    project.sh("touch pytest.ini; git add -A; git commit -qm config");
    types(&project, "dsh-receipts run", 2, "run -- make test");
    let output = project.run("dsh-receipts tested --run HEAD", &project.root);
    assert_eq!(output.status.code(), Some(1));
    let said = String::from_utf8(output.stderr).unwrap();
    std::fs::write(
        project.root.join(".dsh-receipts.yml"),
        said.split_once("\n\n").unwrap().1,
    )
    .unwrap();
    says(&project, "--run HEAD", 1, "commit that file");
    project.sh("git add -A; git commit -qm declare");
    says(&project, "--run HEAD", 0, "run in a fresh checkout");
    says(
        &project,
        "--run HEAD --require lint",
        1,
        "declares no lint command",
    );
}
