//! `log`: what was checked in each turn.

use std::thread;
use std::time::Duration;

use super::listing::{self, Options};
use super::places::Pins;
use super::recorded::Reader;
use super::{Context, Exit, Failure, Outcome, terminal};
use crate::ledger::{Cause, Fault, Report, Status};
use crate::view::{Filter, Labels, words};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    /// Go on, and show each turn when it ends
    #[arg(short, long, conflicts_with_all = ["is_final", "fail_on", "require"])]
    follow: bool,
    #[command(flatten)]
    pins: Pins,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let source = context.places.source(args.pins)?;
    let mut reader = Reader::new(&source, context.json);
    let filter = args.options.filter();
    if args.follow {
        return follow(reader, filter, context);
    }
    let mut labels = Labels::default();
    let (report, items) = reader.read_on(&mut labels);
    warn_about(&report, context);
    if let Some(fault) = report.fault {
        return Err(refusal(fault));
    }
    let selection = filter.select(&items, &labels);
    args.options.finish(&selection, &labels, context)
}

/// Ends when the ledger is found damaged, or when nobody reads the output any more.
fn follow(mut reader: Reader<'_>, mut filter: Filter, context: &mut Context) -> Outcome {
    let (mut items, mut labels) = (Vec::new(), Labels::default());
    let mut chain = None;
    let mut is_waiting = false;
    while context.out.is_open() {
        let (report, news) = reader.read_on(&mut labels);
        if chain != report.log_id {
            chain.clone_from(&report.log_id);
            warn_about(&report, context);
        }
        match report.fault {
            Some(fault) if !matches!(fault.cause, Cause::NoLedger) => return Err(refusal(fault)),
            Some(fault) if !std::mem::replace(&mut is_waiting, true) => {
                terminal::warn(format!("{fault} yet; waiting for one"));
            }
            _ => {}
        }
        if !news.is_empty() {
            let shown = items.len();
            items.extend(news);
            listing::show(&filter.select_from(shown, &items, &labels), &labels, context);
            context.out.flush();
        }
        filter.limit = None;
        thread::sleep(POLL_INTERVAL);
    }
    Ok(Exit::Clean)
}

fn refusal(fault: Fault) -> Failure {
    let mut failure = Failure::from(fault);
    if failure.exit == Exit::Finding {
        failure.message = format!(
            "the ledger is damaged, so its turns are not shown: {}",
            failure.message
        );
    }
    failure
}

fn warn_about(report: &Report, context: &Context) {
    if report.status == Status::Restarted {
        terminal::warn("a repair set an earlier chain aside; its turns are not shown");
    }
    // A block says this for itself.
    if report.unsigned > 0 && context.json {
        terminal::warn(words::UNSIGNED);
    }
}
