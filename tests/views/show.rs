//! `show`, and the headline that it shares with the web UI and the report.

use std::fs;

use serde_json::json;

use crate::home::{Home, short};
use crate::host::Host;
use crate::reply::*;

fn worked() -> Home {
    let mut home = Home::new();
    home.title("Fix the total")
        .turn(|it| {
            it.edit("src/a.py")
                .bash(
                    "pytest -q | tail -3",
                    exit(0, "1 failed, 41 passed in 0.31s\n"),
                )
                .bash(
                    "sed -i s/a/b/ b.py && pytest -q",
                    exit(0, "42 passed in 0.30s\n"),
                )
        })
        .turn(|it| it.edit("/srv/c\u{1b}[2J.py"));
    home
}

#[test]
fn edits_and_checks_come_in_order_and_then_where_the_session_stands() {
    let expected = "\
2026-08-13 14:06:40  6a99cf04 turn 1  app: Fix the total
  3 tool calls, 2 edits
  edited                 src/a.py
  failed       test      pytest -q | tail -3
                         (1 failed, 41 passed, passed later, by its output,
                         the rest of the line hid its exit code)
                         > 1 failed, 41 passed in 0.31s
  edited                 b.py
  succeeded    test      sed -i s/a/b/ b.py && pytest -q (42 passed)
                         > 42 passed in 0.30s

2026-08-13 14:06:40  6a99cf04 turn 2  app: Fix the total
  1 tool call, 1 edit, no checks
  edited                 /srv/c\\u{1b}[2J.py
  ! unchecked-edits: files were edited, and no check of them ran afterwards

6a99cf04 after turn 2: Tests passed (42) · code changed since
  ! stale: files changed after the last successful test run
  ! unchecked-edits: files were edited, and no check of them ran afterwards
";
    assert_eq!(worked().output("show"), expected);
}

#[test]
fn the_latest_session_is_the_default_and_a_subagent_stands_for_its_parent() {
    let mut home = worked();
    home.host.session(json!({}));
    home.turn(|it| it.delegate()).host.subagent();
    home.host.bash("pytest", fail());
    home.end();
    let turns = |line: &str| home.listed(line);
    assert_eq!(turns("show"), ["1.1", "2.1", "1.1", "2.1"]);
    assert_eq!(turns(&format!("show {}", short(0))), ["0.1", "0.2", "0.2"]);
    assert_eq!(turns("show session-0 --turn 1"), ["0.1", "0.2"]);
}

#[test]
fn what_is_not_there_is_named() {
    let home = worked();
    for (line, cause) in [
        ("show nobody", "no record of that session"),
        ("show --turn 9", "no turn 9"),
    ] {
        let ran = home.run(line);
        assert!(
            ran.exit == 2 && ran.stdout.is_empty() && ran.stderr.contains(cause),
            "{ran:?}"
        );
    }
    crate::trust::tamper(&home, |lines| drop(lines.pop()));
    assert_eq!(home.run("show").exit, 1);
}

#[test]
fn output_and_paths_are_shown_only_where_the_ledger_vouches_for_them() {
    let home = worked();
    let turn = home.json("show --turn 1").remove(0);
    assert_eq!(turn["checks"][0]["output"], "1 failed, 41 passed in 0.31s");
    assert_eq!(turn["changes"][1]["checksBefore"], 1);

    let log = fs::read_to_string(home.stored_log(0)).unwrap();
    for (from, to) in [
        ("1 failed, 41 passed", "42 passed"),
        ("src/a.py", "src/z.py"),
    ] {
        fs::write(home.stored_log(0), log.replace(from, to)).unwrap();
        let turns = home.json("show");
        assert_eq!(turns[0]["checks"][0]["command"], "pytest -q | tail -3");
        assert_eq!(
            (&turns[0]["checks"][0]["output"], &turns[0]["changes"]),
            (&json!(null), &json!([]))
        );
        assert_ne!(turns[1]["changes"], json!([]));
    }
}

#[test]
fn the_headline_leads_with_what_matters_most() {
    type Play = fn(&mut Host) -> &mut Host;
    fn lint(host: &mut Host) -> &mut Host {
        host.bash("ruff check .", exit(0, "All checks passed!\n"))
    }
    fn tests(host: &mut Host) -> &mut Host {
        host.bash("pytest", exit(0, "42 passed in 0.30s\n"))
    }
    fn failure(host: &mut Host) -> &mut Host {
        host.bash("pytest", exit(1, "1 failed, 41 passed in 0.31s\n"))
    }
    let cases: [(Play, &str); 15] = [
        (|it| it, "Nothing checked"),
        (|it| it.edit("a.py"), "Code changed, nothing checked"),
        (tests, "Tests passed (42)"),
        (
            |it| failure(tests(it).edit("a.py")),
            "Tests failed (1 of 42)",
        ),
        (|it| tests(lint(it)), "Tests passed (42) · Lint passed"),
        (
            |it| lint(failure(it)),
            "Tests failed (1 of 42) · Lint passed",
        ),
        (
            |it| tests(it).bash("ruff check .", exit(1, "")),
            "Lint failed · Tests passed (42)",
        ),
        (
            |it| tests(it).edit("a.py"),
            "Tests passed (42) · code changed since",
        ),
        (
            |it| lint(tests(it).edit("a.py")),
            "Tests passed on earlier code (42) · Lint passed",
        ),
        (|it| tests(failure(it).edit("a.py")), "Tests passed (42)"),
        (
            |it| failure(it).bash("pytest tests/test_b.py", exit(0, "3 passed in 0.1s\n")),
            "Tests failed (1 of 42)",
        ),
        (
            |it| {
                it.bash(
                    "pytest tests/test_b.py",
                    exit(0, "3 passed, 2 skipped in 0.1s\n"),
                )
            },
            "Tests passed (3, 2 skipped, only a part)",
        ),
        (
            |it| lint(it).bash("pytest | head -1", exit(0, "..\n")),
            "Tests: result unclear · Lint passed",
        ),
        (
            |it| lint(it).bash("pytest", exit(127, "bash: pytest: command not found\n")),
            "Tests did not run · Lint passed",
        ),
        (
            |it| {
                tests(it).lose();
                it
            },
            "Record incomplete · Tests: result unclear",
        ),
    ];
    for (play, expected) in cases {
        let shown = Home::new().turn(play).output("show");
        let headline = shown
            .lines()
            .find_map(|line| line.split_once("after turn 1: "));
        assert_eq!(headline.unwrap().1, expected, "{shown}");
    }
}
