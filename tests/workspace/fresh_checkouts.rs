//! `run --commit`, `tested --run` and `--clean`.

use std::fs;

use crate::rig::{Agent, Project};
use crate::running::types;
use crate::tested::says;

/// The same as `pytest`, and it notes each run in the home folder.
const COUNTED: &str = "checks: ['DURING=\"git log -1 --format=%s >> $HOME/runs\" pytest']\n";

fn agent_runs(project: &Project, lines: &[&str]) {
    let mut agent = Agent::new(project);
    lines.iter().for_each(|line| _ = agent.bash(line));
    agent.finish();
}

fn runs(project: &Project) -> String {
    project.sh("touch ../runs; xargs < ../runs; rm ../runs")
}

#[test]
fn a_commit_that_changed_after_the_pass_is_settled_by_a_run() {
    let project = Project::new();
    project.declare("checks: [pytest]");
    project.sh("printf '#!/bin/sh\\necho >> src/b.py; git add src\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/*");
    agent_runs(
        &project,
        &["echo 1 > src/b.py", "pytest", "git commit -qam reformatted"],
    );
    let id = project.sh("git rev-parse --short=7 HEAD");
    says(
        &project,
        "HEAD",
        1,
        &format!("next: `dsh-receipts tested --run {id}`"),
    );
    says(
        &project,
        &format!("--run {id}"),
        0,
        "passed   test: pytest, full, 1 passed, 0 skipped, run in a fresh checkout",
    );
    says(&project, "", 0, "passed");
    project.sh("echo 2 > VERSION");
    says(&project, "--run --clean", 2, "commit the changes");
    says(&project, "--run", 0, "run in the work tree");
}

#[test]
fn a_range_runs_oldest_first_and_only_what_lacks_a_pass() {
    let project = Project::new();
    project.declare(COUNTED);
    project.sh(
        "git tag base; echo 1 > src/b.py; git commit -qam one; git commit -q --allow-empty -m same",
    );
    project.sh("echo bug > src/a.py; git commit -qam broken; git commit -q --allow-empty -m still");
    project
        .sh("git revert -n HEAD~; git commit -qm back; echo 2 > README.md; git commit -qam prose");
    let text = types(&project, "dsh-receipts tested --run base..HEAD", 0, "[3/3]");
    assert_eq!(runs(&project), "one broken prose", "{text}");
    let statuses = Vec::from_iter(
        project
            .json("tested base..HEAD")
            .into_iter()
            .map(|it| it["status"].clone()),
    );
    assert_eq!(
        statuses,
        ["passed", "passed", "failed", "failed", "passed", "passed"]
    );
    says(&project, "--run HEAD", 0, "passed");
    assert_eq!(runs(&project), "");
    // Standard output holds the answer alone.
    let output = project.run("dsh-receipts tested --run --json HEAD~2", &project.root);
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["status"],
        "failed"
    );
    assert_eq!(runs(&project), "still");
}

#[test]
fn a_later_commit_that_breaks_only_prose_does_not_fail_the_earlier_one() {
    let project = Project::new();
    project.declare("checks: [{command: grep -q hi README.md, categories: [test]}]");
    project.sh("echo bye > README.md; git commit -qam prose");
    says(&project, "--run HEAD~2..HEAD", 1, "failed");
    says(&project, "HEAD~", 0, "passed");
}

#[test]
fn only_the_commands_that_the_agent_has_not_passed_are_run() {
    let project = Project::new();
    project.tool("exercise", "#!/bin/sh\nsleep 0.03; echo $1 >> $HOME/runs\n");
    let check =
        |name, category| format!("- {{ command: exercise {name}, categories: [{category}] }}\n");
    project.declare(
        &[
            "checks:\n".into(),
            check("a", "test"),
            check("b", "test"),
            check("c", "lint"),
        ]
        .concat(),
    );
    agent_runs(&project, &["exercise a"]);
    runs(&project);
    for (arguments, expected) in [
        ("", "b"),
        ("--require test,lint", "c"),
        ("--clean", "a"),
        ("--clean", ""),
    ] {
        says(&project, &format!("--run HEAD {arguments}"), 0, "passed");
        assert_eq!(runs(&project), expected);
    }
}

