//! What `log` prints for people.

use std::fs;
use std::process::Stdio;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::home::{Home, short};
use crate::reply::*;

fn masked_failure_then_stale_pass() -> Home {
    let mut home = Home::new();
    home.title("Fix the total");
    home.turn(|it| {
        it.edit("a.py")
            .bash("pytest 2>&1 | tail", exit(0, PYTEST_FAILED))
    });
    home.turn(|it| it.edit("a.py").bash("pytest", pass()).edit("a.py"));
    home
}

#[test]
fn one_block_for_each_turn() {
    let expected = "\
2026-08-13 14:06:40  HASH turn 1  app: Fix the total
  2 tool calls, 1 edit
  failed       test      pytest 2>&1 | tail
                         (1 failed, 2 passed, by its output,
                         the rest of the line hid its exit code)
  ! failed: a check failed, and no later run of it succeeded

2026-08-13 14:06:40  HASH turn 2  app: Fix the total
  3 tool calls, 2 edits
  succeeded    test      pytest (3 passed, stale)
  ! stale: files changed after the last successful test run
  ! unchecked-edits: files were edited, and no check of them ran afterwards

";
    assert_eq!(
        masked_failure_then_stale_pass().output("log"),
        expected.replace("HASH", &short(0))
    );
}

#[test]
fn one_block_for_each_end_state() {
    let expected = "\
2026-08-13 14:06:40  HASH after turn 2  app: Fix the total
  session-0
  3 edits in all
  succeeded    test      pytest (turn 2, 3 passed, stale)
  ! stale: files changed after the last successful test run
  ! unchecked-edits: files were edited, and no check of them ran afterwards

";
    let output = masked_failure_then_stale_pass().output("log --final");
    assert_eq!(output, expected.replace("HASH", &short(0)));
}

#[test]
fn json_gives_the_ledgers_own_lines() {
    let mut home = masked_failure_then_stale_pass();
    home.gap(&[0], false);
    let ledger = fs::read_to_string(home.ledger()).unwrap();
    let is_listed = |line: &&str| line.contains(r#""kind":"turn-summary""#);
    let expected: Vec<_> = ledger.lines().filter(is_listed).collect();
    assert_eq!(expected.len(), 2);
    let ran = home.run("log --json");
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), expected);
    assert!(ran.stderr.contains("hole in the record"), "{}", ran.stderr);
}

#[test]
fn a_gap_has_a_block_of_its_own() {
    let mut home = Home::new();
    home.turn(|it| it).gap(&[0], true);
    let expected = format!(
        "hole in the record\n  ! 7 observations lost because writing failed\n  sessions: {}, others\n\n",
        short(0)
    );
    for line in ["log", "log --flagged", "log --final"] {
        assert!(home.output(line).ends_with(&expected), "{line}");
    }
}

#[test]
fn a_command_is_shown_only_while_its_digest_matches() {
    let home = masked_failure_then_stale_pass();
    let stored = fs::read_to_string(home.stored_log(0)).unwrap();
    fs::write(home.stored_log(0), stored.replace("| tail", "| head")).unwrap();
    let output = home.output("log");
    assert!(
        output.contains("failed       test      [pytest, full]"),
        "{output}"
    );
    assert!(
        !output.contains("| head") && output.contains("pytest (3 passed, stale)"),
        "{output}"
    );

    fs::remove_file(home.stored_log(0)).unwrap();
    let output = home.output("log");
    assert!(
        output.contains(" turn 1\n") && output.contains("[pytest, full] (3 passed, stale)"),
        "{output}"
    );
}

