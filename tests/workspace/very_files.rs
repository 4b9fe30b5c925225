//! A pass counts for the very files that it ran on, and for those from which only untracked files
//! that are no code set them apart.

use serde_json::json;

use crate::rig::{Agent, Project, flags};
use crate::turns::play;

const COMMIT_ALL: &str = "git add -A; git commit -qm all";
const COMMIT_TRACKED: &str = "git commit -qam tracked --allow-empty";
const FIX: &str = "echo fixed > src/a.py";
const PROSE: &str = "!mkdir testdata; touch banner.txt testdata/page.md .env.example; git add -A; git commit -qm prose";

const GO: &str =
    "!cp ../bin/pytest ../bin/go; touch src/a.go src/b.go; git add -A; git commit -qm go";
const GO_PASS: &str = r"ok  \ta\t0.001s";

/// Has the next run of the stub do this before its own clock starts, and then print this summary.
fn starts_with(line: &str, summary: &str) -> String {
    format!(r#"!echo '{line}; sleep 0.05; printf "{summary}\n"; exit' > ~/once"#)
}

/// After the steps: the last turn's flags, and whether `--require test` is met. Then a person runs a
/// line, and `tested HEAD` exits so and says so.
macro_rules! answers {
    ($($name:ident: [$($step:expr),*] => $flags:expr, $gate:expr; $then:expr => $exit:expr, $words:expr;)*) => {$(
        #[test]
        fn $name() {
            let project = Project::new();
            let summary = play(&project, &[$($step),*]);
            assert_eq!(flags(&summary), $flags, "{summary:#}");
            let (exit, text) = project.cli("log --final --require test");
            assert_eq!(exit == 0, $gate, "{text}{summary:#}");
            project.sh($then);
            let (exit, text) = project.cli("tested HEAD");
            assert!(exit == $exit && text.contains($words), "exit {exit}: {text}{summary:#}");
            assert_eq!(project.cli("attest").0, $exit);
        }
    )*};
}

answers! {
    a_readme_after_a_pass: ["pytest", "echo x >> README.md"] => "", false; COMMIT_ALL => 1, "has passed; changed since: README.md";
    a_readme_after_a_pass_on_new_code: [FIX, "echo 1 > CHANGES.md; git add -A", "pytest", "echo x >> README.md"] => "", false;
        COMMIT_ALL => 1, "changed since the pass: README.md";
    a_readme_that_a_person_changes_later: [FIX, "pytest"] => "", true; "echo x >> README.md; git commit -qam x" => 1, "prose or settings differ";
    a_readme_in_a_later_turn: ["pytest", "---", "generate 'echo x >> README.md'"] => "", false; COMMIT_ALL => 1, "README.md";
    a_readme_that_is_taken_back: ["pytest", "echo x >> README.md", "---", "git checkout README.md"] => "", true; ":" => 0, "passed";
    a_readme_in_the_line_of_a_pass: ["echo x >> README.md && echo dist >> .gitignore && pytest"] => "", true; COMMIT_ALL => 0, "passed";
    a_readme_while_it_runs: ["DURING='echo x >> README.md' pytest"] => "", false; COMMIT_ALL => 1, "not certain";
    an_embedded_text: [PROSE, "pytest", "echo x > banner.txt"] => "", false; COMMIT_ALL => 1, "banner.txt";
    an_example_of_settings: [PROSE, "pytest", "echo x > .env.example"] => "", false; COMMIT_ALL => 1, ".env.example";
    prose_among_fixtures: [PROSE, "pytest", "echo x > testdata/page.md"] => "stale unchecked-edits", false; COMMIT_ALL => 1, "testdata/page.md";
    a_failure_on_prose_stands_for_its_commit: ["!echo 'echo === 1 failed in 0s ===; exit 1' > ~/once", "pytest", "echo x >> README.md", "pytest"] => "", true;
        ":" => 1, "the last test run (pytest) failed";

    new_notes_that_are_committed: ["echo 1 | tee A.md B.md", "pytest"] => "", true; COMMIT_ALL => 0, "passed";
    new_notes_that_are_not: [FIX, "echo 1 | tee A.md B.md", "pytest"] => "", true; COMMIT_TRACKED => 0, "passed";
    some_new_notes_that_a_person_commits: ["echo 1 | tee A.md B.md", "pytest"] => "", true; "git add B.md; git commit -qm b" => 0, "passed";
    some_new_notes_that_a_later_turn_commits: ["echo 1 | tee A.md B.md", "pytest", "---", "git add B.md; git commit -qm b", "---"] => "", true; ":" => 0, "passed";
    many_new_notes: ["generate 'touch {1..50}.md'", "pytest"] => "", true; COMMIT_ALL => 0, "passed";
    new_notes_that_change_after_the_pass: ["echo 1 > A.md", "pytest", "echo 2 > A.md"] => "", true; COMMIT_ALL => 1, "A.md";
    notes_that_only_another_check_saw: ["pytest", "echo 1 > A.md", "ruff check", "git add -A"] => "", false; COMMIT_ALL => 1, "A.md";

    litter_of_the_system: ["!: > .DS_Store; : > src/.a.py.swp", "pytest"] => "", true; ":" => 0, "passed";
    litter_that_comes_later_and_is_committed: ["pytest"] => "", true; ": > .DS_Store; git add -A; git commit -qm x" => 0, "passed";
    a_servers_files: ["DURING='echo 1 | tee dev.db server.pid' pytest", "!echo 2 | tee dev.db dev.db-wal server.pid"] => "", true; ":" => 0, "passed";
    a_tracked_list_of_tasks: ["!mkdir .beads; : > .beads/issues.jsonl; git add -A; git commit -qm x", "pytest", "generate 'echo closed > .beads/issues.jsonl'"] => "", false;
        ":" => 0, "passed";
    caches_that_are_committed: ["!mkdir __pycache__; : > __pycache__/a.pyc; git add -A", "DURING='echo 1 | tee __pycache__/{a,b}.pyc' pytest"] => "", true;
        COMMIT_ALL => 0, "passed";
    products_that_git_does_not_ignore: ["!mkdir node_modules; : > node_modules/a.js; : > .coverage", "pytest"] => "", true; ":" => 0, "passed";
    a_fixture_that_is_named_like_a_product: ["mkdir -p fixtures/dist; echo 1 > fixtures/dist/a.js", "pytest"] => "", true; ":" => 1, "lacks fixtures/dist/a.js";
    a_report_of_an_earlier_day: ["!echo 0 > junit.xml", "---", "DURING='echo 1 > junit.xml' pytest"] => "", true; ":" => 0, "passed";
    the_output_of_a_later_check: ["pytest", "---", "DURING='echo 1 > r.json' pytest -k a"] => "", true; ":" => 0, "passed";
    a_scratch_file_that_a_later_turn_deletes: [FIX, "echo 1 > repro.py", "pytest", "---", "rm repro.py", "---"] => "", true; COMMIT_ALL => 0, "passed";

    an_ignored_source_file: ["mkdir out; echo 1 > out/lib.py", "pytest"] => "", true; ":" => 1, "a source file that git ignores";
    an_ignored_source_file_of_an_earlier_turn: ["mkdir out; echo 1 > out/lib.py", "---", "pytest"] => "", true; ":" => 1, "git ignores";
    an_ignored_source_file_that_is_then_added: ["mkdir out; echo 1 > out/lib.py", "---", "git add -f out", "pytest"] => "", true; COMMIT_ALL => 0, "passed";
    an_ignored_source_file_that_is_gone: ["mkdir out; echo 1 > out/lib.py", "---", "rm -r out", "pytest"] => "", true; ":" => 0, "passed";
    ignored_settings: ["mkdir out; echo 1 > out/local.json", "pytest"] => "", true; ":" => 0, "passed";
    an_ignored_file_after_a_pass: ["!mkdir out; : > out/lib.py", "pytest", "sed -i s/^/x/ out/*.py"] => "stale unchecked-edits", false; ":" => 0, "passed";

    a_generator: ["generate 'echo 1 | tee src/a.py src/new.py; rm src/b.py' && pytest"] => "", true; COMMIT_ALL => 0, "passed";
    a_rebase: ["!git switch -qc b; echo 1 > src/a.py; git commit -qam b; git switch -q main; git rm -q src/b.py; git commit -qm m; git switch -q b",
        "git rebase -q main && pytest"] => "", true; ":" => 0, "passed";
    a_build_that_writes_tracked_files: ["!echo 'build:;echo 1 > src/b.py' > Makefile; git add -A", "make build && pytest"] => "", true; COMMIT_ALL => 0, "passed";
    a_lock_file_that_changes_during_the_run: ["!: > uv.lock; git add -A", "DURING='sleep 0.3; echo 1 > uv.lock' pytest"] => "", false; COMMIT_ALL => 1, "not certain";
    an_edit_during_the_run_after_a_generator: ["generate 'echo 1 > src/a.py' && DURING='sleep 0.3; echo 2 > src/b.py' pytest"] => "stale unchecked-edits", false;
        COMMIT_ALL => 1, "not certain";
    a_save_while_go_compiles: [GO, &starts_with("sleep 0.3; echo 2 > src/b.go", GO_PASS), "generate 'echo 1 > src/a.go' && go test ./..."] => "", false;
        COMMIT_ALL => 1, "not certain";
    a_save_while_it_compiles_after_an_idle_writer: [GO, &starts_with("sleep 1; echo 2 > src/b.go", GO_PASS), "generate : && go test ./..."] => "", false;
        COMMIT_ALL => 1, "not certain";
    a_save_under_a_runner_with_no_duration: [&starts_with("sleep 0.3; echo 2 > src/b.py", "=== 1 passed ==="), "generate : && pytest"] => "", false;
        COMMIT_ALL => 1, "not certain";
    a_slow_writer_that_pauses: ["generate 'sleep 1.1; echo 1 > src/a.py; sleep 0.4; echo 2 > src/b.py; sleep 0.2' && pytest"] => "", true;
        COMMIT_ALL => 0, "passed";
    a_slow_install: ["generate 'sleep 1; echo 1 | tee pyproject.toml uv.lock' && pytest"] => "", true; COMMIT_ALL => 0, "passed";
    a_persons_new_fixture_during_a_check: ["DURING='echo 1 > tests/case.json' pytest"] => "", false; COMMIT_ALL => 1, "not certain";
    a_file_among_the_tests_that_each_run_writes: ["DURING='echo 1 > tests/out.json' pytest", "DURING='echo 2 > tests/out.json' pytest"] => "", true;
        ":" => 0, "passed";
    a_program_after_the_check: ["generate 'echo 1 > src/a.py' && pytest && generate :"] => "stale unchecked-edits", false; COMMIT_ALL => 1, "not certain";
    a_persons_new_source_file_during_a_check: ["DURING='echo 1 > src/new.py' pytest"] => "", false; ":" => 1, "untested";

    a_file_in_lfs: ["!git lfs install --local; git lfs track '*.bin'", "seq 99 > a.bin", "pytest"] => "", true; COMMIT_ALL => 0, "passed";
    a_large_file_that_the_turn_adds: ["truncate -s 9M data.bin", "!sleep 0.1", "pytest", "git add -A"] => "", true; COMMIT_ALL => 0, "passed";
    attributes_that_come_in_mid_turn: [r"printf 'a\r\n' > src/w.py", "echo '*.py text' > .gitattributes", "pytest"] => "", true; COMMIT_ALL => 0, "passed";
}

#[test]
fn the_work_tree_has_passed_with_an_ignored_source_file() {
    let project = Project::new();
    play(&project, &["mkdir out; echo 1 > out/lib.py", "pytest"]);
    assert_eq!(project.cli("tested").0, 0);
}

#[test]
fn a_check_has_the_files_hash_of_its_commit() {
    let project = Project::new();
    let summary = play(&project, &["echo 1 > NOTES.md", "pytest"]);
    let hash = &project.json("tested HEAD")[0]["filesHash"];
    assert!(hash.is_string());
    assert_eq!(summary["checks"][0]["filesHash"], *hash);
    assert_eq!(summary["workTrees"][0]["filesHash"], *hash);
}

#[test]
fn where_no_tree_is_read_prose_after_a_pass_meets_no_gate() {
    const EDIT: &str = "echo x >> README.md";
    for (steps, is_met) in [
        (&["pytest", EDIT][..], false),
        (&["pytest", "---", EDIT, "---"], false),
        (&[EDIT, "pytest"], true),
        (&["pytest", "echo x > run.log; echo x > ../plan.md"], true),
    ] {
        let project = Project::empty();
        assert_eq!(flags(&play(&project, steps)), "");
        let (exit, text) = project.cli("log --final --require test");
        assert_eq!(exit == 0, is_met, "{steps:?}: {text}");
    }
}

#[test]
fn where_no_tree_is_read_a_change_that_is_taken_back_meets_no_gate() {
    let project = Project::empty();
    let steps = [
        ": > a.py",
        "pytest",
        "cp a.py ../a; echo 1 > a.py; cp ../a a.py",
    ];
    assert_eq!(flags(&play(&project, &steps)), "");
    let (exit, text) = project.cli("log --final --require test");
    assert!(exit == 1 && text.contains("not certain"), "{text}");
}

#[test]
fn the_line_says_quietly_that_prose_has_changed() {
    let project = Project::new();
    let summary = play(&project, &["pytest", "echo x >> README.md"]);
    assert_eq!(summary["checks"][0]["proseChanged"], true);
    let (_, text) = project.cli("show");
    assert!(
        text.contains("Tests passed (1) · only prose or settings changed since"),
        "{text}"
    );
}

#[test]
fn a_growing_file_in_one_repository_leaves_another_judged() {
    let project = Project::new();
    project.sh("git init -q ../data; truncate -s 1500M ../data/dump");
    let mut agent = Agent::load(&project, json!({}));
    agent
        .session("../data", None)
        .bash("generate 'echo 1 >> dump'");
    agent.session(".", None).bash("pytest");
    agent.switch(0).bash("generate 'echo 2 >> dump'");
    let summary = agent
        .switch(1)
        .bash("generate 'echo bug > src/a.py'")
        .finish();
    assert!(summary.to_string().contains("filesHash"));
    let summaries = agent.records("turn-summary");
    assert_eq!(flags(&summaries[0]), "stale unchecked-edits");
}
