//! `repair`: sets a ledger aside and starts a new chain. It deletes nothing.

use std::path::PathBuf;

use serde_json::json;

use super::places::full_path;
use super::{Context, Exit, Failure, Outcome};
use crate::ledger::{self, Cause, Source, Trust, anchor, anchor::Anchor, secret};
use crate::text::{Safe, counted};

#[derive(clap::Args)]
pub struct Args {
    /// The config's anchorDir, so that the new chain answers for the checkpoints in it
    #[arg(long, value_name = "DIR", value_parser = full_path())]
    anchor_dir: Option<PathBuf>,
    /// Start a new chain even if nothing is wrong with this one
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let layout = context.places.layout();
    let anchors = (args.anchor_dir.as_ref()).map(|folder| anchor::read_all(folder, &layout));
    let anchors = anchors.transpose()?.unwrap_or_default();
    if !args.force && !is_needed(context, &anchors)? {
        if context.json {
            context.out.json(&json!({ "repaired": false }));
        } else {
            writeln!(
                context.out,
                "Nothing to repair. --force starts a new chain all the same."
            );
        }
        return Ok(Exit::Clean);
    }
    let repair = ledger::repair(context.places.writer_options(), &anchors)?;
    let out = &mut context.out;
    if context.json {
        out.json(&json!({
            "repaired": true,
            "folder": repair.folder.to_string_lossy(),
            "files": repair.files,
            "logId": repair.log_id,
            "key": repair.public_key,
        }));
    } else {
        let files = counted(repair.files.len() as u64, "file");
        writeln!(out, "Moved {files} to {}", Safe(repair.folder.display()));
        writeln!(
            out,
            "Started a new chain in {}",
            Safe(layout.active().display())
        );
        out.field("key", repair.public_key);
        out.field(
            "next",
            "`verify` says restarted until this key is given with --key",
        );
    }
    Ok(Exit::Clean)
}

/// Judges the ledger as the plugin does, so that it is repaired whenever the plugin refuses it.
fn is_needed(context: &Context, anchors: &[Anchor]) -> Result<bool, Failure> {
    let (layout, path) = (context.places.layout(), context.places.secret());
    let secret = secret::read(&path)?;
    let is_secret_lost = secret.is_none();
    let trust = Trust {
        secret: secret.map(|secret| (secret, path)),
        anchors: anchors.to_vec(),
        ..Trust::default()
    };
    match ledger::verify(&Source { layout, trust }).fault {
        None => Ok(is_secret_lost),
        Some(fault) if fault.cause.needs_repair() => Ok(true),
        Some(fault) if matches!(fault.cause, Cause::UnfinishedRepair) => Ok(true),
        Some(fault) => Err(fault.into()),
    }
}
