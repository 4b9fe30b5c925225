//! `run` in the work tree, with real programs.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use serde_json::json;

use crate::rig::{Agent, CLI, Project, flags};
use crate::tested::says;

#[track_caller]
pub fn types(project: &Project, line: &str, exit: i32, words: &str) -> String {
    let (code, text) = project.typed(line);
    assert!(code == exit && text.contains(words), "exit {code}: {text}");
    text
}

#[test]
fn a_persons_own_run_counts_with_no_dsh_and_no_ledger() {
    let project = Project::new();
    says(&project, "HEAD", 2, "tested --run");
    types(&project, "dsh-receipts run -- pytest", 0, "=== 1 passed");
    says(
        &project,
        "HEAD",
        0,
        "passed   test: pytest, full, 1 passed, 0 skipped, run in the work tree\n",
    );
    project.sh("echo bug > src/a.py");
    types(
        &project,
        "cd src; dsh-receipts run --project .. pytest -q",
        1,
        "failed: test: pytest, full, 1 failed",
    );
    says(&project, "", 1, "the last test run (pytest) failed");
    says(&project, "HEAD", 0, "passed");

    let log = project.json("log");
    assert!(log.len() == 2 && log[0]["sessionIdHash"] != log[1]["sessionIdHash"]);
    assert_eq!(
        (flags(&log[0]), flags(&log[1])),
        ("".into(), "failed".into())
    );
    assert!(log[0]["receiptHash"].is_null() && !project.home().receipts().exists());
    types(&project, "dsh-receipts log", 0, " run 1\n");
    let page = project.report_with("--reveal");
    let why = page["noText"].to_string();
    assert!(page["sessions"][0]["isRun"] == true && !why.contains("stored log"));
    assert!(
        why.contains("2 sessions: dsh-receipts run records"),
        "{why}"
    );
    for command in [
        "verify",
        "audit",
        "status",
        "show",
        "report --out ../report.html",
        "attest",
    ] {
        assert_eq!(
            project.cli(command).0,
            0,
            "{command}: {:?}",
            project.cli(command)
        );
    }
    let ledger = fs::read_to_string(project.home().ledger()).unwrap();
    assert!(!ledger.contains("src") && !ledger.contains("/app"));
}

#[test]
fn the_command_gets_its_words_and_input_and_gives_its_streams_and_exit_code() {
    let project = Project::new();
    project.tool(
        "show",
        "#!/bin/sh\nprintf '%s|' \"$@\"; cat; printf '\\377' >&2; exit 42\n",
    );
    let line = "echo in | dsh-receipts run --as lint -- show '$HOME' \"it's\" '' --json '*'";
    let output = project.run(line, &project.root);
    assert_eq!(output.stdout, b"$HOME|it's||--json|*|in\n");
    assert_eq!((output.stderr[0], output.status.code()), (0xff, Some(42)));
    says(
        &project,
        "--require lint",
        1,
        "the last lint run (declared) failed",
    );
    types(
        &project,
        "dsh-receipts run -- sh -c 'kill -SEGV $$'",
        139,
        "ran no check",
    );
}

