//! Flags, checks and holes in plain words, the same in a terminal and on a page.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::checks::{Basis, Counts, Reason, Status};
use crate::identifier::{Identifier, MaybeKnown};
use crate::ledger::record::losses_in_words;
use crate::query::{Hole, HoleCause, Stop, UnrecordedTurn, short_hash};
use crate::text::counted;
use crate::turn::{Check, CheckText, Flag, Origin, TurnSummary};

/// How many of a hole's sessions are named.
const MAX_NAMED: usize = 5;

pub fn flag(flag: &MaybeKnown<Flag>) -> &'static str {
    let Some(flag) = flag.known() else {
        return "a finding of a later version; upgrade dsh-receipts to read it";
    };
    match flag {
        Flag::Failed => "a check failed, and no later run of it succeeded",
        Flag::Inconclusive => "a check never ran, or the trace does not show how it ended",
        Flag::Unresolved => "a check or a subagent had not finished",
        Flag::Stale => "files changed after the last real success",
        Flag::UncheckedEdits => "files were edited, and no check ran afterwards",
        Flag::TestsChanged => "failed tests passed only after the tests were changed",
        Flag::CutOff => "DSH or the plugin stopped before the turn ended",
        Flag::Incomplete => "part of the record is missing",
    }
}

pub fn stop(stop: Stop) -> &'static str {
    match stop {
        Stop::Error => "the turn ended in an error, so its work may be unfinished",
        Stop::MaxTokens => "the model hit its output limit, so the work may be unfinished",
    }
}

/// What there is to say about a check beside its status.
pub fn notes(check: &Check, is_replaced: bool) -> Vec<String> {
    let is_success = check.status == Status::Succeeded;
    let basis = match check.basis.as_ref().and_then(MaybeKnown::known) {
        Some(Basis::Output) => Some("by its output"),
        Some(Basis::Job) => Some("background job"),
        Some(Basis::ExitCode | Basis::ToolResult) | None => None,
    };
    // A failure is settled only by a pass, and a doubt by any result.
    let settled = match check.counts_as() {
        Status::Inconclusive => "settled later",
        _ => "passed later",
    };
    let known = [
        check.elsewhere.then_some("on other code"),
        (is_success && check.stale && !check.elsewhere).then_some("stale"),
        (!is_success && is_replaced).then_some(settled),
        check.tests_changed.then_some("tests changed"),
        basis,
        check
            .reason
            .as_ref()
            .and_then(MaybeKnown::known)
            .map(reason),
        (check.origin == Origin::Subagent).then_some("subagent"),
    ];
    let unknown = check.unknown_words().map(|word| format!("unknown: {word}"));
    (check.counts.into_iter().flat_map(counts))
        .chain(known.into_iter().flatten().map(str::to_owned))
        .chain(unknown)
        .collect()
}

/// Those that are not zero.
fn counts(counts: Counts) -> impl Iterator<Item = String> {
    let all = [
        (counts.failed, "failed"),
        (counts.passed, "passed"),
        (counts.skipped, "skipped"),
    ];
    (all.into_iter().filter(|(count, _)| *count > 0)).map(|(count, what)| format!("{count} {what}"))
}

/// The whole command line if that `fits`, and otherwise the check's own words in it.
pub fn command(text: &CheckText, fits: impl Fn(&str) -> bool) -> String {
    match text.command.trim() {
        line if fits(line) || text.words.is_empty() => line.to_owned(),
        _ => format!("… {}", text.words.join(" ")),
    }
}

fn reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Masked => "exit code masked",
        Reason::NoTests => "no tests ran",
        Reason::Timeout => "timed out",
        Reason::Signal => "killed by a signal",
        Reason::Cancelled => "cancelled",
        Reason::Ambiguous => "ambiguous",
        Reason::Rejected => "refused",
        Reason::Running => "still running",
        Reason::Cached => "replayed from a cache",
        Reason::NotFound => "no such program or script",
    }
}

/// How much a turn did, and any unusual ending that has no line of its own.
pub fn activity(summary: &TurnSummary) -> String {
    let has_no_checks = summary.checks.is_empty();
    let (omitted, open) = (summary.omitted_checks, summary.open_subagents);
    let changed = summary.changed_files();
    let parts = [
        Some(counted(summary.tools.calls, "tool call")),
        Some(counted(summary.edits, "edit")),
        (changed > 0).then(|| format!("{} changed", counted(changed, "file"))),
        has_no_checks.then(|| "no checks".to_owned()),
        (omitted > 0).then(|| format!("{} not listed", counted(omitted, "check"))),
        (open > 0).then(|| format!("{} still out", counted(open, "subagent"))),
        ending(&summary.outcome),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Nothing for the usual outcome, and for those that a flag or a [`Stop`] tells of.
pub fn ending(outcome: &Identifier) -> Option<String> {
    let is_told =
        matches!(outcome.as_str(), "completed" | "cut-off") || Stop::of(outcome).is_some();
    (!is_told).then(|| format!("ended: {outcome}"))
}

pub fn unrecorded(
    UnrecordedTurn {
        session, id, turn, ..
    }: &UnrecordedTurn,
) -> String {
    format!(
        "session {} ({id}): DSH stored turn {} at {}, and the ledger has no summary of it",
        short_hash(session),
        turn.number,
        local_time(turn.ended_at)
    )
}

pub fn hole(hole: &Hole) -> String {
    match &hole.cause {
        HoleCause::Gap {
            count,
            summaries,
            reason,
        } => {
            format!(
                "{} lost {}",
                losses_in_words(*count, *summaries),
                reason.in_words()
            )
        }
        HoleCause::UnfinishedTurn => {
            "a turn began and has no summary: it still runs, or DSH was killed".to_owned()
        }
    }
}

/// Nothing for a hole outside every session.
pub fn sessions_of(hole: &Hole) -> Option<String> {
    let mut named: Vec<_> = hole
        .sessions
        .iter()
        .take(MAX_NAMED)
        .map(short_hash)
        .collect();
    if hole.is_truncated || hole.sessions.len() > MAX_NAMED {
        named.push("others".to_owned());
    }
    (!named.is_empty()).then(|| format!("sessions: {}", named.join(", ")))
}

/// Epoch milliseconds in local time.
pub fn local_time(milliseconds: i64) -> String {
    match Timestamp::from_millisecond(milliseconds) {
        Ok(time) => (time
            .to_zoned_datetime(TimeZone::system())
            .strftime("%Y-%m-%d %H:%M:%S"))
        .to_string(),
        Err(_) => format!("{milliseconds} ms"),
    }
}
