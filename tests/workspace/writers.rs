//! `writer && test` passes for the commit of what the writer left, with the real tools.

use std::env;

use crate::rig::{Project, flags};
use crate::turns::play;

/// `setup` leaves something for the line's writer to do.
fn passes_after_writing(setup: &str, line: &str, written: &str) {
    let project = Project::empty();
    project.sh(&format!("rm ../bin/{{pytest,ruff}}; git init -q; {setup}"));
    project.sh("git add -A; git commit -qm first");
    let summary = play(&project, &[line]);
    assert_eq!(flags(&summary), "", "{summary:#}");
    assert_eq!(project.sh("git diff --name-only"), written);
    project.sh("git add -A; git commit -qm written");
    let (exit, text) = project.cli("tested HEAD");
    assert_eq!(exit, 0, "{text}{summary:#}");
}

const PYTHON_TEST: &str = "echo 'def test_a( ):  assert 1==1' > test_a.py";

#[test]
fn with_real_ruff_and_pytest() {
    passes_after_writing(PYTHON_TEST, "ruff format . && pytest", "test_a.py");
}

#[test]
fn with_real_uv_and_a_lagging_lock_file() {
    let setup = format!(
        r#"{PYTHON_TEST}; printf 'offline = true\npython-downloads = "never"\n' > uv.toml
           printf '[project]\nname = "a"\nversion = "1"\n' > pyproject.toml
           uv lock -q; sed -i s/1/2/ pyproject.toml"#
    );
    passes_after_writing(&setup, "uv run pytest", "uv.lock");
}

#[test]
fn with_real_npm_and_node() {
    let setup = r#"mkdir ../x; echo '{"name":"x","version":"1.0.0"}' > ../x/package.json
        echo {} > package.json; echo "require('node:test')('a', () => {})" > a.test.js
        printf 'offline=true\naudit=false\nupdate-notifier=false\n' > ~/.npmrc"#;
    passes_after_writing(setup, "npm install ../x && node --test", "package.json");
}

#[test]
fn with_real_rustfmt_and_cargo() {
    // The project has a home of its own, in which rustup would find no toolchain.
    let rustup = env::var("RUSTUP_HOME").unwrap_or_default();
    let setup = format!(
        r#"mkdir src; echo '#[test] fn a( ) {{ }}' > src/lib.rs; echo target > .gitignore
           printf '[package]\nname = "a"\nedition = "2021"\n' > Cargo.toml
           [ -z '{rustup}' ] || ln -s '{rustup}' ~/.rustup"#
    );
    passes_after_writing(&setup, "cargo fmt && cargo test", "src/lib.rs");
}

#[test]
#[ignore = "it needs Go on PATH"]
fn with_real_gofmt_and_go() {
    let setup = r#"printf 'module a\ngo 1.20\n' > go.mod
        printf 'package a\nimport "testing"\nfunc TestA( t *testing.T ) { }\n' > a_test.go"#;
    passes_after_writing(setup, "gofmt -w . && go test ./...", "a_test.go");
}

#[test]
#[ignore = "it needs Go on PATH"]
fn a_save_while_go_compiles_is_not_taken_for_gofmts_work() {
    let project = Project::empty();
    project.sh(r#"git init -q; printf 'module a\ngo 1.20\n' > go.mod
        printf 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n' > a_test.go"#);
    // With an empty cache, Go compiles its own library for several seconds.
    let save = "!(sleep 2; echo '// saved' >> a_test.go) > /dev/null 2>&1 &";
    let summary = play(&project, &[save, "gofmt -w . && go test ./..."]);
    let check = &summary["checks"][0];
    assert!(check["status"] == "succeeded" && check["filesHash"].is_null());
}
