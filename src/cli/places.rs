//! Where the files are, and what the user knows about the ledger from elsewhere.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

use super::Failure;
use crate::dsh::home::Home;
use crate::ledger::{self, Known, Layout, Source, WriterOptions};
use crate::recorder::config::DEFAULT_SEGMENT_BYTES;
use crate::tlog::Verifier;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct PlaceOptions {
    /// The ledger [default: $DSH_HOME/evidence-audit/evidence-receipts.jsonl]
    #[arg(long, global = true, value_name = "FILE", value_parser = full_path())]
    ledger: Option<PathBuf>,
    /// The ledger's secret [default: $DSH_HOME/evidence-keys/secret]
    #[arg(long, global = true, value_name = "FILE", value_parser = full_path())]
    secret: Option<PathBuf>,
    /// DSH's home [default: $DSH_HOME, else ~/.dsh]
    #[arg(long, global = true, value_name = "DIR")]
    dsh_home: Option<String>,
}

/// Reads a path as an absolute one. Under `dsh plugin exec` the working directory is the profile's
/// and not the user's, so every message must show where a path led.
pub fn full_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(std::path::absolute)
}

/// What was kept away from the ledger.
#[derive(clap::Args, Default)]
pub struct Pins {
    /// A checkpoint kept elsewhere, which the ledger must agree with (repeatable)
    #[arg(long = "checkpoint", value_name = "FILE", value_parser = full_path())]
    pub checkpoints: Vec<PathBuf>,
    /// The public key that must have signed the ledger, as `key` prints it
    #[arg(long, value_name = "VKEY")]
    pub key: Option<Verifier>,
    /// The config's anchorDir, whose checkpoints the ledger must agree with
    #[arg(long, value_name = "DIR", value_parser = full_path())]
    pub anchor_dir: Option<PathBuf>,
}

pub struct Places {
    pub home: Home,
    pub ledger: PathBuf,
    /// `None` stands for the home's.
    given_secret: Option<PathBuf>,
}

impl PlaceOptions {
    pub fn resolve(self) -> Result<Places, Failure> {
        let setting = self.dsh_home.or_else(|| std::env::var("DSH_HOME").ok());
        let home = Home::resolve(setting.as_deref())?;
        Ok(Places {
            ledger: self.ledger.unwrap_or_else(|| home.ledger()),
            given_secret: self.secret,
            home,
        })
    }
}

impl Places {
    pub fn layout(&self) -> Layout {
        Layout::new(&self.ledger)
    }

    pub fn secret(&self) -> PathBuf {
        (self.given_secret.clone()).unwrap_or_else(|| self.home.secret())
    }

    /// The ledger, to be read under its secret if that is here and under `pins`.
    pub fn source(&self, pins: Pins) -> Result<Source, ledger::Error> {
        Source::open(&self.ledger, self.known(pins), &self.home)
    }

    pub fn known(&self, pins: Pins) -> Known {
        Known {
            secret: self.given_secret.clone(),
            key: pins.key,
            checkpoints: pins.checkpoints,
            anchor_dir: pins.anchor_dir,
        }
    }

    /// For the commands that write a record of their own. They never begin a segment.
    pub fn writer_options(&self) -> WriterOptions {
        WriterOptions {
            layout: self.layout(),
            secret_path: self.secret(),
            segment_bytes: DEFAULT_SEGMENT_BYTES,
            greeting: None,
        }
    }
}
