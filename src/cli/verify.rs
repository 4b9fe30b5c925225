//! `verify`: whether the record was changed.

use std::path::PathBuf;

use super::places::{Pins, full_path};
use super::{Context, Outcome, reading, values};
use crate::ledger::record::losses_in_words;
use crate::ledger::{KeySource, Layout, Report, Status, Witnessed};
use crate::query::verification::{Format, Request, Verification};
use crate::render::text::terminal::{BAD, DOUBTFUL, GOOD, Terminal};
use crate::render::words::{local_time, record};
use crate::text::{Safe, counted};
use crate::tlog::WitnessKey;

/// How many gaps and recoveries are shown to people. JSON has all of them.
const MAX_LISTED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A ledger or a v1 receipts file [default: the ledger]
    #[arg(value_parser = full_path())]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pins: Pins,
    /// Also demand a cosignature of this witness: its public key, or a file that holds it (repeatable)
    #[arg(long, value_name = "KEY|FILE", value_parser = values::key::<WitnessKey>)]
    witness_key: Vec<WitnessKey>,
    /// Check one file's hash chain alone, such as one of qiushi-dsh-evidence-audit
    #[arg(long, conflicts_with_all = ["checkpoints", "key", "anchor_dir", "witness_key"])]
    chain_only: bool,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let mut known = match args.chain_only {
        true => context.places.given(args.pins),
        false => context.places.known(args.pins),
    };
    known.witnesses = args.witness_key;
    let request = Request {
        file: context.places.ledger.clone(),
        known,
        chain_only: args.chain_only,
    };
    let on_bytes = reading::verifying(&Layout::new(&request.file));
    let verification = request.verify(&context.places.home, on_bytes);
    if context.json {
        context.out.json(&verification);
    } else {
        show(&verification, &mut context.out);
    }
    Ok(verification.report.status.into())
}

pub fn show(verification: &Verification, out: &mut Terminal) {
    let Verification { file, report, .. } = verification;
    let style = match report.status {
        Status::Intact => GOOD,
        Status::Damaged => BAD,
        _ => DOUBTFUL,
    };
    write!(out, "{style}{}{style:#}: ", report.status);
    if let Some(fault) = &report.fault {
        writeln!(out, "{}", Safe(fault));
        if verification.format == Format::Ledger && fault.cause.needs_repair() {
            out.field(
                "next",
                "`repair` sets these files aside, whole, and starts a new chain",
            );
        }
        return;
    }
    let noun = if verification.format == Format::Receipts {
        "receipt"
    } else {
        "record"
    };
    writeln!(
        out,
        "{} in {}",
        counted(report.records, noun),
        Safe(file.display())
    );
    if report.torn_tail {
        out.field("torn tail", "the last line is incomplete, as after a crash");
    }
    match verification.format {
        Format::Ledger => show_ledger(report, out),
        Format::Receipts => out.field(
            "limit",
            "rows are not chained or signed: a deleted or rewritten one goes unnoticed",
        ),
        Format::Chain => out.field(
            "limit",
            "no checkpoint was checked: a cut end or a rewrite goes unnoticed",
        ),
    }
}

fn show_ledger(report: &Report, out: &mut Terminal) {
    if report.status == Status::Restarted {
        out.field("restarted", record::RESTARTED);
    }
    let signed = counted(report.checkpoint_size.unwrap_or(0), "record");
    out.field("checkpoint", format!("signs the first {signed}"));
    if let Some(trusted) = &report.trusted_key {
        out.field("key", &trusted.key);
        out.field(
            "trusted",
            match trusted.source {
                KeySource::Given => "because it was given with --key",
                KeySource::Secret => "because it comes from the secret on this machine",
                KeySource::Ledger => {
                    "on the ledger's own word: no secret was found and no --key given"
                }
            },
        );
    }
    for witnessed in &report.witnessed {
        out.field("witnessed", in_words(witnessed));
        if let later @ 1.. = report.pruned + report.records - witnessed.size {
            let later = counted(later, "record");
            out.field("", format!("it says nothing of the last {later}"));
        }
    }
    if report.unsigned > 0 {
        let unsigned = counted(report.unsigned, "record");
        out.field(
            "unsigned",
            format!("the last {unsigned}; a checkpoint follows each turn's end"),
        );
    }
    if report.pruned > 0 {
        out.field(
            "pruned",
            format!("the first {}", counted(report.pruned, "record")),
        );
    }
    if let unclosed @ 1.. = report.unclosed_instances.len() as u64 {
        let writers = counted(unclosed, "writer");
        out.field("not closed", format!("{writers}, still running or crashed"));
    }
    list(
        out,
        "gap",
        report.gaps.iter().map(|gap| {
            let lost = losses_in_words(gap.count, gap.summaries);
            format!(
                "record {}: {lost} lost, {}",
                gap.sequence,
                gap.reason.in_words()
            )
        }),
    );
    list(
        out,
        "recovery",
        report.recoveries.iter().map(|recovery| {
            let names: Vec<_> = recovery.files.iter().map(|file| &*file.name).collect();
            format!(
                "record {}: crash debris moved to {}",
                recovery.sequence,
                names.join(", ")
            )
        }),
    );
}

pub fn in_words(witnessed: &Witnessed) -> String {
    let (records, time) = (
        counted(witnessed.size, "record"),
        local_time(witnessed.cosigned_at),
    );
    format!(
        "the first {records}, by {} at {time}",
        witnessed.witness_key.name()
    )
}

fn list(out: &mut Terminal, label: &str, notes: impl ExactSizeIterator<Item = String>) {
    let omitted = notes.len().saturating_sub(MAX_LISTED);
    if omitted > 0 {
        out.field(
            label,
            format!("{omitted} earlier ones are listed by --json"),
        );
    }
    notes.skip(omitted).for_each(|note| out.field(label, note));
}