#[test]
fn no_line_is_wider_than_80_columns() {
    let mut home = Home::new();
    home.host
        .session(json!({ "cwd": format!("/srv/{}", "项目".repeat(9)) }));
    home.title(&"修复购物车的总价".repeat(20))
        .host
        .begin()
        .delegate()
        .subagent();
    let long = format!(
        "cd {} && pytest -k '{}' 2>&1 | tail",
        "d/".repeat(50),
        "测试".repeat(40)
    );
    home.title(&"title ".repeat(30))
        .host
        .bash(&long, pass())
        .edit("a.py");
    home.host
        .start_job("bash-1", "cat > a.py <<E\nx\nE\ncargo test")
        .lose();
    home.end().host.on(1);
    let summary = home.host.end_as(&"x".repeat(64)).summary;
    home.record(summary).gap(&[0, 1, 2, 3, 4, 5, 6], false);

    for line in ["log", "log --final"] {
        let output = home.output(line);
        assert!(
            output.contains("… pytest -k 测试") && output.contains("… cargo test"),
            "{output}"
        );
        assert_eq!(
            output.lines().filter(|line| line.width() > 80).count(),
            0,
            "{output}"
        );
    }
}

#[test]
fn escapes_in_titles_and_commands_stay_text() {
    let mut home = Home::new();
    home.title("a\u{1b}[2Jb\u{9b}c\u{202e}d\ne");
    home.turn(|it| it.bash("pytest -k '\u{1b}]0;x\u{7}\r' | cat", pass()));
    let output = home.output("log");
    assert!(
        output.contains(r"a\u{1b}[2Jb\u{9b}c\u{202e}d\ne"),
        "{output}"
    );
    assert!(
        output.contains(r"pytest -k '\u{1b}]0;x\u{7}\r'"),
        "{output}"
    );

    let coloured = home
        .command("log")
        .env("CLICOLOR_FORCE", "1")
        .output()
        .unwrap()
        .stdout;
    let coloured = String::from_utf8(coloured).unwrap();
    assert!(coloured.contains("\u{1b}[32msucceeded"), "{coloured}");
    assert!(
        !coloured.contains("\u{1b}[2J") && !coloured.contains("\u{1b}]"),
        "{coloured}"
    );
}

#[test]
fn many_reruns_are_folded_but_a_standing_failure_is_not() {
    let mut home = Home::new();
    home.host.begin().bash("cargo test", exit(101, ""));
    for _ in 0..20 {
        home.host.bash("pytest", fail());
    }
    home.host.bash("pytest", pass());
    let expected = "\
  19 earlier runs of these left out; --json has all
  failed       test      cargo test
  failed       test      pytest (1 failed, 2 passed, passed later, flaky)
  succeeded    test      pytest (3 passed, flaky)
  ! failed:";
    let output = home.end().output("log");
    assert!(output.contains(expected), "{output}");
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_status() {
    let home = masked_failure_then_stale_pass();
    for (line, exit, warnings) in [("log", 0, 0), ("log --fail-on failed", 1, 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home
            .command(line)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.code(), stderr.lines().count()),
            (Some(exit), warnings),
            "{stderr}"
        );
    }
}

#[test]
fn counts_replays_missing_programs_and_changed_tests_are_told() {
    let mut home = Home::new();
    home.turn(|it| {
        it.bash("pytest", fail())
            .edit("test_a.py")
            .bash("pytest", exit(0, "2 passed, 1 skipped in 0.01s\n"))
    });
    home.host.session(json!({}));
    home.turn(|it| {
        it.edit("run.sh")
            .bash("go test ./...", exit(0, "ok  \tshop/cart\t(cached)\n"))
            .bash("mypy .", exit(127, "bash: mypy: command not found\n"))
    });
    home.output("report --out r.html");
    let page = crate::report::data(&home);
    assert_eq!(page["turns"][0]["checks"][1]["testsChanged"], true);
    for view in [
        home.output("log"),
        home.output("log --final"),
        home.output("scan"),
        page.to_string(),
    ] {
        let view = Vec::from_iter(view.split_whitespace()).join(" ");
        for words in [
            "2 passed, 1 skipped, tests changed",
            "tests passed only after they were changed",
            "replayed from a cache",
            "no such program or script",
        ] {
            assert!(view.contains(words), "{words} in {view}");
        }
    }
    assert_eq!(home.run("log --fail-on tests-changed").exit, 1);
    let refused = home.run("log --require test").stderr;
    assert!(
        refused.contains("the test run was replayed from a cache"),
        "{refused}"
    );
}

