//! Runs the installed pytest, unittest, node:test and cargo in real bash, plainly and behind a pipe.

use std::fs;
use std::process::{Command, Stdio};

use dsh_receipts::internal::checks::analyze;
use dsh_receipts::internal::shell::{Ending, Output, Shell};

use crate::support::verdicts;

/// `VALUE` in the files is replaced by 2, with which the test passes, and then by 3.
fn assert_judged(runner: &str, files: &[(&str, &str)]) {
    for (value, status) in [("2", "succeeded"), ("3", "failed")] {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text.replace("VALUE", value)).unwrap();
        }
        for (rest, basis) in [
            ("", "exit-code"),
            (" 2>&1 | tail -20", "output/masked"),
            ("; echo done", "output/masked"),
            (" || true", "output/masked"),
        ] {
            let line = format!("{runner}{rest}");
            let ran = Command::new("bash")
                .args(["-c", &line])
                .current_dir(folder.path())
                .env("CARGO_TARGET_DIR", folder.path().join("target"))
                .stdin(Stdio::null())
                .output()
                .unwrap();
            let (stdout, stderr) = (
                String::from_utf8_lossy(&ran.stdout),
                String::from_utf8_lossy(&ran.stderr),
            );
            let output = Output {
                stdout: stdout.to_string(),
                stderr: stderr.to_string(),
                ..Output::default()
            };
            let found = verdicts(
                &analyze(&line, Shell::Bash),
                Ending::Exited(ran.status.code().unwrap()),
                output,
            );
            assert_eq!(
                found,
                format!("{status}/{basis}"),
                "{line}\n{stdout}\n{stderr}"
            );
        }
    }
}

const PYTHON: &[(&str, &str)] = &[(
    "test_sum.py",
    "import unittest\nclass Sum(unittest.TestCase):\n    def test_sum(self): self.assertEqual(1 + 1, VALUE)\n",
)];

#[test]
fn pytest() {
    assert_judged("pytest", PYTHON);
}

#[test]
fn unittest() {
    assert_judged("python3 -m unittest", PYTHON);
}

const NODE: &[(&str, &str)] = &[
    ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
    (
        "sum.test.mjs",
        "import assert from 'node:assert'\nimport test from 'node:test'\ntest('sum', () => assert.equal(1 + 1, VALUE))\n",
    ),
];

#[test]
fn node_test() {
    assert_judged("node --test", NODE);
}

#[test]
fn npm_script() {
    assert_judged("npm test --no-update-notifier", NODE);
}

#[test]
fn cargo() {
    let manifest =
        "[package]\nname = 'sum'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n[workspace]\n";
    assert_judged(
        "cargo test --offline",
        &[
            ("Cargo.toml", manifest),
            ("lib.rs", "#[test] fn sum() { assert_eq!(1 + 1, VALUE) }"),
        ],
    );
}
