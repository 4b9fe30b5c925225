//! `tested`: whether the code of a commit, or of the work tree, has passed its checks.

use std::ops::ControlFlow;

use super::judge::{Judge, Options};
use super::lacking::{AfterRuns, Lacking};
use super::{Context, Failure, Outcome};
use crate::render::tested;

#[derive(clap::Args)]
pub struct Args {
    /// A commit, or a range A..B [default: the work tree as it is now]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// First run the checks in .dsh-receipts.yml that lack a pass, a commit's in a fresh checkout
    #[arg(long)]
    run: bool,
    /// Print a table for a pull request
    #[arg(long)]
    markdown: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    refuse_both(args.markdown, context)?;
    let (revision, places, out) = (args.revision.as_deref(), &context.places, &mut context.out);
    let mut answer = |judge: &mut Judge<'_>, commits| {
        let mut answers = match revision {
            None => vec![judge.of_work_tree()?],
            Some(_) => judge.of_commits(commits),
        };
        match (context.json, args.markdown) {
            (true, _) => answers.iter().for_each(|answer| out.json(answer)),
            (_, true) => tested::markdown(&answers, out),
            _ => {
                // Text from DSH's logs is for this terminal, and stays out of a pull request.
                let tip = &mut answers[0];
                (judge.recorded).add_logged_commands(&tip.tested, &mut tip.commands)?;
                tested::text(&answers, out);
            }
        }
        out.flush();
        Ok(judge.exit(answers[0].tested.status))
    };
    if !args.run {
        return Judge::with(args.options, revision, places, None, answer);
    }
    // With nothing to run, one reading of the ledger serves for the answer too.
    let first = Judge::with(
        args.options.clone(),
        revision,
        places,
        Some(&AfterRuns::default()),
        |judge, commits| {
            Ok(match Lacking::find(judge, &commits)? {
                Some(lacking) => ControlFlow::Continue((lacking, commits)),
                None => ControlFlow::Break(answer(judge, commits)?),
            })
        },
    )?;
    let (lacking, commits) = match first {
        ControlFlow::Continue(found) => found,
        ControlFlow::Break(exit) => return Ok(exit),
    };
    match lacking.run(places) {
        // The answer is about the commits that were run, wherever the branch has moved meanwhile.
        Ok(runs) => Judge::with(args.options, None, places, Some(&runs), |judge, _| {
            answer(judge, commits)
        }),
        Err(exit) => Ok(exit),
    }
}

/// clap misses a conflict with a common option that stands before the command.
pub fn refuse_both(is_markdown: bool, context: &Context) -> Result<(), Failure> {
    match is_markdown && context.json {
        true => Err(Failure::cannot_tell("choose one of --markdown and --json")),
        false => Ok(()),
    }
}
