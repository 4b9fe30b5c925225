//! `attest`: what `tested` says of a commit that has passed, signed with the ledger's key.

use super::judge::{Judge, Options};
use super::tested::refuse_both;
use super::{Context, Exit, Failure, Outcome};
use crate::assess::CodeStatus;
use crate::attestation;
use crate::render::tested;
use crate::render::text::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A commit, or a range A..B, which stands for B
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,
    #[command(flatten)]
    options: Options,
    /// Print a comment for a pull request: the table of `tested`, and the attestation under it
    #[arg(long)]
    markdown: bool,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    refuse_both(args.markdown, context)?;
    let (revision, out) = (Some(&*args.revision), &mut context.out);
    Judge::with(
        args.options,
        revision,
        &context.places,
        None,
        |judge, mut commits| {
            commits.truncate(if args.markdown { usize::MAX } else { 1 });
            let tip = commits[0].clone();
            let answers = judge.of_commits(commits);
            let answer = &answers[0];
            if answer.tested.status != CodeStatus::Passed {
                let (status, reasons) = (answer.tested.status, answer.reasons.join("; "));
                let id = answer.short_id();
                terminal::warn(format!("{id} is not attested ({status}): {reasons}"));
                answer.next_step.iter().for_each(terminal::warn);
                return Ok(judge.exit(status));
            }
            let (checkpoint, signer) = judge.recorded.signer().ok_or_else(|| {
                Failure::cannot_tell(
                    "an attestation is signed with the ledger's secret; give --secret",
                )
            })?;
            let envelope = attestation::attest(&tip, &answer.tested, checkpoint, &signer);
            if args.markdown {
                tested::markdown(&answers, out);
                writeln!(out, "\n<details><summary>Attestation</summary>\n\n```json");
                out.json(&envelope);
                writeln!(out, "```\n\n</details>");
            } else {
                out.json(&envelope);
            }
            Ok(Exit::Clean)
        },
    )
}
