//! The command line. Each command is one file with an `Args` and a `run`.

mod attest;
mod audit;
mod checkpoint;
mod differing;
mod explain;
mod judge;
mod key;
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

use clap::{Parser, Subcommand};

use self::outcome::{Exit, Failure, Outcome};
use self::places::{PlaceOptions, Places};
use crate::render::text::terminal::{self, NAME, Terminal};

/// What a DeepSeek Harness agent really checked in each turn, and whether its record was changed.
#[derive(Parser)]
#[command(name = NAME, version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 nothing found, 1 a finding, 2 bad usage or cannot tell.")]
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
    /// Show a session's edits and checks in order, and where it stands
    Show(show::Args),
    /// Show what was checked in each turn
    Log(log::Args),
    /// Show what `log` does for DSH's stored sessions, with no ledger
    Scan(scan::Args),
    /// Say whether the code of a commit, or of the work tree, has passed its checks
    Tested(tested::Args),
    /// Print a signed statement that a commit has passed, for someone with no ledger
    Attest(attest::Args),
    /// Check such a statement against a commit, with only the public key
    VerifyAttestation(verify_attestation::Args),
    /// Write one HTML page about the recorded turns
    Report(report::Args),
    /// Show which checks a command line runs, and whether it hides their exit codes
    Explain(explain::Args),
    /// Check the ledger's chain, segments and checkpoint, or a v1 receipts file
    Verify(verify::Args),
    /// Compare DSH's stored sessions with the ledger
    Audit(audit::Args),
    /// Show paths, sizes, the last record and checkpoint, and what is wrong
    Status(status::Args),
    /// Print the latest signed checkpoint, to keep somewhere else
    Checkpoint(checkpoint::Args),
    /// Have a witness cosign that checkpoint. No other command uses the network
    Witness(witness::Args),
    /// Print the ledger's public key, or one session's digest key
    Key(key::Args),
    /// Print a proof that one record is in the ledger
    Prove(prove::Args),
    /// Check a proof, with no ledger
    VerifyProof(verify_proof::Args),
    /// Set a damaged ledger aside and start a new chain that names it
    Repair(repair::Args),
    /// Delete old segments, and record that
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
            Self::Repair(args) => repair::run(args, context),
            Self::Prune(args) => prune::run(args, context),
        }
    }
}

/// Runs the program with the arguments after its name, and returns the exit status. `program` is
/// the path by which it was started, where that may lie in a profile.
pub fn run(arguments: impl IntoIterator<Item = OsString>, program: Option<&Path>) -> u8 {
    let cli = match Cli::try_parse_from(iter::once(NAME.into()).chain(arguments)) {
        Ok(cli) => cli,
        Err(usage) => {
            // Nobody is left to tell if this fails.
            let _ = usage.print();
            return if usage.use_stderr() {
                Exit::CannotTell
            } else {
                Exit::Clean
            } as u8;
        }
    };
    execute(cli, program).unwrap_or_else(|failure| {
        terminal::warn(&failure.message);
        failure.exit
    }) as u8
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
