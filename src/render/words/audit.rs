//! What an audit found. Only a terminal shows these words, so they are in English alone.

use crate::audit::{
    Absent, Audit, AuditStatus, Cause, Counts, Finding, KeyProblem, UnobservedReason,
};
use crate::text::counted;

pub fn verdict(audit: &Audit) -> String {
    let logs = counted(audit.sessions.len() as u64, "stored log");
    let with_status = |status| (audit.sessions.iter().filter(|one| one.status == status)).count();
    match (audit.status, with_status(audit.status)) {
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
    }
}

pub fn counts(events: Counts) -> String {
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

pub fn finding(finding: &Finding) -> String {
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

pub fn reason(reason: UnobservedReason) -> &'static str {
    match reason {
        UnobservedReason::Inherited => "copied from the session that it was forked from",
        UnobservedReason::Dropped => "dropped, as a gap record says",
        UnobservedReason::BeforeFirstRecord => "before its first record",
        UnobservedReason::MaybePruned => "before its first record, perhaps pruned",
        UnobservedReason::BetweenRecords => "between records, as at a resume or reload",
        UnobservedReason::AfterLastRecord => "after its last record",
    }
}

pub fn key_problem(problem: KeyProblem) -> &'static str {
    match problem {
        KeyProblem::NoSecret => "its digests are keyed; give --secret or --session-key",
        KeyProblem::WrongSecret => "the secret here is another ledger's; give --session-key",
        KeyProblem::SessionKeyDoesNotFit => "no digest matches under --session-key",
    }
}

pub fn absent(session: &Absent) -> String {
    let finding = match session.maybe_unreadable {
        true => "deleted, or among what could not be read",
        false => "deleted or kept elsewhere",
    };
    let events = counted(session.events, "event");
    format!("{} ({events}): {finding}", session.session_id_hash)
}
