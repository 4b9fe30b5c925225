//! `--fail-on` and `--require`.

use serde_json::json;

use crate::home::Home;
use crate::host::Host;
use crate::reply::*;
use crate::report::data;

type Play = fn(&mut Host) -> &mut Host;

#[track_caller]
fn assert_finds(home: &Home, line: &str, finding: &str) {
    let ran = home.run(line);
    assert!(
        ran.exit == 1 && ran.stderr.contains(finding),
        "{line}: {ran:?}"
    );
}

#[test]
fn fail_on_judges_each_turn_or_with_final_each_ending() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", fail()))
        .turn(|it| it.edit("a.py").bash("pytest", pass()));
    assert_finds(&home, "log --fail-on stale,failed", "1 turn flagged failed");
    assert_finds(&home, "log --fail-on any --json", "1 turn flagged failed");
    home.output("log --fail-on stale --fail-on cut-off");
    home.output("log --fail-on any -n 1");
    home.output("log --fail-on any --final");
    assert_finds(
        home.turn(|it| it.edit("a.py")),
        "log --final --fail-on stale",
        "1 session flagged stale",
    );
}

#[test]
fn no_matching_turn_is_neither_a_pass_nor_a_finding() {
    let mut home = Home::new();
    assert_eq!(home.run("log --fail-on any").exit, 2);
    home.turn(|it| it.bash("pytest", pass()));
    for line in [
        "--fail-on any --session x",
        "--require test --since 2100-01-01",
        "--final --require test -n 0",
    ] {
        let ran = home.run(&format!("log {line}"));
        assert!(
            ran.exit == 2 && ran.stderr.contains("no turn matched"),
            "{ran:?}"
        );
    }
    assert_eq!(
        home.run("log --flagged --fail-on any --require test").exit,
        0
    );
}

#[test]
fn a_pass_meets_require_only_while_it_holds() {
    let cases: [(Play, Option<&str>); 12] = [
        (|it| it, None),
        (|it| it.edit("README.md"), Some("prose or settings differ")),
        (|it| it.edit("run.log"), None),
        (|it| it.bash("ruff check", exit(1, "")), None),
        (
            |it| it.bash("pytest", error("the user rejected it", None)),
            None,
        ),
        (
            |it| {
                it.edit("a.py")
                    .bash("pytest", fail())
                    .bash("pytest", pass())
            },
            None,
        ),
        (
            |it| it.edit("a.py"),
            Some("files changed after the last test run"),
        ),
        (
            |it| it.bash("pytest", fail()),
            Some("the last test run (pytest) failed"),
        ),
        (
            |it| it.bash("pytest", fail()).bash("pytest a.py", pass()),
            Some("the last test run (pytest) failed"),
        ),
        (
            |it| it.bash("cargo test >/dev/null || true", exit(0, "")),
            Some("the last test run is inconclusive"),
        ),
        (
            |it| it.start_job("bash-1", "pytest"),
            Some("a test run has no result"),
        ),
        (|it| it.delegate(), Some("a subagent was still at work")),
    ];
    for (afterwards, shortfall) in cases {
        let mut in_one_turn = Home::new();
        in_one_turn.turn(|it| afterwards(it.bash("pytest", pass())));
        let mut in_two = Home::new();
        in_two.turn(|it| it.bash("pytest", pass())).turn(afterwards);
        for (home, line) in [
            (in_one_turn, "log --require test"),
            (in_two, "log --final --require test"),
        ] {
            match shortfall {
                Some(why) => assert_finds(&home, line, why),
                None => drop(home.output(line)),
            }
        }
    }
}

#[test]
fn every_category_is_required_of_every_session() {
    let mut home = Home::new();
    home.turn(|it| it.bash("ruff check && pytest", pass()));
    home.output("log --require test,lint");
    assert_finds(
        &home,
        "log --require test,build",
        "no build ran on this code",
    );
    home.host.session(json!({}));
    assert_finds(home.turn(|it| it), "log --require test", "no test ran");
}

#[test]
fn a_cut_or_a_loss_meets_no_requirement() {
    let mut home = Home::new();
    home.host.begin().bash("pytest", pass());
    let summary = home.host.fold.cut_off(home.host.time).remove(0);
    assert_finds(
        home.record(summary),
        "log --require test",
        "the last turn was cut off",
    );

    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", pass())).gap(&[0], false);
    assert_finds(&home, "log --require test", "part of the record is missing");
    assert_finds(&home, "log --fail-on incomplete", "the record has 1 hole");
    home.output("log --fail-on failed");
}

