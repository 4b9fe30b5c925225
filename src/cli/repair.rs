//! `repair`: sets a ledger aside and starts a new chain. It deletes nothing.

use std::path::PathBuf;

use serde_json::json;

use super::places::full_path;
use super::{Context, Exit, Failure, Outcome};
use crate::ledger::record::LogId;
use crate::ledger::{self, Cause, Source, Trust, anchor, anchor::Anchor, secret};
use crate::text::{Safe, counted};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of anchors that the new chain answers for [default: the plugin's anchorDir]
    #[arg(long, value_name = "DIR", value_parser = full_path())]
    anchor_dir: Option<PathBuf>,
    /// The logId of the chain that a running plugin was writing, as its warning gives it
    #[arg(long, value_name = "LOG_ID", value_parser = |text: &str| LogId::try_from(text.to_owned()))]
    replaces: Option<LogId>,
    /// Start a new chain even if nothing is wrong with this one
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let layout = context.places.layout();
    let folder = args.anchor_dir.or_else(|| context.places.anchor_dir());
    let anchors = folder.map(|folder| anchor::read_all(&folder, &layout));
    let anchors = anchors.transpose()?.unwrap_or_default();
    if !args.force && !is_needed(context, &anchors, args.replaces.as_ref())? {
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
    let known = anchors.into_iter().map(|anchor| anchor.log_id);
    let known = known.chain(args.replaces).collect();
    let repair = ledger::repair(context.places.writer_options(), known)?;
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
fn is_needed(
    context: &Context,
    anchors: &[Anchor],
    written: Option<&LogId>,
) -> Result<bool, Failure> {
    let (layout, path) = (context.places.layout(), context.places.secret());
    let secret = secret::read(&path)?;
    let is_secret_lost = secret.is_none();
    let trust = Trust {
        secret: secret.map(|secret| (secret, path)),
        anchors: anchors.to_vec(),
        ..Trust::default()
    };
    let report = ledger::verify(&Source { layout, trust });
    let replaced = report.restarted_from.unwrap_or_default();
    let is_plugin_stopped = written.is_some_and(|log_id| !replaced.contains(log_id));
    match report.fault {
        None => Ok(is_secret_lost || is_plugin_stopped),
        Some(fault) if matches!(fault.cause, Cause::NoLedger) && is_plugin_stopped => Ok(true),
        Some(fault) if fault.cause.needs_repair() => Ok(true),
        Some(fault) if matches!(fault.cause, Cause::UnfinishedRepair) => Ok(true),
        Some(fault) => Err(fault.into()),
    }
}
