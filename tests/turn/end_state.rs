//! Where a session stands after several turns.

use dsh_receipts::internal::turn::{EndState, TurnSummary};

use crate::host::{Host, names, verdict};
use crate::reply::*;

#[track_caller]
fn assert_ends(turns: &[TurnSummary], results: &[&str], flags: &[&str]) {
    let state = EndState::of(turns).unwrap();
    let results_found = state.assessment.last_results().into_iter();
    let found =
        results_found.map(|it| format!("{}: {}", it.run.listed_in.number, verdict(&it.printed())));
    assert_eq!(found.collect::<Vec<_>>(), results);
    assert_eq!(names(&state.flags), flags);
}

#[test]
fn a_later_turn_makes_up_for_a_failure_or_makes_a_pass_stale() {
    let host = &mut Host::new(0, true);
    let mut turns = vec![
        host.begin().bash("pytest", fail()).end(),
        host.begin().end(),
    ];
    assert_ends(&turns, &["1: failed exit-code"], &["failed"]);
    turns.push(host.begin().edit("a.py").bash("pytest", pass()).end());
    assert_ends(&turns, &["3: succeeded exit-code"], &[]);
    turns.push(host.begin().edit("a.py").end());
    assert_ends(
        &turns,
        &["3: succeeded exit-code stale"],
        &["stale", "unchecked-edits"],
    );
}

#[test]
fn an_attempt_that_shows_nothing_takes_no_failure_back() {
    let host = &mut Host::new(0, true);
    let turns = [
        host.begin().bash("pytest", fail()).end(),
        host.begin()
            .bash("pytest >/dev/null || true", exit(0, ""))
            .end(),
    ];
    assert_ends(
        &turns,
        &["1: failed exit-code", "2: inconclusive masked"],
        &["failed", "inconclusive"],
    );
}

#[test]
fn a_jobs_result_takes_the_place_of_its_start() {
    let host = &mut Host::new(0, true);
    let mut turns = vec![host.begin().start_job("bash-1", "pytest").end()];
    assert_ends(&turns, &["1: unresolved running"], &["unresolved"]);
    turns.push(host.begin().bash("pytest", fail()).end());
    turns.push(
        host.notify("bash-1", "pytest", "completed, exit code: 0")
            .begin()
            .end(),
    );
    assert_ends(&turns, &["2: failed exit-code"], &["failed"]);
}

#[test]
fn a_subagents_old_pass_that_is_heard_of_late_replaces_no_newer_failure() {
    let host = &mut Host::new(0, true);
    let child = host.begin().delegate().subagent();
    let first = host
        .bash("pytest", pass())
        .on(0)
        .bash("pytest", fail())
        .end();
    host.on(child).end();
    assert_ends(
        &[first, host.on(0).begin().end()],
        &["1: failed exit-code"],
        &["failed"],
    );
}

#[test]
fn a_loss_stays_and_a_cut_is_outlived() {
    let host = &mut Host::new(0, true);
    host.begin().lose();
    let mut turns = host.fold.cut_off(host.time);
    assert_ends(&turns, &[], &["cut-off", "incomplete"]);
    turns.push(host.begin().end());
    assert_ends(&turns, &[], &["incomplete"]);
}

/// The parent's first turn ends while its subagent runs. `play` gets the subagent's session.
fn with_late_subagent(step: i64, play: impl Fn(&mut Host, usize, i64)) -> Vec<TurnSummary> {
    let host = &mut Host::new(0, true);
    let child = host.begin().delegate().subagent();
    play(host, child, step);
    let first = host.on(0).end();
    host.on(child).end();
    vec![first, host.on(0).begin().end()]
}

fn flags_at_end(turns: &[TurnSummary]) -> Vec<String> {
    names(&EndState::of(turns).unwrap().flags)
}

#[test]
fn of_a_parents_check_and_a_subagents_the_later_counts_whatever_the_clock_does() {
    for step in [0, -20_000, 20_000] {
        for (is_child_first, ends_failing) in
            [(true, true), (true, false), (false, true), (false, false)]
        {
            let mut turns = with_late_subagent(step, |host, child, step| {
                let [one, two] = if is_child_first {
                    [child, 0]
                } else {
                    [0, child]
                };
                let [first, second] = if ends_failing {
                    [pass(), fail()]
                } else {
                    [fail(), pass()]
                };
                host.on(one).bash("pytest", first).time += step;
                host.on(two).bash("pytest", second);
            });
            let expected: &[&str] = if ends_failing { &["failed"] } else { &[] };
            assert_eq!(flags_at_end(&turns), expected, "{step} {is_child_first}");

            // An older summary leaves the order open.
            turns[1].checks[0].overtaken_by = None;
            assert_eq!(flags_at_end(&turns), ["failed"]);
        }
    }
}

#[test]
fn a_subagents_fix_counts_in_an_older_summary_too() {
    for step in [0, -20_000] {
        let mut turns = with_late_subagent(step, |host, child, step| {
            host.on(0).bash("pytest", fail()).time += step;
            host.on(child).edit("a.py").bash("pytest", pass());
        });
        turns[1].checks[0].overtaken_by = None;
        assert_ends(&turns, &["2: succeeded exit-code"], &[]);
    }
}

#[test]
fn the_checks_of_two_late_subagents_fall_into_place_among_each_other() {
    let host = &mut Host::new(0, true);
    let slow = host.begin().delegate().subagent();
    let quick = host.on(0).delegate().subagent();
    for (session, file) in [
        (slow, "a"),
        (quick, "b"),
        (0, "c"),
        (slow, "d"),
        (quick, "e"),
    ] {
        host.on(session).bash(&format!("pytest {file}.py"), fail());
        host.time -= 20_000;
    }
    let mut turns = vec![host.on(0).end()];
    for child in [quick, slow] {
        host.on(child).end();
        turns.push(host.on(0).begin().end());
    }
    let state = EndState::of(&turns).unwrap();
    let numbers: Vec<_> = state
        .assessment
        .runs
        .iter()
        .map(|it| it.run.listed_in.number)
        .collect();
    assert_eq!(numbers, [3, 2, 1, 3, 2]);
}