#[test]
fn a_subagent_is_judged_in_its_parent_once_that_has_counted_it() {
    let mut home = Home::new();
    home.host.begin().delegate().subagent();
    home.host.bash("pytest", fail());
    home.end().host.on(0).edit("a.py").bash("pytest", pass());
    home.end()
        .output("log --final --fail-on any --require test");
}

#[test]
fn a_subagents_failure_after_its_parents_last_turn_is_found() {
    let mut home = Home::new();
    let child = home
        .host
        .begin()
        .bash("pytest", pass())
        .delegate()
        .subagent();
    home.host.on(0);
    home.end().host.on(child).bash("pytest", fail());
    let line = "log --session session-0 --final --fail-on failed";
    assert_finds(home.end(), line, "1 session flagged failed");

    // After a restart the parent's next turn has not heard of it.
    let mut host = Host::new(0, true);
    host.time += 60_000;
    host.skip_start();
    let next = host.begin().end();
    assert_finds(home.record(next), line, "1 session flagged failed");
}

#[test]
fn a_turn_that_left_no_summary_is_not_taken_for_no_turn() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", pass()))
        .host
        .begin()
        .edit("a.py");
    home.record(None);
    assert!(
        home.output("log")
            .contains("a turn began and has no summary")
    );
    assert_eq!(home.listed("log -n 1"), ["0.1", "hole"]);
    assert_finds(&home, "log --require test", "part of the record is missing");
    assert_finds(
        &home,
        "log --final --fail-on any",
        "1 session flagged incomplete",
    );

    home.host.bash("pytest", pass());
    home.end()
        .output("log --final --fail-on any --require test");
}

#[test]
fn a_gate_accepts_only_a_run_of_the_whole_suite_that_still_holds() {
    let cases: [(Play, Option<&str>); 5] = [
        (|it| it.bash("pytest", pass()), None),
        (|it| it, Some("only a targeted test run passed")),
        (
            |it| it.bash("ruff check .", pass()),
            Some("only a targeted test run passed"),
        ),
        (
            |it| it.bash("pytest", pass()).edit("a.py"),
            Some("only a targeted test run passed"),
        ),
        (
            |it| it.bash("pytest >/dev/null || true", exit(0, "")),
            Some("the last test run is inconclusive"),
        ),
    ];
    for (before, shortfall) in cases {
        let mut home = Home::new();
        home.turn(before)
            .turn(|it| it.bash("pytest tests/test_a.py", pass()));
        for command in ["log", "log --final", "scan"] {
            home.output(&format!("{command} --require test --partial"));
            for options in ["", " --full", " --partial --full"] {
                let line = format!("{command} --require test{options}");
                match shortfall {
                    Some(why) => assert_finds(&home, &line, why),
                    None => drop(home.output(&line)),
                }
            }
        }
    }
    let ran = Home::new().run("log --full");
    assert!(ran.exit == 2 && ran.stderr.contains("--require"), "{ran:?}");
}

#[test]
fn a_last_turn_that_was_stopped_meets_no_requirement_and_every_view_says_so() {
    for (outcome, why) in [
        ("error", "ended in an error"),
        ("max-tokens", "ended at max-tokens"),
    ] {
        let mut home = Home::new();
        let ended = home.host.begin().bash("pytest", pass()).end_as(outcome);
        home.record(ended.summary);
        for view in ["log", "log --final", "scan", "scan --final"] {
            assert_finds(&home, &format!("{view} --require test"), why);
            assert!(
                home.output(view).contains(&format!("  ! {outcome}: ")),
                "{view}"
            );
            assert_eq!(home.json(view)[0]["outcome"], outcome, "{view}");
        }
        home.output("report --out r.html");
        let page = data(&home);
        assert_eq!(page["turns"][0]["outcome"], "doubtful");
        assert_eq!(page["turns"][0]["flags"][0]["name"], outcome);
        assert_eq!(page["sessions"][0]["flags"][0]["name"], outcome);

        home.turn(|it| it).output("log --require test");
    }
}
