//! An audit for people: each session that needs a look, and the verdict last.

use anstyle::Style;

use super::terminal::{BAD, DOUBTFUL, GOOD, Terminal};
use crate::audit::{
    Absent, Audit, AuditStatus, Cause, Counts, Finding, FindingKind, KeyProblem, SessionAudit,
    UnobservedReason,
};
use crate::ledger::{self, KeySource, Report};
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
    verdict(audit, out);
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

fn verdict(audit: &Audit, out: &mut Terminal) {
    let logs = counted(audit.sessions.len() as u64, "stored log");
    let with_status = |status| (audit.sessions.iter().filter(|one| one.status == status)).count();
    let words = match (audit.status, with_status(audit.status)) {
        (AuditStatus::Consistent, 0) => "no stored log was there to compare".to_owned(),
        (AuditStatus::Consistent, _) => format!("nothing recorded is altered or missing in {logs}"),
        (AuditStatus::Differs, count) => {
            format!("something is altered or missing in {count} of {logs}")
        }
        (AuditStatus::CannotTell, 0) if audit.unreadable.is_empty() => {
            "no log that the ledger has a record of was found there".to_owned()
        }
        (AuditStatus::CannotTell, 0) => {
            "what could not be read may hold a recorded session".to_owned()
        }
        (AuditStatus::CannotTell, count) => {
            format!("{count} of {logs} could not be fully compared")
        }
    };
    let (style, status) = status(audit.status);
    writeln!(out, "{style}{status}{style:#}: {words}");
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

fn counts(events: Counts) -> String {
    let others = [
        (events.altered, "altered"),
        (events.missing, "missing"),
        (events.unconfirmed, "unconfirmed"),
        (events.never_observed, "never observed"),
        (events.not_compared, "not compared"),
    ];
    let mut parts = vec![format!("{} matched", events.matched)];
    let present = others.into_iter().filter(|(count, _)| *count > 0);
    parts.extend(present.map(|(count, label)| format!("{count} {label}")));
    parts.join(", ")
}

fn finding(finding: &Finding) -> String {
    let cause = match finding.cause {
        Cause::Data if finding.seqs.count() > 1 => "somewhere in this run",
        Cause::Data => "its data differs",
        Cause::Type => "its type differs",
        Cause::Time => "its time differs",
        Cause::Ignorable => "its ignorable mark differs",
        Cause::Order => "repeated or out of order",
        Cause::Removed => "not in the log",
        Cause::PartlyRemoved => "part of this run is not in the log",
    };
    match &finding.event_type {
        Some(event_type) => format!("{} ({event_type}): {cause}", finding.seqs),
        None => format!("{}: {cause}", finding.seqs),
    }
}

fn reason(reason: UnobservedReason) -> &'static str {
    match reason {
        UnobservedReason::Inherited => "copied from the session that it was forked from",
        UnobservedReason::Dropped => "dropped, as a gap record says",
        UnobservedReason::BeforeFirstRecord => "before its first record",
        UnobservedReason::MaybePruned => "before its first record, perhaps pruned",
        UnobservedReason::BetweenRecords => "between records, as at a resume or reload",
        UnobservedReason::AfterLastRecord => "after its last record",
    }
}

fn key_problem(problem: KeyProblem) -> &'static str {
    match problem {
        KeyProblem::NoSecret => "its digests are keyed; give --secret or --session-key",
        KeyProblem::WrongSecret => "the secret here is another ledger's; give --session-key",
        KeyProblem::SessionKeyDoesNotFit => "no digest matches under --session-key",
    }
}

fn absent(session: &Absent) -> String {
    let finding = match session.maybe_unreadable {
        true => "deleted, or among what could not be read",
        false => "deleted or kept elsewhere",
    };
    let events = counted(session.events, "event");
    format!("{} ({events}): {finding}", session.session_id_hash)
}