#[test]
fn a_stale_build_passes_when_observed_and_fails_in_a_fresh_checkout() {
    let project = Project::new();
    project.tool("pytest", "#!/bin/sh\nsleep 0.03; grep -q bug out/a.py && echo '=== 1 failed in 0.01s ===' && exit 1; echo '=== 1 passed in 0.01s ==='\n");
    project.sh("mkdir out; cp src/a.py out; echo bug > src/a.py");
    project.declare("checks: [pytest]\nprepare: mkdir out && cp src/a.py out");
    agent_runs(&project, &["pytest"]);
    says(&project, "HEAD", 0, "observed in DSH");
    says(
        &project,
        "HEAD --clean",
        1,
        "no test run passed in a fresh checkout",
    );
    types(&project, "dsh-receipts run --commit HEAD", 1, "1 failed");
    agent_runs(&project, &["pytest"]);
    types(&project, "dsh-receipts run", 0, "succeeded");
    for gate in [
        "tested HEAD",
        "tested",
        "attest",
        "log --final --require test",
    ] {
        types(
            &project,
            &format!("dsh-receipts {gate}"),
            1,
            "in a fresh checkout failed",
        );
    }
    project.sh("echo fine > src/a.py; git commit -qam fix");
    says(&project, "--run HEAD", 0, "passed");
}

#[test]
fn an_editable_install_of_another_checkout_passes_when_observed_and_fails_in_a_fresh_one() {
    let project = Project::new();
    // An editable install is a .pth file that names the sources.
    let install = |sources: &str| {
        format!(
            "python3 -m venv --without-pip out && echo {sources} > $(echo out/lib/*/site-packages)/a.pth"
        )
    };
    project.sh(
        "echo 'n = 1' > src/a.py; mkdir ../other; cp src/a.py ../other; echo 'n = 2' > src/a.py",
    );
    // Python writes its cache on import. A check gets no digests if it ends within 9 ms of a write.
    let test = "import a, time, unittest\ntime.sleep(0.03)\n\
                class T(unittest.TestCase):\n  def test(self): assert a.n == 1\n";
    fs::write(project.root.join("test_it.py"), test).unwrap();
    project.sh(&install("$HOME/other"));
    let suite = "out/bin/python -m unittest";
    project.declare(&format!(
        "checks: [{suite}]\nprepare: {}",
        install("$PWD/src")
    ));
    agent_runs(&project, &[&format!("{suite} 2>&1")]);
    says(&project, "HEAD", 0, "observed in DSH");
    types(&project, "dsh-receipts run --commit HEAD", 1, "1 failed");
    says(&project, "HEAD", 1, "in a fresh checkout failed");
}

#[test]
fn an_active_environment_of_the_work_tree_does_not_reach_the_checkout() {
    let project = Project::new();
    project.sh("mkdir -p out/bin; printf '#!/bin/sh\\necho \"=== 1 passed in 0.01s ===\"\\n' > out/bin/pytest; chmod +x out/bin/*; echo bug > src/a.py");
    project.declare("checks: [pytest]");
    let active = "PATH=$PWD/out/bin:$PATH dsh-receipts run";
    types(&project, active, 0, "1 passed");
    types(&project, &format!("{active} --commit HEAD"), 1, "1 failed");
    let by_its_path = "dsh-receipts run --commit HEAD -- $PWD/out/bin/pytest";
    types(&project, by_its_path, 127, "was not found");
}

#[test]
fn a_fresh_pass_settles_what_the_agent_left_open_on_the_way() {
    let project = Project::new();
    project.tool("exercise", "#!/bin/sh\nexec pytest\n");
    project.declare("checks: [{command: exercise, categories: [test]}]");
    agent_runs(
        &project,
        &[
            "echo bug > src/a.py; pytest tests/test_a.py",
            "echo 1 > src/a.py; git commit -qam fix",
        ],
    );
    says(&project, "HEAD", 1, "failed on the way");
    says(&project, "--run HEAD", 0, "passed");

    // A failure on these very files stands, and with --clean until a fresh checkout has passed since.
    agent_runs(
        &project,
        &["DURING='echo \"=== 1 failed in 0.01s ===\"; exit 1' pytest e2e"],
    );
    says(&project, "--clean HEAD", 1, "failed");
    says(&project, "--run HEAD", 1, "failed");
    says(&project, "--clean HEAD", 0, "passed");
}

