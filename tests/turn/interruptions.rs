//! Turns that were cut off, joined midway or observed with holes.

use dsh_receipts::internal::turn::{TurnSummary, standing};
use serde_json::json;

use crate::host::{Host, assert_turn, names, on_every_host, one_shot};
use crate::reply::*;

#[test]
fn a_turn_that_is_open_at_disposal_is_cut_off_once() {
    on_every_host(|host| {
        host.bash("tsc", exit(0, ""))
            .open("c", "bash", one_shot("pytest"));
        let [summary] = host.fold.cut_off(99).try_into().unwrap();
        assert_turn(
            &summary,
            &["succeeded exit-code", "unresolved running"],
            &["unresolved", "cut-off"],
        );
        assert_eq!(
            (summary.outcome.as_str(), summary.ended_at),
            ("cut-off", 99)
        );
        assert_eq!((summary.turn_end_seq, summary.receipt_hash), (None, None));
        assert_eq!(host.fold.cut_off(100), []);
    });
}

#[test]
fn the_end_that_a_resume_writes_marks_a_cut_off_turn() {
    on_every_host(|host| assert_turn(&host.end_as("interrupted").summary, &[], &["cut-off"]));
}

#[test]
fn a_turn_that_lost_observations_has_no_row_and_no_success() {
    on_every_host(|host| {
        host.bash("pytest", fail()).bash("pytest", pass()).lose();
        let ended = host.end_as("completed");
        assert_eq!((ended.receipt, ended.summary.receipt_hash), (None, None));
        let flags = ["failed", "inconclusive", "incomplete"];
        assert_turn(
            &ended.summary,
            &["failed exit-code", "inconclusive ambiguous"],
            &flags,
        );
        assert_turn(
            &host.begin().bash("pytest", pass()).end(),
            &["succeeded exit-code"],
            &[],
        );
    });
}

#[test]
fn a_turn_whose_start_was_not_seen_is_incomplete() {
    let mut host = Host::new(0, true);
    host.skip_start();
    let ended = host.bash("pytest", pass()).end_as("completed");
    assert_eq!((ended.receipt, ended.summary.turn), (None, 1));
    assert_eq!(names(&ended.summary.flags), ["inconclusive", "incomplete"]);
}

#[test]
fn a_turn_whose_end_was_not_seen_is_closed_by_the_next() {
    for sees_next_start in [true, false] {
        on_every_host(|host| {
            host.bash("pytest", fail());
            if sees_next_start {
                host.begin();
            } else {
                host.skip_start();
            }
            host.edit("a.py");
            let first = host.abandoned.pop().unwrap().summary;
            assert_turn(
                &first,
                &["failed exit-code"],
                &["failed", "cut-off", "incomplete"],
            );
            let second = host.end();
            assert_eq!(
                (first.turn, second.turn, second.edits, second.checks.len()),
                (1, 2, 1, 0)
            );
        });
    }
}

#[test]
fn events_that_a_catch_up_repeats_count_once() {
    let mut host = Host::new(0, true);
    host.begin().edit("a.py").bash("pytest", pass());
    for event in host.sessions[0].events.clone() {
        host.deliver(&event.to_string());
    }
    assert!(host.abandoned.is_empty());
    let summary = host.end();
    assert_turn(&summary, &["succeeded exit-code"], &[]);
    assert_eq!((summary.tools.calls, summary.edits), (2, 1));
}

#[test]
fn a_session_that_is_loaded_again_may_reuse_seqs() {
    for step in [20_000, -20_000] {
        let mut host = Host::new(0, true);
        host.begin().edit("a.py").end();
        for (seq, kind) in [(1, "turn/start"), (2, "turn/end")] {
            let data = json!({ "turn": 2, "reason": { "kind": "completed" } });
            let event = json!({ "type": kind, "seq": seq, "time": host.time + step, "data": data });
            host.deliver(&event.to_string());
        }
        assert_turn(&host.abandoned[0].summary, &[], &[]);
    }
}

#[test]
fn which_summary_of_one_turn_counts() {
    let play = |is_lossy: bool| {
        let mut host = Host::new(0, true);
        host.begin().bash("pytest", pass());
        if is_lossy {
            host.lose();
        }
        host
    };
    let (whole, lossy) = (&play(false).end(), &play(true).end());
    let cut = &play(false).fold.cut_off(0).remove(0);
    assert_eq!(latest_summaries([cut, whole]), [whole]);
    assert_eq!(latest_summaries([whole, cut]), [whole]);
    assert_eq!(latest_summaries([cut, lossy, whole]), [whole]);
    assert_eq!(latest_summaries([whole, lossy]), [whole]);

    // After a crash the host can give the number to another turn, which must hide nothing.
    for step in [60_000, -60_000] {
        let mut host = Host::new(0, true);
        host.time += step;
        let namesake = &host.begin().end();
        assert_eq!(latest_summaries([whole, namesake]), [whole, namesake]);

        let mut host = Host::new(0, true);
        host.time += step;
        let cut = &host.begin().bash("pytest", fail()).fold.cut_off(0)[0];
        assert_eq!(latest_summaries([whole, cut]), [whole, cut]);
    }
}

fn latest_summaries<const N: usize>(summaries: [&TurnSummary; N]) -> Vec<&TurnSummary> {
    let counting = summaries.into_iter().zip(standing(summaries));
    counting
        .filter_map(|(summary, counts)| counts.then_some(summary))
        .collect()
}
