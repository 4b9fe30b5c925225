//! `verify-attestation`: whether a key has said that a commit passed. No ledger is needed.

use std::path::PathBuf;

use serde_json::json;

use super::judge::DemandArgs;
use super::places::full_path;
use super::{Context, Exit, Failure, Outcome, values, verify_proof};
use crate::attestation::{Accepted, Policy, Refusal};
use crate::dsse::Envelope;
use crate::render::text::terminal::{DOUBTFUL, GOOD, Terminal};
use crate::render::{tested, words};
use crate::summary::{Flag, KnownBy};
use crate::text::Safe;
use crate::tlog::Verifier;

/// A check takes about 400 bytes, and a turn has at most 10,000.
const MAX_ATTESTATION_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// An attestation, as `attest` prints it
    #[arg(value_parser = full_path())]
    file: PathBuf,
    /// The ledger's public key, as `key` prints it, or a file that holds it
    #[arg(long, value_name = "KEY|FILE", value_parser = values::key::<Verifier>)]
    key: Verifier,
    /// The full id of the commit that the attestation must be for. A short id is easy to forge
    #[arg(long, value_name = "SHA", value_parser = object_id, required_unless_present = "tree")]
    commit: Option<String>,
    /// Also accept it for the tree of this full id, which a rebase or a squash to the same files keeps
    #[arg(long, value_name = "SHA", value_parser = object_id)]
    tree: Option<String>,
    #[command(flatten)]
    demand: DemandArgs,
    /// Exit 1 on any of these flags, such as tests-changed, or on any
    #[arg(long, value_name = "FLAGS", value_delimiter = ',', value_parser = values::flags)]
    fail_on: Vec<&'static [Flag]>,
}

/// Two commits that begin with the same digits are easy to make.
fn object_id(text: &str) -> Result<String, &'static str> {
    let id = gix::ObjectId::from_hex(text.trim().as_bytes());
    (id.map(|id| id.to_string()))
        .map_err(|_| "expected a full id, as `git rev-parse HEAD` prints it")
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let about = |cause: String| Failure::cannot_tell(format!("{}: {cause}", args.file.display()));
    let text = values::saved_text(&args.file, MAX_ATTESTATION_BYTES)?;
    let envelope: Envelope = serde_json::from_str(&text)
        .map_err(|why| about(format!("not an attestation, as `attest` prints it: {why}")))?;
    let policy = Policy {
        key: args.key,
        commit: args.commit,
        tree: args.tree,
        demand: args.demand.into(),
        fail_on: args.fail_on.concat(),
    };
    match policy.check(&envelope) {
        Err(cause @ Refusal::Unreadable(_)) => return Err(about(cause.to_string())),
        Err(cause) => return Ok(verify_proof::invalid(&args.file, &cause, context)),
        Ok(Accepted { statement, .. }) if context.json => {
            (context.out).json(&json!({ "valid": true, "statement": statement }));
        }
        Ok(accepted) => show(&accepted, &policy, &mut context.out),
    }
    Ok(Exit::Clean)
}

fn show(
    Accepted {
        commit,
        attested,
        runs,
        ..
    }: &Accepted,
    policy: &Policy,
    out: &mut Terminal,
) {
    let (commit, origin) = (Safe(commit), Safe(policy.key.name()));
    writeln!(
        out,
        "{GOOD}valid{GOOD:#}: {commit} has passed, says {origin}"
    );
    let passed = attested.passed.iter();
    let passed = passed.map(|(category, scope)| format!("{category} ({scope})"));
    out.field("passed", Vec::from_iter(passed).join(", "));
    for (runner, run) in runs {
        let result = tested::result(&run.category, runner, &run.scope, &run.status, run.counts);
        let known_by = tested::known_by(run.known_by.as_ref().unwrap_or(&KnownBy::Observed.into()));
        out.field(
            "check",
            format!("{result}, {known_by}, {}", words::local_time(run.ended_at)),
        );
    }
    out.field(
        "limit",
        "it tells how commands ended on the signer's machine, and replaces no CI run",
    );
    for flag in &attested.flags {
        writeln!(
            out,
            "  {DOUBTFUL}!{DOUBTFUL:#} {flag}: {}",
            tested::flag_of_code(flag)
        );
    }
}
