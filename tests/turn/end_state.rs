//! Where a session stands after several turns.

use dsh_receipts::internal::turn::{EndState, TurnSummary};

use crate::host::{Host, names, verdict};
use crate::reply::*;

#[track_caller]
fn assert_ends(turns: &[TurnSummary], results: &[&str], flags: &[&str]) {
    let state = EndState::of(turns).unwrap();
    let found = state
        .checks
        .iter()
        .map(|it| format!("{}: {}", it.turn, verdict(&it.check)));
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