#[test]
fn the_users_files_index_and_refs_stay_as_they_are_under_a_hook_too() {
    let project = Project::new();
    project.declare("checks: ['DURING=\"git tag made; git rm -q --cached README.md; git push -q origin HEAD:refs/heads/x; touch new.py\" pytest']");
    project.sh("echo bug > src/a.py; git add src; echo more >> src/a.py; echo new > src/c.py");
    let state = "find . -type f | sort | xargs cksum; ls -A .. | grep -v '^dsh$'";
    let before = project.sh(state);
    let as_in_a_hook =
        "GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index dsh-receipts run --commit HEAD";
    types(&project, as_in_a_hook, 0, "succeeded");
    assert_eq!(project.sh(state), before);
}

#[test]
fn a_checkout_has_the_submodules_and_filtered_files_of_its_commit() {
    let project = Project::new();
    project.sh("git init -q ../lib; echo 1 > ../lib/c.py; git -C ../lib add -A; git -C ../lib commit -qm one");
    project.sh("git submodule -q add ../lib 'my lib'; rm -rf ../lib; git lfs install --local; git lfs track '*.bin'; echo whole > a.bin");
    project.declare("checks: [{command: \"grep -q 1 'my lib/c.py' && grep -q whole a.bin\", categories: [test]}]");
    project.sh("cd 'my lib'; echo 2 > c.py; git commit -qam two");
    says(&project, "--run HEAD", 0, "passed");
}

#[test]
fn what_goes_wrong_before_or_under_a_check_is_named_and_no_failure() {
    let project = Project::new();
    for (file, exit, words) in [
        (
            "checks: [pytest]\nprepare: echo why >&2; exit 3",
            2,
            "`prepare` failed with exit code 3",
        ),
        (
            "checks: [pytest]\nprepare: no-such-tool install",
            2,
            "needs a program that was not found",
        ),
        (
            "checks: [pytest]\nprepare: echo 1 >> src/b.py",
            2,
            "`prepare` changed src/b.py",
        ),
        (
            "checks: [{command: pytest, directory: api}]",
            2,
            "no folder api",
        ),
        (
            "checks: [\"DURING='date > src/b.py' pytest\"]",
            1,
            "src/b.py changed while",
        ),
        (
            "checks: [{command: echo fine, categories: [test]}]",
            1,
            "ran no check",
        ),
        (
            "checks: [\"DURING='touch src/b.py made.py' pytest\"]\nprepare: touch generated.py",
            0,
            "passed",
        ),
        (
            "checks: [\"DURING='date > src/b.py' pytest\"]\nignore: src/b.py",
            0,
            "passed",
        ),
        (
            "checks: [{command: 'pytest && test -f made', categories: [test]}]",
            1,
            "in a fresh checkout failed",
        ),
    ] {
        project.declare(file);
        says(&project, "--run HEAD", exit, words);
        let status = &project.json("tested --run HEAD")[0]["status"];
        assert_eq!(
            *status == "failed",
            words.ends_with("checkout failed"),
            "{file}"
        );
    }
    types(
        &project,
        "TMPDIR=/dev/null dsh-receipts run --commit HEAD",
        2,
        "cannot make a folder",
    );
    types(
        &project,
        "dsh-receipts run --commit HEAD~..HEAD",
        2,
        "expected one commit",
    );
}

#[test]
fn an_attestation_says_how_its_runs_are_known_and_holds_for_the_same_tree() {
    let project = Project::new();
    project.declare("checks: [pytest]");
    agent_runs(&project, &["pytest"]);
    let verify = |arguments: &str, exit, words| {
        let line = format!(
            "dsh-receipts verify-attestation ../a.json --key \"$(dsh-receipts key)\" {arguments}"
        );
        types(&project, &line, exit, words);
    };
    let (commit, tree) = (
        "--commit $(git rev-parse HEAD)",
        "--tree $(git rev-parse HEAD^{tree})",
    );
    project.sh("dsh-receipts attest > ../a.json");
    verify(commit, 0, "observed in DSH");
    verify(&format!("{commit} --clean"), 1, "in a fresh checkout");
    types(
        &project,
        "dsh-receipts attest --clean",
        1,
        "tested --run --clean",
    );
    project.sh("dsh-receipts tested --run --clean HEAD; dsh-receipts attest > ../a.json; git commit -q --amend -m other");
    verify(commit, 1, "it is for the commit");
    verify(&format!("{tree} --clean"), 0, "run in a fresh checkout");
    verify(&format!("{commit} {tree}"), 0, "valid");
    fs::write(project.root.join("README.md"), "more").unwrap();
    project.sh("git commit -qam prose");
    verify(tree, 1, "it is for other files");
    verify("", 2, "--commit");
}
