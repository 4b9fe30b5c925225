//! Runs random command lines of stub runners in a real shell, and compares each verdict with what
//! the stubs recorded. `BASH_LINES` and `PWSH_LINES` set how many.

mod lines;

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use dsh_receipts::internal::checks::{Invocation, Status, analyze};
use dsh_receipts::internal::shell::{Ending, Output, Shell};

use crate::support::count;
use lines::{BASH, Builder, Grammar, PWSH, STYLES};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Truth {
    NotRun,
    Passed,
    Failed,
    /// It was going to pass, and was broken off or is still running.
    Unfinished,
}

fn truth(runs: &Path, check: &Invocation) -> Truth {
    let id = check.words.last().unwrap().split('-').next().unwrap();
    let Ok(log) = fs::read_to_string(runs.join(id)) else {
        return Truth::NotRun;
    };
    let codes: Vec<&str> = log
        .lines()
        .filter_map(|line| line.strip_prefix("began "))
        .collect();
    if codes.iter().any(|code| *code != "0") {
        Truth::Failed
    } else if !codes.is_empty() && log.matches("ended").count() == codes.len() {
        Truth::Passed
    } else {
        Truth::Unfinished
    }
}

#[derive(Debug, Default)]
struct Tally {
    checks: usize,
    passed: usize,
    succeeded: usize,
    failed: usize,
    seen_failing: usize,
    wrong: Vec<String>,
}

impl Tally {
    fn add(&mut self, status: Status, truth: Truth) -> bool {
        self.checks += 1;
        self.passed += usize::from(truth == Truth::Passed);
        self.failed += usize::from(truth == Truth::Failed);
        self.succeeded += usize::from(status == Status::Succeeded);
        self.seen_failing += usize::from(status == Status::Failed);
        match status {
            Status::Succeeded => truth == Truth::Passed,
            Status::Failed => truth == Truth::Failed,
            Status::NotRun => truth == Truth::NotRun,
            Status::Inconclusive => true,
            Status::Unresolved => false,
        }
    }
}

fn install_stubs(folder: &Path) -> String {
    let stub = folder.join("stub");
    fs::write(&stub, include_str!("stub.sh")).unwrap();
    fs::set_permissions(&stub, Permissions::from_mode(0o755)).unwrap();
    for name in [
        "pytest", "mypy", "tsc", "cargo", "npm", "eslint", "go", "make",
    ] {
        symlink(&stub, folder.join(name)).unwrap();
    }
    format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())
}

/// Old logs, and a program that prints a passing summary.
fn add_bystanders(folder: &Path) {
    let pass = "..    [100%]\n2 passed in 0.01s\nSuccess: no issues found in 1 source file\n";
    fs::write(folder.join("pass.txt"), pass).unwrap();
    fs::write(
        folder.join("fail.txt"),
        ".F    [100%]\n1 failed, 1 passed in 0.01s\n",
    )
    .unwrap();
    fs::write(folder.join("show"), "#!/bin/sh\ncat pass.txt\n").unwrap();
    fs::set_permissions(folder.join("show"), Permissions::from_mode(0o755)).unwrap();
}

fn run_lines(shell: Shell, launcher: &[&str], grammar: &Grammar, lines: u64) -> Tally {
    let stubs = tempfile::tempdir().unwrap();
    let path = install_stubs(stubs.path());
    let mut tally = Tally::default();
    for seed in 0..lines {
        let line = Builder::line(grammar, seed);
        let folder = tempfile::tempdir().unwrap();
        add_bystanders(folder.path());
        let ran = Command::new(launcher[0])
            .args(&launcher[1..])
            .arg(&line)
            .current_dir(folder.path())
            .env("RUNS", folder.path())
            .env("PATH", &path)
            .envs([
                ("POWERSHELL_TELEMETRY_OPTOUT", "1"),
                ("POWERSHELL_UPDATECHECK", "Off"),
            ])
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let (stdout, stderr) = (
            String::from_utf8_lossy(&ran.stdout),
            String::from_utf8_lossy(&ran.stderr),
        );
        let ending = ran.status.code().map_or(Ending::Signalled, Ending::Exited);
        let analysis = analyze(&line, shell);
        let judgement = analysis.judge(
            ending,
            &Output {
                stdout: stdout.to_string(),
                stderr: stderr.to_string(),
                ..Output::default()
            },
        );
        if analysis.checks.len() != stubs_in(&line) {
            tally.wrong.push(format!(
                "seed {seed}: {line}\n{:?}, {} checks",
                analysis.unanalysed,
                analysis.checks.len()
            ));
        }
        for (check, verdict) in analysis.checks.iter().zip(judgement.checks) {
            let truth = truth(folder.path(), check);
            let hides_failure = truth == Truth::Failed && ending == Ending::Exited(0);
            if !tally.add(verdict.status, truth) || (hides_failure && !check.masked) {
                let words = &check.words;
                tally.wrong.push(format!("seed {seed}: {line}\n{ending:?}: {words:?} is {truth:?}, not {verdict:?} (masked: {})", check.masked));
            }
        }
    }
    tally
}

fn stubs_in(line: &str) -> usize {
    let styles = BTreeSet::from_iter(STYLES);
    styles
        .iter()
        .map(|style| line.matches(&format!("-{style}")).count())
        .sum()
}

/// `floor` is the share, in percent, of the passes and of the failures that must be reported as such.
fn assert_sound(tally: &Tally, floor: usize) {
    let Tally {
        checks,
        passed,
        succeeded,
        failed,
        seen_failing,
        wrong,
    } = tally;
    println!(
        "{checks} checks: {succeeded} of {passed} passes and {seen_failing} of {failed} failures reported"
    );
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong.join("\n\n")
    );
    assert!(*passed > 0 && *failed > 0, "the shell ran no stubs");
    assert!(succeeded * 100 >= passed * floor && seen_failing * 100 >= failed * floor);
}

pub fn verdicts_agree_with_real_bash() {
    assert_sound(
        &run_lines(
            Shell::Bash,
            &["bash", "-c"],
            &BASH,
            count("BASH_LINES", 500),
        ),
        40,
    );
}

pub fn verdicts_agree_with_real_powershell() {
    let launcher = [
        "pwsh",
        "-NoLogo",
        "-NoProfile",
        "-NonInteractive",
        "-Command",
    ];
    assert_sound(
        &run_lines(Shell::Pwsh, &launcher, &PWSH, count("PWSH_LINES", 40)),
        20,
    );
}
