//! `prove`: one record as a C2SP tlog-proof.

use clap::ArgGroup;
use serde_json::json;

use super::places::Pins;
use super::{Context, Exit, Failure, Outcome, values};
use crate::digest::Digest;
use crate::ledger::{self, Line, Record};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("record").required(true).args(["sequence", "session"])))]
pub struct Args {
    /// The record's sequence number
    #[arg(long, value_name = "N")]
    sequence: Option<u64>,
    /// The session of a turn summary, by id or sessionIdHash
    #[arg(long, value_name = "ID", value_parser = values::session, requires = "turn")]
    session: Option<Digest>,
    /// The number of that turn
    #[arg(long, value_name = "N", requires = "session")]
    turn: Option<u64>,
}

impl Args {
    fn picks(&self, line: &Line<'_>) -> bool {
        let Some(wanted) = self.session.zip(self.turn) else {
            return Some(line.sequence) == self.sequence;
        };
        line.kind() == "turn-summary"
            && matches!(line.record(), Some(Record::TurnSummary(it)) if (it.session_id_hash, it.turn) == wanted)
    }
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let source = context.places.source(Pins::default())?;
    let proof = ledger::prove(&source, |line| args.picks(line))?
        .ok_or_else(|| Failure::cannot_tell("the ledger has no such record, or it was pruned"))?;
    if context.json {
        (context.out).json(&json!({ "sequence": proof.index, "proof": proof.to_string() }));
    } else {
        write!(context.out, "{proof}");
    }
    Ok(Exit::Clean)
}
