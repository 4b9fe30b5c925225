//! `prove`: one record as a C2SP tlog-proof.

use clap::ArgGroup;
use serde_json::json;

use super::places::Pins;
use super::{Context, Exit, Failure, Outcome, reading};
use crate::query::SessionPattern;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("record").required(true).args(["sequence", "session"])))]
pub struct Args {
    /// The record's sequence number
    #[arg(long, value_name = "N")]
    sequence: Option<u64>,
    /// The session of a turn summary: its id, or the digits that `log` shows
    #[arg(long, value_name = "ID", requires = "turn")]
    session: Option<SessionPattern>,
    /// The number of that turn
    #[arg(long, value_name = "N", requires = "session")]
    turn: Option<u64>,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let source = context.places.source(Pins::default())?;
    let (_, ledger) = reading::indexed(&source)?;
    let sequence = match args.session.zip(args.turn) {
        Some((session, turn)) => ledger.find_summary(session.find(ledger.sessions())?, turn),
        None => args.sequence,
    };
    let proof = (sequence.map(|it| ledger.prove(it)).transpose()?.flatten())
        .ok_or_else(|| Failure::cannot_tell("the ledger has no such record, or it was pruned"))?;
    if context.json {
        (context.out).json(&json!({ "sequence": proof.index, "proof": proof.to_string() }));
    } else {
        write!(context.out, "{proof}");
    }
    Ok(Exit::Clean)
}
