//! The `tested` command.

use serde_json::json;

use crate::rig::{Agent, Project};

/// A project in which each list of lines was one session.
pub fn after(sessions: &[&[&str]]) -> Project {
    let project = Project::new();
    for lines in sessions {
        let mut agent = Agent::new(&project);
        lines.iter().for_each(|line| _ = agent.bash(line));
        agent.finish();
    }
    project
}

#[track_caller]
pub fn says(project: &Project, arguments: &str, exit: i32, words: &str) {
    let (code, text) = project.cli(&format!("tested {arguments}"));
    assert!(code == exit && text.contains(words), "exit {code}: {text}");
}

#[test]
fn the_same_code_has_passed_in_whichever_commit() {
    let project = after(&[&["echo 1 > src/a.py; echo 2 > src/b.py", "pytest"]]);
    says(
        &project,
        "",
        0,
        "work tree  passed   test: pytest, full, 1 passed, 0 skipped, observed in DSH\n",
    );
    for history in [
        "git switch -qc fix; git commit -qm a src/a.py; git commit -qam b",
        "git commit -q --amend -m reworded",
        "git switch -q main; git commit -qm empty --allow-empty; git rebase -q main fix",
        "git reset -q --soft main; git commit -qm squashed",
        "git gc -q",
    ] {
        project.sh(history);
        says(&project, "HEAD", 0, "passed");
    }
    project.sh("echo 3 > src/a.py; git commit -qam byte");
    says(&project, "HEAD", 1, "no test ran on this code");
    says(&project, "HEAD~", 0, "passed");
    project.sh("echo 4 > src/b.py; git commit -qam more");
    let answer = &project.json("tested HEAD")[0];
    assert_eq!(answer["passedAncestor"], project.sh("git rev-parse HEAD~2"));
    assert_eq!(answer["changedFiles"], json!(["src/a.py", "src/b.py"]));
}

#[test]
fn a_commit_is_what_would_be_pushed_whatever_replaces_it_here() {
    let project = after(&[&["pytest"]]);
    project.sh("echo bug > src/a.py; git commit -qam bug");
    for pair in [
        "HEAD HEAD~",
        "HEAD:src/a.py HEAD~:src/a.py",
        "HEAD^{tree} HEAD~^{tree}",
    ] {
        project.sh(&format!("git replace $(git rev-parse {pair})"));
        says(&project, "HEAD", 1, "bug  untested");
        project.sh("git replace -d $(git replace -l)");
    }
}

#[test]
fn a_range_exits_as_its_tip() {
    let project = after(&[&[
        "echo 1 > src/a.py; git commit -qam 'Round the tax'",
        "echo 2 > src/a.py",
        "pytest && ruff check && git commit -qam 'Fix it'",
    ]]);
    let ids = project.sh("git log -2 --format=%h --abbrev=7");
    let (tip, first) = ids.split_once('\n').unwrap();
    let expected = format!(
        "{tip}  Fix it         passed   test: pytest, full, 1 passed, 0 skipped, observed in DSH · lint: ruff, observed in DSH\n\
         {first}  Round the tax  untested\n"
    );
    assert_eq!(project.cli("tested HEAD~2..HEAD"), (0, expected));
    says(&project, "HEAD~2..HEAD~", 1, "untested");
    says(&project, "HEAD..HEAD", 0, "Fix it");
    says(&project, "HEAD --require test,lint --full", 0, "passed");
    says(
        &project,
        "HEAD --require typecheck",
        1,
        "no typecheck ran on this code",
    );
}

#[test]
fn it_names_the_files_that_a_commit_lacks() {
    let project = after(&[&[
        "echo 1 | tee src/a.py src/new.py",
        "pytest",
        "git commit -qam x",
    ]]);
    says(
        &project,
        "HEAD",
        1,
        "the work tree has passed, but the commit lacks src/new.py\n",
    );
    assert_eq!(
        project.json("tested HEAD")[0]["missingFiles"],
        json!(["src/new.py"])
    );
}

