//! The `repair` command for one ledger, ready to be pasted: into PowerShell on Windows, and
//! elsewhere into a POSIX shell.

use super::Setup;
use super::config::Evidence;
use crate::ledger::record::LogId;
use crate::ledger::{Cause, Error};
use crate::text::shell_word;

#[derive(Clone)]
pub struct RepairHint {
    words: String,
    is_electron: bool,
}

impl RepairHint {
    pub fn new(setup: &Setup, evidence: &Evidence) -> Self {
        let mut words: Vec<_> = setup.cli.iter().map(|word| shell_word(word)).collect();
        words.push("repair".into());
        for (flag, path) in [
            ("--ledger", Some(&evidence.ledger)),
            ("--secret", Some(&evidence.secret)),
            ("--anchor-dir", evidence.anchor_dir.as_ref()),
        ] {
            words.extend(path.map(|path| format!("{flag} {}", shell_word(path))));
        }
        Self {
            words: words.join(" "),
            is_electron: setup.is_electron,
        }
    }

    /// The error, and the command if that is the way out. `written` is the chain that the plugin
    /// was writing: the files may no longer name it, and the plugin goes on only in one that does.
    pub fn explain(&self, error: &Error, written: Option<&LogId>) -> String {
        let fault = match error {
            Error::Fault(fault) if fault.cause.needs_repair() => fault,
            _ => return error.to_string(),
        };
        let restart = match (&fault.cause, written) {
            (Cause::LostSecret, Some(_)) => " at DSH's next start",
            _ => "",
        };
        let command = self.command(written);
        format!("{fault}. To set the files aside and start a new chain{restart}, run: {command}")
    }

    fn command(&self, written: Option<&LogId>) -> String {
        let words = match written {
            Some(log_id) => format!("{} --replaces {}", self.words, log_id.as_str()),
            None => self.words.clone(),
        };
        // PowerShell would read a quoted program as a string, and waits for a windowed one only in
        // a pipeline.
        match (cfg!(windows), self.is_electron) {
            (false, false) => words,
            (false, true) => format!("env ELECTRON_RUN_AS_NODE=1 {words}"),
            (true, false) => format!("& {words}"),
            (true, true) => format!(
                "$env:ELECTRON_RUN_AS_NODE = 1; & {words} | Out-Host; $env:ELECTRON_RUN_AS_NODE = $null"
            ),
        }
    }
}
