//! An audit for people: each session that needs a look, and the verdict last.

use anstyle::Style;

use super::terminal::{BAD, DOUBTFUL, GOOD, Terminal};
use crate::audit::{Audit, AuditStatus, Counts, FindingKind, SessionAudit};
use crate::ledger::{self, KeySource, Report};
use crate::render::words::audit::{absent, counts, finding, key_problem, reason, verdict};
use crate::text::{Safe, counted};

/// How many lines of one kind are shown. JSON has more.
const MAX_SHOWN: usize = 10;

pub fn audit(audit: &Audit, ledger: &Report, out: &mut Terminal) {
    let needs_a_look =
        |it: &&SessionAudit| it.status != AuditStatus::Consistent || !it.faults.is_empty();
    for one in audit.sessions.iter().filter(needs_a_look) {
        session(one, out);
    }
    let is_well = audit.status == AuditStatus::Consistent;
    if !is_well && !audit.absent.is_empty() {
        writeln!(out, "In the ledger, with no stored log to compare:");
        list(out, "absent", audit.absent.iter().map(absent));
        writeln!(out);
    }
    if !is_well && !audit.unrecorded.is_empty() {
        writeln!(out, "Stored, with no record in the ledger:");
        let files = audit.unrecorded.iter().map(|log| log.file.clone());
        list(out, "unrecorded", files);
        writeln!(out);
    }
    if !audit.unreadable.is_empty() {
        writeln!(out, "Could not be read:");
        for fault in &audit.unreadable {
            out.field("unreadable", fault);
        }
        writeln!(out);
    }
    let (style, status) = status(audit.status);
    writeln!(out, "{style}{status}{style:#}: {}", verdict(audit));
    if is_well {
        totals(audit, out);
    } else if let count @ 1.. = audit.tool_results_outside_comparison {
        let records = counted(count, "tool-result record");
        out.field(
            "outside",
            format!("{records}: DSH does not store those values"),
        );
    }
    reservations(ledger, out);
}

/// What matched, and how much there is that nothing vouches for.
fn totals(audit: &Audit, out: &mut Terminal) {
    let sum = |count: fn(&Counts) -> u64| audit.sessions.iter().map(|it| count(&it.events)).sum();
    let others = [
        (sum(|it| it.unconfirmed), "event", "unconfirmed"),
        (sum(|it| it.never_observed), "event", "never observed"),
        (audit.absent.len() as u64, "log", "absent"),
        (audit.unrecorded.len() as u64, "log", "unrecorded"),
    ];
    write!(out, "  {} matched", counted(sum(|it| it.matched), "event"));
    for (count, noun, state) in others.iter().filter(|(count, ..)| *count > 0) {
        write!(out, ", {} {state}", counted(*count, noun));
    }
    writeln!(out, "; --json has the details");
}

fn session(session: &SessionAudit, out: &mut Terminal) {
    let (style, status) = status(session.status);
    let id = Safe(&session.session_id);
    writeln!(out, "session {id}: {style}{status}{style:#}");
    out.field("events", counts(session.events));
    if session.status != AuditStatus::Consistent {
        out.field("file", &session.file);
    }
    if session.header_altered {
        out.field("altered", "the header names another parent or origin");
    }
    for (kind, label) in [
        (FindingKind::Altered, "altered"),
        (FindingKind::Missing, "missing"),
    ] {
        let findings = session.findings.iter().filter(|one| one.kind == kind);
        list(out, label, findings.map(finding));
    }
    let unconfirmed = session.unconfirmed.spans().iter();
    let why = "DSH stopped, or is still running, and did not store them";
    list(
        out,
        "unconfirmed",
        unconfirmed.map(|seqs| format!("{seqs}: {why}")),
    );
    let unobserved = session.never_observed.iter();
    let unobserved = unobserved.map(|part| format!("{}: {}", part.seqs, reason(part.reason)));
    list(out, "unobserved", unobserved);
    if let Some(problem) = session.key_problem {
        out.field("no key", key_problem(problem));
    }
    let faults = session.faults.iter().map(|fault| match fault.line {
        Some(line) => format!("line {line}: {}", fault.problem),
        None => fault.problem.to_string(),
    });
    list(out, "unreadable", faults);
    writeln!(out);
}

fn reservations(ledger: &Report, out: &mut Terminal) {
    if ledger.status == ledger::Status::Restarted {
        out.field(
            "ledger",
            "a repair set an earlier chain aside; it was not compared",
        );
    }
    if (ledger.trusted_key.as_ref()).is_some_and(|key| key.source == KeySource::Ledger) {
        out.field(
            "ledger",
            "trusted on its own word: no secret was found and no --key given",
        );
    }
    if ledger.unsigned > 0 {
        let records = counted(ledger.unsigned, "record");
        out.field("ledger", format!("no checkpoint signs its last {records}"));
    }
}

fn list(out: &mut Terminal, label: &str, mut lines: impl Iterator<Item = String>) {
    for line in lines.by_ref().take(MAX_SHOWN) {
        out.field(label, line);
    }
    if let more @ 1.. = lines.count() {
        out.field(label, format!("--json lists {more} more"));
    }
}

fn status(status: AuditStatus) -> (Style, &'static str) {
    match status {
        AuditStatus::Consistent => (GOOD, "consistent"),
        AuditStatus::CannotTell => (DOUBTFUL, "cannot tell"),
        AuditStatus::Differs => (BAD, "differs"),
    }
}
