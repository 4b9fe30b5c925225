//! A run is the whole suite only if it reaches every package that has tests, and really runs.

use crate::rig::{Project, flags};
use crate::turns::play;

const JS: &str =
    "package.json packages/a/package.json packages/a/src/a.test.js packages/b/package.json";
const CRATES: &str = "Cargo.toml crates/a/Cargo.toml crates/a/src/lib.rs";
const NPM: &str = "#!/bin/sh\nsleep 0.03; echo '1 passing'\n";
const CARGO: &str =
    "#!/bin/sh\nsleep 0.03; echo 'test result: ok. 1 passed; 0 failed; 0 ignored'\n";
/// It replays the packages that are named in `~/cache`, and adds those that it runs.
const GO: &str = r#"#!/usr/bin/env bash
sleep 0.03; [ "$2" = ./... ] && packages="./x ./y" || packages=$2
for it in $packages; do
  grep -qs $it ~/cache && took='(cached)' || took=0.01s
  echo $it >> ~/cache; printf 'ok  \tshop%s\t%s\n' ${it#.} $took
done
"#;

fn project_with(files: &str) -> Project {
    let project = Project::empty();
    for (name, text) in [("npm", NPM), ("cargo", CARGO), ("go", GO)] {
        project.tool(name, text);
    }
    project.sh(&format!(
        "for it in {files}; do mkdir -p $(dirname $it); echo 1 > $it; done"
    ));
    project.sh("git init -q; git add -A; git commit -qm first");
    project
}

macro_rules! scopes {
    ($($name:ident: [$($files:expr),+], $command:expr => $scope:expr;)*) => {$(
        #[test]
        fn $name() {
            let project = project_with(&[$($files),+].join(" "));
            let summary = play(&project, &[$command]);
            assert_eq!(summary["checks"][0]["scope"], $scope, "{summary:#}");
            let (exit, text) = project.cli("tested HEAD");
            assert_eq!(exit == 0, $scope == "full", "{text}");
        }
    )*};
}

scopes! {
    one_package_of_two: [JS, "packages/b/b.test.js"], "cd packages/a && npm test" => "targeted";
    the_root_of_both: [JS, "packages/b/b.test.js"], "npm test" => "full";
    the_only_package_with_tests: [JS, "packages/b/b.js"], "cd packages/a/src && npm test" => "full";
    tests_beside_the_directory: ["tests/unit/test_a.py tests/test_b.py"], "cd tests/unit && pytest" => "targeted";
    a_package_in_another_language: ["tests/test_a.py web/package.json web/a.test.ts"], "pytest" => "targeted";
    one_without_tests: ["tests/test_a.py web/package.json web/a.ts"], "pytest" => "full";
    an_example: ["tests/test_a.py examples/a/package.json examples/a/a.test.ts"], "pytest" => "full";
    a_nested_module: ["go.mod a_test.go sub/go.mod sub/b_test.go"], "go test ./..." => "targeted";
    the_only_module: ["src/go.mod src/a_test.go"], "cd src && go test ./..." => "full";
    a_virtual_workspace: [CRATES], "cargo test" => "full";
    the_root_package_alone: [CRATES, "src/lib.rs"], "cargo test" => "targeted";
    the_workspace_from_a_member: [CRATES, "src/lib.rs"], "cd crates/a && cargo test --workspace" => "full";
    a_member_by_its_manifest: [CRATES, "src/lib.rs"], "cargo test --manifest-path crates/a/Cargo.toml" => "targeted";
}

/// The stand-in for npm echoes no script, like npm behind `tail`.
#[test]
fn a_script_that_is_out_of_view_is_read_from_its_manifest() {
    let project = project_with("web/package.json web/test/a.js");
    for (script, scope) in [("mocha test/unit", "targeted"), ("mocha test", "full")] {
        let manifest = format!(r#"{{"scripts": {{"test": "npm run unit", "unit": "{script}"}}}}"#);
        let write = format!("echo '{manifest}' > web/package.json");
        let steps = [&write, "echo 2 > web/a.js", "cd web/test && npm test"];
        let summary = play(&project, &steps);
        assert_eq!(summary["checks"][0]["scope"], scope, "{summary:#}");
        project.sh("git add -A; git commit -qm script");
        let (exit, text) = project.cli("tested HEAD");
        assert_eq!(exit == 0, scope == "full", "{text}");
    }
}

#[test]
fn a_step_after_the_tests_needs_the_exit_code_also_where_the_script_is_out_of_view() {
    for (script, line, status) in [
        (
            "pytest && ./compare",
            "npm test 2>&1 | tail",
            "inconclusive",
        ),
        ("pytest && ./compare", "npm test", "succeeded"),
        ("./generate && pytest", "npm test 2>&1 | tail", "succeeded"),
    ] {
        let project = project_with("a.js");
        project.tool("npm", "#!/bin/sh\nexec pytest\n");
        let manifest = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
        project.sh(&format!("echo '{manifest}' > package.json"));
        let summary = play(&project, &[line]);
        assert_eq!(
            summary["checks"][0]["status"], status,
            "{script}: {summary:#}"
        );
    }
}

#[test]
fn a_linter_with_no_file_to_read_has_not_passed() {
    for (file, status) in [("a.js", "inconclusive"), ("docs/a.ipynb", "succeeded")] {
        let project = project_with(file);
        let summary = play(&project, &["ruff check . 2>&1 | tail -1"]);
        assert_eq!(summary["checks"][0]["status"], status, "{summary:#}");
        let (exit, text) = project.cli("tested --require lint HEAD");
        assert_eq!(exit == 0, status == "succeeded", "{text}");
        assert_eq!(text.contains("found nothing to check"), exit != 0, "{text}");
    }
}

#[test]
fn the_run_of_a_package_settles_its_failure() {
    let project = project_with("api/src/a.py api/test_a.py web/package.json web/a.test.ts");
    let steps = [
        "echo bug > api/src/a.py",
        "cd api && pytest test_a.py",
        "echo 2 > api/src/a.py",
        "cd api && pytest",
    ];
    assert_eq!(flags(&play(&project, &steps)), "");
}

#[test]
fn a_run_that_replays_one_package_and_runs_the_rest_is_whole() {
    let project = project_with("go.mod x/x_test.go y/y_test.go");
    play(
        &project,
        &["echo 2 > x/x.go", "go test ./x", "go test ./..."],
    );
    project.sh("git add -A; git commit -qm x");
    let (exit, text) = project.cli("tested HEAD");
    assert_eq!(exit, 0, "{text}");
}

#[test]
fn a_run_that_is_replayed_whole_names_the_way_on() {
    for before in [
        ["!go test ./...", "go test ./x"],
        ["!go test ./y", "go test ./x"],
    ] {
        let project = project_with("go.mod x/x_test.go y/y_test.go");
        play(
            &project,
            &["echo 2 > x/x.go", before[0], before[1], "go test ./..."],
        );
        project.sh("git add -A; git commit -qm x");
        for question in ["tested HEAD", "log --final --require test"] {
            let (exit, text) = project.cli(question);
            assert!(
                exit == 1 && text.contains("-count=1"),
                "{before:?}, {question}: {text}"
            );
        }
    }
}
