//! `verify-proof`: whether a key has signed a tree that holds a record. No ledger is needed.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::places::full_path;
use super::{Context, Exit, Failure, Outcome, values};
use crate::assess;
use crate::digest::Digest;
use crate::ledger::MAX_LINE_BYTES;
use crate::query::{Labels, Subject, short_hash};
use crate::render::text::terminal::{BAD, GOOD, Terminal};
use crate::render::text::turns::Blocks;
use crate::render::words::local_time;
use crate::summary::TurnSummary;
use crate::text::{Safe, counted};
use crate::tlog::{Proof, Verifier};

/// Room for the longest record in base64.
const MAX_PROOF_BYTES: u64 = 2 * MAX_LINE_BYTES as u64;

/// What people are shown of a record that is no summary, and under which label. Digests tell them nothing.
const FIELDS: [(&str, &str); 12] = [
    ("eventType", "event"),
    ("eventSeq", "seq"),
    ("firstEventSeq", "first seq"),
    ("lastEventSeq", "last seq"),
    ("toolName", "tool"),
    ("isError", "is an error"),
    ("subagent", "is subagent"),
    ("count", "lost"),
    ("reason", "reason"),
    ("version", "version"),
    ("hashing", "hashing"),
    ("logId", "chain"),
];

#[derive(clap::Args)]
pub struct Args {
    /// A proof, as `prove` prints it
    #[arg(value_parser = full_path())]
    file: PathBuf,
    /// The ledger's public key, as `key` prints it, or a file that holds it
    #[arg(long, value_name = "KEY|FILE", value_parser = values::key::<Verifier>)]
    key: Verifier,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let proof = read(&args.file)?;
    let tree = match proof.verify(&args.key) {
        Ok(tree) => tree,
        Err(cause) => return Ok(invalid(&args.file, &cause, context)),
    };
    let out = &mut context.out;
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
        show(&record, out);
    }
    Ok(Exit::Clean)
}

pub fn invalid(file: &Path, cause: &dyn Display, context: &mut Context) -> Exit {
    if context.json {
        (context.out).json(&json!({ "valid": false, "cause": cause.to_string() }));
    } else {
        let (file, cause) = (Safe(file.display()), Safe(cause));
        writeln!(context.out, "{BAD}invalid{BAD:#}: {file}: {cause}");
    }
    Exit::Finding
}

fn show(record: &Value, out: &mut Terminal) {
    if record["kind"] == "turn-summary"
        && let Ok(mut summary) = TurnSummary::deserialize(record)
    {
        assess::add_flags(&mut summary);
        let labels = &Labels::default();
        writeln!(out);
        return Blocks { out, labels }.item(&Subject::Turn(summary.into()).into());
    }
    let text = |name: &str| match record.get(name)? {
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    };
    let session = Digest::deserialize(&record["sessionIdHash"]).ok();
    let common = [
        ("kind", text("kind")),
        ("recorded", record["collectedAt"].as_i64().map(local_time)),
        ("session", session.as_ref().map(short_hash)),
    ];
    for (label, value) in
        (common.into_iter()).chain(FIELDS.map(|(name, label)| (label, text(name))))
    {
        if let Some(value) = value {
            out.field(label, value);
        }
    }
}

fn read(file: &Path) -> Result<Proof, Failure> {
    (values::saved_text(file, MAX_PROOF_BYTES)?.parse())
        .map_err(|error| Failure::cannot_tell(format!("{}: {error}", file.display())))
}
