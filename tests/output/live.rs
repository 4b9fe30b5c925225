//! Runs the installed pytest, unittest, node:test and cargo, and reads what they print today.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use dsh_receipts::internal::checks::output::{Kind, Outcome, View, overall, read};

use crate::fixture::last_lines;

/// A project with one test file, and the tests that it can hold.
struct Runner {
    command: &'static [&'static str],
    other_files: &'static [(&'static str, &'static str)],
    file: &'static str,
    header: &'static str,
    passing: &'static str,
    failing: &'static str,
    skipped: &'static str,
}

impl Runner {
    /// Whether the run exited with 0, and both of its streams as `2>&1` gives them.
    fn run(&self, tests: &[&str]) -> (bool, String) {
        let folder = tempfile::tempdir().unwrap();
        let source = format!("{}\n{}\n", self.header, tests.join("\n"));
        for (name, text) in self
            .other_files
            .iter()
            .chain(&[(self.file, source.as_str())])
        {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let log_path = folder.path().join("output.log");
        let log = File::create(&log_path).unwrap();
        let status = Command::new(self.command[0])
            .args(&self.command[1..])
            .current_dir(folder.path())
            .env("CARGO_TARGET_DIR", folder.path().join("target"))
            .stdin(Stdio::null())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .status()
            .unwrap_or_else(|error| panic!("{} must be on PATH: {error}", self.command[0]));
        (status.success(), fs::read_to_string(log_path).unwrap())
    }

    fn assert_read_correctly(&self) {
        for (tests, expected) in [
            (&[self.passing, self.skipped][..], Outcome::Passed),
            (&[self.passing, self.failing], Outcome::Failed),
            (&[self.skipped], Outcome::NoTests),
            (&[], Outcome::NoTests),
        ] {
            let (succeeded, text) = self.run(tests);
            assert_eq!(
                overall(&read(&text), Kind::Test, View::Whole),
                Some(expected),
                "{text}"
            );
            if expected != Outcome::NoTests {
                assert_eq!(succeeded, expected == Outcome::Passed, "{text}");
                let (tail, view) = last_lines(&text, 20);
                assert_eq!(
                    overall(&read(tail), Kind::Test, view),
                    Some(expected),
                    "{text}"
                );
            }
        }
    }
}

const PYTHON: Runner = Runner {
    command: &["python3", "-m", "unittest"],
    other_files: &[],
    file: "test_demo.py",
    header: "import unittest\nclass Demo(unittest.TestCase):\n    pass",
    passing: "    def test_passes(self): pass",
    failing: "    def test_fails(self): self.fail()",
    skipped: "    def test_skips(self): self.skipTest('later')",
};

const NODE: Runner = Runner {
    command: &["node", "--test", "--test-reporter=spec"],
    other_files: &[],
    file: "demo.test.mjs",
    header: "import test from 'node:test';",
    passing: "test('passes', () => {});",
    failing: "test('fails', () => { throw new Error('no'); });",
    skipped: "test('skips', { skip: true }, () => {});",
};

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "Wine lacks this runner")]
fn unittest() {
    PYTHON.assert_read_correctly();
}

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "Wine lacks this runner")]
fn pytest() {
    Runner {
        command: &["pytest"],
        ..PYTHON
    }
    .assert_read_correctly();
}

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "Wine lacks this runner")]
fn pytest_quiet_in_colour() {
    Runner {
        command: &["pytest", "-q", "--color=yes"],
        ..PYTHON
    }
    .assert_read_correctly();
}

#[test]
fn node_spec() {
    NODE.assert_read_correctly();
}

#[test]
fn node_tap() {
    Runner {
        command: &["node", "--test", "--test-reporter=tap"],
        ..NODE
    }
    .assert_read_correctly();
}

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "Wine lacks this runner")]
fn cargo() {
    const MANIFEST: &str =
        "[package]\nname = 'demo'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n[workspace]\n";
    Runner {
        command: &[env!("CARGO"), "test", "--offline"],
        other_files: &[("Cargo.toml", MANIFEST)],
        file: "lib.rs",
        header: "",
        passing: "#[test] fn passes() {}",
        failing: "#[test] fn fails() { panic!() }",
        skipped: "#[test] #[ignore] fn skips() {}",
    }
    .assert_read_correctly();
}
