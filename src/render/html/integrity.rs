//! What the page says about the ledger behind it.

use serde::Serialize;

use crate::ledger::{Fault, KeySource, Report, Status};
use crate::text::{Safe, counted};

#[derive(Debug, Serialize)]
pub struct Integrity {
    status: Status,
    headline: &'static str,
    /// Labels and values.
    facts: Vec<(&'static str, String)>,
}

impl Integrity {
    /// Paths are plain text too, so a fault's cause is given only where that is `revealed`.
    pub fn new(report: &Report, is_revealed: bool) -> Self {
        let headline = match report.status {
            Status::Intact => "The ledger agrees with its signed checkpoint.",
            Status::TornTail => "The ledger is sound, but for a last line that a crash cut short.",
            Status::Restarted => "A repair set an earlier chain aside. Its turns are not shown.",
            Status::Damaged => "The ledger was changed, so none of its turns are shown.",
            Status::Unverifiable => "The ledger could not be checked, so no turn is shown.",
        };
        let facts = match &report.fault {
            Some(fault) => vec![("Fault", describe(fault, is_revealed))],
            None => facts(report),
        };
        Self {
            status: report.status,
            headline,
            facts,
        }
    }
}

fn describe(fault: &Fault, is_revealed: bool) -> String {
    match fault.line {
        _ if is_revealed => Safe(fault).to_string(),
        Some(line) => format!("at line {line}; dsh-receipts verify names the file and the cause"),
        None => "dsh-receipts verify names the file and the cause".to_owned(),
    }
}

fn facts(report: &Report) -> Vec<(&'static str, String)> {
    let records = format!("{}, of which {} unsigned", report.records, report.unsigned);
    let mut facts = vec![("Records", records)];
    if report.pruned > 0 {
        let pruned = counted(report.pruned, "record");
        facts.push(("Pruned", format!("the first {pruned}")));
    }
    if let crashes @ 1.. = report.recoveries.len() as u64 {
        facts.push(("Recovered", counted(crashes, "time")));
    }
    if let Some(trusted) = &report.trusted_key {
        let source = match trusted.source {
            KeySource::Given => "the key given with --key",
            KeySource::Secret => "the key from the secret on the same machine",
            KeySource::Ledger => "only the key that the ledger itself names",
        };
        facts.push(("Trusted", source.to_owned()));
        facts.push(("Key", trusted.key.clone()));
    }
    facts
}
