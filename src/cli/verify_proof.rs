//! `verify-proof`: whether a key has signed a tree that holds a record. No ledger is needed.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::places::full_path;
use super::{Context, Exit, Failure, Outcome};
use crate::disk;
use crate::ledger::MAX_LINE_BYTES;
use crate::render::text::terminal::{BAD, GOOD};
use crate::text::{Safe, counted};
use crate::tlog::{Proof, Verifier};

/// Room for the longest record in base64.
const MAX_PROOF_BYTES: u64 = 2 * MAX_LINE_BYTES as u64;

#[derive(clap::Args)]
pub struct Args {
    /// A proof, as `prove` prints it
    #[arg(value_parser = full_path())]
    file: PathBuf,
    /// The ledger's public key, as `key` prints it
    #[arg(long, value_name = "VKEY")]
    key: Verifier,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let proof = read(&args.file)?;
    let out = &mut context.out;
    let tree = match proof.verify(&args.key) {
        Ok(tree) => tree,
        Err(cause) => {
            if context.json {
                out.json(&json!({ "valid": false, "cause": cause.to_string() }));
            } else {
                writeln!(
                    out,
                    "{BAD}invalid{BAD:#}: {}: {}",
                    Safe(args.file.display()),
                    Safe(cause)
                );
            }
            return Ok(Exit::Finding);
        }
    };
    let record: Value = serde_json::from_slice(&proof.record)
        .map_err(|error| Failure::cannot_tell(format!("what is proved is no record: {error}")))?;
    if context.json {
        out.json(&json!({
            "valid": true,
            "origin": tree.origin,
            "checkpointSize": tree.size,
            "sequence": proof.index,
            "record": record,
        }));
    } else {
        let (size, origin) = (counted(tree.size, "record"), Safe(&tree.origin));
        writeln!(
            out,
            "{GOOD}valid{GOOD:#}: record {} is among the {size} signed by {origin}",
            proof.index
        );
        out.json(&record);
    }
    Ok(Exit::Clean)
}

fn read(file: &Path) -> Result<Proof, Failure> {
    let refuse = |cause: String| Failure::cannot_tell(format!("{}: {cause}", file.display()));
    let text = String::from_utf8(disk::read_small(file, MAX_PROOF_BYTES)?)
        .map_err(|_| refuse("the file is not UTF-8".into()))?;
    text.parse().map_err(|error| refuse(format!("{error}")))
}