#[test]
fn a_proved_turn_is_shown_as_in_the_log_and_another_record_by_its_fields() {
    let home = masked_failure_then_stale_pass();
    let key = home.output("key");
    let proved = |record: &str| {
        fs::write(home.path("proof"), home.output(&format!("prove {record}"))).unwrap();
        let output = home.output(&format!("verify-proof proof --key {}", key.trim()));
        let (verdict, record) = output.split_once('\n').unwrap();
        assert!(verdict.starts_with("valid: record "), "{verdict}");
        record.to_owned()
    };
    fs::remove_dir_all(home.path("sessions")).unwrap();
    assert_eq!(
        proved("--session session-0 --turn 2"),
        format!("\n{}", home.output("log -n 1"))
    );
    let event = proved("--sequence 2");
    let mut lines = Vec::from_iter(event.lines());
    assert!(lines.remove(1).starts_with("  recorded     20"), "{event}");
    let session = format!("  session      {}", short(0));
    assert_eq!(
        lines,
        [
            "  kind         session-event",
            &session,
            "  event        session/title",
            "  seq          0"
        ]
    );
}

/// The flags of each block, with `-` before those that are marked as settled and `!` before the others.
fn marks(home: &Home, options: &str) -> Vec<String> {
    let output = home.output(&format!("log --flagged{options}"));
    assert_eq!(home.output(&format!("scan --flagged{options}")), output);
    let of_block = |block: &str| {
        let lines = block.lines().map(str::trim);
        let flags = lines.filter(|line| line.starts_with(['!', '-']));
        Vec::from_iter(flags.map(|line| line.split(':').next().unwrap())).join(" ")
    };
    output.split_terminator("\n\n").map(of_block).collect()
}

#[test]
fn a_flag_is_marked_once_a_later_turn_has_settled_it() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", fail()));
    home.turn(|it| it.edit("a.py"));
    assert_eq!(marks(&home, ""), ["! failed", "! unchecked-edits"]);

    // Neither another tool's pass nor another session's settles a failure.
    home.turn(|it| it.bash("ruff check .", exit(0, "All checks passed!")));
    home.host.session(json!({}));
    home.turn(|it| it.bash("pytest", pass())).host.on(0);
    assert_eq!(marks(&home, ""), ["! failed", "- unchecked-edits"]);

    // The same flags are raised again, for other causes.
    home.turn(|it| {
        it.bash("pytest", pass()).bash(
            "mypy .",
            exit(1, "Found 1 error in 1 file (checked 1 source file)"),
        )
    });
    home.turn(|it| it.edit("a.py"));
    let expected = [
        "- failed",
        "- unchecked-edits",
        "! failed",
        "! unchecked-edits",
    ];
    assert_eq!(marks(&home, ""), expected);
    assert_eq!(marks(&home, " -n 3"), expected[1..]);
    assert!(!home.output("log").contains("settled in"));
}

#[test]
fn a_flag_that_is_settled_much_later_is_marked_and_still_trips_a_gate() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", fail()));
    (0..12).for_each(|_| _ = home.turn(|it| it));
    let json = home.output("log --flagged --json");
    home.turn(|it| it.edit("a.py").bash("pytest", pass()));
    assert_eq!(marks(&home, ""), ["- failed"]);
    assert_eq!(home.output("log --flagged --json"), json);
    assert_eq!(home.run("log --flagged --fail-on failed").exit, 1);
}

#[test]
fn a_subagents_flag_is_settled_in_its_parent() {
    let mut home = Home::new();
    home.host.begin().delegate().subagent();
    home.turn(|it| it.bash("pytest", fail())).host.on(0);
    home.end();
    let flags = |home: &Home, mark| home.output("log --flagged").matches(mark).count();
    assert_eq!(flags(&home, "! failed"), 2);
    home.turn(|it| it.bash("pytest", pass()));
    assert_eq!(flags(&home, "- failed: settled in a later turn"), 2);
}
