//! `tested`: whether the code of a commit, or of the work tree, has passed its checks.

use super::judge::{Judge, Options};
use super::{Context, Failure, Outcome};
use crate::render::tested;

#[derive(clap::Args)]
pub struct Args {
    /// A commit, or a range A..B [default: the work tree as it is now]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// Print a table for a pull request
    #[arg(long)]
    markdown: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    refuse_both(args.markdown, context)?;
    let (revision, out) = (args.revision.as_deref(), &mut context.out);
    Judge::with(args.options, revision, &context.places, |judge, commits| {
        let answers = match revision {
            None => vec![judge.of_work_tree()?],
            Some(_) => judge.of_commits(commits),
        };
        match (context.json, args.markdown) {
            (true, _) => answers.iter().for_each(|answer| out.json(answer)),
            (_, true) => tested::markdown(&answers, out),
            _ => tested::text(&answers, out),
        }
        out.flush();
        Ok(judge.exit(answers[0].tested.status))
    })
}

/// clap misses a conflict with a common option that stands before the command.
pub fn refuse_both(is_markdown: bool, context: &Context) -> Result<(), Failure> {
    match is_markdown && context.json {
        true => Err(Failure::cannot_tell("choose one of --markdown and --json")),
        false => Ok(()),
    }
}
