//! `checkpoint`: the latest signed checkpoint, once the ledger is seen to agree with it.

use serde_json::json;

use super::places::Pins;
use super::{Context, Exit, Outcome, reading};
use crate::digest::Digest;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pins: Pins,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let source = context.places.source(args.pins)?;
    let (_, ledger) = reading::indexed(&source)?;
    let note = ledger.checkpoint();
    let tree = note.claim();
    if context.json {
        context.out.json(&json!({
            "origin": tree.origin,
            "size": tree.size,
            "rootHash": Digest::from_sha256(tree.root),
            "checkpoint": note.to_string(),
        }));
    } else {
        write!(context.out, "{note}");
    }
    Ok(Exit::Clean)
}
