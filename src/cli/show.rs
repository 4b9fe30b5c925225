//! `show`: one session's edits and checks in order, and where it stands.

use std::mem;

use serde_json::{Value, json};

use super::newer_turn::Comparison;
use super::places::Pins;
use super::{Context, Exit, Failure, Outcome, log, reading};
use crate::query::{Filter, Item, Labels, Recorded, SessionPattern, Wanted};
use crate::render::text::turns::Blocks;
use crate::render::words;
use crate::summary::TurnSummary;

#[derive(clap::Args)]
pub struct Args {
    /// The session's id, its sessionIdHash, or the digits that `log` shows [default: the latest]
    session: Option<SessionPattern>,
    /// Only this turn
    #[arg(long, value_name = "N")]
    turn: Option<u64>,
    #[command(flatten)]
    pins: Pins,
}

pub fn run(mut args: Args, context: &mut Context) -> Outcome {
    let comparison = Comparison::start(&context.places);
    let source = context.places.source(mem::take(&mut args.pins))?;
    let (home, declared) = (context.places.home.clone(), context.places.declared().0);
    let mut recorded = Recorded::new(&source, &home, declared, Wanted::TextAndPaths);
    let outcome = show(&args, &mut recorded, context);
    let asked_about = Filter {
        session: args.session,
        ..Filter::default()
    };
    comparison.warn(&recorded, &asked_about, context);
    outcome
}

fn show(args: &Args, recorded: &mut Recorded<'_>, context: &mut Context) -> Outcome {
    log::read(recorded)?;
    let session = match &args.session {
        Some(pattern) => pattern.find(recorded.sessions())?,
        None => (recorded.latest_session())
            .ok_or_else(|| Failure::cannot_tell("the ledger has no turn yet"))?,
    };
    let filter = Filter {
        session: Some(session.into()),
        ..Filter::default()
    };
    let (selection, labels) = reading::select(recorded, &filter)?;
    let is_asked = |item: &&Item| {
        let is_it = |it: &TurnSummary| (it.session_id_hash, Some(it.turn)) == (session, args.turn);
        args.turn.is_none() || item.summary().is_some_and(is_it)
    };
    let items = Vec::from_iter(selection.items.iter().filter(is_asked));
    if items.is_empty() {
        let turn = args
            .turn
            .map(|number| format!(" {number}"))
            .unwrap_or_default();
        return Err(Failure::cannot_tell(format!(
            "the ledger has no turn{turn} of that session"
        )));
    }

    let out = &mut context.out;
    if context.json {
        let summaries = items.iter().filter_map(|item| item.summary());
        let summaries = summaries.filter(|summary| !summary.is_running());
        summaries.for_each(|summary| out.json(&with_text(summary, labels)));
        selection
            .end_states
            .iter()
            .for_each(|state| out.json(state));
    } else {
        let mut blocks = Blocks { out, labels };
        items
            .iter()
            .for_each(|item| blocks.item_with(item, Blocks::steps));
        selection
            .end_states
            .iter()
            .for_each(|state| blocks.standing(state));
    }
    Ok(Exit::Clean)
}

fn with_text(summary: &TurnSummary, labels: &Labels) -> Value {
    let mut line = json!(summary);
    line["kind"] = json!("turn-summary");
    for (index, check) in summary.checks.iter().enumerate() {
        let text = labels.check(&summary.session_id_hash, check);
        line["checks"][index]["command"] = json!(text.map(|it| &*it.command));
        line["checks"][index]["output"] = json!(text.and_then(|it| it.output_of(check)));
    }
    let changes = labels.edits(summary).iter().map(|edit| {
        json!({ "action": words::action(edit.action), "paths": edit.paths, "checksBefore": edit.checks_before })
    });
    line["changes"] = changes.collect();
    line
}
