//! `witness`: has someone else vouch that the ledger has only grown.

use std::time::Duration;

use clap::value_parser;
use serde::Serialize;

use super::places::Pins;
use super::{Context, Exit, Failure, Outcome, reading, values, verify};
use crate::ledger::{Cosigned, Witnessed};
use crate::render::text::terminal::{self, GOOD};
use crate::text::Safe;
use crate::tlog::WitnessKey;
use crate::witness::{self, Client, Endpoint, Error};

#[derive(clap::Args)]
pub struct Args {
    /// The witness's submission prefix, as its operator gives it
    url: Endpoint,
    /// The witness's public key, or a file that holds it
    #[arg(long, value_name = "KEY|FILE", value_parser = values::key::<WitnessKey>)]
    witness_key: WitnessKey,
    /// How long the witness may take in all
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = value_parser!(u64).range(1..=3600))]
    timeout: u64,
    #[command(flatten)]
    pins: Pins,
}

#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    witnessed: Witnessed,
    checkpoint: String,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let mut source = context.places.source(args.pins)?;
    match Cosigned::read(&source.layout, &args.witness_key) {
        Ok(last) => source.trust.cosigned.extend(last),
        // The witness knows what it has seen, and its next answer replaces the file.
        Err(error) => terminal::warn(format!("{error}; asking the witness without it")),
    }
    let mut client =
        Client::new(args.url, Duration::from_secs(args.timeout)).map_err(Error::from)?;
    let cosigned = witness::cosign(&source, &args.witness_key, &mut client, reading::indexed)?;
    let (out, witnessed) = (&mut context.out, cosigned.witnessed());
    if context.json {
        let checkpoint = cosigned.kept.note.to_string();
        out.json(&Answer {
            witnessed,
            checkpoint,
        });
    } else {
        writeln!(
            out,
            "{GOOD}cosigned{GOOD:#}: {}",
            Safe(verify::in_words(&witnessed))
        );
        out.field("kept in", witnessed.file.display());
    }
    Ok(Exit::Clean)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Ledger(error) => error.into(),
            Error::RolledBack { .. } | Error::Rewritten(_) => Self {
                exit: Exit::Finding,
                message: error.to_string(),
            },
            _ => Self::cannot_tell(error),
        }
    }
}
