//! The `repair` and `status` commands for one ledger, ready to be pasted: into PowerShell on Windows,
//! and elsewhere into a POSIX shell.

use std::path::Path;

use super::Setup;
use super::config::Evidence;
use crate::ledger::record::LogId;
use crate::ledger::{Cause, Error};
use crate::text::shell_word;

/// What follows the fault in a line that ends with the `repair` command.
const ADVICE: &str = ". To set the files aside and start a new chain";

#[derive(Clone)]
pub struct RepairHint {
    program: String,
    variable: Option<(String, String)>,
    /// The options that name the ledger's files.
    files: String,
}

impl RepairHint {
    pub fn new(setup: &Setup, evidence: &Evidence) -> Self {
        let files = [
            ("--ledger", Some(&evidence.ledger)),
            ("--secret", Some(&evidence.secret)),
            ("--anchor-dir", evidence.anchor_dir.as_ref()),
        ];
        let files = (files.into_iter())
            .filter_map(|(flag, path)| Some(format!("{flag} {}", shell_word(path?))));
        Self {
            program: Vec::from_iter(setup.cli.iter().map(|word| shell_word(word))).join(" "),
            variable: setup.cli_variable.clone(),
            files: Vec::from_iter(files).join(" "),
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
        let command = self.repair_command(written);
        format!("{fault}{ADVICE}{restart}, run: {command}")
    }

    /// The fault in a line that [`explain`](Self::explain) made, if `repair` is the way out of it.
    pub fn fault_in(line: &str) -> Option<&str> {
        line.split_once(ADVICE).map(|(fault, _)| fault)
    }

    pub fn repair_command(&self, written: Option<&LogId>) -> String {
        let replaces = written.map(|log_id| format!(" --replaces {}", log_id.as_str()));
        self.command("repair", &replaces.unwrap_or_default())
    }

    pub fn status_command(&self, dsh_home: &Path) -> String {
        self.command("status", &format!(" --dsh-home {}", shell_word(dsh_home)))
    }

    fn command(&self, name: &str, more_options: &str) -> String {
        let words = format!("{} {name} {}{more_options}", self.program, self.files);
        let variable = (self.variable.as_ref()).map(|(name, it)| (name, shell_word(it.as_ref())));
        // PowerShell would read a quoted program as a string, and waits for a windowed one only in
        // a pipeline.
        match (cfg!(windows), variable) {
            (false, None) => words,
            (false, Some((name, value))) => format!("env {name}={value} {words}"),
            (true, None) => format!("& {words}"),
            (true, Some((name, value))) => {
                format!("$env:{name} = {value}; & {words} | Out-Host; $env:{name} = $null")
            }
        }
    }
}
