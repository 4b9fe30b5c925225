//! The command line. Each command is one file with an `Args` and a `run`, and one row in `help.rs`.

mod attest;
mod audit;
mod backup;
mod checkpoint;
mod differing;
mod explain;
pub mod help;
mod judge;
mod key;
mod lacking;
mod listing;
mod log;
mod newer_turn;
mod outcome;
mod places;
mod prove;
mod prune;
mod reading;
mod repair;
mod report;
mod run;
mod runner;
mod scan;
mod settings;
mod show;
mod status;
mod tested;
mod values;
mod verify;
mod verify_attestation;
mod verify_proof;
mod witness;

use std::ffi::OsString;
use std::iter;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::outcome::{Exit, Failure, Outcome};
use self::places::{PlaceOptions, Places};
use crate::render::text::terminal::{self, NAME, Terminal};

/// Whether a DeepSeek Harness agent's code was really tested, and whether it passed.
#[derive(Parser)]
#[command(name = NAME, version, max_term_width = 100)]
#[command(after_help = "\
    The ledger is the plugin's signed record. `dsh-receipts COMMAND --help` lists a command's options.\n\
    Exit status: 0 nothing found, 1 a finding, 2 bad usage or cannot tell.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    places: PlaceOptions,
    /// Print JSON
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Show a session's edits and checks in order, and where the session stands
    Show(show::Args),
    /// Show what was checked in each turn
    Log(log::Args),
    /// Show the same as `log` from DSH's own logs, also from before the plugin
    Scan(scan::Args),
    /// Say whether a commit, or the work tree, has passed its checks
    Tested(tested::Args),
    /// Run a command, or the checks in .dsh-receipts.yml, and record the result
    Run(run::Args),
    /// Print an attestation: a signed statement that a commit has passed
    Attest(attest::Args),
    /// Check an attestation against a commit, with only the public key
    VerifyAttestation(verify_attestation::Args),
    /// Write one HTML page about the recorded turns
    Report(report::Args),
    /// Show the checks in a command line, and whether their exit codes are hidden
    Explain(explain::Args),
    /// Check that the ledger, or a v1 receipts file, is unchanged
    Verify(verify::Args),
    /// Check DSH's own logs against the ledger
    Audit(audit::Args),
    /// Show whether the plugin is recording, where, and what is wrong
    Status(status::Args),
    /// Print the ledger's signed size and hash, to keep somewhere else
    Checkpoint(checkpoint::Args),
    /// Have a server cosign the latest checkpoint, over the network
    Witness(witness::Args),
    /// Print the ledger's public key, or one session's digest key
    Key(key::Args),
    /// Print a proof that one record is in the ledger
    Prove(prove::Args),
    /// Check a proof, with no ledger
    VerifyProof(verify_proof::Args),
    /// Copy the ledger, its secret and the v1 receipts, safely while DSH runs
    Backup(backup::Args),
    /// Set a damaged ledger aside and start a new one, deleting nothing
    Repair(repair::Args),
    /// Delete the ledger's oldest files, and record the deletion
    Prune(prune::Args),
}

/// What every command is given.
struct Context {
    places: Places,
    out: Terminal,
    json: bool,
}

impl Command {
    fn run(self, context: &mut Context) -> Outcome {
        match self {
            Self::Show(args) => show::run(args, context),
            Self::Log(args) => log::run(args, context),
            Self::Scan(args) => scan::run(args, context),
            Self::Tested(args) => tested::run(args, context),
            Self::Run(args) => run::run(args, context),
            Self::Attest(args) => attest::run(args, context),
            Self::VerifyAttestation(args) => verify_attestation::run(args, context),
            Self::Report(args) => report::run(args, context),
            Self::Explain(args) => explain::run(args, context),
            Self::Verify(args) => verify::run(args, context),
            Self::Audit(args) => audit::run(args, context),
            Self::Status(args) => status::run(args, context),
            Self::Checkpoint(args) => checkpoint::run(args, context),
            Self::Witness(args) => witness::run(args, context),
            Self::Key(args) => key::run(args, context),
            Self::Prove(args) => prove::run(args, context),
            Self::VerifyProof(args) => verify_proof::run(args, context),
            Self::Backup(args) => backup::run(args, context),
            Self::Repair(args) => repair::run(args, context),
            Self::Prune(args) => prune::run(args, context),
        }
    }
}

/// The definition of the program, with its help.
pub fn definition() -> clap::Command {
    help::arrange(Cli::command())
}

/// Runs the program with the arguments after its name, and returns the exit status. `program` is
/// the path by which it was started, where that may lie in a profile.
pub fn run(arguments: impl IntoIterator<Item = OsString>, program: Option<&Path>) -> u8 {
    let matches = definition().try_get_matches_from(iter::once(NAME.into()).chain(arguments));
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(usage) => {
            // Nobody is left to tell if this fails.
            let _ = usage.print();
            return if usage.use_stderr() {
                Exit::CannotTell
            } else {
                Exit::Clean
            }
            .status();
        }
    };
    execute(cli, program)
        .unwrap_or_else(|failure| {
            terminal::warn(&failure.message);
            failure.exit
        })
        .status()
}

fn execute(mut cli: Cli, program: Option<&Path>) -> Outcome {
    if let Command::Verify(args) = &mut cli.command {
        cli.places.ledger = args.file.take().or(cli.places.ledger);
    }
    let needs_ledger = !matches!(
        cli.command,
        Command::Scan(_)
            | Command::Explain(_)
            | Command::VerifyProof(_)
            | Command::VerifyAttestation(_)
    );
    let mut context = Context {
        places: cli.places.resolve(program, needs_ledger)?,
        out: Terminal::new(cli.json),
        json: cli.json,
    };
    let outcome = cli.command.run(&mut context);
    let written = context.out.finish();
    let exit = outcome?;
    written.map_err(|error| Failure::cannot_tell(format!("cannot write the output: {error}")))?;
    Ok(exit)
}
