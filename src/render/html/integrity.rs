//! What the page says about the ledger behind it, and what to do if that is not intact.

use serde::Serialize;

use super::chinese::{Chinese, Text};
use crate::ledger::{Report, Status};
use crate::render::text::terminal::NAME;
use crate::render::words::integrity::{self as words, Step};
use crate::text::{Safe, shell_word};

/// The options that the page was made with, as words for a shell. Its steps repeat them, since
/// without them a command would judge another ledger, or the same one less strictly.
#[derive(Default)]
pub struct Options {
    /// Those that say where the ledger, its secret and DSH's home are.
    pub places: Vec<String>,
    /// `--checkpoint` and `--key`, which `repair` does not take.
    pub pins: Vec<String>,
    /// `--anchor-dir`.
    pub anchors: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Integrity {
    status: Status,
    label: Text,
    headline: Text,
    /// Labels and values.
    facts: Vec<[Text; 2]>,
    /// What to do, each with its command if it has one.
    steps: Vec<(Text, Option<String>)>,
}

impl Integrity {
    /// A path is plain text too, so the file of a fault is named only where that `is_revealed`.
    pub fn new(
        report: &Report,
        options: &Options,
        is_revealed: bool,
        chinese: &mut Chinese,
    ) -> Self {
        let (label, headline) = words::status(report.status);
        let file = (report.fault.as_ref().filter(|_| is_revealed))
            .map(|fault| Safe(fault.file.display()).to_string());
        Self {
            status: report.status,
            label: chinese.add(label),
            headline: chinese.add(headline),
            facts: (words::facts(report, file).into_iter())
                .map(|fact| fact.map(|part| chinese.add(part)))
                .collect(),
            steps: (steps(report.status).iter())
                .map(|&step| {
                    (
                        chinese.add(words::step(step)),
                        command(step, report, options),
                    )
                })
                .collect(),
        }
    }
}

fn steps(status: Status) -> &'static [Step] {
    match status {
        Status::Intact => &[],
        Status::TornTail => &[Step::RestartDsh, Step::VerifyAgain, Step::FindLostTurns],
        Status::Restarted => &[Step::AcceptChain, Step::Scan],
        Status::Damaged => &[Step::FindFault, Step::Scan, Step::Repair],
        Status::Unverifiable => &[Step::FindFault, Step::Scan],
    }
}

fn command(step: Step, report: &Report, options: &Options) -> Option<String> {
    let Options {
        places,
        pins,
        anchors,
    } = options;
    let all = [&places[..], pins, anchors].concat();
    let (name, words) = match step {
        Step::RestartDsh => return None,
        Step::FindFault | Step::VerifyAgain => ("verify", all),
        Step::FindLostTurns => ("audit", all),
        Step::Scan => ("scan", places.clone()),
        Step::AcceptChain => {
            let key = report.trusted_key.as_ref()?.key.to_string();
            let key = format!("--key {}", shell_word(key.as_ref()));
            ("verify", [all, vec![key]].concat())
        }
        Step::Repair => {
            // By itself `repair` finds nothing wrong with a ledger that only a pin gives away.
            let force = Vec::from_iter((!pins.is_empty()).then(|| "--force".to_owned()));
            ("repair", [&places[..], anchors, &force].concat())
        }
    };
    let line = format!("{NAME} {name} {}", words.join(" "));
    Some(Safe(line.trim_end()).to_string())
}
