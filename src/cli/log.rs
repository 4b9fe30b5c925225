//! `log`: what was checked in each turn.

use std::time::Duration;
use std::{mem, thread};

use super::listing::{self, Options};
use super::newer_turn::Comparison;
use super::places::Pins;
use super::{Context, Exit, Failure, Outcome, reading};
use crate::ledger::{Cause, Fault, Follower, Report, Status};
use crate::query::{Filter, Listed, Recorded, Selection, Wanted};
use crate::render::text::terminal;
use crate::render::words::record;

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
    // A gate makes a stricter comparison of its own.
    let comparison = (!args.options.gate().is_set()).then(|| Comparison::start(&context.places));
    let source = context.places.source(args.pins)?;
    let home = context.places.home.clone();
    let wanted = if context.json {
        Wanted::Nothing
    } else {
        Wanted::Text
    };
    let mut recorded = Recorded::new(&source, &home, context.places.declared().0, wanted);
    let filter = args.options.filter();
    if args.follow {
        let follower = Follower::of_recent(&source);
        return follow(follower, recorded, filter, comparison, context);
    }
    let outcome = list(&args.options, &filter, &mut recorded, context);
    if let Some(comparison) = comparison {
        comparison.warn(&recorded, &filter, context);
    }
    outcome
}

fn list(
    options: &Options,
    filter: &Filter,
    recorded: &mut Recorded<'_>,
    context: &mut Context,
) -> Outcome {
    read(recorded)?;
    filter.check_session(recorded.sessions())?;
    let shown = show(recorded, filter, context)?;
    shown.map_or(Ok(Exit::Clean), |it| options.judge(&it, context))
}

/// Refuses a ledger that is damaged.
pub fn read(recorded: &mut Recorded<'_>) -> Result<(), Failure> {
    let report = reading::read(recorded);
    warn_of_restart(&report);
    report.fault.map_or(Ok(()), |fault| Err(refusal(fault)))
}

/// Ends when the ledger is found damaged, or when nobody reads the output any more.
fn follow(
    mut follower: Follower<'_>,
    mut recorded: Recorded<'_>,
    mut filter: Filter,
    mut comparison: Option<Comparison>,
    context: &mut Context,
) -> Outcome {
    let mut chain = None;
    let mut is_waiting = false;
    // The chain that was last shown, and the sequence up to which it was.
    let mut shown = (None, 0);
    while context.out.is_open() {
        let (report, has_news) = follower.read_on(bool::default, |has_news, line| {
            *has_news |= matches!(line.kind(), "turn-summary" | "gap");
        });
        let is_new_chain = mem::replace(&mut chain, report.log_id.clone()) != chain;
        if is_new_chain {
            warn_of_restart(&report);
        }
        match report.fault {
            Some(fault) if !matches!(fault.cause, Cause::NoLedger) => return Err(refusal(fault)),
            Some(fault) if !mem::replace(&mut is_waiting, true) => {
                terminal::warn(format!("{fault} yet; waiting for one"));
            }
            None if has_news || is_new_chain => {
                let Report { fault, log_id, .. } = reading::read(&mut recorded);
                fault.map_or(Ok(()), |fault| Err(refusal(fault)))?;
                filter.check_session(recorded.sessions())?;
                let first = if shown.0 == log_id { shown.1 } else { 0 };
                filter.news_from = Some(recorded.outline.place_of(first));
                shown = (log_id, recorded.outline.end());
                show(&mut recorded, &filter, context)?;
                context.out.flush();
            }
            _ => {}
        }
        if let Some(comparison) = comparison.take() {
            comparison.warn(&recorded, &filter, context);
        }
        filter.limit = None;
        thread::sleep(POLL_INTERVAL);
    }
    Ok(Exit::Clean)
}

/// Returns the selection, unless the ledger's own lines were all that was needed.
fn show(
    recorded: &mut Recorded<'_>,
    filter: &Filter,
    context: &mut Context,
) -> Result<Option<Selection>, Failure> {
    if !context.json || filter.is_final {
        let (selection, labels) = reading::select(recorded, filter).map_err(refusal)?;
        listing::show(&selection, labels, context);
        return Ok(Some(selection));
    }
    let mut has_unsigned = false;
    let print = |listed: Listed<'_>| match listed {
        Listed::Hole(hole) => listing::warn_of_hole(hole),
        Listed::Summary { line, is_signed } => {
            context.out.json_text(line);
            has_unsigned |= !is_signed;
        }
    };
    recorded.list_lines(filter, print).map_err(refusal)?;
    if has_unsigned {
        terminal::warn(record::UNSIGNED);
    }
    let selected = filter.is_gated.then(|| reading::select(recorded, filter));
    Ok(selected.transpose().map_err(refusal)?.map(|it| it.0))
}

fn refusal(fault: impl Into<Fault>) -> Failure {
    let mut failure = Failure::from(fault.into());
    if failure.exit == Exit::Finding {
        let preface = "the ledger is damaged, so its turns are not shown: ";
        failure.message.insert_str(0, preface);
    }
    failure
}

fn warn_of_restart(report: &Report) {
    if report.status == Status::Restarted {
        terminal::warn("a repair set an earlier chain aside; its turns are not shown");
    }
}
