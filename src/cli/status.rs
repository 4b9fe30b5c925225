//! `status`: where the files are, how large, how recent, and what is wrong.

use std::path::{Path, PathBuf};

use indicatif::HumanBytes;
use serde::Serialize;

use super::newer_turn::Comparison;
use super::places::{Pins, full_path};
use super::{Context, Exit, Outcome, reading};
use crate::ledger::{Indexed, Report, Status};
use crate::query::verification::{Format, Verification, verify_receipts};
use crate::render::words::{local_time, record};
use crate::text::{counted, serialize_path};

#[derive(clap::Args)]
pub struct Args {
    /// The receipts file [default: the plugin's]
    #[arg(long, value_name = "FILE", value_parser = full_path())]
    receipts: Option<PathBuf>,
    #[command(flatten)]
    pins: Pins,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Overview<'a> {
    version: &'static str,
    #[serde(serialize_with = "serialize_path")]
    dsh_home: &'a Path,
    ledger: Measured<&'a Verification>,
    receipts: Measured<Receipts<'a>>,
    secret: Secret<'a>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Measured<T> {
    bytes: u64,
    #[serde(flatten)]
    about: T,
}

#[derive(Serialize)]
struct Receipts<'a> {
    #[serde(serialize_with = "serialize_path")]
    file: &'a Path,
    exists: bool,
    records: u64,
}

#[derive(Serialize)]
struct Secret<'a> {
    #[serde(serialize_with = "serialize_path")]
    file: &'a Path,
    exists: bool,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let places = &context.places;
    let comparison = Comparison::start(places);
    let (report, newer_turn) = match places.source(args.pins) {
        Ok(source) => {
            let (report, indexed) = Indexed::open(&source, reading::verifying(&source.layout));
            let newer_turn = comparison.problem(places, indexed.as_ref());
            (report, newer_turn)
        }
        Err(error) => (Report::of_error(error), comparison.problem(places, None)),
    };
    let ledger = Verification {
        file: places.ledger.clone(),
        format: Format::Ledger,
        report,
    };
    let receipts_file = args.receipts.unwrap_or_else(|| places.receipts());
    let rows = receipts_file
        .exists()
        .then(|| verify_receipts(&receipts_file));
    let secret_file = places.secret();
    let has_secret = secret_file.exists();
    let mut problems = problems(&ledger.report, rows.as_ref(), has_secret);
    let exit = match Exit::from(ledger.report.status) {
        _ if newer_turn.is_some() => Exit::Finding,
        Exit::Clean if !problems.is_empty() => Exit::Finding,
        exit => exit,
    };
    problems.extend(newer_turn);
    let overview = Overview {
        version: env!("CARGO_PKG_VERSION"),
        dsh_home: places.home.path(),
        ledger: Measured {
            bytes: places.layout().bytes(),
            about: &ledger,
        },
        receipts: Measured {
            bytes: receipts_file.metadata().map_or(0, |found| found.len()),
            about: Receipts {
                file: &receipts_file,
                exists: rows.is_some(),
                records: rows.as_ref().map_or(0, |rows| rows.records),
            },
        },
        secret: Secret {
            file: &secret_file,
            exists: has_secret,
        },
        problems,
    };
    if context.json {
        context.out.json(&overview);
    } else {
        show(&overview, &mut context.out);
    }
    Ok(exit)
}

fn problems(ledger: &Report, receipts: Option<&Report>, has_secret: bool) -> Vec<String> {
    let faults = [Some(ledger), receipts].into_iter().flatten();
    let mut problems: Vec<_> = faults
        .filter_map(|it| Some(it.fault.as_ref()?.to_string()))
        .collect();
    let mut note = |applies: bool, problem: &str| problems.extend(applies.then(|| problem.into()));
    note(
        ledger.torn_tail,
        "the ledger ends in crash debris; the next start of DSH moves it aside",
    );
    note(ledger.status == Status::Restarted, record::RESTARTED);
    note(
        ledger.log_id.is_some() && !has_secret,
        "the secret is missing, so the plugin cannot continue this ledger; restore it, or run `repair`",
    );
    problems
}

fn show(overview: &Overview<'_>, out: &mut super::Terminal) {
    let Overview {
        ledger,
        receipts,
        secret,
        ..
    } = overview;
    let report = &ledger.about.report;
    let presence = |exists| if exists { "" } else { " (missing)" };
    writeln!(out, "dsh-receipts {}", overview.version);
    out.field("DSH home", overview.dsh_home.display());
    out.field("ledger", ledger.about.file.display());
    let (records, segments) = (
        counted(report.records, "record"),
        counted(report.segments, "file"),
    );
    out.field(
        "",
        format!(
            "{}: {records} in {segments}, {}",
            report.status,
            HumanBytes(ledger.bytes)
        ),
    );
    if let Some(time) = report.last_collected_at {
        out.field("last record", local_time(time));
    }
    if let Some(size) = report.checkpoint_size {
        out.field(
            "checkpoint",
            format!(
                "signs {}; {} unsigned",
                counted(size, "record"),
                report.unsigned
            ),
        );
    }
    if !report.gaps.is_empty() {
        let lost = report.gaps.iter().map(|gap| gap.count).sum();
        out.field(
            "gaps",
            format!("{} lost; `verify` lists them", counted(lost, "observation")),
        );
    }
    out.field(
        "secret",
        format!("{}{}", secret.file.display(), presence(secret.exists)),
    );
    let rows = &receipts.about;
    out.field(
        "receipts",
        format!("{}{}", rows.file.display(), presence(rows.exists)),
    );
    if rows.exists {
        out.field(
            "",
            format!(
                "{}, {}",
                counted(rows.records, "row"),
                HumanBytes(receipts.bytes)
            ),
        );
    }
    for problem in &overview.problems {
        out.field("problem", problem);
    }
    if overview.problems.is_empty() {
        out.field("problems", "none");
    }
}