#[test]
fn the_output_of_a_check_may_be_committed_or_not() {
    let project = after(&[&["echo 1 > src/a.py", "DURING=': > r.json' pytest"]]);
    says(&project, "", 0, "passed");
    for commit in ["git commit -qam x", "git add -A; git commit -qm y"] {
        project.sh(commit);
        says(&project, "HEAD", 0, "passed");
    }
}

#[test]
fn the_last_word_of_any_session_counts() {
    let (pass, fail) = (
        &["pytest"][..],
        &[
            "echo 'echo === 1 failed in 1s ===; exit 1' > ../once",
            "pytest",
        ][..],
    );
    says(
        &after(&[pass, fail]),
        "HEAD",
        1,
        "the last test run (pytest) failed",
    );
    says(&after(&[fail, pass]), "HEAD", 0, "passed");
    says(
        &after(&[fail, &["pytest tests/test_a.py"]]),
        "HEAD",
        1,
        "failed",
    );
}

#[test]
fn a_targeted_pass_is_not_full_and_settles_no_wider_failure() {
    let project = after(&[&["pytest tests/test_a.py"]]);
    says(&project, "--partial", 0, "pytest, targeted");
    for options in ["", "--full", "--partial --full"] {
        says(&project, options, 1, "only a targeted test run passed");
    }
    let project = after(&[&[
        "echo bug > src/a.py",
        "pytest",
        "echo 1 > src/a.py",
        "pytest -k a",
    ]]);
    says(&project, "", 1, "failed on the way to this code");
    says(&project, "HEAD", 1, "untested");
}

#[test]
fn a_later_failure_on_other_code_takes_nothing_back() {
    let project = after(&[&["pytest", "echo bug > src/a.py", "pytest"]]);
    says(&project, "HEAD", 0, "passed");
    says(
        &project,
        "",
        1,
        "failed   test: pytest, full, 1 failed, 0 passed",
    );
}

#[test]
fn doubts_and_flags_are_shown() {
    says(
        &after(&[&["pytest > /dev/null | true"]]),
        "",
        2,
        "is inconclusive",
    );
    says(
        &after(&[&["DURING='echo 1 > src/a.py' pytest"]]),
        "",
        1,
        "not certain",
    );
    let project = after(&[&[
        "echo bug > src/a.py",
        "pytest",
        "echo lenient > tests/test_a.py",
        "pytest",
    ]]);
    says(&project, "", 0, "! tests-changed: tests passed only after");
}

#[test]
fn plain_hashing_needs_no_secret_and_keyed_hashing_does() {
    for (hashing, exit, words) in [("plain", 0, "passed"), ("keyed", 2, "secret")] {
        let project = Project::new();
        let mut agent = Agent::load(&project, json!({ "evidence": { "hashing": hashing } }));
        let summary = agent.session(".", None).bash("pytest").finish();
        assert_eq!(
            project.json("tested HEAD")[0]["treeHash"],
            summary["treeHash"]
        );
        project.sh("rm ../dsh/evidence-keys/secret");
        says(&project, "HEAD", exit, words);
    }
}

#[test]
fn it_cannot_tell_without_a_commit_a_repository_or_a_sound_ledger() {
    says(&Project::new(), "", 2, "no ledger");
    let project = after(&[&["pytest"]]);
    says(&project, "--project src HEAD", 0, "passed");
    says(&project, "nonsense", 2, "cannot read nonsense");
    says(
        &project,
        "HEAD...HEAD",
        2,
        "expected a commit, or a range A..B",
    );
    says(&project, "--project ..", 2, "in no git work tree");
    project.sh("sed -i s/succeeded/failed/ ../dsh/evidence-audit/evidence-receipts.jsonl");
    says(&project, "HEAD", 2, "damaged");
}

#[test]
fn a_subject_stays_text() {
    let project = after(&[&["pytest"]]);
    project.sh(r"git commit -q --allow-empty -m $'a|b <i> [x](y) \e[2J'");
    says(&project, "HEAD", 0, r"a|b <i> [x](y) \u{1b}[2J");
    says(
        &project,
        "HEAD --markdown",
        0,
        r"| `a`\|`b` `<i>` `[x](y)` `\u{1b}[2J` | **passed** |",
    );
}
