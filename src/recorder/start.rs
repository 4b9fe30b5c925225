//! Opens both files, and decides which faults refuse the load and which only degrade it.

use std::path::PathBuf;
use std::sync::Arc;

use super::anchoring::Anchoring;
use super::config::{Config, Evidence};
use super::digested::Digesting;
use super::ledger_sink::LedgerSink;
use super::observer::Observer;
use super::receipts_sink::ReceiptsSink;
use super::repair_hint::RepairHint;
use super::waiting::Waiting;
use super::warnings::Warnings;
use crate::digest::{Hashing, Secret};
use crate::ledger::record::Open;
use crate::ledger::{Durability, Error, Layout, Record, Writer, WriterOptions};
use crate::workspace::Tally;

pub struct Setup {
    pub config: Config,
    /// A damaged ledger refuses only the first load: in a reload the host would roll back to the
    /// same fault, and then go on without the plugin in silence.
    pub is_reload: bool,
    /// The program and arguments that run the CLI on this machine.
    pub cli: Vec<PathBuf>,
    /// The name and value of an environment variable that the program needs in order to run the CLI.
    pub cli_variable: Option<(String, String)>,
}

type Opened = (
    Digesting,
    Observer,
    Option<LedgerSink>,
    Option<ReceiptsSink>,
);

/// An error is the line that refuses the load.
pub fn open(setup: &Setup, tally: &Arc<Tally>, warnings: &Warnings) -> Result<Opened, String> {
    let mut config = setup.config.clone();
    (config.check_distinct_files()).map_err(|error| error.to_string())?;
    // The receipts first: a refusal after the ledger's `open` record would read as a crash.
    let receipts = (config.receipts.clone())
        .map(|path| ReceiptsSink::open(path, warnings.clone()))
        .transpose()
        .map_err(|error| format!("config.receipts.outputPath: {error}"))?;
    let ledger = (config.evidence.as_ref()).map(|it| open_ledger(setup, it, warnings));
    let (ledger, secret) = ledger.transpose()?.flatten().unzip();
    config.evidence.take_if(|_| ledger.is_none());
    let is_keyed = (config.evidence.as_ref()).is_some_and(|it| it.hashing == Hashing::Keyed);
    let secret = secret.filter(|_| is_keyed);
    let waiting = (ledger.is_some() && config.reads_work_trees)
        .then(|| Waiting::start(config.home.path(), Arc::clone(tally), warnings.clone()));
    let digesting = Digesting::new(secret.clone(), ledger.is_some());
    let observer = Observer::new(&config, secret, waiting);
    Ok((digesting, observer, ledger, receipts))
}

/// `None` if the load goes on without a ledger, for want of its secret.
fn open_ledger(
    setup: &Setup,
    evidence: &Evidence,
    warnings: &Warnings,
) -> Result<Option<(LedgerSink, Secret)>, String> {
    let hint = RepairHint::new(setup, evidence);
    let refuses_load = |error: &Error| match error {
        Error::Disk(error) => error.is_unusable_path(),
        Error::Fault(_) => !setup.is_reload,
    };
    let layout = Layout::new(&evidence.ledger);
    let (anchoring, anchors) = (evidence.anchor_dir.clone())
        .map(|folder| Anchoring::start(folder, layout.clone(), warnings))
        .unzip();
    let options = WriterOptions {
        layout,
        secret_path: evidence.secret.clone(),
        segment_bytes: evidence.segment_bytes,
        greeting: Some(Record::Open(Open {
            version: env!("CARGO_PKG_VERSION").into(),
            hashing: evidence.hashing,
        })),
    };
    let mut writer = match Writer::new(options, anchors.unwrap_or_default()) {
        Ok(writer) => writer,
        Err(error) if refuses_load(&error) => return Err(hint.explain(&error, None)),
        Err(error) => {
            let explanation = hint.explain(&error, None);
            warnings.once(format!(
                "the ledger is off until DSH restarts: {explanation}"
            ));
            return Ok(None);
        }
    };
    let failure = writer.append(&[], Durability::Written).err();
    let secret = writer.secret().clone();
    let mut sink = LedgerSink::new(writer, anchoring, hint.clone(), warnings.clone());
    match failure.map(|failure| failure.error) {
        Some(error) if refuses_load(&error) => return Err(hint.explain(&error, None)),
        Some(error) => sink.suffer(&error),
        None => {}
    }
    Ok(Some((sink, secret)))
}
