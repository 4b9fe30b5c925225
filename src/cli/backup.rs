//! `backup`: a verified copy of the plugin's files, laid out as in DSH's home.
//!
//! The plugin waits only while the files are listed. A `damaged` ledger gives no copy, and a
//! `restarted` or `torn-tail` one is copied as it is. An interrupted backup leaves a folder
//! `unfinished-…` and no ledger. Indexes are left out, since readers make them again.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::places::{Pins, full_path};
use super::{Context, Exit, Failure, Outcome, reading};
use crate::disk::{self, During};
use crate::dsh::home::Home;
use crate::ledger::{self, Cause, Status};
use crate::receipt_v1;
use crate::render::text::terminal::{DOUBTFUL, GOOD, NAME};
use crate::text::{Safe, counted, shell_word};

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder
    #[arg(value_name = "DIR", value_parser = full_path())]
    folder: PathBuf,
    /// Leave the secret out. The copy can then be read and verified, but DSH cannot continue it
    #[arg(long)]
    without_secret: bool,
    #[command(flatten)]
    pins: Pins,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let (places, folder) = (&context.places, args.folder.as_path());
    let source = places.source(args.pins)?;
    if source.layout.chain_files()?.is_empty() {
        return Err(Cause::NoLedger.in_file(&places.ledger).into());
    }
    if !disk::list(folder)?.is_empty() {
        return Err(Failure::cannot_tell(format!(
            "{} is not empty; give a new folder for each backup",
            folder.display()
        )));
    }
    disk::create_folder(folder)?;
    let unfinished = tempfile::TempDir::with_prefix_in("unfinished-", folder);
    let unfinished = unfinished.during("write to", folder)?;
    let (draft, backup) = (
        Home::at(unfinished.path().to_owned()),
        Home::at(folder.to_owned()),
    );

    let on_bytes = reading::progress("copying", 2 * source.layout.bytes());
    let report = ledger::copy(&source, disk::folder_of(&draft.ledger()), on_bytes)?;
    let key = report.trusted_key.expect("a sound ledger has a key").key;
    let has_receipts =
        places.is_homes_ledger() && receipt_v1::copy(&places.receipts(), &draft.receipts())?;
    let is_own_secret = source.trust.signer_of(&key).is_some();
    let secret = (source.trust.secret.as_ref()).filter(|_| is_own_secret && !args.without_secret);
    if let Some((secret, _)) = secret {
        disk::create_once(&draft.secret(), &secret.0)?;
    }
    publish(&draft, folder)?;

    let copy = source.layout.in_folder(disk::folder_of(&backup.ledger()));
    let out = &mut context.out;
    if context.json {
        out.json(&json!({
            "folder": folder.to_string_lossy(),
            "file": copy.active().to_string_lossy(),
            "status": report.status,
            "records": report.records,
            "key": key,
            "hasSecret": secret.is_some(),
            "hasReceipts": has_receipts,
        }));
        return Ok(Exit::Clean);
    }
    let style = match report.status {
        Status::Intact => GOOD,
        _ => DOUBTFUL,
    };
    let (records, status) = (counted(report.records, "record"), report.status);
    writeln!(out, "Copied {records} to {}", Safe(folder.display()));
    writeln!(out, "  {:<12} {style}{status}{style:#}", "verified");
    let about_secret = match secret {
        Some(_) => "included, so keep the copy private: whoever has it can sign as this ledger",
        None if args.without_secret => "left out; DSH cannot continue the copy without it",
        None => "not found on this machine; DSH cannot continue the copy without it",
    };
    out.field("secret", about_secret);
    if has_receipts {
        out.field("receipts", "the v1 receipts are included");
    }
    let (home, file) = (shell_word(folder), shell_word(copy.active()));
    let command = format!("{NAME} verify --dsh-home {home} {file}");
    out.field("check with", command);
    Ok(Exit::Clean)
}

/// Moves the draft's folders into `folder`. The ledger goes last, so a backup that has one is whole.
fn publish(draft: &Home, folder: &Path) -> disk::Result<()> {
    let mut names = disk::list(draft.path())?;
    names.sort_by_key(|name| draft.ledger().starts_with(draft.path().join(name)));
    for name in names {
        disk::rename(&draft.path().join(&name), &folder.join(&name))?;
        disk::sync_folder(folder)?;
    }
    Ok(())
}