#[test]
fn output_comes_as_it_is_printed() {
    let project = Project::new();
    let mut run = project.command(CLI);
    run.args([
        "run",
        "--",
        "sh",
        "-c",
        "printf first; read -r word; echo $word",
    ]);
    let mut run = run
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut first = [0; 5];
    run.stdout.as_mut().unwrap().read_exact(&mut first).unwrap();
    assert_eq!(&first, b"first");
    assert!(run.wait().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
fn output_of_any_size_streams_in_bounded_memory() {
    let project = Project::new();
    let noise = "yes 'a line of noise, much like any other line' | head -c 300000000";
    project.tool("pytest", &format!("#!/bin/sh\n{noise}; echo; echo '=== 3 passed in 0.01s ==='; grep VmHWM /proc/$PPID/status >&2\n"));
    let text = types(
        &project,
        "dsh-receipts run -- pytest | wc -c",
        0,
        "300000027",
    );
    let peak = text
        .split("VmHWM:")
        .nth(1)
        .unwrap()
        .split_whitespace()
        .next()
        .unwrap();
    assert!(peak.parse::<u64>().unwrap() < 100_000, "{text}");
    says(&project, "", 0, "passed");
}

#[test]
fn a_reader_that_goes_or_a_server_that_stays_loses_no_result() {
    let project = Project::new();
    types(
        &project,
        "dsh-receipts run -- pytest | true",
        0,
        "succeeded",
    );
    let server =
        "DURING='sleep 60 & echo $! > ../pid' dsh-receipts run -- pytest; kill $(cat ../pid)";
    types(&project, server, 0, "succeeded");
}

#[test]
fn a_command_that_tested_nothing_is_no_pass() {
    let project = Project::new();
    project.tool(
        "jest",
        "#!/bin/sh\necho 'No tests found, exiting with code 0'\n",
    );
    for (command, words) in [
        ("-- true", "ran no check"),
        ("--as test -- echo fine", "ran no check"),
        ("--as test -- pytest --collect-only", "ran no check"),
        ("-- jest --passWithNoTests", "(no tests ran)"),
        ("--as test -- pytest -k one", "targeted"),
    ] {
        types(&project, &format!("dsh-receipts run {command}"), 0, words);
        assert_ne!(project.cli("tested").0, 0, "{command}");
    }
}

#[test]
fn a_run_whose_files_changed_under_it_is_no_pass_and_its_own_output_is_no_change() {
    let project = Project::new();
    types(
        &project,
        "DURING='echo 3 > src/b.py' dsh-receipts run -- pytest",
        0,
        "src/b.py changed while",
    );
    says(&project, "", 1, "untested");
    says(&project, "HEAD", 1, "untested");
    project.sh("git checkout -q .");
    let there_and_back = "DURING='echo 3 > src/b.py; git checkout -q .' dsh-receipts run -- pytest";
    types(&project, there_and_back, 0, "not certain on which files");
    says(&project, "HEAD", 1, "untested");
    project.tool(
        "pytest",
        "#!/bin/sh\necho $$ > junit.xml; echo $$ > .coverage; echo '=== 1 passed in 0.00s ==='\n",
    );
    for _ in 0..2 {
        let text = types(&project, "dsh-receipts run -- pytest", 0, "succeeded");
        assert!(
            !text.contains("changed") && !text.contains("certain"),
            "{text}"
        );
        says(&project, "HEAD", 0, "passed");
    }
}

#[test]
#[ignore = "it needs Go on PATH"]
fn with_real_go_no_result_is_replayed() {
    let project = Project::new();
    project.sh(r#"printf 'module a\ngo 1.20\n' > go.mod
        printf 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\n' > a_test.go"#);
    types(&project, "go test ./...; go test ./...", 0, "(cached)");
    for _ in 0..2 {
        let text = types(
            &project,
            "dsh-receipts run -- go test ./...",
            0,
            "succeeded",
        );
        assert!(!text.contains("cache"), "{text}");
    }
    says(&project, "", 0, "passed");
}

#[test]
fn a_missing_program_and_a_full_disk_are_no_failed_tests() {
    let project = Project::new();
    types(
        &project,
        "dsh-receipts run -- ava",
        127,
        "the program ava was not found",
    );
    types(
        &project,
        "dsh-receipts run -- ./README.md",
        126,
        "cannot start ./README.md",
    );
    project.declare("checks: [ava]");
    types(
        &project,
        "dsh-receipts run",
        127,
        "needs a program that was not found",
    );
    says(&project, "--run", 2, "needs a program that was not found");
    project.declare("checks: [pytest]");
    project.tool(
        "pytest",
        "#!/bin/sh\ncp README.md /dev/full || { echo '=== 1 failed in 0.01s ==='; exit 1; }\n",
    );
    if cfg!(target_os = "linux") {
        says(&project, "--run HEAD", 2, "the disk is full");
        says(&project, "HEAD", 2, "inconclusive");
    }
    assert!(
        !project
            .json("log")
            .iter()
            .any(|summary| flags(summary).contains("failed"))
    );
}

#[test]
fn where_the_ledger_cannot_be_written_it_still_runs_and_answers() {
    let project = Project::new();
    project.declare("checks: [pytest]");
    project.sh("echo > ../file");
    let nowhere = "export DSH_HOME=$HOME/file/dsh; dsh-receipts";
    types(
        &project,
        &format!("{nowhere} run"),
        0,
        "nothing was recorded",
    );
    let text = types(
        &project,
        &format!("{nowhere} tested --run --clean HEAD"),
        0,
        "run in a fresh checkout",
    );
    assert!(text.contains("nothing was recorded"));

    // A ledger that can be read and not locked, as in DSH's sandbox.
    types(&project, "dsh-receipts run", 0, "succeeded");
    project.sh("lock=$(echo $DSH_HOME/evidence-audit/*.jsonl.lock); rm $lock; mkdir $lock");
    project.sh("echo bug > src/a.py; git commit -qam bug");
    let (exit, text) = project.typed("dsh-receipts tested --run HEAD");
    assert!(
        exit == 1
            && text.contains("nothing was recorded")
            && text.contains("in a fresh checkout failed"),
        "{text}"
    );
}

#[test]
fn what_an_agent_runs_through_the_cli_is_one_check() {
    let project = Project::new();
    project.tool("exercise", "#!/bin/sh\nsleep 0.03\n");
    project.declare(
        "checks: [pytest, {command: exercise && exercise, directory: src, categories: test}]",
    );
    let mut agent = Agent::new(&project);
    agent
        .bash("dsh-receipts run -- pytest -q")
        .bash("dsh-receipts run --as lint -- exercise");
    says(&project, "HEAD", 1, "only some of the test commands");
    let summary = agent.bash("dsh-receipts run").finish();
    let told = |check: &serde_json::Value| {
        json!([
            check["runner"],
            check["category"],
            check["status"],
            check["origin"]
        ])
    };
    let checks = Vec::from_iter(summary["checks"].as_array().unwrap().iter().map(told));
    let passed = |runner, category| json!([runner, category, "succeeded", "self"]);
    let expected = [
        ("pytest", "test"),
        ("declared", "lint"),
        ("pytest", "test"),
        ("declared", "test"),
    ];
    assert_eq!(
        checks,
        expected.map(|(runner, category)| passed(runner, category))
    );
    assert_eq!(project.json("log").len(), 1);
    says(&project, "HEAD --require test,lint", 0, "observed in DSH");

    // The variable alone does not show that a plugin is recording.
    types(
        &project,
        "DSH_SESSION_ID=session-1-0 dsh-receipts run -- pytest",
        0,
        "succeeded",
    );
    assert_eq!(project.json("log").len(), 2);
    let shown = project.json("show");
    assert_eq!(shown[0]["sessionIdHash"], summary["sessionIdHash"]);
}

#[test]
fn ctrl_c_stops_the_command_and_leaves_nothing_behind() {
    let project = Project::new();
    project.declare("checks: [pytest]");
    project.tool("pytest", "#!/usr/bin/env bash\n(trap '' INT TERM; exec sleep 600) & echo $! > $HOME/pid; echo started >&2; wait\n");
    let state = "ls -A .. | grep -v '^pid$\\|^dsh$'; find .git -type f | sort | xargs cksum; git status --short";
    let before = project.sh(state);
    for (arguments, signal) in [
        ("run", "INT"),
        ("run --commit HEAD", "INT"),
        ("tested --run HEAD", "TERM"),
    ] {
        let mut run = project.command(CLI);
        let mut run = run
            .args(arguments.split(' '))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(run.stderr.take().unwrap())
            .lines()
            .map(Result::unwrap);
        assert!(lines.any(|line| line == "started"));
        project.sh(&format!("kill -{signal} {}", run.id()));
        assert_eq!(run.wait().unwrap().code(), Some(130));
        assert!(lines.any(|line| line.contains("interrupted")));
        let is_gone = || {
            !project
                .typed("ps -o stat= -p $(cat ../pid)")
                .1
                .contains(['S', 'R'])
        };
        crate::started::until("the end of the command's child", is_gone);
        assert_eq!(project.sh(state), before);
    }
    assert_eq!(project.json("log").len(), 0);
}
